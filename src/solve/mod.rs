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
//! Every answer is checked against X and y, and comes with an estimate of its error.
//!
//! # Rank
//!
//! A singular value counts as zero below max(n, d, 8)·ε times the largest, after scaling, unless y
//! shows that it is real. If that leaves the rank below the exact one, the [`Solution`] says that it is a
//! [`cut`](Solution::cut). See [`Design::with_precision`] and [`Design::with_rcond`] for other rules.

// The map, from the top down. `factorization` checks the input and chooses between the two fits of
// `rank`. `fit` makes one by a `route`, or by one of the `baselines`. `refine` improves an answer, `certificate` tests
// it, and `kernel` does the arithmetic.
mod baselines;
mod certificate;
mod design;
mod error;
mod factorization;
mod fit;
#[cfg(feature = "paper")]
pub(crate) mod kaczmarz;
mod kernel;
mod rank;
mod refine;
mod route;
mod solution;
mod solver;
#[cfg(feature = "testing")]
pub mod testing;

pub use design::Design;
pub use error::SolveError;
pub use factorization::Factorization;
pub use rank::Precision;
pub use solution::{Route, Solution};
pub use solver::{Solver, UnknownSolver};

/// The θ of least norm among those that minimise ‖Xθ − y‖, by [`Solver::Auto`].
///
/// # Errors
///
/// If y has the wrong length, an entry is not finite, θ overflows or memory runs out. Rarely, if y
/// needs a constant column of round-off size as its intercept.
pub fn least_norm<'a>(x: impl Into<Design<'a>>, y: &[f64]) -> Result<Solution, SolveError> {
    Solver::Auto.solve(x, y)
}
