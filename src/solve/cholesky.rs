//! The fast route: Cholesky factorisation of the Gram matrix of X's short side.
//!
//! X is neither copied nor scanned. The Gram diagonal shows whether its entries are finite and
//! moderate, and Cholesky's accuracy does not depend on the scale of the diagonal.

use faer::Par;

use super::gram::{self, Gram, MODERATE};
use super::inverse::Inverse;
use super::kernel::norm;
use super::refine::{Factored, Goal};
use super::{Design, Route, Solution, SolveError};

/// The factor by which rounding errors may grow before residuals need extra precision.
const PLAIN_GROWTH: f64 = 1e4;

/// A regression with at most this many entries gets extra precision anyway: it costs a microsecond.
const SMALL_REGRESSION: usize = 256;

/// Solves a non-empty system of full rank.
pub fn solve(x: Design, y: &[f64], par: Par) -> Result<Solution, SolveError> {
    check_labels(y)?;
    let (a, goal) = Goal::orient(x, y);
    Ok(Solution::new(solve_full_rank(a, goal, par)?, Some(a.columns), Route::Cholesky))
}

/// Solves on a tall matrix of full rank.
pub fn solve_full_rank(a: Design, goal: Goal, par: Par) -> Result<Vec<f64>, SolveError> {
    let all: Vec<usize> = (0..a.columns).collect();
    Cholesky::new(a, &all, &mut Gram::new(a, par), par)?.solve(goal, par)
}

/// Fails unless every label is zero or moderate, and so finite.
pub fn check_labels(y: &[f64]) -> Result<(), SolveError> {
    let moderate = |label: &f64| *label == 0.0 || MODERATE.contains(&label.abs());
    // No early exit, so that the loop is vectorised.
    let all_moderate = y.iter().fold(true, |all, label| all & moderate(label));
    all_moderate.then_some(()).ok_or(SolveError::BadlyScaled)
}

/// The least and the greatest of some positive numbers.
pub fn extremes(values: &[f64]) -> [f64; 2] {
    values.iter().fold([f64::INFINITY, 0.0], |[least, most], &x| [least.min(x), most.max(x)])
}

/// The columns `kept` of a tall matrix, certified as independent, with their Cholesky factor.
pub struct Cholesky<'a> {
    a: Design<'a>,
    kept: &'a [usize],
    inverse: Inverse,
    norms: Vec<f64>,
    /// Of the Gram matrix scaled to a unit diagonal.
    pub least_eigenvalue: f64,
}

impl<'a> Cholesky<'a> {
    pub fn new(
        a: Design<'a>,
        kept: &'a [usize],
        gram: &mut Gram,
        par: Par,
    ) -> Result<Self, SolveError> {
        let norms = gram.norms()?;
        Self::certify(a, kept, gram.factor(par).ok_or(SolveError::IllConditioned)?, norms)
    }

    pub fn certify(
        a: Design<'a>,
        kept: &'a [usize],
        factor: Vec<f64>,
        norms: Vec<f64>,
    ) -> Result<Self, SolveError> {
        let order = kept.len();
        // With a unit diagonal, the least eigenvalue is at least the determinant over e.
        let root_determinant: f64 = (0..order).map(|j| factor[j * order + j] / norms[j]).product();
        let mut least_eigenvalue = root_determinant.powi(2) / std::f64::consts::E;
        let inverse = Inverse::Triangular(factor);
        if least_eigenvalue * PLAIN_GROWTH < 1.0 {
            least_eigenvalue = inverse.least_singular_value(&norms).powi(2);
        }
        match least_eigenvalue >= gram::noise(a) {
            true => Ok(Self { a, kept, inverse, norms, least_eigenvalue }),
            false => Err(SolveError::IllConditioned),
        }
    }

    /// Solves in the cheapest precision that is enough. The labels must be moderate.
    pub fn solve(&self, goal: Goal, par: Par) -> Result<Vec<f64>, SolveError> {
        let factored = Factored { a: self.a, kept: self.kept, inverse: &self.inverse, par };
        let [shortest, longest] = extremes(&self.norms);
        let margin = self.least_eigenvalue * PLAIN_GROWTH;
        let plain = match goal {
            _ if margin < 1.0 => None,
            Goal::LeastNorm(_) => factored.solve_plainly(goal),
            Goal::LeastSquares(_) if self.a.entries.len() <= SMALL_REGRESSION => None,
            // An error of ε‖y‖ in the fit can move the shortest column's coefficient by much more.
            Goal::LeastSquares(y) => factored
                .solve_plainly(goal)
                .filter(|theta| norm(y) <= margin * shortest * norm(theta)),
        };
        let reach = |position: usize| (self.least_eigenvalue.sqrt() * self.norms[position]).recip();
        plain
            .or_else(|| factored.solve_precisely(goal, reach, f64::EPSILON * shortest / longest))
            .ok_or(SolveError::IllConditioned)
    }
}
