//! One adversary's result at one n.

use std::fmt;

use serde::Serialize;

use crate::model::Model;
use crate::seed::Seed;
use crate::stats::{Frequency, Side};

/// With a larger η_n, failing to refute a bound on Q_n would say too little to report.
const USEFUL_ETA: f64 = 0.05;

/// What an adversary made of a bound. The order is that of precedence over a ladder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Validity {
    /// The adversary is not known to be unit scale, so a valid bound might fail on it.
    Inconclusive,
    /// No refutation was found. That does not make the bound valid.
    NotRefuted,
    /// The bound fails more often than a valid one can.
    Refuted,
}

impl fmt::Display for Validity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Inconclusive => "inconclusive",
            Self::NotRefuted => "not refuted",
            Self::Refuted => "refuted",
        })
    }
}

/// How often a bound failed against one adversary at one n.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Attack {
    /// The c of the model.
    pub c: f64,
    /// The seed that gives these trials in [`Simulator::trials`](crate::simulate::Simulator::trials).
    pub seed: Seed,
    /// The trials whose excess risk was above the bound.
    pub violations: Frequency,
    /// The lower confidence limit on their probability.
    pub lower_limit: f64,
    /// The largest probability that a valid bound can have: δ + η_n on Q_n, 2δ for the mixture.
    pub allowed: f64,
    /// The verdict at this n.
    pub verdict: Validity,
}

/// The trials of one attack, before they are judged.
pub(super) struct Evidence<'a> {
    pub model: &'a Model,
    pub seed: Seed,
    pub violations: Frequency,
    pub level: f64,
}

impl Evidence<'_> {
    /// A valid bound may fail on Q_n whenever the support is not unit scale, hence η_n.
    pub fn on_q(&self, delta: f64) -> Attack {
        let eta = self.model.wild_support_bound();
        self.judge(delta + eta, eta <= USEFUL_ETA)
    }

    /// Only half of the mixture's samples are pure P_n, and the trials are those.
    pub fn on_mixture(&self, delta: f64) -> Attack {
        let in_class = self.model.is_unit_scale() && self.model.unit_scale_limit() > 0.0;
        self.judge(if in_class { 2.0 * delta } else { 1.0 }, true)
    }

    fn judge(&self, allowed: f64, useful: bool) -> Attack {
        let Self { model, seed, violations, level } = *self;
        let lower_limit = violations.limit(Side::Below, level);
        let verdict = if lower_limit > allowed {
            Validity::Refuted
        } else if useful && allowed < 1.0 {
            Validity::NotRefuted
        } else {
            Validity::Inconclusive
        };
        let (c, allowed) = (model.rates().c(), allowed.min(1.0));
        Attack { c, seed, violations, lower_limit, allowed, verdict }
    }
}
