//! The step before (3): an antimonotonic bound can rise much only if compression halves the sample.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::claims::support::models::grid;
use crate::claims::support::noted::over;
use crate::harness::{About, Check, Checker, Claim, Kind, Twin};

const EARLY: &str = "rises by B from a #C of t/2 or more";

/// A rise by B from #C(S) to t implies #C(S) < t/2.
pub struct Halving;

#[derive(Clone, Debug)]
pub struct Case {
    /// B′.
    antimonotonicity: f64,
    /// B − B′.
    margin: f64,
    /// ε at the sizes 2, 3, …, as fractions of the most that antimonotonicity allows there.
    fractions: Vec<f64>,
}

pub struct Subject {
    /// B, given B′ and a positive margin.
    slack: fn(f64, f64) -> f64,
    /// The conclusion is #C(S) < t over this.
    divisor: usize,
}

impl Claim for Halving {
    const ABOUT: About = About {
        id: "halving",
        source: "before (3)",
        kind: Kind::Exact,
        statement: "If Bε(h, #C) ≤ ε(h, t) then #C < t/2. Every pair #C ≤ t is tried, on bounds that \
                    rise as steeply as they may. Their values are short binary fractions, so nothing \
                    is rounded.",
        hypotheses: "ε is B′-antimonotonic, and B > B′.",
    };
    const USES: &[&str] = &["density"];
    const CASES: u32 = 512;
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject =
        Subject { slack: |antimonotonicity, margin| antimonotonicity + margin, divisor: 2 };

    fn cases() -> impl Strategy<Value = Case> {
        let margin = prop_oneof![Just(1.0 / 1024.0), grid(1..=8, 4)];
        (grid(2..=6, 2), margin, vec(select(&[1.0, 1.0, 1.0, 1.0, 0.5, 0.25][..]), 1..=15))
            .prop_map(|(antimonotonicity, margin, fractions)| Case {
                antimonotonicity,
                margin,
                fractions,
            })
    }

    fn describe(Case { antimonotonicity, margin, fractions }: &Case) -> String {
        format!(
            "B′ = {antimonotonicity}, B = B′ + {margin}, ε at the fractions {fractions:?} of the most allowed"
        )
    }

    fn check(subject: &Subject, case: &Case, checker: &mut Checker) -> Check {
        // The bound by size. Size 0 holds a placeholder.
        let mut bound = vec![f64::NAN, 1.0];
        for fraction in &case.fractions {
            let least =
                bound[bound.len().div_ceil(2)..].iter().copied().fold(f64::INFINITY, f64::min);
            bound.push(fraction * case.antimonotonicity * least);
        }
        let slack = (subject.slack)(case.antimonotonicity, case.margin);
        let pairs =
            (1..bound.len()).flat_map(|draws| (1..=draws).map(move |distinct| (distinct, draws)));
        let rises = Vec::from_iter(
            pairs.filter(|&(distinct, draws)| !over(slack * bound[distinct], bound[draws])),
        );
        if !rises.is_empty() {
            checker.tally("with a bound that jumps");
        }
        let is_early = |&(distinct, draws): &(usize, usize)| {
            !over(draws as f64, (subject.divisor * distinct) as f64)
        };
        checker.never(EARLY, rises.into_iter().filter(is_early).count())
    }

    fn twins() -> Vec<Twin<Self>> {
        vec![
            Twin::new(
                "B = B′",
                Subject { slack: |antimonotonicity, _| antimonotonicity, ..Self::SUBJECT },
            )
            .rejected_by([EARLY]),
            Twin::new("t/3 in place of t/2", Subject { divisor: 3, ..Self::SUBJECT })
                .rejected_by([EARLY]),
        ]
    }
}
