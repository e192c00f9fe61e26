//! Lemma 4 of the journal version: a valid bound applies to Q_n.

use nalgebra::{DMatrix, DVector};
use proptest::prelude::*;

use super::support::fits::least_norm;
use super::support::models::{built, grid};
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{Bin, Model, Parameters, Sample};
use crate::seed::Stream;
use crate::simulate::Literal;
use crate::stats::Side;

const WILD: Comparison = Comparison::probability("a support that is not tame", Side::Above, 0.02);
const MEAN: Comparison = Comparison::mean("the mean of a coordinate", -1.0, 1.0, 0.05);
const EXAMINED_SUPPORTS: u64 = 200;

/// Q_n with random signs is in the class on which a bound must be valid, but for a rare support.
pub struct QUnitScale;

#[derive(Clone, Debug)]
pub struct Case {
    model: Model,
    /// The label M of a point mass at x = 0.
    point_mass: f64,
}

pub struct Subject {
    tame: fn(&Model, &DMatrix<f64>) -> bool,
    eta: fn(&Model) -> f64,
    signed: fn(&Sample, &mut Stream) -> Sample,
    /// Whether the class admits a unit-scale law whose labels have this mean.
    admits: fn(f64) -> bool,
}

impl Claim for QUnitScale {
    const ABOUT: About = About {
        id: "q-unit-scale",
        source: "journal Lemma 4",
        kind: Kind::Statistical,
        statement: "Q_n with random signs has mean zero. It is unit scale, and 1 + ‖θ‖² bounds the \
                    excess risk, if exp(‖x‖²/τ) has a mean of at most 2 over the support. That \
                    fails with probability at most η_n, which is below 0.00308/n at the defaults.",
        hypotheses: "‖θ*‖ = 1. For the last part, n ≥ 4.",
    };
    const CASES: u32 = 12;
    const PLAN: &[Comparison] = &[WILD, MEAN];
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject = Subject {
        tame: Model::is_tame_support,
        eta: Model::wild_support_bound,
        signed: Literal::with_random_signs,
        admits: |mean| mean == 0.0,
    };

    fn cases() -> impl Strategy<Value = Case> {
        // Traces at which η_n is far from 0, so that wild supports really occur.
        let point_mass = prop_oneof![Just(0.0), grid(1..=100, 1)];
        (1..=4u64, 2..=6u64, grid(10..=16, 100), grid(1..=2, 20), point_mass).prop_map(
            |(n, dim, trace, noise_variance, point_mass)| {
                let isotropic = Parameters::isotropic(trace / dim as f64, dim);
                Case { model: built(&Parameters { noise_variance, ..isotropic }, n), point_mass }
            },
        )
    }

    fn check(subject: &Subject, Case { model, point_mass }: &Case, checker: &mut Checker) -> Check {
        for s in (2..40).chain([100, 1000, 31_621]) {
            let paper = built(&Parameters::default(), Bin { s }.centre());
            checker.at_most("n·η_n", paper.n() as f64 * (subject.eta)(&paper), 0.00308)?;
        }
        if (subject.admits)(*point_mass) {
            let theta = least_norm(&Sample::new(DMatrix::zeros(1, 1), vec![*point_mass])?)?;
            let bound = 1.0 + theta.norm_squared();
            checker.at_most("the excess on a point mass against 1 + ‖θ‖²", point_mass.powi(2), bound)?;
        }

        let literal = Literal::new(model)?;
        let rng = &mut checker.next_seed().stream();
        for _ in 0..EXAMINED_SUPPORTS {
            let (support, sample) = literal.poissonized(rng);
            let signed = (subject.signed)(&sample, rng);
            checker.ensure(moments(&signed) == moments(&sample), "signs change the normal equations")?;
            if (subject.tame)(model, &support) {
                checker.at_most("the squared scale of Q_n", squared_scale(model, &support), 1.0)?;
                let trial = literal.summarise(&signed, Some(&support))?;
                let bound = 1.0 + trial.norm.powi(2);
                checker.at_most("the excess against 1 + ‖θ‖²", trial.excess_risk, bound)?;
            }
        }

        let support = literal.support(rng);
        let sample = (subject.signed)(&literal.sample_q(&support, MEAN.draws() as usize, rng), rng);
        let largest = support.row(0).amax();
        checker.mean(MEAN, sample.examples().map(|(x, _)| x[0] / largest), 0.0..=0.0)?;

        let eta = (subject.eta)(model);
        let wild = |rng: &mut Stream| Ok(!(subject.tame)(model, &literal.support(rng)));
        let events = checker.replicate(WILD.draws_at(eta, 1), wild)?;
        checker.probability(WILD, events, eta)
    }

    fn twins() -> Vec<Twin<Self>> {
        let quarter = Parameters { noise_variance: 0.25, ..Parameters::isotropic(0.25, 60) };
        let wide = Case { model: built(&quarter, 30), point_mass: 0.0 };
        let one_point = built(&Parameters { b: 1, ..Parameters::isotropic(0.1, 2) }, 1);
        let small = |point_mass| Case { model: one_point.clone(), point_mass };
        let unsigned = Subject { signed: |sample, _| sample.clone(), ..Self::SUBJECT };
        vec![
            Twin::at("E4: any support", Subject { tame: |_, _| true, ..Self::SUBJECT }, wide),
            Twin::at("E5: any mean", Subject { admits: |_| true, ..Self::SUBJECT }, small(10.0)),
            // With one support point the mean is ±1, and the support is wild 18% of the time.
            Twin::at("E6: no random signs", unsigned, small(0.0)),
            Twin::at("η_n = 0", Subject { eta: |_| 0.0, ..Self::SUBJECT }, small(0.0)),
        ]
    }
}

/// XᵀX and Xᵀy, which determine the interpolant.
fn moments(sample: &Sample) -> (DMatrix<f64>, DVector<f64>) {
    let points = sample.points();
    (points * points.transpose(), points * DVector::from_column_slice(sample.labels()))
}

/// The largest 2·ln E exp(u·(x, y)) / ‖u‖² for signed Q_n, over u that point at the longest support
/// point and lean toward y.
fn squared_scale(model: &Model, support: &DMatrix<f64>) -> f64 {
    let longest = support.column_iter().max_by(|a, b| a.norm().total_cmp(&b.norm()));
    let direction = longest.map(|point| point.normalize()).unwrap_or_default();
    let signals = support.column_iter().map(|x| (x.dot(&direction), model.regression(x.as_slice())));
    let signals: Vec<_> = signals.collect();
    let ratio = |(angle, length): (f64, f64)| {
        let (on_y, on_x) = (length * angle.sin(), length * angle.cos());
        let total: f64 = signals.iter().map(|(x, y)| (on_x * x + on_y * y).cosh()).sum();
        let log_mean = (total / signals.len() as f64).ln();
        (2.0 * log_mean + on_y * on_y * model.noise_variance()) / (length * length)
    };
    let angles = (-3..=4).map(|step| f64::from(step) * std::f64::consts::FRAC_PI_8);
    angles.flat_map(|angle| [0.25, 1.0, 2.0, 4.0].map(|length| ratio((angle, length)))).fold(0.0, f64::max)
}
