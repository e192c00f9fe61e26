//! The baseline: nalgebra's QR, with no blocking, threads or refinement.
//!
//! It costs nd·min(n, d) multiply-adds, one column at a time, and needs full rank and a condition
//! number below about 10⁵.

use faer::Par;
use nalgebra::linalg::QR;
use nalgebra::{DMatrix, DVector, Dyn};

use super::unrefined;
use crate::solve::SolveError;
use crate::solve::certificate::Answer;
use crate::solve::kernel::{Extremes, Owned, View, memory, scan, size};
use crate::solve::refine::Goal;
use crate::solve::route::Basis;
use crate::solve::route::cholesky;

/// The least singular value accepted, once the columns have length 1. Chosen: without refinement a
/// least-squares solution can lose twice as many digits.
const LEAST_SINGULAR_VALUE: f64 = 1e-5;

/// From this many multiply-adds, the Gram matrix first shows whether X is in the domain. Measured:
/// that adds a few percent, and spares seconds before a refusal.
const SCREENED_WORK: usize = 1 << 28;

/// X, factored by nalgebra.
pub struct Nalgebra {
    qr: QR<f64, Dyn, Dyn>,
    r: DMatrix<f64>,
    pub basis: Basis,
}

impl Nalgebra {
    /// For a finite matrix that is not zero.
    pub fn new(x: View) -> Result<Self, SolveError> {
        let (a, _) = Goal::orient(x);
        let ((rows, columns), lengths) = (a.shape(), scan::lengths(a, Par::Seq));
        if !Extremes::of(&lengths).are_moderate() {
            return Err(SolveError::BadlyScaled);
        }
        if size(a) * columns >= SCREENED_WORK {
            cholesky::all_columns(a, Par::Seq)?;
        }
        // The factors, Q, R and its transpose.
        memory::ensure(2 * (rows + columns) * columns)?;
        let qr = DMatrix::from_fn(rows, columns, |i, j| a[(i, j)]).qr();
        let r = qr.r();
        let lower = Owned::from_fn(columns, columns, |i, j| r[(j, i)]);
        let basis = Basis::new(lower, lengths, Vec::new(), columns);
        let is_full = basis.least >= LEAST_SINGULAR_VALUE;
        is_full.then_some(Self { qr, r, basis }).ok_or(SolveError::IllConditioned)
    }

    /// The norm of `y` must be moderate.
    pub fn solve(&self, x: View, y: &[f64]) -> Answer {
        let (_, goal) = Goal::orient(x);
        let mut labels = DVector::from_column_slice(y);
        let theta = match goal {
            Goal::LeastSquares => {
                self.qr.q_tr_mul(&mut labels);
                self.r.solve_upper_triangular(&labels.rows(0, x.ncols()))
            }
            _ => self.r.tr_solve_upper_triangular(&labels).map(|z| self.qr.q() * z),
        };
        let theta: Vec<f64> = theta.ok_or(SolveError::IllConditioned)?.data.into();
        let Basis { least, extremes, .. } = self.basis;
        // Scaling rows changes nothing, and scaling columns changes the units of θ.
        let sensitivity = match goal {
            Goal::LeastSquares => {
                [extremes.ratio() / least, (least.powi(2) * extremes.least).recip()]
            }
            _ => [least.recip(), 0.0],
        };
        unrefined(x, y, theta, sensitivity, Par::Seq)
    }
}
