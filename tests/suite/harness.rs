//! The harness holds a check to its contract. `Probe<N>` is a claim that breaks it in way N.

use leastnorm::harness::*;
use leastnorm::stats::{ErrorRates, Side, frequency_draws};
use proptest::prelude::*;
use rand::RngExt;

const UNIFORM: Comparison = Comparison::known_law("a uniform draw", 0.2);

const SOUND: u8 = 0;
const FALSE_FROM_17: u8 = 1;
const UNDECLARED: u8 = 2;
const REPEATED: u8 = 3;
const LEFT_OUT: u8 = 4;
const UNDERPOWERED: u8 = 5;
const UNDEFINED: u8 = 6;
const FILTERED: u8 = 7;
const FILTERED_LATE: u8 = 8;
const PANICKING: u8 = 9;
const HARMLESS_TWIN: u8 = 10;

struct Probe<const FAULT: u8>;

impl<const FAULT: u8> Claim for Probe<FAULT> {
    const ABOUT: About =
        About { id: "a-probe", source: "", kind: Kind::Statistical, statement: "", hypotheses: "" };
    const CASES: u32 = 8;
    const PLAN: &[Comparison] = &[UNIFORM];
    type Case = u32;
    /// The power that a uniform draw is raised to.
    type Subject = i32;
    const SUBJECT: i32 = 1;

    fn cases() -> impl Strategy<Value = u32> {
        0..1_000_000u32
    }

    fn check(&power: &i32, &case: &u32, checker: &mut Checker) -> Check {
        checker.assume(FAULT != FILTERED)?;
        checker.ensure(FAULT != FALSE_FROM_17 || case < 17, "too large")?;
        assert!(FAULT != PANICKING);
        let count = UNIFORM.draws() - u64::from(FAULT == UNDERPOWERED);
        let draws = checker.replicate(count, |rng| Ok(rng.random::<f64>().powi(power)))?;
        let again = checker.replicate(1, |rng| Ok(rng.random::<f64>().powi(power)))?;
        checker.reached(again[0] != draws[0], "a stream of its own for each step")?;
        checker.assume(FAULT != FILTERED_LATE)?;
        match FAULT {
            LEFT_OUT => return Ok(()),
            UNDEFINED => return checker.known_law(UNIFORM, draws, |_| f64::NAN),
            REPEATED => {
                checker.known_law(UNIFORM, draws.clone(), |x| x.powf(1.0 / f64::from(power)))?
            }
            UNDECLARED => checker.probability(
                Comparison::probability("extra", Side::Above, 0.5),
                [false; 999],
                0.5,
            )?,
            _ => (),
        }
        checker.tally("finished");
        checker.known_law(UNIFORM, draws, |x| x)
    }

    fn twins() -> Vec<Twin<Self>> {
        vec![Twin::at("a square", if FAULT == HARMLESS_TWIN { 1 } else { 2 }, 0)]
    }
}

fn run<const FAULT: u8>() -> Outcome {
    Entry::of::<Probe<FAULT>>().run(crate::fresh("probe"), &|| ())
}

#[test]
fn a_sound_claim_passes_and_says_what_it_established() {
    let (outcome, entry) = (run::<SOUND>(), Entry::of::<Probe<SOUND>>());
    assert!(outcome.passed(), "{outcome:?}");
    let cases = entry.cases;
    assert_eq!(
        outcome.finding,
        format!("statistical, {cases} cases; CDFs within 0.2; {cases} finished")
    );
    assert_eq!(entry.false_alarm_bound(cases), f64::from(cases + 2) * DECISION_RISK);
}

#[test]
fn a_false_claim_is_shrunk_and_says_how_to_replay_it() {
    let outcome = run::<FALSE_FROM_17>();
    assert_eq!((outcome.verdict, outcome.case.as_deref()), (Verdict::Violated, Some("17")));
    let message = verify::<Probe<FALSE_FROM_17>>(&17, run_seed()).unwrap_err().to_string();
    assert!(message.contains(&format!("PROPTEST_RNG_SEED={} cargo test a_probe", run_seed())));
}

#[test]
fn a_breach_of_the_contract_is_an_error_and_catches_no_twin() {
    let outcomes = [
        run::<UNDECLARED>(),
        run::<REPEATED>(),
        run::<LEFT_OUT>(),
        run::<UNDERPOWERED>(),
        run::<UNDEFINED>(),
        run::<FILTERED>(),
        run::<FILTERED_LATE>(),
        run::<PANICKING>(),
    ];
    assert!(outcomes.iter().all(|it| it.verdict == Verdict::Error && !it.twins[0].caught));
    crate::snapshot("harness_errors", outcomes.map(|outcome| outcome.finding).join("\n"));
}

#[test]
fn a_family_of_probabilities_shares_one_decision() {
    let rates = ErrorRates { false_alarm: DECISION_RISK / 1e3, miss: DECISION_RISK / 1e3 };
    let planned = Comparison::probability("a family", Side::Above, 0.1).draws_at(0.5, 1000);
    assert_eq!(planned, frequency_draws(Side::Above, 0.5, 0.1, rates));
}

#[test]
fn a_missed_twin_fails_the_run() {
    let entries = [Entry::of::<Probe<SOUND>>(), Entry::of::<Probe<HARMLESS_TWIN>>()];
    let run = Run::of(&entries, crate::fresh("missed"), &|_| ());
    assert!(run.claims.iter().all(|outcome| outcome.verdict == Verdict::Holds) && !run.passed());
    assert_eq!(run.false_alarm_bound, 2.0 * entries[0].false_alarm_bound(entries[0].cases));
}
