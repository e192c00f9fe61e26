//! The certificate's inequality against simulation, for two bounds that read the fitted model.
//!
//! One is the certified level wherever the norm is below its median on Q_n, and infinite elsewhere.
//! The other is the reverse. Neither rises with n. Each is as often small on T as it is violated on
//! Q_n, so the inequality is nearly an equality, and fails if the two laws of the norm differ.

use super::Certificate;
use crate::claims::support::hypotheses::{Admission, require};
use crate::claims::support::models::built;
use crate::claims::support::noted::over;
use crate::harness::{Check, Checker, Comparison};
use crate::model::{MAX_N, Model};
use crate::replay::Source;
use crate::seed::Stream;
use crate::simulate::{Law, Literal, Simulator};
use crate::stats::quantile;

pub const CHAIN: Comparison =
    Comparison::mean("Pr_T[ε ≤ level] less Pr_Q[excess > ε]", -1.0, 1.0, 0.15).times(2);
/// The two bounds.
pub const SIDES: [&str; 2] = ["ε small at a low norm", "ε small at a high norm"];
/// The trials that place the median. They are used for nothing else.
const PILOT: u64 = 400;

/// How the fitted model on P_n is drawn.
#[derive(Clone, Copy)]
pub struct Fits {
    pub law: Law,
    /// The norm that a bound sees, over the true one.
    pub norm_factor: f64,
    /// Whether every number is drawn by [`Literal`], with none of a simulator's short cuts.
    pub plainly: bool,
}

impl Fits {
    pub const TRUE: Self = Self { law: Law::P, norm_factor: 1.0, plainly: false };

    /// Breaches of Lemma 7, in the order of the [`SIDES`] that notice them. No bound that ignores the
    /// fitted model can. At n = 10⁶ each moves the norm by ten deviations or more.
    pub const WRONG: [(&str, Self); 2] = [
        ("a norm on P_n that is 1% too small", Self { norm_factor: 0.99, ..Self::TRUE }),
        ("P_n without averaging", Self { law: Law::D, ..Self::TRUE }),
    ];

    /// The norm of a fit to `size` examples, with the spectrum of `model`.
    pub fn norm(self, model: &Model, size: u64, rng: &mut Stream) -> Check<f64> {
        if size == 0 {
            return Ok(0.0);
        }
        let trial = if self.plainly {
            let literal = Literal::new(model)?;
            literal.summarise(&literal.sample_p(size as usize, rng), None)?
        } else {
            Simulator::new(&built(&model.parameters(), size), self.law)?.trial(rng)?
        };
        Ok(self.norm_factor * trial.norm)
    }
}

pub fn check(model: &Model, delta: f64, fits: Fits, checker: &mut Checker) -> Check {
    let (certificate, on_q) = (Certificate::of(model), Simulator::new(model, Law::Q)?);
    let level = certificate.level(delta) * model.noise_variance();
    let median = quantile(checker.replicate(PILOT, |rng| Ok(on_q.trial(rng)?.norm))?, 0.5);
    let side = |norm: f64| usize::from(over(norm, median));
    // Which bound is small on T, and which is violated on Q_n.
    let pairs = checker.replicate(checker.draws_for(&[CHAIN]), |rng| {
        let size = rng.binomial(model.support_size(), model.rates().seen());
        // To leave out a size that cannot be simulated only lowers the left side.
        let small = if size <= MAX_N { Some(side(fits.norm(model, size, rng)?)) } else { None };
        let trial = on_q.trial(rng)?;
        Ok((small, over(trial.excess_risk, level).then(|| side(trial.norm))))
    })?;
    for (bound, name) in SIDES.iter().enumerate() {
        checker.part(name);
        let is_it = |which: Option<usize>| f64::from(which == Some(bound));
        let differences = pairs.iter().map(|&(small, violated)| is_it(small) - is_it(violated));
        checker.mean(CHAIN, differences, -1.0..=certificate.jump() + delta)?;
    }
    checker.part("");
    Ok(())
}

/// Both laws can be simulated, at every size that T is at all likely to have.
pub fn admit(model: &Model) -> Admission {
    let mean = model.support_size() as f64 * model.rates().seen();
    let largest = ((mean + 8.0 * mean.sqrt()) as u64).clamp(1, MAX_N.min(model.support_size()));
    let on_p = Simulator::new(&built(&model.parameters(), largest), Law::P);
    let both = on_p.and_then(|_| Simulator::new(model, Law::Q));
    both.map(drop).or_else(|error| require(false, "a model that can be simulated", error))
}
