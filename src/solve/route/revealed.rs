//! The rank-revealing route: pivoted Householder QR of a scaled matrix B, for any finite X. It answers
//! the two questions of the rule for rank: how many singular values are above a cutoff, and whether
//! the others are exactly zero.
//!
//! It costs nd·min(n, d) multiply-adds and a copy of X, and up to as much again near square. With
//! BP = QR and Rᵀ = ZLᵀ, the diagonal of L follows the singular values far more closely than the pivots
//! do (Stewart's QLP decomposition), and the columns of Z follow the right singular vectors. The
//! variant `svd`, and an `rcond`, go on to the SVD of L.

use std::sync::Arc;

use faer::Par;

use super::basis::Basis;
use super::exact::{self, Budget};
use super::span::is_exact;
use crate::solve::SolveError;
use crate::solve::fit::{Lazy, force};
use crate::solve::kernel::{
    Householder, Owned, Qr, View, memory, multiply_each, norm, peak, size, svd,
};
use crate::solve::rank::scaling::Units;
use crate::solve::rank::{Cutoff, ESTIMATE_MARGIN};
use crate::solve::refine::Goal;

/// What is left of a dependent column after k steps, in units of ε√k times the longest column: the
/// rounding of the entries and of the reflections. Elimination stops there. Measured.
const ROUNDINGS: f64 = 1.5;

/// The rows of R in which the largest singular value is looked for.
const LEADING_ROWS: usize = 4;

/// B, which is the tall one of X and Xᵀ, with the columns of X in some units.
pub struct Revealed {
    pub is_tall: bool,
    pub units: Units,
    /// X in those units, if they are unlike and scale the rows of B.
    pub scaled: Option<Owned>,
    pub qr: Qr,
    by_svd: bool,
    /// The largest singular value of B, from below.
    pub largest: f64,
    frobenius: f64,
    /// Of all the pivots.
    basis: Lazy<Arc<Basis>>,
    spectrum: Lazy<Spectrum>,
    pub par: Par,
}

/// BP = QLZᵀ.
pub struct Spectrum {
    /// Z, with Lᵀ for its R.
    pub second: Householder,
    /// The singular values, or their estimates.
    pub values: Vec<f64>,
    /// The right singular vectors of L, if the values are exact.
    pub vectors: Option<Owned>,
}

impl Revealed {
    /// For a finite X that is not zero, whose columns have these `lengths`.
    pub fn new(
        x: View,
        lengths: &[f64],
        units: Units,
        by_svd: bool,
        par: Par,
    ) -> Result<Self, SolveError> {
        let (is_tall, order) = (x.nrows() > x.ncols(), x.nrows().min(x.ncols()));
        let mut lengths = lengths.to_vec();
        multiply_each(&mut lengths, &units.factors);
        let frobenius = norm(&lengths);
        let longest = if is_tall { peak(&lengths) } else { frobenius / (order as f64).sqrt() };
        let (mut scaled, mut factors) = (None, units.factors[..order].to_vec());
        if units.are_unlike && !is_tall {
            memory::ensure(size(x))?;
            scaled.insert(Owned::copy_of(x)).scale_columns(&units.factors);
            factors.fill(1.0);
        }
        let floor = |steps: usize| ROUNDINGS * f64::EPSILON * (steps as f64).sqrt() * longest;
        let a = Goal::orient(scaled.as_ref().map_or(x, Owned::view)).0;
        let qr = Qr::new(a, factors, order, &floor, par)?;
        // A row of R is the product of Bᵀ with a unit vector.
        let row_norm = |i: usize| qr.root.r().get(i, i..).norm_l2();
        let largest = (0..qr.root.steps().min(LEADING_ROWS)).map(row_norm).fold(longest, f64::max);
        let (basis, spectrum) = <_>::default();
        Ok(Self { is_tall, units, scaled, qr, by_svd, largest, frobenius, basis, spectrum, par })
    }

    /// The first `rank` pivots, as columns of B before its columns were scaled.
    pub fn basis(&self, rank: usize) -> Result<Arc<Basis>, SolveError> {
        let make = || Basis::of_pivots(&self.qr, rank).map(Arc::new);
        if rank == self.qr.root.steps() { force(&self.basis, make).cloned() } else { make() }
    }

    pub fn spectrum(&self) -> Result<&Spectrum, SolveError> {
        force(&self.spectrum, || {
            let steps = self.qr.root.steps();
            memory::ensure(steps * (self.qr.factors.len() + steps))?;
            let second = Householder::new(self.qr.root.r_transposed(steps), self.par);
            if !self.by_svd {
                let values = (0..steps).map(|j| second.r()[(j, j)].abs()).collect();
                return Ok(Spectrum { second, values, vectors: None });
            }
            let upper = Owned::copy_of(second.r_transposed(steps).view().transpose());
            let (values, vectors) = svd::values_and_left_vectors(upper);
            Ok(Spectrum { second, values, vectors: Some(vectors) })
        })
    }

    /// The number of singular values above the cutoff.
    pub fn count(&self, cutoff: Cutoff) -> Result<usize, SolveError> {
        let (Qr { root, factors, .. }, steps) = (&self.qr, self.qr.root.steps());
        let clear = ESTIMATE_MARGIN * cutoff.threshold(self.largest, self.frobenius);
        let is_clear = |basis: Arc<Basis>| {
            let mut scaled = (0..steps).map(|j| basis.lengths[j] * factors[root.order[j]]);
            scaled.all(|length| basis.least * length > clear)
        };
        // If the pivots' columns are clearly independent, no more need be known.
        let may_be_clear =
            !self.by_svd && steps > 0 && root.r()[(steps - 1, steps - 1)].abs() > clear;
        if may_be_clear && self.basis(steps).is_ok_and(is_clear) {
            return Ok(steps);
        }
        let values = &self.spectrum()?.values;
        let threshold = cutoff.threshold(peak(values).max(self.largest), self.frobenius);
        Ok(values.iter().filter(|&&value| value > threshold).count())
    }

    /// Whether the exact rank of X is at most `rank`.
    pub fn is_spanned_by(&self, x: View, rank: usize) -> bool {
        let (a, r) =
            (Goal::orient(self.scaled.as_ref().map_or(x, Owned::view)).0, self.qr.root.r());
        // What QR can leave of a column that is exactly dependent, with a wide margin.
        let rounding = (8.0 + (a.nrows() as f64).sqrt()) * f64::EPSILON * self.frobenius;
        if rank == 0 || rank < r.nrows() && r[(rank, rank)].abs() > rounding {
            return false;
        }
        match self.basis(rank) {
            Ok(basis) => is_exact(a, &basis, self.par),
            Err(SolveError::BadlyScaled) => {
                exact::has_rank_within(x, rank, Budget::for_digits(x)) == Some(true)
            }
            Err(_) => exact::has_rank_within(x, rank, Budget::TRIFLING) == Some(true),
        }
    }

    /// The coordinates of vectors on the long side in the columns of Q, or of those on the short side
    /// in the columns of PZ.
    pub fn project(&self, is_long: bool, vectors: View) -> Result<Owned, SolveError> {
        if is_long {
            return Ok(self.qr.project(vectors, self.par));
        }
        let (order, second) = (&self.qr.root.order, &self.spectrum()?.second);
        let mut work = Owned::from_fn(order.len(), vectors.ncols(), |i, j| vectors[(order[i], j)]);
        second.apply(work.view_mut(), true, self.par);
        Ok(Owned::copy_of(work.view().subrows(0, second.steps())))
    }
}
