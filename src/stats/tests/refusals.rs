//! Data on which no test can be made, with the fault in each place, and on both sides of its limit.

use super::uniforms;
use crate::stats::*;

/// The name of the error, or the verdict.
fn ending(result: Result<Examination, DataError>) -> String {
    match result {
        Ok(found) => if found.test.rejected() { "rejected" } else { "passed" }.into(),
        Err(error) => format!("{error:?}").split(['(', ' ']).next().unwrap().into(),
    }
}

#[test]
fn an_undefined_test_is_rejected() {
    for (statistic, threshold) in [(f64::NAN, 1.0), (0.0, f64::NAN), (1f64.next_up(), 1.0)] {
        assert!(Test { statistic, threshold }.rejected());
    }
}

#[test]
fn too_few_draws_or_unequal_samples() {
    let flat = |size| Draws::from(vec![0.5; size]);
    let pairs = |size| ending(examine_pairs(&vec![(0.5, 0.5); size].into(), 0.1));
    for result in [
        examine_law(&flat(0), |x| x, 0.1, 0.0),
        examine_integer_law(&[].into(), |_| 1.0, 0.1, 0.0),
        examine_samples([&flat(0), &flat(0)], 0.1),
        examine_tail(&flat(0), |_| 1.0, 0.1),
        examine_mean(&flat(0), 0.0..=1.0, 0.0..=1.0, 0.1),
    ] {
        assert_eq!(ending(result), "TooFew");
    }
    assert_eq!([0, 127, 128, 129].map(pairs), ["TooFew", "TooFew", "TooFew", "passed"]);
    for [first, second] in [[500, 501], [501, 500]] {
        assert_eq!(ending(examine_samples([&flat(first), &flat(second)], 0.1)), "UnequalSizes");
    }
}

#[test]
fn a_draw_that_is_not_finite() {
    // The pilot of the pairs ends at 1216, and that of the others at 4096.
    for at in [0, 1, 1215, 1216, 4095, 4096, 4500, 5002] {
        for unusable in [f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            let (sound, mut spoilt) = (uniforms(5003, 0), uniforms(5003, 1));
            spoilt[at] = unusable;
            let pairs = |x: &[f64], y: &[f64]| std::iter::zip(x.to_vec(), y.to_vec()).into();
            let (held, other) = (Draws::from(spoilt.clone()), Draws::from(sound.clone()));
            for result in [
                examine_law(&held, |_| 0.5, 0.1, 0.0),
                examine_samples([&held, &other], 0.1),
                examine_samples([&other, &held], 0.1),
                examine_tail(&held, |_| 1.0, 0.1),
                examine_mean(&held, f64::NEG_INFINITY..=f64::INFINITY, 0.0..=1.0, 0.1),
                examine_pairs(&pairs(&spoilt, &sound), 0.1),
                examine_pairs(&pairs(&sound, &spoilt), 0.1),
            ] {
                assert_eq!(ending(result), "NotFinite", "{unusable} at {at}");
            }
        }
    }
}

#[test]
fn a_cdf_that_is_none() {
    // The CDF is `usual`, but for `odd` at one of five draws.
    for (usual, odd, places, error) in [
        (1.0, 1.0 + 0.9e-6, 0..5, None),
        (1.0, 1.0 + 1.1e-6, 0..5, Some("NotAProbability")),
        (0.0, -0.9e-6, 0..5, None),
        (0.0, -1.1e-6, 0..5, Some("NotAProbability")),
        (0.5, f64::NAN, 0..5, Some("NotAProbability")),
        (0.5, f64::INFINITY, 0..5, Some("NotAProbability")),
        (0.5, 0.5 - 0.9e-6, 1..5, None),
        (0.5, 0.5 - 1.1e-6, 1..5, Some("Falling")),
        (0.5, 0.5 + 1.1e-6, 0..4, Some("Falling")),
    ] {
        for place in places {
            let draws = [10, 20, 30, 40, 50];
            let cdf = |k: u64| if k == draws[place] { odd } else { usual };
            let floats = draws.map(|k| k as f64).into();
            let mut results = vec![
                examine_law(&floats, |x| cdf(x.round() as u64), 1e-10, 0.0),
                examine_law(&floats, |x| cdf(x.round() as u64), 1e-10, 0.1),
                examine_integer_law(&draws.into(), cdf, 1e-10, 0.0),
            ];
            // An integer law is also read just before each draw.
            if place > 0 {
                results.push(examine_integer_law(&draws.into(), |k| cdf(k + 1), 1e-10, 0.0));
            }
            for found in results.into_iter().map(ending) {
                let found = Some(&found[..]).filter(|it| !["passed", "rejected"].contains(it));
                assert_eq!(found, error, "{odd} at {place}");
            }
        }
    }
    // It falls only on one side of a draw.
    for side in [-1.0, 1.0] {
        let cdf = |x: f64| if (x - 2.0).signum() == side && x > 1.5 { 0.4 } else { 0.5 };
        assert_eq!(ending(examine_law(&[1.0, 2.0].into(), cdf, 1e-10, 0.0)), "Falling");
    }
}

#[test]
fn a_formula_may_fail_just_past_its_support_and_is_then_cut_off() {
    let draws = Draws::from([1e12, 1e12 + 0.5, 1e12 + 1.0]);
    let cdfs: [fn(f64) -> f64; 2] = [|x| x - 1e12, |x| (x - 1e12).clamp(0.0, 1.0)];
    let [bare, cut] = cdfs.map(|cdf| examine_law(&draws, cdf, 0.1, 0.0).unwrap());
    assert_eq!((bare.test, bare.unseen), (cut.test, cut.unseen));
}

#[test]
fn a_bound_that_is_negative() {
    for place in [1.0, 2.0, 3.0] {
        for (odd, due) in
            [(0.0, "rejected"), (-1e-300, "NegativeBound"), (f64::NAN, "NegativeBound")]
        {
            for shift in [0.0, 0.25] {
                let draws = [1.0, 2.0, 3.0].map(|x| x + shift).into();
                let bound = |x: f64| if x.round() == place { odd } else { 1.0 };
                assert_eq!(ending(examine_tail(&draws, bound, 0.1)), due, "{odd} at {place}");
            }
        }
    }
}

#[test]
fn a_mean_outside_its_ranges() {
    for at in [0, 2500, 5002] {
        let ends = [(-1f64).next_down(), -1.0, 3.0, 3f64.next_up()].map(|draw| {
            let draws = (0..5003).map(|place| if place == at { draw } else { 1.0 });
            ending(examine_mean(&draws.into(), -1.0..=3.0, 1.0..=1.0, 0.1))
        });
        assert_eq!(ends, ["OutOfRange", "passed", "passed", "OutOfRange"]);
    }
    for expected in [0.6..=0.4, f64::NAN..=1.0, 0.0..=f64::NAN] {
        assert_eq!(ending(examine_mean(&[0.5].into(), 0.0..=1.0, expected, 0.1)), "NoRange");
    }
}

#[test]
fn an_outcome_that_is_impossible_or_has_no_probability() {
    // The pilot ends at 1000.
    for at in [0, 999, 1000, 2000, 3999] {
        for stray in [-1, 1, 3] {
            for (probability, due) in [
                (1e-300, "passed"),
                (0.0, "rejected"),
                (-1e-300, "NotAMass"),
                (1.0 + 1.1e-6, "NotAMass"),
                (f64::NAN, "NotAMass"),
            ] {
                let draws = (0..4000).map(|place| if place == at { stray } else { place % 2 * 2 });
                let stated = |&outcome: &i32| if outcome == stray { probability } else { 0.5 };
                let found = ending(examine_pmf(&draws.into(), stated, 1e-10));
                assert_eq!(found, due, "{stray} at {at}, given {probability}");
            }
        }
    }
    assert_eq!(ending(examine_pmf(&[(); 100].into(), |()| 1.0 + 0.9e-6, 1e-10)), "passed");
}

#[test]
fn outcomes_that_hardly_repeat() {
    // The pilot is all 0. So are `repeats` of the draws after it, and the others are all new.
    for (repeats, others, due) in [
        (1000, 2000, "passed"),
        (999, 2001, "TooManyOutcomes"),
        (300, 300, "passed"),
        (299, 301, "TooManyOutcomes"),
    ] {
        let tested = repeats + others;
        let draws = std::iter::repeat_n(0, tested / 3 + repeats).chain(1..=others);
        let stated = |&it: &usize| if it == 0 { repeats as f64 / tested as f64 } else { 1e-9 };
        assert_eq!(ending(examine_pmf(&draws.into(), stated, 1e-10)), due, "{repeats}");
    }
}
