//! Why a solve can fail.

/// Bad input, an answer that `f64` cannot hold, or input outside one variant's domain.
///
/// Rows and columns count from zero.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// y does not have one label for each row of X.
    #[error("X has {rows} rows but y has {labels} entries")]
    LengthMismatch {
        /// The number of rows of X.
        rows: usize,
        /// The length of y.
        labels: usize,
    },
    /// X holds a NaN or an infinity.
    #[error("X[{row}, {column}] is {value}; every entry must be finite")]
    NonFiniteEntry {
        /// Its row.
        row: usize,
        /// Its column.
        column: usize,
        /// The entry.
        value: f64,
    },
    /// y holds a NaN or an infinity.
    #[error("y[{row}] is {value}; every entry must be finite")]
    NonFiniteLabel {
        /// Its index.
        row: usize,
        /// The entry.
        value: f64,
    },
    /// The input is finite, but a coefficient of θ exceeds `f64::MAX`.
    #[error("the solution overflows f64; scale y down or X up")]
    Overflow,
    /// X is rank-deficient, or too close to it for this variant.
    #[error("X is rank-deficient or too ill-conditioned for this solver")]
    IllConditioned,
    /// The magnitudes in X or y are too large, too small or too unequal for this variant.
    #[error("the magnitudes in X or y are too extreme or too unequal for this solver")]
    BadlyScaled,
    /// An iterative variant used all its iterations.
    #[error("not converged at the limit of {limit} iterations")]
    IterationLimit {
        /// The number of iterations allowed.
        limit: usize,
    },
}

impl SolveError {
    /// Whether the variant declined input that [`Solver::Auto`](super::Solver::Auto) accepts.
    pub fn is_outside_domain(&self) -> bool {
        matches!(self, Self::IllConditioned | Self::BadlyScaled | Self::IterationLimit { .. })
    }
}
