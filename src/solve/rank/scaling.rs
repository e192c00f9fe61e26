//! The scalings of steps 1 and 2, which keep units from hiding rank.

use std::f64::consts::SQRT_2;

use faer::Par;

use crate::solve::SolveError;
use crate::solve::kernel::{Extremes, Owned, View, memory, scan, size};

/// Lines within this ratio are in like units: scaling them would move a singular value by less than
/// two digits.
pub const LIKE_UNITS: f64 = 64.0;

/// A shorter column is scaled as if it had this length, so that its coefficient cannot overflow.
const SHORTEST: f64 = 1e-270;

/// The most sweeps of [`equilibrated`]. Dense input needs two or three.
const MOST_SWEEPS: usize = 40;

/// What each column of X is multiplied by in step 1. The longest then has a length of about 1. The
/// factors are powers of two, so that an exact dependence stays exact.
pub struct Units {
    pub factors: Vec<f64>,
    /// Whether the factors differ.
    pub are_unlike: bool,
}

impl Units {
    /// For columns of these `lengths`, which are not all zero.
    pub fn new(lengths: &[f64]) -> Self {
        if Extremes::of(lengths).ratio() <= LIKE_UNITS {
            Self::common(lengths)
        } else {
            Self::own(lengths)
        }
    }

    /// The same factor for all.
    pub fn common(lengths: &[f64]) -> Self {
        let factors = vec![factor(Extremes::of(lengths).greatest); lengths.len()];
        Self { factors, are_unlike: false }
    }

    /// A length of about 1 for each. A zero column counts as long as the longest.
    pub fn own(lengths: &[f64]) -> Self {
        let longest = Extremes::of(lengths).greatest;
        let factors =
            lengths.iter().map(|&length| factor(if length > 0.0 { length } else { longest }));
        Self { factors: factors.collect(), are_unlike: true }
    }

    /// Whether the rows of X, in these units, differ enough for step 2.
    pub fn leave_unlike_rows(&self, x: View, par: Par) -> bool {
        Extremes::of(&scan::scaled_row_peaks(x, &self.factors, par)).ratio() > LIKE_UNITS
    }
}

/// The power of two that is nearest to 1/`length`.
fn factor(length: f64) -> f64 {
    libm::scalbn(1.0, -1 - libm::ilogb(length.max(SHORTEST) / SQRT_2))
}

/// X with its rows and columns scaled in turn to a length of about 1.
pub fn equilibrated(x: View, par: Par) -> Result<Owned, SolveError> {
    memory::ensure(size(x))?;
    let mut matrix = Owned::copy_of(x);
    for _ in 0..MOST_SWEEPS {
        let of_rows = Units::own(&scan::lengths(matrix.view().transpose(), par)).factors;
        matrix.scale_rows(&of_rows);
        let of_columns = Units::own(&scan::lengths(matrix.view(), par)).factors;
        matrix.scale_columns(&of_columns);
        if Extremes::of(&of_rows).ratio().max(Extremes::of(&of_columns).ratio()) <= 2.0 {
            break;
        }
    }
    Ok(matrix)
}
