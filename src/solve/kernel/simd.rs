//! SIMD loops over *lines*, the columns of a column-major matrix, in working precision or in double-double.
//!
//! Everything is inlined into a caller that pulp has compiled for the running CPU.

use pulp::Simd;
use pulp::bytemuck::cast_slice;

use super::matrix::{View, column};

/// A vector as `[high, low]` parts. The low part is touched only in extra precision.
pub type Parts<'a> = [&'a [f64]; 2];
pub type PartsMut<'a> = [&'a mut [f64]; 2];

/// Lines handled together, so that their sums overlap in the pipeline.
pub const GROUP: usize = 4;

/// The rounded sum and its rounding error (Knuth's two-sum).
#[inline(always)]
pub fn two_sum(a: f64, b: f64) -> [f64; 2] {
    two_sum_lanes(pulp::Scalar, a, b)
}

#[inline(always)]
fn two_sum_lanes<S: Simd>(simd: S, a: S::f64s, b: S::f64s) -> [S::f64s; 2] {
    let sum = simd.add_f64s(a, b);
    let from_b = simd.sub_f64s(sum, a);
    let from_a = simd.sub_f64s(sum, from_b);
    [sum, simd.add_f64s(simd.sub_f64s(a, from_a), simd.sub_f64s(b, from_b))]
}

/// `sum + a * b`, with every rounding error kept in the low part if `EXTRA`.
#[inline(always)]
fn add_product<S: Simd, const EXTRA: bool>(
    simd: S,
    sum: [S::f64s; 2],
    a: S::f64s,
    b: [S::f64s; 2],
) -> [S::f64s; 2] {
    if !EXTRA {
        return [simd.mul_add_e_f64s(a, b[0], sum[0]), sum[1]];
    }
    let product = simd.mul_f64s(a, b[0]);
    let product_error = simd.mul_add_f64s(a, b[0], simd.neg_f64s(product));
    let [high, sum_error] = two_sum_lanes(simd, sum[0], product);
    let errors = simd.add_f64s(sum_error, simd.mul_add_e_f64s(a, b[1], product_error));
    [high, simd.add_f64s(sum[1], errors)]
}

/// The whole registers of each line of a group, and what is left over.
type Split<'a, S, const N: usize> = [(&'a [<S as Simd>::f64s], &'a [f64]); N];

#[inline(always)]
fn split<S: Simd, const N: usize>(lines: View<'_>, first: usize) -> Split<'_, S, N> {
    let mut group: Split<S, N> = [(&[], &[]); N];
    for (offset, line) in group.iter_mut().enumerate() {
        *line = S::as_simd_f64s(column(lines, first + offset));
    }
    group
}

/// `sums[i] += lines[i] · vector`.
#[inline(always)]
pub fn add_dots<S: Simd, const EXTRA: bool>(simd: S, lines: View, vector: Parts, sums: PartsMut) {
    let [high, low] = sums;
    let grouped = lines.ncols() / GROUP * GROUP;
    for first in (0..grouped).step_by(GROUP) {
        dot_group::<S, EXTRA, GROUP>(simd, lines, first, vector, [high, low]);
    }
    for first in grouped..lines.ncols() {
        dot_group::<S, EXTRA, 1>(simd, lines, first, vector, [high, low]);
    }
}

#[inline(always)]
fn dot_group<S: Simd, const EXTRA: bool, const N: usize>(
    simd: S,
    lines: View,
    first: usize,
    vector: Parts,
    [sums, sum_errors]: PartsMut,
) {
    let group = split::<S, N>(lines, first);
    let (high, high_rest) = S::as_simd_f64s(&vector[0][..lines.nrows()]);
    let (low, low_rest) = S::as_simd_f64s(&vector[usize::from(EXTRA)][..lines.nrows()]);
    let mut lanes = [[simd.splat_f64s(0.0); 2]; N];
    for (at, (&high, &low)) in high.iter().zip(low).enumerate() {
        for (sum, line) in lanes.iter_mut().zip(group) {
            *sum = add_product::<S, EXTRA>(simd, *sum, line.0[at], [high, low]);
        }
    }
    if !high_rest.is_empty() {
        let rest = [simd.partial_load_f64s(high_rest), simd.partial_load_f64s(low_rest)];
        for (sum, line) in lanes.iter_mut().zip(group) {
            *sum = add_product::<S, EXTRA>(simd, *sum, simd.partial_load_f64s(line.1), rest);
        }
    }
    for (index, [high, low]) in (first..).zip(lanes) {
        if EXTRA {
            let (mut sum, mut errors) = (sums[index], simd.reduce_sum_f64s(low));
            for &lane in cast_slice::<S::f64s, f64>(&[high]) {
                let [rounded, error] = two_sum(sum, lane);
                (sum, errors) = (rounded, errors + error);
            }
            [sums[index], sum_errors[index]] = two_sum(sum, errors + sum_errors[index]);
        } else {
            sums[index] += simd.reduce_sum_f64s(high);
        }
    }
}

/// `sums += Σ weights[i] * lines[i]`.
#[inline(always)]
pub fn add_lines<S: Simd, const EXTRA: bool>(
    simd: S,
    lines: View,
    weights: Parts,
    [high, low]: PartsMut,
) {
    let grouped = lines.ncols() / GROUP * GROUP;
    for first in (0..grouped).step_by(GROUP) {
        line_group::<S, EXTRA, GROUP>(simd, lines, first, weights, [high, low]);
    }
    for first in grouped..lines.ncols() {
        line_group::<S, EXTRA, 1>(simd, lines, first, weights, [high, low]);
    }
}

#[inline(always)]
fn line_group<S: Simd, const EXTRA: bool, const N: usize>(
    simd: S,
    lines: View,
    first: usize,
    weights: Parts,
    [sums, sum_errors]: PartsMut,
) {
    let group = split::<S, N>(lines, first);
    let zero = simd.splat_f64s(0.0);
    let mut scalars = [[0.0; 2]; N];
    let mut splats = [[zero; 2]; N];
    for offset in 0..N {
        let at = first + offset;
        scalars[offset] = [weights[0][at], weights[usize::from(EXTRA)][at]];
        splats[offset] = [simd.splat_f64s(scalars[offset][0]), simd.splat_f64s(scalars[offset][1])];
    }
    let (high, high_rest) = S::as_mut_simd_f64s(&mut sums[..lines.nrows()]);
    let (low, low_rest) = S::as_mut_simd_f64s(sum_errors);
    for (at, high) in high.iter_mut().enumerate() {
        let mut sum = [*high, if EXTRA { low[at] } else { zero }];
        for (line, weight) in group.iter().zip(splats) {
            sum = add_product::<S, EXTRA>(simd, sum, line.0[at], weight);
        }
        if EXTRA {
            [*high, low[at]] = two_sum_lanes(simd, sum[0], sum[1]);
        } else {
            *high = sum[0];
        }
    }
    // Scalar, because a masked store would stall the load that follows it.
    for (at, high) in high_rest.iter_mut().enumerate() {
        let mut sum = [*high, if EXTRA { low_rest[at] } else { 0.0 }];
        for (line, weight) in group.iter().zip(scalars) {
            sum = add_product::<_, EXTRA>(pulp::Scalar, sum, line.1[at], weight);
        }
        if EXTRA {
            [*high, low_rest[at]] = two_sum(sum[0], sum[1]);
        } else {
            *high = sum[0];
        }
    }
}

/// `a · b`.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let (a, a_rest) = S::as_simd_f64s(a);
    let (b, b_rest) = S::as_simd_f64s(b);
    let (a, a_odd) = a.as_chunks::<GROUP>();
    let (b, b_odd) = b.as_chunks::<GROUP>();
    let mut sums = [simd.splat_f64s(0.0); GROUP];
    for (a, b) in a.iter().zip(b) {
        for at in 0..GROUP {
            sums[at] = simd.mul_add_e_f64s(a[at], b[at], sums[at]);
        }
    }
    let mut sum = simd.add_f64s(simd.add_f64s(sums[0], sums[1]), simd.add_f64s(sums[2], sums[3]));
    for (&a, &b) in a_odd.iter().zip(b_odd) {
        sum = simd.mul_add_e_f64s(a, b, sum);
    }
    a_rest.iter().zip(b_rest).fold(simd.reduce_sum_f64s(sum), |sum, (a, b)| sum + a * b)
}

/// The instruction set that the kernels use, where the CPU has it. It is named here, and not
/// chosen by `pulp::Arch`, whose choice depends on the features that other crates give pulp.
#[cfg(target_arch = "x86_64")]
pub fn vector_unit() -> Option<pulp::x86::V3> {
    pulp::x86::V3::try_new()
}

/// The instruction set that the kernels use, where the CPU has it.
#[cfg(target_arch = "aarch64")]
pub fn vector_unit() -> Option<pulp::aarch64::Neon> {
    pulp::aarch64::Neon::try_new()
}

/// Other architectures get the scalar kernels.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn vector_unit() -> Option<pulp::Scalar> {
    None
}

/// Evaluates `$body` with `$simd` bound to the [`vector_unit`], or else to scalar code.
macro_rules! with_simd {
    ($simd:ident => $body:expr) => {
        match $crate::solve::kernel::simd::vector_unit() {
            Some($simd) => pulp::Simd::vectorize(
                $simd,
                $crate::solve::kernel::simd::once(
                    #[inline(always)]
                    || $body,
                ),
            ),
            None => {
                let $simd = pulp::Scalar;
                $body
            }
        }
    };
}
pub(in crate::solve) use with_simd;

/// Makes a closure `FnOnce`. Any other kind is called through a shim, which is not always inlined
/// and would then be compiled without the CPU's features.
#[inline(always)]
pub fn once<T, F: FnOnce() -> T>(closure: F) -> F {
    closure
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::kernel::vector::irregular;

    fn integers(count: usize, bits: u32, start: usize) -> Vec<f64> {
        (start..start + count).map(|i| (irregular(i) as i64 >> (64 - bits)) as f64).collect()
    }

    /// Both products of `count` lines of `length` entries, as integers.
    #[inline(always)]
    fn products<S: Simd, const EXTRA: bool>(simd: S, lines: View, vector: &[f64]) -> Vec<i128> {
        let zeros = vec![0.0; vector.len()];
        let mut high = vec![0.0; lines.ncols() + lines.nrows()];
        let mut low = high.clone();
        let (dots, sums) = high.split_at_mut(lines.ncols());
        let (dot_errors, sum_errors) = low.split_at_mut(lines.ncols());
        add_dots::<S, EXTRA>(simd, lines, [vector, &zeros], [dots, dot_errors]);
        add_lines::<S, EXTRA>(simd, lines, [vector, &zeros], [sums, sum_errors]);
        high.iter().zip(low).map(|(&high, low)| high as i128 + low as i128).collect()
    }

    fn check<const EXTRA: bool>(bits: u32) {
        for (count, length) in (1..=9).flat_map(|count| (1..=37).map(move |length| (count, length)))
        {
            let stride = length + 3;
            let (entries, vector) = (integers(count * stride, bits, 0), integers(40, bits, 1000));
            let lines = View::from_column_major_slice(&entries, stride, count).subrows(0, length);
            let term =
                |i: usize, j: usize, k: usize| column(lines, i)[j] as i128 * vector[k] as i128;
            let dots = (0..count).map(|i| (0..length).map(|j| term(i, j, j)).sum());
            let sums = (0..length).map(|j| (0..count).map(|i| term(i, j, i)).sum());
            let expected: Vec<i128> = dots.chain(sums).collect();
            assert_eq!(products::<_, EXTRA>(pulp::Scalar, lines, &vector), expected);
            assert_eq!(with_simd!(simd => products::<_, EXTRA>(simd, lines, &vector)), expected);
            if !EXTRA {
                let (line, vector) = (column(lines, 0), &vector[..length]);
                assert_eq!(dot(pulp::Scalar, line, vector) as i128, expected[0]);
                assert_eq!(with_simd!(simd => dot(simd, line, vector)) as i128, expected[0]);
            }
        }
    }

    /// Sums of products of 22 bits are exact in `f64`, and those of 45 only in double-double.
    #[test]
    fn scalar_and_vector_kernels_agree_with_integer_arithmetic() {
        check::<false>(22);
        check::<true>(45);
    }
}
