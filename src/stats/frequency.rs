//! Tests and confidence limits for a probability, by the Chernoff bound in its KL form.

use serde::Serialize;

use super::{ErrorRates, Test, boundary};

/// A side of a reference value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Smaller than the reference.
    Below,
    /// Larger than the reference.
    Above,
}

/// How often an event happened in independent trials. Collect it from an iterator of `bool`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Frequency {
    /// The trials in which it happened.
    pub hits: u64,
    /// All the trials.
    pub trials: u64,
}

impl Frequency {
    /// The fraction of hits.
    pub fn rate(self) -> f64 {
        self.hits as f64 / self.trials as f64
    }

    /// Rejects if the probability is shown to lie on `side` of `reference`. The statistic is the
    /// distance by which the rate lies on that side.
    pub fn beyond(self, side: Side, reference: f64, level: f64) -> Test {
        let plausible = |rate| self.plausible(rate, reference, level);
        let (end, sign) = side.end_and_sign();
        // Where even the end is plausible no outcome can reject.
        let critical = boundary(reference, end, plausible);
        Test {
            statistic: sign * (self.rate() - reference),
            threshold: sign * (critical - reference),
        }
    }

    /// The confidence limit on `side` of the rate: wrong with probability at most `level`.
    pub fn limit(self, side: Side, level: f64) -> f64 {
        let plausible = |probability| self.plausible(self.rate(), probability, level);
        boundary(self.rate(), side.end_and_sign().0, plausible)
    }

    fn plausible(self, rate: f64, probability: f64, level: f64) -> bool {
        self.trials as f64 * divergence(rate, probability) <= -level.ln()
    }
}

impl FromIterator<bool> for Frequency {
    fn from_iter<I: IntoIterator<Item = bool>>(events: I) -> Self {
        events.into_iter().fold(Self::default(), |so_far, hit| Self {
            hits: so_far.hits + u64::from(hit),
            trials: so_far.trials + 1,
        })
    }
}

impl Side {
    fn end_and_sign(self) -> (f64, f64) {
        match self {
            Self::Below => (0.0, -1.0),
            Self::Above => (1.0, 1.0),
        }
    }
}

/// The trials with which [`Frequency::beyond`] detects a probability that lies `gap` or more on
/// `side` of `reference`. They are `u64::MAX` if the gap is too fine to be planned.
pub fn frequency_draws(side: Side, reference: f64, gap: f64, rates: ErrorRates) -> u64 {
    // Away from 0 and 1 both divergences are finite, and the plan only gets more cautious.
    let inner = |probability: f64| probability.clamp(1e-12, 1.0 - 1e-12);
    let shifted = reference + side.end_and_sign().1 * gap;
    let (null, alternative) = (inner(reference), inner(shifted));
    if gap == 0.0 || null == alternative && !(0.0..=1.0).contains(&shifted) {
        return 1;
    }
    let for_level = |cut| -rates.false_alarm.ln() / divergence(cut, null);
    let for_power = |cut| -rates.miss.ln() / divergence(cut, alternative);
    let cut = boundary(null, alternative, |cut| for_level(cut) > for_power(cut));
    // Rounding can leave a tiny divergence below 0.
    if for_power(cut) < 0.0 { u64::MAX } else { for_power(cut).ceil() as u64 }
}

/// The Kullback–Leibler divergence of a coin with bias `rate` from one with bias `probability`.
pub(super) fn divergence(rate: f64, probability: f64) -> f64 {
    let term = |p: f64, q: f64| if p == 0.0 { 0.0 } else { p * (p / q).ln() };
    term(rate, probability) + term(1.0 - rate, 1.0 - probability)
}
