"""Time one trial on P_n beside NumPy, and print the result as Markdown.

    pip install -r benches/requirements.txt
    cargo build --release
    python benches/trials.py

Our times are those of `leastnorm simulate`, with its start-up and its CSV. Every method's median
excess risk is checked against the limit law.
"""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# OpenBLAS reads these when it is loaded, and they can force a slower kernel on it.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]

BINARY = Path(__file__).parent.parent / "target" / "release" / "leastnorm"
N = 144
VARIANCE = 1 / 81
# n times the median excess risk tends to σ²m₁ times the median of χ²₁ + 1.
MEDIAN = VARIANCE * 0.834461 * 1.455
ROUNDS = 3


def check(risks: Array, n: int) -> None:
    assert 0.5 < n * np.median(risks) / MEDIAN < 2, "the excess risk is wrong"


def numpy_seconds(solve: Callable[[Array, Array], Array]) -> float:
    """The fastest of 41 trials, with NumPy's fastest generator and one reused design."""
    rng = np.random.Generator(np.random.SFC64(1))
    x = np.empty((N, N * N))
    scales = np.full(N * N, 1 / N**2)
    scales[0] = VARIANCE**0.5
    times, risks = [], []
    for _ in range(41):
        start = time.perf_counter()
        rng.standard_normal(out=x)
        x *= scales
        counts = rng.poisson(np.log(2), 8 * N)
        noise = rng.standard_normal(N) * np.sqrt(VARIANCE / counts[counts > 0][:N])
        error = solve(x, x[:, 0] + noise)
        error[0] -= 1
        risks.append(np.sum((scales * error) ** 2))
        times.append(time.perf_counter() - start)
    check(np.array(risks), N)
    return min(times)


def our_seconds(engine: str, n: int, trials: int, threads: int) -> float:
    """The mean time of a trial in the fastest of a few runs."""
    options = f"--law p --n {n} --trials {trials} --engine {engine} --seed 1".split()
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        csv = subprocess.check_output([BINARY, "simulate", *options], env=environment)
        times.append(time.perf_counter() - start)
    check(np.loadtxt(csv.decode().splitlines()[1:200], delimiter=",")[:, 2], n)
    return min(times) / trials


def main() -> None:
    cores = os.cpu_count() or 1
    lstsq = numpy_seconds(lambda x, y: np.linalg.lstsq(x, y)[0])
    gram = numpy_seconds(lambda x, y: x.T @ np.linalg.solve(x @ x.T, y))
    print("| Method | n | Threads | Microseconds | Over the faster NumPy |")
    print("|---|--:|--:|--:|--:|")

    def row(method: str, n: int, threads: int, seconds: float) -> None:
        microseconds, ratio = seconds * 1e6, min(lstsq, gram) / seconds
        figure = f"{microseconds:,.0f}" if microseconds > 100 else f"{microseconds:.2f}"
        speed_up = f"{ratio:,.{1 if ratio < 100 else 0}f}×" if n == N else ""
        print(f"| {method} | {n:,} | {threads} | {figure} | {speed_up} |", flush=True)

    row("NumPy, `lstsq`", N, cores, lstsq)
    row("NumPy, Gram solve", N, cores, gram)
    runs = [("literal", N, 100), *(("reduced", n, 10**6) for n in (100, N, 10**9))]
    for engine, n, trials in runs:
        for threads in sorted({1, cores}):
            row(engine, n, threads, our_seconds(engine, n, trials, threads))


if __name__ == "__main__":
    main()
