//! Least-norm solvers: θ = X⁺y for any real matrix X.
//!
//! [`least_norm`] returns the shortest θ among those that minimise ‖Xθ − y‖. X may be wide, tall,
//! square, empty or rank-deficient, and its entries may have any finite magnitude.
//!
//! ```
//! use leastnorm::solve::least_norm;
//! use nalgebra::{dmatrix, dvector};
//!
//! // The first two rows are equal, so θ fits the mean of their labels.
//! let x = dmatrix![1.0, 1.0, 0.0; 1.0, 1.0, 0.0; 0.0, 0.0, 2.0];
//! let solution = least_norm(&x, &[1.0, 3.0, 8.0])?;
//! assert!((solution.theta - dvector![1.0, 1.0, 4.0]).norm() < 1e-14);
//! assert_eq!(solution.rank, Some(2));
//! # Ok::<(), leastnorm::solve::SolveError>(())
//! ```
//!
//! # Rank
//!
//! A singular value counts as zero below max(n, d, 8)·ε times the largest. That test is made after
//! scaling the rows, and also the columns unless the non-zero ones outnumber the rows. So a change
//! of units does not change the rank of a regression. The solution is always that of the unscaled
//! problem.

mod auto;
mod baseline;
mod cholesky;
mod design;
mod error;
mod gram;
mod householder;
mod inverse;
mod iterative;
mod kernel;
mod low_rank;
mod orthogonal;
mod products;
mod projector;
mod rank;
mod refine;
mod repeats;
mod scale;
mod solution;
mod sweep;
mod threads;

use faer::Par;

pub use design::Design;
pub use error::SolveError;
use orthogonal::Reveal;
pub use solution::{Route, Solution};

/// The θ of least norm among those that minimise ‖Xθ − y‖, by [`Solver::Auto`].
///
/// # Errors
///
/// If y has the wrong length, an entry is not finite, or θ overflows.
pub fn least_norm<'a>(x: impl Into<Design<'a>>, y: &[f64]) -> Result<Solution, SolveError> {
    Solver::Auto.solve(x, y)
}

/// A method of solution. Outside its domain a variant returns an error for which
/// [`SolveError::is_outside_domain`] holds.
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
    /// Any finite input. Tries `Cholesky`, extended to repeated rows and to clearly low rank, then
    /// `Qr`, then `Cod`.
    #[default]
    Auto,
    /// Cholesky factorisation of the Gram matrix, with refinement. Needs full rank, a condition
    /// number below about 10⁵, and magnitudes between 10⁻⁶⁰ and 10⁶⁰.
    Cholesky,
    /// Householder QR, with refinement. Needs full rank.
    Qr,
    /// Any finite input. QR with column pivoting, completed by an orthogonal projection on the row
    /// space that it reveals. Never merges rows.
    Cod,
    /// Any finite input. QR, then faer's SVD of the triangle. Never merges rows.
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

    /// Solves, sharing a large problem among the threads of the current rayon pool.
    ///
    /// # Errors
    ///
    /// As [`least_norm`], or if the input is outside this variant's domain.
    pub fn solve<'a>(self, x: impl Into<Design<'a>>, y: &[f64]) -> Result<Solution, SolveError> {
        self.run(x.into(), y, Par::rayon(0))
    }

    /// Solves on the calling thread, so that the result's bits do not depend on the thread count.
    ///
    /// # Errors
    ///
    /// As [`Solver::solve`].
    pub fn solve_serial<'a>(
        self,
        x: impl Into<Design<'a>>,
        y: &[f64],
    ) -> Result<Solution, SolveError> {
        self.run(x.into(), y, Par::Seq)
    }

    fn run(self, x: Design, y: &[f64], par: Par) -> Result<Solution, SolveError> {
        if x.rows != y.len() {
            return Err(SolveError::LengthMismatch { rows: x.rows, labels: y.len() });
        }
        // The Cholesky route cannot succeed on bad input, so X is scanned only if it fails.
        let fast = match self {
            Self::Auto if !x.entries.is_empty() => auto::solve_from_gram(x, y, par),
            Self::Cholesky if !x.entries.is_empty() => cholesky::solve(x, y, par),
            _ => Err(SolveError::IllConditioned),
        };
        if fast.is_ok() {
            return fast;
        }
        check_finite(x, y)?;
        if x.entries.iter().all(|&entry| entry == 0.0) {
            return Ok(Solution::new(vec![0.0; x.columns], Some(0), Route::Zero));
        }
        let solution = match self {
            Self::Auto => orthogonal::solve(x, y, Reveal::IfNeeded, par),
            Self::Cholesky => fast,
            Self::Qr => orthogonal::solve(x, y, Reveal::Never, par),
            Self::Cod => orthogonal::solve(x, y, Reveal::Pivoting, par),
            Self::Svd => orthogonal::solve(x, y, Reveal::Svd, par),
            Self::Lsqr => iterative::lsqr(x, y, par),
            Self::GradientDescent => iterative::gradient_descent(x, y, par),
            Self::Nalgebra => baseline::solve(x, y),
        }?;
        match first_non_finite(solution.theta.as_slice()) {
            None => Ok(solution),
            Some(_) => Err(SolveError::Overflow),
        }
    }
}

fn check_finite(x: Design, y: &[f64]) -> Result<(), SolveError> {
    if let Some(index) = first_non_finite(x.entries) {
        let (row, column) = x.position(index);
        return Err(SolveError::NonFiniteEntry { row, column, value: x.entries[index] });
    }
    match first_non_finite(y) {
        Some(row) => Err(SolveError::NonFiniteLabel { row, value: y[row] }),
        None => Ok(()),
    }
}

fn first_non_finite(values: &[f64]) -> Option<usize> {
    // The first scan has no early exit, so it is vectorised.
    let any = values.iter().fold(false, |any, value| any | !value.is_finite());
    any.then(|| values.iter().position(|value| !value.is_finite()))?
}
