//! The random comparisons of a check. Each is held to the plan, and leaves evidence.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use super::checker::broken;
use super::comparison::{Gap, Method, shared_rates};
use super::{Check, Checker, Comparison, DECISION_RISK, Measured, Sampled, Shape};
use crate::stats::{self, DataError, Draws, Examination, Frequency, Side, Test};

/// What a test could not see is added to its gap in whole multiples of this, so that 0.01 stays 0.01.
const GAP_UNIT: f64 = 1e-8;

impl Checker {
    /// Requires that independent `draws` follow the continuous `cdf`.
    ///
    /// # Errors
    /// [`Violated`](super::CheckFailure::Violated) if the test rejects.
    /// [`Broken`](super::CheckFailure::Broken) if the plan has no such comparison left, the draws are
    /// too few for its gap, or the input cannot be tested: a draw is not finite, say, or `cdf` is
    /// no CDF.
    pub fn known_law<'a>(
        &mut self,
        planned: Comparison,
        draws: impl Into<Draws<'a, f64>>,
        cdf: impl Fn(f64) -> f64,
    ) -> Check {
        self.compare(planned, Method::KnownLaw, draws, |draws| {
            stats::examine_law(draws, cdf, DECISION_RISK, planned.allowance)
        })
    }

    /// Requires that independent `draws` follow the `cdf` of a law on 0, 1, 2, …
    ///
    /// # Errors
    /// As [`known_law`](Self::known_law).
    pub fn known_integer_law<'a>(
        &mut self,
        planned: Comparison,
        draws: impl Into<Draws<'a, u64>>,
        cdf: impl Fn(u64) -> f64,
    ) -> Check {
        self.compare(planned, Method::KnownLaw, draws, |draws| {
            stats::examine_integer_law(draws, cdf, DECISION_RISK, planned.allowance)
        })
    }

    /// Requires that independent `draws` give each outcome its `probability`.
    ///
    /// # Errors
    /// As [`known_law`](Self::known_law).
    pub fn pmf<'a, T: Ord + Debug + Sync>(
        &mut self,
        planned: Comparison,
        draws: impl Into<Draws<'a, T>>,
        probability: impl Fn(&T) -> f64 + Sync,
    ) -> Check {
        self.compare(planned, Method::Pmf, draws, |draws| {
            stats::examine_pmf(draws, probability, DECISION_RISK)
        })
    }

    /// Requires that `feature` has one law on two independent samples of one size.
    ///
    /// # Errors
    /// As [`known_law`](Self::known_law).
    pub fn same_law<T>(
        &mut self,
        planned: Comparison,
        sides: [&[T]; 2],
        feature: impl Fn(&T) -> f64,
    ) -> Check {
        let [first, second] = sides.map(|side| side.iter().map(&feature));
        self.same_draws(planned, first, second)
    }

    pub(super) fn same_draws<'a>(
        &mut self,
        planned: Comparison,
        first: impl Into<Draws<'a, f64>>,
        second: impl Into<Draws<'a, f64>>,
    ) -> Check {
        self.compare(planned, Method::SameLaw, first, |first| {
            stats::examine_samples([first, &second.into()], DECISION_RISK).map(allowing(planned))
        })
    }

    /// Requires that the two features of independent `draws` are independent of each other.
    ///
    /// # Errors
    /// As [`known_law`](Self::known_law).
    pub fn independent<'a>(
        &mut self,
        planned: Comparison,
        draws: impl Into<Draws<'a, (f64, f64)>>,
    ) -> Check {
        self.compare(planned, Method::Independence, draws, |draws| {
            stats::examine_pairs(draws, DECISION_RISK).map(allowing(planned))
        })
    }

    /// Requires that independent `draws` have Pr[X ≥ x] ≤ `bound`(x) at every x.
    ///
    /// # Errors
    /// As [`known_law`](Self::known_law).
    pub fn tail_bound<'a>(
        &mut self,
        planned: Comparison,
        draws: impl Into<Draws<'a, f64>>,
        bound: impl Fn(f64) -> f64,
    ) -> Check {
        self.compare(planned, Method::TailBound, draws, |draws| {
            stats::examine_tail(draws, bound, DECISION_RISK).map(allowing(planned))
        })
    }

    /// Requires that independent `draws` have a mean in `expected`.
    ///
    /// # Errors
    /// As [`known_law`](Self::known_law).
    pub fn mean(
        &mut self,
        planned: Comparison,
        draws: impl IntoIterator<Item = f64>,
        expected: RangeInclusive<f64>,
    ) -> Check {
        let Method::Mean { low, high } = planned.method else { return wrong_method(planned) };
        self.compare(planned, planned.method, draws, |draws| {
            stats::examine_mean(draws, low..=high, expected, DECISION_RISK).map(allowing(planned))
        })
    }

    /// Requires that the probability of independent `events` is not on the planned side of `limit`.
    /// An upper limit above 1, or a lower one below 0, is simply true.
    ///
    /// # Errors
    /// As [`known_law`](Self::known_law).
    pub fn probability(
        &mut self,
        planned: Comparison,
        events: impl IntoIterator<Item = bool>,
        limit: f64,
    ) -> Check {
        let Method::Probability(side) = planned.method else { return wrong_method(planned) };
        let limit = match side {
            Side::Above if limit > 1.0 => 1.0,
            Side::Below if limit < 0.0 => 0.0,
            _ => limit,
        };
        let Some(name) = self.enter(planned.name)? else { return Ok(()) };
        let seen = Frequency::from_iter(events);
        self.spend_trials(planned, &[seen], limit)?;
        let test = seen.beyond(side, limit, DECISION_RISK);
        self.judge(planned, name, "", self.frequency(planned, seen, limit, test))
    }

    /// Requires that an event that was `seen` so often has the stated `probability`.
    ///
    /// # Errors
    /// As [`known_law`](Self::known_law).
    pub fn rare_event(&mut self, planned: Comparison, seen: Frequency, probability: f64) -> Check {
        if planned.method != Method::RareEvent {
            return wrong_method(planned);
        }
        let Some(name) = self.enter(planned.name)? else { return Ok(()) };
        self.spend_trials(planned, &[seen], probability)?;
        let side = if seen.rate() > probability { Side::Above } else { Side::Below };
        let test = seen.beyond(side, probability, shared_rates(2).false_alarm);
        self.judge(planned, name, "", self.frequency(planned, seen, probability, test))
    }

    /// For each of `family`, whether its probability is shown to lie on the planned side of
    /// `reference`. The whole family is one decision. It rejects nothing, and so needs no twin.
    ///
    /// # Errors
    /// As [`known_law`](Self::known_law), but it is never a violation.
    pub fn shown_beyond(
        &mut self,
        planned: Comparison,
        family: &[Frequency],
        reference: f64,
    ) -> Check<Vec<bool>> {
        let Method::Probability(side) = planned.method else { return wrong_method(planned) };
        let level = shared_rates(family.len()).false_alarm;
        let tests = Vec::from_iter(family.iter().map(|it| it.beyond(side, reference, level)));
        let shown = Vec::from_iter(tests.iter().map(|test| test.rejected()));
        if self.controls.scope.is_whole() {
            self.spend_trials(planned, family, reference)?;
        }
        let rank =
            |&at: &usize| if shown[at] { -1.0 - tests[at].statistic } else { tests[at].statistic };
        if let Some(closest) = (0..family.len()).max_by(|a, b| rank(a).total_cmp(&rank(b))) {
            let sampled = Sampled {
                shape: Shape::Family,
                shown: Some(shown.iter().copied().collect()),
                ..self.frequency(planned, family[closest], reference, tests[closest])
            };
            let name = self.named(planned.name);
            self.decide(self.evidence(name, "", Measured::Sampled(sampled)), true)?;
        }
        Ok(shown)
    }

    fn compare<'a, T>(
        &mut self,
        planned: Comparison,
        method: Method,
        draws: impl Into<Draws<'a, T>>,
        examine: impl FnOnce(&Draws<'a, T>) -> Result<Examination, DataError>,
    ) -> Check {
        if planned.method != method {
            return wrong_method(planned);
        }
        let Some(name) = self.enter(planned.name)? else { return Ok(()) };
        let draws = draws.into();
        self.spend(planned, draws.count(), self.draws(planned))?;
        let Examination { test, deciding, curve, allowed, event, unseen } =
            examine(&draws).or_else(|error| broken(format!("{name}: {error}")))?;
        let shape = match method {
            _ if event.is_some() => Shape::Probability,
            Method::Independence => Shape::JointCdf,
            Method::TailBound => Shape::Tail,
            Method::Mean { .. } => Shape::Mean,
            _ => Shape::Cdf,
        };
        let sampled = Sampled {
            shape,
            draws: draws.count(),
            gap: planned.adjusted(self.controls.gap).gap + (unseen / GAP_UNIT).floor() * GAP_UNIT,
            statistic: test.statistic,
            threshold: test.threshold,
            at: matches!(shape, Shape::Cdf | Shape::Tail).then_some(deciding.at),
            observed: deciding.observed,
            expected: deciding.expected,
            allowed,
            shown: None,
            curve,
        };
        self.judge(planned, name, &event.unwrap_or_default(), sampled)
    }

    fn frequency(
        &self,
        planned: Comparison,
        seen: Frequency,
        reference: f64,
        test: Test,
    ) -> Sampled {
        Sampled {
            shape: Shape::Probability,
            draws: seen.trials,
            gap: planned.adjusted(self.controls.gap).gap_at(reference),
            statistic: test.statistic,
            threshold: test.threshold + planned.allowance,
            at: None,
            observed: seen.rate(),
            expected: reference,
            allowed: Some(match planned.method {
                Method::Probability(Side::Above) => [0.0, reference],
                Method::Probability(Side::Below) => [reference, 1.0],
                _ => [reference; 2],
            }),
            shown: None,
            curve: Vec::new(),
        }
    }

    fn judge(&mut self, planned: Comparison, name: String, note: &str, sampled: Sampled) -> Check {
        let (kind, resolution) = planned.resolution(sampled.gap);
        self.record.resolve(kind, resolution);
        let holds = sampled.statistic <= sampled.threshold;
        self.decide(self.evidence(name, note, Measured::Sampled(sampled)), holds)
    }

    fn spend_trials(&mut self, planned: Comparison, family: &[Frequency], reference: f64) -> Check {
        if !(0.0..=1.0).contains(&reference) {
            return broken(format!("{}: {reference} is not a probability", planned.name));
        }
        let fewest = family.iter().map(|member| member.trials).min().unwrap_or(0);
        self.spend(planned, fewest, self.draws_at(planned, reference, family.len()))
    }

    fn spend(&mut self, planned: Comparison, draws: u64, needed: u64) -> Check {
        if draws < needed {
            let hint = if matches!(self.controls.gap, Gap::AtMost(_)) {
                "; ask `Checker::draws` for the number"
            } else {
                ""
            };
            return broken(format!(
                "\"{}\" got {draws} draws, but its gap needs {needed}{hint}",
                planned.name
            ));
        }
        self.use_up(planned)
    }
}

/// Widens a test's threshold by the comparison's allowance.
fn allowing(planned: Comparison) -> impl Fn(Examination) -> Examination {
    move |mut examination| {
        examination.test.threshold += planned.allowance;
        examination
    }
}

fn wrong_method<T>(planned: Comparison) -> Check<T> {
    broken(format!("\"{}\" was planned as another kind of test", planned.name))
}
