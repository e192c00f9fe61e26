//! Every random comparison of a `Checker` against the test of `stats` that it must make.

use std::collections::BTreeSet;

use super::{assert_broken, checked, ending, sampled, worded};
use crate::harness::checker::Controls;
use crate::harness::comparison::Gap;
use crate::harness::scope::Scope;
use crate::harness::{Check, Checker, Comparison};
use crate::seed::Seed;
use crate::stats::{self, DataError, ErrorRates, Examination, Frequency, Side, Test};

const RISK: f64 = 1e-10;
const RATES: ErrorRates = ErrorRates { false_alarm: RISK, miss: RISK };
const GAP: f64 = 0.24;
/// Rounding here adds to the gap.
const FAR: f64 = 1e12;

/// One method of a `Checker`. It is given uniform draws, which are right, or smaller ones.
struct Method {
    planned: Comparison,
    make: fn(&mut Checker, Comparison, &[f64]) -> Check,
    needs: fn(f64) -> u64,
    /// The test with an allowance, and what it adds to the gap.
    test: fn(&[f64], f64) -> (Test, f64),
}

fn widened(found: Result<Examination, DataError>, allowance: f64) -> (Test, f64) {
    let Examination { test, unseen, .. } = found.unwrap();
    (Test { threshold: test.threshold + allowance, ..test }, unseen)
}

fn counted(seen: Frequency, side: Side, p: f64, shares: f64, allowance: f64) -> (Test, f64) {
    let test = seen.beyond(side, p, RISK / shares);
    (Test { threshold: test.threshold + allowance, ..test }, 0.0)
}

fn trials(side: Side, p: f64, gap: f64, shares: f64) -> u64 {
    let rates = ErrorRates { false_alarm: RISK / shares, miss: RISK / shares };
    stats::frequency_draws(side, p, gap, rates)
}

fn each<T>(draws: &[f64], feature: fn(f64) -> T) -> Vec<T> {
    draws.iter().copied().map(feature).collect()
}

fn seen(draws: &[f64], event: fn(f64) -> bool) -> Frequency {
    each(draws, event).into_iter().collect()
}

/// Spread evenly from 0 to `top`, in any stretch of them.
fn spread(count: u64, top: f64) -> Vec<f64> {
    (0..count).map(|at| top * ((at + 1) as f64 * 0.618_033_988_749_895).fract()).collect()
}

fn uniform(x: f64) -> f64 {
    (x - FAR).clamp(0.0, 1.0)
}

fn pair(u: f64) -> (f64, f64) {
    (u, (1000.0 * u).fract())
}

fn die(face: u64) -> f64 {
    (face + 1) as f64 / 1000.0
}

const METHODS: [Method; 11] = [
    Method {
        planned: Comparison::known_law("it", GAP),
        make: |it, planned, draws| it.known_law(planned, each(draws, |u| FAR + u), uniform),
        needs: |gap| stats::known_law_draws(gap, RATES),
        test: |draws, allowance| {
            let draws = each(draws, |u| FAR + u).into();
            widened(stats::examine_law(&draws, uniform, RISK, allowance), 0.0)
        },
    },
    Method {
        planned: Comparison::known_law("it", GAP),
        make: |it, planned, draws| {
            it.known_integer_law(planned, each(draws, |u| (1e3 * u) as u64), die)
        },
        needs: |gap| stats::known_law_draws(gap, RATES),
        test: |draws, allowance| {
            let draws = each(draws, |u| (1e3 * u) as u64).into();
            widened(stats::examine_integer_law(&draws, die, RISK, allowance), 0.0)
        },
    },
    Method {
        planned: Comparison::pmf("it", GAP),
        make: |it, planned, draws| it.pmf(planned, each(draws, |u| (500.0 * u) as u64), |_| 0.002),
        needs: |gap| stats::pmf_draws(gap, RATES),
        test: |draws, _| {
            let draws = each(draws, |u| (500.0 * u) as u64).into();
            widened(stats::examine_pmf(&draws, |_| 0.002, RISK), 0.0)
        },
    },
    Method {
        planned: Comparison::same_law("it", GAP),
        make: |it, planned, draws| {
            it.same_law(planned, [draws, &spread(draws.len() as u64, 0.99)], |u| -u)
        },
        needs: |gap| stats::same_law_draws(gap, RATES),
        test: |draws, allowance| {
            let [first, second] =
                [draws, &spread(draws.len() as u64, 0.99)].map(|it| each(it, |u| -u).into());
            widened(stats::examine_samples([&first, &second], RISK), allowance)
        },
    },
    Method {
        planned: Comparison::independence("it", GAP),
        make: |it, planned, draws| it.independent(planned, each(draws, pair)),
        needs: |gap| stats::independence_draws(gap, RATES),
        test: |draws, allowance| {
            widened(stats::examine_pairs(&each(draws, pair).into(), RISK), allowance)
        },
    },
    Method {
        planned: Comparison::tail_bound("it", GAP),
        make: |it, planned, draws| {
            it.tail_bound(planned, each(draws, |u| -FAR - u), |x| 0.01 + uniform(-x))
        },
        needs: |gap| stats::tail_bound_draws(gap, RATES),
        test: |draws, allowance| {
            let draws = each(draws, |u| -FAR - u).into();
            widened(stats::examine_tail(&draws, |x| 0.01 + uniform(-x), RISK), allowance)
        },
    },
    Method {
        planned: Comparison::mean("it", -1.0, 2.0, GAP),
        make: |it, planned, draws| it.mean(planned, each(draws, |u| u), 0.45..=0.48),
        needs: |gap| stats::bounded_mean_draws(-1.0..=2.0, gap, RATES),
        test: |draws, allowance| {
            let draws = each(draws, |u| u).into();
            widened(stats::examine_mean(&draws, -1.0..=2.0, 0.45..=0.48, RISK), allowance)
        },
    },
    Method {
        planned: Comparison::probability("it", Side::Above, GAP),
        make: |it, planned, draws| it.probability(planned, each(draws, |u| u < 0.3), 0.3),
        needs: |gap| trials(Side::Above, 0.3, gap, 1.0),
        test: |draws, allowance| {
            counted(seen(draws, |u| u < 0.3), Side::Above, 0.3, 1.0, allowance)
        },
    },
    Method {
        planned: Comparison::probability("it", Side::Below, GAP),
        make: |it, planned, draws| it.probability(planned, each(draws, |u| u > 0.4), 0.6),
        needs: |gap| trials(Side::Below, 0.6, gap, 1.0),
        test: |draws, allowance| {
            counted(seen(draws, |u| u > 0.4), Side::Below, 0.6, 1.0, allowance)
        },
    },
    // A rare event is harder to test on the side that is nearer to ½.
    Method {
        planned: Comparison::rare_event("it", GAP / 0.3),
        make: |it, planned, draws| it.rare_event(planned, seen(draws, |u| u < 0.32), 0.3),
        needs: |gap| trials(Side::Above, 0.3, gap, 2.0),
        test: |draws, allowance| {
            counted(seen(draws, |u| u < 0.32), Side::Above, 0.3, 2.0, allowance)
        },
    },
    Method {
        planned: Comparison::rare_event("it", GAP / 0.7),
        make: |it, planned, draws| it.rare_event(planned, seen(draws, |u| u > 0.32), 0.7),
        needs: |gap| trials(Side::Below, 0.7, gap, 2.0),
        test: |draws, allowance| {
            counted(seen(draws, |u| u > 0.32), Side::Below, 0.7, 2.0, allowance)
        },
    },
];

#[test]
fn each_makes_its_test_on_all_its_draws_and_turns_where_that_does() {
    for (number, Method { planned, make, needs, test }) in METHODS.into_iter().enumerate() {
        for (allowance, times, asked, gap) in [
            (0.0, 1, Gap::Planned, GAP),
            (0.01, 1, Gap::AtMost(0.9), GAP),
            (0.02, 3, Gap::AtLeast(0.01), GAP),
            (0.0, 1, Gap::AtMost(0.1), 0.1),
        ] {
            let (planned, count) = (planned.allowing(allowance), times * needs(gap));
            let (mut passing, mut failing) = (1.0, 5e-4);
            for _ in 0..20 {
                let top = f64::midpoint(passing, failing);
                let is_rejected = test(&spread(count, top), allowance).0.rejected();
                *(if is_rejected { &mut failing } else { &mut passing }) = top;
            }
            for (top, due) in [(1.0, "passes"), (passing, "passes"), (failing, "violated")] {
                let (draws, case) = (spread(count, top), format!("method {number} at {top}"));
                let (result, record) = checked(&[planned], asked, |it| make(it, planned, &draws));
                assert_eq!(worded(result), due, "{case}");
                let (found, (test, unseen)) =
                    (sampled(&record.evidence[0].measured), test(&draws, allowance));
                let reported = Test { statistic: found.statistic, threshold: found.threshold };
                assert_eq!((reported, found.draws), (test, count), "{case}");
                assert!((found.gap - gap - unseen).abs() <= 1e-8, "{case}: {found:?}");
                let resolved = match record.resolutions.into_iter().next().unwrap() {
                    ("probabilities within a relative", fraction) => {
                        fraction * found.expected - GAP
                    }
                    (_, resolution) => resolution - found.gap - allowance,
                };
                assert!(resolved.abs() < 1e-15, "{case}");
            }
        }
    }
}

#[test]
fn each_is_held_to_its_draws_its_kind_and_its_place_in_the_plan() {
    for Method { planned, make, needs, .. } in METHODS {
        for (asked, gap) in [(Gap::Planned, GAP), (Gap::AtMost(0.1), 0.1)] {
            let few = spread(needs(gap) - 1, 1.0);
            let result = checked(&[planned], asked, |it| make(it, planned, &few)).0;
            assert_broken(worded(result), &format!("its gap needs {}", needs(gap)));
        }
        let (right, wrong) = (spread(10_000, 1.0), spread(10_000, 5e-4));
        for (times, made) in (1..=3).flat_map(|times| (0..=4).map(move |made| (times, made))) {
            let planned = planned.times(times);
            let found = ending(&[planned], |it| {
                it.ensure(true, "")?;
                (0..made).try_for_each(|_| make(it, planned, &right))
            });
            match made.cmp(&times) {
                std::cmp::Ordering::Less => assert_broken(found, "left out"),
                std::cmp::Ordering::Equal => assert_eq!(found, "passes"),
                std::cmp::Ordering::Greater => assert_broken(found, "more often"),
            }
        }
        let under = |scope, draws: &[f64]| {
            let script = |it: &mut Checker| make(it, planned, draws);
            worded(Checker::run(&[planned], Seed(0), &Controls::new(scope), script).0)
        };
        let (itself, other) = (BTreeSet::from(["it".into()]), BTreeSet::from(["other".into()]));
        assert_broken(under(Scope::Covered(other.clone()), &right), "no twin declares");
        assert_eq!(under(Scope::Awaiting(other), &wrong), "passes");
        for scope in [Scope::Covered(itself.clone()), Scope::Awaiting(itself)] {
            assert_eq!([&right, &wrong].map(|it| under(scope.clone(), it)), ["passes", "violated"]);
            assert_broken(under(scope, &wrong[..needs(GAP) as usize - 1]), "its gap needs");
        }
        let mut wider = planned;
        wider.gap *= 1.5;
        for other in [wider, planned.allowing(0.1), planned.times(2)] {
            assert_broken(ending(&[planned], |it| make(it, other, &right)), "more often");
        }
        let dropped = ending(&[planned], |it| make(it, planned, &wrong).or(Ok(())));
        assert_broken(dropped, "dropped its result");
        let kind = |it: Comparison| std::mem::discriminant(&it.method);
        for other in
            METHODS.map(|it| it.planned).into_iter().filter(|&it| kind(it) != kind(planned))
        {
            assert_broken(ending(&[other], |it| make(it, other, &right)), "another kind");
        }
    }
}

#[test]
fn a_comparison_plans_the_draws_that_it_is_held_to() {
    for (number, Method { planned, needs, .. }) in METHODS.into_iter().enumerate() {
        let reference = [0.3, 0.6, 0.3, 0.7][number.saturating_sub(7)];
        let planned = planned.times(3).allowing(0.1);
        assert_eq!(planned, METHODS[number].planned.allowing(0.1).times(3));
        assert_eq!(planned.draws_at(reference, 1), needs(GAP));
        assert!(number > 6 || planned.draws() == needs(GAP));
    }
    for side in [Side::Below, Side::Above] {
        let planned = Comparison::probability("", side, 0.02);
        assert_eq!(planned.draws(), stats::known_law_draws(0.02, RATES));
        for family in [1, 2, 1000] {
            let shares = family as f64;
            assert_eq!(planned.draws_at(0.1, family), trials(side, 0.1, 0.02, shares));
            let relative = Comparison::relative_probability("", side, 0.25);
            assert_eq!(relative.draws_at(1e-7, family), trials(side, 1e-7, 0.25e-7, shares));
            let rare = Comparison::rare_event("", 0.25).draws_at(1e-7, family);
            assert_eq!(rare, trials(Side::Above, 1e-7, 0.25e-7, 2.0 * shares));
        }
    }
}

#[test]
fn what_cannot_be_tested_is_an_error() {
    let mut spoilt = spread(10_000, 1.0);
    for at in [0, 5000, 9999] {
        let sound = std::mem::replace(&mut spoilt[at], f64::NAN);
        for Method { planned, make, .. } in [0, 3, 4, 5, 6].map(|number| &METHODS[number]) {
            assert_broken(ending(&[*planned], |it| make(it, *planned, &spoilt)), "NaN");
        }
        spoilt[at] = sound;
    }
    let same = METHODS[3].planned;
    for sides in [[&spoilt[1..], &spoilt], [&spoilt, &spoilt[1..]]] {
        assert_broken(ending(&[same], |it| it.same_law(same, sides, |&u| u)), "of one size");
    }
    let mean = METHODS[6].planned;
    for draw in [-1.001, 2.001] {
        let found = ending(&[mean], |it| it.mean(mean, vec![draw; 10_000], -1.0..=2.0));
        assert_broken(found, "outside the declared range");
    }
    // No number of trials can be planned for these, so none is enough.
    for (fraction, p) in [(0.5, 1e-13), (1e-9, 1e-3), (1e-6, 1e-12)] {
        let rare = Comparison::rare_event("", fraction);
        let seen = Frequency { hits: 0, trials: 1_000_000_000_000 };
        assert_broken(ending(&[rare], |it| it.rare_event(rare, seen, p)), "its gap needs");
    }
}

#[test]
fn a_limit_that_is_no_probability_is_true_only_on_the_side_where_it_says_nothing() {
    let [above, below, rare] = [7, 8, 9].map(|number| METHODS[number].planned);
    let seen = Frequency { hits: 1, trials: 100_000 };
    for limit in [-1e-9, 1.0 + 1e-9, f64::INFINITY, f64::NAN] {
        for (planned, is_true) in [(above, limit > 1.0), (below, limit < 0.0)] {
            let found = ending(&[planned], |it| it.probability(planned, [limit > 1.0; 999], limit));
            assert_eq!(found == "passes", is_true, "{limit}");
            assert!(is_true || found.contains("not a probability"), "{found}");
            let family =
                ending(&[planned], |it| it.shown_beyond(planned, &[seen], limit).map(drop));
            assert_broken(family, "not a probability");
        }
        assert_broken(ending(&[rare], |it| it.rare_event(rare, seen, limit)), "not a probability");
    }
    // A limit near an end is taken as it is.
    for (planned, event, limits) in
        [(above, true, [0.0, 1e-9, 0.999]), (below, false, [1.0, 0.999, 1e-3])]
    {
        for limit in limits {
            let (result, record) = checked(&[planned], Gap::Planned, |it| {
                it.probability(planned, vec![event; 30_000], limit)
            });
            assert_eq!(worded(result), "violated");
            assert_eq!(sampled(&record.evidence[0].measured).expected, limit);
        }
    }
}

#[test]
fn a_family_is_one_decision_and_each_member_has_its_trials() {
    for (side, reference) in [(Side::Above, 0.3), (Side::Below, 0.6)] {
        let planned = Comparison::probability("it", side, GAP);
        let needed = trials(side, reference, GAP, 300.0);
        let family = Vec::from_iter(
            (0..300).map(|at| Frequency { hits: at * needed / 300, trials: needed }),
        );
        let shown = family.iter().map(|it| it.beyond(side, reference, RISK / 300.0).rejected());
        let shown = Vec::from_iter(shown);
        assert!(shown.contains(&true) && shown.contains(&false));
        let found = ending(&[planned], |it| {
            assert_eq!(it.shown_beyond(planned, &family, reference)?, shown);
            Ok(())
        });
        assert_eq!(found, "passes");
        let shown_of = |planned, family: &[Frequency]| {
            ending(&[planned], |it| it.shown_beyond(planned, family, reference).map(drop))
        };
        for at in [0, 150, 299] {
            let mut family = family.clone();
            family[at].trials -= 1;
            assert_broken(shown_of(planned, &family), "its gap needs");
        }
        assert_broken(shown_of(planned, &[]), "its gap needs");
        assert_broken(shown_of(METHODS[9].planned, &family), "another kind");
    }
}
