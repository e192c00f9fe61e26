//! How the other columns of a matrix A depend on a basis C: they are CW, so A = CSᵀ with S = [I W]ᵀ.
//!
//! W from the factorisation is off by κε or κ²ε, and unlike units magnify that. Where it would show
//! in θ, W is refined, at the cost of a solve in double-double for each such column.

use faer::Par;

use super::basis::Basis;
use super::cholesky;
use super::exact::{self, Budget};
use crate::solve::SolveError;
use crate::solve::certificate::{ACCURACY, LOOSE_ACCURACY, distance};
use crate::solve::kernel::{
    Owned, POWER_STEPS, Qr, Triangle, View, add_multiple, divide_by_gram, gather, irregular_number,
    irregular_vector, memory, misfit, negated, norm, peak, plain_sweep, precise_misfit, rescale,
    scan, scatter, threads, vectors, weighted_norm, zeros,
};
use crate::solve::rank::scaling::Units;
use crate::solve::refine::{Aim, Goal, Inverse, Refinement};

/// A column of W that may be off by more than this is refined.
const CLOSE_ENOUGH: f64 = ACCURACY / 16.0;

/// The share of an exact dependence's residual that rounding can put outside the basis, however ill
/// conditioned that is. A rounded dependence leaves much more there.
const LARGEST_STRAY: f64 = 0.01;

/// The error of a dependence's coefficients can hide a flaw that is ε times as large. So they are
/// corrected until it is within this many roundings.
const FEW_ROUNDINGS: f64 = 100.0;

/// S, factored.
pub struct Span {
    transposed: Owned,
    pub basis: Basis,
    /// How far the errors of W may have turned its range.
    pub angle: f64,
}

impl Span {
    pub fn new(a: View, basis: &Basis, par: Par) -> Result<Self, SolveError> {
        let (Basis { order, lengths, .. }, rank) = (basis, basis.rank());
        let (kept, dependent) = order.split_at(rank);
        memory::ensure(2 * a.ncols() * rank)?;
        let mut w = Owned::copy_of(basis.factor.view().get(rank.., ..).transpose());
        Triangle::Upper.divide(basis.lower().transpose(), w.view_mut(), par);

        // The factorisation disturbs each term of a dependence in proportion to its size.
        let mut errors = Vec::from_iter((0..dependent.len()).map(|j| {
            let terms = lengths[rank + j] + weighted_norm(w.column(j), lengths);
            basis.contraction * basis.least * terms / basis.smallest
        }));
        let rough = Vec::from_iter((0..dependent.len()).filter(|&j| errors[j] > CLOSE_ENOUGH));
        // A sweep over a wide A would be mostly wasted on its other columns.
        let apart = (!rough.is_empty() && a.ncols() > 2 * rank).then(|| {
            let (lower, lengths) = (Owned::copy_of(basis.lower()), lengths[..rank].to_vec());
            (Owned::select(a, kept), Basis::new(lower, lengths, Vec::new(), rank))
        });
        let (c, inverse) = apart.as_ref().map_or((a, basis), |(c, basis)| (c.view(), basis));
        let (across, within) = threads::across_or_within(rough.len(), par);
        let work = rough.len() * a.nrows() * rank * threads::STREAMING_COST;
        let refined = threads::map(rough.clone(), threads::for_work(across, work), |j| {
            let column = Vec::from_iter(a.col(dependent[j]).iter().copied());
            let refinement = Refinement { a: c, goal: Goal::LeastSquares, inverse };
            let found = refinement.run(&column, Aim::Coefficients, within).remove(0)?;
            // Dummy variables give coefficients such as ±1, which leave no error at all.
            let is_exact = peak(&precise_misfit(c, found.theta.as_slice(), &column, within)) == 0.0;
            Ok((if is_exact { 0.0 } else { distance(&found) }, Vec::from(found.theta.data)))
        });
        for (j, refined) in rough.into_iter().zip(refined) {
            let (error, found) = refined?;
            let found = if apart.is_some() { found } else { gather(&found, kept) };
            w.column_mut(j).copy_from_slice(&found);
            errors[j] = error;
        }

        let mut transposed = Owned::zeros(rank, a.ncols());
        kept.iter().enumerate().for_each(|(at, &j)| transposed.column_mut(j)[at] = 1.0);
        for (at, &j) in dependent.iter().enumerate() {
            transposed.column_mut(j).copy_from_slice(w.column(at));
        }
        let s = transposed.view().transpose();
        let basis = cholesky::all_columns(s, par).or_else(|_| match s.is_all_finite() {
            true => pivots(s, Units::own(&scan::lengths(s, par)), rank, par),
            false => Err(SolveError::IllConditioned),
        })?;
        Ok(Self { transposed, angle: peak(&errors) / basis.smallest, basis })
    }

    pub fn matrix(&self) -> View<'_> {
        self.transposed.view().transpose()
    }

    /// Estimates ‖A⁺‖ from below, by multiplying by A⁺ and its transpose in turn. The vector is held as
    /// coefficients, but is started and measured as the vector that they stand for: among the
    /// coefficients of a graded matrix, the direction sought can be too faint to grow.
    pub fn inverse_norm(&self, of_a: &Basis) -> f64 {
        let start = irregular_vector(of_a.rank());
        let mut v = misfit(of_a.lower(), &start, &zeros(start.len()), Par::Seq);
        let mut growth = [0.0];
        for _ in 0..POWER_STEPS {
            divide_by_gram(of_a.lower(), &mut v, &mut growth, Par::Seq);
            rescale(&mut v, growth[0].recip());
            self.basis.steps(&mut v, &mut growth, Par::Seq);
            rescale(&mut v, growth[0].recip());
        }
        growth[0]
    }
}

/// The first `rank` pivots of A, with its columns in these units.
pub fn pivots(a: View, units: Units, rank: usize, par: Par) -> Result<Basis, SolveError> {
    Basis::of_pivots(&Qr::new(a, units.factors, rank, &|_| 0.0, par)?, rank)
}

/// Whether the basis spans the other columns of A: exactly if that is cheap to tell, and otherwise to
/// the precision of double-double.
///
/// One irregular combination of those columns stands for all. If the dependence is exact, then what
/// its rounded coefficients leave over is itself a combination of the basis.
pub fn is_exact(a: View, basis: &Basis, par: Par) -> bool {
    let (Basis { order, lengths, .. }, rank) = (basis, basis.rank());
    if let Some(is_exact) = exact::has_rank_within(a, rank, Budget::TRIFLING) {
        return is_exact;
    }
    let weight = |j: usize| {
        irregular_number(j) / if lengths[j] > 0.0 { lengths[j] } else { basis.extremes.least }
    };
    let weights = Vec::from_iter((rank..order.len()).map(weight));
    let below = basis.factor.view().get(rank.., ..).transpose();
    let mut fit = Owned::product(below, vectors(&weights, weights.len()), Par::Seq);
    Triangle::Upper.divide(basis.lower().transpose(), fit.view_mut(), Par::Seq);
    let null = [negated(fit.column(0)), weights].concat();
    let unit = f64::EPSILON * weighted_norm(&null, lengths);
    let mut null = scatter(&null, order, a.ncols());

    let rounding = (8.0 + (a.nrows() as f64).sqrt()) * (order.len() as f64).sqrt() * f64::EPSILON;
    let refinement = Refinement { a, goal: Goal::LeastSquares, inverse: basis };
    let (floor, mut previous) = (rounding * unit, f64::INFINITY);
    loop {
        let mut residual = precise_misfit(a, &null, &zeros(a.nrows()), par);
        let (length, mut gradient, mut inside) = (norm(&residual), zeros(a.ncols()), [0.0]);
        // Most of a rounded dependence's residual is outside, which the first step shows.
        plain_sweep(a, &[], &mut residual, &mut gradient, par);
        basis.steps(&mut gradient, &mut inside, par);
        if length <= floor || inside[0] < (1.0 - LARGEST_STRAY) * length - floor {
            return length <= floor;
        }
        let Ok(fit) = refinement.solve(&residual, LOOSE_ACCURACY, par).remove(0) else {
            return false;
        };
        let size = weighted_norm(fit.theta.as_slice(), basis.conditioning().weights);
        let left = norm(&misfit(a, fit.theta.as_slice(), &residual, par));
        let is_inside = left <= f64::min(rounding * size, LARGEST_STRAY * length) + floor;
        if !is_inside || size <= FEW_ROUNDINGS * unit || size > previous / 2.0 {
            return is_inside;
        }
        add_multiple(-1.0, fit.theta.as_slice(), &mut null);
        previous = size;
    }
}
