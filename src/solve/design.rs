//! The matrix X, and what the caller knows about it.

use std::borrow::Cow;

use faer::MatMut;
use nalgebra::{DMatrix, DMatrixView};

use super::SolveError;
use super::kernel::{Matrix, Owned, View, copy, memory};
use super::rank::Precision;

/// A borrowed n × d matrix X, whose rows are the points.
///
/// It comes from a `DMatrix`, a view of one, or a slice in either memory order. Both orders are
/// fast, and only a view is copied. If your matrix holds one point per column, transpose it:
///
/// ```
/// use leastnorm::solve::{Design, least_norm};
/// use nalgebra::dmatrix;
///
/// let points = dmatrix![2.0, 0.0; 0.0, 4.0; 0.0, 0.0]; // two points in three dimensions
/// let solution = least_norm(Design::from(&points).transpose(), &[1.0, 1.0])?;
/// assert_eq!(solution.theta.as_slice(), [0.5, 0.25, 0.0]);
///
/// let same = Design::from_row_major(&[2.0, 0.0, 0.0, 0.0, 4.0, 0.0], 2, 3);
/// assert_eq!(least_norm(same, &[1.0, 1.0])?, solution);
/// # Ok::<(), leastnorm::solve::SolveError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Design<'a> {
    source: Source<'a>,
    transposed: bool,
    pub(super) precision: Precision,
    pub(super) rcond: Option<f64>,
    pub(super) iteration_limit: usize,
}

/// A column-major matrix.
#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Slice(&'a [f64], usize, usize),
    View(DMatrixView<'a, f64>),
}

impl<'a> From<&'a DMatrix<f64>> for Design<'a> {
    fn from(matrix: &'a DMatrix<f64>) -> Self {
        Self::from_column_major(matrix.as_slice(), matrix.nrows(), matrix.ncols())
    }
}

impl<'a> From<DMatrixView<'a, f64>> for Design<'a> {
    fn from(view: DMatrixView<'a, f64>) -> Self {
        Self::new(Source::View(view))
    }
}

impl<'a> From<&DMatrixView<'a, f64>> for Design<'a> {
    fn from(view: &DMatrixView<'a, f64>) -> Self {
        Self::from(*view)
    }
}

impl<'a> Design<'a> {
    #[inline]
    fn new(source: Source<'a>) -> Self {
        let (precision, rcond) = (Precision::Double, None);
        Self { source, transposed: false, precision, rcond, iteration_limit: usize::MAX }
    }

    /// The matrix whose entries are given column by column, as in Fortran and nalgebra.
    ///
    /// # Panics
    ///
    /// If there are not `rows * columns` entries.
    #[track_caller]
    #[inline]
    pub fn from_column_major(entries: &'a [f64], rows: usize, columns: usize) -> Self {
        assert_eq!(Some(entries.len()), rows.checked_mul(columns), "entries must fill the shape");
        Self::new(Source::Slice(entries, rows, columns))
    }

    /// The matrix whose entries are given row by row, as in C and NumPy.
    ///
    /// # Panics
    ///
    /// If there are not `rows * columns` entries.
    #[track_caller]
    pub fn from_row_major(entries: &'a [f64], rows: usize, columns: usize) -> Self {
        Self::from_column_major(entries, columns, rows).transpose()
    }

    /// The same entries with rows and columns exchanged. Nothing is copied.
    #[must_use]
    #[inline]
    pub fn transpose(self) -> Self {
        Self { transposed: !self.transposed, ..self }
    }

    /// Says how the entries were rounded, which decides what counts as rank.
    ///
    /// ```
    /// use leastnorm::solve::{Design, Precision, least_norm};
    ///
    /// let x = Design::from_row_major(&[1.0, 0.0, 0.0, 1e-16], 2, 2);
    /// assert_eq!(least_norm(x, &[1.0, 1.0])?.rank, Some(1));
    /// assert_eq!(least_norm(x.with_precision(Precision::Exact), &[1.0, 1.0])?.rank, Some(2));
    /// # Ok::<(), leastnorm::solve::SolveError>(())
    /// ```
    #[must_use]
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Replaces the rule for rank by NumPy's: a singular value of X itself, unscaled, counts as
    /// zero if it is at most `rcond` times the largest. It must be below 1, and a negative
    /// value stands for ε. With 0 the rank is the exact one, and θ is never a cut.
    #[must_use]
    pub fn with_rcond(self, rcond: f64) -> Self {
        let rcond = Some(if rcond < 0.0 { f64::EPSILON } else { rcond });
        Self { rcond, ..self }
    }

    /// Lowers the number of iterations after which an iterative variant declines.
    #[must_use]
    pub fn with_iteration_limit(self, iteration_limit: usize) -> Self {
        Self { iteration_limit, ..self }
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        let (rows, columns) = match self.source {
            Source::Slice(_, rows, columns) => (rows, columns),
            Source::View(view) => view.shape(),
        };
        if self.transposed { (columns, rows) } else { (rows, columns) }
    }

    /// The columns, one after another.
    pub(super) fn columns(self) -> Result<Cow<'a, [f64]>, SolveError> {
        if let (Source::Slice(entries, ..), false) = (self.source, self.transposed) {
            return Ok(entries.into());
        }
        let (rows, columns) = self.shape();
        memory::ensure(rows * columns)?;
        let mut entries = vec![0.0; rows * columns];
        copy(
            self.store()?.view(),
            MatMut::from_column_major_slice_mut(&mut entries, rows, columns),
        );
        Ok(entries.into())
    }

    #[inline]
    pub(super) fn store(self) -> Result<Matrix<'a>, SolveError> {
        Ok(match self.source {
            Source::Slice(entries, rows, columns) => {
                let view = View::from_column_major_slice(entries, rows, columns);
                Matrix::Borrowed(if self.transposed { view.transpose() } else { view })
            }
            Source::View(view) => {
                memory::ensure(view.len())?;
                let entry = |i, j| view[if self.transposed { (j, i) } else { (i, j) }];
                Matrix::Owned(Owned::from_fn(self.shape().0, self.shape().1, entry))
            }
        })
    }
}
