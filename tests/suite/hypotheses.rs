//! Each hypothesis of a claim admits the model at its edge, and refuses the one just past it.

use leastnorm::claims::{QUnitScale, Theorem2, find, on_model};
use leastnorm::harness::{Claim, verify};
use leastnorm::model::Parameters;
use leastnorm::seed::Seed;

/// A model, and its n.
type ModelAt = (Parameters, u64);

/// Requires that each of the claims runs on `inside`, and refuses `outside` for `hypothesis`.
#[track_caller]
fn assert_edge(claims: &str, hypothesis: &str, inside: ModelAt, outside: ModelAt) {
    for id in claims.split(' ') {
        let [inside, outside] = [&inside, &outside]
            .map(|(parameters, n)| on_model(&find(id).unwrap(), &parameters.at(*n).unwrap()).err());
        assert_eq!(inside, None);
        let is_named = outside.as_ref().is_some_and(|it| it.hypothesis.contains(hypothesis));
        assert!(is_named, "{id} needs {hypothesis}: {outside:?}");
    }
}

fn flat(dim: u64) -> Parameters {
    Parameters::isotropic(1e-3, dim)
}

fn paper() -> Parameters {
    Parameters::default()
}

#[test]
fn of_the_spectrum() {
    let interpolating = "same-interpolant singletons risk-floor bound-transfer";
    let tripled = |dim| (Parameters { b: 3, ..flat(dim) }, 4);
    assert_edge(interpolating, "rank Σ ≥ bn", tripled(12), tripled(11));
    let led_by =
        |first: f64| (Parameters { head: vec![first], theta: Some(vec![0.0, 1.0]), ..flat(8) }, 4);
    assert_edge(interpolating, "rank Σ ≥ bn", led_by(0.5), led_by(0.0));
    assert_edge(
        "theorem-2 all-bounds",
        "rank Σ ≥ bn",
        (Parameters::isotropic(1e-4, 312), 156),
        (Parameters::isotropic(1e-4, 311), 156),
    );

    let headed = |dim| (Parameters { head: vec![0.1; 2], ..flat(dim) }, 4);
    assert_edge("reduction-algebra reduced-law", "d − K > bn", headed(11), headed(10));
    assert_edge("isotropic-laws", "Σ = λI", led_by(1e-3), led_by(0.9e-3));
    assert_edge("isotropic-laws", "Σ = λI", led_by(1e-3), led_by(1.1e-3));
    assert_edge("isotropic-laws", "d > n", (flat(5), 4), (flat(4), 4));
    assert_edge("isotropic-laws", "50000", (flat(50_004), 4), (flat(50_005), 4));
    let spike = |value: f64| (Parameters { head: vec![value], ..paper() }, 100);
    assert_edge("benign-bound", "‖Σ‖ ≤ 1", spike(1.0), spike(1.01));
    assert_edge("benign-bound", "k* <", (flat(300), 100), (flat(299), 100));
}

#[test]
fn of_the_noise() {
    let noisy = |noise_variance: f64| (Parameters { noise_variance, ..paper() }, 100);
    assert_edge("benign-bound", "σ² ≤ ½", noisy(0.5), noisy(0.51));
    // The signal's variance is 0.5·2² + 0.25·4² = 6.
    let faint = |share: f64| {
        let (head, theta) = (vec![0.5], Some(vec![2.0, 4.0]));
        (
            Parameters {
                head,
                theta,
                noise_variance: 6.0 * share,
                ..Parameters::isotropic(0.25, 6)
            },
            1,
        )
    };
    let audible = "excess-risk same-law same-interpolant singletons risk-floor reduced-law";
    assert_edge(audible, "to tell the noise", faint(1.01e-12), faint(0.99e-12));
    assert_edge("exact-same-law", "to tell the noise", faint(1.01e-3), faint(0.99e-3));
    let loud = |noise_variance: f64| (Parameters { noise_variance, ..flat(2) }, 4);
    assert_edge("q-unit-scale mixture", "σ² < 1", loud(0.9), loud(1.0));
}

#[test]
fn of_the_papers_own_constants() {
    let at_centre = |parameters| (parameters, 156);
    let on_paper = || at_centre(paper());
    for off in [1.0 - 1e-4, 1.0 + 1e-4] {
        let (tied, with_rates) =
            ("benign-rate theorem-1", "benign-rate theorem-1 theorem-2 benign-bound");
        for (claims, hypothesis, changed) in [
            (with_rates, "b = 2 and c", Parameters { b: 3, ..paper() }),
            (with_rates, "b = 2 and c", Parameters { c: off * paper().c, ..paper() }),
            (tied, "σ² = 1/81", Parameters { noise_variance: off / 81.0, ..paper() }),
            (tied, "eigenvalues 1/81", Parameters { head: vec![off / 81.0], ..paper() }),
            (
                "theorem-1",
                "eigenvalues 1/81",
                Parameters { head: vec![1.0 / 81.0, off / 81.0], ..paper() },
            ),
            (tied, "the tail 1/d²", Parameters { tail: Some(off / 12f64.powi(8)), ..paper() }),
            (
                tied,
                "d = ⌊√n⌋⁴",
                Parameters { dim: Some(20_737), tail: Some(12f64.powi(-8)), ..paper() },
            ),
            (
                "benign-rate theorem-1 benign-bound",
                "‖θ*‖ = 1",
                Parameters { theta: Some(vec![0.6 * off, 0.8 * off]), ..paper() },
            ),
        ] {
            assert_edge(claims, hypothesis, on_paper(), at_centre(changed));
        }
    }
    let of_length = |norm: f64| (Parameters { theta: Some(vec![norm]), ..flat(2) }, 4);
    assert_edge("q-unit-scale", "‖θ*‖ = 1", of_length(1.0), of_length(0.999));
    let typed =
        Parameters { head: vec![0.012_345_7], noise_variance: 0.012_345_7, c: 1.386_29, ..paper() };
    assert_edge("benign-rate", "n ≥ 12", (typed, 12), (paper(), 11));
    let heads = |count| at_centre(Parameters { head: vec![1.0 / 81.0; count], ..paper() });
    assert_edge("benign-rate", "K ≤ 1", heads(1), heads(2));
    assert_edge("theorem-1", "K ≤ 4", heads(4), heads(5));
    assert_edge("theorem-1 theorem-2", "n = s² + s", on_paper(), (paper(), 157));
    // exp(−0.276n) is 0.036 at n = 12, and 0.19 at n = 6.
    assert_edge("theorem-2", "e√π·γ < 0.8", (paper(), 12), (paper(), 6));
    let drawn = |c| (Parameters { b: 1, c, ..paper() }, 1_000_000);
    assert_edge("all-bounds", "c/2 < b(1 − e^(−c/b))", drawn(1.59), drawn(1.6));
    assert_edge(
        "all-bounds",
        "a positive level",
        (paper(), 4),
        (Parameters { dim: Some(9), ..paper() }, 3),
    );
    let bright = |value| (Parameters { head: vec![value], ..paper() }, 100);
    // τ is 80/161 = 0.4969.
    assert_edge("no-small-bound", "unit scale", bright(0.496), bright(0.498));
    assert_edge("all-bounds", "a right side below 1", bright(0.1), bright(0.125));
}

#[test]
fn of_the_work_that_a_check_can_do() {
    let rated = |b, c, dim, n| (Parameters { b, c, ..flat(dim) }, n);
    assert_edge(
        "poissonization",
        "at most 1e5",
        rated(2, 1.0, 1, 50_000),
        rated(2, 1.0, 1, 50_001),
    );
    assert_edge(
        "poissonization",
        "at most 1e5",
        rated(1, 2.0, 1, 50_000),
        rated(1, 2.0, 1, 50_001),
    );
    assert_edge(
        "same-law mixture",
        "·d ≤ 1e7",
        rated(2, 3.0, 20_000, 100),
        rated(2, 3.0, 20_001, 100),
    );
    let replayed = "exact-poissonization exact-same-law";
    assert_edge(replayed, "to be replayed", rated(9, 0.1, 16, 1), rated(10, 0.1, 16, 1));
    assert_edge(replayed, "to be replayed", rated(9, 0.1, 16, 1), rated(9, 0.1, 17, 1));
    assert_edge(replayed, "to be replayed", rated(2, 8.0, 2, 1), rated(2, 8.1, 2, 1));
    // Pr[Poi(λ) ≤ 4] is 0.9 at λ = 2.43.
    assert_edge(replayed, "t ≤ 4", rated(9, 2.4, 2, 1), rated(9, 2.5, 2, 1));
    assert_edge("q-mean-zero", "to be replayed", rated(2, 1.0, 100, 50), rated(2, 1.0, 101, 50));
    assert_edge("q-mean-zero", "to be replayed", rated(2, 1.0, 100, 50), rated(2, 1.0, 100, 51));
}

#[test]
fn a_check_that_would_say_nothing_is_an_error() {
    let mut loose = Theorem2::fixed_cases(Seed(0)).pop().unwrap();
    loose.delta = 0.2;
    let wild = Parameters::isotropic(0.2, 2).at(1).unwrap();
    for result in [verify::<Theorem2>(&loose, Seed(0)), verify::<QUnitScale>(&wild, Seed(0))] {
        assert!(result.unwrap_err().to_string().contains("never reached"));
    }
}
