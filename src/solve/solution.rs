//! What a solve returns.

use std::fmt;

use nalgebra::DVector;

/// The least-norm solution, and how it was found.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The θ of least norm among those that minimise ‖Xθ − y‖.
    pub theta: DVector<f64>,
    /// The numerical rank of X. The iterative variants do not learn it.
    pub rank: Option<usize>,
    /// The method that produced `theta`.
    pub route: Route,
}

impl Solution {
    pub(super) fn new(theta: Vec<f64>, rank: Option<usize>, route: Route) -> Self {
        Self { theta: DVector::from_vec(theta), rank, route }
    }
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
    /// The same, with pivoting, which found a wide gap at a deficient rank.
    PivotedCholesky,
    /// Householder QR, which found full rank.
    Qr,
    /// Complete orthogonal decomposition.
    Cod,
    /// Singular value decomposition.
    Svd,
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
            Self::PivotedCholesky => write!(f, "Gram-Cholesky with pivoting"),
            Self::Qr => write!(f, "Householder QR"),
            Self::Cod => write!(f, "complete orthogonal decomposition"),
            Self::Svd => write!(f, "SVD"),
            Self::Lsqr { iterations } => write!(f, "LSQR, {iterations} iterations"),
            Self::GradientDescent { iterations } => {
                write!(f, "gradient descent, {iterations} iterations")
            }
            Self::Nalgebra => write!(f, "nalgebra's QR"),
        }
    }
}
