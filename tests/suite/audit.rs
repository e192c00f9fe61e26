//! The audit against bounds whose fate is known.

use leastnorm::audit::Validity::{Inconclusive, NotRefuted, Refuted};
use leastnorm::audit::*;
use leastnorm::model::Parameters;
use leastnorm::seed::Seed;
use leastnorm::stats::{ErrorRates, Side, frequency_draws};

const DELTA: f64 = 0.05;

fn audit_on(bound: &dyn Bound, parameters: &Parameters) -> Audit {
    Audit::run(bound, parameters, DELTA, crate::fresh("audit"), &|| ()).unwrap()
}

fn audit(text: &str) -> Audit {
    let formula: Formula = NamedBound::find(text).map_or(text, |it| it.formula).parse().unwrap();
    audit_on(&formula, &Parameters::default())
}

fn verdicts(audit: &Audit) -> (Validity, Validity, bool) {
    (audit.validity.q, audit.validity.mixture, audit.loose)
}

/// Requires `verdict` on Q_n, at the paper's c, at each n of `sizes`.
#[track_caller]
fn assert_on_q(audit: &Audit, sizes: std::ops::RangeInclusive<u64>, verdict: Validity) {
    let rungs: Vec<_> = audit.rungs.iter().filter(|rung| sizes.contains(&rung.n)).collect();
    assert!(!rungs.is_empty() && rungs.iter().all(|it| it.q[0].verdict == verdict), "{rungs:#?}");
}

/// The default model on a ladder that ends at n = 300.
fn short() -> Parameters {
    Parameters { dim: Some(1000), ..Parameters::default() }
}

#[test]
fn the_safe_bound_is_loose_and_never_refuted() {
    let safe = audit("safe");
    assert_eq!((verdicts(&safe), safe.antimonotonic_ratio), ((NotRefuted, NotRefuted, true), 1.0));
    let models = [
        Parameters { head: vec![0.02, 0.01], theta: Some(vec![0.6, 0.0, 0.8]), ..short() },
        Parameters { noise_variance: 0.5, b: 1, c: 3.0, ..short() },
        Parameters { noise_variance: 0.0, ..Parameters::isotropic(1e-4, 500) },
    ];
    for model in models {
        let audit = audit_on(&|at: Inputs| 1.0 + at.norm.powi(2), &model);
        assert_eq!(audit.validity, safe.validity);
    }
}

#[test]
fn the_tight_bound_follows_the_risk_on_p_and_is_refuted() {
    let tight = audit("tight");
    assert_eq!(verdicts(&tight), (Refuted, Refuted, false));
    // Its term 2n/d doubles from n to 2n, and is all of it at the smallest d.
    assert!((1.0..2.0).contains(&tight.antimonotonic_ratio));
    // 1 + 2√L + 2L + 2 = 12.45 over m₁(3.841 + 1) = 4.04, to the error of a sample quantile.
    let top = tight.rungs.last().unwrap().looseness;
    assert!((2.6..3.6).contains(&(top.median_bound / top.risk_quantile.unwrap())), "{top:?}");
}

#[test]
fn the_classical_rate_is_refuted_only_at_large_n() {
    let root = audit("root-n");
    assert_eq!((verdicts(&root), root.antimonotonic_ratio), ((Refuted, Refuted, false), 1.0));
    assert_on_q(&root, 10..=30_000, NotRefuted);
    assert_on_q(&root, 100_000..=1_000_000_000, Refuted);
}

#[test]
fn the_inverse_logarithm_needs_the_mixture() {
    let slow = audit("inverse-log");
    assert_eq!((verdicts(&slow), slow.antimonotonic_ratio), ((NotRefuted, Refuted, true), 1.0));
    assert!(slow.refuted());
}

#[test]
fn the_switch_escapes_q_by_not_being_antimonotonic() {
    let switch = audit("switch");
    assert_eq!((switch.validity.mixture, switch.loose), (Refuted, false));
    assert_on_q(&switch, 10_000..=1_000_000_000, NotRefuted);
    let ratios: Vec<_> = switch.rungs.iter().step_by(4).map(|rung| rung.ratio.value).collect();
    assert!(ratios.windows(2).all(|pair| pair[1] > 1e3 * pair[0]), "{ratios:?}");
}

#[test]
fn bounds_that_fail_only_late_are_found() {
    for (formula, sound_up_to) in [("0.05/ln(n)", 1000), ("if(n < 1e6, 1 + norm^2, 1/n)", 300_000)]
    {
        let audit = audit(formula);
        assert_on_q(&audit, 100..=sound_up_to, NotRefuted);
        assert_on_q(&audit, 1_000_000..=1_000_000_000, Refuted);
    }
}

/// A bound that fails with exactly this probability, by the low bits of the norm.
fn failing(probability: f64) -> impl Bound {
    move |at: Inputs| {
        let uniform = Seed(at.norm.to_bits()).index(0).0 as f64 / u64::MAX as f64;
        if uniform < probability { 1e-300 } else { f64::INFINITY }
    }
}

#[test]
fn an_exactly_calibrated_bound_is_not_convicted_and_a_worse_one_is() {
    let verdicts = |rate| audit_on(&failing(rate), &short()).validity;
    assert_eq!(verdicts(DELTA), Verdicts { q: NotRefuted, mixture: NotRefuted });
    // The mixture sees only half of these failures.
    assert_eq!(verdicts(2.0 * DELTA), Verdicts { q: Refuted, mixture: NotRefuted });
    assert_eq!(verdicts(3.0 * DELTA), Verdicts { q: Refuted, mixture: Refuted });
    let rates = ErrorRates { false_alarm: Audit::ERROR_RATE / 102.0, miss: 1e-10 };
    assert!(frequency_draws(Side::Above, DELTA, 0.04, rates) <= Audit::TRIALS);
    assert!(frequency_draws(Side::Above, 2.0 * DELTA, 0.05, rates) <= Audit::TRIALS);
}

#[test]
fn limits_share_one_error_rate_and_allow_for_wild_supports() {
    let model = Parameters { dim: Some(60), head: vec![0.1], ..Parameters::default() };
    let rung = &audit_on(&failing(1.0), &model).rungs[0];
    assert_eq!(rung.q[0].allowed, DELTA + model.at(10).unwrap().wild_support_bound());
    // With every trial a hit, the limit p solves p^N = the rate of one of 17 × 6 limits.
    let level = rung.mixture.lower_limit.powf(Audit::TRIALS as f64);
    assert!((level * 102.0 / Audit::ERROR_RATE - 1.0).abs() < 1e-6);
    assert_eq!(Vec::from_iter(rung.q.iter().map(|it| it.c / model.c)), [1.0, 0.5, 2.0]);
}

#[test]
fn the_mixture_risk_is_w_tau_times_the_squared_distance() {
    // With θ* = 0 the distance is the norm, and τ = 1.
    let centred = Parameters { theta: Some(vec![0.0, 0.0]), ..short() };
    let noisy = Parameters { noise_variance: 0.5, tail: Some(1e-12), ..short() };
    // There τ = 1/3, and the norm is so large that θ* does not matter.
    for (model, tau) in [(centred, 1.0), (noisy, 1.0 / 3.0)] {
        for (factor, verdict) in [(0.99, Refuted), (1.01, NotRefuted)] {
            let risk =
                |at: Inputs| factor * tau * (1.0 - 0.5f64.powf(1.0 / at.n)) * at.norm.powi(2);
            assert_eq!(audit_on(&risk, &model).validity.mixture, verdict);
        }
    }
}

#[test]
fn loose_means_above_the_floor_at_the_largest_n() {
    let floor = std::f64::consts::LN_2 / 8.0 / 81.0;
    let loose = |factor: f64| audit_on(&|at: Inputs| factor * floor * 300.0 / at.n, &short()).loose;
    assert_eq!([loose(0.99), loose(1.01)], [false, true]);
}

#[test]
fn the_worst_rise_is_over_a_doubling_at_most() {
    let ratio = |bound: &dyn Bound| audit_on(bound, &short()).antimonotonic_ratio;
    assert_eq!(ratio(&|at: Inputs| at.n * at.n), 4.0);
    assert_eq!(ratio(&|at: Inputs| if at.n < 777.0 { 1.0 } else { 9.0 }), 9.0);
    assert_eq!(ratio(&|at: Inputs| if at.n < 50.0 { 1.0 } else { f64::INFINITY }), f64::MAX);
}

#[test]
fn a_model_that_is_not_unit_scale_is_inconclusive() {
    let tiny = |_: Inputs| 1e-30;
    let large = audit_on(&tiny, &Parameters { head: vec![0.9], ..short() });
    assert_eq!(large.validity, Verdicts { q: Inconclusive, mixture: Inconclusive });
    // P_n is unit scale here, but the trace is too large for Q_n.
    let wide = audit_on(&tiny, &Parameters::isotropic(0.25, 1000));
    assert_eq!(wide.validity, Verdicts { q: Inconclusive, mixture: Refuted });
}

#[test]
fn a_bound_that_is_not_positive_is_bad_input() {
    let run =
        |bound: &dyn Bound, delta| Audit::run(bound, &short(), delta, crate::fresh("bad"), &|| ());
    for bad in [0.0, -1.0, f64::NAN] {
        let error = run(&|at: Inputs| if at.n == 100.0 { bad } else { 1.0 }, DELTA).unwrap_err();
        assert!(matches!(error, AuditError::NotPositive { inputs: Inputs { n: 100.0, .. }, .. }));
    }
    assert!(matches!(run(&|_: Inputs| 1.0, 1.0), Err(AuditError::Delta(_))));
    // With so few draws, Q_n often gives an empty sample, whose fit has norm 0.
    let sparse = Parameters { c: 0.01, ..short() };
    assert!(audit_on(&|at: Inputs| at.norm / at.n.sqrt(), &sparse).antimonotonic_ratio == 1.0);
    // Q_n draws a sample of one point now and then, where this is 0.
    assert!(run(&|at: Inputs| at.n.ln() / at.n, DELTA).is_ok());
}
