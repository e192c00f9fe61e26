//! Lemma 9: on P_n the excess risk goes to 0.

use proptest::prelude::*;
use proptest::sample::select;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::support::models::built;
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{MAX_N, Model, Parameters};
use crate::simulate::{Law, Simulator};
use crate::stats::Side;

/// c₀/σ². The paper leaves c₀ unnamed; the least for these cases is 1.15, at n = 15.
const CONSTANT: f64 = 1.25;
const EXCEEDED: Comparison = Comparison::probability("a risk over the rate", Side::Above, 0.02).times(2);
/// n²/d exceeds 1 by up to 4/√n, and the CDF of χ²₁ rises as √(2x/π), so the limit is up to
/// 1.6/n^¼ away: 0.0113 at the smallest n of a case.
const LIMIT: Comparison = Comparison::known_law("n·excess/(σ²m₁)", 0.02).allowing(0.015);

/// The interpolant is benign on P_n.
pub struct BenignRate;

#[derive(Clone, Copy, Debug)]
pub struct Case {
    small_n: u64,
    large_n: u64,
    delta: f64,
    head: usize,
}

pub struct Subject {
    law: Law,
    label_variance: fn(&Model) -> f64,
}

impl Claim for BenignRate {
    const ABOUT: About = About {
        id: "benign-rate",
        source: "Lemma 9",
        kind: Kind::FiniteInstance,
        statement: "On P_n, excess ≤ c₀√(ln(1/δ)/n) with probability 1−δ, for our c₀ = 1.25σ² and \
                    K = 1. Sharper, n·excess/(σ²m₁) tends in law to χ²_K + 1.",
        hypotheses: "Theorem 1's spectrum. Our constant is for 0.05 ≤ δ ≤ ½ and n ≥ 12, and the limit \
                     is tested from n = 4e8 to 1e9.",
    };
    const CASES: u32 = 8;
    const PLAN: &[Comparison] = &[EXCEEDED, LIMIT];
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject = Subject { law: Law::P, label_variance: Model::averaged_noise_variance };

    fn cases() -> impl Strategy<Value = Case> {
        let large_n = prop_oneof![Just(MAX_N), 400_000_000..=MAX_N];
        (prop_oneof![Just(15), 12..=35u64], large_n, select(&[0.05, 0.1, 0.25, 0.5][..]), 1..=3usize)
            .prop_map(|(small_n, large_n, delta, head)| Case { small_n, large_n, delta, head })
    }

    fn check(subject: &Subject, case: &Case, checker: &mut Checker) -> Check {
        let paper = Parameters::default();
        for n in [case.small_n, case.large_n] {
            let simulator = Simulator::new(&built(&paper, n), subject.law)?;
            let trials = simulator.trials(checker.next_seed(), 0..EXCEEDED.draws_at(case.delta, 1))?;
            let rate = CONSTANT * paper.noise_variance * (-case.delta.ln() / n as f64).sqrt();
            checker.probability(EXCEEDED, trials.iter().map(|it| it.excess_risk > rate), case.delta)?;
        }

        let model = built(&Parameters { head: paper.head.repeat(case.head), ..paper }, case.large_n);
        let trials = Simulator::new(&model, subject.law)?.trials(checker.next_seed(), 0..LIMIT.draws())?;
        let scale = model.n() as f64 / (subject.label_variance)(&model);
        let limit = ChiSquared::new(case.head as f64)?;
        checker.known_law(LIMIT, trials.iter().map(|it| scale * it.excess_risk), |x| limit.cdf(x - 1.0))
    }

    fn twins() -> Vec<Twin<Self>> {
        let witness = Case { small_n: 20, large_n: MAX_N, delta: 0.05, head: 1 };
        let unaveraged = Subject { label_variance: Model::noise_variance, ..Self::SUBJECT };
        vec![
            // Q_n is always over the rate at large n. The other's CDF is 0.34 away.
            Twin::at("Q_n in place of P_n", Subject { law: Law::Q, ..Self::SUBJECT }, witness),
            Twin::at("σ² in place of σ²m₁", unaveraged, witness),
        ]
    }
}
