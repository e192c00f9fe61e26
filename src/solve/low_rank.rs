//! The fast route for a matrix whose rank is deficient by a wide gap.
//!
//! The Gram matrix cannot see singular values below √ε, so it only proposes a basis A₁ and
//! coefficients W for the other columns A₂. They are accepted if A₂ − A₁W, computed from A itself,
//! is below the rank cutoff. Then A = A₁[I W] is a product of two matrices of full rank.

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};

use super::cholesky::{self, Cholesky};
use super::gram::{self, Gram, LEAST_PIVOT};
use super::kernel::norm;
use super::refine::Goal;
use super::{Design, Route, Solution, rank, threads};

/// The greatest ratio of two columns' norms. It multiplies the effect of rounding in W.
const GREATEST_SPREAD: f64 = 64.0;

/// Solves on the tall matrix `a`, or returns `None` if it has no such gap.
pub fn solve(a: Design, goal: Goal, gram: Gram, par: Par) -> Option<Solution> {
    let norms = gram.norms().ok()?;
    let [shortest, longest] = cholesky::extremes(&norms);
    if longest > GREATEST_SPREAD * shortest {
        return None;
    }
    let (order, factor) = gram.factor_with_pivoting(gram::noise(a), par)?;
    let rank = factor.len() / a.columns;
    let (kept, dependent) = order.split_at(rank);
    let factor = MatRef::from_column_major_slice(&factor, a.columns, rank);

    // The rows of C = [I W], with its columns in pivot order.
    let mut c = vec![0.0; rank * a.columns];
    let (identity, w) = c.split_at_mut(rank * rank);
    identity.iter_mut().step_by(rank + 1).for_each(|entry| *entry = 1.0);
    let mut w = MatMut::from_column_major_slice_mut(w, rank, dependent.len());
    let mut triangle = vec![0.0; rank * rank];
    let mut lower = MatMut::from_column_major_slice_mut(&mut triangle, rank, rank);
    lower.copy_from_triangular_lower(factor.get(..rank, ..));
    w.copy_from(factor.get(rank.., ..).transpose());
    let solving = threads::for_work(par, rank * rank * dependent.len() / 8);
    solve_upper_triangular_in_place(lower.rb().transpose(), w.rb_mut(), solving);
    // The rounding in the first W can fail the test, but not that in the second.
    (0..2).find(|_| {
        let Misfit { mut projected, negligible } = misfit(a, &order, w.rb(), &norms, par);
        let mut step = MatMut::from_column_major_slice_mut(&mut projected, rank, dependent.len());
        solve_lower_triangular_in_place(lower.rb(), step.rb_mut(), solving);
        solve_upper_triangular_in_place(lower.rb().transpose(), step.rb_mut(), solving);
        w += step;
        negligible
    })?;

    let basis = Cholesky::certify(a, kept, triangle, kept.iter().map(|&j| norms[j]).collect());
    let basis = basis.ok().filter(|basis| basis.least_eigenvalue >= LEAST_PIVOT)?;
    let c_transposed = Design { entries: &c, rows: a.columns, columns: rank, row_major: true };
    let solve_c = |goal: Goal| cholesky::solve_full_rank(c_transposed, goal, par).ok();
    let theta = match goal {
        Goal::LeastSquares(_) => {
            let on_basis = basis.solve(goal, par).ok()?;
            let shortest = solve_c(Goal::LeastNorm(&gather(&on_basis, kept)))?;
            scatter(&shortest, &order, a.columns)
        }
        Goal::LeastNorm(y) => {
            let fitted = solve_c(Goal::LeastSquares(&gather(y, &order)))?;
            basis.solve(Goal::LeastNorm(&scatter(&fitted, kept, a.columns)), par).ok()?
        }
    };
    Some(Solution::new(theta, Some(rank), Route::PivotedCholesky))
}

fn gather(values: &[f64], indices: &[usize]) -> Vec<f64> {
    indices.iter().map(|&index| values[index]).collect()
}

fn scatter(values: &[f64], indices: &[usize], length: usize) -> Vec<f64> {
    let mut spread = vec![0.0; length];
    indices.iter().zip(values).for_each(|(&index, &value)| spread[index] = value);
    spread
}

/// What E = A₂ − A₁W shows.
struct Misfit {
    /// A₁ᵀE, column-major.
    projected: Vec<f64>,
    /// Whether E is below the cutoff in each column and in each row, so that no scaling of either
    /// would reveal a higher rank.
    negligible: bool,
}

fn misfit(a: Design, order: &[usize], w: MatRef<f64>, norms: &[f64], par: Par) -> Misfit {
    let (rank, others) = w.shape();
    let cutoff = rank::relative_cutoff(a.rows, a.columns);
    let of_rows = |rows: std::ops::Range<usize>| {
        let height = rows.len().min(256);
        // A₁ᵀE, then the squared norms of the columns of E, then the count of rows that fail.
        let mut totals = vec![0.0; rank * others + others + 1];
        let (projected, tallies) = totals.split_at_mut(rank * others);
        let mut projected = MatMut::from_column_major_slice_mut(projected, rank, others);
        let mut buffer = vec![0.0; height * (a.columns + 1)];
        for rows in threads::blocks(rows, height) {
            let (slack, block) = buffer.split_at_mut(height);
            let (slack, block) = (&mut slack[..rows.len()], &mut block[..rows.len() * a.columns]);
            // Rows are measured without squares, since a whole row may be tiny.
            slack.fill(0.0);
            for (column, &j) in block.chunks_exact_mut(rows.len()).zip(order) {
                a.copy_column(j, rows.start, column);
                slack.iter_mut().zip(column).for_each(|(sum, x)| *sum += cutoff * x.abs());
            }
            let (basis, e) = block.split_at_mut(rows.len() * rank);
            let basis = MatRef::from_column_major_slice(basis, rows.len(), rank);
            let mut e_view = MatMut::from_column_major_slice_mut(e, rows.len(), others);
            matmul(e_view.rb_mut(), Accum::Add, basis, w, -1.0, Par::Seq);
            matmul(projected.rb_mut(), Accum::Add, basis.transpose(), e_view.rb(), 1.0, Par::Seq);
            for (column, squares) in e.chunks_exact(rows.len()).zip(&mut *tallies) {
                *squares += norm(column).powi(2);
                slack.iter_mut().zip(column).for_each(|(sum, x)| *sum -= x.abs());
            }
            tallies[others] += slack.iter().filter(|&&slack| slack < 0.0).count() as f64;
        }
        totals
    };
    let par =
        threads::for_work(par, a.rows * (rank * others + threads::STREAMING_COST * a.columns));
    let mut projected = threads::map_shares(a.rows, par, of_rows, threads::add_up);
    let (squares, failed_rows) = projected[rank * others..].split_at(others);
    let small = |(squares, &j): (&f64, &usize)| squares.sqrt() <= cutoff * norms[j];
    let negligible = failed_rows == [0.0] && squares.iter().zip(&order[rank..]).all(small);
    projected.truncate(rank * others);
    Misfit { projected, negligible }
}
