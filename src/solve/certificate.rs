//! The tests of an answer. A [`Solution`] is made only here, and only from a θ that has passed one.
//!
//! X⁺y must have a small backward error: what is left of Xθ − y, or of its gradient, is no more
//! than rounding X, y and θ would explain. Its forward error is the route's estimate, and is
//! reported. A cut has no one right value, and must fit at least as well as θ = 0.

use faer::Par;

use super::kernel::{View, larger, misfit, norm, peak, safe_norm, scan::term_sizes, weighted_norm};
use super::{Route, Solution, SolveError};

/// The relative error at which no further precision is sought. Most answers are right to 10⁻¹⁴, and
/// a stricter aim would send well-behaved input to a slower route.
pub const ACCURACY: f64 = 1e-10;

/// The same where more digits would cost far more than the factorisation, or cannot be had.
pub const LOOSE_ACCURACY: f64 = 1e-6;

/// Roundings that an answer may carry beside those of the sum that tests it. Measured.
const SPARE_ROUNDINGS: usize = 16;

/// A misfit beyond this share of the labels is excused only by the rounding of θ itself, and only once
/// θ has been refined in double-double. A huge θ would otherwise excuse a useless fit.
pub const UNNOTICED: f64 = 1e-3;

/// What a route has for one target. Until it leaves the solver, its `error` is not capped at 1.
pub type Answer = Result<Solution, SolveError>;

pub const FAILED: Answer = Err(SolveError::Uncertified);

/// The relative error of the longest sum over a line of X, at worst.
pub fn rounding(x: View) -> f64 {
    (x.nrows().max(x.ncols()) + SPARE_ROUNDINGS) as f64 * f64::EPSILON
}

/// Whether |`values`| ≤ `tolerance` × `weights`, wherever there is a weight.
pub fn is_within(values: &[f64], weights: &[f64], tolerance: f64) -> bool {
    let is_small = |(value, &weight): (&f64, _)| weight == 0.0 || value.abs() <= tolerance * weight;
    values.iter().zip(weights).all(is_small)
}

/// The largest of the `misfits` that have a weight, or NaN.
pub fn worst_misfit(misfits: &[f64], weights: &[f64]) -> f64 {
    let counted = misfits.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
    counted.map(|(misfit, _)| misfit.abs()).max_by(f64::total_cmp).unwrap_or(0.0)
}

/// An answer to Xθ = y that is yet to be tested.
pub struct Candidate<'a> {
    pub x: View<'a>,
    pub y: &'a [f64],
    pub theta: Vec<f64>,
    /// The estimated norm of θ's error.
    pub error: f64,
}

impl Candidate<'_> {
    /// For a least-squares problem. `gradient` is Xᵀ(Xθ − y), and `lengths` are those of the columns.
    pub fn if_optimal(self, gradient: &[f64], lengths: &[f64], tolerance: f64) -> Answer {
        let size = weighted_norm(&self.theta, lengths) + norm(self.y);
        self.passed(is_within(gradient, lengths, tolerance * size))
    }

    /// For equations that can all be met, and are off by `misfit` at worst.
    pub fn if_fitting(self, misfit: f64) -> Answer {
        let needed = self.size_to_explain(misfit, peak(self.y));
        let fits = needed <= peak(self.y) || needed <= peak(&term_sizes(self.x, &self.sound()));
        self.passed(fits)
    }

    /// For a θ that should have the same fit as another. `shift` is the norm of the difference of
    /// the two fits, and `lengths` are those of the columns.
    pub fn if_fit_is_kept(self, shift: f64, lengths: &[f64]) -> Answer {
        let size = weighted_norm(&self.sound(), lengths) + norm(self.y);
        let is_kept = self.size_to_explain(shift, norm(self.y)) <= size;
        self.passed(is_kept)
    }

    /// The least size of the terms of Xθ whose rounding explains a `misfit`, beside such `labels`.
    fn size_to_explain(&self, misfit: f64, labels: f64) -> f64 {
        larger((misfit - UNNOTICED * labels) / (2.0 * f64::EPSILON), misfit / rounding(self.x))
    }

    /// θ without the entries that may be all error: they would excuse the misfit that they cause.
    fn sound(&self) -> Vec<f64> {
        let noise = self.error.max(f64::EPSILON * peak(&self.theta));
        self.theta.iter().map(|&entry| if entry.abs() > noise { entry } else { 0.0 }).collect()
    }

    fn passed(self, has_passed: bool) -> Answer {
        let size = norm(&self.theta);
        let error = (self.error + f64::EPSILON * size) / size.max(f64::MIN_POSITIVE);
        match has_passed && size.is_finite() && self.error.is_finite() {
            true => Ok(solution(self.theta, error.min(f64::MAX), false)),
            false => FAILED,
        }
    }
}

/// The estimated norm of an answer's error, for a route that goes on from it.
pub fn distance(solution: &Solution) -> f64 {
    solution.error * norm(solution.theta.as_slice()).max(f64::MIN_POSITIVE)
}

/// For a θ from exact arithmetic, whose own residual has shown each coefficient to be right.
pub fn rounded(theta: Vec<f64>) -> Solution {
    solution(theta, f64::EPSILON, false)
}

/// θ = 0: the answer for a zero matrix, or a cut at rank 0.
pub fn zero(length: usize, is_cut: bool) -> Solution {
    solution(vec![0.0; length], 0.0, is_cut)
}

/// Errors that share one direction can cancel in a sum, by this much a few times in a thousand.
const CANCELLATION: f64 = 100.0;

/// The `thetas` of which `sum` is an irregular combination, each at a length of at least 1.
pub fn terms(sum: &Solution, thetas: &[f64]) -> Vec<Answer> {
    let (length, error) = (sum.theta.len(), CANCELLATION * distance(sum));
    thetas.chunks_exact(length).map(|theta| Ok(solution(theta.to_vec(), error, false))).collect()
}

/// Tests cuts, stored one after another. `error` gives a relative error from θ and its residual.
pub fn cuts(
    x: View,
    labels: &[f64],
    thetas: &[f64],
    error: impl Fn(&[f64], f64) -> f64,
    par: Par,
) -> Vec<Answer> {
    let misfits = misfit(x, thetas, labels, par);
    let residuals = misfits.chunks_exact(x.nrows()).map(safe_norm);
    let test = |((theta, residual), y): ((&[f64], f64), &[f64])| match residual
        <= (1.0 + rounding(x)) * safe_norm(y)
    {
        true => Ok(solution(theta.to_vec(), error(theta, residual).min(1.0), true)),
        false => FAILED,
    };
    let each = thetas.chunks_exact(x.ncols()).zip(residuals);
    each.zip(labels.chunks_exact(x.nrows())).map(test).collect()
}

fn solution(theta: Vec<f64>, error: f64, cut: bool) -> Solution {
    let (theta, rank, route, condition) = (theta.into(), Some(0), Route::Zero, None);
    let (dropped_rows, dropped_columns) = <_>::default();
    Solution { theta, rank, cut, error, route, condition, dropped_rows, dropped_columns }
}

/// Adds what a route has learnt about X.
pub fn describe(
    mut answers: Vec<Answer>,
    rank: usize,
    route: Route,
    condition: f64,
) -> Vec<Answer> {
    for it in answers.iter_mut().flatten() {
        (it.rank, it.route, it.condition) = (Some(rank), route, Some(condition.max(1.0)));
    }
    answers
}

pub fn error_of(answer: &Answer) -> f64 {
    answer.as_ref().map_or(f64::INFINITY, |solution| solution.error)
}

pub fn better(first: Answer, second: Answer) -> Answer {
    if error_of(&second) < error_of(&first) { second } else { first }
}

/// Solves again for the targets that have no answer within `tolerance`, and keeps the better ones.
pub fn improve(
    answers: &mut [Answer],
    labels: &[f64],
    tolerance: f64,
    solve: impl FnOnce(&[f64]) -> Result<Vec<Answer>, SolveError>,
) -> Result<(), SolveError> {
    let wanting =
        Vec::from_iter((0..answers.len()).filter(|&at| error_of(&answers[at]) > tolerance));
    let rows = labels.len() / answers.len();
    let found = match wanting.len() {
        0 => return Ok(()),
        count if count == answers.len() => solve(labels)?,
        _ => {
            solve(&Vec::from_iter(wanting.iter().map(|at| &labels[at * rows..][..rows])).concat())?
        }
    };
    for (at, answer) in wanting.into_iter().zip(found) {
        answers[at] = better(std::mem::replace(&mut answers[at], FAILED), answer);
    }
    Ok(())
}

/// The θs one after another, with zeros for a failure.
pub fn concatenated(answers: &[Answer], length: usize) -> Vec<f64> {
    let mut all = vec![0.0; answers.len() * length];
    for (to, answer) in all.chunks_exact_mut(length).zip(answers) {
        answer.iter().for_each(|answer| to.copy_from_slice(answer.theta.as_slice()));
    }
    all
}
