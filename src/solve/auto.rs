//! The routes that work from the Gram matrix, in the order in which `Auto` tries them.

use faer::Par;

use super::cholesky::{self, Cholesky};
use super::gram::Gram;
use super::refine::Goal;
use super::repeats::{self, Merged};
use super::{Design, Route, Solution, SolveError, low_rank};

/// A tall matrix with at most this many rows is searched for repeats, at a cost quadratic in them.
const FEW_ROWS: usize = 24;

/// Solves a non-empty system if the Gram matrix can certify the answer.
pub fn solve_from_gram(x: Design, y: &[f64], par: Par) -> Result<Solution, SolveError> {
    cholesky::check_labels(y)?;
    let (a, goal) = Goal::orient(x, y);
    let mut gram = Gram::new(a, par);
    let all_columns = |gram: &mut Gram| {
        let all: Vec<usize> = (0..a.columns).collect();
        let theta = Cholesky::new(a, &all, gram, par)?.solve(goal, par)?;
        Ok(Solution::new(theta, Some(a.columns), Route::Cholesky))
    };
    let merged_rows = |row_gram: &Gram| {
        let Merged { kept, labels } = repeats::merge(x, y, row_gram)?;
        let solve = || {
            let rows = Cholesky::new(x.transpose(), &kept, &mut row_gram.select(&kept), par)?;
            let theta = rows.solve(Goal::LeastNorm(&labels), par)?;
            Ok(Solution::new(theta, Some(kept.len()), Route::MergedCholesky))
        };
        (1..=x.columns).contains(&kept.len()).then(solve)
    };
    let independent = match goal {
        Goal::LeastNorm(_) => merged_rows(&gram).unwrap_or_else(|| all_columns(&mut gram)),
        Goal::LeastSquares(_) => all_columns(&mut gram).or_else(|error| {
            let few = x.rows <= FEW_ROWS;
            few.then(|| merged_rows(&Gram::new(x.transpose(), par))).flatten().unwrap_or(Err(error))
        }),
    };
    independent.or_else(|error| low_rank::solve(a, goal, gram, par).ok_or(error))
}
