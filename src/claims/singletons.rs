//! Lemma 5, first step: a constant fraction of the support is seen exactly once.

use proptest::prelude::*;
use statrs::distribution::{Binomial, DiscreteCDF};

use super::support::fits::{Fit, least_norm, predict, ridge, seen};
use super::support::models::{any_rates, built, pure_noise, small_models};
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::Model;
use crate::simulate::Literal;

const COUNT: Comparison = Comparison::known_law("the number of singletons", 0.05);

/// The points seen once are binomial in number, and the interpolant copies their noise.
pub struct Singletons;

pub struct Subject {
    counted: fn(usize) -> bool,
    fit: Fit,
}

impl Claim for Singletons {
    const ABOUT: About = About {
        id: "singletons",
        source: "Lemma 5",
        kind: Kind::Statistical,
        statement: "The number of points seen once is Bin(bn, μe^(−μ)) with μ = c/b; \
                    μe^(−μ) ≥ ce^(−c)/b; and the interpolant reproduces their labels.",
        hypotheses: "b ≥ 1. For the last part, rank Σ ≥ bn.",
    };
    const CASES: u32 = 8;
    const PLAN: &[Comparison] = &[COUNT];
    type Case = Model;
    type Subject = Subject;
    const SUBJECT: Subject = Subject { counted: |count| count == 1, fit: least_norm };

    fn cases() -> impl Strategy<Value = Model> {
        // Three spare dimensions make a condition number of 10⁶ rarer than 10⁻²⁰.
        small_models(1..=5, any_rates(), |support| support + 3)
    }

    fn check(subject: &Subject, model: &Model, checker: &mut Checker) -> Check {
        let rates = model.rates();
        let printed = rates.c() * (-rates.c()).exp() / rates.b() as f64;
        checker.at_most("ce^(−c)/b against μe^(−μ)", printed, rates.seen_once() + 1e-15)?;

        let literal = Literal::new(model)?;
        let trials = checker.replicate(COUNT.draws(), |rng| {
            let (_, sample) = literal.poissonized(rng);
            let (theta, singletons) = ((subject.fit)(&sample)?, seen(&sample, subject.counted));
            let misfit: f64 = singletons.iter().map(|(x, y)| (predict(&theta, x) - y).abs()).sum();
            Ok((singletons.len() as u64, misfit))
        })?;
        let law = Binomial::new(rates.seen_once(), model.support_size())?;
        checker.known_integer_law(COUNT, trials.iter().map(|trial| trial.0), |k| law.cdf(k))?;
        trials.iter().try_for_each(|trial| checker.at_most("the misfit on singletons", trial.1, 1e-7))
    }

    fn twins() -> Vec<Twin<Self>> {
        let witness = built(&pure_noise(12), 4);
        let any_count = Subject { counted: |_| true, ..Self::SUBJECT };
        vec![
            // Bin(8, ½) is 0.35 away from Bin(8, (ln 2)/2).
            Twin::at("counting points seen at least once", any_count, witness.clone()),
            Twin::at("a ridge fit", Subject { fit: ridge, ..Self::SUBJECT }, witness),
        ]
    }
}
