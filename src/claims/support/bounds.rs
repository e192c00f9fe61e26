//! Families of bounds for proptest to draw from.

use proptest::collection::vec;
use proptest::prelude::*;

use super::models::{decades, grid};
use crate::audit::Inputs;
use crate::model::Model;
use crate::simulate::Trial;

/// a·norm^p·d^r·n^(−q)·ln(1/δ)^s. The norm, d and n are taken relative to their scale in the model,
/// so that `a` says where the bound lies whether n is 4 or 10⁹.
#[derive(Clone, Copy, Debug)]
pub struct Power {
    a: f64,
    p: f64,
    r: f64,
    q: f64,
    s: f64,
}

impl Power {
    pub const fn constant(a: f64) -> Self {
        Self { a, p: 0.0, r: 0.0, q: 0.0, s: 0.0 }
    }

    fn strategy(a: impl Strategy<Value = f64>, lowest_q: i32) -> impl Strategy<Value = Self> {
        (a, grid(0..=4, 4), grid(-1..=1, 4), grid(4 * lowest_q..=4, 4), grid(0..=2, 2))
            .prop_map(|(a, p, r, q, s)| Self { a, p, r, q, s })
    }

    fn value(self, at: Inputs) -> f64 {
        let sizes = at.norm.powf(self.p) * at.d.powf(self.r) * at.n.powf(-self.q);
        self.a * sizes * (-at.delta.ln()).powf(self.s)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum GeneratedBound {
    Plain(Power),
    /// `low` up to the size n + `steps`·⌊√n⌋, and `high` past it.
    Threshold {
        steps: f64,
        low: Power,
        high: Power,
    },
    /// `low` while norm²/n is above `ratio` times its usual value on P_n, and otherwise `high`.
    Switch {
        ratio: f64,
        low: Power,
        high: Power,
    },
}

impl GeneratedBound {
    /// The number of bounds in a [`panel`](Self::panel).
    pub const PANEL: usize = 6;

    /// Bounds built to take each way out: an invalid one, a loose one, and one that is tight on
    /// the whole bin and safe past it. The rest are free, and lie around the risk floor.
    pub fn panel() -> impl Strategy<Value = Vec<Self>> {
        let tiny = || Power::strategy(decades(-9, -7), 0);
        let safe = || Power::strategy(decades(2, 3), 0);
        let near = || Power::strategy(decades(-5, -1), -4);
        let free = prop_oneof![
            near().prop_map(Self::Plain),
            (grid(-4..=24, 4), near(), near()).prop_map(|(steps, low, high)| Self::Threshold {
                steps,
                low,
                high
            }),
            (grid(14..=22, 20), near(), safe()).prop_map(|(ratio, low, high)| Self::Switch {
                ratio,
                low,
                high
            }),
        ];
        (tiny(), safe(), vec(free, Self::PANEL - 3))
            .prop_map(|(low, high, free)| [&Self::one_for_each_way(low, high)[..], &free].concat())
    }

    /// The simplest panel.
    pub fn plain_panel() -> Vec<Self> {
        Self::one_for_each_way(Power::constant(1e-8), Power::constant(100.0)).repeat(2)
    }

    fn one_for_each_way(low: Power, high: Power) -> [Self; 3] {
        [Self::Plain(low), Self::Plain(high), Self::Threshold { steps: 1.0, low, high }]
    }

    /// ε(h, size) for the fit h of a trial, with the constants that `model` gives the bound.
    pub fn on(self, model: &Model, delta: f64) -> impl Fn(&Trial, u64) -> f64 + use<> {
        let (n, spectrum) = (model.n(), model.spectrum());
        let flat_trace = spectrum.trace() - spectrum.norm();
        let usual_norm = (1.0 + model.averaged_noise_variance() * n as f64 / flat_trace).sqrt();
        let d = spectrum.dim() as f64 / (n as f64).powi(2);
        move |trial, size| {
            // An empty sample has no n to raise to a power; any value will do for it.
            let at = Inputs {
                norm: trial.norm / usual_norm,
                d,
                n: size.max(1) as f64 / n as f64,
                delta,
            };
            let (is_low, low, high) = match self {
                Self::Plain(power) => (true, power, power),
                Self::Threshold { steps, low, high } => {
                    (size as f64 <= n as f64 + steps * n.isqrt() as f64, low, high)
                }
                Self::Switch { ratio, low, high } => (at.norm.powi(2) > ratio * at.n, low, high),
            };
            if is_low { low } else { high }.value(at)
        }
    }
}
