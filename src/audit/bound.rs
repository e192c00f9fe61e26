//! What a bound is, and what it may see.

use std::fmt;

use serde::Serialize;

use super::AuditError;
use crate::model::Model;

/// All that a bound sees. It cannot reach the distribution or the true risk.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Inputs {
    /// ‖h‖, the Euclidean norm of the fitted model.
    pub norm: f64,
    /// Its dimension.
    pub d: f64,
    /// The number of training examples.
    pub n: f64,
    /// The probability δ with which the bound may fail.
    pub delta: f64,
}

impl Inputs {
    /// The inputs for a fit of norm `norm` to `n` examples of `model`.
    pub fn new(model: &Model, norm: f64, n: u64, delta: f64) -> Self {
        Self { norm, d: model.spectrum().dim() as f64, n: n as f64, delta }
    }
}

impl fmt::Display for Inputs {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { norm, d, n, delta } = self;
        write!(formatter, "norm = {norm:?}, d = {d}, n = {n}, delta = {delta:?}")
    }
}

/// A model-dependent bound ε(h, n, δ) on the excess risk. Any `Fn(Inputs) -> f64` is one.
pub trait Bound: Sync {
    /// ε, which must be positive. It may be infinite.
    fn value(&self, inputs: Inputs) -> f64;
}

impl<F: Fn(Inputs) -> f64 + Sync> Bound for F {
    fn value(&self, inputs: Inputs) -> f64 {
        self(inputs)
    }
}

/// The value of `bound`, or an error if it is NaN or at most 0.
pub(super) fn positive(bound: &dyn Bound, inputs: Inputs) -> Result<f64, AuditError> {
    let value = bound.value(inputs);
    if value > 0.0 { Ok(value) } else { Err(AuditError::NotPositive { value, inputs }) }
}
