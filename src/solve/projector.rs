//! Undoing a scaling that was needed to see the rank but does change the least-norm solution.
//!
//! Let the columns of an equilibrated matrix be combinations of a basis, with coefficients
//! C = [I W], and let D hold the scales that were divided out. Then P = Cᵀ(CD²Cᵀ)⁻¹CD² projects
//! on the row space in the unscaled geometry. If those columns are the rows of X, P gives the
//! labels that can be fitted. If they are the columns of X, Pᵀ shortens a solution to the least.

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place as solve_lower,
    solve_unit_lower_triangular_in_place as solve_unit_lower,
    solve_unit_upper_triangular_in_place as solve_unit_upper,
    solve_upper_triangular_in_place as solve_upper,
};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, ColMut, Mat, MatMut, MatRef, Par};
use nalgebra::DMatrix;

use super::kernel::norm;
use super::products::{multiply, product};
use super::rank::Basis;
use super::refine::{Factored, Goal};
use super::scale::{exponent, shift, spread};
use super::{Design, threads};

/// The projector P of the module's description.
pub struct Projector {
    /// C, after exchanges that put the largest columns in the basis.
    coefficients: Mat<f64>,
    /// CD², with each row divided by the squared scale of its basis column so that none overflows.
    weighted: Mat<f64>,
    /// The LU factors of `weighted` times Cᵀ.
    normal: Mat<f64>,
}

impl Projector {
    /// For a matrix `a` whose column j was divided by 2^`exponents[j]`. `None` if P is the identity.
    pub fn new(a: Design, basis: &Basis, exponents: &[i32], par: Par) -> Option<Self> {
        if basis.dependent.is_empty() {
            return None;
        }
        let rank = basis.kept.len();
        let mut c = Mat::zeros(rank, a.columns);
        basis.kept.iter().enumerate().for_each(|(i, &j)| c[(i, j)] = 1.0);
        for (combination, &j) in basis.combinations.col_iter().zip(&basis.dependent) {
            c.col_mut(j).copy_from(combination);
        }
        // Unequal scales magnify the rounding in W. Refining it takes a solve per column.
        let grading = spread(exponents);
        let cheap = a.rows * rank * basis.dependent.len() <= 1 << 14;
        if grading > 16 || cheap && shift(basis.least, -grading) < 1.0 / 64.0 {
            refine_combinations(a, basis, c.as_mut(), par);
        }

        let mut kept = basis.kept.clone();
        while let Some((i, j)) = outgrown_entry(c.as_ref(), &kept, exponents) {
            exchange(c.as_mut(), i, j);
            kept[i] = j;
        }
        let weigh = |i: usize, j: usize| shift(c[(i, j)], 2 * (exponents[j] - exponents[kept[i]]));
        let weighted = Mat::from_fn(rank, a.columns, weigh);
        let mut normal = product(weighted.as_ref(), c.transpose(), par);
        factor_without_pivoting(normal.as_mut(), par);
        Some(Self { coefficients: c, weighted, normal })
    }

    /// Replaces `labels` by P times them.
    pub fn fit(&self, labels: &mut [f64]) {
        project(labels, self.weighted.as_ref(), self.coefficients.transpose(), |mut v| {
            solve_unit_lower(self.normal.as_ref(), v.rb_mut(), Par::Seq);
            solve_upper(self.normal.as_ref(), v, Par::Seq);
        });
    }

    /// Replaces `solution` by Pᵀ times it.
    pub fn shorten(&self, solution: &mut [f64]) {
        project(solution, self.coefficients.as_ref(), self.weighted.transpose(), |mut v| {
            solve_lower(self.normal.transpose(), v.rb_mut(), Par::Seq);
            solve_unit_upper(self.normal.transpose(), v, Par::Seq);
        });
    }
}

/// Replaces v by `up · solve(down · v)`, refined once.
fn project(v: &mut [f64], down: MatRef<f64>, up: MatRef<f64>, solve: impl Fn(MatMut<f64>)) {
    let mut rest = v.to_vec();
    let (mut short, mut step) = (vec![0.0; down.nrows()], vec![0.0; v.len()]);
    v.fill(0.0);
    for _ in 0..2 {
        multiply(down, &rest, &mut short);
        solve(ColMut::from_slice_mut(&mut short).as_mat_mut());
        multiply(up, &short, &mut step);
        for ((v, rest), step) in v.iter_mut().zip(&mut rest).zip(&step) {
            (*v, *rest) = (*v + step, *rest - step);
        }
    }
}

/// Recomputes W in extra precision, and clears the entries that are below its rounding.
fn refine_combinations(a: Design, basis: &Basis, mut c: MatMut<f64>, par: Par) {
    let (view, rank) = (a.view(), basis.kept.len());
    let independent = DMatrix::from_fn(a.rows, rank, |i, j| view[(i, basis.kept[j])]);
    let kept: Vec<usize> = (0..rank).collect();
    let factored = Factored { a: (&independent).into(), kept: &kept, inverse: &basis.inverse, par };
    for &j in &basis.dependent {
        let column: Vec<f64> = view.col(j).iter().copied().collect();
        let goal = Goal::LeastSquares(&column);
        if let Some(w) = factored.solve_precisely(goal, |_| basis.least.recip(), basis.least) {
            let noise = 4.0 * f64::EPSILON * norm(&w);
            (0..rank).for_each(|i| c[(i, j)] = if w[i].abs() > noise { w[i] } else { 0.0 });
        }
    }
}

/// The largest entry of C in the original scales, if it is too large for CD²Cᵀ to be well
/// conditioned. Exchanging on it multiplies the volume of the basis, so exchanges come to an end.
fn outgrown_entry(c: MatRef<f64>, kept: &[usize], exponents: &[i32]) -> Option<(usize, usize)> {
    const LIMIT: i32 = 3;
    let positions = (0..c.ncols()).flat_map(|j| (0..c.nrows()).map(move |i| (i, j)));
    let sized = |(i, j): (usize, usize)| {
        Some((exponent(c[(i, j)])? + exponents[j] - exponents[kept[i]], (i, j)))
    };
    positions.filter_map(sized).filter(|&(size, _)| size > LIMIT).max().map(|(_, at)| at)
}

/// Makes column `entering` the basis column of `row`, by a step of Gauss-Jordan elimination.
fn exchange(mut c: MatMut<f64>, row: usize, entering: usize) {
    let pivots = c.rb().col(entering).to_owned();
    for mut column in c.rb_mut().col_iter_mut() {
        let weight = column[row] / pivots[row];
        for (entry, pivot) in column.rb_mut().iter_mut().zip(pivots.iter()) {
            let difference = *entry - weight * pivot;
            // What is left of a complete cancellation is noise, which the scales would magnify.
            let cancelled = difference.abs() <= 256.0 * f64::EPSILON * entry.abs();
            *entry = if cancelled { 0.0 } else { difference };
        }
        column[row] = weight;
    }
}

/// LU in place. The matrix is positive definite up to a scaling of its rows, so it needs no
/// pivoting, and pivoting would mix scales.
fn factor_without_pivoting(matrix: MatMut<f64>, par: Par) {
    let half = matrix.nrows() / 2;
    if half == 0 {
        return;
    }
    let par = threads::for_work(par, half.pow(3) / 8);
    let (mut first, mut right, mut below, mut last) = matrix.split_at_mut(half, half);
    factor_without_pivoting(first.rb_mut(), par);
    solve_unit_lower(first.rb(), right.rb_mut(), par);
    solve_lower(first.rb().transpose(), below.rb_mut().transpose_mut(), par);
    matmul(last.rb_mut(), Accum::Add, below.rb(), right.rb(), -1.0, par);
    factor_without_pivoting(last, par);
}
