//! A claim as a proptest property.

use std::cell::RefCell;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::{
    Config, FileFailurePersistence, RngSeed, TestCaseResult, TestError, TestRunner,
    contextualize_config,
};

use super::checker::{Tallies, check_case};
use super::{Check, Claim, Failure};
use crate::seed::Seed;

/// The seed of this process's tests: `PROPTEST_RNG_SEED` if it is set, and otherwise a fresh one.
pub fn run_seed() -> Seed {
    static SEED: LazyLock<Seed> = LazyLock::new(|| match Config::default().rng_seed {
        RngSeed::Fixed(seed) => Seed(seed),
        RngSeed::Random => Seed::fresh(),
    });
    *SEED
}

/// The seed of a case. It does not shrink: a smaller seed is no simpler.
pub fn seeds() -> impl Strategy<Value = Seed> {
    any::<u64>().no_shrink().prop_map(Seed)
}

/// The proptest configuration of a claim. Failures are kept in `proptest-regressions/<id>.txt`.
pub fn config<C: Claim>() -> Config {
    let path = format!("proptest-regressions/{}.txt", C::ABOUT.id).leak();
    let persistence = Box::new(FileFailurePersistence::Direct(path));
    Config { failure_persistence: Some(persistence), ..seeded_config::<C>(run_seed()) }
}

/// The configuration for a run that reads and writes no file.
pub(super) fn seeded_config<C: Claim>(seed: Seed) -> Config {
    let config = contextualize_config(Config {
        cases: C::CASES,
        // A step of shrinking repeats a statistical check's whole simulation.
        max_shrink_iters: if C::PLAN.is_empty() { 4096 } else { 48 },
        ..Config::default()
    });
    let cases = config.cases.max(1);
    Config {
        cases,
        max_global_rejects: cases,
        rng_seed: RngSeed::Fixed(seed.0),
        failure_persistence: None,
        ..config
    }
}

/// Checks one case of a claim, as the body of a `proptest!`.
///
/// Put the claim's id, with underscores, in the name of the test or of its module: the command
/// that a failure prints filters by it.
///
/// # Errors
/// The failure, with the command that replays it.
pub fn verify<C: Claim>(case: &C::Case, seed: Seed) -> TestCaseResult {
    check_case::<C>(&C::SUBJECT, case, seed).map(drop).map_err(|failure| {
        let (verb, reason) = match failure {
            Failure::Violated(reason) => ("is violated", reason),
            Failure::Broken(reason) => ("could not be checked", reason),
            Failure::Filtered => return TestCaseError::reject("the hypotheses do not hold"),
        };
        let (id, run) = (C::ABOUT.id, run_seed());
        let cases = seeded_config::<C>(run).cases;
        let more =
            if cases == C::CASES { String::new() } else { format!("PROPTEST_CASES={cases} ") };
        let filter = id.replace('-', "_");
        TestCaseError::fail(format!(
            "{id} {verb}: {reason}\nreplay: {more}PROPTEST_RNG_SEED={run} cargo test {filter}\n"
        ))
    })
}

/// A failure, and the shrunk case on which it happened.
pub(super) struct Counterexample {
    pub failure: Failure,
    pub case: Option<String>,
}

/// Looks for a failing case and shrinks it. `passed` sees each case that passes before one fails.
pub(super) fn search<C: Claim>(
    subject: &C::Subject,
    cases: impl Strategy<Value = C::Case>,
    config: Config,
    passed: impl Fn(Tallies),
) -> Option<Counterexample> {
    let latest: RefCell<Option<Failure>> = RefCell::new(None);
    let judge = |result: Check<Tallies>| match result {
        Ok(tallies) => {
            if latest.borrow().is_none() {
                passed(tallies);
            }
            Ok(())
        }
        Err(Failure::Filtered) => Err(TestCaseError::reject("the hypotheses do not hold")),
        Err(failure) => {
            latest.replace(Some(failure));
            Err(TestCaseError::fail("see the recorded failure"))
        }
    };
    let result = TestRunner::new(config)
        .run(&(cases, seeds()), |(case, seed)| judge(check_case::<C>(subject, &case, seed)));
    Some(match result.err()? {
        TestError::Fail(reason, (case, _)) => Counterexample {
            failure: latest.take().unwrap_or_else(|| Failure::Broken(reason.to_string())),
            case: Some(format!("{case:?}")),
        },
        TestError::Abort(_) => Counterexample { failure: Failure::Filtered, case: None },
    })
}

impl Failure {
    pub(super) fn reason(&self) -> String {
        match self {
            Self::Violated(reason) | Self::Broken(reason) => reason.clone(),
            Self::Filtered => "the hypotheses filter out most cases".into(),
        }
    }
}
