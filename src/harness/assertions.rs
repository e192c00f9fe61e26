//! Tests of one sampler in one call, under the same contract as a claim.
//!
//! Each returns its evidence, or panics with it. A rejection says "is violated", and an error says
//! "could not be checked", so `#[should_panic(expected = "is violated")]` makes a test of a twin.

use std::fmt::Debug;
use std::panic::Location;

use super::checker::{Controls, broken};
use super::drawing::MOST_DRAWS;
use super::entry::admit_gap;
use super::property::{complaint, seeded_command};
use super::scope::Scope;
use super::{Check, Checker, Comparison, Evidence, run_seed};
use crate::replay::{DiscreteLaw, Probes, Replay};
use crate::seed::Stream;
use crate::stats::Draws;

/// The paths that [`assert_exact_law`] follows at most: a second, and some 100 MB.
const PATHS: usize = 250_000;
/// The total variation that a pass of [`assert_exact_law`] establishes.
const TOTAL_VARIATION: f64 = 1e-9;

/// Requires that `draw` follows the continuous `cdf`. A CDF that is `gap` away is detected, and so is
/// a tail that is several times too heavy or too light, though its mass is far less.
///
/// A draw stands for the reals that round to it. Where those hold much mass, as for a narrow law in
/// `f32`, the gap is wider by that mass, and the returned evidence says so.
///
/// ```
/// use leastnorm::rand::RngExt;
///
/// leastnorm::harness::assert_law(0.02, |rng| rng.random::<f64>().sqrt(), |x| x * x);
/// ```
///
/// # Panics
/// If it does not, a draw is not finite, `cdf` is no CDF, or the gap needs over 10¹¹ draws.
#[track_caller]
pub fn assert_law(
    gap: f64,
    draw: impl Fn(&mut Stream) -> f64 + Sync,
    cdf: impl Fn(f64) -> f64,
) -> Evidence {
    let planned = Comparison::known_law("the CDF", gap);
    assert_one("the law", &[planned], |checker| {
        let draws = draws(checker, planned, draw)?;
        checker.known_law(planned, draws, cdf)
    })
}

/// As [`assert_law`], for a law on 0, 1, 2, …
///
/// # Panics
/// As [`assert_law`].
#[track_caller]
pub fn assert_integer_law(
    gap: f64,
    draw: impl Fn(&mut Stream) -> u64 + Sync,
    cdf: impl Fn(u64) -> f64,
) -> Evidence {
    let planned = Comparison::known_law("the CDF", gap);
    assert_one("the law", &[planned], |checker| {
        let draws = draws(checker, planned, draw)?;
        checker.known_integer_law(planned, draws, cdf)
    })
}

/// Requires that `draw` gives each outcome its `probability`. An error of `gap` is detected in that of
/// one outcome, of all up to one in their order, or of all that are never drawn. An outcome of
/// probability 0 fails if it is drawn even once. The gap is wider by the mass of the outcomes that are
/// too rare to be among the first draws, and the returned evidence says so.
///
/// ```
/// use leastnorm::rand::seq::SliceRandom;
///
/// let shuffled = |rng: &mut _| {
///     let mut cards = [1, 2, 3, 4];
///     cards.shuffle(rng);
///     cards
/// };
/// leastnorm::harness::assert_pmf(0.02, shuffled, |_| 1.0 / 24.0);
/// ```
///
/// # Panics
/// If it does not, a stated probability is not from 0 to 1, outcomes hardly ever repeat, or the gap needs over 10¹¹ draws.
#[track_caller]
pub fn assert_pmf<T: Ord + Debug + Sync>(
    gap: f64,
    draw: impl Fn(&mut Stream) -> T + Sync,
    probability: impl Fn(&T) -> f64 + Sync,
) -> Evidence {
    let planned = Comparison::pmf("the probabilities", gap);
    assert_one("the law", &[planned], |checker| {
        let draws = draws(checker, planned, draw)?;
        checker.pmf(planned, draws, probability)
    })
}

/// Requires that two samplers have one law. CDFs that are `gap` apart are detected. The floats are
/// compared as they are, so an atom must be rounded alike by both.
///
/// # Panics
/// If they do not, a draw is not finite, or the gap needs over 10¹¹ draws.
#[track_caller]
pub fn assert_same_law(
    gap: f64,
    first: impl Fn(&mut Stream) -> f64 + Sync,
    second: impl Fn(&mut Stream) -> f64 + Sync,
) -> Evidence {
    let planned = Comparison::same_law("the first CDF against the second", gap);
    assert_one("the equality of the laws", &[planned], |checker| {
        let (first, second) = (draws(checker, planned, first)?, draws(checker, planned, second)?);
        checker.same_draws(planned, first, second)
    })
}

/// Requires that the two features that `draw` returns are independent. A joint CDF that is `gap`
/// from the product of theirs is detected.
///
/// # Panics
/// If they are not, a feature is not finite, or the gap needs over 10¹¹ draws.
#[track_caller]
pub fn assert_independent(gap: f64, draw: impl Fn(&mut Stream) -> (f64, f64) + Sync) -> Evidence {
    let planned = Comparison::independence("the joint CDF", gap);
    assert_one("independence", &[planned], |checker| {
        let draws = draws(checker, planned, draw)?;
        checker.independent(planned, draws)
    })
}

/// Requires Pr[`draw` ≥ x] ≤ `bound`(x) at every x. A tail that exceeds a falling bound by `gap` is
/// detected, and far out in the tail so is much less. A bound above 1 is simply true.
///
/// # Panics
/// If it is exceeded or negative, a draw is not finite, or the gap needs over 10¹¹ draws.
#[track_caller]
pub fn assert_tail_bound(
    gap: f64,
    draw: impl Fn(&mut Stream) -> f64 + Sync,
    bound: impl Fn(f64) -> f64,
) -> Evidence {
    let planned = Comparison::tail_bound("the tail", gap);
    assert_one("the tail bound", &[planned], |checker| {
        let draws = draws(checker, planned, draw)?;
        checker.tail_bound(planned, draws, bound)
    })
}

/// Requires that `event` has the stated `probability`. One that is off by the fraction
/// `relative_gap` of it is detected. That takes about 200 / (probability · relative_gap²) trials,
/// in little memory.
///
/// # Panics
/// If it has another, `probability` is not between 0 and 1, or it would take over 10¹¹ trials.
#[track_caller]
pub fn assert_rare_event(
    relative_gap: f64,
    event: impl Fn(&mut Stream) -> bool + Sync,
    probability: f64,
) -> Evidence {
    let planned = Comparison::rare_event("the event's rate", relative_gap);
    assert_one("the probability", &[planned], |checker| {
        admit_gap(relative_gap)?;
        if !(probability > 0.0 && probability < 1.0) {
            return broken(format!(
                "the probability is {probability:?}, but must lie between 0 and 1"
            ));
        }
        let trials = checker.draws_at(planned, probability, 1);
        if trials > MOST_DRAWS {
            return broken("it would take over 1e11 trials; choose a wider gap");
        }
        let seen = checker.count(trials, |rng| Ok(event(rng)))?;
        checker.rare_event(planned, seen, probability)
    })
}

/// Requires that `sampler` gives each outcome the stated `probability`, to 10⁻⁹ in total variation.
/// Nothing is sampled: see [`replay`](crate::replay), which also handles Gaussian outcomes. If
/// the sampler draws normals, they must not affect its outcome. That is only probed, so a pass
/// then establishes 10⁻⁴, and says so.
///
/// ```
/// use leastnorm::replay::Source;
///
/// let dice = |&sum: &usize| (6 - sum.abs_diff(5)) as f64 / 36.0;
/// leastnorm::harness::assert_exact_law(|source| source.index(6) + source.index(6), dice);
/// ```
///
/// # Panics
/// If it does not, its normals are seen to matter, or 250,000 paths do not cover its law.
#[track_caller]
pub fn assert_exact_law<T: Ord + Debug>(
    sampler: impl Fn(&mut Replay) -> T,
    probability: impl Fn(&T) -> f64,
) -> Evidence {
    assert_one("the exact law", &[], |checker| {
        let law = DiscreteLaw::probed(PATHS, Probes::new(checker.next_seed()), sampler)?;
        let mut distance = law.distance_from(probability);
        if distance.differs() && distance.at_least <= distance.assumed {
            return broken(format!(
                "the laws differ by {:.1e}, which rare values of the normal draws could explain",
                distance.at_least
            ));
        }
        distance.at_most += distance.assumed;
        checker.same_exact_law("the whole law", distance)?;
        match law.unexplored() {
            ..=TOTAL_VARIATION => Ok(()),
            mass => broken(format!(
                "{PATHS} paths leave the mass {mass:.1e} unexplored; make the case smaller"
            )),
        }
    })
}

fn draws<'a, T>(
    checker: &mut Checker,
    planned: Comparison,
    draw: impl Fn(&mut Stream) -> T + Sync + 'a,
) -> Check<Draws<'a, T>> {
    admit_gap(planned.gap)?;
    checker.stream(checker.draws(planned), move |count, rng, batch| {
        batch.extend((0..count).map(|_| draw(rng)));
    })
}

#[track_caller]
fn assert_one(
    what: &str,
    plan: &[Comparison],
    check: impl FnOnce(&mut Checker) -> Check,
) -> Evidence {
    let caller = Location::caller();
    // Calls of one kind share a seed, which the union bound allows. A seed that depended on the line
    // would be spoilt by an edit above it.
    let (result, mut record) =
        Checker::run(plan, run_seed().label(what), &Controls::new(Scope::All), check);
    if let Err(failure) = result {
        panic!("{}", complaint(what, &failure, &seeded_command("")));
    }
    Evidence {
        case: caller.to_string(),
        ..record.evidence.pop().expect("a check that passes has compared")
    }
}
