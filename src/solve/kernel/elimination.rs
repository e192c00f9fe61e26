//! Householder elimination one column at a time, for a block that fits in the cache.
//!
//! A step reads each later column once: it applies the last reflection and, in the same pass, takes
//! the product with the next. The norms that pivoting needs follow from those products.

use std::ops::Range;

use pulp::Simd;

use super::matrix::{LINE, Owned};
use super::simd::{GROUP, dot, with_simd};
use super::vector::{irregular_number, peak};

/// A squared norm that counts as zero, which keeps slow subnormals out of what follows. It is 40
/// decades in norm below the shortest moderate column.
const VANISHED: f64 = 1e-200;

/// Squared norms are kept by subtraction. Once the largest has fallen to this share they are measured
/// afresh, while it still has six digits.
const TRUSTED_SHARE: f64 = 1e-8;

/// Each column's claim to be the pivot is off by up to this share. That breaks the near ties on
/// which matrices like Kahan's hide a small singular value from pivoting.
const JITTER: f64 = 0.1;

/// How to choose pivots.
pub struct Pivoting<'a> {
    /// The original index of each column of the matrix.
    pub order: &'a mut [usize],
    /// For each step of the matrix, the norm at or below which a pivot ends the elimination.
    pub floor: &'a dyn Fn(usize) -> f64,
}

/// Eliminates up to `steps` of the `columns`, starting on the diagonal. They must be zero from row
/// `end` down. Each reflection is I − vvᵀ/τ: its τ is returned, and v, less its leading 1, is left
/// below the diagonal.
pub fn eliminate(
    a: &mut Owned,
    columns: Range<usize>,
    end: usize,
    steps: usize,
    mut pivoting: Option<Pivoting>,
) -> Vec<f64> {
    let (first, stride) = (columns.start, a.stride);
    let mut vectors = Owned::zeros(a.rows, 2);
    let (mut behind, mut ahead) = vectors.padded(0..2).split_at_mut(stride);
    // For each column: the multiple of `behind` still to be taken from it, and its squared norm.
    let (mut owed, mut squares) = (vec![0.0; columns.len()], vec![0.0; columns.len()]);
    let biases = Vec::from_iter((0..columns.len()).map(|j| 1.0 + JITTER * irregular_number(j)));
    let (mut taus, mut trusted) = (Vec::with_capacity(steps), f64::INFINITY);
    let lines = |j: usize| j.saturating_sub(1) / LINE * LINE..end.next_multiple_of(LINE);
    with_simd!(simd => {
        for (at, j) in (first..first + steps).enumerate() {
            if let Some(Pivoting { order, floor }) = &mut pivoting {
                let mut best = at + longest(&squares[at..], &biases[at..]);
                if squares[best] < trusted {
                    let later = a.padded(j..columns.end);
                    pass(simd, later, lines(j), behind, None, &mut owed[at..]);
                    for (square, column) in squares[at..].iter_mut().zip(later.chunks_exact(stride)) {
                        *square = dot(simd, &column[j..end], &column[j..end]);
                    }
                    trusted = TRUSTED_SHARE * peak(&squares[at..]);
                    best = at + longest(&squares[at..], &biases[at..]);
                }
                if squares[best] <= floor(j).powi(2).max(VANISHED) {
                    break;
                }
                a.swap_columns(j, first + best);
                order.swap(j, first + best);
                owed.swap(at, best);
                squares.swap(at, best);
            }
            let (pivot, later) = a.padded(j..columns.end).split_at_mut(stride);
            pass(simd, pivot, lines(j), behind, None, &mut owed[at..=at]);
            let tau = reflect(simd, &mut pivot[j..end]);
            ahead[lines(j).start..j].fill(0.0);
            ahead[j] = 1.0;
            ahead[j + 1..end].copy_from_slice(&pivot[j + 1..end]);
            pass(simd, later, lines(j), behind, Some((ahead, tau.recip())), &mut owed[at + 1..]);
            if pivoting.is_some() {
                for (k, column) in (at + 1..).zip(later.chunks_exact(stride)) {
                    squares[k] -= (column[j] - owed[k]).powi(2);
                }
            }
            std::mem::swap(&mut behind, &mut ahead);
            taus.push(tau);
        }
        let (done, j) = (taus.len(), first + taus.len());
        pass(simd, a.padded(j..columns.end), lines(j), behind, None, &mut owed[done..]);
    });
    taus
}

#[inline(always)]
fn longest(squares: &[f64], biases: &[f64]) -> usize {
    let (mut best, mut claim) = (0, f64::NEG_INFINITY);
    for (j, (square, bias)) in squares.iter().zip(biases).enumerate() {
        if square * bias > claim {
            (best, claim) = (j, square * bias);
        }
    }
    best
}

/// Folds a column into its first entry, leaves the reflection's vector in the rest, and returns τ.
#[inline(always)]
fn reflect(simd: impl Simd, column: &mut [f64]) -> f64 {
    let (head, tail) = column.split_first_mut().expect("a column has a head");
    let squares = dot(simd, tail, tail);
    if squares < VANISHED {
        tail.fill(0.0);
        return f64::INFINITY;
    }
    let length = (*head * *head + squares).sqrt().copysign(*head);
    let scale = (*head + length).recip();
    tail.iter_mut().for_each(|entry| *entry *= scale);
    *head = -length;
    length * scale
}

/// Takes from each column what it owes of `behind`. It then owes its product with the vector
/// `ahead`, times that vector's factor.
#[inline(always)]
fn pass<S: Simd>(
    simd: S,
    columns: &mut [f64],
    rows: Range<usize>,
    behind: &[f64],
    ahead: Option<(&[f64], f64)>,
    owed: &mut [f64],
) {
    let stride = behind.len();
    let (ahead, factor) = ahead.unwrap_or((behind, 0.0));
    let vectors =
        [S::as_simd_f64s(&behind[rows.clone()]).0, S::as_simd_f64s(&ahead[rows.clone()]).0];
    let (groups, singles) = owed.as_chunks_mut::<GROUP>();
    let (grouped, rest) = columns.split_at_mut(groups.len() * GROUP * stride);
    for (group, owed) in grouped.chunks_exact_mut(GROUP * stride).zip(groups) {
        pass_group(simd, group, rows.start, vectors, factor, owed);
    }
    for (column, owed) in rest.chunks_exact_mut(stride).zip(singles) {
        pass_group(simd, column, rows.start, vectors, factor, std::array::from_mut(owed));
    }
}

#[inline(always)]
fn pass_group<S: Simd, const N: usize>(
    simd: S,
    mut group: &mut [f64],
    first_row: usize,
    [behind, ahead]: [&[S::f64s]; 2],
    factor: f64,
    owed: &mut [f64; N],
) {
    let (stride, count) = (group.len() / N, behind.len());
    let zero = simd.splat_f64s(0.0);
    let (mut weights, mut sums) = ([zero; N], [zero; N]);
    let mut columns: [&mut [S::f64s]; N] = std::array::from_fn(|_| Default::default());
    for k in 0..N {
        let (column, rest) = group.split_at_mut(stride);
        columns[k] = &mut S::as_mut_simd_f64s(&mut column[first_row..]).0[..count];
        (weights[k], group) = (simd.splat_f64s(-owed[k]), rest);
    }
    for (at, (&behind, &ahead)) in behind.iter().zip(ahead).enumerate() {
        for k in 0..N {
            let entry = simd.mul_add_e_f64s(weights[k], behind, columns[k][at]);
            columns[k][at] = entry;
            sums[k] = simd.mul_add_e_f64s(entry, ahead, sums[k]);
        }
    }
    for k in 0..N {
        owed[k] = simd.reduce_sum_f64s(sums[k]) * factor;
    }
}
