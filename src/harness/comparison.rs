//! The random comparisons that a claim declares, and the sample sizes that follow from them.

use std::fmt;

use crate::stats::{self, ErrorRates, Side};

/// The probability with which any one random decision may turn a run red by chance.
pub const DECISION_RISK: f64 = 1e-10;

/// A planned test: what it compares, and the smallest discrepancy that it is sure to detect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub(super) name: &'static str,
    pub(super) method: Method,
    pub(super) gap: f64,
    pub(super) allowance: f64,
    pub(super) times: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Method {
    KnownLaw,
    SameLaw,
    Probability(Side),
    Mean { low: f64, high: f64 },
}

impl Comparison {
    /// A feature against its known law, detecting CDFs that are `gap` apart.
    pub const fn known_law(name: &'static str, gap: f64) -> Self {
        Self::new(name, Method::KnownLaw, gap)
    }

    /// A feature under two samplers, detecting CDFs that are `gap` apart.
    pub const fn same_law(name: &'static str, gap: f64) -> Self {
        Self::new(name, Method::SameLaw, gap)
    }

    /// A probability against a reference, detecting one that lies `gap` on `side` of it.
    pub const fn probability(name: &'static str, side: Side, gap: f64) -> Self {
        Self::new(name, Method::Probability(side), gap)
    }

    /// The mean of a feature with values from `low` to `high`, detecting one that is off by `gap`.
    pub const fn mean(name: &'static str, low: f64, high: f64, gap: f64) -> Self {
        Self::new(name, Method::Mean { low, high }, gap)
    }

    /// Lets a CDF or a mean be off by `allowance`, for a law that holds only in a limit. What a
    /// pass establishes is weaker by as much.
    pub const fn allowing(self, allowance: f64) -> Self {
        Self { allowance, ..self }
    }

    /// Makes the comparison `times` times in each case.
    pub const fn times(self, times: u32) -> Self {
        Self { times, ..self }
    }

    const fn new(name: &'static str, method: Method, gap: f64) -> Self {
        Self { name, method, gap, allowance: 0.0, times: 1 }
    }

    /// The draws that it needs (a side, for two samplers). For a probability this is the worst
    /// case, and [`draws_at`](Self::draws_at) may be far fewer.
    pub fn draws(self) -> u64 {
        let rates = shared_rates(1);
        match self.method {
            Method::KnownLaw | Method::Probability(_) => stats::known_law_draws(self.gap, rates),
            Method::SameLaw => stats::same_law_draws(self.gap, rates),
            Method::Mean { low, high } => stats::bounded_mean_draws(low..=high, self.gap, rates),
        }
    }

    /// The draws for each of `family` probabilities that are compared with `reference` as one
    /// decision.
    pub fn draws_at(self, reference: f64, family: usize) -> u64 {
        match self.method {
            Method::Probability(side) => {
                stats::frequency_draws(side, reference, self.gap, shared_rates(family))
            }
            _ => self.draws(),
        }
    }

    /// What a pass rules out, as a noun and a distance.
    pub(super) fn resolution(self) -> (&'static str, f64) {
        let noun = match self.method {
            Method::KnownLaw | Method::SameLaw => "CDFs",
            Method::Probability(_) => "probabilities",
            Method::Mean { .. } => "means",
        };
        // Rounded, so that 0.02 + 0.015 prints as 0.035.
        (noun, ((self.gap + self.allowance) * 1e9).round() / 1e9)
    }
}

/// The error rates of each of `family` tests that count as one decision.
pub(super) fn shared_rates(family: usize) -> ErrorRates {
    let risk = DECISION_RISK / family.max(1) as f64;
    ErrorRates { false_alarm: risk, miss: risk }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, gap, allowance, times, .. } = *self;
        let draws = self.draws();
        match self.method {
            Method::KnownLaw => write!(formatter, "{name}: known law, gap {gap}, {draws} draws"),
            Method::SameLaw => write!(formatter, "{name}: two samplers, gap {gap}, {draws} a side"),
            Method::Probability(_) => write!(formatter, "{name}: probability, gap {gap}"),
            Method::Mean { .. } => write!(formatter, "{name}: mean, gap {gap}, {draws} draws"),
        }?;
        if allowance > 0.0 {
            write!(formatter, ", allowing {allowance}")?;
        }
        if times > 1 {
            write!(formatter, ", {times} times")?;
        }
        Ok(())
    }
}
