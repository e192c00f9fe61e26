//! Learning rules to use as subjects.

use nalgebra::{DMatrix, DVector};

use super::noted::note;
use crate::harness::{Check, CheckFailure};
use crate::model::{CompressedSample, Sample};
use crate::solve::{SolveError, Solver};

/// Small beside the squared length of a point, which is about 1 in the twins' cases.
const RIDGE_PENALTY: f64 = 1e-4;
/// A stable solver misses a label by a few ε·‖θ‖·‖x‖, however ill-conditioned the sample is.
const MISFIT: f64 = 1e-9;

pub type Fit = fn(&Sample) -> Check<DVector<f64>>;

/// Every solver gives one answer, on S and on C(S), so only a note shows which was put to which.
pub fn solved(sample: &Sample, solver: Solver) -> Result<DVector<f64>, SolveError> {
    note(solver.name(), sample.len() as f64);
    sample.interpolant(solver)
}

pub fn least_norm(sample: &Sample) -> Check<DVector<f64>> {
    Ok(solved(sample, Solver::Auto)?)
}

/// Ridge regression that almost interpolates.
pub fn ridge(sample: &Sample) -> Check<DVector<f64>> {
    let points = sample.points();
    let gram =
        points.tr_mul(points) + DMatrix::identity(sample.len(), sample.len()) * RIDGE_PENALTY;
    let factor = gram
        .cholesky()
        .ok_or_else(|| CheckFailure::Broken("the ridge system is singular".into()))?;
    Ok(points * factor.solve(&DVector::from_column_slice(sample.labels())))
}

pub fn predict(theta: &DVector<f64>, point: &[f64]) -> f64 {
    theta.as_slice().iter().zip(point).map(|(weight, x)| weight * x).sum()
}

/// How far rounding may leave the prediction of `theta` from a label that it interpolates.
pub fn misfit_tolerance(sample: &Sample, theta: &DVector<f64>) -> f64 {
    MISFIT * theta.norm() * sample.points().norm()
}

/// The examples that were seen exactly once.
pub fn singletons(compression: &CompressedSample) -> impl Iterator<Item = (&[f64], f64)> {
    let counted = compression.sample.examples().zip(&compression.counts);
    counted.filter(|(_, count)| **count == 1).map(|(example, _)| example)
}
