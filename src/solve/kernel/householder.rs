//! Blocked Householder QR of one matrix, with or without column pivoting.
//!
//! Pivoting a column at a time reads the whole matrix for each pivot. So while the matrix is large,
//! a panel's pivots are chosen together on a *sketch*, a few irregular combinations of the rows
//! (Martinsson, Quintana-Ortí, Heavner and van de Geijn), and the rest is matrix products. Without
//! pivoting, the zeros at the foot of a panel are skipped.
//!
//! faer's own do not fit: one discards small columns, and the other cannot stop at the rank.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, Par};

use super::elimination::{Pivoting, eliminate};
use super::matrix::{Owned, View, slice, vectors};
use super::simd::{dot, with_simd};
use super::threads;
use super::triangle::Triangle;
use super::vector::{add_multiple, gather, irregular_vector, norm};

/// Up to this many entries, matrix products are no faster than a column at a time. Measured.
const UNBLOCKED_ENTRIES: usize = 4_000;

/// The same with pivoting, where they also need a sketch. Measured.
const UNSKETCHED_ENTRIES: usize = 60_000;

/// The rows of a sketch beyond the pivots that are chosen on it.
const OVERSAMPLING: usize = 8;

/// A sketch is kept up to date by subtraction. Below this share of its first norm it is drawn afresh.
const TRUSTED_SHARE: f64 = 1e-8;

/// Up to this many vectors, one reflection after another is faster than a block of them. Measured.
const FEW_VECTORS: usize = 6;

/// The columns that are eliminated one at a time, within a panel: one tile of faer's matrix product.
const NARROW_PANEL: usize = 12;

/// A block of reflections is applied to about this many entries at a time, or to twice its own
/// width, so that its second product finds them in the cache.
const CACHED_ENTRIES: usize = 1 << 19;

/// The columns in a panel. Measured.
fn panel_width(columns: usize) -> usize {
    match columns {
        ..=200 => NARROW_PANEL,
        201..=600 => 2 * NARROW_PANEL,
        _ => 3 * NARROW_PANEL,
    }
}

/// AP = QR, as far as the elimination went.
pub struct Householder {
    /// R on and above the diagonal, and the reflections' vectors below it.
    matrix: Owned,
    taus: Vec<f64>,
    /// The row at which each vector ends.
    ends: Vec<usize>,
    /// The original index of each column of R.
    pub order: Vec<usize>,
}

impl Householder {
    fn unreduced(matrix: Owned) -> Self {
        let order = (0..matrix.columns).collect();
        Self { matrix, taus: Vec::new(), ends: Vec::new(), order }
    }

    /// Without pivoting, for a matrix that is not wide.
    pub fn new(matrix: Owned, par: Par) -> Self {
        let (mut qr, mut end) = (Self::unreduced(matrix), 0);
        let Owned { rows, columns, .. } = qr.matrix;
        while qr.steps() < columns {
            let first = qr.steps();
            if qr.matrix.column(first)[first + 1..].iter().all(|&entry| entry == 0.0) {
                end = end.max(first + 1);
                qr.record(vec![f64::INFINITY], end);
                continue;
            }
            let is_small = (rows - first) * (columns - first) <= UNBLOCKED_ENTRIES;
            let last = if is_small { columns } else { columns.min(first + panel_width(columns)) };
            for j in first..last {
                let foot = &qr.matrix.column(j)[end..];
                end += foot.iter().rposition(|&entry| entry != 0.0).map_or(0, |at| at + 1);
            }
            end = end.max(last);
            let narrow = if is_small { columns } else { NARROW_PANEL };
            qr.eliminate_panel(last, end, narrow, par);
        }
        qr
    }

    /// With pivoting. It stops after `most_steps`, or when no column has more left than `floor` of
    /// the number of steps.
    pub fn pivoted(
        matrix: Owned,
        most_steps: usize,
        floor: &dyn Fn(usize) -> f64,
        par: Par,
    ) -> Self {
        let mut qr = Self::unreduced(matrix);
        let Owned { rows, columns, .. } = qr.matrix;
        let (most_steps, width) = (most_steps.min(rows).min(columns), panel_width(columns));
        let mut sketch: Option<Sketch> = None;
        loop {
            let first = qr.steps();
            if (rows - first) * (columns - first) <= UNSKETCHED_ENTRIES
                || most_steps - first <= width
            {
                let pivoting = Some(Pivoting { order: &mut qr.order, floor });
                let taus =
                    eliminate(&mut qr.matrix, first..columns, rows, most_steps - first, pivoting);
                qr.record(taus, rows);
                return qr;
            }
            let current = sketch.get_or_insert_with(|| Sketch::new(&qr.matrix, first, width, par));
            let chosen = current.pivots(first, width, floor(first).max(current.trusted));
            if chosen.is_empty() {
                if current.trusted <= floor(first) {
                    return qr;
                }
                sketch = None;
                continue;
            }
            for (to, column) in (first..).zip(gather(&qr.order[first..], &chosen)) {
                let from = qr.order.iter().position(|&j| j == column).expect("it came from there");
                current.matrix.swap_columns(to, from);
                qr.matrix.swap_columns(to, from);
                qr.order.swap(to, from);
            }
            qr.eliminate_panel(first + chosen.len(), rows, NARROW_PANEL, par);
            current.downdate(qr.matrix.view().get(first..qr.steps(), first..));
        }
    }

    fn record(&mut self, taus: Vec<f64>, end: usize) {
        self.taus.extend(taus);
        self.ends.resize(self.taus.len(), end);
    }

    /// Eliminates the columns up to `last`, which are zero from row `end` down, in `narrow` parts.
    fn eliminate_panel(&mut self, last: usize, end: usize, narrow: usize, par: Par) {
        let first = self.steps();
        for part in threads::blocks(first..last, narrow) {
            let taus = eliminate(&mut self.matrix, part.clone(), end, part.len(), None);
            self.record(taus, end);
            self.reflect_columns(part, last, Par::Seq);
        }
        self.reflect_columns(first..last, self.matrix.columns, par);
    }

    /// Applies a panel's reflections to the columns after it, up to `last`.
    fn reflect_columns(&mut self, panel: Range<usize>, last: usize, par: Par) {
        if panel.end < last {
            let (block, rows) = (self.block(panel.clone()), panel.start..self.ends[panel.end - 1]);
            block.apply(self.matrix.view_mut().get_mut(rows, panel.end..last), true, par);
        }
    }

    pub fn steps(&self) -> usize {
        self.taus.len()
    }

    pub fn rows(&self) -> usize {
        self.matrix.rows
    }

    /// R. What is below its diagonal is not zero, and means nothing.
    pub fn r(&self) -> View<'_> {
        self.matrix.view().subrows(0, self.steps())
    }

    /// The transpose of the first `rank` rows of R.
    pub fn r_transposed(&self, rank: usize) -> Owned {
        let mut lower = Owned::copy_of(self.r().subrows(0, rank).transpose());
        (0..rank).for_each(|j| lower.column_mut(j)[..j].fill(0.0));
        lower
    }

    /// Multiplies column-major `vectors` by Q, or by its transpose.
    pub fn apply(&self, mut vectors: MatMut<f64>, transposed: bool, par: Par) {
        if vectors.ncols() <= FEW_VECTORS {
            return self.reflect_in_turn(vectors, transposed);
        }
        let width = 2 * panel_width(self.steps());
        let mut panels = Vec::from_iter(threads::blocks(0..self.steps(), width));
        if !transposed {
            panels.reverse();
        }
        for panel in panels {
            let rows = panel.start..self.ends[panel.end - 1];
            self.block(panel).apply(vectors.rb_mut().get_mut(rows, ..), transposed, par);
        }
    }

    fn reflect_in_turn(&self, mut vectors: MatMut<f64>, transposed: bool) {
        with_simd!(simd => for step in 0..self.steps() {
            let j = if transposed { step } else { self.steps() - 1 - step };
            let vector = &self.matrix.column(j)[j + 1..self.ends[j]];
            for column in vectors.rb_mut().col_iter_mut() {
                let column = slice(column);
                let (head, tail) = column[j..self.ends[j]].split_at_mut(1);
                let weight = (head[0] + dot(simd, vector, tail)) / self.taus[j];
                head[0] -= weight;
                add_multiple(-weight, vector, tail);
            }
        });
    }

    fn block(&self, panel: Range<usize>) -> Block {
        let rows = panel.start..self.ends[panel.end - 1];
        let mut vectors = Owned::copy_of(self.matrix.view().get(rows, panel.clone()));
        for j in 0..panel.len() {
            vectors.column_mut(j)[..j].fill(0.0);
            vectors.column_mut(j)[j] = 1.0;
        }
        let mut coupling = Owned::product(vectors.view().transpose(), vectors.view(), Par::Seq);
        self.taus[panel].iter().enumerate().for_each(|(j, &tau)| coupling.column_mut(j)[j] = tau);
        Block { vectors, coupling }
    }
}

/// Several reflections as one: Qᵀ = I − VL⁻¹Vᵀ, where L is the lower triangle of `coupling`.
struct Block {
    vectors: Owned,
    coupling: Owned,
}

impl Block {
    fn apply(&self, target: MatMut<f64>, transposed: bool, par: Par) {
        let (vectors, coupling) = (self.vectors.view(), self.coupling.view());
        let par = threads::for_work(par, target.nrows() * target.ncols() * vectors.ncols() * 2);
        let reflect = |columns: MatMut<f64>| {
            let mut weights = Owned::product(vectors.transpose(), columns.rb(), Par::Seq);
            match transposed {
                true => Triangle::Lower.divide(coupling, weights.view_mut(), Par::Seq),
                false => Triangle::Upper.divide(coupling.transpose(), weights.view_mut(), Par::Seq),
            }
            matmul(columns, Accum::Add, vectors, weights.view(), -1.0, Par::Seq);
        };
        let cached = (CACHED_ENTRIES / target.nrows()).max(2 * vectors.ncols());
        let pieces = target.ncols().div_ceil(cached).next_multiple_of(par.degree());
        let share = target.ncols().div_ceil(pieces);
        threads::map(threads::column_blocks(target, share), par, reflect);
    }
}

/// Combinations of the rows that are left, in which each column has about its true norm.
struct Sketch {
    matrix: Owned,
    /// The least norm that it still shows.
    trusted: f64,
}

impl Sketch {
    fn new(a: &Owned, first: usize, width: usize, par: Par) -> Self {
        let (height, left) = (width + OVERSAMPLING, a.view().get(first.., first..));
        let weights = irregular_vector(height * left.nrows());
        let weights = vectors(&weights, height);
        let mut matrix = Owned::zeros(height, a.columns);
        // The weights have variance ⅓.
        let scale = (3.0 / height as f64).sqrt();
        let par = threads::for_work(par, height * left.nrows() * left.ncols());
        matmul(matrix.view_mut().get_mut(.., first..), Accum::Replace, weights, left, scale, par);
        let longest = (first..a.columns).map(|j| norm(matrix.column(j))).fold(0.0, f64::max);
        Self { matrix, trusted: TRUSTED_SHARE * longest }
    }

    /// The next pivots above `floor`, counted from column `first`.
    fn pivots(&self, first: usize, width: usize, floor: f64) -> Vec<usize> {
        let left = self.matrix.view().get(.., first..);
        let mut work = Owned::copy_of(left);
        let mut order = Vec::from_iter(0..left.ncols());
        let pivoting = Some(Pivoting { order: &mut order, floor: &|_| floor });
        let steps = eliminate(&mut work, 0..left.ncols(), left.nrows(), width, pivoting).len();
        order.truncate(steps);
        order
    }

    /// Takes from each later column its fit on a panel, given the panel's rows of R.
    fn downdate(&mut self, r: View) {
        let (first, (corner, beside)) =
            (self.matrix.columns - r.ncols(), r.split_at_col(r.nrows()));
        let left = self.matrix.view_mut().get_mut(.., first..);
        let (mut of_panel, of_rest) = left.split_at_col_mut(r.nrows());
        Triangle::Lower.divide(corner.transpose(), of_panel.rb_mut().transpose_mut(), Par::Seq);
        matmul(of_rest, Accum::Add, of_panel.rb(), beside, -1.0, Par::Seq);
    }
}
