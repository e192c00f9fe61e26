//! One pass over a matrix A that forms both s += Au and g += Aᵀs.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, Par};

use super::matrix::{View, is_by_column, size, vectors, vectors_mut};
use super::simd::{Parts, PartsMut, add_dots, add_lines, two_sum, with_simd};
use super::threads::{self, STREAMING_COST};
use super::vector::{add_multiple, negated};

/// Up to this many vectors, a pass for each is faster than a matrix product. Measured.
const FEW_VECTORS: usize = 4;

/// Adds Au to `s`, then Aᵀs to `g`, in double-double if `EXTRA`. An empty `u` or `g` skips its
/// product.
pub fn sweep<const EXTRA: bool>(a: View, u: Parts, s: PartsMut, g: PartsMut, par: Par) {
    let cost = if EXTRA { 4 * STREAMING_COST } else { STREAMING_COST };
    let par = threads::for_work(par, cost * size(a));
    if par.degree() == 1 {
        return sweep_rows::<EXTRA>(a, 0..a.nrows(), u, s, g);
    }
    let length = threads::share_length(a.nrows(), par);
    let ([s_high, s_low], [g_high, g_low]) = (s, g);
    let mut lows = s_low.chunks_mut(length);
    let shares: Vec<_> = threads::blocks(0..a.nrows(), length)
        .zip(s_high.chunks_mut(length))
        .map(|(rows, high)| (rows, [high, lows.next().unwrap_or_default()]))
        .collect();
    let sweep_share = |(rows, s)| {
        let (mut high, mut low) = (vec![0.0; g_high.len()], vec![0.0; g_low.len()]);
        sweep_rows::<EXTRA>(a, rows, u, s, [&mut high, &mut low]);
        [high, low]
    };
    for [high, low] in threads::map(shares, par, sweep_share) {
        for (at, total) in g_high.iter_mut().enumerate() {
            let [sum, error] = two_sum(*total, high[at]);
            *total = sum;
            if EXTRA {
                [*total, g_low[at]] = two_sum(sum, error + low[at] + g_low[at]);
            }
        }
    }
}

fn sweep_rows<const EXTRA: bool>(
    a: View,
    rows: Range<usize>,
    u: Parts,
    [s_high, s_low]: PartsMut,
    [g_high, g_low]: PartsMut,
) {
    // The second product finds the block in cache. Column pieces stay long enough to prefetch.
    let by_row = !is_by_column(a);
    let height = if by_row {
        (2048 / a.ncols()).max(1).next_multiple_of(4)
    } else {
        (65_536 / a.ncols()).clamp(512, 2048).next_multiple_of(8)
    };
    with_simd!(simd => for block in threads::blocks(rows.clone(), height) {
        let own = block.start - rows.start..block.end - rows.start;
        let high = &mut s_high[own.clone()];
        let low = if EXTRA { &mut s_low[own] } else { &mut [] };
        let lines = if by_row { a.get(block, ..).transpose() } else { a.get(block, ..) };
        match (u[0].is_empty(), by_row) {
            (true, _) => {}
            (false, true) => add_dots::<_, EXTRA>(simd, lines, u, [high, low]),
            (false, false) => add_lines::<_, EXTRA>(simd, lines, u, [high, low]),
        }
        match (g_high.is_empty(), by_row) {
            (true, _) => {}
            (false, true) => add_lines::<_, EXTRA>(simd, lines, [high, low], [g_high, g_low]),
            (false, false) => add_dots::<_, EXTRA>(simd, lines, [high, low], [g_high, g_low]),
        }
    });
}

/// [`sweep`] in working precision. `u`, `s` and `g` may hold several vectors, one after another.
pub fn plain_sweep(a: View, u: &[f64], s: &mut [f64], g: &mut [f64], par: Par) {
    if s.len() == a.nrows() {
        return sweep::<false>(a, [u, &[]], [s, &mut []], [g, &mut []], par);
    }
    let count = s.len() / a.nrows();
    if count <= FEW_VECTORS {
        let (mut us, mut gs) = (u.chunks_exact(a.ncols()), g.chunks_exact_mut(a.ncols()));
        for s in s.chunks_exact_mut(a.nrows()) {
            plain_sweep(a, us.next().unwrap_or_default(), s, gs.next().unwrap_or_default(), par);
        }
        return;
    }
    let par = threads::for_work(par, size(a) * (count + STREAMING_COST));
    let s = vectors_mut(s, a.nrows());
    // faer shares a product by its result, which here can be tiny, so the rows are shared instead.
    let sweep_share = |(share, mut s): (Range<usize>, MatMut<f64>)| {
        let (a, mut sums) = (a.get(share, ..), vec![0.0; g.len()]);
        for rows in threads::blocks(0..a.nrows(), threads::CACHED_ROWS) {
            let (a, mut s) = (a.get(rows.clone(), ..), s.as_mut().get_mut(rows, ..));
            if !u.is_empty() {
                matmul(s.as_mut(), Accum::Add, a, vectors(u, a.ncols()), 1.0, Par::Seq);
            }
            if !sums.is_empty() {
                let sums = vectors_mut(&mut sums, a.ncols());
                matmul(sums, Accum::Add, a.transpose(), s, 1.0, Par::Seq);
            }
        }
        sums
    };
    for sums in threads::map(threads::row_shares(s, par), par, sweep_share) {
        add_multiple(1.0, &sums, g);
    }
}

/// Xθ − y in working precision, for an X that is not empty and one or more targets.
pub fn misfit(x: View, theta: &[f64], y: &[f64], par: Par) -> Vec<f64> {
    let mut misfit = negated(y);
    plain_sweep(x, theta, &mut misfit, &mut [], par);
    misfit
}

/// Xθ − y, summed in double-double and then rounded.
pub fn precise_misfit(x: View, theta: &[f64], y: &[f64], par: Par) -> Vec<f64> {
    let mut misfit = negated(y);
    let (theta_low, mut low) = (vec![0.0; theta.len()], vec![0.0; y.len()]);
    sweep::<true>(x, [theta, &theta_low], [&mut misfit, &mut low], [&mut [], &mut []], par);
    misfit
}
