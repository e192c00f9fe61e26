//! A claim with its types erased, as a registry holds it.

use std::fmt;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use proptest::strategy::{BoxedStrategy, Strategy};

use super::checker::{Controls, check_case};
use super::comparison::Gap;
use super::record::Record;
use super::rehearsal::Rehearsal;
use super::scope::Scope;
use super::search::{Counterexample, fixed_cases, preview, search, seeded_config};
use super::{
    About, Claim, Comparison, DECISION_RISK, Effort, Outcome, TwinOutcome, cases_from_environment,
};
use crate::seed::Seed;

/// At the finest of these gaps a comparison already needs 5·10¹³ draws.
const GAPS: Range<f64> = 1e-6..1.0;
/// A rehearsal takes this many generated cases to stand for all.
const REHEARSED_CASES: u32 = 3;

/// Called after each case and each twin.
type Progress<'a> = &'a dyn Fn();

/// A claim that can be listed and run without naming its type.
#[derive(Clone, Debug)]
pub struct Entry {
    /// What is claimed.
    pub about: About,
    /// The ids of the claims that it relies on.
    pub uses: &'static [&'static str],
    /// The random comparisons on each case.
    pub plan: &'static [Comparison],
    /// The cases in a run when `PROPTEST_CASES` is not set.
    pub default_cases: u32,
    /// The cases in a run. Set it to run more or fewer.
    pub cases: u32,
    /// How many of the default cases are fixed, not generated.
    pub fixed_cases: usize,
    /// Set it to tighten every comparison to this gap. The twins keep the planned gaps.
    pub gap: Option<f64>,
    /// The names of the twins.
    pub twins: Vec<&'static str>,
    pub(super) establishes: Option<&'static str>,
    twin_decisions: usize,
    drawn: Arc<AtomicU64>,
    runner: Arc<dyn Runner>,
}

/// Why a run cannot be made as it was asked for.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Refusal {
    #[error(transparent)]
    Environment(#[from] super::BadVariable),
    #[error("a run needs at least one case")]
    NoCases,
    #[error("the gap is {0:?}; choose one from 1e-6 up to 1")]
    Gap(f64),
    #[error("the gap is too fine to finish: {0}")]
    TooLarge(String),
}

impl Entry {
    /// The entry for the claim `C`.
    pub fn of<C: Claim>() -> Self {
        Self::new(
            Typed::<C> {
                generated: Box::new(|| C::cases().boxed()),
                fixed: Box::new(C::fixed_cases),
            },
            C::CASES,
        )
    }

    /// The entry that checks `C` on `count` cases of the caller's, in place of its own. As in any run,
    /// the `fixed` ones are taken as far as they leave room for one that is `generated`.
    pub fn on<C: Claim, S: Strategy<Value = C::Case> + 'static>(
        count: u32,
        generated: impl Fn() -> S + Send + Sync + RefUnwindSafe + 'static,
        fixed: impl Fn() -> Vec<C::Case> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self::new(
            Typed::<C> {
                generated: Box::new(move || generated().boxed()),
                fixed: Box::new(move |_| fixed()),
            },
            count,
        )
    }

    fn new<C: Claim>(runner: Typed<C>, default_cases: u32) -> Self {
        let twins = C::twins();
        Self {
            about: C::ABOUT,
            uses: C::USES,
            plan: C::PLAN,
            default_cases,
            // A bad value is reported when the claim is run.
            cases: cases_from_environment().map_or(0, |cases| cases.unwrap_or(default_cases)),
            fixed_cases: runner.fixed(Seed(0), default_cases).len(),
            gap: None,
            twins: twins.iter().map(|twin| twin.name()).collect(),
            twin_decisions: twins.iter().map(|twin| twin.decisions()).sum(),
            establishes: C::ESTABLISHES,
            drawn: Arc::default(),
            runner: Arc::new(runner),
        }
    }

    /// A bound on the probability that a run of `cases` cases fails by chance on a fresh seed: one
    /// decision for each comparison of each case, one for each that a twin declares, and one for the
    /// filter.
    pub fn false_alarm_bound(&self, cases: u32) -> f64 {
        let per_case: f64 = self.plan.iter().map(|planned| f64::from(planned.times)).sum();
        DECISION_RISK * (f64::from(cases) * per_case + self.twin_decisions as f64 + 1.0)
    }

    /// Runs the claim and its twins. By default it sees the same cases as `cargo test` does with this
    /// seed in `PROPTEST_RNG_SEED`. It touches no file. `progress` is called after each case and twin.
    ///
    /// # Panics
    /// If the claim's own code does outside its check, as in its strategy. A panic in the check is
    /// an [error](super::Verdict::Error) of the outcome.
    pub fn run(&self, seed: Seed, progress: &dyn Fn()) -> Outcome {
        let cases = match self.admit() {
            Ok(gap) => self.run_cases(seed, self.cases, gap, progress),
            Err(refusal) => Err(Counterexample::without_case(refusal.into())),
        };
        let twins = (0..self.twins.len()).map(|twin| self.run_twin(twin, seed));
        Outcome::of(self, cases, twins.inspect(|_| progress()).collect())
    }

    /// Runs the twins alone.
    pub fn run_twins(&self, seed: Seed) -> Vec<TwinOutcome> {
        (0..self.twins.len()).map(|twin| self.run_twin(twin, seed)).collect()
    }

    pub(super) fn run_cases(
        &self,
        seed: Seed,
        count: u32,
        gap: Gap,
        progress: Progress,
    ) -> Result<Record, Counterexample> {
        self.runner.cases(seed, count, gap, &self.drawn, progress)
    }

    pub(super) fn run_twin(&self, twin: usize, seed: Seed) -> TwinOutcome {
        self.runner.twin(twin, seed)
    }

    /// Its fixed cases and `count` generated ones, with every field.
    #[cfg(test)]
    pub(super) fn listed(&self, seed: Seed, count: u32) -> Vec<String> {
        self.runner.listed(seed, count)
    }

    /// Estimates what the cases of [`run`](Self::run) will cost, by timing a few of their draws.
    ///
    /// # Errors
    /// If the run could not be made.
    pub fn rehearse(&self, seed: Seed) -> Result<Effort, Refusal> {
        self.runner.rehearse(seed, self.cases, self.admit()?)
    }

    /// The draws that the cases of this entry, and of its clones, have made so far.
    pub fn draws_made(&self) -> u64 {
        self.drawn.load(Ordering::Relaxed)
    }

    fn admit(&self) -> Result<Gap, Refusal> {
        if self.cases == 0 {
            cases_from_environment()?;
            return Err(Refusal::NoCases);
        }
        self.gap.map(admit_gap).transpose()?;
        Ok(self.gap.map_or(Gap::Planned, Gap::AtMost))
    }
}

pub(super) fn admit_gap(gap: f64) -> Result<(), Refusal> {
    GAPS.contains(&gap).then_some(()).ok_or(Refusal::Gap(gap))
}

/// The parts of a run that need the claim's types.
trait Runner: fmt::Debug + Send + Sync + RefUnwindSafe {
    fn cases(
        &self,
        seed: Seed,
        count: u32,
        gap: Gap,
        drawn: &Arc<AtomicU64>,
        progress: Progress,
    ) -> Result<Record, Counterexample>;
    fn twin(&self, twin: usize, seed: Seed) -> TwinOutcome;
    fn rehearse(&self, seed: Seed, count: u32, gap: Gap) -> Result<Effort, Refusal>;
    #[cfg(test)]
    fn listed(&self, seed: Seed, count: u32) -> Vec<String>;
}

/// A strategy cannot cross threads, so an entry holds the ways to make its cases.
struct Typed<C: Claim> {
    generated: Box<dyn Fn() -> BoxedStrategy<C::Case> + Send + Sync + RefUnwindSafe>,
    fixed: Box<dyn Fn(Seed) -> Vec<C::Case> + Send + Sync + RefUnwindSafe>,
}

impl<C: Claim> Typed<C> {
    fn generated(&self) -> BoxedStrategy<C::Case> {
        (self.generated)()
    }

    fn fixed(&self, seed: Seed, count: u32) -> Vec<(C::Case, Seed)> {
        fixed_cases(&self.fixed, seed, count)
    }
}

impl<C: Claim> Runner for Typed<C> {
    fn cases(
        &self,
        seed: Seed,
        count: u32,
        gap: Gap,
        drawn: &Arc<AtomicU64>,
        progress: Progress,
    ) -> Result<Record, Counterexample> {
        let controls = &Controls { gap, drawn: drawn.clone(), ..Controls::new(Scope::of::<C>()) };
        let mut total = Record::default();
        let mut passed = |case: &C::Case, record| {
            total.absorb(record, || C::describe(case));
            progress();
        };
        let fixed = self.fixed(seed, count);
        let mut config = seeded_config::<C>(seed, count - fixed.len() as u32);
        if gap != Gap::Planned {
            // At a finer gap each step could take minutes.
            config.max_shrink_iters = 0;
        }
        search::<C>(&C::SUBJECT, self.generated(), config, controls, &mut passed)
            .map_or(Ok(()), Err)?;
        for (case, seed) in fixed {
            match check_case::<C>(&C::SUBJECT, &case, seed, controls) {
                (Ok(()), record) => passed(&case, record),
                (Err(failure), record) => {
                    return Err(Counterexample::on::<C>(&case, failure, record));
                }
            }
        }
        Ok(total)
    }

    fn twin(&self, twin: usize, seed: Seed) -> TwinOutcome {
        C::twins()[twin].run(seed)
    }

    fn rehearse(&self, seed: Seed, count: u32, gap: Gap) -> Result<Effort, Refusal> {
        let fixed = self.fixed(seed, count);
        let generated = count - fixed.len() as u32;
        let tried = generated.min(REHEARSED_CASES);
        let mut cases: Vec<_> = fixed.into_iter().map(|(case, seed)| (case, seed, 1.0)).collect();
        preview::<C>(self.generated(), seeded_config::<C>(seed, tried), |case, seed| {
            cases.push((case, seed, f64::from(generated) / f64::from(tried)));
        });
        let mut effort = Effort::default();
        for (case, seed, stands_for) in cases {
            let (start, rehearsal) = (Instant::now(), Arc::new(Rehearsal::default()));
            let controls =
                Controls { gap, dealer: rehearsal.clone(), ..Controls::new(Scope::Nothing) };
            let (_, record) = check_case::<C>(&C::SUBJECT, &case, seed, &controls);
            record.too_large.map(Refusal::TooLarge).map_or(Ok(()), Err)?;
            effort.add(stands_for, rehearsal.effort());
            effort.seconds += stands_for * start.elapsed().as_secs_f64();
        }
        Ok(effort)
    }

    #[cfg(test)]
    fn listed(&self, seed: Seed, count: u32) -> Vec<String> {
        let mut cases = (self.fixed)(seed);
        preview::<C>(self.generated(), seeded_config::<C>(seed, count), |case, _| cases.push(case));
        cases.iter().map(|case| format!("{case:?}")).collect()
    }
}

impl<C: Claim> fmt::Debug for Typed<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(std::any::type_name::<C>())
    }
}
