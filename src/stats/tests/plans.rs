//! The planners against their formulas, and the tests of one probability against theirs.

use super::{chernoff, kl, sorted, uniforms};
use crate::stats::*;

const RATES: [(f64, f64); 5] =
    [(1e-10, 1e-10), (1e-14, 1e-14), (0.05, 0.05), (1e-9, 0.2), (0.2, 1e-9)];
const PROBABILITIES: [f64; 11] =
    [0.0, 1e-10, 1e-8, 1e-5, 0.003, 0.2, 0.5, 0.9, 0.9999, 1.0 - 1e-8, 1.0];
const SIDES: [(Side, f64); 2] = [(Side::Below, 0.0), (Side::Above, 1.0)];

#[test]
fn each_plan_puts_the_threshold_and_one_deviation_within_the_gap() {
    for (false_alarm, miss) in RATES {
        for gap in [1.1e-6, 1e-5, 3e-4, 0.002, 0.01, 0.037, 0.1, 0.24, 0.6, 0.99] {
            let rates = ErrorRates { false_alarm, miss };
            // For so many one-sided tests, with `room` times the threshold, on a range of length 1.
            let due = |tests: f64, room: f64| {
                let width = room * (tests / false_alarm).ln().sqrt() + (-miss.ln()).sqrt();
                width * width / (2.0 * gap * gap)
            };
            let (tail, pairs) = (tail_bound_draws(gap, rates), independence_draws(gap, rates));
            let classes = pairs.isqrt().min(pairs / 256).clamp(2, 1024) as f64;
            let listed = due(8.0 * 262_145.0, 1.0).ceil();
            for (name, found, due) in [
                ("a law", known_law_draws(gap, rates), due(4.0, 1.0)),
                ("two samples", same_law_draws(gap, rates), (2.0 * due(2.0, 1.0)).max(458.0)),
                ("a mean", bounded_mean_draws(-3.0..=1.0, gap, rates), 16.0 * due(2.0, 1.0)),
                ("a short mean", bounded_mean_draws(2.0..=2.5, gap, rates), due(2.0, 1.0) / 4.0),
                ("a tail", tail, due(2.0 * tail as f64, 1.0)),
                ("outcomes", pmf_draws(gap, rates), listed + (listed / 3.0).min(262_144.0)),
                ("pairs", pairs, due(8.0 * (classes - 1.0).powi(2), 1.5) + 64.0 * classes + 1.0),
            ] {
                let is_rounded_up = (found as f64 - due - 0.5).abs() <= 0.5 + 1e-13 * due;
                assert!(is_rounded_up, "{name} at {gap}, {rates:?}: {found}, not {due}");
            }
        }
    }
}

#[test]
fn the_trials_of_a_probability_are_the_fewest_that_some_cut_allows() {
    for (false_alarm, miss) in RATES {
        for (side, end) in SIDES {
            for p in PROBABILITIES {
                for share in [0.1, 0.5, 0.99, 1.0, 3.0] {
                    let gap = share * if p == 0.0 || p == 1.0 { 0.01 } else { p.min(1.0 - p) };
                    let [null, other] =
                        [p, p + (2.0 * end - 1.0) * gap].map(|it| it.clamp(1e-12, 1.0 - 1e-12));
                    let needed = |cut: f64| {
                        (-false_alarm.ln() / kl(cut, null)).max(-miss.ln() / kl(cut, other))
                    };
                    let (mut from, mut to) = (null, other);
                    for _ in 0..100 {
                        let third = (to - from) / 3.0;
                        match needed(from + third) > needed(to - third) {
                            true => from += third,
                            false => to -= third,
                        }
                    }
                    let due = if p == end { 1.0 } else { needed(from) };
                    let found = frequency_draws(side, p, gap, ErrorRates { false_alarm, miss });
                    // A divergence is good to 1e-16, and the least is about 1 in `due`.
                    let rounding = due * (1e-9 + 1e-14 * due).min(0.1);
                    let is_rounded_up = (found as f64 - due - 0.5).abs() <= 0.5 + rounding;
                    assert!(is_rounded_up, "{side:?} {p} by {gap}: {found}, not {due}");
                }
            }
        }
    }
}

#[test]
fn a_gap_that_is_lost_in_rounding_is_never_planned_with_few_trials() {
    let rates = ErrorRates { false_alarm: 1e-10, miss: 1e-10 };
    for (side, _) in SIDES {
        for p in [1e-300, 1e-13, 1e-12, 1e-7, 1e-3, 0.3, 0.5, 0.9] {
            for gap in (0..40).map(|step| p * 1e-7 * 0.5f64.powi(step)) {
                assert!(frequency_draws(side, p, gap, rates) > 1 << 45, "{p} by {gap}");
            }
        }
    }
}

#[test]
fn a_frequency_is_tested_and_bounded_where_chernoffs_bound_meets_the_level() {
    for trials in [1, 7, 1000, 5_000_000_000] {
        for hits in [0, 1, trials / 3, trials - 1, trials] {
            let (seen, rate) = (Frequency { hits, trials }, hits as f64 / trials as f64);
            for ((side, end), level) in SIDES.into_iter().flat_map(|it| [(it, 1e-20), (it, 0.05)]) {
                for p in PROBABILITIES {
                    let found = seen.beyond(side, p, level);
                    let plain = chernoff(rate, p, end, trials as f64, level);
                    let error = (found.threshold - plain.threshold).abs();
                    assert!(found.statistic == plain.statistic, "{seen:?} against {p}");
                    assert!(error < 1e-15 + 1e-5 * plain.threshold, "{seen:?} against {p}");
                }
                let limit = seen.limit(side, level);
                let exponent =
                    |share: f64| trials as f64 * kl(rate, limit + share * (rate - limit));
                let is_past = limit == end || exponent(0.0) >= -level.ln() * (1.0 - 1e-9);
                assert!(is_past && exponent(1e-4) <= -level.ln(), "{seen:?}: {limit}");
                assert!((limit - end).abs() <= (rate - end).abs(), "{seen:?}: {limit}");
            }
        }
    }
    let events = (0..100_001).map(|trial| trial % 4 == 0);
    assert_eq!(Frequency::from_iter(events), Frequency { hits: 25_001, trials: 100_001 });
}

#[test]
fn a_quantile_is_the_first_value_that_reaches_its_level() {
    for size in [1, 2, 5, 64, 5001] {
        let values = Vec::from_iter(uniforms(size, 0).into_iter().map(|u| u - 0.5));
        let in_order = sorted(values.clone());
        for level in [0.0, 0.01, 0.25, 0.5, 0.77, 0.999, 1.0] {
            let rank = (1..=size).find(|&rank| rank as f64 >= level * size as f64).unwrap();
            assert_eq!(quantile(values.clone(), level), in_order[rank - 1]);
        }
    }
    assert!(quantile([], 0.5).is_nan());
}

#[test]
fn a_boundary_is_the_first_number_outside() {
    assert_eq!(boundary(0.0, 1.0, |x| x <= 1e-12), 1e-12f64.next_up());
    assert_eq!(boundary(1.0, 0.0, |x| x >= 0.3), 0.3f64.next_down());
}
