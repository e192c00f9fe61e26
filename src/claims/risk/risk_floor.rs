//! Lemma 5: on Q_n the interpolant's excess risk stays above a constant.

use proptest::prelude::*;
use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, Discrete};

use crate::claims::support::fits::{Fit, least_norm, misfit_tolerance, ridge, singletons};
use crate::claims::support::hypotheses::{Admission, OnModel, audible, full_rank, literal};
use crate::claims::support::memory::Memory;
use crate::claims::support::models::{any_rates, built, describe, pure_noise, small_models};
use crate::claims::support::noted::over;
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{Model, Parameters, Rates};
use crate::seed::Seed;
use crate::simulate::Literal;
use crate::stats::Side;

const LOW_RISK: Comparison = Comparison::probability("a risk under the floor", Side::Above, 0.03);
const CHERNOFF: &str = "the exact probability against Chernoff's bound";
const SURE_FLOOR: &str = "trials under the sure floor";
/// Chernoff's bound is also checked at these multiples of n, where it is still above underflow.
const MULTIPLES: [u64; 3] = [1, 10, 100];
const LARGEST_EXPONENT: f64 = 600.0;

/// The excess risk on Q_n is below its floor with exponentially small probability.
pub struct RiskFloor;

pub struct Subject {
    fit: Fit,
    exponent: fn(Rates) -> f64,
    /// What a singleton surely adds to m·excess/σ², given its noise over σ.
    contribution: fn(f64) -> f64,
}

impl Claim for RiskFloor {
    const ABOUT: About = About {
        id: "risk-floor",
        source: "Lemma 5",
        kind: Kind::Statistical,
        statement: "On Q_n, m·excess is surely at least the sum of the singletons' squared noise. \
                    So Pr[excess ≤ σ² ln 2/8] ≤ exp(−0.1206n), and likewise for other b and c.",
        hypotheses: "rank Σ ≥ bn and σ² > 0.",
    };
    const USES: &[&str] = &["singletons", "excess-risk"];
    const CASES: u32 = 6;
    const PLAN: &[Comparison] = &[LOW_RISK];
    type Case = Model;
    type Subject = Subject;
    const SUBJECT: Subject = Subject {
        fit: least_norm,
        exponent: Rates::risk_floor_exponent,
        contribution: |noise| noise * noise,
    };

    fn cases() -> impl Strategy<Value = Model> {
        small_models(1..=6, any_rates(), |_, support| support)
    }

    fn fixed_cases(_: Seed) -> Vec<Model> {
        vec![built(&Parameters::default(), 20)]
    }

    fn describe(model: &Model) -> String {
        describe(model)
    }

    fn check(subject: &Subject, model: &Model, checker: &mut Checker) -> Check {
        let (rates, noise_scale) = (model.rates(), model.noise_variance().sqrt());
        for multiple in MULTIPLES {
            let exponent = (subject.exponent)(rates) * (multiple * model.n()) as f64;
            let support = multiple * model.support_size();
            if !over(exponent, LARGEST_EXPONENT) && !over(support as f64, 1e5) {
                let exact = singleton_noise_below_floor(support, model)?;
                checker.at_most(CHERNOFF, exact, (1.0 + 1e-12) * (-exponent).exp())?;
            }
        }

        // The simulation is held to the exact probability, which bites harder than Chernoff's.
        let exact = singleton_noise_below_floor(model.support_size(), model)?;
        let literal = Literal::new(model)?;
        let trials = checker.replicate_in(
            checker.draws_at(LOW_RISK, exact, 1),
            |memory: &mut Memory, rng| {
                literal.fill_poissonized(&mut memory.support, &mut memory.sample, rng);
                let compression = memory.compressor.compress(&memory.sample);
                // The lemma is stated for A(C(S)), which differs from A(S) only where the hypothesis fails.
                let theta = (subject.fit)(&compression.sample)?;
                let rounding = misfit_tolerance(&compression.sample, &theta) / noise_scale;
                let excess = Model::support_excess(&memory.support, &model.error(theta))
                    / model.noise_variance();
                let noises =
                    singletons(compression).map(|(x, y)| (y - model.regression(x)) / noise_scale);
                let sure =
                    noises.map(subject.contribution).sum::<f64>() / model.support_size() as f64;
                Ok(Trial {
                    under_floor: !over(excess, rates.risk_floor()),
                    under_sure_floor: over(sure.sqrt(), excess.sqrt() + rounding),
                })
            },
        )?;
        checker.probability(LOW_RISK, trials.iter().map(|it| it.under_floor), exact)?;
        checker.never(SURE_FLOOR, trials.iter().filter(|it| it.under_sure_floor).count())
    }

    fn twins() -> Vec<Twin<Self>> {
        let paper = built(&Parameters::default(), 20);
        let one_point = built(&Parameters { b: 1, ..pure_noise(1) }, 1);
        vec![
            // The best exponent is 0.1444.
            Twin::at(
                "the exponent 0.15",
                Subject { exponent: |_| 0.15, ..Self::SUBJECT },
                paper.clone(),
            )
            .rejected_by([CHERNOFF]),
            Twin::at("E3: any dimension", Self::SUBJECT, built(&pure_noise(1), 500))
                .rejected_by([LOW_RISK])
                .off_by(0.9),
            // The sure floor fails in a third of the trials of the first, and a fifth of the second's.
            Twin::at("a ridge penalty of 1e-4", Subject { fit: ridge, ..Self::SUBJECT }, one_point)
                .rejected_by([SURE_FLOOR]),
            Twin::at(
                "E7: σ² a singleton",
                Subject { contribution: |_| 1.0, ..Self::SUBJECT },
                paper,
            )
            .rejected_by([SURE_FLOOR]),
        ]
    }
}

struct Trial {
    under_floor: bool,
    under_sure_floor: bool,
}

impl OnModel for RiskFloor {
    fn admit(model: &Model) -> Admission {
        full_rank(model)?;
        audible(model)?;
        literal(model)
    }

    fn cases_on(model: Model) -> impl Strategy<Value = Model> {
        Just(model)
    }
}

/// Pr[the singletons' squared noise alone leaves the excess under the floor].
fn singleton_noise_below_floor(support: u64, model: &Model) -> Check<f64> {
    let singletons = Binomial::new(model.rates().seen_once(), support)?;
    let budget = support as f64 * model.rates().risk_floor();
    let term = |count| Ok(singletons.pmf(count) * ChiSquared::new(count as f64)?.cdf(budget));
    Ok((singletons.pmf(0) + (1..=support).map(term).sum::<Check<f64>>()?).min(1.0))
}
