//! The sizes of a matrix's columns, from one pass in memory order. Transpose it for those of its rows.

use faer::Par;

use super::matrix::{View, column, is_by_column, size};
use super::simd::with_simd;
use super::threads;
use super::vector::{MODERATE, larger, safe_norm};

/// The norm of each column, at any magnitude. It is NaN if an entry is not finite, and at most
/// `f64::MAX` otherwise.
pub fn lengths(a: View, par: Par) -> Vec<f64> {
    let squares = fold(a, &vec![1.0; a.nrows()], |entry, _| entry * entry, |a, b| a + b, par);
    let length = |(j, square): (usize, f64)| match MODERATE.contains(&square.sqrt()) {
        true => square.sqrt(),
        false if !a.col(j).is_all_finite() => f64::NAN,
        false => safe_norm(&Vec::from_iter(a.col(j).iter().copied())).min(f64::MAX),
    };
    squares.into_iter().enumerate().map(length).collect()
}

/// The largest magnitude in each column of a finite matrix.
pub fn peaks(a: View, par: Par) -> Vec<f64> {
    fold(a, &vec![1.0; a.nrows()], |entry, _| entry.abs(), larger, par)
}

/// The largest magnitude in each row, once the columns are multiplied by `factors`. A row that
/// underflows does not pass for a zero row.
pub fn scaled_row_peaks(a: View, factors: &[f64], par: Par) -> Vec<f64> {
    let term = |entry: f64, factor: f64| match entry == 0.0 {
        true => 0.0,
        false => larger(entry.abs() * factor, f64::MIN_POSITIVE),
    };
    fold(a.transpose(), factors, term, larger, par)
}

/// |A||u|.
pub fn term_sizes(a: View, u: &[f64]) -> Vec<f64> {
    fold(a.transpose(), u, |entry, weight| (entry * weight).abs(), |a, b| a + b, Par::Seq)
}

/// For each column, `add`s up the `term` of each entry and the weight of its row.
fn fold(
    a: View,
    weights: &[f64],
    term: impl Fn(f64, f64) -> f64 + Sync,
    add: impl Fn(f64, f64) -> f64 + Sync,
    par: Par,
) -> Vec<f64> {
    /// Separate sums let the compiler vectorise.
    const LANES: usize = 16;
    let of_share = |share: std::ops::Range<usize>| {
        let a = a.get(.., share);
        let mut totals = vec![0.0; a.ncols()];
        with_simd!(_simd => if is_by_column(a) {
            for (j, total) in totals.iter_mut().enumerate() {
                let (entries, rest) = column(a, j).as_chunks::<LANES>();
                let (weights, last) = weights.as_chunks::<LANES>();
                let mut lanes = [0.0; LANES];
                for (entries, weights) in entries.iter().zip(weights) {
                    (0..LANES).for_each(|k| lanes[k] = add(lanes[k], term(entries[k], weights[k])));
                }
                let rest = rest.iter().zip(last).map(|(&entry, &weight)| term(entry, weight));
                *total = lanes.into_iter().chain(rest).fold(0.0, &add);
            }
        } else {
            for (i, &weight) in weights.iter().enumerate() {
                for (total, &entry) in totals.iter_mut().zip(column(a.transpose(), i)) {
                    *total = add(*total, term(entry, weight));
                }
            }
        });
        totals
    };
    let par = threads::for_work(par, size(a) * threads::STREAMING_COST);
    threads::map_shares(a.ncols(), par, of_share, |left, right| [left, right].concat())
}
