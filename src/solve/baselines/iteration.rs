//! LSQR and gradient descent. Both start from zero and never leave the row space of X, which is
//! why they reach the solution of least norm.
//!
//! A step costs two passes over X. They take any rank but do not learn it, and cannot tell a tiny
//! line from a zero one, so they decline X if its lines are very unequal.

use faer::Par;

use super::{descent, lsqr, unrefined};
use crate::solve::certificate::Answer;
use crate::solve::fit::Settings;
use crate::solve::kernel::{Extremes, View, plain_sweep, scan};
use crate::solve::rank::{ESTIMATE_MARGIN, Kind};
use crate::solve::refine::Goal;
use crate::solve::{Route, Solution, SolveError, Solver};

/// The stopping tolerance, on backward errors.
pub const TOLERANCE: f64 = 2.0 * f64::EPSILON;

/// The greatest ratios of sizes among the lines of the short side and of the long side. Chosen: the
/// first multiplies the condition number, and beyond the second a line is lost in rounding.
const SHORT_SIDE_SPREAD: f64 = 65_536.0;
const LONG_SIDE_SPREAD: f64 = 1e12;

/// The greatest estimate of ‖X‖‖X⁺‖ accepted for float64 data. Measured: LSQR stalls above it.
const CONDITION_LIMIT: f64 = 1e7;

/// Declines a finite matrix that an iteration cannot take.
pub fn admit(x: View, Settings { rule, par, .. }: &Settings) -> Result<(), SolveError> {
    if matches!(rule.kind, Kind::NumPy | Kind::ExactRank) {
        return Err(SolveError::RcondUnsupported);
    }
    let (a, _) = Goal::orient(x);
    let [short, long] = [a, a.transpose()].map(|a| Extremes::of(&scan::peaks(a, *par)));
    let is_even = short.ratio() <= SHORT_SIDE_SPREAD && long.ratio() <= LONG_SIDE_SPREAD;
    (short.are_moderate() && is_even).then_some(()).ok_or(SolveError::BadlyScaled)
}

/// The norm of `y` must be moderate.
pub fn solve(x: View, y: &[f64], settings: &Settings) -> Answer {
    let Settings { solver, rule, iteration_limit: limit, par, .. } = *settings;
    let operator = Operator { x, norm: x.norm_l2(), par };
    let condition_limit = CONDITION_LIMIT.min(rule.cautious.threshold(1.0, 1.0).recip());
    let Converged { theta, iterations, inverse_norm } = match solver {
        Solver::Lsqr => lsqr::solve(&operator, y, condition_limit, limit)?,
        _ => descent::solve(&operator, y, limit)?,
    };
    let route = match solver {
        Solver::Lsqr => Route::Lsqr { iterations },
        _ => Route::GradientDescent { iterations },
    };
    // An iteration that stops at once has seen nothing of X⁺.
    let condition = (operator.norm * inverse_norm).max(1.0);
    // They stop short of ε, and see ‖X⁺‖ from below.
    let to_residual =
        TOLERANCE / f64::EPSILON * (ESTIMATE_MARGIN * condition).powi(2) / operator.norm;
    Ok(Solution { route, rank: None, ..unrefined(x, y, theta, [condition, to_residual], par)? })
}

/// The end of an iteration.
pub struct Converged {
    pub theta: Vec<f64>,
    pub iterations: usize,
    /// An estimate of ‖X⁺‖.
    pub inverse_norm: f64,
}

/// X as an iteration sees it: two products, and a test of convergence.
pub struct Operator<'a> {
    pub x: View<'a>,
    /// The Frobenius norm.
    pub norm: f64,
    pub par: Par,
}

impl Operator<'_> {
    /// `sum += Xv`.
    pub fn add_image(&self, v: &[f64], sum: &mut [f64]) {
        plain_sweep(self.x, v, sum, &mut [], self.par);
    }

    /// `sum += Xᵀu`.
    pub fn add_transposed_image(&self, u: &[f64], sum: &mut [f64]) {
        plain_sweep(self.x.transpose(), u, sum, &mut [], self.par);
    }

    /// Whether θ solves Xθ = y, or the least-squares problem, for data within rounding of these.
    pub fn converged(&self, residual: f64, gradient: f64, theta: f64) -> bool {
        residual <= TOLERANCE * self.norm * theta || gradient <= TOLERANCE * self.norm * residual
    }
}
