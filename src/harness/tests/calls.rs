//! The one-call tests, on samplers whose verdict does not depend on the seed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rand::RngExt;

use super::{checked, sampled};
use crate::claims::PoissonTail;
use crate::harness::comparison::{Gap, Method};
use crate::harness::*;
use crate::replay::{Replay, Source};
use crate::seed::Stream;

type Draw<'a> = &'a (dyn Fn(&mut Stream) -> f64 + Sync);
type Call = fn(f64, Draw) -> Evidence;
type Planner = fn(&'static str, f64) -> Comparison;

/// Each passes a sampler that always gives 0. The first six take floats.
const CALLS: [(Call, Planner); 8] = [
    (|gap, draw| assert_law(gap, draw, |x| f64::from(x >= 0.0)), Comparison::known_law),
    (|gap, draw| assert_same_law(gap, draw, |_| 0.0), Comparison::same_law),
    (|gap, draw| assert_same_law(gap, |_| 0.0, draw), Comparison::same_law),
    (|gap, draw| assert_independent(gap, |rng| (draw(rng), 0.0)), Comparison::independence),
    (|gap, draw| assert_independent(gap, |rng| (0.0, draw(rng))), Comparison::independence),
    (|gap, draw| assert_tail_bound(gap, draw, |x| f64::from(x <= 0.0)), Comparison::tail_bound),
    (|gap, draw| assert_integer_law(gap, |rng| draw(rng) as u64, |_| 1.0), Comparison::known_law),
    (
        |gap, draw| assert_pmf(gap, |rng| draw(rng) as u64, |&it| f64::from(it == 0)),
        Comparison::pmf,
    ),
];

/// The message of its panic, if it has one.
fn complaint(call: impl FnOnce() -> Evidence) -> String {
    catch_unwind(AssertUnwindSafe(call)).err().map_or("passes".into(), |it| *it.downcast().unwrap())
}

#[test]
fn each_makes_the_draws_of_its_gap_and_refuses_what_is_no_gap() {
    for (call, plan) in CALLS {
        for gap in [0.02, 0.3, 0.999] {
            let made = AtomicU64::new(0);
            let evidence = call(gap, &|_| 0.0 * made.fetch_add(1, Relaxed) as f64);
            let (found, due) = (sampled(&evidence.measured), plan("", gap).draws());
            assert!(
                found.draws == due && made.into_inner() >= due && found.gap >= gap,
                "{evidence}"
            );
        }
        for gap in [-0.1, 0.0, 0.99e-6, 1.0, 7.0, f64::INFINITY, f64::NAN] {
            assert!(complaint(|| call(gap, &|_| 0.0)).contains("checked: the gap is"), "{gap}");
        }
        assert!(complaint(|| call(2e-5, &|_| panic!())).contains("over the limit of 1e11"));
        assert!(complaint(|| call(0.3, &|_| panic!())).contains("checked: the check panicked"));
    }
}

#[test]
fn each_refuses_a_rare_draw_that_is_not_finite() {
    for (call, _) in &CALLS[..6] {
        for unusable in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            // At least 100 of these are due, so none comes with probability e⁻¹⁰⁰.
            let draw = |rng: &mut Stream| if rng.random_bool(1e-3) { unusable } else { 0.0 };
            assert!(complaint(|| call(0.02, &draw)).contains("a draw is"), "{unusable}");
        }
    }
}

#[test]
fn the_stated_law_is_taken_as_it_is() {
    for junk in [-0.1, 1.1, f64::NAN] {
        for complaint in [
            complaint(|| assert_law(0.3, |_| 0.0, |_| junk)),
            complaint(|| assert_integer_law(0.3, |_| 0, |_| junk)),
            complaint(|| assert_pmf(0.3, |_| 0, |_| junk)),
            complaint(|| assert_exact_law(|_| 0, |_| junk)),
            complaint(|| assert_tail_bound(0.3, |_| 0.0, |_| -junk.abs())),
        ] {
            assert!(complaint.contains("could not be checked"), "{complaint}");
        }
    }
}

#[test]
fn none_has_an_allowance() {
    for (call, plan) in CALLS {
        let planned = plan("", 0.1);
        let (_, record) = checked(&[planned], Gap::Planned, |it| {
            let zeros = vec![0.0; planned.draws() as usize];
            match planned.method {
                Method::KnownLaw => it.known_law(planned, zeros, |x| f64::from(x >= 0.0)),
                Method::SameLaw => it.same_law(planned, [&zeros; 2], |&x| x),
                Method::Independence => it.independent(planned, zeros.iter().map(|&x| (x, x))),
                Method::TailBound => it.tail_bound(planned, zeros, |_| 1.0),
                _ => it.pmf(planned, zeros.iter().map(|_| 0), |_| 1.0),
            }
        });
        let threshold = |evidence: &Evidence| sampled(&evidence.measured).threshold;
        assert_eq!(threshold(&call(0.1, &|_| 0.0)), threshold(&record.evidence[0]));
    }
}

#[test]
fn a_rare_event_has_its_trials_or_is_refused() {
    for (fraction, period) in [(0.1, 2), (0.5, 1000)] {
        let (made, probability) = (AtomicU64::new(0), 1.0 / period as f64);
        let evidence =
            assert_rare_event(fraction, |_| made.fetch_add(1, Relaxed) % period == 0, probability);
        let (found, due) = (sampled(&evidence.measured), Comparison::rare_event("", fraction));
        assert!(found.draws >= due.draws_at(probability, 1) && found.draws == made.into_inner());
        assert_eq!((found.gap, found.expected), (fraction * probability, probability));
        assert!(found.threshold < found.gap / 1.9, "{evidence}");
    }
    for (fraction, probability, cause) in [
        (0.0, 0.5, "the gap is"),
        (1.0, 0.5, "the gap is"),
        (f64::NAN, 0.5, "the gap is"),
        (0.5, 0.0, "between 0 and 1"),
        (0.5, 1.0, "between 0 and 1"),
        (0.5, f64::NAN, "between 0 and 1"),
        // These take 1.2e11 trials, and are too rare to be planned.
        (0.5, 7.8e-9, "over 1e11 trials"),
        (0.5, 5e-13, "over 1e11 trials"),
    ] {
        let complaint = complaint(|| assert_rare_event(fraction, |_| panic!(), probability));
        assert!(complaint.contains(cause), "{complaint}");
    }
}

#[test]
fn an_exact_law_is_explored_to_a_billionth() {
    let leaving = |mass: f64| {
        let sampler = |it: &mut Replay| (it.binomial(1, mass) == 1).then(|| it.index(usize::MAX));
        complaint(|| assert_exact_law(sampler, |_| 1.0 - mass))
    };
    assert!(leaving(0.95e-9) == "passes" && leaving(1.05e-9).contains("250000 paths"));
    let wide = assert_exact_law(|it| (it.index(490) + it.index(490)) % 2, |_| 0.5);
    assert!(matches!(wide.measured, Measured::Exact { total_variation: ..1e-9, .. }), "{wide}");
    // The normals are probed down to the mass 1e-4.
    let biased = |bias: f64| {
        complaint(|| assert_exact_law(|it| (it.normal(), it.binomial(1, 0.5 + bias)).1, |_| 0.5))
    };
    assert!(biased(0.99e-4).contains("could explain") && biased(1.01e-4).contains("is violated"));
}

#[test]
fn each_process_draws_afresh_unless_it_is_given_a_seed_and_runs_the_cases_asked_for() {
    const NAME: &str = "each_process_draws_afresh";
    if std::env::var_os(NAME).is_some() {
        assert_eq!([config::<PoissonTail>().cases, Entry::of::<PoissonTail>().cases], [700_000; 2]);
        let sum = AtomicU64::new(0);
        CALLS[0].0(0.5, &|rng| 0.0 * sum.fetch_add(rng.random(), Relaxed) as f64);
        return println!("drew {} with {}", sum.into_inner(), run_seed());
    }
    let drawn = [None, None, Some("18446744073709551615"), Some("18446744073709551615"), Some("0")]
        .map(|seed| {
            let mut test = Command::new(std::env::current_exe().unwrap());
            test.args([NAME, "--nocapture"]).env(NAME, "").env_remove("PROPTEST_RNG_SEED");
            test.env("PROPTEST_CASES", "700000");
            let output = test.envs(seed.map(|seed| ("PROPTEST_RNG_SEED", seed))).output().unwrap();
            let printed = String::from_utf8(output.stdout).unwrap();
            assert!(
                seed.is_none_or(|seed| printed.contains(&format!("with {seed}\n"))),
                "{printed}"
            );
            printed.split("drew ").nth(1).unwrap().split(' ').next().unwrap().to_owned()
        });
    // Two fresh seeds are equal once in 2⁵³.
    assert!(drawn[0] != drawn[1] && drawn[2] == drawn[3] && drawn[3] != drawn[4], "{drawn:?}");
}
