//! The solvers, against exact answers and LAPACK's acceptance ratios.

mod cases;
mod conformance;
mod errors;
mod exact;
mod hard_inputs;
mod large;
mod matrices;

use leastnorm::solve::{Design, Solution, SolveError, Solver};
use nalgebra::DMatrix;
use proptest::prelude::*;
use proptest::test_runner::FileFailurePersistence;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

/// The variants that accept every finite input.
const TOTAL: [Solver; 3] = [Solver::Auto, Solver::Cod, Solver::Svd];

fn config() -> ProptestConfig {
    let file = FileFailurePersistence::Direct("proptest-regressions/solve.txt");
    ProptestConfig { failure_persistence: Some(Box::new(file)), ..ProptestConfig::default() }
}

/// A fresh generator, for the entries of a matrix whose shape proptest chooses and shrinks.
fn generators() -> impl Strategy<Value = Xoshiro256PlusPlus> {
    any::<u64>().no_shrink().prop_map(Xoshiro256PlusPlus::seed_from_u64)
}

/// Solves with X in column-major and then in row-major order.
fn in_both_orders(
    solver: Solver,
    x: &DMatrix<f64>,
    y: &[f64],
) -> [Result<Solution, SolveError>; 2] {
    [solver.solve(x, y), solver.solve(Design::from(&x.transpose()).transpose(), y)]
}

/// The largest difference over the largest expected entry. NaN, which fails every `<`, is kept.
fn relative_error(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    let largest = |values: Vec<f64>| values.into_iter().map(f64::abs).max_by(f64::total_cmp);
    let error = largest(found.iter().zip(expected).map(|(a, b)| a - b).collect()).unwrap_or(0.0);
    if error == 0.0 { 0.0 } else { error / largest(expected.to_vec()).unwrap() }
}
