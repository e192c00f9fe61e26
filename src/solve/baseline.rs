//! The baseline: nalgebra's QR, with no blocking, threads or refinement.

use nalgebra::{DMatrix, DVector};

use super::inverse::Inverse;
use super::refine::Goal;
use super::scale::{self, Scaled};
use super::{Design, Route, Solution, SolveError};

/// The least singular value accepted after equilibration. Without refinement a least-squares
/// solution can lose twice as many digits.
const LEAST_SINGULAR_VALUE: f64 = 1e-5;

/// The most doublings between the norms of two columns of a regression: each costs a bit.
const COLUMN_SPREAD: i32 = 16;

/// Solves a well-conditioned system of full rank.
pub fn solve(x: Design, y: &[f64]) -> Result<Solution, SolveError> {
    let (a, goal) = Goal::orient(x, y);
    let scaled = Scaled::equilibrate(a);
    let view = scaled.matrix().view();
    let qr = DMatrix::from_fn(a.rows, a.columns, |i, j| view[(i, j)]).qr();
    let r = qr.r();
    let inverse = Inverse::of_triangle(Design::from(&r).view(), a.columns);
    if inverse.least_singular_value(&vec![1.0; a.columns]) < LEAST_SINGULAR_VALUE {
        return Err(SolveError::IllConditioned);
    }
    let exponent = |j: usize| scaled.exponents[j];
    let theta = match goal {
        Goal::LeastSquares(_) if scale::spread(&scaled.exponents) > COLUMN_SPREAD => {
            Err(SolveError::BadlyScaled)
        }
        Goal::LeastSquares(_) => scale::in_bands(
            y,
            |_| 0,
            exponent,
            x.columns,
            |labels| {
                let mut rotated = DVector::from_vec(labels);
                qr.q_tr_mul(&mut rotated);
                let theta = r.solve_upper_triangular(&rotated.rows(0, x.columns));
                Ok(theta.ok_or(SolveError::IllConditioned)?.data.into())
            },
        ),
        Goal::LeastNorm(_) => scale::in_bands(
            y,
            exponent,
            |_| 0,
            x.columns,
            |labels| {
                let rotated = r.tr_solve_upper_triangular(&DVector::from_vec(labels));
                Ok((qr.q() * rotated.ok_or(SolveError::IllConditioned)?).data.into())
            },
        ),
    };
    Ok(Solution::new(theta?, Some(a.columns), Route::Nalgebra))
}
