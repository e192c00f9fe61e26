//! A borrowed matrix in either memory order.

use std::ops::Range;

use faer::MatRef;
use nalgebra::DMatrix;

use super::kernel::Lines;

/// A zero-copy view of the n × d matrix X, whose rows are the points.
///
/// Both memory orders are fast. If your matrix holds one point per column, transpose the view:
///
/// ```
/// use leastnorm::solve::{Design, least_norm};
/// use nalgebra::dmatrix;
///
/// let points = dmatrix![2.0, 0.0; 0.0, 4.0; 0.0, 0.0]; // two points in three dimensions
/// let solution = least_norm(Design::from(&points).transpose(), &[1.0, 1.0])?;
/// assert_eq!(solution.theta.as_slice(), [0.5, 0.25, 0.0]);
/// # Ok::<(), leastnorm::solve::SolveError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Design<'a> {
    pub(super) entries: &'a [f64],
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) row_major: bool,
}

impl<'a> From<&'a DMatrix<f64>> for Design<'a> {
    fn from(matrix: &'a DMatrix<f64>) -> Self {
        let (rows, columns) = matrix.shape();
        Self { entries: matrix.as_slice(), rows, columns, row_major: false }
    }
}

impl<'a> Design<'a> {
    /// The same entries with rows and columns exchanged. Nothing is copied.
    #[must_use]
    pub fn transpose(self) -> Self {
        Self { rows: self.columns, columns: self.rows, row_major: !self.row_major, ..self }
    }

    pub(super) fn view(self) -> MatRef<'a, f64> {
        if self.row_major {
            MatRef::from_row_major_slice(self.entries, self.rows, self.columns)
        } else {
            MatRef::from_column_major_slice(self.entries, self.rows, self.columns)
        }
    }

    /// A block of rows, as the slices that are contiguous in memory.
    #[inline(always)]
    pub(super) fn lines(self, rows: Range<usize>) -> Lines<'a> {
        let (start, count, length, stride) = match self.row_major {
            true => (rows.start * self.columns, rows.len(), self.columns, self.columns),
            false => (rows.start, self.columns, rows.len(), self.rows),
        };
        Lines { entries: &self.entries[start..], count, length, stride }
    }

    /// Fills `target` from column `column`, starting at row `first`.
    pub(super) fn copy_column(self, column: usize, first: usize, target: &mut [f64]) {
        if self.row_major {
            let rows = self.entries[first * self.columns..].chunks_exact(self.columns);
            target.iter_mut().zip(rows).for_each(|(entry, row)| *entry = row[column]);
        } else {
            target.copy_from_slice(&self.entries[column * self.rows + first..][..target.len()]);
        }
    }

    /// The row and column of `entries[index]`.
    pub(super) fn position(self, index: usize) -> (usize, usize) {
        if self.row_major {
            (index / self.columns, index % self.columns)
        } else {
            (index % self.rows, index / self.rows)
        }
    }
}
