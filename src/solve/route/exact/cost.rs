//! What exact arithmetic may cost. It is counted in operations, priced in nanoseconds on one core,
//! and never read from a clock, so the same input always takes the same route.

use crate::solve::kernel::{View, size};

/// A term in an exact or modular dot product. Measured.
const TERM: f64 = 4.0;

/// A multiply-add of long integers, beside one for each pair of words. Measured.
const PRODUCT: f64 = 30.0;

/// A multiply-add of a factorisation in double precision. Measured.
const FLOATING: f64 = 0.05;

/// The work that is left.
#[derive(Clone, Copy)]
pub struct Budget(f64);

impl Budget {
    /// For a question that double precision can nearly always answer too: 50 µs.
    pub const TRIFLING: Self = Self(5e4);

    /// For a caller who has asked for X⁺y at any price: a minute.
    pub const UTMOST: Self = Self(6e10);

    /// For digits: 50 ms, or as much as the factorisation of X.
    pub fn for_digits(x: View) -> Self {
        Self(f64::max(5e7, FLOATING * size(x) as f64 * x.nrows().min(x.ncols()) as f64))
    }

    pub fn spend(&mut self, cost: f64) -> Option<()> {
        self.0 -= cost;
        (self.0 >= 0.0).then_some(())
    }
}

pub fn of_skeleton(x: View, rank: usize) -> f64 {
    TERM * size(x) as f64 * (rank as f64 + 2.0) / 2.0
}

pub fn of_gram(rows: usize, rank: usize) -> f64 {
    TERM * rows as f64 * (rank as f64 + 1.0).powi(2) / 2.0
}

pub fn of_factor(rank: usize, bits: usize) -> f64 {
    // Divisions and solves make small matrices dearer than their cube.
    (rank as f64 + 20.0).powi(3) / 6.0 * (PRODUCT + (bits as f64 / 64.0).powi(2))
}

/// For one target: a product with the range, a dozen passes over the factor, and θ from the span.
pub fn of_solve(x: View, rank: usize) -> f64 {
    rank as f64 * (TERM * x.nrows() as f64 + PRODUCT * (12 * rank + 4 * x.ncols()) as f64)
}
