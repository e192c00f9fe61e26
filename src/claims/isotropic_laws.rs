//! Two classical laws, which test both simulators against something that neither assumes.

use proptest::prelude::*;
use statrs::distribution::{Beta, ContinuousCDF};

use super::support::models::{built, grid};
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{Model, Parameters};
use crate::simulate::{Law, SimulateError, Simulator};

const NOISE: Comparison = Comparison::known_law("the risk from noise alone", 0.05).times(3);
const SIGNAL: Comparison = Comparison::known_law("the risk from signal alone", 0.05).times(3);

/// With Σ = λI the excess risk has a known law.
pub struct IsotropicLaws;

#[derive(Clone, Copy, Debug)]
pub struct Case {
    n: u64,
    /// For the reduced engine only. The Beta CDF of statrs is unreliable from 10⁶ on.
    large_n: u64,
    /// d − n.
    spare: u64,
    eigenvalue: f64,
    /// σ in the first law, ‖θ*‖ in the second.
    scale: f64,
}

/// The degrees of freedom of the denominator, given d − n.
type Subject = fn(f64) -> f64;
type Engine = fn(&Model, Law) -> Result<Simulator, SimulateError>;

impl Claim for IsotropicLaws {
    const ABOUT: About = About {
        id: "isotropic-laws",
        source: "classical",
        kind: Kind::Statistical,
        statement: "On D_n with θ* = 0, excess/σ² is χ²_n / χ²_(d−n+1). With σ = 0, \
                    excess/(λ‖θ*‖²) is Beta((d−n)/2, n/2). Both engines are tested.",
        hypotheses: "Σ = λI and d > n.",
    };
    const CASES: u32 = 8;
    const PLAN: &[Comparison] = &[NOISE, SIGNAL];
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject = |spare| spare + 1.0;

    fn cases() -> impl Strategy<Value = Case> {
        (1..=6u64, 100..=10_000u64, 1..=6u64, grid(1..=16, 4), grid(1..=8, 4))
            .prop_map(|(n, large_n, spare, eigenvalue, scale)| Case { n, large_n, spare, eigenvalue, scale })
    }

    fn check(freedom: &Subject, case: &Case, checker: &mut Checker) -> Check {
        let runs: [(Engine, u64); 3] =
            [(Simulator::literal, case.n), (Simulator::new, case.n), (Simulator::new, case.large_n)];
        let (spare, energy) = (case.spare as f64, case.scale.powi(2));
        for (engine, n) in runs {
            let risks = |checker: &mut Checker, theta, noise_variance| -> Check<Vec<f64>> {
                let isotropic = Parameters::isotropic(case.eigenvalue, n + case.spare);
                let parameters = Parameters { theta: Some(vec![theta]), noise_variance, ..isotropic };
                let simulator = engine(&built(&parameters, n), Law::D)?;
                checker.replicate(NOISE.draws(), |rng| Ok(simulator.trial(rng)?.excess_risk / energy))
            };
            // A ratio x of χ² variables has x/(1 + x) ~ Beta.
            let noise = Beta::new(n as f64 / 2.0, freedom(spare) / 2.0)?;
            let draws = risks(checker, 0.0, energy)?;
            checker.known_law(NOISE, draws, |x| noise.cdf(x / (1.0 + x)))?;
            let signal = Beta::new(spare / 2.0, n as f64 / 2.0)?;
            let draws = risks(checker, case.scale, 0.0)?;
            checker.known_law(SIGNAL, draws, |x| signal.cdf(x / case.eigenvalue))?;
        }
        Ok(())
    }

    fn twins() -> Vec<Twin<Self>> {
        // Beta(2, ½) is 0.28 away from Beta(2, 1).
        let witness = Case { n: 4, large_n: 100, spare: 1, eigenvalue: 1.0, scale: 1.0 };
        vec![Twin::<Self>::at("d−n in place of d−n+1", |spare| spare, witness)]
    }
}
