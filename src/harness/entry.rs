//! A claim with its types erased, as a registry holds it, and the outcome of running it.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::Serialize;

use super::checker::Tallies;
use super::property::{Counterexample, search, seeded_config};
use super::{About, Claim, Comparison, DECISION_RISK, Failure, TwinOutcome};
use crate::seed::Seed;

/// Called after each case and each twin.
type Progress<'a> = &'a (dyn Fn() + Sync);

/// A claim that can be listed and run without naming its type.
#[derive(Clone, Debug)]
pub struct Entry {
    /// What is claimed.
    pub about: About,
    /// The random comparisons on each case.
    pub plan: &'static [Comparison],
    /// The cases in a run when `PROPTEST_CASES` is not set.
    pub default_cases: u32,
    /// The cases in a run.
    pub cases: u32,
    /// The names of the twins.
    pub twins: Vec<&'static str>,
    establishes: Option<&'static str>,
    run_cases: fn(Seed, Progress) -> Result<Tallies, Counterexample>,
    run_twins: fn(Seed, Progress) -> Vec<TwinOutcome>,
}

/// What a run says of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Every case passed.
    Holds,
    /// A case contradicts the statement.
    Violated,
    /// The check failed to run, or the hypotheses filtered out most cases.
    Error,
}

/// The result of running a claim and its twins.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// What was claimed.
    #[serde(flatten)]
    pub about: About,
    /// Whether it held.
    pub verdict: Verdict,
    /// What a pass established, or why the claim failed.
    pub finding: String,
    /// The shrunk case on which it failed.
    pub case: Option<String>,
    /// How often the cases reached each situation that the check counts.
    pub tallies: BTreeMap<&'static str, u64>,
    /// What became of each twin.
    pub twins: Vec<TwinOutcome>,
}

impl Outcome {
    /// Whether the claim holds, has a twin, and caught all that it has.
    pub fn passed(&self) -> bool {
        let caught = !self.twins.is_empty() && self.twins.iter().all(|twin| twin.caught);
        self.verdict == Verdict::Holds && caught
    }
}

impl Entry {
    /// The entry for the claim `C`.
    pub fn of<C: Claim>() -> Self {
        Self {
            about: C::ABOUT,
            plan: C::PLAN,
            default_cases: C::CASES,
            cases: seeded_config::<C>(Seed(0)).cases,
            twins: C::twins().iter().map(|twin| twin.name()).collect(),
            establishes: C::ESTABLISHES,
            run_cases: |seed, progress| {
                let total = RefCell::new(Tallies::new());
                let passed = |tallies: Tallies| {
                    for (situation, count) in tallies {
                        *total.borrow_mut().entry(situation).or_default() += count;
                    }
                    progress();
                };
                let found = search::<C>(&C::SUBJECT, C::cases(), seeded_config::<C>(seed), passed);
                found.map_or(Ok(total.take()), Err)
            },
            run_twins: |seed, progress| {
                C::twins().iter().map(|twin| twin.run(seed)).inspect(|_| progress()).collect()
            },
        }
    }

    /// A bound on the probability that a run of `cases` cases fails by chance on a fresh seed: one
    /// decision for each comparison of each case, one for each twin, and one for the filter.
    pub fn false_alarm_bound(&self, cases: u32) -> f64 {
        let per_case: f64 = self.plan.iter().map(|planned| f64::from(planned.times)).sum();
        DECISION_RISK * (f64::from(cases) * per_case + self.twins.len() as f64 + 1.0)
    }

    /// Runs the claim and its twins. It sees the same cases as `cargo test` does with this seed in
    /// `PROPTEST_RNG_SEED`, and touches no file. `progress` is called after each case and twin.
    pub fn run(&self, seed: Seed, progress: &(dyn Fn() + Sync)) -> Outcome {
        let (verdict, finding, case, tallies) = match (self.run_cases)(seed, progress) {
            Ok(tallies) => (Verdict::Holds, self.established(&tallies), None, tallies),
            Err(Counterexample { failure, case }) => {
                let violated = matches!(failure, Failure::Violated(_));
                let verdict = if violated { Verdict::Violated } else { Verdict::Error };
                (verdict, failure.reason(), case, Tallies::new())
            }
        };
        let twins = (self.run_twins)(seed, progress);
        Outcome { about: self.about, verdict, finding, case, tallies, twins }
    }

    /// Runs the twins alone.
    pub fn run_twins(&self, seed: Seed) -> Vec<TwinOutcome> {
        (self.run_twins)(seed, &|| ())
    }

    /// The kind of evidence, the coarsest gap of each kind of comparison, and the tallies.
    fn established(&self, tallies: &Tallies) -> String {
        let mut coarsest = BTreeMap::new();
        for (noun, gap) in self.plan.iter().map(|planned| planned.resolution()) {
            coarsest
                .entry(noun)
                .and_modify(|widest: &mut f64| *widest = widest.max(gap))
                .or_insert(gap);
        }
        let mut parts = vec![format!("{}, {} cases", self.about.kind, self.cases)];
        match self.establishes {
            Some(finding) => parts.push(finding.into()),
            None => parts.extend(coarsest.iter().map(|(noun, gap)| format!("{noun} within {gap}"))),
        }
        let counts: Vec<_> =
            tallies.iter().map(|(name, count)| format!("{count} {name}")).collect();
        parts.extend((!counts.is_empty()).then(|| counts.join(", ")));
        parts.join("; ")
    }
}
