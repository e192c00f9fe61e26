//! Steps (1), (2) and (4): a bound that is small on P_n must pay for it on Q_n.

use proptest::prelude::*;

use super::support::bounds::GeneratedBound;
use super::support::models::{built, decades, grid, paper_rates, pure_noise, small_models};
use super::support::ways_out::WAYS;
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::Model;
use crate::simulate::{Literal, Trial};
use crate::stats::{Frequency, Side};

const DELTA: f64 = 0.05;
const INEQUALITY: Comparison =
    Comparison::mean("the left side less the right", -1.0, 1.0, 0.06).times(GeneratedBound::PANEL as u32);
const TAKEN: Comparison = Comparison::probability("a way out", Side::Above, 0.1);

/// The inequality at the heart of Theorem 2, which holds for every ε.
pub struct BoundTransfer;

#[derive(Clone, Debug)]
pub struct Case {
    model: Model,
    bounds: Vec<GeneratedBound>,
    /// B.
    slack: f64,
    /// c₂.
    level: f64,
}

/// Which of the three terms the right side has.
type Subject = [bool; 3];

impl Claim for BoundTransfer {
    const ABOUT: About = About {
        id: "bound-transfer",
        source: "(1), (2), (4)",
        kind: Kind::Statistical,
        statement: "For every ε, B and c₂, Pr_T[ε(h,r) ≤ c₂] ≤ Pr_Q[excess > ε(h,t)] + \
                    Pr_Q[Bε(h,#C) ≤ ε(h,t)] + Pr_Q[excess ≤ c₂B]. The union of the three events, \
                    which is smaller, is tested.",
        hypotheses: "rank Σ ≥ bn.",
    };
    const CASES: u32 = 8;
    const PLAN: &[Comparison] = &[INEQUALITY, TAKEN];
    const ESTABLISHES: Option<&str> = Some("true to within 0.06");
type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject = [true; 3];

    fn cases() -> impl Strategy<Value = Case> {
        let models = small_models(4..=6, paper_rates(), |support| support + 2);
        (models, GeneratedBound::panel(), grid(5..=16, 4), decades(-3, -1))
            .prop_map(|(model, bounds, slack, level)| Case { model, bounds, slack, level })
    }

    fn check(terms: &Subject, case: &Case, checker: &mut Checker) -> Check {
        let Case { ref model, slack, level, .. } = *case;
        let literal = Literal::new(model)?;
        let pairs = checker.replicate(INEQUALITY.draws(), |rng| {
            let (support, on_q) = literal.poissonized(rng);
            let on_p = literal.sample_p(literal.matched_count(rng), rng);
            Ok((literal.summarise(&on_p, None)?, literal.summarise(&on_q, Some(&support))?))
        })?;
        let mut ways: Vec<Frequency> = Vec::new();
        for bound in &case.bounds {
            let bound = bound.on(model, DELTA);
            let events = |(on_p, on_q): &(Trial, Trial)| {
                let at_draws = bound(on_q, on_q.draws);
                let right = [
                    on_q.excess_risk > at_draws,
                    slack * bound(on_q, on_q.distinct) <= at_draws,
                    on_q.excess_risk <= level * slack,
                ];
                (bound(on_p, on_p.draws) <= level, right)
            };
            let events: Vec<_> = pairs.iter().map(events).collect();
            let differences = events.iter().map(|&(left, right)| {
                f64::from(left) - f64::from((0..3).any(|term| terms[term] && right[term]))
            });
            checker.mean(INEQUALITY, differences, -1.0..=0.0)?;
            ways.push(events.iter().map(|(_, right)| right[0]).collect());
            ways.push(events.iter().map(|(left, _)| !left).collect());
            ways.push(events.iter().map(|(_, right)| right[1]).collect());
        }

        let taken = checker.shown_beyond(TAKEN, &ways, DELTA)?;
        for (way, name) in WAYS.into_iter().enumerate() {
            let takers = taken.iter().skip(way).step_by(WAYS.len()).filter(|taken| **taken).count();
            (0..takers).for_each(|_| checker.tally(name));
            checker.reached(takers > 0, name)?;
        }
        Ok(())
    }

    fn twins() -> Vec<Twin<Self>> {
        let (model, bounds) = (built(&pure_noise(10), 4), GeneratedBound::plain_panel());
        let witness = |level| Case { model: model.clone(), bounds: bounds.clone(), slack: 2.0, level };
        vec![
            // Without its term, the left side is larger by 0.99, by 0.28 and by 0.99.
            Twin::at("no term for validity", [false, true, true], witness(1e-3)),
            Twin::at("no term for antimonotonicity", [true, false, true], witness(1e-3)),
            Twin::at("no term for the risk floor", [true, true, false], witness(1e3)),
        ]
    }
}
