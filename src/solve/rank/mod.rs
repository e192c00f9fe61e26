//! The rule for rank, which says what θ is meant. Nothing in it changes at some size of X.
//!
//! A *fit*, at a [`Cutoff`] on the singular values:
//!
//! 1. Scale the columns to length 1, unless they are [alike](LIKE_UNITS), and count the singular
//!    values above the cutoff.
//! 2. If the rows are then unlike, count again with both sides scaled. That count is ignored for
//!    labels that show a row to be [noise](Rule::noise_rows).
//! 3. If a count reaches the exact rank, θ is X⁺y, provided that double precision
//!    [can hold it](is_trifling).
//! 4. Otherwise θ is a *cut*: the matrix of step 1 is truncated at its count.
//!
//! The answer is the *cautious* fit, which has NumPy's cutoff and leaves out
//! [columns of round-off size](Rule::round_off), unless the *bold* fit has a higher rank and is
//! better [beyond chance](chance).

pub mod chance;
pub mod scaling;

use faer::Par;
use scaling::LIKE_UNITS;

use super::kernel::{View, peak, scan, size};

const EPSILON: f64 = f64::EPSILON;

/// The bold cutoff, and the least cautious one, in ε. It stays above the rounding of a QR.
const LEAST_ROUNDINGS: f64 = 8.0;

/// A line that is smaller than this is no round-off of ordinary numbers, but data in tiny units.
const SMALLEST_ROUND_OFF: f64 = 1e-22;

/// The largest round-off, in units of NumPy's cutoff. sin(πt) at whole t up to n stays below it.
const LARGEST_ROUND_OFF: f64 = 4.0;

/// The largest round-off in a column of float32 or float16.
const COARSE_ROUND_OFF: f64 = 1e-5;

/// The roundings that an entry may carry. float32 data is often centred in that type, while float16
/// is only stored in it.
const SINGLE_ROUNDINGS: f64 = 64.0;
const HALF_ROUNDINGS: f64 = 4.0;

/// A row of round-off size is a real equation if its label is below this share of the largest.
const TINY_LABEL: f64 = 1e-6;

/// The share of ‖y‖ by which rounding θ may move its fit.
const LARGEST_ROUNDING: f64 = 0.05;

/// How far an estimate of a least singular value may be too high. Measured.
pub const ESTIMATE_MARGIN: f64 = 2.0;

/// How the entries of X were rounded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// Every entry is meant, however small: no line is taken for round-off, and the rank does not
    /// depend on y. The cutoff for singular values is that of `Double`.
    Exact,
    /// float64.
    #[default]
    Double,
    /// float32.
    Single,
    /// float16.
    Half,
}

impl Precision {
    /// The relative error to allow in each entry. Whole numbers that the type holds have none.
    fn noise(self, x: View) -> f64 {
        let (roundings, digits) = match self {
            Self::Exact | Self::Double => return 0.0,
            Self::Single => (SINGLE_ROUNDINGS, 24),
            Self::Half => (HALF_ROUNDINGS, 11),
        };
        let largest_whole = f64::from(1 << digits);
        let is_exact = |entry: &f64| entry.fract() == 0.0 && entry.abs() <= largest_whole;
        if x.col_iter().all(|column| column.iter().all(is_exact)) {
            0.0
        } else {
            roundings / largest_whole
        }
    }
}

/// Where singular values stop counting.
#[derive(Clone, Copy)]
pub struct Cutoff {
    /// Relative to the largest.
    relative: f64,
    /// Relative to the Frobenius norm: what the noise in the entries could make, as a matrix.
    noise: f64,
}

impl Cutoff {
    pub const BOLD: Self = Self { relative: LEAST_ROUNDINGS * EPSILON, noise: 0.0 };

    /// The greatest singular value that does not count.
    pub fn threshold(self, largest: f64, frobenius: f64) -> f64 {
        f64::max(self.relative * largest, self.noise * frobenius)
    }

    /// For the count with both sides scaled: a row that is small through cancellation carries more
    /// than its own rounding.
    pub fn raised(self) -> Self {
        Self { relative: LIKE_UNITS * self.relative, ..self }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { relative: factor * self.relative, noise: factor * self.noise }
    }
}

/// Which rule applies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// All of it.
    Rounded,
    /// No round-off lines and no bold fit.
    Exact,
    /// NumPy's: no scaling, and nothing but the cutoff.
    NumPy,
    /// X⁺y, whatever it takes.
    ExactRank,
}

/// The rule, for one matrix.
#[derive(Clone, Copy)]
pub struct Rule {
    pub kind: Kind,
    pub cautious: Cutoff,
    /// The upper end of round-off in a row and in a column, if X has an entry of 1 or more.
    largest_round_off: [f64; 2],
}

impl Rule {
    #[inline]
    pub fn new(x: View, precision: Precision, rcond: Option<f64>) -> Self {
        let (n, d) = (x.nrows() as f64, x.ncols() as f64);
        let relative = n.max(d).max(LEAST_ROUNDINGS) * EPSILON;
        let (kind, relative, noise) = match (rcond, precision) {
            (Some(0.0), _) => (Kind::ExactRank, Cutoff::BOLD.relative, 0.0),
            (Some(rcond), _) => (Kind::NumPy, rcond, 0.0),
            (None, Precision::Exact) => (Kind::Exact, relative, 0.0),
            (None, _) => (Kind::Rounded, relative, precision.noise(x)),
        };
        let in_row =
            if kind == Kind::Rounded { LARGEST_ROUND_OFF * n.max(d) * EPSILON } else { 0.0 };
        let (noise, in_column) = match noise > 0.0 {
            true => (noise * (n.sqrt().recip() + d.sqrt().recip()), in_row.max(COARSE_ROUND_OFF)),
            false => (0.0, in_row),
        };
        Self { kind, cautious: Cutoff { relative, noise }, largest_round_off: [in_row, in_column] }
    }

    /// Whether a matrix has full rank for certain, given `least` and `spread`: its least singular
    /// value once its `order` short lines have length 1, and the ratio of their lengths.
    pub fn shows_full_rank(self, order: usize, least: f64, spread: f64) -> bool {
        let unscaling = if self.kind == Kind::NumPy { spread } else { spread.min(LIKE_UNITS) };
        // The Frobenius norm bounds the largest singular value.
        let frobenius = (order as f64).sqrt();
        least > ESTIMATE_MARGIN * unscaling * self.cautious.threshold(frobenius, frobenius)
    }

    /// Whether lines of round-off size could matter beside a singular value, or a length, of `least`.
    pub fn may_have_round_off(self, x: View, least: f64) -> bool {
        let largest = ESTIMATE_MARGIN * self.largest_round_off[1];
        largest > 0.0 && least * least <= largest * largest * size(x) as f64
    }

    /// The columns of round-off size.
    pub fn round_off(self, x: View) -> Vec<usize> {
        small_columns(x, self.largest_round_off[1])
    }

    /// The rows of round-off size.
    pub fn round_off_rows(self, x: View) -> Vec<usize> {
        small_columns(x.transpose(), self.largest_round_off[0])
    }

    /// Those of the rows of round-off size whose labels are not tiny: noise, and not small equations.
    pub fn noise_rows(round_off_rows: &[usize], y: &[f64]) -> Vec<usize> {
        let tiny = if round_off_rows.is_empty() { 0.0 } else { TINY_LABEL * peak(y) };
        round_off_rows.iter().copied().filter(|&i| y[i].abs() > tiny).collect()
    }
}

fn small_columns(a: View, largest: f64) -> Vec<usize> {
    if largest == 0.0 {
        return Vec::new();
    }
    let peaks = scan::peaks(a, Par::Seq);
    let sizes = SMALLEST_ROUND_OFF..=largest * peak(&peaks).min(1.0);
    (0..a.ncols()).filter(|&j| sizes.contains(&peaks[j])).collect()
}

/// Whether rounding θ leaves its fit intact, given the norms of ε|X||θ| and of the `labels`.
pub fn is_trifling(rounding: f64, labels: f64) -> bool {
    rounding <= LARGEST_ROUNDING * labels
}
