//! Theorem 2: a valid, antimonotonic bound is loose on P_n for most n.

use proptest::collection::vec;
use proptest::prelude::*;

use super::support::bounds::GeneratedBound;
use super::support::models::{built, decades, grid};
use super::support::ways_out::{Hypotheses, Sizes, TIGHT, Theorem};
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{Bin, Model, Parameters};
use crate::stats::Side;

/// The conclusion is empty from δ = 0.07 on. This δ lets s be 12, which can be simulated literally.
const DELTA: f64 = 0.04;
const LITERAL_BIN: Bin = Bin { s: 12 };
/// Small enough for Q_n to be unit scale.
const TRACE: f64 = 0.05;
const RARE: Comparison = Comparison::probability("failures on Q_n", Side::Below, 0.038).times(2);

/// Every bound is invalid, loose or not antimonotonic, whatever the spectrum.
pub struct Theorem2;

#[derive(Clone, Debug)]
pub struct Case {
    spiked: Model,
    decay: Decay,
    bounds: Vec<GeneratedBound>,
    /// B′.
    antimonotonicity: f64,
}

/// A spectrum with no flat tail, in 2n dimensions.
#[derive(Clone, Copy, Debug)]
pub enum Decay {
    /// λ_i ∝ i^(−a).
    Polynomial(f64),
    /// Evenly, by this many decades in all.
    Geometric(f64),
    /// λ_i ∝ d + 1 − i.
    Linear,
}

impl Claim for Theorem2 {
    const ABOUT: About = About {
        id: "theorem-2",
        source: "Thm 2",
        kind: Kind::Statistical,
        statement: "At most the fraction e√π(3δ + η_n) of the sizes r in the bin of n have \
                    Pr_T[ε > c₂] < ½, where c₂ = σ² ln 2/(8B). Each case tests every size of a \
                    bin, for a spiked spectrum and for one with no flat tail, at δ = 0.04.",
        hypotheses: "rank Σ ≥ 2n; n = s² + s ≥ 39.0064 ln(2/δ); ε is valid on Q_n and \
                     B′-antimonotonic; B > B′.",
    };
    const CASES: u32 = 3;
    const PLAN: &[Comparison] = &[RARE, TIGHT];
    const ESTABLISHES: Option<&str> = Some("6 bounds per case, no counterexample");
type Case = Case;
    type Subject = Hypotheses;
    const SUBJECT: Hypotheses = Hypotheses::BOTH;

    fn cases() -> impl Strategy<Value = Case> {
        let spiked = (LITERAL_BIN.s..=60, vec(grid(1..=4, 324), 0..=3), decades(0, 2))
            .prop_map(|(s, head, width)| spiked(Bin { s }, head, width));
        let decay = prop_oneof![
            grid(1..=4, 4).prop_map(Decay::Polynomial),
            grid(1..=4, 2).prop_map(Decay::Geometric),
            Just(Decay::Linear),
        ];
        (spiked, decay, GeneratedBound::panel(), grid(2..=8, 2)).prop_map(
            |(spiked, decay, bounds, antimonotonicity)| Case { spiked, decay, bounds, antimonotonicity },
        )
    }

    fn check(&hypotheses: &Hypotheses, case: &Case, checker: &mut Checker) -> Check {
        let Case { ref bounds, antimonotonicity, .. } = *case;
        let theorem = Theorem { hypotheses, bounds, antimonotonicity, delta: DELTA, rare: RARE };
        theorem.check(&case.spiked, Sizes::Every, checker)?;
        theorem.check(&case.decay.model(), Sizes::Every, checker)
    }

    fn twins() -> Vec<Twin<Self>> {
        let witness = Case {
            spiked: spiked(LITERAL_BIN, vec![1.0 / 81.0], 10.0),
            decay: Decay::Linear,
            bounds: GeneratedBound::plain_panel(),
            antimonotonicity: 1.0,
        };
        let [any_risk, any_rise] =
            [(false, true), (true, false)].map(|(valid, antimonotonic)| Hypotheses { valid, antimonotonic });
        vec![
            Twin::at("validity dropped", any_risk, witness.clone()),
            Twin::at("antimonotonicity dropped", any_rise, witness),
        ]
    }
}

/// A head over a flat tail of `width` times 2n dimensions and one more.
fn spiked(bin: Bin, head: Vec<f64>, width: f64) -> Model {
    let tail_dim = (2.0 * width * bin.centre() as f64) as u64 + 1;
    let flat = Parameters::isotropic(TRACE / tail_dim as f64, tail_dim + head.len() as u64);
    built(&Parameters { head, ..flat }, bin.centre())
}

impl Decay {
    fn model(self) -> Model {
        let dim = 2 * LITERAL_BIN.centre();
        let shape = (1..=dim).map(|index| match self {
            Self::Polynomial(power) => (index as f64).powf(-power),
            Self::Geometric(decades) => 10f64.powf(-decades * index as f64 / dim as f64),
            Self::Linear => (dim + 1 - index) as f64,
        });
        let scale = TRACE / shape.clone().sum::<f64>();
        built(&Parameters::diagonal(shape.map(|value| scale * value).collect()), LITERAL_BIN.centre())
    }
}
