//! Independent columns C of a matrix A, with a triangular factor L of their Gram matrix.
//!
//! A step of refinement is −(LLᵀ)⁻¹ times the gradient. It shrinks the error by about κε if L comes
//! from QR, and by κ²ε if it comes from the Gram matrix, where κ is the condition number of the
//! columns once each has length 1. Its length is that of its image under A.

use std::f64::consts::E;

use faer::Par;

use crate::solve::SolveError;
use crate::solve::kernel::{
    Extremes, Owned, Qr, SHORT, View, divide_by_gram, gather, least_singular_value, memory, norm,
    rescale, scan, scatter, zeros,
};
use crate::solve::refine::{Conditioning, Inverse, PLAIN_GROWTH};

/// Above this determinant of the scaled Gram matrix, its pivots are within a factor of 4 of its
/// eigenvalues, and will do for the condition estimate. That follows from λ_min ≥ det/e.
const NEARLY_ORTHOGONAL: f64 = 0.15;

/// Up to this ratio of the columns' norms, one estimate serves with and without scaling.
const SIMILAR_NORMS: f64 = 4.0;

/// How far `smallest` may be too high. Measured.
const SMALLEST_MARGIN: f64 = 4.0;

/// The matrix is not held, so that it can be borrowed.
pub struct Basis {
    /// The indices in A of the columns of C, and then of any that depend on them. It is empty if C is A.
    pub order: Vec<usize>,
    /// In that order: L, and below it the coordinates of the dependent columns.
    pub factor: Owned,
    /// In that order, the norms of the columns.
    pub lengths: Vec<f64>,
    /// For each column of A its norm, or zero if it is not in C.
    weights: Vec<f64>,
    /// Of the norms in C.
    pub extremes: Extremes,
    /// The least singular value of C once each column has length 1: an estimate, or a bound from below.
    pub least: f64,
    /// That of C as it stands, estimated from above.
    pub smallest: f64,
    pub contraction: f64,
}

impl Basis {
    /// For a factor from QR, of a matrix with so many `columns`.
    #[inline]
    pub fn new(factor: Owned, lengths: Vec<f64>, order: Vec<usize>, columns: usize) -> Self {
        let (rank, norms) = (factor.columns, &lengths[..factor.columns]);
        let (lower, extremes) = (factor.view().subrows(0, rank), Extremes::of(norms));
        let pivots = || (0..rank).map(|j| factor.column(j)[j].abs());
        let volume: f64 = pivots().zip(norms).map(|(pivot, norm)| pivot / norm).product();
        // With a unit diagonal, the least eigenvalue is at least the determinant over e.
        let bound = volume / E.sqrt();
        let (least, smallest) = if volume * volume >= NEARLY_ORTHOGONAL {
            (bound, pivots().fold(f64::INFINITY, f64::min))
        } else if bound * bound * PLAIN_GROWTH >= 1.0 {
            // One step of inverse iteration, started at the least pivot.
            let start =
                pivots().enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |it| it.0);
            let (mut v, mut half) = (scatter(&[1.0], &[start], rank), [0.0]);
            divide_by_gram(lower, &mut v, &mut half, Par::Seq);
            (bound, half[0] / norm(&v))
        } else if extremes.ratio() <= SIMILAR_NORMS {
            let least = least_singular_value(lower, norms);
            (least, least * (extremes.least * extremes.greatest).sqrt())
        } else {
            (least_singular_value(lower, norms), least_singular_value(lower, &[]))
        };
        let weights =
            if order.is_empty() { norms.to_vec() } else { scatter(norms, &order, columns) };
        let contraction = f64::EPSILON / least;
        Self { order, factor, lengths, weights, extremes, least, smallest, contraction }
    }

    /// The same for a Cholesky factor of the Gram matrix, in arithmetic with this `epsilon`.
    pub fn of_gram(self, epsilon: f64) -> Self {
        // `least` may be a bound that is far too low, and `smallest` is never that.
        let least = self.least.max(self.smallest / self.extremes.greatest);
        Self { contraction: epsilon / (least * least), ..self }
    }

    /// The first `rank` pivots, unless double precision cannot solve on them.
    pub fn of_pivots(qr: &Qr, rank: usize) -> Result<Self, SolveError> {
        let order = qr.root.order.clone();
        if qr.root.steps() < rank {
            return Err(SolveError::IllConditioned);
        }
        memory::ensure(order.len() * rank)?;
        let mut factor = qr.root.r_transposed(rank);
        factor.scale_rows(&Vec::from_iter(order.iter().map(|&j| qr.factors[j].recip())));
        let lengths = scan::lengths(factor.view().transpose(), Par::Seq);
        let basis = Self::new(factor, lengths, order, qr.factors.len());
        // A short step shows a small error only if the least singular value stands clear of the rounding
        // of QR. That is a few ε, and grows as the root of the length. Measured.
        let rounding = (4.0 + (qr.rows as f64).sqrt() / 2.0) * f64::EPSILON;
        if !basis.extremes.are_moderate() {
            return Err(SolveError::BadlyScaled);
        }
        (basis.least >= rounding).then_some(basis).ok_or(SolveError::IllConditioned)
    }

    pub fn rank(&self) -> usize {
        self.factor.columns
    }

    pub fn lower(&self) -> View<'_> {
        self.factor.view().subrows(0, self.rank())
    }

    /// Estimates the largest singular value from below. A direction that many columns share shows in
    /// one column of the factor. In a short one, the longest column of A is within a factor of 3.
    pub fn largest(&self) -> f64 {
        let shared = 0..if self.lengths.len() <= SHORT { 0 } else { self.rank() };
        let images = shared.map(|j| norm(&self.factor.column(j)[j..]));
        images.fold(Extremes::of(&self.lengths).greatest, f64::max)
    }
}

impl Inverse for Basis {
    fn steps(&self, gradients: &mut [f64], lengths: &mut [f64], par: Par) {
        let (rank, columns) = (self.rank(), self.weights.len());
        rescale(gradients, -1.0);
        if self.order.is_empty() {
            return divide_by_gram(self.lower(), gradients, lengths, par);
        }
        let mut packed = zeros(gradients.len() / columns * rank);
        for (to, gradient) in packed.chunks_exact_mut(rank).zip(gradients.chunks_exact(columns)) {
            to.copy_from_slice(&gather(gradient, &self.order[..rank]));
        }
        divide_by_gram(self.lower(), &mut packed, lengths, par);
        for (to, step) in gradients.chunks_exact_mut(columns).zip(packed.chunks_exact(rank)) {
            to.copy_from_slice(&scatter(step, &self.order, columns));
        }
    }

    fn conditioning(&self) -> Conditioning<'_> {
        let Self { ref weights, least, contraction, .. } = *self;
        let smallest = f64::max(least * self.extremes.least, self.smallest / SMALLEST_MARGIN);
        Conditioning { weights, least, magnification: smallest.recip(), contraction }
    }
}
