//! What a solve returns.

use std::fmt;

use nalgebra::DVector;

/// The least-norm solution, and how it was found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The θ of least norm among those that minimise ‖Xθ − y‖.
    pub theta: DVector<f64>,
    /// The numerical rank of X. The iterative variants do not learn it.
    pub rank: Option<usize>,
    /// Whether `theta` is a *cut*: the answer for a nearby matrix of lower rank, and not X⁺y. That is
    /// the case if X is singular only to within its rounding. [`Design::with_rcond`] with 0 gives X⁺y.
    ///
    /// [`Design::with_rcond`]: super::Design::with_rcond
    pub cut: bool,
    /// An estimate of ‖θ − X⁺y‖/‖θ‖, at most 1. For a cut it is the distance from other cuts of that
    /// rank, which is 1 if the singular values have no gap: then only the fit Xθ has a meaning.
    pub error: f64,
    /// The method that produced `theta`.
    pub route: Route,
    /// An estimate, from below, of the largest singular value of X over the least one that counts.
    /// It is `None` at rank 0 and from the iterative variants, and can be infinite.
    pub condition: Option<f64>,
    /// The rows of round-off size that were taken for noise, and not for equations in small units.
    pub dropped_rows: Vec<usize>,
    /// The columns that were left out as round-off. Their coefficients are zero.
    pub dropped_columns: Vec<usize>,
}

/// The method that produced a [`Solution`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// X is empty or zero, so θ is zero.
    Zero,
    /// Cholesky factorisation of the Gram matrix.
    Cholesky,
    /// The same, after merging equal or opposite rows and dropping zero rows.
    MergedCholesky,
    /// LU factorisation of a square matrix.
    Lu,
    /// Pivoted Householder QR, which found full rank.
    Qr,
    /// Pivoted QR, completed to an orthogonal decomposition at a deficient rank.
    Cod,
    /// Singular value decomposition.
    Svd,
    /// The exact normal equations, solved in as many bits as they need.
    MultiplePrecision {
        /// The precision of the factorisation.
        bits: usize,
    },
    /// LSQR.
    Lsqr {
        /// The number of iterations taken.
        iterations: usize,
    },
    /// Gradient descent from zero.
    GradientDescent {
        /// The number of steps taken.
        iterations: usize,
    },
    /// nalgebra's QR.
    Nalgebra,
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Zero => write!(f, "zero matrix"),
            Self::Cholesky => write!(f, "Gram-Cholesky"),
            Self::MergedCholesky => write!(f, "Gram-Cholesky on merged rows"),
            Self::Lu => write!(f, "LU"),
            Self::Qr => write!(f, "Householder QR"),
            Self::Cod => write!(f, "complete orthogonal decomposition"),
            Self::Svd => write!(f, "SVD"),
            Self::MultiplePrecision { bits } => write!(f, "exact normal equations, {bits} bits"),
            Self::Lsqr { iterations } => write!(f, "LSQR, {iterations} iterations"),
            Self::GradientDescent { iterations } => {
                write!(f, "gradient descent, {iterations} iterations")
            }
            Self::Nalgebra => write!(f, "nalgebra's QR"),
        }
    }
}
