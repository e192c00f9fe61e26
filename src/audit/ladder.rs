//! An audit: the same tests on a ladder of sample sizes, at one error rate.

use serde::Serialize;

use super::rung::{Auditor, LIMITS_PER_RUNG};
use super::{Bound, Inputs, Ratio, Rung, Validity};
use crate::model::{MAX_N, ModelError, Parameters};
use crate::seed::Seed;
use crate::simulate::SimulateError;

/// Why an audit could not run.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum AuditError {
    #[error("delta is {0:?}; choose one strictly between 0 and 1")]
    Delta(f64),
    #[error("a bound must be positive in double precision, but this one is {value:?} at {inputs}")]
    NotPositive { value: f64, inputs: Inputs },
    #[error(
        "the model is too costly to simulate at every n from 10 up; give it a positive tail with \
         more dimensions than there are points"
    )]
    NoRung,
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Simulate(#[from] SimulateError),
}

/// The verdict of each adversary over the whole ladder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Verdicts {
    /// The paper's adversary Q_n, at any of the c tried.
    pub q: Validity,
    /// The mixture adversary, which is not in the paper.
    pub mixture: Validity,
}

/// The findings of an audit.
#[derive(Clone, Debug, Serialize)]
pub struct Audit {
    /// The seed that reproduces it.
    pub seed: Seed,
    /// The δ at which the bound was evaluated.
    pub delta: f64,
    /// The probability that any of its confidence limits is wrong.
    pub error_rate: f64,
    /// Whether the bound was refuted.
    pub validity: Verdicts,
    /// Whether ε exceeds σ² ln 2 / 8 in at least half of the trials on P_n at the largest n.
    pub loose: bool,
    /// The worst ε(h, n₂)/ε(h, n₁) found with n₂/2 ≤ n₁ ≤ n₂.
    pub antimonotonic_ratio: f64,
    /// Where it was found.
    pub antimonotonic_witness: Ratio,
    /// The findings at each n that could be simulated, ascending. Never empty.
    pub rungs: Vec<Rung>,
}

impl Audit {
    /// The probability that an audit refutes a valid bound, or reports any wrong limit.
    pub const ERROR_RATE: f64 = 1e-10;
    /// The trials of each law at each n.
    pub const TRIALS: u64 = 10_000;
    /// A bound is not evaluated on fewer examples, where many sound formulas are undefined. Such a
    /// sample never counts against it.
    pub const SMALLEST_SAMPLE: u64 = 5;

    /// The sample sizes: 10, 30, 100, 300, …, 10⁹.
    pub fn ladder() -> impl Iterator<Item = u64> + Clone {
        (1..=9).flat_map(|power| [1, 3].map(|lead| lead * 10u64.pow(power))).filter(|&n| n <= MAX_N)
    }

    /// Audits `bound` on the models that `parameters` give. `progress` is called after each n.
    ///
    /// An n is left out if its dimension is too small for the head, or if it would need the
    /// literal engine on more than a tiny design.
    ///
    /// # Errors
    /// If δ or the model is out of range, or the bound is NaN or at most 0 anywhere it is tried.
    pub fn run(
        bound: &dyn Bound,
        parameters: &Parameters,
        delta: f64,
        seed: Seed,
        progress: &dyn Fn(),
    ) -> Result<Self, AuditError> {
        if !(delta > 0.0 && delta < 1.0) {
            return Err(AuditError::Delta(delta));
        }
        // The dimension only grows with n, so what is wrong at the top is wrong everywhere.
        parameters.at(MAX_N)?;
        let level = Self::ERROR_RATE / (Self::ladder().count() * LIMITS_PER_RUNG) as f64;
        let auditor = Auditor { bound, delta, seed, level };
        let mut rungs = Vec::new();
        for n in Self::ladder() {
            if let Ok(model) = parameters.at(n) {
                rungs.extend(auditor.rung(&model)?);
            }
            progress();
        }
        let top = rungs.last().ok_or(AuditError::NoRung)?;
        let on_q = rungs.iter().flat_map(|rung| &rung.q).map(|attack| attack.verdict);
        let on_mixture = rungs.iter().map(|rung| rung.mixture.verdict);
        let witness = rungs.iter().map(|rung| rung.ratio).fold(top.ratio, Ratio::max);
        Ok(Self {
            seed,
            delta,
            error_rate: Self::ERROR_RATE,
            validity: Verdicts {
                q: on_q.fold(Validity::Inconclusive, Ord::max),
                mixture: on_mixture.fold(Validity::Inconclusive, Ord::max),
            },
            loose: top.looseness.above_floor >= 0.5,
            antimonotonic_ratio: witness.value,
            antimonotonic_witness: witness,
            rungs,
        })
    }

    /// Whether either adversary refuted the bound.
    pub fn refuted(&self) -> bool {
        self.validity.q.max(self.validity.mixture) == Validity::Refuted
    }
}
