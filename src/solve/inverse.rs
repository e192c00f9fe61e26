//! An approximate inverse of the Gram matrix of some independent columns.

use faer::{Mat, MatMut, MatRef};

use super::kernel::{add_multiple, dot, norm, with_simd};
use super::products::multiply;

/// A matrix F with FᵀF close to (AᵀA)⁻¹.
pub enum Inverse {
    /// F = L⁻¹, for this column-major lower triangle L: a Cholesky factor, or Rᵀ from QR.
    Triangular(Vec<f64>),
    /// F = Σ⁻¹Vᵀ, from an SVD.
    Spectral(Mat<f64>),
}

impl Inverse {
    /// From the leading `order` columns of the R of a QR factorisation.
    pub fn of_triangle(r: MatRef<f64>, order: usize) -> Self {
        let mut lower = vec![0.0; order * order];
        MatMut::from_row_major_slice_mut(&mut lower, order, order)
            .copy_from_triangular_upper(r.get(..order, ..order));
        Self::Triangular(lower)
    }

    /// Replaces g by FᵀFg and returns ‖Fg‖, which is how far that step moves A's image.
    pub fn apply(&self, g: &mut [f64]) -> f64 {
        let order = g.len();
        match self {
            Self::Triangular(lower) => with_simd!(simd => {
                let mut squares = 0.0;
                for j in 0..order {
                    let column = &lower[j * order..][j..order];
                    let solved = g[j] * column[0].recip();
                    add_multiple(simd, -solved, &column[1..], &mut g[j + 1..]);
                    (g[j], squares) = (solved, squares + solved * solved);
                }
                for j in (0..order).rev() {
                    let column = &lower[j * order..][j..order];
                    g[j] = (g[j] - dot(simd, &column[1..], &g[j + 1..])) * column[0].recip();
                }
                squares.sqrt()
            }),
            Self::Spectral(f) => {
                let mut half = vec![0.0; order];
                multiply(f.as_ref(), g, &mut half);
                multiply(f.transpose(), &half, g);
                norm(&half)
            }
        }
    }

    /// Estimates σ_min of A with column j divided by `scales[j]`, from above. Zero if A is singular.
    pub fn least_singular_value(&self, scales: &[f64]) -> f64 {
        let rescale = |v: &mut [f64]| v.iter_mut().zip(scales).for_each(|(v, scale)| *v *= scale);
        let eigenvalue = largest_eigenvalue(scales.len(), |v| {
            rescale(v);
            self.apply(v);
            rescale(v);
        });
        if eigenvalue.is_normal() { eigenvalue.sqrt().recip() } else { 0.0 }
    }
}

/// Estimates the largest eigenvalue of a positive semidefinite map from below, by power iteration.
pub fn largest_eigenvalue(order: usize, mut apply: impl FnMut(&mut [f64])) -> f64 {
    const STEPS: usize = 3;
    // No pattern of small integers is orthogonal to this start.
    let irregular = |i: usize| (i as u64 + 1).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) as i64;
    let mut v: Vec<f64> = (0..order).map(|i| irregular(i).rotate_left(17) as f64).collect();
    let mut length = norm(&v);
    for _ in 0..STEPS {
        let shrink = length.recip();
        v.iter_mut().for_each(|entry| *entry *= shrink);
        apply(&mut v);
        length = norm(&v);
    }
    length
}
