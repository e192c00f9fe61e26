//! Matrices in memory, and their products.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, ColMut, MatMut, MatRef, Par};

use super::threads;
use super::vector::{multiply_each, rescale, zeros};

/// The entries in a cache line, which is a whole number of registers.
pub const LINE: usize = 8;

/// A borrowed matrix whose columns, or else whose rows, are contiguous.
pub type View<'a> = MatRef<'a, f64>;

/// The caller's matrix, or a copy.
pub enum Matrix<'a> {
    Borrowed(View<'a>),
    Owned(Owned),
}

impl Matrix<'_> {
    pub fn view(&self) -> View<'_> {
        match self {
            Self::Borrowed(view) => *view,
            Self::Owned(owned) => owned.view(),
        }
    }
}

/// A column-major matrix whose columns are whole cache lines, filled up with zeros.
pub struct Owned {
    entries: Vec<f64>,
    start: usize,
    pub stride: usize,
    pub rows: usize,
    pub columns: usize,
}

impl Owned {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        // With an odd number of lines, neighbouring columns do not compete for the same cache sets.
        let stride = (rows.div_ceil(LINE) | 1) * LINE;
        let entries = zeros(stride * columns + LINE);
        let start = entries.as_ptr().align_offset(LINE * size_of::<f64>()).min(LINE);
        Self { entries, start, stride, rows, columns }
    }

    pub fn from_fn(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut matrix = Self::zeros(rows, columns);
        for j in 0..columns {
            matrix.column_mut(j).iter_mut().enumerate().for_each(|(i, to)| *to = entry(i, j));
        }
        matrix
    }

    pub fn copy_of(matrix: View) -> Self {
        Self::above_zeros(matrix, matrix.nrows())
    }

    /// A copy of `top`, filled up to so many `rows`.
    pub fn above_zeros(top: View, rows: usize) -> Self {
        let mut matrix = Self::zeros(rows, top.ncols());
        copy(top, matrix.view_mut().subrows_mut(0, top.nrows()));
        matrix
    }

    /// A copy of some `columns`.
    pub fn select(matrix: View, columns: &[usize]) -> Self {
        Self::from_fn(matrix.nrows(), columns.len(), |i, j| matrix[(i, columns[j])])
    }

    /// The matrix product, on the threads that the caller names. faer's `*` would use all.
    pub fn product(left: View, right: View, par: Par) -> Self {
        let mut product = Self::zeros(left.nrows(), right.ncols());
        let par = threads::for_work(par, size(left) * right.ncols());
        matmul(product.view_mut(), Accum::Replace, left, right, 1.0, par);
        product
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        let entries = &self.entries[self.start..][..self.stride * self.columns];
        MatRef::from_column_major_slice(entries, self.stride, self.columns).subrows(0, self.rows)
    }

    #[inline(always)]
    pub fn view_mut(&mut self) -> MatMut<'_, f64> {
        let Self { stride, rows, columns, .. } = *self;
        vectors_mut(self.padded(0..columns), stride).subrows_mut(0, rows)
    }

    #[inline(always)]
    pub fn column(&self, j: usize) -> &[f64] {
        &self.entries[self.start + j * self.stride..][..self.rows]
    }

    pub fn column_mut(&mut self, j: usize) -> &mut [f64] {
        &mut self.entries[self.start + j * self.stride..][..self.rows]
    }

    /// Some columns, with their padding.
    #[inline(always)]
    pub fn padded(&mut self, columns: Range<usize>) -> &mut [f64] {
        &mut self.entries[self.start..][columns.start * self.stride..columns.end * self.stride]
    }

    #[inline(always)]
    pub fn pair_mut(&mut self, earlier: usize, later: usize) -> [&mut [f64]; 2] {
        let stride = self.stride;
        let (first, rest) = self.padded(earlier..later + 1).split_at_mut(stride);
        [first, &mut rest[(later - earlier - 1) * stride..]]
    }

    #[inline(always)]
    pub fn swap_columns(&mut self, earlier: usize, later: usize) {
        if earlier != later {
            let [earlier, later] = self.pair_mut(earlier, later);
            earlier.swap_with_slice(later);
        }
    }

    pub fn scale_rows(&mut self, factors: &[f64]) {
        (0..self.columns).for_each(|j| multiply_each(self.column_mut(j), factors));
    }

    pub fn scale_columns(&mut self, factors: &[f64]) {
        (0..self.columns).for_each(|j| rescale(self.column_mut(j), factors[j]));
    }
}

#[inline(always)]
pub fn size(matrix: View) -> usize {
    matrix.nrows() * matrix.ncols()
}

#[inline(always)]
pub fn is_by_column(matrix: View) -> bool {
    matrix.row_stride() == 1
}

/// A column of a column-major matrix.
#[inline(always)]
pub fn column(matrix: View<'_>, j: usize) -> &[f64] {
    matrix.col(j).try_as_col_major().expect("it is column-major").as_slice()
}

#[inline(always)]
pub fn slice(column: ColMut<'_, f64>) -> &mut [f64] {
    column.try_as_col_major_mut().expect("it is column-major").as_slice_mut()
}

/// Vectors of one `length` that are stored one after another, as columns.
#[inline(always)]
pub fn vectors(entries: &[f64], length: usize) -> View<'_> {
    MatRef::from_column_major_slice(entries, length, entries.len() / length)
}

#[inline(always)]
pub fn vectors_mut(entries: &mut [f64], length: usize) -> MatMut<'_, f64> {
    MatMut::from_column_major_slice_mut(entries, length, entries.len() / length)
}

/// Copies `from`, in either memory order, into a column-major matrix.
pub fn copy(from: View, mut to: MatMut<f64>) {
    if is_by_column(from) {
        let columns = to.col_iter_mut().enumerate();
        return columns.for_each(|(j, to)| slice(to).copy_from_slice(column(from, j)));
    }
    // Several rows are read side by side, so that each write fills a cache line.
    let whole = if is_by_column(from.transpose()) { from.nrows() / LINE * LINE } else { 0 };
    for first in (0..whole).step_by(LINE) {
        let rows: [&[f64]; LINE] = std::array::from_fn(|i| column(from.transpose(), first + i));
        for (j, to) in to.as_mut().subrows_mut(first, LINE).col_iter_mut().enumerate() {
            slice(to).copy_from_slice(&rows.map(|row| row[j]));
        }
    }
    to.get_mut(whole.., ..).copy_from(from.get(whole.., ..));
}
