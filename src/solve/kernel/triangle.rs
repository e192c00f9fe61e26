//! Solves with a triangular matrix. What is on the other side of its diagonal is never read.

use faer::linalg::triangular_solve as faer_solve;
use faer::{MatMut, Par};

use super::matrix::{View, column, is_by_column, size, slice, vectors_mut};
use super::simd::{dot, with_simd};
use super::threads;
use super::vector::{POWER_STEPS, add_multiple, irregular_vector, multiply_each, norm, rescale};

/// The part of a square matrix that is meant. A unit triangle has ones on its diagonal.
#[derive(Clone, Copy)]
pub enum Triangle {
    Lower,
    Upper,
    UnitLower,
    UnitUpper,
}

impl Triangle {
    /// Multiplies `vectors` by the inverse of this part of `matrix`.
    pub fn divide(self, matrix: View, vectors: MatMut<f64>, par: Par) {
        if vectors.ncols() == 1 && vectors.row_stride() == 1 {
            return self.divide_one(matrix, slice(vectors.col_mut(0)));
        }
        let solve = match self {
            Self::Lower => faer_solve::solve_lower_triangular_in_place,
            Self::Upper => faer_solve::solve_upper_triangular_in_place,
            Self::UnitLower => faer_solve::solve_unit_lower_triangular_in_place,
            Self::UnitUpper => faer_solve::solve_unit_upper_triangular_in_place,
        };
        let par = threads::for_work(par, size(matrix) * vectors.ncols() / 8);
        solve(matrix, vectors, par);
    }

    /// For one vector faer takes three times as long.
    fn divide_one(self, matrix: View, v: &mut [f64]) {
        let is_lower = matches!(self, Self::Lower | Self::UnitLower);
        let is_unit = matches!(self, Self::UnitLower | Self::UnitUpper);
        let (order, by_column) = (v.len(), is_by_column(matrix));
        let lines = if by_column { matrix } else { matrix.transpose() };
        with_simd!(simd => for step in 0..order {
            let j = if is_lower { step } else { order - 1 - step };
            let line = column(lines, j);
            let scale = if is_unit { 1.0 } else { line[j].recip() };
            let others = if is_lower == by_column { j + 1..order } else { 0..j };
            if by_column {
                v[j] *= scale;
                add_multiple(-v[j], &line[others.clone()], &mut v[others]);
            } else {
                v[j] = (v[j] - dot(simd, &line[others.clone()], &v[others])) * scale;
            }
        });
    }
}

/// Replaces each of several vectors v by (LLᵀ)⁻¹v, and writes the norm of L⁻¹v.
pub fn divide_by_gram(lower: View, vectors: &mut [f64], norms: &mut [f64], par: Par) {
    let order = lower.nrows();
    Triangle::Lower.divide(lower, vectors_mut(vectors, order), par);
    norms.iter_mut().zip(vectors.chunks_exact(order)).for_each(|(to, half)| *to = norm(half));
    Triangle::Upper.divide(lower.transpose(), vectors_mut(vectors, order), par);
}

/// Estimates the least singular value of a `lower` triangle from above, with row j divided by
/// `scales[j]` if those are given. It is zero if the triangle is singular.
pub fn least_singular_value(lower: View, scales: &[f64]) -> f64 {
    let order = lower.nrows();
    let mut v = irregular_vector(order);
    let mut eigenvalue = norm(&v);
    for _ in 0..POWER_STEPS {
        rescale(&mut v, eigenvalue.recip());
        multiply_each(&mut v, scales);
        divide_by_gram(lower, &mut v, &mut [], Par::Seq);
        multiply_each(&mut v, scales);
        eigenvalue = norm(&v);
    }
    let estimate = if eigenvalue.is_normal() { eigenvalue.sqrt().recip() } else { 0.0 };
    let pivot = |j: usize| lower[(j, j)].abs() / scales.get(j).unwrap_or(&1.0);
    (0..order).map(pivot).fold(estimate, f64::min)
}
