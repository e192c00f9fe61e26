//! Every way to run a claim, with a fault in the first, a middle or the last of its cases and twins.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::catch_unwind;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::sampled;
use crate::harness::checker::broken;
use crate::harness::*;
use crate::replay::Distance;
use crate::seed::Seed;

type Script = fn(&mut Checker) -> Check;

const LAW: Comparison = Comparison::known_law("law", 0.2).times(2);
const KINDS: [Kind; 4] = [Kind::Exact, Kind::Numerical, Kind::Statistical, Kind::FiniteInstance];

const HOLDS: Script = |it| it.ensure(true, "it");
const FAILS: Script = |it| it.ensure(false, "it");
/// Each way not to pass, and its verdict.
const FAULTS: [(Script, Verdict); 5] = [
    (FAILS, Verdict::Violated),
    (|_| broken("broken"), Verdict::Error),
    (|_| panic!(), Verdict::Error),
    (|_| Ok(()), Verdict::Error),
    (|it| it.assume(false), Verdict::Error),
];

thread_local! {
    static FIXED: RefCell<Vec<Script>> = const { RefCell::new(Vec::new()) };
    /// The case of each twin, and what it declares.
    static TWINS: RefCell<Vec<(Script, &'static [&'static str])>> = const { RefCell::new(Vec::new()) };
    static CALLS: Cell<u32> = const { Cell::new(0) };
    static FAULTY_CALL: Cell<u32> = const { Cell::new(0) };
}

/// A claim whose cases are scripts, and whose fixed cases and twins are set by the test.
struct Played<const KIND: usize = 1, const IS_RANDOM: bool = false>;

impl<const KIND: usize, const IS_RANDOM: bool> Claim for Played<KIND, IS_RANDOM> {
    const ABOUT: About =
        About { id: "played", source: "", kind: KINDS[KIND], statement: "", hypotheses: "" };
    const CASES: u32 = 4;
    const PLAN: &[Comparison] = if IS_RANDOM { &[LAW] } else { &[] };
    type Case = Script;
    type Subject = ();
    const SUBJECT: () = ();

    fn cases() -> impl Strategy<Value = Script> {
        Just(HOLDS)
    }

    fn fixed_cases(_: Seed) -> Vec<Script> {
        FIXED.with_borrow(Vec::clone)
    }

    fn check((): &(), script: &Script, checker: &mut Checker) -> Check {
        CALLS.set(CALLS.get() + 1);
        script(checker)
    }

    fn twins() -> Vec<Twin<Self>> {
        let twin = |&(case, declared): &(_, &[&str])| {
            Twin::at("", (), case).rejected_by(declared.to_vec())
        };
        TWINS.with_borrow(|twins| twins.iter().map(twin).collect())
    }
}

type Sure = Played;
type Random = Played<2, true>;

fn run<C: Claim<Case = Script>>(generated: Script, cases: u32, gap: Option<f64>) -> Outcome {
    let mut entry = Entry::on::<C, _>(cases, move || Just(generated), || C::fixed_cases(Seed(0)));
    (entry.cases, entry.gap) = (cases, gap);
    CALLS.set(0);
    entry.run(Seed(0), &|| ())
}

/// Three of `usual`, but for `odd` in one place.
fn but_for<T: Copy>(usual: T, odd: T, at: usize) -> Vec<T> {
    (0..3).map(|place| if place == at { odd } else { usual }).collect()
}

#[test]
fn a_fault_in_any_case_is_red() {
    TWINS.set(vec![(FAILS, &[])]);
    for gap in [None, Some(0.1)] {
        assert!(run::<Sure>(HOLDS, 4, gap).passed());
        for (fault, verdict) in FAULTS {
            FIXED.set(vec![HOLDS; 3]);
            assert_eq!(run::<Sure>(fault, 4, gap).verdict, verdict);
            assert!(verify::<Sure>(&fault, Seed(0)).is_err());
            for at in 0..3 {
                FIXED.set(but_for(HOLDS, fault, at));
                let outcome = run::<Sure>(HOLDS, 4, gap);
                assert!(outcome.verdict == verdict && !outcome.passed(), "{outcome:?}");
                assert!(catch_unwind(verify_fixed_cases::<Sure>).is_err());
            }
            FIXED.take();
        }
        for call in [1, 1500, 3000] {
            FAULTY_CALL.set(call);
            let once: Script = |it| it.ensure(CALLS.get() != FAULTY_CALL.get(), "it");
            assert_eq!(run::<Sure>(once, 3000, gap).verdict, Verdict::Violated);
        }
    }
    TWINS.take();
    assert_eq!(Entry::of::<Sure>().run(Seed(0), &|| panic!()).verdict, Verdict::Error);
    // Only a case outside the hypotheses may be replaced by another.
    let is_failure =
        |(fault, _)| matches!(verify::<Sure>(&fault, Seed(0)), Err(TestCaseError::Fail(_)));
    assert_eq!(FAULTS.map(is_failure), [true, true, true, true, false]);
}

#[test]
fn as_many_cases_may_be_set_aside_as_are_checked() {
    let first_ones: Script = |it| it.assume(CALLS.get() > FAULTY_CALL.get()).and(HOLDS(it));
    for cases in [1, 7, 2000] {
        let verdicts = [cases, cases + 1].map(|set_aside| {
            FAULTY_CALL.set(set_aside);
            run::<Sure>(first_ones, cases, None).verdict
        });
        assert_eq!(verdicts, [Verdict::Holds, Verdict::Error]);
    }
}

#[test]
fn any_twin_that_is_not_rejected_by_all_that_it_declares_is_red() {
    let both: Script = |it| it.ensure(false, "it").and(it.ensure(false, "other"));
    let missed: [(Script, &[&str]); 8] = [
        (HOLDS, &[]),
        (HOLDS, &["it"]),
        (FAILS, &["other"]),
        (FAILS, &["it", "other"]),
        (FAILS, &["another", "it"]),
        (|it| FAILS(it).and(Err(CheckFailure::Violated("by hand".into()))), &["it", "other"]),
        (|it| FAILS(it).or(broken("afterwards")), &["it"]),
        (|it| FAILS(it).or(Ok(())), &[]),
    ];
    let errors = FAULTS[1..].iter().map(|&(fault, _)| (fault, &[][..]));
    let caught = (both, &["it", "other"][..]);
    TWINS.set(vec![caught; 3]);
    verify_twins::<Played<0>>();
    for twin in missed.into_iter().chain(errors) {
        for at in 0..3 {
            TWINS.set(but_for(caught, twin, at));
            let outcome = run::<Played<0>>(HOLDS, 1, None);
            assert!(outcome.verdict == Verdict::Holds && !outcome.passed(), "{outcome:?}");
            for twins in [outcome.twins, Entry::of::<Played<0>>().run_twins(Seed(0))] {
                assert_eq!(
                    Vec::from_iter(twins.iter().map(|it| it.caught)),
                    but_for(true, false, at)
                );
            }
            assert!(catch_unwind(verify_twins::<Played<0>>).is_err());
        }
    }
}

#[test]
fn one_twin_that_declares_a_comparison_commits_the_claim_to_all() {
    for at in 0..3 {
        TWINS.set(but_for((FAILS, &[][..]), (FAILS, &["other"]), at));
        FIXED.set(vec![HOLDS]);
        for gap in [None, Some(0.1)] {
            let declared: Script = |it| it.ensure(true, "other");
            for (generated, cases) in [(HOLDS, 1), (declared, 2)] {
                assert!(
                    run::<Played<0>>(generated, cases, gap).finding.contains("no twin declares")
                );
            }
        }
    }
}

#[test]
fn a_twin_is_searched_for_unless_one_try_must_do() {
    fn tries<C: Claim<Case = Script, Subject = ()>>() -> [u32; 3] {
        let passes: Script = |it| {
            (0..2 * C::PLAN.len()).try_for_each(|_| it.omit(LAW))?;
            HOLDS(it)
        };
        let twins = [Twin::<C>::at("", (), passes), Twin::within("", (), Just(passes))];
        let [at, within] = twins.map(|twin| (CALLS.set(0), twin.run(Seed(0)), CALLS.get()).2);
        [at, within, C::SHRINK_STEPS]
    }
    assert_eq!(tries::<Played<0>>(), [1, 2400, 4096]);
    assert_eq!([tries::<Played<1>>(), tries::<Played<2>>()], [[2400, 2400, 4096]; 2]);
    assert_eq!(
        [tries::<Played<0, true>>(), tries::<Random>(), tries::<Played<3, true>>()],
        [[1, 1, 48]; 3]
    );
}

#[test]
fn each_twin_of_each_run_has_a_seed_of_its_own() {
    let seeded: Script = |it| broken(it.next_seed().to_string());
    let reason = |name, seed| Twin::<Random>::at(name, (), seeded).run(Seed(seed)).reason;
    let reasons = [reason("one", 0), reason("one", 1), reason("two", 0)];
    assert_eq!(BTreeSet::from(reasons).len(), 3);
    TWINS.set(vec![(seeded, &[])]);
    let (entry, due) = (Entry::of::<Random>(), reason("", run_seed().0));
    for twins in [entry.run(run_seed(), &|| ()).twins, entry.run_twins(run_seed())] {
        assert_eq!(twins[0].reason, due);
    }
    let complaint: String = *catch_unwind(verify_twins::<Random>).unwrap_err().downcast().unwrap();
    assert!(complaint.contains(&due), "{complaint}");
}

#[test]
fn the_false_alarm_bound_counts_every_decision() {
    TWINS.set(vec![(FAILS, &["a", "b", "c"]), (FAILS, &[]), (FAILS, &["a"])]);
    FIXED.set(vec![HOLDS; 2]);
    let mut entries = [Entry::of::<Random>(), Entry::of::<Sure>(), Entry::of::<Random>()];
    for cases in [1, 9, 3_000_000_000] {
        assert_eq!(entries[0].false_alarm_bound(cases), (2.0 * f64::from(cases) + 6.0) * 1e-10);
        assert_eq!(entries[1].false_alarm_bound(cases), 4.0 * 1e-10);
    }
    for gap in [None, Some(0.1)] {
        for (entry, cases) in entries.iter_mut().zip([1, 2, 30]) {
            (entry.cases, entry.twins) = (cases, Vec::new());
        }
        entries[1].gap = gap;
        let run = Run::of(&entries, Seed(5), &|_| ());
        assert!((run.false_alarm_bound / 1e-10 - 78.0).abs() < 1e-9, "{run:?}");
    }
}

#[test]
fn a_run_has_each_claim_on_its_seed_and_passes_only_if_all_do() {
    let seeded: Script = |it| {
        let seed = it.next_seed();
        it.conclude(seed);
        HOLDS(it)
    };
    for gap in [None, Some(0.1)] {
        let entries = [1, 2, 3].map(|cases| {
            let mut entry = Entry::on::<Sure, _>(9, move || Just(seeded), Vec::new);
            (entry.cases, entry.gap) = (cases, gap.filter(|_| cases == 2));
            entry
        });
        let found = Run::of(&entries, Seed(5), &|_| ()).claims.into_iter().map(|it| it.finding);
        assert_eq!(Vec::from_iter(found), entries.map(|it| it.run(Seed(5), &|| ()).finding));
    }
    let untwinned = run::<Sure>(HOLDS, 1, None);
    TWINS.set(vec![(FAILS, &[])]);
    let [sound, violated, error] = [HOLDS, FAILS, FAULTS[1].0].map(|it| run::<Sure>(it, 1, None));
    for at in 0..3 {
        let passed = [&sound, &untwinned, &violated, &error].map(|odd| {
            let claims = but_for(&sound, odd, at).into_iter().cloned().collect();
            Run { seed: Seed(0), false_alarm_bound: 0.0, claims }.passed()
        });
        assert_eq!(passed, [true, false, false, false]);
    }
}

fn lawful(checker: &mut Checker, planned: Comparison) -> Check {
    checker.known_integer_law(planned, vec![0; checker.draws(planned) as usize], |_| 1.0)
}

#[test]
fn every_case_has_the_gap_that_was_asked_for_if_that_is_one() {
    let script: Script = |it| lawful(it, LAW).and(lawful(it, LAW));
    FIXED.set(vec![script; 2]);
    let evidence = run::<Random>(script, 4, Some(0.1)).evidence;
    assert_eq!(Vec::from_iter(evidence.iter().map(|it| sampled(&it.measured).gap)), [0.1; 8]);
    let has_planned_gap: Script = |it| {
        it.omit(LAW).and(it.omit(LAW))?;
        it.ensure(it.draws(LAW) == LAW.draws(), "it")
    };
    FIXED.set(vec![has_planned_gap]);
    verify::<Random>(&has_planned_gap, Seed(0)).unwrap();
    verify_fixed_cases::<Random>();

    FIXED.take();
    for (gap, is_admitted) in
        [(0.99e-6, false), (1e-6, true), (0.999, true), (1.0, false), (f64::NAN, false)]
    {
        assert_eq!(
            run::<Sure>(HOLDS, 1, Some(gap)).verdict == Verdict::Holds,
            is_admitted,
            "{gap}"
        );
        let mut entry = Entry::of::<Sure>();
        entry.gap = Some(gap);
        assert_eq!(entry.rehearse(Seed(0)).is_ok(), is_admitted, "{gap}");
    }
}

#[test]
fn a_rehearsal_refuses_any_case_that_is_too_large() {
    for at in 0..3 {
        FIXED.set(but_for(HOLDS, |it| it.replicate(1 << 40, |_| Ok(0u8)).map(drop), at));
        let mut entry = Entry::of::<Sure>();
        entry.cases = 4;
        assert!(matches!(entry.rehearse(Seed(0)), Err(Refusal::TooLarge(_))));
    }
}

#[test]
fn cargo_test_has_the_cases_and_the_seed_of_the_run() {
    for fixed in [0, 2, 3, 9] {
        FIXED.set(vec![HOLDS; fixed]);
        let (config, left) = (config::<Sure>(), 4 - fixed.min(3) as u32);
        assert_eq!(config.cases, cases_from_environment().unwrap().unwrap_or(left));
        assert_eq!(
            (config.max_global_rejects, config.rng_seed),
            (config.cases, RngSeed::Fixed(run_seed().0))
        );
        assert!(config.failure_persistence.is_some());
    }
    let seeded: Script = |it| broken(it.next_seed().to_string());
    let complaint = |seed| verify::<Sure>(&seeded, Seed(seed)).unwrap_err().to_string();
    assert_ne!(complaint(0).lines().next(), complaint(1).lines().next());
    // The fixed cases have the seeds that a run gives them.
    FIXED.set(vec![HOLDS, seeded]);
    let mut entry = Entry::of::<Sure>();
    entry.cases = 4;
    let complaint: String =
        *catch_unwind(verify_fixed_cases::<Sure>).unwrap_err().downcast().unwrap();
    assert!(complaint.contains(&format!("checked: {}\n", entry.run(run_seed(), &|| ()).finding)));
}

fn replayed(checker: &mut Checker, at_most: f64, assumed: f64) -> Check {
    let at = String::new();
    let distance =
        Distance { at_least: 0.0, at_most, assumed, outcomes: 1, at, observed: 1.0, expected: 1.0 };
    checker.same_exact_law("it", distance)
}

#[test]
fn a_finding_is_that_of_the_weakest_case_rounded_up() {
    fn resolved(checker: &mut Checker, gaps: &[f64]) -> Check {
        gaps.iter().for_each(|&gap| checker.record.resolve("within", gap));
        HOLDS(checker)
    }
    let table: [(Script, Script, &str); 7] = [
        (|it| resolved(it, &[0.01]), |it| resolved(it, &[0.01, 0.020_01, 0.01]), "within 0.0201"),
        (|it| resolved(it, &[1e-6]), |it| resolved(it, &[1.230_01e-5]), "within 0.0000124"),
        (|it| resolved(it, &[0.1]), |it| resolved(it, &[1.001]), "within 1.01"),
        (|it| replayed(it, 2e-9, 0.0), |it| replayed(it, 3.01e-7, 0.0), "total variation ≤ 4e-7"),
        (
            |it| replayed(it, 0.0, 0.0),
            |it| replayed(it, 1.01e-9, 0.0),
            "3 of 4 comparisons, ≤ 2e-9 in all",
        ),
        (|it| replayed(it, 0.0, 1e-9), |it| replayed(it, 0.0, 2e-9), "all but 2e-9 of the mass"),
        (|it| Ok(it.tally("seen")).and(HOLDS(it)), HOLDS, "4 cases; 3 seen"),
    ];
    for (usual, weakest, due) in table {
        for at in 0..3 {
            FIXED.set(but_for(usual, weakest, at));
            let finding = run::<Sure>(usual, 4, None).finding;
            assert!(finding.ends_with(due), "{finding}");
        }
    }
    for at in 0..3 {
        FIXED.set(but_for(|it| it.at_most("it", 50.0, 100.0), |it| it.at_most("it", 0.6, 1.0), at));
        let evidence = run::<Sure>(|it| it.at_most("it", 0.0, 0.01), 4, None).evidence;
        assert_eq!(evidence[0].to_string(), "it: 6.0000e-1, against the limit 1.0000e0");
    }
}
