//! Tests that need to reach into the harness. Every seed here is fixed, or no verdict depends on it.

#![expect(clippy::unit_arg, reason = "`Ok(step())` keeps a script on one line")]

mod calls;
mod comparisons;
mod guards;
mod ledgers;
mod runs;

use super::checker::Controls;
use super::comparison::Gap;
use super::record::Record;
use super::scope::Scope;
use super::{Check, CheckFailure, Checker, Comparison, Measured, Sampled};
use crate::seed::Seed;

/// Runs `script` as a whole check.
fn checked(
    plan: &[Comparison],
    gap: Gap,
    script: impl FnOnce(&mut Checker) -> Check,
) -> (Check, Record) {
    Checker::run(plan, Seed(0), &Controls { gap, ..Controls::new(Scope::All) }, script)
}

/// How `script` ends, in words.
fn ending(plan: &[Comparison], script: impl FnOnce(&mut Checker) -> Check) -> String {
    worded(checked(plan, Gap::Planned, script).0)
}

fn worded(result: Check) -> String {
    match result {
        Ok(()) => "passes".into(),
        Err(CheckFailure::Violated(_)) => "violated".into(),
        Err(CheckFailure::Filtered) => "filtered".into(),
        Err(CheckFailure::Broken(reason)) => format!("broken: {reason}"),
    }
}

#[track_caller]
fn assert_broken(ending: String, cause: &str) {
    assert!(ending.starts_with("broken") && ending.contains(cause), "{ending}, not {cause}");
}

#[track_caller]
fn sampled(measured: &Measured) -> &Sampled {
    let Measured::Sampled(sampled) = measured else { panic!("{measured:?}") };
    sampled
}
