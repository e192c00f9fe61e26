//! X⁺y in double precision, from a basis that spans the columns of A, which is X or Xᵀ.
//!
//! A = CSᵀ, so A⁺ = (Sᵀ)⁺C⁺: a least-squares problem and then a least-norm problem, each of full
//! rank and each refined. If the basis is all of A, one of them is enough.

use std::sync::Arc;

use faer::Par;

use super::basis::Basis;
use super::span::Span;
use crate::solve::SolveError;
use crate::solve::certificate::{Answer, Candidate, FAILED, UNNOTICED, concatenated, distance};
use crate::solve::kernel::{View, add_multiple, gather, misfit, norm, scan, scatter, zeros};
use crate::solve::refine::{Goal, Refinement};

/// A = CSᵀ, ready to solve.
pub struct Product {
    goal: Goal,
    pub basis: Arc<Basis>,
    /// With the lengths of the columns of X. It is `None` if no column depends on C.
    span: Option<Box<(Span, Vec<f64>)>>,
    pub condition: f64,
}

impl Product {
    /// It declines if double precision cannot solve on this basis.
    #[inline]
    pub fn new(x: View, goal: Goal, basis: Arc<Basis>, par: Par) -> Result<Self, SolveError> {
        if basis.rank() == basis.lengths.len() {
            return Ok(Self {
                goal,
                condition: basis.largest() / basis.smallest,
                basis,
                span: None,
            });
        }
        let span = Span::new(goal.system(x), &basis, par)?;
        let condition = basis.largest() * span.inverse_norm(&basis);
        Ok(Self { goal, basis, span: Some(Box::new((span, scan::lengths(x, par)))), condition })
    }

    /// As [`Refinement::solve`].
    pub fn solve(&self, x: View, labels: &[f64], tolerance: f64, par: Par) -> Vec<Answer> {
        let on_basis =
            Refinement { a: self.goal.system(x), goal: self.goal, inverse: &*self.basis };
        let Some((span, lengths)) = self.span.as_deref() else {
            return on_basis.solve(labels, tolerance, par);
        };
        let (basis, is_tall) = (&self.basis, self.goal == Goal::LeastSquares);
        let (kept, goal) = (&basis.order[..basis.rank()], self.goal.transposed());
        let on_span = Refinement { a: span.matrix(), goal, inverse: &span.basis };
        let (fitting, shortening) = if is_tall { (on_basis, on_span) } else { (on_span, on_basis) };

        // A tolerance of 0 asks for double-double in both stages.
        let in_stages = |labels: &[f64], tolerance: f64| {
            let fits = fitting.solve(labels, tolerance, par);
            let coefficients = concatenated(&fits, fitting.a.ncols());
            let link = |u| if is_tall { gather(u, kept) } else { scatter(u, kept, x.nrows()) };
            let links = Vec::from_iter(coefficients.chunks_exact(fitting.a.ncols()).flat_map(link));
            let thetas = shortening.solve(&links, tolerance, par);

            // The second stage must leave the fit of the first as it is.
            let (mut moves, mut first_fit) =
                (concatenated(&thetas, x.ncols()), zeros(labels.len()));
            match is_tall {
                true => add_multiple(-1.0, &coefficients, &mut moves),
                false => first_fit = misfit(fitting.a, &coefficients, &first_fit, par),
            }
            let shifts = misfit(x, &moves, &first_fit, par);
            let certify = |(at, (fit, theta)): (usize, (Answer, Answer))| {
                let (fit, theta, rows) = (fit?, theta?, at * x.nrows()..(at + 1) * x.nrows());
                let (y, size) = (&labels[rows.clone()], norm(theta.theta.as_slice()));
                let from_first = if is_tall {
                    // SᵀS is at least I, so the second stage magnifies nothing.
                    distance(&fit) + span.angle * size
                } else {
                    let mut residual = first_fit[rows.clone()].to_vec();
                    add_multiple(-1.0, y, &mut residual);
                    let rounding = f64::EPSILON * (kept.len() as f64).sqrt() / span.basis.least;
                    let angle = rounding + span.angle;
                    // The error in W acts on the fit too, but where it is large, CW hardly shows it.
                    let on_fit =
                        f64::min(angle * norm(y), rounding * basis.extremes.greatest * size);
                    let moved = angle * norm(&residual) + rounding * norm(y) + on_fit;
                    (distance(&fit) + moved / span.basis.smallest) / basis.smallest
                };
                let (error, shift) = (distance(&theta) + from_first, norm(&shifts[rows]));
                if tolerance > 0.0 && shift > UNNOTICED * norm(y) {
                    return FAILED;
                }
                Candidate { x, y, theta: theta.theta.data.into(), error }
                    .if_fit_is_kept(shift, lengths)
            };
            Vec::from_iter(fits.into_iter().zip(thetas).enumerate().map(certify))
        };
        // Each stage gets a share of the error. If that fails the certificate, both give all they can.
        let answers =
            in_stages(labels, tolerance / 2.0).into_iter().zip(labels.chunks_exact(x.nrows()));
        answers.map(|(answer, y)| answer.or_else(|_| in_stages(y, 0.0).remove(0))).collect()
    }
}
