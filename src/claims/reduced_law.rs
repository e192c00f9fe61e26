//! The reduced simulator is exact.

use proptest::prelude::*;

use super::support::models::{any_rates, built, grid};
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{Model, Parameters, Rates};
use crate::simulate::{Law, Simulator};

const HEADS: [usize; 3] = [0, 1, 3];
const LAWS: [Law; 3] = [Law::D, Law::P, Law::Q];
const GAP: f64 = 0.03;
const RISK: Comparison = Comparison::same_law("the excess risk", GAP).times(9);
const NORM: Comparison = Comparison::same_law("the norm", GAP).times(9);
const DISTANCE: Comparison = Comparison::same_law("the distance from θ*", GAP).times(9);
const COUNTS: Comparison = Comparison::same_law("the draws and distinct points", GAP).times(3);

/// The reduced and the literal simulator have one law.
pub struct ReducedLaw;

#[derive(Clone, Debug)]
pub struct Case {
    n: u64,
    /// The flat dimensions beyond the most points of a draw, so that none is finished literally.
    spare: u64,
    rates: (u64, f64),
    noise_variance: f64,
    /// An eigenvalue and an entry of θ* for each head axis, and then for the tail.
    head: [(f64, f64); 3],
    tail: (f64, f64),
}

/// The model that the reduced engine is given.
type Subject = fn(&Model) -> Model;

impl Claim for ReducedLaw {
    const ABOUT: About = About {
        id: "reduced-law",
        source: "this project",
        kind: Kind::Statistical,
        statement: "The reduced and the literal simulator have one law. Each case tests D_n, P_n and \
                    Q_n, with 0, 1 and 3 head eigenvalues and θ* partly in the tail.",
        hypotheses: "Σ is a head and a flat tail.",
    };
    const CASES: u32 = 3;
    const PLAN: &[Comparison] = &[RISK, NORM, DISTANCE, COUNTS];
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject = Model::clone;

    fn cases() -> impl Strategy<Value = Case> {
        // Small n, where a degree of freedom shows, on both sides of r = K + 2.
        let head = prop::array::uniform((grid(1..=16, 4), grid(-4..=4, 4)));
        let tail = (grid(1..=4, 8), grid(1..=8, 4));
        (3..=6u64, 0..=3u64, any_rates(), grid(1..=8, 8), head, tail).prop_map(
            |(n, spare, rates, noise_variance, head, tail)| Case { n, spare, rates, noise_variance, head, tail },
        )
    }

    fn check(subject: &Subject, case: &Case, checker: &mut Checker) -> Check {
        for (head, law) in HEADS.into_iter().flat_map(|head| LAWS.map(|law| (head, law))) {
            let (model, draws) = (case.model(head, law), 0..RISK.draws());
            let literal = Simulator::literal(&model, law)?.trials(checker.next_seed(), draws.clone())?;
            let reduced = Simulator::new(&subject(&model), law)?.trials(checker.next_seed(), draws)?;
            let sides = [&literal[..], &reduced];
            checker.same_law(RISK, sides, |it| coarse(it.excess_risk))?;
            checker.same_law(NORM, sides, |it| coarse(it.norm))?;
            checker.same_law(DISTANCE, sides, |it| coarse(it.distance))?;
            if law == Law::Q {
                checker.same_law(COUNTS, sides, |it| (it.distinct * 1000 + it.draws) as f64)?;
            }
        }
        Ok(())
    }

    fn twins() -> Vec<Twin<Self>> {
        // The dimension enters the reduction only as the Wishart matrix's degrees of freedom.
        let one_more: Subject = |model| {
            built(&Parameters { dim: Some(model.spectrum().dim() + 1), ..model.parameters() }, model.n())
        };
        let rates = (Rates::default().b(), Rates::default().c());
        let axis = (0.25, 0.25);
        // The CDFs of the excess risk on D_n are 0.17 apart.
        let witness = Case { n: 4, spare: 0, rates, noise_variance: 1.0, head: [axis; 3], tail: axis };
        vec![Twin::at("a Wishart degree of freedom too many", one_more, witness)]
    }
}

impl Case {
    fn model(&self, head: usize, law: Law) -> Model {
let most_points = if law == Law::Q { self.rates.0 * self.n } else { self.n };
let dim = Some(head as u64 + 1 + most_points + self.spare);
        let (head, mut theta): (Vec<_>, Vec<_>) = self.head[..head].iter().copied().unzip();
        theta.push(self.tail.1);
        let (tail, theta, (b, c)) = (Some(self.tail.0), Some(theta), self.rates);
        built(&Parameters { dim, head, tail, theta, noise_variance: self.noise_variance, b, c }, self.n)
    }
}

/// An empty sample puts an atom at ‖θ*‖, which the two engines round differently.
fn coarse(value: f64) -> f64 {
    f64::from(value as f32)
}
