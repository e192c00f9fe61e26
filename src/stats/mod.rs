//! Finite-sample tests, each with the planner that gives its sample size.
//!
//! No test here rests on an asymptotic approximation, so a level of 10⁻¹⁰ means what it says.
//!
//! | Question | Test | Planner |
//! |---|---|---|
//! | Do draws follow a known law? | [`known_law`], [`known_integer_law`] | [`known_law_draws`] |
//! | Do two samples share a law? | [`same_law`] | [`same_law_draws`] |
//! | Is a probability on one side of a value? | [`Frequency::beyond`] | [`frequency_draws`] |
//! | Has a bounded variable a given mean? | [`bounded_mean`] | [`bounded_mean_draws`] |
//! | Are two features independent? | [`independence()`] | [`independence_draws`] |
//! | Does a tail bound hold at every point? | [`tail_bound`] | [`tail_bound_draws`] |
//!
//! ```
//! use leastnorm::stats::{ErrorRates, known_law, known_law_draws};
//!
//! let rates = ErrorRates { false_alarm: 1e-10, miss: 1e-10 };
//! let draws = known_law_draws(0.05, rates);
//! let uniform: Vec<f64> = (0..draws).map(|i| i as f64 / draws as f64).collect();
//! assert!(!known_law(uniform.clone(), |x| x, rates.false_alarm).rejected());
//! assert!(known_law(uniform, |x| x * x, rates.false_alarm).rejected());
//! ```

mod cells;
mod draws;
mod event;
mod examination;
mod frequency;
mod independence;
mod law;
mod mean;
mod pmf;
mod rounding;
mod tail;
#[cfg(test)]
mod tests;
mod two_sample;

pub use draws::Draws;
pub use examination::Reading;
pub use frequency::{Frequency, Side, frequency_draws};
pub use independence::{independence, independence_draws};
pub use law::{known_integer_law, known_law, known_law_draws};
pub use mean::{bounded_mean, bounded_mean_draws};
pub use tail::{tail_bound, tail_bound_draws};
pub use two_sample::{same_law, same_law_draws};

pub(crate) use examination::{DataError, Examination};
pub(crate) use independence::examine_pairs;
pub(crate) use law::{examine_integer_law, examine_law};
pub(crate) use mean::examine_mean;
pub(crate) use pmf::{examine_pmf, pmf_draws};
pub(crate) use tail::examine_tail;
pub(crate) use two_sample::examine_samples;

/// The two ways in which a test can be wrong, and how often each may happen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ErrorRates {
    /// The probability α of rejecting a true hypothesis.
    pub false_alarm: f64,
    /// The probability β of passing a hypothesis that is wrong by the planned gap.
    pub miss: f64,
}

impl ErrorRates {
    /// The rates of each of `tests` tests, of which any may raise the alarm.
    fn shared_by(self, tests: f64) -> Self {
        Self { false_alarm: self.false_alarm / tests, ..self }
    }

    /// The draws at which a statistic with tails exp(−`rate`·N·t²) tells a gap from none: the
    /// two-sided threshold, plus the one-sided deviation that could hide the gap, equals the gap.
    fn draws(self, gap: f64, rate: f64) -> u64 {
        let width = (2.0 / self.false_alarm).ln().sqrt() + (1.0 / self.miss).ln().sqrt();
        ((width / gap).powi(2) / rate).ceil() as u64
    }
}

/// A number of draws that is at least what it `needs`. The need must grow slowly with the draws.
fn enough(needs: impl Fn(u64) -> f64) -> u64 {
    let mut draws = 1;
    while needs(draws) as u64 > draws {
        draws = needs(draws) as u64;
    }
    draws
}

/// A statistic and the value above which it rejects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    /// What was observed. NaN if the data could not be compared.
    pub statistic: f64,
    /// The largest statistic that passes.
    pub threshold: f64,
}

impl Test {
    /// Whether the hypothesis is rejected. A NaN never passes.
    pub fn rejected(self) -> bool {
        self.statistic.partial_cmp(&self.threshold).is_none_or(|order| order.is_gt())
    }
}

/// The least of `values` that the fraction `level` of them do not exceed, or NaN if there is none.
pub fn quantile(values: impl IntoIterator<Item = f64>, level: f64) -> f64 {
    // The quantile of statrs interpolates, which gives NaN between two infinite bounds.
    let mut values = Vec::from_iter(values);
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let rank = (level * values.len() as f64).ceil() as usize;
    *values.select_nth_unstable_by(rank.saturating_sub(1).min(last), f64::total_cmp).1
}

/// The point between `inside` and `outside` at which `holds` stops being true, from the outside.
pub(crate) fn boundary(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..100 {
        let middle = inside.midpoint(outside);
        *(if holds(middle) { &mut inside } else { &mut outside }) = middle;
    }
    outside
}
