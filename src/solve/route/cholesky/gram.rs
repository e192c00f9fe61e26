//! The Gram matrix AᵀA and its Cholesky factor.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::cholesky::llt_pivoting::factor as pivoting;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::traits::RealField;
use faer::{Accum, MatMut, MatRef, Par};

use crate::solve::SolveError;
use crate::solve::kernel::simd::{add_dots, with_simd};
use crate::solve::kernel::{
    MODERATE, Owned, View, add_multiple, column, is_by_column, rescale, slice, threads,
};
use crate::solve::route::Basis;

/// Up to this order, setting up faer's blocked kernels costs more than they save. Measured.
const SMALL_ORDER: usize = 16;

/// Above this order faer's own threading does well, and a triangle per thread would be large.
const LARGE_ORDER: usize = 512;

/// As a pivot, a column counts for this power of its length. A long column outside the basis would
/// have huge coefficients in it.
const FAVOUR: f64 = 0.01;

/// The lower triangle of the Gram matrix of the first `order` columns of A.
pub struct Gram {
    lower: Owned,
    order: usize,
    /// How far rounding can lift a zero eigenvalue, relative to the diagonal: the worst case of the
    /// sums, with a measured margin of 16.
    noise: f64,
}

impl Gram {
    pub fn new(a: View) -> Self {
        let noise = 16.0 * a.nrows().max(256) as f64 * f64::EPSILON;
        Self { lower: Owned::zeros(0, 0), order: 0, noise }
    }

    pub fn lower(&self) -> View<'_> {
        self.lower.view()
    }

    /// Takes in the columns of `a` up to `order`.
    pub fn extend(&mut self, a: View, order: usize, par: Par) {
        let known = self.order;
        let work = a.nrows() * (order - known) * ((order + known) / 2 + threads::STREAMING_COST);
        let par = threads::for_work(par, work);
        let (across, within) = if order > LARGE_ORDER { (Par::Seq, par) } else { (par, Par::Seq) };
        let of_share = |rows: std::ops::Range<usize>| of_rows(a.get(rows, ..order), known, within);
        let mut lower = threads::map_shares(a.nrows(), across, of_share, |mut sum, share| {
            (0..order).for_each(|j| add_multiple(1.0, share.column(j), sum.column_mut(j)));
            sum
        });
        (0..known).for_each(|j| lower.column_mut(j)[..known].copy_from_slice(self.lower.column(j)));
        (self.lower, self.order) = (lower, order);
    }

    /// The columns `kept`, or all if that is empty, if they are independent.
    #[inline]
    pub fn basis(&self, kept: Vec<usize>, par: Par) -> Result<Basis, SolveError> {
        let mut factor = match kept.len() {
            0 => Owned::copy_of(self.lower()),
            rank => Owned::from_fn(rank, rank, |i, j| self.lower.column(kept[j])[kept[i]]),
        };
        let lengths = Vec::from_iter((0..factor.rows).map(|j| factor.column(j)[j].sqrt()));
        // If they are moderate, every entry of those columns is finite.
        if !lengths.iter().all(|length| MODERATE.contains(length)) {
            return Err(SolveError::BadlyScaled);
        }
        let is_done = match factor.rows <= SMALL_ORDER {
            true => small_cholesky(factor.view_mut()),
            false => cholesky(factor.view_mut(), par),
        };
        let basis =
            is_done.and_then(|()| self.if_clear(Basis::new(factor, lengths, kept, self.order)));
        basis.ok_or(SolveError::IllConditioned)
    }

    /// A basis by pivoting, if it leaves out no more than `spare` columns. Their lengths are moderate.
    pub fn pivoted(&self, spare: usize, par: Par) -> Option<Basis> {
        let (count, length) = (self.order, |j: usize| self.lower.column(j)[j].sqrt());
        let longest = (0..count).map(length).fold(0.0, f64::max);
        let units =
            Vec::from_iter((0..count).map(|j| (length(j) / longest).powf(FAVOUR) / length(j)));
        let mut scaled = Owned::copy_of(self.lower());
        scaled.scale_rows(&units);
        scaled.scale_columns(&units);
        let (mut order, par) = (vec![0; count], threads::for_work(par, count.pow(3) / 64));
        let scratch = pivoting::cholesky_in_place_scratch::<usize, f64>(count, par, <_>::default());
        let (inverse, memory) = (&mut vec![0; count], &mut MemBuffer::new(scratch));
        let stack = MemStack::new(memory);
        let found = pivoting::cholesky_in_place(
            scaled.view_mut(),
            &mut order,
            inverse,
            par,
            stack,
            <_>::default(),
        );
        let rank = (0..found.ok()?.0.rank)
            .take_while(|&j| scaled.column(j)[j].powi(2) > self.noise)
            .count();
        (rank >= count.saturating_sub(spare).max(1)).then_some(())?;
        let entry = |i: usize, j| if i < j { 0.0 } else { scaled.column(j)[i] / units[order[i]] };
        let (factor, lengths) =
            (Owned::from_fn(count, rank, entry), order.iter().map(|&j| length(j)).collect());
        self.if_clear(Basis::new(factor, lengths, order, count))
    }

    fn if_clear(&self, basis: Basis) -> Option<Basis> {
        (basis.least.powi(2) >= self.noise).then(|| basis.of_gram(f64::EPSILON))
    }
}

/// Factors a lower triangle in place.
pub fn cholesky<T: RealField>(lower: MatMut<T>, par: Par) -> Option<()> {
    let order = lower.nrows();
    let par = threads::for_work(par, order.pow(3) / 64);
    let mut memory = MemBuffer::new(cholesky_in_place_scratch::<T>(order, par, <_>::default()));
    cholesky_in_place(lower, <_>::default(), par, MemStack::new(&mut memory), <_>::default())
        .ok()
        .map(drop)
}

fn small_cholesky(lower: MatMut<f64>) -> Option<()> {
    let mut columns = lower.col_iter_mut().map(slice);
    let mut columns: [&mut [f64]; SMALL_ORDER] =
        std::array::from_fn(|_| columns.next().unwrap_or_default());
    for j in 0..columns[0].len() {
        let (column, later) = columns[j..].split_first_mut()?;
        // The update needs only the reciprocal, so the square root is off the critical path.
        let reciprocal = (column[j] > 0.0).then(|| column[j].recip())?;
        for (k, later) in (j + 1..column.len()).zip(later) {
            add_multiple(-column[k] * reciprocal, &column[k..], &mut later[k..]);
        }
        rescale(&mut column[j..], reciprocal.sqrt());
    }
    Some(())
}

/// Adds AᵀA to a lower triangle, from row `known` down.
pub fn add_gram<T: RealField>(lower: MatMut<T>, a: MatRef<T>, known: usize, par: Par) {
    use BlockStructure::{Rectangular, TriangularLower};
    let (_, _, beside, corner) = lower.split_at_mut(known, known);
    let (old, new) = a.split_at_col(known);
    for (to, shape, right) in [(beside, Rectangular, old), (corner, TriangularLower, new)] {
        let (left, one) = (new.transpose(), T::one_impl());
        triangular::matmul(to, shape, Accum::Add, left, Rectangular, right, Rectangular, one, par);
    }
}

fn of_rows(a: View, known: usize, par: Par) -> Owned {
    let mut lower = Owned::zeros(a.ncols(), a.ncols());
    let is_small = a.ncols() <= SMALL_ORDER && is_by_column(a);
    let height = match (is_by_column(a), is_small) {
        // faer blocks such input well by itself.
        (true, false) => a.nrows(),
        (true, true) => 2 * threads::CACHED_ROWS,
        (false, _) => par.degree() * threads::CACHED_ROWS,
    };
    for block in threads::blocks(0..a.nrows(), height).map(|rows| a.get(rows, ..)) {
        if !is_small {
            add_gram(lower.view_mut(), block, known, par);
            continue;
        }
        with_simd!(simd => for j in 0..a.ncols() {
            let sums = [&mut lower.column_mut(j)[j..], &mut []];
            add_dots::<_, false>(simd, block.get(.., j..), [column(block, j), &[]], sums);
        });
    }
    lower
}
