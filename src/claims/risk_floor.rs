//! Lemma 5: on Q_n the interpolant's excess risk stays above a constant.

use proptest::prelude::*;
use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, Discrete};

use super::support::fits::{Fit, least_norm, ridge, seen};
use super::support::models::{any_rates, built, pure_noise, small_models};
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{Model, Parameters};
use crate::simulate::Literal;
use crate::stats::Side;

const LOW_RISK: Comparison = Comparison::probability("a risk under the floor", Side::Above, 0.05);

/// The excess risk on Q_n is below its floor with exponentially small probability.
pub struct RiskFloor;

pub struct Subject {
    fit: Fit,
    /// What a singleton surely adds to m·excess/σ², given its noise over σ.
    contribution: fn(f64) -> f64,
}

impl Claim for RiskFloor {
    const ABOUT: About = About {
        id: "risk-floor",
        source: "Lemma 5",
        kind: Kind::Statistical,
        statement: "On Q_n, m·excess is surely at least the sum of the singletons' squared noise. \
                    So Pr[excess ≤ σ² ln 2/8] ≤ exp(−0.1207n), and likewise for other b and c.",
        hypotheses: "rank Σ ≥ bn.",
    };
    const CASES: u32 = 8;
    const PLAN: &[Comparison] = &[LOW_RISK];
    type Case = Model;
    type Subject = Subject;
    // The lemma is stated for A(C(S)), which differs from A(S) only where the hypothesis fails.
const SUBJECT: Subject = Subject { fit: |sample| least_norm(&sample.compress().sample), contribution: |noise| noise * noise };

    fn cases() -> impl Strategy<Value = Model> {
        small_models(2..=6, any_rates(), |support| support + 3)
    }

    fn check(subject: &Subject, model: &Model, checker: &mut Checker) -> Check {
        let (rates, variance) = (model.rates(), model.noise_variance());
        // The simulation is held to the exact probability, which bites harder than Chernoff's.
        let exact = singleton_noise_below_floor(model.support_size(), model)?;
        for multiple in [1, 10, 100] {
            let exact = singleton_noise_below_floor(multiple * model.support_size(), model)?;
            let chernoff = (-rates.risk_floor_exponent() * (multiple * model.n()) as f64).exp();
            checker.at_most("the exact probability against Chernoff's bound", exact, chernoff)?;
        }

        let literal = Literal::new(model)?;
        let trials = checker.replicate(LOW_RISK.draws_at(exact, 1), |rng| {
            let (support, sample) = literal.poissonized(rng);
            let excess = Model::support_excess(&support, &model.error((subject.fit)(&sample)?));
            let noises = seen(&sample, |count| count == 1).into_iter();
            let noises = noises.map(|(x, y)| (y - model.regression(&x)) / variance.sqrt());
            let sure = noises.map(subject.contribution).sum::<f64>() / support.ncols() as f64;
            Ok((excess / variance, sure))
        })?;
        let low = trials.iter().map(|&(excess, _)| excess <= rates.risk_floor());
        checker.probability(LOW_RISK, low, exact)?;
        let held = trials.iter().filter(|(excess, sure)| *excess >= sure - 1e-7).count();
        let failed = trials.len() - held;
        let total = trials.len();
        checker.ensure(failed == 0, format_args!("the sure floor fails in {failed} of {total} trials"))
    }

    fn twins() -> Vec<Twin<Self>> {
        let paper = built(&Parameters::default(), 20);
        vec![
            // The risk is under the floor in nearly every trial of the first two, and the sure
            // floor fails in a fifth of the trials of the last.
            Twin::at("E3: any dimension", Self::SUBJECT, built(&pure_noise(1), 500)),
            Twin::at("a ridge fit", Subject { fit: ridge, ..Self::SUBJECT }, faint_noise()),
            Twin::at("E7: σ² a singleton", Subject { contribution: |_| 1.0, ..Self::SUBJECT }, paper),
        ]
    }
}

/// Pr[the singletons' squared noise alone leaves the excess under the floor].
fn singleton_noise_below_floor(support: u64, model: &Model) -> Check<f64> {
    let singletons = Binomial::new(model.rates().seen_once(), support)?;
    let budget = support as f64 * model.rates().risk_floor();
    let term = |count| Ok(singletons.pmf(count) * ChiSquared::new(count as f64)?.cdf(budget));
    Ok(singletons.pmf(0) + (1..=support).map(term).sum::<Check<f64>>()?)
}

/// Points so short that a ridge penalty keeps the fit near θ* = 0.
fn faint_noise() -> Model {
    built(&Parameters { tail: Some(0.01), ..pure_noise(16) }, 6)
}
