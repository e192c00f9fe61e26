//! The variants.

use std::fmt;
use std::str::FromStr;

/// A method of solution. Outside its domain a variant returns an error for which
/// [`SolveError::is_outside_domain`](super::SolveError::is_outside_domain) holds.
///
/// Condition numbers here are measured after scaling the rows of a wide or square X, or the columns
/// of a tall one, except for the two iterative variants.
///
/// ```
/// use leastnorm::solve::Solver;
/// use nalgebra::dmatrix;
///
/// let singular = dmatrix![1.0, 2.0; 3.0, 6.0];
/// assert!(Solver::Cholesky.solve(&singular, &[1.0, 3.0]).unwrap_err().is_outside_domain());
/// assert_eq!(Solver::Svd.solve(&singular, &[1.0, 3.0]).unwrap().rank, Some(1));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Solver {
    /// Any shape, rank and scale. Tries LU if X is square, or else `Cholesky`, extended to repeated
    /// rows and a few exact dependences; then `Cod`.
    #[default]
    Auto,
    /// Cholesky factorisation of the Gram matrix, with refinement. Needs full rank and a condition
    /// number below about 10⁵.
    Cholesky,
    /// `Cod`, for a matrix that must have full rank.
    Qr,
    /// Any shape, rank and scale. QR with column pivoting, completed to an orthogonal decomposition
    /// at the rank that it reveals. Never merges rows.
    Cod,
    /// Any shape, rank and scale. QR, then the SVD of the triangle. Never merges rows.
    Svd,
    /// LSQR, for at most 2,000 iterations. Takes any rank, but needs a condition number below about
    /// 10⁶ on the non-zero singular values, and rows and columns of comparable size.
    Lsqr,
    /// Gradient descent from zero, for at most 10,000 steps. Takes any rank, but needs a condition
    /// number below about 20 on the non-zero singular values.
    GradientDescent,
    /// nalgebra's QR, as a baseline. Needs full rank and a condition number below about 10⁵.
    Nalgebra,
}

impl Solver {
    /// Every variant, the default first.
    pub const ALL: [Self; 8] = [
        Self::Auto,
        Self::Cholesky,
        Self::Qr,
        Self::Cod,
        Self::Svd,
        Self::Lsqr,
        Self::GradientDescent,
        Self::Nalgebra,
    ];

    /// The variant's name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Cholesky => "cholesky",
            Self::Qr => "qr",
            Self::Cod => "cod",
            Self::Svd => "svd",
            Self::Lsqr => "lsqr",
            Self::GradientDescent => "gradient-descent",
            Self::Nalgebra => "nalgebra",
        }
    }
}

impl fmt::Display for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Reads a [`name`](Solver::name), in any letter case and with `_` for `-`.
impl FromStr for Solver {
    type Err = UnknownSolver;

    fn from_str(text: &str) -> Result<Self, UnknownSolver> {
        let name = text.trim().to_lowercase().replace('_', "-");
        let found = Self::ALL.into_iter().find(|solver| solver.name() == name);
        found.ok_or_else(|| UnknownSolver(text.into()))
    }
}

/// A name that no [`Solver`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no solver is called `{0}`; they are {names}", names = Solver::ALL.map(Solver::name).join(", "))]
pub struct UnknownSolver(String);
