//! Pivoted QR at any shape. A very tall matrix is first cut into blocks of rows that fit in the
//! cache, and their triangles take its place (Demmel, Grigori, Hoemmen and Langou's tall-skinny QR).

use std::ops::Range;

use faer::{MatMut, Par};

use super::householder::Householder;
use super::matrix::{Owned, View, copy, size, slice};
use super::threads::{self, STREAMING_COST};
use super::{memory, vector};
use crate::solve::SolveError;

/// The least rows in a block. Measured: fewer leave too much for the triangles, and more fall out of
/// the cache and make long sums, whose rounding would pass for a singular value.
const LEAST_ROWS: usize = 2048;

/// And at least this many for each column.
const LEAST_ASPECT: usize = 6;

/// AFP = QR, where F scales the columns, and Q has a column for each step that the elimination took.
pub struct Qr {
    pub factors: Vec<f64>,
    pub rows: usize,
    blocks: Vec<Householder>,
    /// Of A, or of the blocks' triangles. It holds R and P.
    pub root: Householder,
}

impl Qr {
    /// It stops as [`Householder::pivoted`] does.
    pub fn new(
        a: View,
        factors: Vec<f64>,
        most_steps: usize,
        floor: &dyn Fn(usize) -> f64,
        par: Par,
    ) -> Result<Self, SolveError> {
        let (rows, columns) = a.shape();
        let count = rows / LEAST_ROWS.max(LEAST_ASPECT * columns) / 2 * 2;
        memory::ensure((rows + count * columns) * columns)?;
        let load = |rows: Range<usize>, mut to: MatMut<f64>| {
            copy(a.get(rows, ..), to.as_mut());
            to.col_iter_mut().zip(&factors).for_each(|(to, &by)| vector::rescale(slice(to), by));
        };
        let across = threads::for_work(par, size(a) * (columns + STREAMING_COST));
        let within = threads::across_or_within(count, par).1;
        let blocks = threads::map((0..count).collect(), across, |at| {
            let mut block = Owned::zeros(part(rows, at, count).len(), columns);
            load(part(rows, at, count), block.view_mut());
            Householder::new(block, within)
        });
        let mut left = Owned::zeros(if count == 0 { rows } else { count * columns }, columns);
        if count == 0 {
            let par = threads::for_work(par, size(a) * STREAMING_COST);
            threads::map(threads::row_shares(left.view_mut(), par), par, |(at, to)| load(at, to));
        }
        for (at, block) in blocks.iter().enumerate() {
            left.view_mut()
                .subrows_mut(at * columns, columns)
                .copy_from_triangular_upper(block.r());
        }
        let root = Householder::pivoted(left, most_steps, floor, par);
        Ok(Self { factors, rows, blocks, root })
    }

    /// Qᵀ times each vector.
    pub fn project(&self, vectors: View, par: Par) -> Owned {
        let (order, count) = (self.factors.len(), self.blocks.len());
        let mut all = Owned::copy_of(vectors);
        if count > 0 {
            self.reflect_blocks(&mut all, true, par);
            let row = |i: usize| part(self.rows, i / order, count).start + i % order;
            all = Owned::from_fn(count * order, all.columns, |i, j| all.column(j)[row(i)]);
        }
        self.root.apply(all.view_mut(), true, par);
        Owned::copy_of(all.view().subrows(0, self.root.steps()))
    }

    /// The leading columns of Q times each vector.
    pub fn expand(&self, vectors: View, par: Par) -> Owned {
        let (order, count) = (self.factors.len(), self.blocks.len());
        let mut tops = Owned::above_zeros(vectors, self.root.rows());
        self.root.apply(tops.view_mut(), false, par);
        if count == 0 {
            return tops;
        }
        let mut all = Owned::zeros(self.rows, tops.columns);
        for at in 0..count {
            let to = all.view_mut().subrows_mut(part(self.rows, at, count).start, order);
            copy(tops.view().subrows(at * order, order), to);
        }
        self.reflect_blocks(&mut all, false, par);
        all
    }

    fn reflect_blocks(&self, vectors: &mut Owned, transposed: bool, par: Par) {
        let work = self.rows * self.factors.len() * (vectors.columns + STREAMING_COST);
        let (mut parts, mut rest) = (Vec::new(), vectors.view_mut());
        for block in &self.blocks {
            let (part, later) = rest.split_at_row_mut(block.rows());
            parts.push((block, part));
            rest = later;
        }
        let par = threads::for_work(par, work);
        threads::map(parts, par, |(block, part)| block.apply(part, transposed, Par::Seq));
    }
}

/// The rows of one of `count` blocks.
fn part(rows: usize, at: usize, count: usize) -> Range<usize> {
    at * rows / count..(at + 1) * rows / count
}
