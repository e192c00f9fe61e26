//! Theorem 1: the bound stays above a constant while the true risk goes to 0.

use proptest::prelude::*;

use super::Theorem2;
use super::chain::CHAIN;
use super::conclusion::{Case, TIGHT, Wording};
use crate::claims::support::hypotheses::{Admission, OnModel, paper_model};
use crate::claims::support::models::{built, paper_family, paper_parameters};
use crate::claims::support::noted::over;
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{Bin, MAX_N, Model, Parameters};
use crate::seed::Seed;
use crate::simulate::{Law, Simulator};
use crate::stats::Side;

/// The last bin that ends below 10⁹.
const TOP_BIN: Bin = Bin { s: 31_621 };
const MOST_HEAD: usize = 4;
const BENIGN_SIZES: [u64; 3] = [1_000, 1_000_000, MAX_N];
const BENIGN: Comparison = Comparison::probability("a risk over its rate", Side::Above, 0.02)
    .times(BENIGN_SIZES.len() as u32);

/// On Theorem 1's distributions, a valid and antimonotonic bound is loose by a constant.
pub struct Theorem1;

pub struct Subject {
    /// The model at another n.
    family: fn(&Model, u64) -> Model,
    wording: Wording,
}

impl Claim for Theorem1 {
    const ABOUT: About = About {
        id: "theorem-1",
        source: "Thm 1",
        kind: Kind::FiniteInstance,
        statement: "The conclusion of theorem-2 holds while the excess risk on P_n goes to 0. With \
                    L = ln(1/δ), it is at most σ²(1 + K + 2√(KL) + 2L)/n, our constant, with probability \
                    1−δ at n = 1e3, 1e6 and 1e9. The bins reach the last below 1e9.",
        hypotheses: "The default model, with K from 1 to 4 and any unit θ*, and the hypotheses of \
                     theorem-2 on ε.",
    };
    const USES: &[&str] = &["theorem-2", "benign-rate", "innocuous"];
    const CASES: u32 = 8;
    const PLAN: &[Comparison] = &[BENIGN, CHAIN, TIGHT];
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject = Subject { family: paper_family, wording: Wording::STATED };

    fn cases() -> impl Strategy<Value = Case> {
        let bins = prop_oneof![4..=20u32, 21..=150u32, 151..=TOP_BIN.s];
        (paper_parameters(1..=MOST_HEAD), bins)
            .prop_flat_map(|(parameters, s)| Self::cases_on(built(&parameters, Bin { s }.centre())))
    }

    fn fixed_cases(_: Seed) -> Vec<Case> {
        vec![Case::paper(TOP_BIN)]
    }

    fn describe(case: &Case) -> String {
        case.describe()
    }

    fn check(subject: &Subject, case: &Case, checker: &mut Checker) -> Check {
        for n in BENIGN_SIZES {
            let rate = rate(&case.model, n, case.delta);
            let simulator = Simulator::new(&(subject.family)(&case.model, n), Law::P)?;
            let draws = checker.draws_at(BENIGN, case.delta, 1);
            let events = checker
                .replicate(draws, |rng| Ok(over(simulator.trial(rng)?.excess_risk, rate)))?;
            checker.part(at(n));
            checker.probability(BENIGN, events, case.delta)?;
        }
        checker.part("");
        case.check(subject.wording, checker)
    }

    fn twins() -> Vec<Twin<Self>> {
        // With d = n^1.5 the risk still goes to 0, but only as 1/√n.
        let family = |model: &Model, n: u64| {
            built(&Parameters { dim: Some(n * n.isqrt()), tail: None, ..model.parameters() }, n)
        };
        let slow = Twin::at(
            "a spectrum that is not benign enough",
            Subject { family, ..Self::SUBJECT },
            Case::paper(TOP_BIN),
        );
        let slow = BENIGN_SIZES
            .iter()
            .fold(slow.off_by(0.9), |twin, &n| twin.rejected_in(&at(n), [BENIGN]));
        [slow]
            .into_iter()
            .chain(Wording::twins(|wording| Subject { wording, ..Self::SUBJECT }))
            .collect()
    }
}

impl OnModel for Theorem1 {
    fn admit(model: &Model) -> Admission {
        paper_model(model, MOST_HEAD)?;
        Theorem2::admit(model)
    }

    fn branches(model: &Model) -> Vec<Case> {
        Theorem2::branches(model)
    }

    fn cases_on(model: Model) -> impl Strategy<Value = Case> {
        Theorem2::cases_on(model)
    }
}

fn at(n: u64) -> String {
    format!("n = {n:e}")
}

/// n·excess/σ² is near m₁(1 + χ²_K), whose tail Laurent and Massart's inequality bounds.
fn rate(model: &Model, n: u64, delta: f64) -> f64 {
    let (head, log) = (model.spectrum().head().len() as f64, -delta.ln());
    model.noise_variance() * (1.0 + head + 2.0 * (head * log).sqrt() + 2.0 * log) / n as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_is_that_of_the_statement() {
        let four = Parameters { head: vec![1.0 / 81.0; 4], ..Parameters::default() };
        // 1 + 4 + 2·6 + 18.
        let found = rate(&built(&four, 100), 1000, f64::exp(-9.0));
        assert!((found - 35.0 / 81_000.0).abs() < 1e-15, "{found}");
    }
}
