//! The routes that count no singular values. If one of them takes X, the rule has nothing to cut.

use super::{Settings, System};
use crate::solve::baselines::iteration;
use crate::solve::baselines::nalgebra::Nalgebra;
use crate::solve::certificate::{Answer, describe};
use crate::solve::kernel::{Extremes, View};
use crate::solve::refine::{Goal, Inverse, Refinement};
use crate::solve::route::Basis;
use crate::solve::route::cholesky::Cholesky;
use crate::solve::route::lu::{self, Lu};
use crate::solve::{Route, SolveError, Solver};

/// A matrix that is not empty, factored.
pub struct Direct {
    method: Method,
    pub rank: Option<usize>,
    /// The least singular value that counts, once the short lines have length 1.
    pub least: f64,
    /// Of those lines.
    pub lengths: Extremes,
}

enum Method {
    Cholesky(Cholesky),
    Lu(Box<Lu>),
    Nalgebra(Box<Nalgebra>),
    Iteration,
}

impl Direct {
    /// For `Auto` and `Cholesky`, success shows that the entries are finite. The baselines need that
    /// to be known.
    #[inline]
    pub fn new(x: View, settings: &Settings) -> Result<Self, SolveError> {
        let (order, is_square) = (x.nrows().min(x.ncols()), x.nrows() == x.ncols());
        let of_basis = |basis: &Basis| (basis.rank(), basis.least, Extremes::of(&basis.lengths));
        let ((rank, least, lengths), method) = match settings.solver {
            Solver::Auto if is_square && order >= lu::LEAST_ORDER => {
                let lu = Lu::new(x, settings.par)?;
                ((order, lu.conditioning().least, lu.lengths), Method::Lu(lu.into()))
            }
            Solver::Auto | Solver::Cholesky => {
                let cholesky = Cholesky::new(x, settings)?;
                (of_basis(&cholesky.product.basis), Method::Cholesky(cholesky))
            }
            Solver::Nalgebra => {
                let nalgebra = Nalgebra::new(x)?;
                (of_basis(&nalgebra.basis), Method::Nalgebra(nalgebra.into()))
            }
            Solver::Lsqr | Solver::GradientDescent => {
                // They decline a matrix with lines of round-off size, and learn nothing else about it.
                iteration::admit(x, settings)?;
                let (least, lengths) = (f64::INFINITY, Extremes::of(&[]));
                return Ok(Self { method: Method::Iteration, rank: None, least, lengths });
            }
            Solver::Qr | Solver::Cod | Solver::Svd => return Err(SolveError::IllConditioned),
        };
        let is_full = settings.rule.shows_full_rank(order, least, lengths.ratio());
        is_full
            .then_some(Self { method, rank: Some(rank), least, lengths })
            .ok_or(SolveError::IllConditioned)
    }

    /// Solves for each vector in `labels`.
    pub fn solve(
        &self,
        system: &System,
        labels: &[f64],
        tolerance: f64,
        settings: &Settings,
    ) -> Vec<Answer> {
        let (rank, par) = (self.rank.unwrap_or(0), settings.par);
        system.in_double(labels, |x, labels| match &self.method {
            Method::Cholesky(it) => describe(
                it.solve(x, labels, tolerance, par),
                rank,
                it.route(),
                it.product.condition,
            ),
            Method::Lu(lu) => {
                let refinement = Refinement { a: x, goal: Goal::Inverse, inverse: &**lu };
                describe(refinement.solve(labels, tolerance, par), rank, Route::Lu, lu.condition)
            }
            Method::Nalgebra(it) => {
                let answers = labels.chunks_exact(x.nrows()).map(|y| it.solve(x, y)).collect();
                describe(answers, rank, Route::Nalgebra, it.basis.largest() / it.basis.smallest)
            }
            Method::Iteration => {
                labels.chunks_exact(x.nrows()).map(|y| iteration::solve(x, y, settings)).collect()
            }
        })
    }
}
