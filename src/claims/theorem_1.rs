//! Theorem 1: the bound stays above a constant while the true risk goes to 0.

use proptest::prelude::*;

use super::support::bounds::GeneratedBound;
use super::support::models::{built, grid};
use super::support::ways_out::{Hypotheses, SAMPLED, Sizes, TIGHT, Theorem};
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{Bin, MAX_N, Model, Parameters};
use crate::simulate::{Law, Simulator};
use crate::stats::Side;

const DELTA: f64 = 0.01;
/// The last bin that ends below 10⁹.
const TOP_BIN: Bin = Bin { s: 31_621 };
/// n·excess/σ² exceeds this with probability about 0.004.
const RATE: f64 = 8.0;
const BENIGN: Comparison = Comparison::probability("a risk over 8σ²/n", Side::Above, 0.02).times(3);
const RARE: Comparison = Comparison::probability("failures on Q_n", Side::Below, 0.009).times(2);

/// On Theorem 1's distributions, a valid and antimonotonic bound is loose by a constant.
pub struct Theorem1;

#[derive(Clone, Debug)]
pub struct Case {
    bin: Bin,
    bounds: Vec<GeneratedBound>,
    /// B′.
    antimonotonicity: f64,
}

pub struct Subject {
    model: fn(u64) -> Model,
    hypotheses: Hypotheses,
}

impl Claim for Theorem1 {
    const ABOUT: About = About {
        id: "theorem-1",
        source: "Thm 1",
        kind: Kind::FiniteInstance,
        statement: "The conclusion of theorem-2 holds while the excess risk on P_n goes to 0: it is \
                    at most 8σ²/n, our constant, with probability 0.99 at n = 1e3, 1e6 and 1e9. \
                    Each case tests every size of one bin and random sizes of the last bin below \
                    1e9, at δ = 0.01.",
        hypotheses: "The default model, and the hypotheses of theorem-2 on ε.",
    };
    const CASES: u32 = 8;
    const PLAN: &[Comparison] = &[BENIGN, RARE, TIGHT, SAMPLED];
    const ESTABLISHES: Option<&str> = Some("6 bounds per case, no counterexample");
type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject =
        Subject { model: |n| built(&Parameters::default(), n), hypotheses: Hypotheses::BOTH };

    fn cases() -> impl Strategy<Value = Case> {
        (15..=150u32, GeneratedBound::panel(), grid(2..=8, 2))
            .prop_map(|(s, bounds, antimonotonicity)| Case { bin: Bin { s }, bounds, antimonotonicity })
    }

    fn check(subject: &Subject, case: &Case, checker: &mut Checker) -> Check {
        for model in [1_000, 1_000_000, MAX_N].map(subject.model) {
            let draws = BENIGN.draws_at(DELTA, 1);
            let trials = Simulator::new(&model, Law::P)?.trials(checker.next_seed(), 0..draws)?;
            let rate = RATE * model.noise_variance() / model.n() as f64;
            checker.probability(BENIGN, trials.iter().map(|trial| trial.excess_risk > rate), DELTA)?;
        }
        let Case { ref bounds, antimonotonicity, bin } = *case;
        let hypotheses = subject.hypotheses;
        let theorem = Theorem { hypotheses, bounds, antimonotonicity, delta: DELTA, rare: RARE };
        theorem.check(&(subject.model)(bin.centre()), Sizes::Every, checker)?;
        theorem.check(&(subject.model)(TOP_BIN.centre()), Sizes::Sampled, checker)
    }

    fn twins() -> Vec<Twin<Self>> {
        let witness =
            Case { bin: Bin { s: 15 }, bounds: GeneratedBound::plain_panel(), antimonotonicity: 1.0 };
        // With d = 4n the excess risk stays near σ²m₁/3.
        let model = |n| built(&Parameters::isotropic(0.01 / n as f64, 4 * n), n);
        let hypotheses = Hypotheses { valid: false, antimonotonic: true };
        vec![
            Twin::at("a spectrum that is not benign", Subject { model, ..Self::SUBJECT }, witness.clone()),
            Twin::at("validity dropped", Subject { hypotheses, ..Self::SUBJECT }, witness),
        ]
    }
}
