"""Time the default solver beside LAPACK and NumPy, and print the result as Markdown.

    pip install -r benches/requirements.txt
    cargo build --release
    python benches/peers.py

Every answer is checked against numpy.linalg.lstsq. The exit status is 1 if ours is wrong.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

# OpenBLAS reads these when it is loaded, and they can force a slower kernel on it.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.linalg import lapack
from threadpoolctl import threadpool_info, threadpool_limits

Array = NDArray[np.floating[Any]]
# Copies the input that a routine overwrites, and returns the call to time.
Prepare = Callable[[], Callable[[], Array]]

HARD_SHAPES = [
    (8, 64),
    (64, 8),
    (32, 256),
    (200, 200),
    (100, 10_000),
    (10_000, 100),
    (1_000, 1_000),
    (1_000, 2_000),
    (2_000, 20_000),
]
# "paper" is n × n² with one dominant column, and "repeats" is 1.386 n draws with
# replacement from 2n such rows. "ill" has condition 1e10, and "low-rank" half rank.
SHAPES = {
    "wide": [
        (8, 64),
        (32, 256),
        (64, 128),
        (100, 10_000),
        (256, 65_536),
        (1_000, 2_000),
        (2_000, 20_000),
    ],
    "tall": [(64, 8), (256, 32), (10_000, 100), (100_000, 8), (2_000, 1_000)],
    "paper": [(8, 64), (32, 1_024), (100, 10_000), (256, 65_536)],
    "repeats": [(11, 64), (44, 1_024), (139, 10_000)],
    "square": [(32, 32), (64, 64), (200, 200), (1_000, 1_000), (1_000, 1_100)],
    "ill": HARD_SHAPES,
    "low-rank": HARD_SHAPES,
}
WELL_CONDITIONED = ("wide", "tall", "paper", "repeats")
DRIVERS = ("dgels", "dgelsy", "dgelsd")
SECONDS_EACH = 0.15
# Idle OpenBLAS threads spin for a while, and would slow whatever runs next.
SPIN_DOWN = 0.15


@dataclass
class Timing:
    seconds: float
    right: bool

    def __str__(self) -> str:
        milliseconds = self.seconds * 1e3
        figure = (
            f"{milliseconds:,.0f}" if milliseconds >= 100 else f"{milliseconds:.3g}"
        )
        return figure if self.right else f"({figure})"


def draw(kind: str, n: int, d: int) -> tuple[Array, Array]:
    rng = np.random.default_rng([n, d])
    x = rng.standard_normal((n, d))
    short = min(n, d)
    if kind in ("paper", "repeats"):
        pool = rng.standard_normal((2 * round(d**0.5), d)) / d
        pool[:, 0] *= d / 9
        x = pool[:n] if kind == "paper" else pool[rng.integers(len(pool), size=n)]
        x = x * rng.choice([-1.0, 1.0], size=(n, 1))
    elif kind == "ill":
        u = np.linalg.qr(x[:, :short]).Q
        v = np.linalg.qr(rng.standard_normal((d, short))).Q
        x = (u * np.logspace(0, -10, short)) @ v.T
    elif kind == "low-rank":
        x = x[:, : short // 2] @ rng.standard_normal((short // 2, d))
    return x, rng.standard_normal(n)


def peers(x: Array, y: Array) -> dict[str, list[Prepare]]:
    """Each peer's ways to solve the system. It is credited with the fastest."""
    n, d = x.shape
    cutoff = max(n, d) * np.finfo(float).eps
    by_column = np.asfortranarray(x)
    padded = np.concatenate([y, np.zeros(max(d - n, 0))])

    def in_place(a: Array, call: Callable[[Array, Array], Array]) -> Prepare:
        def prepare() -> Callable[[], Array]:
            fresh_a, fresh_b = a.copy(order="F"), padded.copy()
            return lambda: call(fresh_a, fresh_b)

        return prepare

    def dgels(stored: Array, trans: str) -> Prepare:
        work = int(lapack.dgels_lwork(*stored.shape, 1, trans)[0])
        return in_place(stored, lambda a, b: lapack.dgels(a, b, trans, work, 1, 1)[1])

    y_work = int(lapack.dgelsy_lwork(n, d, 1, cutoff)[0])
    d_work, d_iwork = map(int, lapack.dgelsd_lwork(n, d, 1, cutoff)[:2])

    def dgelsy(a: Array, b: Array) -> Array:
        theta: Array = lapack.dgelsy(a, b, np.zeros(d, np.int32), cutoff, y_work, 1, 1)[
            1
        ]
        return theta

    def dgelsd(a: Array, b: Array) -> Array:
        theta: Array = lapack.dgelsd(a, b, d_work, d_iwork, cutoff, 1, 1)[0]
        return theta

    def gram(a: Array) -> Prepare:
        if n > d:
            return lambda: lambda: np.linalg.solve(a.T @ a, a.T @ y)
        return lambda: lambda: a.T @ np.linalg.solve(a @ a.T, y)

    return {
        "lstsq": [lambda: lambda: np.linalg.lstsq(by_column, y)[0]],
        "dgels": [dgels(by_column, "N"), dgels(x.T, "T")],
        "dgelsy": [in_place(by_column, dgelsy)],
        "dgelsd": [in_place(by_column, dgelsd)],
        "Gram": [gram(x), gram(by_column)],
    }


def time_peer(ways: list[Prepare], small: bool) -> tuple[float, Array | None]:
    """The best time over every way and, on small input, over one thread and all of them."""
    best, theta = float("inf"), None
    time.sleep(SPIN_DOWN)
    for threads in (1, None) if small else (None,):
        for prepare in ways:
            with threadpool_limits(threads):
                spent, runs = 0.0, 0
                while runs < 1000 and spent < SECONDS_EACH or runs < 3 and spent < 2:
                    call = prepare()
                    start = time.perf_counter()
                    try:
                        theta = call()
                    except np.linalg.LinAlgError:
                        theta = None
                    seconds = time.perf_counter() - start
                    best, spent, runs = min(best, seconds), spent + seconds, runs + 1
    return best, theta


def time_ours(binary: Path, x: Array, y: Array) -> tuple[float, Array]:
    """The best time in the slower of the two memory orders."""
    with tempfile.TemporaryDirectory() as directory:
        x_file, y_file, out = (
            Path(directory, f"{name}.npy") for name in ("x", "y", "theta")
        )

        def seconds(repeat: int) -> float:
            options = ["--repeat", str(repeat), "--format", "json", "--out", str(out)]
            report = subprocess.check_output(
                [binary, "solve", x_file, y_file, *options]
            )
            return float(json.loads(report)["results"][0]["seconds"])

        np.save(y_file, y)
        time.sleep(SPIN_DOWN)
        slower = 0.0
        for stored in (np.asfortranarray(x), x):
            np.save(x_file, stored)
            repeat = min(1000, max(3, int(SECONDS_EACH / seconds(2))))
            slower = max(slower, seconds(repeat))
        return slower, np.load(out)


def compare(binary: Path, kind: str, n: int, d: int) -> dict[str, Timing]:
    x, y = draw(kind, n, d)
    results = {
        name: time_peer(ways, x.size < 500_000) for name, ways in peers(x, y).items()
    }
    results["ours"] = time_ours(binary, x, y)
    expected = results["lstsq"][1]
    assert expected is not None
    # At condition 1e10 LAPACK's own answers have only four to six correct digits.
    allowed = {"ill": 1e-3, "square": 1e-7}.get(kind, 1e-9) * np.linalg.norm(expected)
    with np.errstate(all="ignore"):
        return {
            name: Timing(
                seconds,
                theta is not None
                and bool(np.linalg.norm(theta[:d] - expected) <= allowed),
            )
            for name, (seconds, theta) in results.items()
        }


def speed_up(kind: str, timings: dict[str, Timing]) -> float:
    """Over the fastest driver that is right. dgels cannot be trusted without knowing the rank."""
    drivers = DRIVERS[1:] if kind in ("ill", "low-rank") else DRIVERS
    fastest = min(timings[name].seconds for name in drivers if timings[name].right)
    return fastest / timings["ours"].seconds


def summarise(rows: list[tuple[str, dict[str, Timing]]]) -> None:
    def ratio(timings: dict[str, Timing], peer: str) -> float:
        return timings[peer].seconds / timings["ours"].seconds

    easy = [(kind, timings) for kind, timings in rows if kind in WELL_CONDITIONED]
    groups = {
        "LAPACK, well conditioned": [speed_up(*row) for row in easy],
        "LAPACK, near square": [speed_up(*row) for row in rows if row[0] == "square"],
        "LAPACK, condition 1e10": [speed_up(*row) for row in rows if row[0] == "ill"],
        "LAPACK, low rank": [speed_up(*row) for row in rows if row[0] == "low-rank"],
        "lstsq, well conditioned": [ratio(timings, "lstsq") for _, timings in easy],
        "Gram, well conditioned": [
            ratio(row, "Gram") for _, row in easy if row["Gram"].right
        ],
    }
    print("\n| Speed-up over | Least | Geometric mean |\n|---|--:|--:|")
    for name, ratios in groups.items():
        if ratios:
            print(f"| {name} | {min(ratios):.2f}× | {geometric_mean(ratios):.1f}× |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    built = Path(__file__).parent.parent / "target" / "release" / "leastnorm"
    parser.add_argument(
        "--binary", type=Path, default=built, help="default: the release build"
    )
    parser.add_argument("--kinds", nargs="+", choices=SHAPES, default=list(SHAPES))
    arguments = parser.parse_args()
    if not arguments.binary.is_file():
        parser.error(f"{arguments.binary} does not exist; run cargo build --release")

    print(f"NumPy {np.__version__}, SciPy {scipy.__version__}")
    for pool in threadpool_info():
        library, kernel = (
            f"{pool['internal_api']} {pool['version']}",
            pool.get("architecture"),
        )
        print(f"{library}, kernel {kernel}, {pool['num_threads']} threads")
    columns = ("ours", *DRIVERS, "lstsq", "Gram")
    print("\nMilliseconds. A time in parentheses gave a wrong answer.\n")
    print(f"| Input | n × d | {' | '.join(columns)} | Over LAPACK |")
    print("|---|---|" + "--:|" * (len(columns) + 1))
    rows = []
    for kind in arguments.kinds:
        for n, d in SHAPES[kind]:
            timings = compare(arguments.binary, kind, n, d)
            rows.append((kind, timings))
            cells = " | ".join(str(timings[name]) for name in columns)
            print(
                f"| {kind} | {n:,} × {d:,} | {cells} | {speed_up(kind, timings):.1f}× |",
                flush=True,
            )
    summarise(rows)
    return 0 if all(timings["ours"].right for _, timings in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
