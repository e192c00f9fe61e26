//! Lemma 7 and step (1): the fitted model has one law under Q_n and under P_n.

use proptest::prelude::*;

use super::support::models::{any_rates, built, grid, pure_noise, small_models};
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{Model, Parameters, Sample};
use crate::seed::Stream;
use crate::simulate::Literal;
use crate::solve::Solver;

const SIZE: Comparison = Comparison::same_law("the number of distinct points", 0.05);
const NORM: Comparison = Comparison::same_law("the norm", 0.05);
const COORDINATE: Comparison = Comparison::same_law("the first coordinate", 0.05);
const RISK: Comparison = Comparison::same_law("the risk on P_n", 0.05);
const JOINT: Comparison = Comparison::same_law("the norm, signed by the size's parity", 0.05);

/// No function of the model and the number of distinct points can tell Q_n from P_n.
pub struct SameInterpolant;

/// Draws T, of the given size.
type Subject = fn(&Literal, usize, &mut Stream) -> Sample;

struct Fitted {
    distinct: usize,
    norm: f64,
    first: f64,
    risk: f64,
}

impl Claim for SameInterpolant {
    const ABOUT: About = About {
        id: "same-interpolant",
        source: "Lemma 7, (1)",
        kind: Kind::Statistical,
        statement: "(A(S), #C(S)) and (A(T), r) have one law.",
        hypotheses: "rank Σ ≥ bn. S and T are as in same-law.",
    };
    const CASES: u32 = 8;
    const PLAN: &[Comparison] = &[SIZE, NORM, COORDINATE, RISK, JOINT];
    type Case = Model;
    type Subject = Subject;
    const SUBJECT: Subject = Literal::sample_p;

    fn cases() -> impl Strategy<Value = Model> {
        small_models(1..=4, any_rates(), |support| support)
    }

    fn check(subject: &Subject, model: &Model, checker: &mut Checker) -> Check {
        let literal = Literal::new(model)?;
        let fit = |sample: Sample| {
            let theta = sample.interpolant(Solver::Auto)?;
            let (distinct, norm, first) = (sample.distinct(), theta.norm(), theta[0]);
            Ok(Fitted { distinct, norm, first, risk: model.gaussian_excess(&model.error(theta)) })
        };
        let on_q = checker.replicate(NORM.draws(), |rng| fit(literal.poissonized(rng).1))?;
        let on_p = checker
            .replicate(NORM.draws(), |rng| fit(subject(&literal, literal.matched_count(rng), rng)))?;
        let sides = [&on_q[..], &on_p];
        checker.same_law(SIZE, sides, |it| it.distinct as f64)?;
        checker.same_law(NORM, sides, |it| it.norm)?;
        checker.same_law(COORDINATE, sides, |it| it.first)?;
        checker.same_law(RISK, sides, |it| it.risk)?;
        checker.same_law(JOINT, sides, |it| if it.distinct % 2 == 0 { it.norm } else { -it.norm })
    }

    fn twins() -> Vec<Twin<Self>> {
        let repeated = |dim, n, c| built(&Parameters { b: 1, c, ..pure_noise(dim) }, n);
        let one_dimension = (20..=30u64, grid(4..=6, 2)).prop_map(move |(n, c)| repeated(1, n, c));
        vec![
            // The CDF gaps on the norm are about 0.33, and from 0.057 to 0.066.
            Twin::at("T from D_n", Literal::sample_d as Subject, repeated(8, 4, 3.0)),
            Twin::within("E3: any dimension", Self::SUBJECT, one_dimension),
        ]
    }
}
