//! The sure comparisons of a `Checker`, its draws, and each of its guards on both sides of the limit.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rand::RngExt;

use super::{assert_broken, checked, ending, worded};
use crate::harness::checker::{Controls, broken};
use crate::harness::comparison::Gap;
use crate::harness::drawing::Dealer;
use crate::harness::scope::Scope;
use crate::harness::{Check, Checker, Comparison, Measured};
use crate::replay::Distance;
use crate::seed::{Seed, Stream};
use crate::stats::{self, Frequency};

type Script = fn(&mut Checker) -> Check;

const PLAN: [Comparison; 3] = [
    Comparison::known_law("first", 0.3),
    Comparison::known_law("second", 0.1),
    Comparison::known_law("third", 0.2),
];
const AWKWARD: [f64; 13] = [
    f64::NEG_INFINITY,
    -1e9,
    -3.0,
    -1.0,
    -1e-300,
    0.0,
    1e-300,
    0.5,
    1.0,
    3.0,
    1e9,
    f64::INFINITY,
    f64::NAN,
];

/// Each way to use randomness.
const DRAWING: [Script; 6] = [
    |it| Ok(_ = it.next_seed()),
    |it| it.replicate(1, |_| Ok(())).map(drop),
    |it| it.replicate_in(1, |(), _| Ok(())).map(drop),
    |it| it.pool(1, |(), _, pool| Ok(pool.push(()))).map(drop),
    |it| it.count(1, |_| Ok(true)).map(drop),
    |it| it.stream(1, |_, _, batch| batch.push(())).map(drop),
];

fn distance(at_least: f64, at_most: f64) -> Distance {
    Distance {
        at_least,
        at_most,
        assumed: 0.01,
        outcomes: 2,
        at: "0".into(),
        observed: 0.3,
        expected: 0.4,
    }
}

/// Each sure comparison, told whether it is to hold.
const SURE: [fn(&mut Checker, bool) -> Check; 5] = [
    |it, holds| it.ensure(holds, "it"),
    |it, holds| it.never("it", usize::from(!holds)),
    |it, holds| it.at_most("it", f64::from(!holds), 0.5),
    |it, holds| it.close("it", f64::from(holds), 1.0, 0.5),
    |it, holds| it.same_exact_law("it", distance(0.1 * f64::from(!holds), 0.1)),
];

#[test]
fn an_inequality_is_exact_and_a_nan_decides_nothing() {
    let due = |value: f64, limit: f64| match value.partial_cmp(&limit) {
        Some(order) if order.is_le() => "passes",
        Some(_) => "violated",
        None => "broken: it: NaN",
    };
    for limit in AWKWARD {
        for value in AWKWARD.into_iter().chain([limit.next_up(), limit.next_down()]) {
            // An earlier call that is closer must not excuse it.
            let found =
                ending(&[], |it| it.at_most("it", 1.0, 1.0).and(it.at_most("it", value, limit)));
            assert_eq!(found, due(value, limit), "{value} against {limit}");
        }
        for tolerance in [0.0, 1e-14, 1e-3, 2.0, f64::NAN] {
            let room = tolerance * if limit.abs() > 1.0 { limit.abs() } else { 1.0 };
            let near = [-1.1, -1.001, -0.999, 0.999, 1.001, 1.1].map(|by| limit + by * room);
            for value in AWKWARD.into_iter().chain(near).chain([limit.next_up()]) {
                let found = ending(&[], |it| it.close("it", value, limit, tolerance));
                assert_eq!(
                    found,
                    due((value - limit).abs(), room),
                    "{value} and {limit}, to {tolerance}"
                );
            }
        }
    }
    for exceptions in [1, 2, 1 << 32, usize::MAX] {
        assert_eq!(ending(&[], |it| it.never("it", exceptions)), "violated");
    }
}

#[test]
fn exact_laws_must_agree_and_be_half_explored() {
    for (at_least, at_most, due) in [
        (0.9e-11, 0.5, "passes"),
        (1.1e-11, 1.1e-11, "violated"),
        (1.1e-11, 0.4, "violated"),
        (1.1e-11, 0.9, "violated"),
        (0.0, 0.501, "unexplored"),
        (0.0, f64::NAN, "not from 0 to 1"),
        (0.2, f64::NAN, "not from 0 to 1"),
    ] {
        let script = |it: &mut Checker| it.same_exact_law("it", distance(at_least, at_most));
        let (result, record) = checked(&[], Gap::Planned, script);
        assert!(worded(result).contains(due), "{at_least} to {at_most}");
        for evidence in record.evidence {
            let Measured::Exact { total_variation, discrepancy, assumed, .. } = evidence.measured
            else {
                panic!("{evidence}")
            };
            assert_eq!([total_variation, discrepancy, assumed], [at_most, at_least, 0.01]);
        }
    }
}

#[test]
fn each_sure_comparison_counts_needs_a_twin_and_cannot_be_dropped() {
    let names = |names: &[&str]| BTreeSet::from_iter(names.iter().map(|&name| name.to_owned()));
    for compare in SURE {
        let under = |scope: &Scope, script: &dyn Fn(&mut Checker) -> Check| {
            worded(Checker::run(&[], Seed(0), &Controls::new(scope.clone()), script).0)
        };
        for scope in &[Scope::All, Scope::Covered(names(&["it"]))] {
            assert_eq!(under(scope, &|it| compare(it, true)), "passes");
            assert_eq!(under(scope, &|it| compare(it, true).and(compare(it, false))), "violated");
            let dropped = |it: &mut Checker| compare(it, false).or(compare(it, true));
            assert_broken(under(scope, &dropped), "dropped its result");
            assert_broken(
                under(scope, &|it| compare(it, true).and(it.reached(false, ""))),
                "never reached",
            );
            assert_broken(under(scope, &|_| Ok(())), "asserted nothing");
            let (controls, script) = (Controls::new(scope.clone()), |it: &mut _| compare(it, true));
            assert_broken(worded(Checker::run(&PLAN, Seed(0), &controls, script).0), "left out");
        }
        // A name is declared only in full, and in its own part.
        for (declared, part) in
            [("i", ""), ("it is", ""), ("IT", ""), ("it (a)", ""), ("it", "a"), ("it (b)", "a")]
        {
            for holds in [true, false] {
                let script = |it: &mut Checker| {
                    it.part(part);
                    compare(it, holds)
                };
                assert_broken(
                    under(&Scope::Covered(names(&[declared])), &script),
                    "no twin declares",
                );
                assert_eq!(under(&Scope::Awaiting(names(&[declared])), &script), "passes");
            }
        }
        // To reject twice is not to reject in two comparisons.
        let twice = |it: &mut Checker| compare(it, false).and(compare(it, false));
        assert_eq!(under(&Scope::Awaiting(names(&["it", "other"])), &twice), "passes");
        assert_eq!(under(&Scope::Awaiting(names(&["it"])), &twice), "violated");
    }
}

#[test]
fn nothing_but_a_comparison_is_an_assertion() {
    let asides: [Script; 6] = [
        |it| it.assume(true),
        |it| it.reached(true, ""),
        |it| Ok(it.tally("")),
        |it| Ok(it.conclude("")),
        |it| Ok(it.part("a")),
        |it| Ok(it.detail("a")),
    ];
    for aside in asides.into_iter().chain(DRAWING) {
        assert_broken(ending(&PLAN[..1], |it| it.omit(PLAN[0]).and(aside(it))), "asserted nothing");
    }
    assert_broken(ending(&[], |it| it.ensure(true, "").map(|()| panic!())), "panicked");
    let failed = ending(&[], |it| it.ensure(true, "").and_then(|()| Ok(_ = "x".parse::<u8>()?)));
    assert_broken(failed, "invalid digit");
}

#[test]
fn nothing_is_set_aside_once_a_draw_is_made() {
    assert_eq!(ending(&[], |it| it.assume(false)), "filtered");
    for draw in DRAWING {
        for calls in [1, 2] {
            let drawn = |it: &mut Checker| {
                (0..calls).try_for_each(|_| draw(it))?;
                it.part("another");
                it.ensure(true, "")
            };
            assert_eq!(ending(&[], |it| drawn(it).and(it.assume(true))), "passes");
            assert_broken(ending(&[], |it| drawn(it).and(it.assume(false))), "set aside after");
            assert_broken(
                ending(&PLAN[..1], |it| drawn(it).and(it.omit(PLAN[0]))),
                "omitted after",
            );
        }
    }
}

#[test]
fn each_place_in_the_plan_is_used_once() {
    let omitting = |plan: &[Comparison], omitted: &[Comparison]| {
        ending(plan, |it| {
            omitted.iter().try_for_each(|&planned| it.omit(planned)).and(it.ensure(true, ""))
        })
    };
    assert_eq!(omitting(&PLAN, &PLAN), "passes");
    for planned in PLAN {
        let others = Vec::from_iter(PLAN.into_iter().filter(|&it| it != planned));
        assert_broken(omitting(&PLAN, &others), planned.name);
        assert_broken(omitting(&others, &PLAN), "more often");
        assert_broken(omitting(&PLAN, &[&PLAN[..], &[planned]].concat()), "more often");
        assert_broken(omitting(&[planned.times(2)], &[planned.times(2)]), "left out");
        assert_broken(omitting(&[planned; 2], &[planned]), "left out");
    }
    // These differ only in their names.
    let twin = Comparison::known_law("twin", 0.3);
    assert_broken(omitting(&[PLAN[0], twin], &[twin, twin]), "more often");
}

#[test]
fn shared_draws_are_enough_for_each_comparison_at_the_gap_of_the_run() {
    let due =
        |gap| stats::known_law_draws(gap, stats::ErrorRates { false_alarm: 1e-10, miss: 1e-10 });
    let awaiting = |name: &str| Scope::Awaiting([name.to_owned()].into());
    for (scope, gap, needed) in [
        (Scope::All, Gap::Planned, due(0.1)),
        (Scope::All, Gap::AtMost(0.05), due(0.05)),
        (Scope::Nothing, Gap::AtMost(0.05), due(0.05)),
        (Scope::All, Gap::AtLeast(0.15), due(0.15)),
        (awaiting("third (in a part)"), Gap::Planned, due(0.2)),
        (awaiting("another"), Gap::Planned, 0),
    ] {
        for first in 0..3 {
            let sharing = [0, 1, 2].map(|step| PLAN[(first + step) % 3]);
            let (controls, mut found) = (Controls { gap, ..Controls::new(scope.clone()) }, None);
            _ = Checker::run(
                &[],
                Seed(0),
                &controls,
                |it| Ok(found = Some(it.draws_for(&sharing))),
            );
            assert_eq!(found, Some(needed), "{controls:?}");
        }
    }
}

/// Deals no draws, so that a limit can be met at no cost.
#[derive(Debug)]
struct Withheld;

impl Dealer for Withheld {
    fn deal(&self, _: u64, _: &dyn Fn(u64) -> Check<u64>) -> Check<u64> {
        Ok(0)
    }
}

#[test]
fn too_many_draws_are_refused_and_never_cut_short() {
    type Draw = fn(&mut Checker, u64) -> Check;
    let limited: [(u64, Draw); 3] = [
        (100_000_000_000, |it, count| it.stream(count, |_, _, _: &mut Vec<u8>| ()).map(drop)),
        (1 << 25, |it, count| it.replicate(count, |_| Ok([0u64; 4])).map(drop)),
        (1 << 30, |it, count| it.replicate(count, |_| Ok(())).map(drop)),
    ];
    let controls = Controls { dealer: Arc::new(Withheld), ..Controls::new(Scope::Nothing) };
    for (most, draw) in limited {
        for count in [most, most + 1] {
            let (result, record) = Checker::run(&[], Seed(0), &controls, |it| draw(it, count));
            assert_eq!([result.is_err(), record.too_large.is_some()], [count > most; 2]);
        }
    }
}

#[test]
fn an_error_in_any_draw_ends_the_check() {
    type Draw<'a> = &'a (dyn Fn(&mut Stream) -> Check<bool> + Sync);
    let ways: [fn(&mut Checker, Draw) -> Check; 3] = [
        |it, draw| it.replicate(300_000, draw).map(drop),
        |it, draw| it.pool(300_000, |(), rng, pool| Ok(pool.push(draw(rng)?))).map(drop),
        |it, draw| it.count(300_000, draw).map(drop),
    ];
    for way in ways {
        for failing in [0, 1, 150_000, 299_999] {
            let calls = AtomicU64::new(0);
            let draw = |_: &mut Stream| match calls.fetch_add(1, Relaxed) == failing {
                true => broken("in a draw"),
                false => Ok(true),
            };
            assert_broken(ending(&[], |it| way(it, &draw).and(it.ensure(true, ""))), "in a draw");
        }
    }
}

#[test]
fn a_pool_gives_up_after_ten_million_empty_replicates_in_a_row() {
    let yielding_every = |period: u64| {
        let draw = |calls: &mut u64, _: &mut Stream, pool: &mut Vec<()>| {
            *calls += 1;
            Ok(pool.extend(calls.is_multiple_of(period).then_some(())))
        };
        ending(&[], |it| it.pool(1, draw).and(it.ensure(true, "")))
    };
    assert_eq!(yielding_every(10_000_000), "passes");
    assert_broken(yielding_every(10_000_001), "no values");
}

#[test]
fn no_draw_is_ever_made_twice() {
    let found = ending(&[], |it| {
        let seen = std::sync::Mutex::new(Vec::new());
        let draw = |rng: &mut Stream| {
            let draw: u128 = rng.random();
            seen.lock().unwrap().push(draw);
            draw
        };
        for (part, count) in [("a", 1), ("a", 130), ("b", 130), ("", 9001), ("", 9001)] {
            it.part(part);
            let before = seen.lock().unwrap().len();
            let counted = it.count(count, |rng| Ok(draw(rng) % 3 == 0))?;
            let tried: Frequency =
                seen.lock().unwrap()[before..].iter().map(|it| it % 3 == 0).collect();
            assert!(counted == tried && counted.trials >= count, "{counted:?}");
            it.replicate(count, |rng| Ok(draw(rng)))?;
            let streamed = it.stream(count, |size, rng, batch| {
                batch.extend((0..size).map(|_| draw(rng) as f64))
            })?;
            assert_eq!(streamed.count(), count);
            stats::examine_mean(&streamed, 0.0..=f64::MAX, 0.0..=1.0, 0.1)?;
            draw(&mut it.next_seed().stream());
        }
        let seen = seen.into_inner().unwrap();
        it.ensure(BTreeSet::from_iter(&seen).len() == seen.len(), "a repeated draw")
    });
    assert_eq!(found, "passes");
}

#[test]
fn a_stream_must_give_its_draws_and_any_more_are_dropped() {
    let planned = Comparison::known_law("it", 0.1);
    let giving = |more: isize| {
        ending(&[planned], |it| {
            let draws = it.stream(6400, |size, _, batch| {
                batch.extend((0..size.saturating_add_signed(more)).map(|at| u64::from(at >= size)));
            })?;
            it.known_integer_law(planned, draws, |_| 1.0)
        })
    };
    assert_eq!([-1, 0, 50].map(giving), ["broken: the check panicked", "passes", "passes"]);
}
