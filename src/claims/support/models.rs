//! Models that are small enough to simulate literally by the hundred thousand.
//!
//! Their numbers come from short grids, which shrink in a few steps and print exactly.

use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::model::{Model, Parameters, Rates};

/// The model of parameters that a claim wrote down itself.
pub fn built(parameters: &Parameters, n: u64) -> Model {
    parameters.at(n).expect("a claim's own parameters are in range")
}

/// The multiples of `1 / denominator` with the given numerators.
pub fn grid(
    numerators: RangeInclusive<i32>,
    denominator: i32,
) -> impl Strategy<Value = f64> + Clone {
    numerators.prop_map(move |numerator| f64::from(numerator) / f64::from(denominator))
}

/// Powers of ten, with exponents on a grid of tenths.
pub fn decades(from: i32, to: i32) -> impl Strategy<Value = f64> + Clone {
    grid(10 * from..=10 * to, 10).prop_map(|exponent| 10f64.powf(exponent))
}

/// The paper's b and c a third of the time, and otherwise others.
pub fn any_rates() -> impl Strategy<Value = (u64, f64)> {
    prop_oneof![1 => paper_rates(), 2 => (1..=3u64, select(&[1.0, 0.5, 2.0, 3.0][..]))]
}

pub fn paper_rates() -> Just<(u64, f64)> {
    Just((Rates::default().b(), Rates::default().c()))
}

/// Models with up to two head eigenvalues, θ* anywhere, and a tail of at least `tail_dim(bn)`.
pub fn small_models(
    sizes: RangeInclusive<u64>,
    rates: impl Strategy<Value = (u64, f64)>,
    tail_dim: fn(u64) -> u64,
) -> impl Strategy<Value = Model> {
    let head = vec((grid(1..=8, 8), grid(-4..=4, 4)), 0..=2);
    let tail = (0..=2u64, grid(1..=8, 8), grid(0..=4, 4));
    (sizes, rates, head, tail, grid(1..=8, 8)).prop_map(
        move |(n, (b, c), head, (spare, tail, tail_theta), noise_variance)| {
            let (head, mut theta): (Vec<_>, Vec<_>) = head.into_iter().unzip();
            theta.push(tail_theta);
            let dim = Some(head.len() as u64 + tail_dim(b * n) + spare);
            let (tail, theta) = (Some(tail), Some(theta));
            built(&Parameters { dim, head, tail, theta, noise_variance, b, c }, n)
        },
    )
}

/// Σ = I and θ* = 0, where only the noise matters, with the paper's b and c.
pub fn pure_noise(dim: u64) -> Parameters {
    Parameters { theta: Some(vec![0.0]), noise_variance: 1.0, ..Parameters::isotropic(1.0, dim) }
}
