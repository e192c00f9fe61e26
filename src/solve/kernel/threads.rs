//! When work is worth sharing between threads, and the one place that shares it.

use std::ops::Range;

use faer::{MatMut, Par};

/// Multiply-adds in a matrix product that repay waking one more thread. Measured.
const WORTH_A_THREAD: usize = 1 << 20;

/// And those that repay moving the whole task to the pool. Measured.
const WORTH_A_MOVE: usize = 16 * WORTH_A_THREAD;

/// The rows of a long matrix that a product takes at a time, so that they stay in the cache. Measured.
pub const CACHED_ROWS: usize = 128;

/// How many multiply-adds of a matrix product take as long as streaming one entry. Measured.
pub const STREAMING_COST: usize = 8;

/// Every thread of the current pool.
pub fn all() -> Par {
    pool::with(0)
}

/// `par`, cut down to the threads that `work` multiply-adds can keep busy.
pub fn for_work(par: Par, work: usize) -> Par {
    match par.degree().min(work / WORTH_A_THREAD) {
        0 | 1 => Par::Seq,
        threads => pool::with(threads),
    }
}

/// Runs `task` on a thread of the pool, if its `work` is long enough to repay the move. That thread
/// then takes its share of each step, where the caller would sleep and have to be woken.
#[inline]
pub fn within_pool<T: Send>(par: Par, work: usize, task: impl FnOnce() -> T + Send) -> T {
    if work < WORTH_A_MOVE || par.degree() == 1 { task() } else { pool::run(task) }
}

/// The threads to spread so many `tasks` over, and those for each task.
pub fn across_or_within(tasks: usize, par: Par) -> (Par, Par) {
    if tasks < par.degree() { (Par::Seq, par) } else { (par, Par::Seq) }
}

/// `task` of each item, in order.
pub fn map<I: Send, T: Send>(items: Vec<I>, par: Par, task: impl Fn(I) -> T + Sync) -> Vec<T> {
    match par.degree() {
        1 => items.into_iter().map(task).collect(),
        _ => pool::map(items, task),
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
    map(shares, par, task).into_iter().reduce(merge).expect("shared work is not empty")
}

/// `matrix` in pieces of at most `width` columns.
pub fn column_blocks(mut matrix: MatMut<f64>, width: usize) -> Vec<MatMut<f64>> {
    let mut pieces = Vec::new();
    while matrix.ncols() > width {
        let (piece, rest) = matrix.split_at_col_mut(width);
        pieces.push(piece);
        matrix = rest;
    }
    pieces.push(matrix);
    pieces
}

/// Each thread's share of the rows of `matrix`, with their indices.
pub fn row_shares(matrix: MatMut<f64>, par: Par) -> Vec<(Range<usize>, MatMut<f64>)> {
    let (rows, length) = (matrix.nrows(), share_length(matrix.nrows(), par));
    let pieces = column_blocks(matrix.transpose_mut(), length).into_iter();
    blocks(0..rows, length).zip(pieces.map(MatMut::transpose_mut)).collect()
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

#[cfg(feature = "threads")]
mod pool {
    use rayon::prelude::*;

    pub fn with(threads: usize) -> faer::Par {
        faer::Par::rayon(threads)
    }

    pub fn run<T: Send>(task: impl FnOnce() -> T + Send) -> T {
        rayon::scope(|_| task())
    }

    pub fn map<I: Send, T: Send>(items: Vec<I>, task: impl Fn(I) -> T + Sync) -> Vec<T> {
        items.into_par_iter().map(&task).collect()
    }
}

#[cfg(not(feature = "threads"))]
mod pool {
    pub fn with(_threads: usize) -> faer::Par {
        faer::Par::Seq
    }

    pub fn run<T>(task: impl FnOnce() -> T) -> T {
        task()
    }

    pub fn map<I, T>(items: Vec<I>, task: impl Fn(I) -> T) -> Vec<T> {
        items.into_iter().map(task).collect()
    }
}
