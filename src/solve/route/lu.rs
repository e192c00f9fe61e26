//! A square X of full rank: LU factorisation of X with rows of length 1.
//!
//! It costs n³/3 multiply-adds, half of what the Gram matrix and its factor do, and takes a condition
//! number up to about 10¹².

use faer::Par;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};

use crate::solve::SolveError;
use crate::solve::kernel::{
    Extremes, MODERATE, Owned, Triangle, View, add_multiple, gather, irregular_vector, memory,
    misfit, multiply_each, norm, plain_sweep, rescale, scan, scatter, size, threads, vectors_mut,
    zeros,
};
use crate::solve::refine::{Conditioning, Inverse};

/// Below this order the Gram route is as fast. Measured.
pub const LEAST_ORDER: usize = 48;

/// The most that a step may leave of the error in its worst direction. With more, the steps cost as
/// much as a better factorisation.
const SLOWEST: f64 = 0.02;

/// X, factored.
pub struct Lu {
    factors: Owned,
    /// The original index of each row of the factors.
    pivots: Vec<usize>,
    /// One over the length of each row of X.
    row_factors: Vec<f64>,
    pub lengths: Extremes,
    /// One over the least singular value of the scaled X, for each coefficient: a step is measured by
    /// its own norm.
    weights: Vec<f64>,
    contraction: f64,
    pub condition: f64,
}

impl Lu {
    pub fn new(x: View, par: Par) -> Result<Self, SolveError> {
        let (order, lengths) = (x.nrows(), scan::lengths(x.transpose(), par));
        if !lengths.iter().all(|length| MODERATE.contains(length)) {
            return Err(SolveError::BadlyScaled);
        }
        memory::ensure(size(x))?;
        let row_factors = Vec::from_iter(lengths.iter().map(|length| length.recip()));
        let (mut factors, mut pivots) = (Owned::copy_of(x), vec![0; order]);
        factors.scale_rows(&row_factors);
        let sharing = threads::for_work(par, order.pow(3) / 24);
        let scratch = lu_in_place_scratch::<usize, f64>(order, order, sharing, <_>::default());
        let (inverse, memory) = (&mut vec![0; order], &mut MemBuffer::new(scratch));
        let stack = MemStack::new(memory);
        lu_in_place(factors.view_mut(), &mut pivots, inverse, sharing, stack, <_>::default());
        let (lengths, weights) = (Extremes::of(&lengths), Vec::new());
        let lu = Self {
            factors,
            pivots,
            row_factors,
            lengths,
            weights,
            contraction: 1.0,
            condition: 1.0,
        };
        lu.if_contracting(x, par).ok_or(SolveError::IllConditioned)
    }

    /// Finds the least singular direction by inverse iteration, and tests a solve there against X.
    /// A singular X fails that test, whatever rounding has made of its factors.
    fn if_contracting(self, x: View, par: Par) -> Option<Self> {
        let (order, transposed) = (x.nrows(), self.factors.view().transpose());
        let (mut left, mut right) = (Vec::new(), irregular_vector(order));
        for _ in 0..2 {
            Triangle::Lower.divide(transposed, vectors_mut(&mut right, order), par);
            Triangle::UnitUpper.divide(transposed, vectors_mut(&mut right, order), par);
            left = scatter(&right, &self.pivots, order);
            rescale(&mut left, norm(&right).recip());
            right = left.clone();
            self.invert(&mut right, par);
            // No step could contract at this growth.
            (norm(&right) * f64::EPSILON < 1.0).then_some(())?;
        }
        let mut image = misfit(x, &right, &zeros(order), par);
        let smallest = norm(&image) / norm(&right);
        multiply_each(&mut image, &self.row_factors);
        add_multiple(-1.0, &left, &mut image);
        let contraction = Some(norm(&image)).filter(|&share| share <= SLOWEST)?;

        let (mut image, mut largest) = (zeros(order), zeros(order));
        plain_sweep(x, &irregular_vector(order), &mut image, &mut largest, par);
        let condition = self.lengths.greatest.max(norm(&largest) / norm(&image)) / smallest;
        Some(Self { weights: vec![norm(&right); order], contraction, condition, ..self })
    }

    /// Multiplies each of several vectors by the inverse of the scaled X.
    fn invert(&self, vectors: &mut [f64], par: Par) {
        let order = self.pivots.len();
        vectors.chunks_exact_mut(order).for_each(|v| v.copy_from_slice(&gather(v, &self.pivots)));
        Triangle::UnitLower.divide(self.factors.view(), vectors_mut(vectors, order), par);
        Triangle::Upper.divide(self.factors.view(), vectors_mut(vectors, order), par);
    }
}

impl Inverse for Lu {
    fn steps(&self, misfits: &mut [f64], lengths: &mut [f64], par: Par) {
        let order = self.pivots.len();
        rescale(misfits, -1.0);
        misfits.chunks_exact_mut(order).for_each(|misfit| multiply_each(misfit, &self.row_factors));
        self.invert(misfits, par);
        lengths.iter_mut().zip(misfits.chunks_exact(order)).for_each(|(to, step)| *to = norm(step));
    }

    fn conditioning(&self) -> Conditioning<'_> {
        let Self { ref weights, contraction, .. } = *self;
        Conditioning { weights, least: weights[0].recip(), magnification: 1.0, contraction }
    }
}
