//! Every solver variant, by shape and conditioning. Each checks its answer before it is timed.

#[path = "../tests/solve/matrices.rs"]
mod matrices;

use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use leastnorm::solve::{Design, Solver};
use matrices::{Factors, gaussian_vector};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

const SHAPES: [(usize, usize); 6] =
    [(4, 12), (8, 64), (32, 256), (64, 4096), (4096, 64), (200, 200)];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Well,
    Ill,
    LowRank,
    /// Each of half as many rows comes twice.
    Repeats,
}

impl Kind {
    fn factors(self, (n, d): (usize, usize), rng: &mut Xoshiro256PlusPlus) -> Factors {
        match self {
            Self::Well => Factors::new((n, d), n.min(d), 3.0, rng),
            Self::Ill => Factors::new((n, d), n.min(d), 1e10, rng),
            Self::LowRank => Factors::new((n, d), n.min(d) / 2, 3.0, rng),
            Self::Repeats => {
                let half = Factors::new((n / 2, d), d.min(n / 2), 3.0, rng);
                let rows: Vec<usize> = (0..n).map(|i| i / 2).collect();
                Factors { u: half.u.select_rows(&rows) / 2f64.sqrt(), ..half }
            }
        }
    }
}

fn solvers(criterion: &mut Criterion) {
    let kinds = [
        ("well", Kind::Well),
        ("ill", Kind::Ill),
        ("low-rank", Kind::LowRank),
        ("repeats", Kind::Repeats),
    ];
    for (name, kind) in kinds {
        // Repeats do not lower the rank of a very tall matrix.
        for (n, d) in SHAPES.into_iter().filter(|(n, d)| kind != Kind::Repeats || n <= d) {
            let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
            let factors = kind.factors((n, d), rng);
            let (points, y) = (factors.matrix().transpose(), gaussian_vector(n, rng));
            let expected = factors.solution(&y);
            // Rounding X moves the answer by ε times the condition number.
            let tolerance = 1e-13 / factors.sigma.min() * expected.norm();

            let mut group = criterion.benchmark_group(format!("solve/{name}/{n}x{d}"));
            group.sampling_mode(SamplingMode::Flat);
            for solver in Solver::ALL {
                let solve = || solver.solve(Design::from(&points).transpose(), y.as_slice());
                match solve() {
                    Ok(found) => {
                        assert!((found.theta - &expected).norm() < tolerance, "{solver:?}")
                    }
                    Err(error) => {
                        let total = [Solver::Auto, Solver::Cod, Solver::Svd].contains(&solver);
                        assert!(kind != Kind::Well && !total, "{solver:?}: {error}");
                        continue;
                    }
                }
                group.bench_function(solver.name(), |timer| timer.iter(solve));
            }
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .nresamples(10_000)
        .warm_up_time(Duration::from_millis(150))
        .measurement_time(Duration::from_millis(500));
    targets = solvers
}
criterion_main!(benches);
