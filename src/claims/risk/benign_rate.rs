//! Lemma 9: on P_n the excess risk goes to 0.

use proptest::prelude::*;
use proptest::sample::select;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::claims::support::hypotheses::{Admission, OnModel, paper_model};
use crate::claims::support::models::{built, decades, describe, paper_family, paper_parameters};
use crate::claims::support::noted::over;
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{MAX_N, Model, Parameters};
use crate::seed::Seed;
use crate::simulate::{Law, Simulator};
use crate::stats::Side;

const DELTAS: [f64; 4] = [0.05, 0.1, 0.25, 0.5];
const EXCEEDED: Comparison = Comparison::probability("a risk over the rate", Side::Above, 0.02);
/// n²/d exceeds 1 by up to 4/√n, and the CDF of χ²₁ rises as √(2x/π), so the limit is up to
/// 1.6/n^¼ away: 0.0113 at the smallest n of a case.
const LIMIT: Comparison = Comparison::known_law("n·excess/(σ²m₁)", 0.02).allowing(0.015);
const LEAST_LIMIT_N: u64 = 400_000_000;

/// The interpolant is benign on P_n.
pub struct BenignRate;

#[derive(Clone, Debug)]
pub struct Case {
    /// For the rate.
    model: Model,
    delta: f64,
    /// For the limit law.
    large: Model,
}

pub struct Subject {
    law: Law,
    /// c₀/σ². The paper leaves c₀ unnamed; the least that holds is 1.2, at n = 15 with θ* in the tail.
    constant: f64,
    label_variance: fn(&Model) -> f64,
}

impl Claim for BenignRate {
    const ABOUT: About = About {
        id: "benign-rate",
        source: "Lemma 9",
        kind: Kind::FiniteInstance,
        statement: "On P_n, excess ≤ c₀√(ln(1/δ)/n) with probability 1−δ, for our c₀ = 1.25σ² and \
                    K = 1. Sharper, n·excess/(σ²m₁) tends in law to χ²_K + 1.",
        hypotheses: "Theorem 1's model, with any unit θ*. Our constant is for 0.05 ≤ δ ≤ ½ and n ≥ 12, \
                     and the limit is tested from n = 4e8 to 1e9.",
    };
    const USES: &[&str] = &["benign-bound", "effective-ranks"];
    const CASES: u32 = 5;
    const PLAN: &[Comparison] = &[EXCEEDED, LIMIT];
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject =
        Subject { law: Law::P, constant: 1.25, label_variance: Model::averaged_noise_variance };

    fn cases() -> impl Strategy<Value = Case> {
        let sizes = prop_oneof![12..=35u64, decades(2, 9).prop_map(|n| n as u64)];
        let large_sizes = prop_oneof![Just(MAX_N), LEAST_LIMIT_N..=MAX_N];
        (paper_parameters(1..=1), sizes, select(&DELTAS[..]), paper_parameters(1..=3), large_sizes)
            .prop_map(|(parameters, n, delta, large, large_n)| Case {
                model: built(&parameters, n),
                delta,
                large: built(&large, large_n),
            })
    }

    fn fixed_cases(_: Seed) -> Vec<Case> {
        vec![hardest()]
    }

    fn describe(case: &Case) -> String {
        let (head, n) = (case.large.spectrum().head().len(), case.large.n());
        format!(
            "{}, δ = {}; the limit at n = {n} and K = {head}",
            describe(&case.model),
            case.delta
        )
    }

    fn check(
        subject: &Subject,
        &Case { ref model, delta, ref large }: &Case,
        checker: &mut Checker,
    ) -> Check {
        let rate = rate(subject.constant, model, delta);
        let simulator = Simulator::new(model, subject.law)?;
        let draws = checker.draws_at(EXCEEDED, delta, 1);
        let events =
            checker.replicate(draws, |rng| Ok(over(simulator.trial(rng)?.excess_risk, rate)))?;
        checker.probability(EXCEEDED, events, delta)?;

        let (simulator, scale) = (
            Simulator::new(large, subject.law)?,
            large.n() as f64 / (subject.label_variance)(large),
        );
        let risks = checker
            .replicate(checker.draws(LIMIT), |rng| Ok(scale * simulator.trial(rng)?.excess_risk))?;
        let limit = ChiSquared::new(large.spectrum().head().len() as f64)?;
        checker.known_law(LIMIT, risks, |x| limit.cdf(x - 1.0))
    }

    fn twins() -> Vec<Twin<Self>> {
        let twin = |name, subject| Twin::at(name, subject, hardest());
        vec![
            twin("Q_n in place of P_n", Subject { law: Law::Q, ..Self::SUBJECT })
                .rejected_by([EXCEEDED, LIMIT])
                .off_by(0.4),
            twin("c₀ = σ²", Subject { constant: 1.0, ..Self::SUBJECT })
                .rejected_by([EXCEEDED])
                .off_by(0.04),
            twin(
                "σ² in place of σ²m₁",
                Subject { label_variance: Model::noise_variance, ..Self::SUBJECT },
            )
            .rejected_by([LIMIT])
            .off_by(0.3),
        ]
    }
}

impl OnModel for BenignRate {
    fn admit(model: &Model) -> Admission {
        paper_model(model, 1)
    }

    fn branches(model: &Model) -> Vec<Case> {
        DELTAS.map(|delta| Case::at(model, delta)).into()
    }

    fn cases_on(model: Model) -> impl Strategy<Value = Case> {
        select(&DELTAS[..]).prop_map(move |delta| Case::at(&model, delta))
    }
}

impl Case {
    fn at(model: &Model, delta: f64) -> Self {
        let large = paper_family(model, if model.n() < LEAST_LIMIT_N { MAX_N } else { model.n() });
        Self { model: model.clone(), delta, large }
    }
}

/// c₀√(ln(1/δ)/n), for c₀ = `constant`·σ².
fn rate(constant: f64, model: &Model, delta: f64) -> f64 {
    constant * model.noise_variance() * (-delta.ln() / model.n() as f64).sqrt()
}

/// The end of the first bin, where d is smallest beside n.
fn hardest() -> Case {
    let in_tail = Parameters { theta: Some(vec![0.0, 1.0]), ..Parameters::default() };
    Case { model: built(&in_tail, 15), delta: 0.5, large: built(&in_tail, MAX_N) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_is_that_of_the_statement() {
        let model = built(&Parameters::default(), 100);
        let found = rate(BenignRate::SUBJECT.constant, &model, f64::exp(-4.0));
        assert!((found - 1.25 / 81.0 * 0.2).abs() < 1e-15, "{found}");
    }
}
