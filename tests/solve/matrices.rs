//! Random matrices of chosen rank and condition. The benchmarks use them too.

use nalgebra::{DMatrix, DVector};
use rand::Rng;
use rand_distr::{Distribution, StandardNormal};

pub fn gaussian(rows: usize, columns: usize, rng: &mut impl Rng) -> DMatrix<f64> {
    DMatrix::from_fn(rows, columns, |_, _| StandardNormal.sample(rng))
}

pub fn gaussian_vector(length: usize, rng: &mut impl Rng) -> DVector<f64> {
    gaussian(length, 1, rng).column(0).into()
}

/// X = U·diag(σ)·Vᵀ, with σ falling geometrically from 1 to 1/condition.
pub struct Factors {
    pub u: DMatrix<f64>,
    pub sigma: DVector<f64>,
    pub v: DMatrix<f64>,
}

impl Factors {
    pub fn new((n, d): (usize, usize), rank: usize, condition: f64, rng: &mut impl Rng) -> Self {
        let steps = rank.max(2) as f64 - 1.0;
        let sigma = DVector::from_fn(rank, |i, _| condition.powf(-(i as f64) / steps));
        Self { u: gaussian(n, rank, rng).qr().q(), sigma, v: gaussian(d, rank, rng).qr().q() }
    }

    pub fn matrix(&self) -> DMatrix<f64> {
        &self.u * DMatrix::from_diagonal(&self.sigma) * self.v.transpose()
    }

    /// X⁺y, from the factors.
    pub fn solution(&self, y: &DVector<f64>) -> DVector<f64> {
        &self.v * self.u.tr_mul(y).component_div(&self.sigma)
    }
}
