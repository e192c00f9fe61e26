//! Digits for small input: the normal equations formed exactly, and solved in as many bits as they need.
//!
//! It takes any finite matrix, whatever its scales, and returns each coefficient of θ rounded from
//! the true one. An exact residual certifies that. It costs about 4 ns × nd·rank, and 8 ns × rank³
//! at the first precision: hundreds of times as much as the Gram routes.

mod cost;
mod dyadic;
mod modular;
mod normal;

pub use cost::Budget;
use dyadic::{Dyadic, magnitude};
use faer::Par;
use normal::Normal;

use crate::solve::Route;
use crate::solve::certificate::{self, Answer, FAILED};
use crate::solve::kernel::{Owned, POWER_STEPS, View, irregular_vector, norm, peak, scan};
use crate::solve::refine::Goal;

/// log₂ of the error left in θ: 53 bits below the least subnormal, and 32 for sums.
const ACCURACY: i64 = -1074 - 53 - 32;

/// Whether the exact rank of X is at most `rank`, if the budget allows finding out.
pub fn has_rank_within(x: View, rank: usize, mut budget: Budget) -> Option<bool> {
    budget.spend(cost::of_skeleton(x, rank))?;
    Some(modular::skeleton(Goal::orient(x).0, rank).is_some())
}

/// X⁺ as a least-squares stage, then a least-norm stage. At full rank one of them is enough.
pub struct Exact {
    /// Columns that span the range of X, and rows that span its row space. Each is `None` if its
    /// space is everything, and the other is not.
    stages: [Option<Normal>; 2],
    /// The indices of those columns and of those rows.
    lines: [Vec<usize>; 2],
    rank: usize,
    route: Route,
    condition: f64,
}

impl Exact {
    /// For a matrix that is not zero. It is `None` if the exact rank is above `most_rank`, or the
    /// budget too small.
    pub fn new(x: View, most_rank: usize, mut budget: Budget) -> Option<Self> {
        budget.spend(cost::of_skeleton(x, most_rank) + cost::of_solve(x, most_rank))?;
        let (a, goal) = Goal::orient(x);
        let mut lines = modular::skeleton(a, most_rank)?;
        if goal == Goal::LeastSquares {
            lines.reverse();
        }
        lines.iter_mut().for_each(|lines| lines.sort_unstable());
        let rank = lines[0].len();
        let mut stage = |is_needed: bool, a: View, lines: &[usize]| match is_needed {
            true => Normal::new(Owned::select(a, lines), &mut budget).map(Some),
            false => Some(None),
        };
        let range = stage(rank < x.nrows(), x, &lines[0])?;
        let span = stage(rank < x.ncols() || range.is_none(), x.transpose(), &lines[1])?;
        let bits = range.iter().chain(&span).map(Normal::bits).max().unwrap_or(0);
        let route = Route::MultiplePrecision { bits };
        let exact = Self { stages: [range, span], lines, rank, route, condition: 1.0 };
        let longest = peak(&scan::lengths(x, Par::Seq));
        let condition = f64::exp2(longest.log2() + exact.log_inverse_norm(x.nrows())?);
        Some(Self { condition, ..exact })
    }

    /// Solves for each vector in `labels`, if the budget covers them all. A coefficient that overflows
    /// is infinite.
    pub fn solve(&self, x: View, labels: &[f64], mut budget: Budget) -> Vec<Answer> {
        let each = labels.chunks_exact(x.nrows());
        let is_covered = budget.spend(each.len() as f64 * cost::of_solve(x, self.rank)).is_some();
        let rounded = |theta: Vec<Dyadic>| {
            certificate::rounded(theta.iter().map(|it| it.to_f64(0)).collect())
        };
        let solve = |y| {
            is_covered
                .then(|| self.apply(0, y, Some(ACCURACY)))
                .flatten()
                .map(rounded)
                .map_or(FAILED, Ok)
        };
        certificate::describe(each.map(solve).collect(), self.rank, self.route, self.condition)
    }

    /// X⁺y if the `first` stage is 0, and its transpose times y if that is 1.
    fn apply(&self, first: usize, y: &[f64], accuracy: Option<i64>) -> Option<Vec<Dyadic>> {
        let shortening = self.stages[1 - first].as_ref();
        let labels = match &self.stages[first] {
            None => y.iter().map(|&label| label.into()).collect(),
            Some(fitting) => {
                // An error is magnified by the second stage, or on its way to a coefficient.
                let growth =
                    shortening.map_or(fitting.unscaling(), Normal::pseudoinverse_magnitude);
                let products = (0..self.rank).map(|j| Dyadic::dot(fitting.matrix.column(j), y));
                let fit = fitting.solve(products.collect(), accuracy.map(|it| it - growth))?;
                let rows = self.lines[1 - first].iter();
                if shortening.is_some() {
                    rows.map(|&row| fitting.row_times(row, &fit)).collect()
                } else {
                    fit
                }
            }
        };
        let Some(span) = shortening else { return Some(labels) };
        let weights = span.solve(labels, accuracy)?;
        Some((0..span.matrix.rows).map(|row| span.row_times(row, &weights)).collect())
    }

    /// Estimates log₂‖X⁺‖ from below, by power iteration.
    fn log_inverse_norm(&self, rows: usize) -> Option<f64> {
        let (mut v, mut growth) = (irregular_vector(rows), 0.0);
        for step in 0..POWER_STEPS {
            let (before, image) = (norm(&v), self.apply(step % 2, &v, None)?);
            let top = magnitude(&image).unwrap_or(0);
            v = image.iter().map(|entry| entry.to_f64(-top)).collect();
            growth = top as f64 + (norm(&v) / before).log2();
        }
        Some(growth)
    }
}
