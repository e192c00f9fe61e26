//! Lemma 10: the risk bound of Bartlett, Long, Lugosi and Tsigler.

use proptest::prelude::*;
use proptest::sample::select;

use super::support::models::{built, decades, grid};
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{Model, Parameters};
use crate::simulate::{Law, Simulator};
use crate::stats::Side;

/// The paper leaves its constants unnamed. With b′ = 1 and c₁ = 2, the least c₀ that these cases
/// allow is 0.52: at δ = ½ and large n, over a faint tail of 3n dimensions.
const C0: f64 = 0.6;
const EXCEEDED: Comparison = Comparison::probability("a risk over the bound", Side::Above, 0.05).times(2);

/// The effective ranks bound the excess risk.
pub struct BenignBound;

#[derive(Clone, Debug)]
pub struct Case {
    delta: f64,
    /// One with a spike over a flat tail, and one with λ_i = i^(−a).
    models: [Model; 2],
}

/// The hypothesis on ‖Σ‖.
type Subject = fn(f64) -> bool;

impl Claim for BenignBound {
    const ABOUT: About = About {
        id: "benign-bound",
        source: "Lemma 10",
        kind: Kind::FiniteInstance,
        statement: "With probability 1−δ, excess ≤ c₀(max{√(r₀/n), r₀/n, √(ln(1/δ)/n)} + \
                    ln(1/δ)(k*/n + n/R_k*)), for our c₀ = 0.6, b′ = 1 and c₁ = 2, on spiked and on \
                    polynomially decaying spectra.",
        hypotheses: "‖Σ‖ ≤ 1, ‖θ*‖ = 1, k* < n/c₁, and ln(1/δ) small beside n. Our constants are \
                     for θ* = e₁, σ² = ½, n ≥ 10, d > 3n and 0.05 ≤ δ ≤ ½.",
    };
    const CASES: u32 = 8;
    const PLAN: &[Comparison] = &[EXCEEDED];
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject = |norm| norm <= 1.0;

    fn cases() -> impl Strategy<Value = Case> {
        let tails = prop_oneof![Just((3, 0.01)), (3..=10u64, decades(-2, 0))];
let spiked = (decades(1, 9), 1..=4usize, tails).prop_map(|(n, head, (width, tail))| {
                let dim = Some(width * n as u64 + head as u64);
                let spiked = Parameters { dim, head: vec![1.0; head], ..noisy(Parameters::default()) };
                built(&Parameters { tail: Some(tail), ..spiked }, n as u64)
            },
        );
        let decaying = (10..=16u64, 4..=6u64, grid(2..=8, 10)).prop_map(|(n, width, power)| {
            let eigenvalues = (1..=width * n).map(|index| (index as f64).powf(-power));
            built(&noisy(Parameters::diagonal(eigenvalues.collect())), n)
        });
        (select(&[0.05, 0.25, 0.5][..]), spiked, decaying)
            .prop_map(|(delta, spiked, decaying)| Case { delta, models: [spiked, decaying] })
    }

    fn check(bounded: &Subject, case: &Case, checker: &mut Checker) -> Check {
        let bounds = case.models.each_ref().map(|model| bound(model, case.delta));
        checker.assume(case.models.iter().all(|model| bounded(model.spectrum().norm())))?;
        checker.assume(bounds.iter().all(Option::is_some))?;
        for (model, bound) in case.models.iter().zip(bounds.into_iter().flatten()) {
            let draws = EXCEEDED.draws_at(case.delta, 1);
            let trials = Simulator::new(model, Law::P)?.trials(checker.next_seed(), 0..draws)?;
            checker.probability(EXCEEDED, trials.iter().map(|it| it.excess_risk > bound), case.delta)?;
        }
        Ok(())
    }

    fn twins() -> Vec<Twin<Self>> {
        let (head, theta) = (vec![1e4], Some(vec![0.0, 1.0]));
        let scaled = built(&Parameters { head, theta, ..Parameters::isotropic(100.0, 100) }, 10);
        // The risk is near 90 and the bound below 1.
        vec![Twin::<Self>::at("E12: any ‖Σ‖", |_| true, Case { delta: 0.05, models: [scaled.clone(), scaled] })]
    }
}

fn noisy(parameters: Parameters) -> Parameters {
    Parameters { noise_variance: 0.5, ..parameters }
}

/// The lemma's bound, or `None` if k* is too large for it.
fn bound(model: &Model, delta: f64) -> Option<f64> {
    let (spectrum, n, log) = (model.spectrum(), model.n() as f64, -delta.ln());
    let critical = spectrum.critical_index(n).filter(|&k| 2 * k < model.n())?;
    let load = spectrum.effective_ranks(0)?.small / n;
    let bias = load.sqrt().max(load).max((log / n).sqrt());
    let variance = critical as f64 / n + n / spectrum.effective_ranks(critical)?.large;
    Some(C0 * (bias + log * variance))
}
