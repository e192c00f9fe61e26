//! The singular value decomposition, by one-sided Jacobi rotations with de Rijk's pivoting.
//!
//! On the triangle of a pivoted QR a few sweeps suffice, at up to 2n³ multiply-adds each. faer's two
//! methods are faster, but can fail to converge if singular values repeat, as in one-hot designs.

use super::Owned;
use super::simd::{dot, with_simd};
use super::vector::norm;

/// Convergence is quadratic, and takes about ten.
const MOST_SWEEPS: usize = 60;

/// A squared norm is kept by subtraction, and measured afresh if one rotation leaves less than this share.
const TRUSTED_SHARE: f64 = 0.5;

/// The singular values, largest first, and the left singular vectors of a square matrix whose largest
/// entries are about 1.
pub fn values_and_left_vectors(mut a: Owned) -> (Vec<f64>, Owned) {
    for _ in 0..MOST_SWEEPS {
        if !sweep(&mut a) {
            break;
        }
    }
    let values = Vec::from_iter((0..a.columns).map(|j| norm(a.column(j))));
    a.scale_columns(&Vec::from_iter(values.iter().map(|it| it.max(f64::MIN_POSITIVE).recip())));
    (values, a)
}

/// Makes each pair of columns orthogonal in turn, and returns whether any was not.
fn sweep(a: &mut Owned) -> bool {
    // The rounding of a dot product.
    let tolerance = (a.rows as f64).sqrt().max(2.0) * f64::EPSILON;
    let mut squares = Vec::from_iter((0..a.columns).map(|j| norm(a.column(j)).powi(2)));
    let mut has_rotated = false;
    with_simd!(simd => for i in 0..a.columns {
        let longest = (i..a.columns).fold(i, |best, j| if squares[j] > squares[best] { j } else { best });
        a.swap_columns(i, longest);
        squares.swap(i, longest);
        for j in i + 1..a.columns {
            let [long, short] = a.pair_mut(i, j);
            let product = dot(simd, long, short);
            if product.abs() <= tolerance * squares[i].sqrt() * squares[j].sqrt() {
                continue;
            }
            let cotangent = (squares[i] - squares[j]) / (2.0 * product);
            let tangent = (cotangent + cotangent.hypot(1.0).copysign(cotangent)).recip();
            let cosine = (1.0 + tangent * tangent).sqrt().recip();
            for (long, short) in long.iter_mut().zip(short.iter_mut()) {
                (*long, *short) = (cosine * (*long + tangent * *short), cosine * (*short - tangent * *long));
            }
            squares[i] += tangent * product;
            let left = squares[j] - tangent * product;
            squares[j] = if left > TRUSTED_SHARE * squares[j] { left } else { dot(simd, short, short) };
            has_rotated = true;
        }
    });
    has_rotated
}
