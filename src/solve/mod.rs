//! Least-norm solvers.

mod design;
mod error;
mod solution;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::svd::{ComputeSvdVectors::Thin, svd, svd_scratch};
use faer::{ColRef, Mat, Par, diag::Diag};
use nalgebra::DVector;

pub use design::Design;
pub use error::SolveError;
pub use solution::{Route, Solution};

/// The θ of least norm among those that minimise ‖Xθ − y‖, by [`Solver::Auto`].
pub fn least_norm<'a>(x: impl Into<Design<'a>>, y: &[f64]) -> Result<Solution, SolveError> {
    Solver::Auto.solve(x, y)
}

/// A method of solution. For now each one takes the SVD route.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Solver {
    #[default]
    Auto,
    Cholesky,
    Qr,
    Cod,
    Svd,
    Lsqr,
    GradientDescent,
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

    /// Solves on the current rayon pool.
    pub fn solve<'a>(self, x: impl Into<Design<'a>>, y: &[f64]) -> Result<Solution, SolveError> {
        by_svd(x.into(), y, Par::rayon(0))
    }

    /// Solves on the calling thread.
    pub fn solve_serial<'a>(
        self,
        x: impl Into<Design<'a>>,
        y: &[f64],
    ) -> Result<Solution, SolveError> {
        by_svd(x.into(), y, Par::Seq)
    }
}

fn by_svd(x: Design, y: &[f64], par: Par) -> Result<Solution, SolveError> {
    let (n, d) = (x.rows, x.columns);
    if n != y.len() {
        return Err(SolveError::LengthMismatch { rows: n, labels: y.len() });
    }
    if let Some(index) = x.entries.iter().position(|entry| !entry.is_finite()) {
        let (row, column) = x.position(index);
        return Err(SolveError::NonFiniteEntry { row, column, value: x.entries[index] });
    }
    if let Some(row) = y.iter().position(|label| !label.is_finite()) {
        return Err(SolveError::NonFiniteLabel { row, value: y[row] });
    }
    let mut theta = DVector::zeros(d);
    let scale = x.view().norm_max();
    if scale == 0.0 {
        return Ok(Solution { theta, rank: Some(0), route: Route::Zero });
    }
    let a = Mat::from_fn(n, d, |i, j| x.view()[(i, j)] / scale);
    let k = n.min(d);
    let (mut u, mut s, mut v) = (Mat::zeros(n, k), Diag::zeros(k), Mat::zeros(d, k));
    let mut memory = MemBuffer::new(svd_scratch::<f64>(n, d, Thin, Thin, par, Default::default()));
    let stack = MemStack::new(&mut memory);
    svd(a.as_ref(), s.as_mut(), Some(u.as_mut()), Some(v.as_mut()), par, stack, Default::default())
        .map_err(|_| SolveError::IllConditioned)?;
    let cutoff = n.max(d).max(8) as f64 * f64::EPSILON * s[0];
    let rank = (0..k).filter(|&i| s[i] > cutoff).count();
    for i in 0..rank {
        let weight = u.col(i).transpose() * ColRef::from_slice(y) / s[i] / scale;
        (0..d).for_each(|j| theta[j] += weight * v[(j, i)]);
    }
    if theta.iter().any(|value: &f64| !value.is_finite()) {
        return Err(SolveError::Overflow);
    }
    Ok(Solution { theta, rank: Some(rank), route: Route::Svd })
}
