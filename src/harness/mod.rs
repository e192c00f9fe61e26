//! Turns a mathematical statement into a property that is never flaky and is proven able to fail.
//!
//! # One call
//!
//! To test a sampler, call one of these in an ordinary `#[test]`. Each draws a fresh seed, plans its
//! draws from the gap that it must detect, and fails by chance with probability at most 10⁻¹⁰.
//!
//! | Question | Call |
//! |---|---|
//! | Does it follow a known law? | [`assert_law`], [`assert_integer_law`] |
//! | Has each permutation, category or other outcome its probability? | [`assert_pmf`] |
//! | Do two samplers share a law? | [`assert_same_law`] |
//! | Are two features independent? | [`assert_independent`] |
//! | Does a tail bound hold at every point? | [`assert_tail_bound`] |
//! | Has a rare event a given probability? | [`assert_rare_event`] |
//! | Is its whole law exactly this? | [`assert_exact_law`] |
//!
//! # A claim
//!
//! A [`Claim`] has a proptest strategy for its cases, a *subject* (the sampler, formula or
//! hypothesis under test), a check, and [`Twin`]s: wrong subjects that the same check must reject.
//! The check declares each random [`Comparison`] beforehand. Each is wrong by chance with
//! probability at most [`DECISION_RISK`], so the risks of a whole run can be added up.
//!
//! ```
//! use leastnorm::harness::*;
//! use leastnorm::seed::Seed;
//! use leastnorm::proptest::prelude::*;
//! use leastnorm::rand::RngExt;
//!
//! struct LargestUniform;
//!
//! const LAW: Comparison = Comparison::known_law("the largest draw", 0.05);
//!
//! impl Claim for LargestUniform {
//!     const ABOUT: About = About {
//!         id: "largest-uniform",
//!         source: "folklore",
//!         kind: Kind::Statistical,
//!         statement: "The largest of k uniform draws has the CDF x^k.",
//!         hypotheses: "The draws are independent.",
//!     };
//!     const CASES: u32 = 8;
//!     const PLAN: &[Comparison] = &[LAW];
//!     type Case = i32;
//!     type Subject = fn(f64, i32) -> f64;
//!     const SUBJECT: Self::Subject = |x, k| x.powi(k);
//!
//!     fn cases() -> impl Strategy<Value = i32> {
//!         1..=5
//!     }
//!
//!     fn check(cdf: &Self::Subject, &k: &i32, checker: &mut Checker) -> Check {
//!         let largest = checker.replicate(checker.draws(LAW), |rng| {
//!             Ok((0..k).map(|_| rng.random()).fold(0.0, f64::max))
//!         })?;
//!         checker.known_law(LAW, largest, |x| cdf(x, k))
//!     }
//!
//!     fn twins() -> Vec<Twin<Self>> {
//!         // At k = 1 the two CDFs are 1/4 apart, well over the planned gap.
//!         vec![Twin::<Self>::at("one draw too many", |x, k| x.powi(k + 1), 1).rejected_by([LAW])]
//!     }
//! }
//!
//! let outcome = Entry::of::<LargestUniform>().run(Seed(1), &|| ());
//! assert!(outcome.passed(), "{outcome:#?}");
//! ```
//!
//! In a test file, [`config`], [`seeds`] and [`verify`] make a claim an ordinary `proptest!`. Two more
//! tests call [`verify_twins`] and, if it has any, [`verify_fixed_cases`].

mod assertions;
mod checker;
mod claim;
mod comparing;
mod comparison;
mod drawing;
mod entry;
mod environment;
mod evidence;
#[cfg(test)]
mod instruments;
#[cfg(test)]
pub(crate) mod ledger;
mod outcome;
mod property;
mod record;
mod rehearsal;
mod run;
mod scope;
mod search;
#[cfg(test)]
mod tests;
mod twin;

pub use assertions::{
    assert_exact_law, assert_independent, assert_integer_law, assert_law, assert_pmf,
    assert_rare_event, assert_same_law, assert_tail_bound,
};
pub use checker::{Check, CheckFailure, Checker};
pub use claim::{About, Claim, Kind};
pub use comparison::{Comparison, DECISION_RISK};
pub use entry::{Entry, Refusal};
pub use environment::{BadVariable, cases_from_environment, run_seed};
pub use evidence::{Evidence, Measured, Sampled, Shape};
pub use outcome::{Outcome, Verdict};
pub use property::{config, seeds, verify, verify_fixed_cases, verify_twins};
pub use rehearsal::Effort;
pub use run::Run;
pub use twin::{Twin, TwinOutcome};
