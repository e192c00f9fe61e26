//! The only source of randomness and of verdicts inside a check.
//!
//! This file holds a check to its plan and makes the checks that are sure. `drawing.rs` draws the
//! replicates, and `comparing.rs` makes the random comparisons.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::comparison::{Gap, in_part};
use super::drawing::{Dealer, InFull};
use super::record::{ClosestCall, Record};
use super::scope::Scope;
use super::{Claim, Comparison, Evidence, Measured};
use crate::replay::Distance;
use crate::seed::Seed;

/// Two laws that agree on less than the rest have hardly been compared.
const MOST_UNEXPLORED: f64 = 0.5;

/// The result of a check, or of one step of it.
pub type Check<T = ()> = Result<T, CheckFailure>;

/// Why a case did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CheckFailure {
    /// The statement is false here. Only this catches a twin.
    Violated(String),
    /// The check could not decide: an error, a panic, a NaN or a breach of its plan.
    Broken(String),
    /// The case does not meet the hypotheses.
    Filtered,
}

impl<E: std::error::Error> From<E> for CheckFailure {
    fn from(error: E) -> Self {
        Self::Broken(error.to_string())
    }
}

impl CheckFailure {
    pub(super) fn reason(&self) -> String {
        match self {
            Self::Violated(reason) | Self::Broken(reason) => reason.clone(),
            Self::Filtered => "the hypotheses filter out most cases".into(),
        }
    }
}

pub(super) fn broken<T>(reason: impl Into<String>) -> Check<T> {
    Err(CheckFailure::Broken(reason.into()))
}

/// What a run asks of each of its checks.
#[derive(Clone, Debug)]
pub(super) struct Controls {
    pub scope: Scope,
    pub gap: Gap,
    pub dealer: Arc<dyn Dealer>,
    /// Counts the draws as they are made.
    pub drawn: Arc<AtomicU64>,
}

impl Controls {
    /// Every draw, at the planned gaps.
    pub fn new(scope: Scope) -> Self {
        Self { scope, gap: Gap::Planned, dealer: Arc::new(InFull), drawn: Arc::default() }
    }
}

/// Draws replicates for a check, makes its comparisons, and holds it to its plan.
#[derive(Debug)]
pub struct Checker {
    seed: Seed,
    streams: u64,
    /// The planned comparisons, each with the number of times that it may still be made.
    remaining: Vec<(Comparison, u32)>,
    decided: bool,
    part: String,
    detail: String,
    pub(super) controls: Controls,
    pub(super) record: Record,
}

/// Checks one case: a pure function of its arguments.
pub(super) fn check_case<C: Claim>(
    subject: &C::Subject,
    case: &C::Case,
    seed: Seed,
    controls: &Controls,
) -> (Check, Record) {
    Checker::run(C::PLAN, seed.label(C::ABOUT.id), controls, |checker| {
        C::check(subject, case, checker)
    })
}

impl Checker {
    pub(super) fn run(
        plan: &[Comparison],
        seed: Seed,
        controls: &Controls,
        check: impl FnOnce(&mut Self) -> Check,
    ) -> (Check, Record) {
        let mut checker = Self {
            seed,
            streams: 0,
            remaining: plan.iter().map(|&planned| (planned, planned.times)).collect(),
            decided: false,
            part: String::new(),
            detail: String::new(),
            controls: controls.clone(),
            record: Record::default(),
        };
        let result = catch_unwind(AssertUnwindSafe(|| check(&mut checker)));
        let result = result.unwrap_or_else(|_| broken("the check panicked"));
        (result.and_then(|()| checker.finished()), checker.record)
    }

    fn finished(&self) -> Check {
        if !self.controls.scope.is_whole() {
            return Ok(());
        }
        if let Some(name) = self.record.rejected_by.first() {
            return broken(format!("\"{name}\" rejected, but the check dropped its result"));
        }
        if let Some((skipped, _)) = self.remaining.iter().find(|(_, left)| *left > 0) {
            return broken(format!("the planned comparison \"{}\" was left out", skipped.name));
        }
        if self.decided { Ok(()) } else { broken("the check asserted nothing") }
    }

    /// A seed that no other step of the check gets.
    pub fn next_seed(&mut self) -> Seed {
        self.streams += 1;
        self.seed.index(self.streams)
    }

    /// Names the part of the case that the next comparisons are about, such as one of two samplers.
    /// In each part a comparison has a name of its own, which a twin must declare. The empty name
    /// ends the part.
    pub fn part(&mut self, name: impl Display) {
        self.part = name.to_string();
        self.detail.clear();
    }

    /// Says where in the case the next comparisons are made, such as at which size, up to the next
    /// [`part`](Self::part). The evidence shows it, but it is no part of their names.
    pub fn detail(&mut self, detail: impl Display) {
        self.detail = detail.to_string();
    }

    /// Says in a sentence what the case has established. A run prints that of its last case.
    pub fn conclude(&mut self, sentence: impl Display) {
        self.record.conclusion = Some(sentence.to_string());
    }

    /// Counts a situation that the case reached, for the run's summary.
    pub fn tally(&mut self, situation: &'static str) {
        *self.record.tallies.entry(situation).or_default() += 1;
    }

    /// Sets the case aside unless `hypothesis` holds. It must come before any draw, so that a
    /// case cannot be dropped for its outcome.
    ///
    /// # Errors
    /// [`CheckFailure::Filtered`] if it does not hold, or [`CheckFailure::Broken`] if that is after a draw.
    pub fn assume(&mut self, hypothesis: bool) -> Check {
        match (hypothesis, self.streams) {
            (true, _) => Ok(()),
            (false, 0) => Err(CheckFailure::Filtered),
            (false, _) => broken("a case was set aside after its draws were made"),
        }
    }

    /// Leaves out a planned comparison that has no meaning on this case. Like
    /// [`assume`](Self::assume), it must come before any draw.
    ///
    /// # Errors
    /// [`CheckFailure::Broken`] after a draw, or if the plan has no such comparison left.
    pub fn omit(&mut self, planned: Comparison) -> Check {
        match self.streams {
            0 => self.use_up(planned),
            _ => broken(format!("\"{}\" was omitted after draws were made", planned.name)),
        }
    }

    /// Requires that the case reached a situation without which its pass would be vacuous. Missing
    /// it is a fault of the check, not a violation of the claim.
    ///
    /// # Errors
    /// [`CheckFailure::Broken`] if it was not reached.
    pub fn reached(&self, reached: bool, situation: &str) -> Check {
        match reached || !self.controls.scope.is_whole() {
            true => Ok(()),
            false => broken(format!("the case never reached \"{situation}\"")),
        }
    }

    /// Requires something that holds surely, and keeps no evidence of it. Its name is `otherwise`.
    ///
    /// # Errors
    /// [`CheckFailure::Violated`], with the reason `otherwise`, if it does not hold.
    pub fn ensure(&mut self, holds: bool, otherwise: impl Display) -> Check {
        match self.enter(&otherwise)? {
            Some(name) if !holds => self.reject(name, otherwise),
            _ => Ok(()),
        }
    }

    /// Requires that there are no `exceptions` to something that holds surely.
    ///
    /// # Errors
    /// [`CheckFailure::Violated`] if there are any.
    pub fn never(&mut self, what: impl Display, exceptions: usize) -> Check {
        self.at_most(what, exceptions as f64, 0.0)
    }

    /// Requires that surely `value` ≤ `limit`.
    ///
    /// # Errors
    /// [`CheckFailure::Violated`] if it is larger, and [`CheckFailure::Broken`] if either is NaN.
    pub fn at_most(&mut self, what: impl Display, value: f64, limit: f64) -> Check {
        self.within(&what, &"", value, limit)
    }

    /// Requires that `value` is `expected`, to `tolerance` times the larger of 1 and its size.
    ///
    /// # Errors
    /// As [`at_most`](Self::at_most).
    pub fn close(
        &mut self,
        what: impl Display,
        value: f64,
        expected: f64,
        tolerance: f64,
    ) -> Check {
        #[cfg(test)]
        super::ledger::enter_expected(&in_part(&what, &self.part), expected);
        self.within(
            &what,
            &format_args!("the distance of {value:.6} from {expected:.6}"),
            (value - expected).abs(),
            tolerance * expected.abs().max(1.0),
        )
    }

    /// Requires that two laws, of which at least one was [replayed](crate::replay), are not shown
    /// to differ, and that at least half of their mass was compared. No random decision is made.
    ///
    /// # Errors
    /// [`CheckFailure::Violated`] if they differ. [`CheckFailure::Broken`] if too little was compared, or a
    /// stated probability is not from 0 to 1.
    pub fn same_exact_law(&mut self, what: impl Display, distance: Distance) -> Check {
        let Some(what) = self.enter(what)? else { return Ok(()) };
        if distance.at_most.is_nan() {
            return broken(format!("{what}: a stated probability is not from 0 to 1"));
        }
        let holds = !distance.differs();
        if holds && distance.at_most > MOST_UNEXPLORED {
            return broken(format!(
                "{what}: the mass {:.2} is unexplored; make the case smaller",
                distance.at_most
            ));
        }
        let Distance { at_least, at_most, assumed, outcomes, at, observed, expected } = distance;
        let measured = Measured::Exact {
            total_variation: at_most,
            discrepancy: at_least,
            assumed,
            outcomes,
            at,
            observed,
            expected,
        };
        self.decide(self.evidence(what, "", measured), holds)
    }

    fn within(&mut self, name: &dyn Display, note: &dyn Display, value: f64, limit: f64) -> Check {
        let Some(name) = self.enter(name)? else { return Ok(()) };
        if value.is_nan() || limit.is_nan() {
            return broken(format!("{name}: NaN"));
        }
        let measured = Measured::Numerical { statistic: value, threshold: limit };
        if value > limit {
            return self.decide(self.evidence(name, note, measured), false);
        }
        #[cfg(test)]
        super::ledger::enter(&name, &measured);
        let closeness = if limit > 0.0 && limit.is_finite() { value / limit } else { 0.0 };
        if self.record.is_closest(&name, closeness) {
            let evidence = self.evidence(name.clone(), note, measured);
            self.record.closest.insert(name, ClosestCall { closeness, evidence });
        }
        Ok(())
    }

    /// The full name of a comparison that is about to be made or passed over.
    pub(super) fn named(&mut self, name: impl Display) -> String {
        self.decided = true;
        in_part(name, &self.part)
    }

    /// The same, if it is to be made.
    pub(super) fn enter(&mut self, name: impl Display) -> Check<Option<String>> {
        let name = self.named(name);
        Ok(self.controls.scope.includes(&name)?.then_some(name))
    }

    /// It leaves the case blank, for the run to fill in.
    pub(super) fn evidence(
        &self,
        name: String,
        note: impl Display,
        measured: Measured,
    ) -> Evidence {
        let details = [&self.detail, &note.to_string()].map(String::clone);
        let detail = Vec::from_iter(details.into_iter().filter(|it| !it.is_empty())).join("; ");
        Evidence { case: String::new(), comparison: name, detail, measured }
    }

    /// Records a comparison, which rejects unless it `holds`.
    pub(super) fn decide(&mut self, evidence: Evidence, holds: bool) -> Check {
        #[cfg(test)]
        super::ledger::enter(&evidence.comparison, &evidence.measured);
        let result =
            if holds { Ok(()) } else { self.reject(evidence.comparison.clone(), &evidence) };
        self.record.evidence.push(evidence);
        result
    }

    fn reject(&mut self, name: String, reason: impl Display) -> Check {
        let is_last = self.controls.scope.ends_with(&name);
        self.record.rejected_by.push(name);
        if is_last { Err(CheckFailure::Violated(reason.to_string())) } else { Ok(()) }
    }

    pub(super) fn use_up(&mut self, planned: Comparison) -> Check {
        match self.remaining.iter_mut().find(|(entry, left)| *entry == planned && *left > 0) {
            Some((_, left)) => *left -= 1,
            None => {
                return broken(format!(
                    "\"{}\" is made more often than the plan declares",
                    planned.name
                ));
            }
        }
        Ok(())
    }
}
