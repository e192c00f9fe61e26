//! Q_n is unit scale, but for a rare support, so a valid bound applies to it.

use nalgebra::DMatrix;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::claims::support::hypotheses::{
    Admission, OnModel, literal, require, spread, unit_theta,
};
use crate::claims::support::models::{built, describe, grid, unit_thetas};
use crate::claims::support::noted::largest;
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{Bin, Model, Parameters};
use crate::simulate::Literal;
use crate::stats::{Side, boundary};

const WILD: Comparison = Comparison::probability("a support that is not tame", Side::Above, 0.02);
const AT_DEFAULTS: &str = "n·η_n at the defaults";
const SCALE: &str = "the squared scale of Q_n";
const EXAMINED_SUPPORTS: u64 = 200;

/// Q_n with random signs is unit scale, except with probability η_n.
pub struct QUnitScale;

pub struct Subject {
    tame: fn(&Model, &DMatrix<f64>) -> bool,
    eta: fn(&Model) -> f64,
}

impl Claim for QUnitScale {
    const ABOUT: About = About {
        id: "q-unit-scale",
        source: "this project",
        kind: Kind::Statistical,
        statement: "Call a support tame if exp(‖x‖²/τ) has a mean of at most 2 over it. On a tame \
                    support, Q_n with random signs is unit scale. A support fails to be tame with \
                    probability at most η_n, Chebyshev's bound, which is below 0.00308/n at the defaults.",
        hypotheses: "‖θ*‖ = 1 and σ² < 1. For the last part, n ≥ 4.",
    };
    const USES: &[&str] = &["q-mean-zero", "innocuous"];
    const CASES: u32 = 12;
    const PLAN: &[Comparison] = &[WILD];
    type Case = Model;
    type Subject = Subject;
    const SUBJECT: Subject =
        Subject { tame: Model::is_tame_support, eta: Model::wild_support_bound };

    fn cases() -> impl Strategy<Value = Model> {
        let shape =
            vec(grid(1..=8, 2), 0..=2).prop_flat_map(|head| (unit_thetas(head.len()), Just(head)));
        // The trace is solved for an η_n from 0.01 to nearly 1, past which the claim says nothing.
        let eta = prop_oneof![grid(1..=19, 20), Just(0.01), Just(0.97)];
        (1..=4u64, shape, 1..=6u64, eta, grid(0..=19, 20)).prop_map(
            |(n, (theta, head), tail_dim, eta, noise_variance)| {
                let model = |unit: f64| {
                    let flat = Parameters::isotropic(unit, head.len() as u64 + tail_dim);
                    let head = head.iter().map(|weight| weight * unit).collect();
                    built(
                        &Parameters { head, theta: Some(theta.clone()), noise_variance, ..flat },
                        n,
                    )
                };
                model(boundary(1e-9, 1.0, |unit| model(unit).wild_support_bound() < eta))
            },
        )
    }

    fn describe(model: &Model) -> String {
        describe(model)
    }

    fn check(subject: &Subject, model: &Model, checker: &mut Checker) -> Check {
        for s in (2..40).chain([100, 1000, 31_621]) {
            let paper = built(&Parameters::default(), Bin { s }.centre());
            checker.at_most(AT_DEFAULTS, paper.n() as f64 * (subject.eta)(&paper), 0.00308)?;
        }

        let literal = Literal::new(model)?;
        let scales = checker.replicate(EXAMINED_SUPPORTS, |rng| {
            let support = literal.support(rng);
            Ok((subject.tame)(model, &support).then(|| squared_scale(model, &support)))
        })?;
        for scale in scales.into_iter().flatten() {
            checker.tally("random supports examined");
            checker.at_most(SCALE, scale, 1.0)?;
        }

        let eta = (subject.eta)(model);
        checker.reached(eta < 1.0, "η_n < 1")?;
        let events = checker.replicate_in(checker.draws_at(WILD, eta, 1), |support, rng| {
            literal.fill_support(support, rng);
            Ok(!(subject.tame)(model, support))
        })?;
        checker.probability(WILD, events, eta)
    }

    fn twins() -> Vec<Twin<Self>> {
        let quarter = Parameters { noise_variance: 0.25, ..Parameters::isotropic(0.25, 60) };
        let one_point = built(&Parameters { b: 1, ..Parameters::isotropic(0.1, 2) }, 1);
        vec![
            Twin::at(
                "E4: any support",
                Subject { tame: |_, _| true, ..Self::SUBJECT },
                built(&quarter, 30),
            )
            .rejected_by([SCALE]),
            Twin::at(
                "η_n too large by 1%",
                Subject { eta: |model| 1.01 * model.wild_support_bound(), ..Self::SUBJECT },
                one_point.clone(),
            )
            .rejected_by([AT_DEFAULTS]),
            // There η_n is 1, and the support is wild 18% of the time.
            Twin::at(
                "η_n/10",
                Subject { eta: |model| model.wild_support_bound() / 10.0, ..Self::SUBJECT },
                one_point,
            )
            .rejected_by([WILD])
            .off_by(0.07),
        ]
    }
}

impl OnModel for QUnitScale {
    fn admit(model: &Model) -> Admission {
        unit_theta(model)?;
        spread(model)?;
        require(
            model.noise_variance() < 1.0,
            "σ² < 1",
            format_args!("it is {}", model.noise_variance()),
        )?;
        require(
            model.wild_support_bound() < 1.0,
            "η_n < 1",
            "tr Σ is too large for that, so the claim says nothing",
        )?;
        literal(model)
    }

    fn cases_on(model: Model) -> impl Strategy<Value = Model> {
        Just(model)
    }
}

/// The largest 2·ln E exp(u·(x, y)) / ‖u‖² for signed Q_n, over u that point at the longest support
/// point and lean toward y.
fn squared_scale(model: &Model, support: &DMatrix<f64>) -> f64 {
    let longest = support.column_iter().max_by(|a, b| a.norm().total_cmp(&b.norm()));
    let direction = longest.map(|point| point.normalize()).unwrap_or_default();
    let signals =
        support.column_iter().map(|x| (x.dot(&direction), model.regression(x.as_slice())));
    let signals: Vec<_> = signals.collect();
    let ratio = |(angle, length): (f64, f64)| {
        let (on_y, on_x) = (length * angle.sin(), length * angle.cos());
        let total: f64 = signals.iter().map(|(x, y)| (on_x * x + on_y * y).cosh()).sum();
        let log_mean = (total / signals.len() as f64).ln();
        (2.0 * log_mean + on_y * on_y * model.noise_variance()) / (length * length)
    };
    let angles = (-3..=4).map(|step| f64::from(step) * std::f64::consts::FRAC_PI_8);
    largest(angles.flat_map(|angle| [0.25, 1.0, 2.0, 4.0].map(|length| ratio((angle, length)))))
}
