//! Lemma 10: the risk bound of Bartlett, Long, Lugosi and Tsigler, with constants of our own.
//!
//! The constants follow from the hardest spectrum that we know: K = κn eigenvalues far above a flat
//! tail of exactly b′n dimensions, so faint that the bias terms of the bound vanish as n grows. The
//! risk on P_n then concentrates at σ²m₁(T + κ(1+T)/(1−κ)), with T = (1−κ)/(b′−1+κ), while the bound
//! tends to c₀·ln(1/δ)(κ + 1/b′).
//!
//! - At b′ = 1 and κ = 0 the risk is unbounded, so no c₀ will do. We take b′ = 3.
//! - The ratio is largest at δ = ½ and σ² = ½. At κ = 0 it is 3m₁/(4 ln 2) = 0.9029.
//! - It falls and then rises with κ: 0.84 at κ = ⅓, but 1.01 at κ = ½. We take c₁ = 3.
//!
//! That other spectra and finite n need no more is what the claim tests.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::claims::support::hypotheses::{Admission, OnModel, paper_rates, require, unit_theta};
use crate::claims::support::models::{built, decades, describe, grid, short, unit_thetas};
use crate::claims::support::noted::over;
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{MAX_N, Model, Parameters};
use crate::seed::Seed;
use crate::simulate::{Law, Simulator};
use crate::stats::Side;

const C0: f64 = 0.91;
const C1: u64 = 3;
const B_PRIME: u64 = 3;
const LARGEST_NOISE: f64 = 0.5;
/// The hardest is there twice, to be generated more often.
const DELTAS: [f64; 6] = [0.5, 0.5, 0.25, 0.05, 1e-3, 1e-6];
const EXCEEDED: Comparison = Comparison::probability("a risk over the bound", Side::Above, 0.05);

/// The effective ranks bound the excess risk.
pub struct BenignBound;

#[derive(Clone, Debug)]
pub struct Case {
    model: Model,
    delta: f64,
}

pub struct Subject {
    constant: f64,
    largest_norm: f64,
    largest_delta: f64,
}

impl Claim for BenignBound {
    const ABOUT: About = About {
        id: "benign-bound",
        source: "Lemma 10",
        kind: Kind::FiniteInstance,
        statement: "With probability 1−δ, excess ≤ c₀(max{√(r₀/n), r₀/n, √(ln(1/δ)/n)} + \
                    ln(1/δ)(k*/n + n/R_k*)), for our c₀ = 0.91, b′ = 3 and c₁ = 3. It is tested on spiked \
                    and on polynomially decaying spectra. A faint flat tail needs c₀ > 0.902.",
        hypotheses: "‖Σ‖ ≤ 1, ‖θ*‖ = 1, δ ≤ ½, ln(1/δ) < n/c₁ and k* < n/c₁. Our constants are for P_n \
                     with σ² ≤ ½ and the paper's b and c.",
    };
    const USES: &[&str] = &["reduced-law"];
    const CASES: u32 = 20;
    const PLAN: &[Comparison] = &[EXCEEDED];
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject = Subject { constant: C0, largest_norm: 1.0, largest_delta: 0.5 };

    fn cases() -> impl Strategy<Value = Case> {
        let noise = prop_oneof![3 => Just(LARGEST_NOISE), 1 => grid(0..=3, 8)];
        (prop_oneof![9 => spiked(), 1 => decaying()], noise).prop_flat_map(
            |((parameters, n), noise_variance)| {
                Self::cases_on(built(&Parameters { noise_variance, ..parameters }, n))
            },
        )
    }

    fn fixed_cases(_: Seed) -> Vec<Case> {
        let models = [
            faint(vec![1.0], 1e-12, MAX_N),
            faint(vec![1.0], 1e-3, 1_000_000),
            crowded(30),
            polynomial(0.5, 7),
        ];
        models.map(|model| Case { model, delta: 0.5 }).into()
    }

    fn describe(case: &Case) -> String {
        format!("{}, δ = {}", describe(&case.model), case.delta)
    }

    fn check(subject: &Subject, &Case { ref model, delta }: &Case, checker: &mut Checker) -> Check {
        let shape = shape(model, delta);
        checker.assume(model.spectrum().norm() <= subject.largest_norm)?;
        checker.assume(delta <= subject.largest_delta && shape.is_some())?;
        let (bound, simulator) =
            (subject.constant * shape.unwrap_or_default(), Simulator::new(model, Law::P)?);
        let draws = checker.draws_at(EXCEEDED, delta, 1);
        let events =
            checker.replicate(draws, |rng| Ok(over(simulator.trial(rng)?.excess_risk, bound)))?;
        checker.probability(EXCEEDED, events, delta)
    }

    fn twins() -> Vec<Twin<Self>> {
        let (head, theta) = (vec![1e4], Some(vec![0.0, 1.0]));
        let scaled = built(&Parameters { head, theta, ..Parameters::isotropic(100.0, 100) }, 10);
        let hardest = Case { model: faint(vec![1.0], 1e-12, MAX_N), delta: 0.5 };
        let wider = built(
            &Parameters { dim: Some(4_000_001), ..faint(vec![1.0], 1e-12, 1_000_000).parameters() },
            1_000_000,
        );
        // Every trial of each exceeds the bound: by a risk near 90, of 0.139 against 0.025, and by 0.3%.
        let twins = [
            Twin::at(
                "E12: any ‖Σ‖",
                Subject { largest_norm: f64::INFINITY, ..Self::SUBJECT },
                Case { model: scaled, delta: 0.05 },
            ),
            Twin::at(
                "E13: any δ",
                Subject { largest_delta: 1.0, ..Self::SUBJECT },
                Case { model: wider, delta: 0.9 },
            ),
            Twin::at("c₀ = 0.9", Subject { constant: 0.9, ..Self::SUBJECT }, hardest),
        ];
        twins.map(|twin| twin.rejected_by([EXCEEDED])).into()
    }
}

impl OnModel for BenignBound {
    fn admit(model: &Model) -> Admission {
        let (norm, noise) = (model.spectrum().norm(), model.noise_variance());
        require(norm <= 1.0, "‖Σ‖ ≤ 1", format_args!("it is {}", short(norm)))?;
        require(noise <= LARGEST_NOISE, "σ² ≤ ½", format_args!("it is {}", short(noise)))?;
        unit_theta(model)?;
        paper_rates(model)?;
        require(
            model.n() >= C1,
            "ln(1/δ) < n/3 for some δ ≤ ½",
            format_args!("n is {}", model.n()),
        )?;
        require(critical_index(model).is_some(), "k* < n/3", "no k below n/3 has r_k ≥ 3n")?;
        Simulator::new(model, Law::P)
            .map(drop)
            .or_else(|error| require(false, "a model that can be simulated", error))
    }

    fn branches(model: &Model) -> Vec<Case> {
        DELTAS[1..].iter().map(|&delta| Case::at(model, delta)).collect()
    }

    fn cases_on(model: Model) -> impl Strategy<Value = Case> {
        select(&DELTAS[..]).prop_map(move |delta| Case::at(&model, delta))
    }
}

impl Case {
    /// A δ below the hypothesis is raised to just within it.
    fn at(model: &Model, delta: f64) -> Self {
        let least = (-0.99 * model.n() as f64 / C1 as f64).exp();
        Self { model: model.clone(), delta: delta.max(least) }
    }
}

fn critical_index(model: &Model) -> Option<u64> {
    model.spectrum().critical_index((B_PRIME * model.n()) as f64).filter(|&k| C1 * k < model.n())
}

/// The lemma's bound over c₀, or `None` if k* is too large for it.
fn shape(model: &Model, delta: f64) -> Option<f64> {
    let (spectrum, n, log) = (model.spectrum(), model.n() as f64, -delta.ln());
    let critical = critical_index(model)?;
    let load = spectrum.effective_ranks(0)?.small / n;
    let bias = load.sqrt().max(load).max((log / n).sqrt());
    let variance = critical as f64 / n + n / spectrum.effective_ranks(critical)?.large;
    Some(bias + log * variance)
}

/// A head over a flat tail, from as narrow and as faint as the hypotheses allow, with θ* anywhere.
fn spiked() -> impl Strategy<Value = (Parameters, u64)> {
    let sizes = prop_oneof![3..=30u64, decades(1, 9).prop_map(|n| n as u64)];
    let width = prop_oneof![Just(B_PRIME), B_PRIME..=10];
    (sizes, width, decades(-12, 0), vec(decades(-3, 0), 0..=3)).prop_flat_map(
        |(n, width, tail, lesser)| {
            let head =
                Vec::from_iter([1.0].into_iter().chain(lesser).take(((n - 1) / C1) as usize));
            unit_thetas(head.len()).prop_map(move |theta| {
                let flat = Parameters::isotropic(tail, width * n + head.len() as u64);
                (Parameters { head: head.clone(), theta: Some(theta), ..flat }, n)
            })
        },
    )
}

/// λ_i = i^(−a), with θ* on any one axis.
fn decaying() -> impl Strategy<Value = (Parameters, u64)> {
    (grid(1..=6, 10), 4..=7u64, any::<prop::sample::Index>()).prop_map(|(power, n, axis)| {
        let parameters = polynomial(power, n).parameters();
        let mut theta = vec![0.0; parameters.head.len() + 1];
        theta[axis.index(parameters.head.len())] = 1.0;
        (Parameters { theta: Some(theta), ..parameters }, n)
    })
}

/// λ_i = i^(−`power`), in the fewest dimensions that meet the hypothesis on k*.
fn polynomial(power: f64, n: u64) -> Model {
    let in_dimension = |dim: u64| {
        let diagonal =
            Parameters::diagonal((1..=dim).map(|index| (index as f64).powf(-power)).collect());
        built(&Parameters { noise_variance: LARGEST_NOISE, ..diagonal }, n)
    };
    let mut models = (B_PRIME * n..).map(in_dimension);
    models.find(|model| critical_index(model).is_some()).expect("the trace grows without limit")
}

/// `head` over the narrowest tail, with the most noise.
fn faint(head: Vec<f64>, tail: f64, n: u64) -> Model {
    let flat = Parameters::isotropic(tail, B_PRIME * n + head.len() as u64);
    built(&Parameters { head, noise_variance: LARGEST_NOISE, ..flat }, n)
}

/// The largest k* that the hypotheses allow, with r₀ still near 1.
fn crowded(n: u64) -> Model {
    let mut head = vec![1e-3; ((n - 1) / C1) as usize];
    head[0] = 1.0;
    faint(head, 1e-12, n)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each term of the maximum leads once. The values are worked out by hand.
    #[test]
    fn the_bound_is_that_of_the_lemma() {
        let model = |tail, dim| {
            built(&Parameters { head: vec![1.0], ..Parameters::isotropic(tail, dim) }, 100)
        };
        for (model, log, expected) in [
            // r₀ = 25, k* = 1 and R₁ = 400.
            (model(0.06, 401), 1.0, 0.5 + (0.01 + 0.25)),
            (model(0.06, 401), 30.25, 0.55 + 30.25 * 0.26),
            // r₀ = 201, and R₁ = 1000.
            (model(0.2, 1001), 2.0, 2.01 + 2.0 * (0.01 + 0.1)),
            // r₀ = 401 passes 3n, so k* = 0, and R₀ = 401²/201.
            (model(0.5, 801), 1.0, 4.01 + 20_100.0 / 160_801.0),
        ] {
            let found = shape(&model, f64::exp(-log)).unwrap();
            assert!((found - expected).abs() < 1e-12, "{found}, not {expected}");
        }
    }
}
