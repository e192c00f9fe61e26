//! When work is worth sharing between threads.

use std::ops::Range;

use faer::Par;
use rayon::prelude::*;

/// Multiply-adds in a matrix product that repay waking one more thread.
const WORTH_A_THREAD: usize = 1 << 20;

/// How many multiply-adds of a matrix product take as long as streaming one entry.
pub const STREAMING_COST: usize = 8;

/// `par`, cut down to the threads that `work` multiply-adds can keep busy.
pub fn for_work(par: Par, work: usize) -> Par {
    match par.degree().min(work / WORTH_A_THREAD) {
        0 | 1 => Par::Seq,
        threads => Par::rayon(threads),
    }
}

/// The rows in each thread's share: a whole number of cache lines.
pub fn share_length(rows: usize, par: Par) -> usize {
    rows.div_ceil(par.degree()).next_multiple_of(8)
}

/// Runs `task` on each thread's share of `0..rows`, and merges the results from the left.
pub fn map_shares<T: Send>(
    rows: usize,
    par: Par,
    task: impl Fn(Range<usize>) -> T + Sync,
    merge: impl Fn(T, T) -> T + Sync,
) -> T {
    if par.degree() == 1 {
        return task(0..rows);
    }
    let shares: Vec<_> = blocks(0..rows, share_length(rows, par)).collect();
    let results: Vec<_> = shares.into_par_iter().map(&task).collect();
    results.into_iter().reduce(merge).expect("shared work is not empty")
}

/// `range` in consecutive pieces of at most `length`.
#[inline(always)]
pub fn blocks(range: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    let Range { mut start, end } = range;
    std::iter::from_fn(move || {
        let block = start..end.min(start + length);
        start = block.end;
        (!block.is_empty()).then_some(block)
    })
}

/// The entrywise sum of two shares' results.
pub fn add_up(mut total: Vec<f64>, share: Vec<f64>) -> Vec<f64> {
    total.iter_mut().zip(share).for_each(|(total, entry)| *total += entry);
    total
}
