//! Learning rules to use as subjects, and what they do on singletons.

use nalgebra::{DMatrix, DVector};

use crate::harness::{Check, Failure};
use crate::model::Sample;
use crate::solve::Solver;

pub type Fit = fn(&Sample) -> Check<DVector<f64>>;

pub fn least_norm(sample: &Sample) -> Check<DVector<f64>> {
    Ok(sample.interpolant(Solver::Auto)?)
}

/// Ridge regression with a penalty of 10.
pub fn ridge(sample: &Sample) -> Check<DVector<f64>> {
    let points = sample.points();
    let gram = points.tr_mul(points) + DMatrix::identity(sample.len(), sample.len()) * 10.0;
    let factor = gram.cholesky().ok_or(Failure::Broken("the ridge system is singular".into()))?;
    Ok(points * factor.solve(&DVector::from_column_slice(sample.labels())))
}

pub fn predict(theta: &DVector<f64>, point: &[f64]) -> f64 {
    theta.iter().zip(point).map(|(weight, x)| weight * x).sum()
}

/// The points of `sample` whose count passes `keep`, with their mean labels.
pub fn seen(sample: &Sample, keep: impl Fn(usize) -> bool) -> Vec<(Vec<f64>, f64)> {
    let compression = sample.compress();
    let counted = compression.sample.examples().zip(&compression.counts);
    counted.filter(|(_, count)| keep(**count)).map(|((x, y), _)| (x.to_vec(), y)).collect()
}
