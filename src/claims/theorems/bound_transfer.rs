//! Steps (1), (2) and (4): a bound that is small on P_n must pay for it on Q_n.

use proptest::prelude::*;

use super::bounds::{GeneratedBound, PILOT, Panel, Scale};
use crate::claims::support::hypotheses::{Admission, OnModel, audible, full_rank, literal};
use crate::claims::support::memory::Memory;
use crate::claims::support::models::{
    any_rates, built, decades, describe, grid, pure_noise, short, small_models,
};
use crate::claims::support::noted::over;
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::Model;
use crate::seed::{Seed, Stream};
use crate::simulate::{Literal, Trial};

const DELTA: f64 = 0.05;
const BOUNDS: usize = Panel::SIZE + GeneratedBound::NORM_STEPS.len();
const INEQUALITY: Comparison =
    Comparison::mean("the left side less the right", -1.0, 1.0, 0.06).times(BOUNDS as u32);

/// The inequality at the heart of Theorem 2, which holds for every ε.
pub struct BoundTransfer;

#[derive(Clone, Debug)]
pub struct Case {
    model: Model,
    panel: Panel,
    /// B.
    slack: f64,
    /// c₂, over the usual risk on Q_n.
    level: f64,
}

/// The events on Q_n whose probabilities make up the right side.
#[derive(Clone, Copy, PartialEq)]
enum Term {
    Violation,
    Rise,
    LowRisk,
}

pub struct Subject {
    dropped: Option<Term>,
    /// The norm that the bound sees on T, over the true one.
    norm_factor: f64,
}

impl Claim for BoundTransfer {
    const ABOUT: About = About {
        id: "bound-transfer",
        source: "(1), (2), (4)",
        kind: Kind::Statistical,
        statement: "For every ε, B and c₂, Pr_T[ε(h,r) ≤ c₂] ≤ Pr_Q[excess > ε(h,t)] + \
                    Pr_Q[Bε(h,#C) ≤ ε(h,t)] + Pr_Q[excess ≤ c₂B]. The union of the three events, \
                    which is smaller, is tested. Two of the bounds step at the median norm, and make \
                    it nearly an equality.",
        hypotheses: "rank Σ ≥ bn. The check needs σ² > 0.",
    };
    const USES: &[&str] = &["same-interpolant"];
    const CASES: u32 = 4;
    const PLAN: &[Comparison] = &[INEQUALITY];
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject = Subject { dropped: None, norm_factor: 1.0 };

    fn cases() -> impl Strategy<Value = Case> {
        small_models(1..=5, any_rates(), |_, support| support).prop_flat_map(Self::cases_on)
    }

    fn fixed_cases(_: Seed) -> Vec<Case> {
        vec![witness(1e-3)]
    }

    fn describe(case: &Case) -> String {
        format!(
            "{}, B = {}, c₂ = {} of the usual risk",
            describe(&case.model),
            case.slack,
            short(case.level)
        )
    }

    fn check(subject: &Subject, case: &Case, checker: &mut Checker) -> Check {
        let literal = Literal::new(&case.model)?;
        let on_q = |memory: &mut Memory, rng: &mut Stream| {
            literal.fill_poissonized(&mut memory.support, &mut memory.sample, rng);
            Ok(literal.summarise(&memory.sample, Some(&memory.support))?)
        };
        let scale = Scale::of(&case.model, &checker.replicate_in(PILOT, on_q)?);
        let (bounds, level) =
            ([&GeneratedBound::NORM_STEPS[..], &case.panel.0].concat(), case.level * scale.risk);

        // For each bound, whether the left event happens on T, less whether a right one does on Q_n.
        let difference = |bound: GeneratedBound, on_p: &Trial, on_q: &Trial| {
            let at = |norm, size| bound.value(&scale, norm, size, DELTA);
            let at_draws = at(on_q.norm, on_q.draws);
            let happens = |&term: &Term| match term {
                _ if subject.dropped == Some(term) => false,
                Term::Violation => over(on_q.excess_risk, at_draws),
                Term::Rise => !over(case.slack * at(on_q.norm, on_q.distinct), at_draws),
                Term::LowRisk => !over(on_q.excess_risk, level * case.slack),
            };
            let left = !over(at(subject.norm_factor * on_p.norm, on_p.draws), level);
            i8::from(left)
                - i8::from([Term::Violation, Term::LowRisk, Term::Rise].iter().any(happens))
        };
        let differences: Vec<[i8; BOUNDS]> =
            checker.replicate_in(checker.draws(INEQUALITY), |memory: &mut Memory, rng| {
                let (on_p, on_q) =
                    (literal.summarise(memory.matched(&literal, rng), None)?, on_q(memory, rng)?);
                Ok(std::array::from_fn(|place| difference(bounds[place], &on_p, &on_q)))
            })?;
        for (place, bound) in bounds.iter().enumerate() {
            checker.detail(bound);
            checker.mean(INEQUALITY, differences.iter().map(|it| it[place].into()), -1.0..=0.0)?;
        }
        Ok(())
    }

    fn twins() -> Vec<Twin<Self>> {
        let without = |name, term, level| {
            Twin::at(name, Subject { dropped: Some(term), ..Self::SUBJECT }, witness(level))
        };
        let rescaled = |name, norm_factor| {
            Twin::at(name, Subject { norm_factor, ..Self::SUBJECT }, witness(1e-3))
        };
        let twins = [
            without("no term for validity", Term::Violation, 1e-3).off_by(0.4),
            without("no term for antimonotonicity", Term::Rise, 1e-3).off_by(0.25),
            without("no term for the risk floor", Term::LowRisk, 1e6).off_by(0.4),
            rescaled("T's norm a third too small", 2.0 / 3.0).off_by(0.12),
            rescaled("T's norm half too large", 1.5).off_by(0.12),
        ];
        twins.map(|twin| twin.rejected_by([INEQUALITY])).into()
    }
}

impl OnModel for BoundTransfer {
    fn admit(model: &Model) -> Admission {
        full_rank(model)?;
        audible(model)?;
        literal(model)
    }

    fn cases_on(model: Model) -> impl Strategy<Value = Case> {
        (Panel::strategy(), grid(2..=16, 4), decades(-3, 0)).prop_map(
            move |(panel, slack, level)| Case { model: model.clone(), panel, slack, level },
        )
    }
}

fn witness(level: f64) -> Case {
    Case { model: built(&pure_noise(8), 3), panel: Panel::plain(), slack: 2.0, level }
}
