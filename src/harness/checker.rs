//! The only source of randomness and of verdicts inside a check.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::comparison::{Method, shared_rates};
use super::{Claim, Comparison, DECISION_RISK};
use crate::seed::{Seed, Stream};
use crate::stats::{self, Frequency, Test};

/// The result of a check, or of one step of it.
pub type Check<T = ()> = Result<T, Failure>;

/// Why a case did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The statement is false here. Only this catches a twin.
    Violated(String),
    /// The check could not decide: an error, a panic, a NaN or a breach of its plan.
    Broken(String),
    /// The case does not meet the hypotheses.
    Filtered,
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Broken(error.to_string())
    }
}

/// How often each named situation came up.
pub(super) type Tallies = BTreeMap<&'static str, u64>;

/// Draws replicates for a check, makes its comparisons, and holds it to its plan.
#[derive(Debug)]
pub struct Checker {
    seed: Seed,
    streams: u64,
    /// The planned comparisons, each with the number of times that it may still be made.
    remaining: Vec<(Comparison, u32)>,
    decided: bool,
    tallies: Tallies,
}

/// Checks one case: a pure function of its arguments.
pub(super) fn check_case<C: Claim>(
    subject: &C::Subject,
    case: &C::Case,
    seed: Seed,
) -> Check<Tallies> {
    let mut checker = Checker {
        seed: seed.label(C::ABOUT.id),
        streams: 0,
        remaining: C::PLAN.iter().map(|&planned| (planned, planned.times)).collect(),
        decided: false,
        tallies: Tallies::new(),
    };
    catch_unwind(AssertUnwindSafe(|| C::check(subject, case, &mut checker)))
        .unwrap_or_else(|_| broken("the check panicked"))?;
    if let Some((skipped, _)) = checker.remaining.iter().find(|(_, left)| *left > 0) {
        return broken(format!("the planned comparison \"{}\" was left out", skipped.name));
    }
    if checker.decided { Ok(checker.tallies) } else { broken("the check asserted nothing") }
}

fn broken<T>(reason: impl Into<String>) -> Check<T> {
    Err(Failure::Broken(reason.into()))
}

impl Checker {
    /// A seed that no other step of the check gets.
    pub fn next_seed(&mut self) -> Seed {
        self.streams += 1;
        self.seed.index(self.streams)
    }

    /// `count` independent replicates, drawn in parallel, and independent of every other call.
    pub fn replicate<T: Send>(
        &mut self,
        count: u64,
        draw: impl Fn(&mut Stream) -> Check<T> + Sync,
    ) -> Check<Vec<T>> {
        self.next_seed().replicate(0..count, draw)
    }

    /// Counts a situation that the case reached, for the run's summary.
    pub fn tally(&mut self, situation: &'static str) {
        *self.tallies.entry(situation).or_default() += 1;
    }

    /// Sets the case aside unless `hypothesis` holds. It must come before any draw, so that a
    /// case cannot be dropped for its outcome.
    pub fn assume(&mut self, hypothesis: bool) -> Check {
        match (hypothesis, self.streams) {
            (true, _) => Ok(()),
            (false, 0) => Err(Failure::Filtered),
            (false, _) => broken("a case was set aside after its draws were made"),
        }
    }

    /// Requires that the case reached a situation without which its pass would be vacuous. Missing
    /// it is a fault of the check, not a violation of the claim.
    pub fn reached(&self, reached: bool, situation: &str) -> Check {
        if reached { Ok(()) } else { broken(format!("the case never reached \"{situation}\"")) }
    }

    /// Requires something that holds surely.
    pub fn ensure(&mut self, holds: bool, otherwise: impl Display) -> Check {
        self.decided = true;
        if holds { Ok(()) } else { Err(Failure::Violated(otherwise.to_string())) }
    }

    /// Requires that surely `value` ≤ `limit`.
    pub fn at_most(&mut self, what: impl Display, value: f64, limit: f64) -> Check {
        if value.is_nan() || limit.is_nan() {
            return broken(format!("{what}: NaN"));
        }
        self.ensure(value <= limit, format_args!("{what}: {value:.4e} exceeds {limit:.4e}"))
    }

    /// Requires that `value` is `expected`, to `tolerance` times the larger of 1 and its size.
    pub fn close(
        &mut self,
        what: impl Display,
        value: f64,
        expected: f64,
        tolerance: f64,
    ) -> Check {
        let what = format_args!("{what} is {value:.6}, not {expected:.6}; the difference");
        self.at_most(what, (value - expected).abs(), tolerance * expected.abs().max(1.0))
    }

    /// Requires that independent `draws` follow the continuous `cdf`.
    pub fn known_law(
        &mut self,
        planned: Comparison,
        draws: impl IntoIterator<Item = f64>,
        cdf: impl Fn(f64) -> f64,
    ) -> Check {
        let draws = Vec::from_iter(draws);
        self.spend(planned, Method::KnownLaw, draws.len() as u64, planned.draws())?;
        judge(planned, stats::known_law(draws, cdf, DECISION_RISK))
    }

    /// Requires that independent `draws` follow the `cdf` of a law on 0, 1, 2, …
    pub fn known_integer_law(
        &mut self,
        planned: Comparison,
        draws: impl IntoIterator<Item = u64>,
        cdf: impl Fn(u64) -> f64,
    ) -> Check {
        let draws = Vec::from_iter(draws);
        self.spend(planned, Method::KnownLaw, draws.len() as u64, planned.draws())?;
        judge(planned, stats::known_integer_law(&draws, cdf, DECISION_RISK))
    }

    /// Requires that `feature` has one law on two independent samples of one size.
    pub fn same_law<T>(
        &mut self,
        planned: Comparison,
        [first, second]: [&[T]; 2],
        feature: impl Fn(&T) -> f64,
    ) -> Check {
        self.spend(planned, Method::SameLaw, first.len() as u64, planned.draws())?;
        let [first, second] = [first, second].map(|side| side.iter().map(&feature).collect());
        judge(planned, stats::same_law(first, second, DECISION_RISK))
    }

    /// Requires that independent `draws` have a mean in `expected`.
    pub fn mean(
        &mut self,
        planned: Comparison,
        draws: impl IntoIterator<Item = f64>,
        expected: RangeInclusive<f64>,
    ) -> Check {
        let Method::Mean { low, high } = planned.method else { return wrong_method(planned) };
        let draws = Vec::from_iter(draws);
        self.spend(planned, planned.method, draws.len() as u64, planned.draws())?;
        judge(planned, stats::bounded_mean(&draws, low..=high, expected, DECISION_RISK))
    }

    /// Requires that the probability of independent `events` is not on the planned side of `limit`.
    pub fn probability(
        &mut self,
        planned: Comparison,
        events: impl IntoIterator<Item = bool>,
        limit: f64,
    ) -> Check {
        judge(planned, self.frequency_tests(planned, &[events.into_iter().collect()], limit)?[0])
    }

    /// For each of `family`, whether its probability is shown to lie on the planned side of
    /// `reference`. The whole family is one decision.
    pub fn shown_beyond(
        &mut self,
        planned: Comparison,
        family: &[Frequency],
        reference: f64,
    ) -> Check<Vec<bool>> {
        let tests = self.frequency_tests(planned, family, reference)?;
        Ok(tests.into_iter().map(Test::rejected).collect())
    }

    fn frequency_tests(
        &mut self,
        planned: Comparison,
        family: &[Frequency],
        reference: f64,
    ) -> Check<Vec<Test>> {
        let Method::Probability(side) = planned.method else { return wrong_method(planned) };
        if !(0.0..=1.0).contains(&reference) {
            return broken(format!("{}: {reference} is not a probability", planned.name));
        }
        let fewest = family.iter().map(|member| member.trials).min().unwrap_or(0);
        self.spend(planned, planned.method, fewest, planned.draws_at(reference, family.len()))?;
        let level = shared_rates(family.len()).false_alarm;
        Ok(family.iter().map(|member| member.beyond(side, reference, level)).collect())
    }

    fn spend(&mut self, planned: Comparison, method: Method, draws: u64, needed: u64) -> Check {
        let name = planned.name;
        if planned.method != method {
            return wrong_method(planned);
        }
        if draws < needed {
            return broken(format!("\"{name}\" got {draws} draws, but its gap needs {needed}"));
        }
        match self.remaining.iter_mut().find(|(entry, left)| *entry == planned && *left > 0) {
            Some((_, left)) => *left -= 1,
            None => return broken(format!("\"{name}\" is made more often than the plan declares")),
        }
        self.decided = true;
        Ok(())
    }
}

fn wrong_method<T>(planned: Comparison) -> Check<T> {
    broken(format!("\"{}\" was planned as another kind of test", planned.name))
}

fn judge(planned: Comparison, Test { statistic, threshold }: Test) -> Check {
    let (name, threshold) = (planned.name, threshold + planned.allowance);
    if statistic.is_nan() {
        broken(format!("{name}: the statistic is NaN"))
    } else if (Test { statistic, threshold }).rejected() {
        Err(Failure::Violated(format!(
            "{name}: off by {statistic:.4}, over the threshold {threshold:.4} (planned gap {})",
            planned.gap
        )))
    } else {
        Ok(())
    }
}
