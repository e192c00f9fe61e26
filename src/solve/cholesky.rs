//! The fast route: Cholesky factorisation of the Gram matrix of X's short side.
//!
//! X is neither copied nor scanned. The Gram diagonal shows whether its entries are finite and
//! moderate, and Cholesky's accuracy does not depend on the scale of the diagonal.

use std::ops::RangeInclusive;

use faer::Par;

use super::inverse::Inverse;
use super::kernel::norm;
use super::refine::{Factored, Goal};
use super::{Design, Route, Solution, SolveError, gram, repeats};

/// Norms for which nothing below can overflow, or underflow enough to matter.
const MODERATE: RangeInclusive<f64> = 1e-60..=1e60;

/// The factor by which rounding errors may grow before residuals need extra precision.
const PLAIN_GROWTH: f64 = 1e4;

/// A regression with at most this many entries gets extra precision anyway: it costs a microsecond.
const SMALL_REGRESSION: usize = 256;

/// A tall matrix with at most this many rows is searched for repeats, at a cost quadratic in them.
const FEW_ROWS: usize = 64;

/// Solves a system of full rank.
pub fn solve(x: Design, y: &[f64], par: Par) -> Result<Solution, SolveError> {
    let (a, goal) = Goal::orient(x, y);
    let kept: Vec<usize> = (0..a.columns).collect();
    let theta = solve_kept(a, goal, gram::gram(a, par), &kept, par)?;
    Ok(Solution::new(theta, Some(kept.len()), Route::Cholesky))
}

/// Solves a system of full rank, or one whose distinct non-zero rows are independent.
pub fn solve_merging(x: Design, y: &[f64], par: Par) -> Result<Solution, SolveError> {
    if x.rows > x.columns {
        match solve(x, y, par) {
            Err(_) if x.rows <= FEW_ROWS => {}
            result => return result,
        }
    }
    let a = x.transpose();
    let mut gram = gram::gram(a, par);
    let merged = repeats::merge(x, y, &gram);
    let all: Vec<usize>;
    let (kept, labels, route) = match &merged {
        Some(merged) => {
            // The label of a zero row is dropped, but must still be finite.
            check_labels(y)?;
            repeats::keep_only(&mut gram, x.rows, &merged.kept);
            (&merged.kept, &merged.labels[..], Route::MergedCholesky)
        }
        None => {
            all = (0..x.rows).collect();
            (&all, y, Route::Cholesky)
        }
    };
    if kept.is_empty() || kept.len() > x.columns {
        return Err(SolveError::IllConditioned);
    }
    let theta = solve_kept(a, Goal::LeastNorm(labels), gram, kept, par)?;
    Ok(Solution::new(theta, Some(kept.len()), route))
}

fn check_labels(y: &[f64]) -> Result<(), SolveError> {
    let moderate = |label: &f64| *label == 0.0 || MODERATE.contains(&label.abs());
    // No early exit, so that the loop is vectorised.
    let all_moderate = y.iter().fold(true, |all, label| all & moderate(label));
    all_moderate.then_some(()).ok_or(SolveError::BadlyScaled)
}

/// Solves on the columns `kept` of the tall matrix `a`, given their Gram matrix.
fn solve_kept(
    a: Design,
    goal: Goal,
    mut gram: Vec<f64>,
    kept: &[usize],
    par: Par,
) -> Result<Vec<f64>, SolveError> {
    let (Goal::LeastSquares(y) | Goal::LeastNorm(y)) = goal;
    check_labels(y)?;
    let order = kept.len();
    let norms: Vec<f64> = (0..order).map(|j| gram[j * order + j].sqrt()).collect();
    if !norms.iter().all(|norm| MODERATE.contains(norm)) {
        return Err(SolveError::BadlyScaled);
    }
    gram::factor(&mut gram, order, par).ok_or(SolveError::IllConditioned)?;

    // With a unit diagonal, the least eigenvalue is at least the determinant over e.
    let root_determinant: f64 = (0..order).map(|j| gram[j * order + j] / norms[j]).product();
    let mut least_eigenvalue = root_determinant.powi(2) / std::f64::consts::E;
    let inverse = Inverse::Triangular(gram);
    if least_eigenvalue * PLAIN_GROWTH < 1.0 {
        least_eigenvalue = inverse.least_singular_value(&norms).powi(2);
    }
    // Rounding in the Gram product can lift a zero eigenvalue to about rows × ε.
    if least_eigenvalue < 16.0 * a.rows.max(256) as f64 * f64::EPSILON {
        return Err(SolveError::IllConditioned);
    }

    let factored = Factored { a, kept, inverse: &inverse, par };
    let regression = matches!(goal, Goal::LeastSquares(_));
    let small = regression && a.entries.len() <= SMALL_REGRESSION;
    let shortest = norms.iter().copied().fold(f64::INFINITY, f64::min);
    if !small && least_eigenvalue * PLAIN_GROWTH >= 1.0 {
        // An error of ε‖y‖ in the fit can move the shortest column's coefficient by much more.
        let accurate = |theta: &Vec<f64>| {
            !regression || norm(y) <= PLAIN_GROWTH * least_eigenvalue * shortest * norm(theta)
        };
        if let Some(theta) = factored.solve_plainly(goal).filter(accurate) {
            return Ok(theta);
        }
    }
    let spread = norms.iter().copied().fold(0.0, f64::max) / shortest;
    let reach = |j: usize| (least_eigenvalue.sqrt() * norms[j]).recip();
    factored.solve_precisely(goal, reach, f64::EPSILON / spread).ok_or(SolveError::IllConditioned)
}
