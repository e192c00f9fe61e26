//! Section 3.1 and Definition 6: D_n and P_n are innocuous.

use nalgebra::{DMatrix, DVector};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::claims::support::memory::Memory;
use crate::claims::support::models::{any_rates, built, describe, grid};
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{Model, Parameters, Rates};
use crate::simulate::Literal;
use crate::stats::boundary;

/// Clipping the squared noise here lowers its mean by at most 0.0012, which is 0.0001 of the range.
const CLIP: f64 = 12.0;
const VARIANCE: Comparison =
    Comparison::mean("the squared noise over 12σ²", 0.0, 1.0, 0.01).allowing(0.0002);
const CENTRED: Comparison = Comparison::mean("the noise, along θ*·x", -1.0, 1.0, 0.02);
const D_SCALE: &str = "the squared scale of D_n";
const P_SCALE: &str = "the squared scale of P_n";
const SHARP: &str = "room above τ";
const CLOSED_FORM: &str = "the error of the closed-form test";
/// The examples that are drawn at one time.
const SAMPLE: usize = 64;
const ROUNDING: f64 = 1e-9;

/// D_n and P_n are unit scale, and P_n has the regression function of D_n with less noise.
pub struct Innocuous;

#[derive(Clone, Debug)]
pub struct Case {
    noise_variance: f64,
    rates: (u64, f64),
    /// For each axis after the first, its eigenvalue as a fraction of ‖Σ‖, and its weight in θ*.
    axes: Vec<(f64, f64)>,
}

pub struct Subject {
    largest_norm: fn(&Model) -> f64,
    is_unit_scale: fn(&Model) -> bool,
    /// The variance of a label of P_n over σ², given Z.
    given_multiplicity: fn(f64) -> f64,
    label_variance: fn(&Model) -> f64,
    /// The mean of a label over θ*·x.
    label_mean: f64,
}

impl Claim for Innocuous {
    const ABOUT: About = About {
        id: "innocuous",
        source: "§3.1, Def. 6",
        kind: Kind::Statistical,
        statement: "D_n and P_n are unit scale, and for D_n with the worst θ* the limit τ is sharp. \
                    Given x, a label of P_n has mean θ*·x and variance σ²m₁.",
        hypotheses: "0 < σ² < 1, ‖θ*‖ = 1 and ‖Σ‖ ≤ τ = (1−σ²)/(2−σ²).",
    };
    const CASES: u32 = 8;
    const PLAN: &[Comparison] = &[VARIANCE, CENTRED];
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject = Subject {
        largest_norm: Model::unit_scale_limit,
        is_unit_scale: Model::is_unit_scale,
        given_multiplicity: f64::recip,
        label_variance: Model::averaged_noise_variance,
        label_mean: 1.0,
    };

    fn cases() -> impl Strategy<Value = Case> {
        let noise_variance = prop_oneof![4 => grid(1..=15, 16), 1 => Just(0.001), 1 => Just(0.999)];
        (noise_variance, any_rates(), vec((grid(0..=4, 4), grid(-4..=4, 2)), 0..=3))
            .prop_map(|(noise_variance, rates, axes)| Case { noise_variance, rates, axes })
    }

    fn describe(case: &Case) -> String {
        describe(&case.model(case.model(1.0).unit_scale_limit()))
    }

    fn check(subject: &Subject, case: &Case, checker: &mut Checker) -> Check {
        let (variance, limit) = (case.noise_variance, (subject.largest_norm)(&case.model(1.0)));
        let model = case.model(limit);
        checker.at_most(D_SCALE, squared_scale(&model, variance), 1.0 + ROUNDING)?;
        for weight in [0.1, 1.0, 4.0, 16.0f64] {
            // At this weight on y, P_n's noise has the generating function of one Gaussian.
            let term = |(z, mass): (u64, f64)| {
                mass * (weight.powi(2) * variance * (subject.given_multiplicity)(z as f64) / 2.0)
                    .exp()
            };
            let total: f64 = model.rates().multiplicities().map(term).sum();
            let equivalent = 2.0 * total.ln() / weight.powi(2);
            checker.at_most(P_SCALE, squared_scale(&model, equivalent), 1.0 + ROUNDING)?;
        }
        let worst = Case { axes: Vec::new(), ..case.clone() }.model(limit);
        checker.at_most(SHARP, 1.0 - squared_scale(&worst, variance), ROUNDING)?;
        for larger in [0.99, 1.01, 1.3, 2.9].map(|factor| case.model(factor * limit)) {
            let excess = squared_scale(&larger, variance) - 1.0;
            let wrong_by = if (subject.is_unit_scale)(&larger) { excess } else { -excess };
            checker.at_most(CLOSED_FORM, wrong_by, ROUNDING)?;
        }

        let literal = Literal::new(&model)?;
        let count = checker.draws_for(Self::PLAN);
        let draws = checker.pool(count, |memory: &mut Memory, rng, pool| {
            literal.fill_p(&mut memory.sample, SAMPLE, rng);
            pool.extend(memory.sample.examples().map(|(point, label)| {
                let signal: f64 = point.iter().zip(model.theta()).map(|(x, w)| x * w).sum();
                (signal, (label - subject.label_mean * signal) / variance.sqrt())
            }));
            Ok(())
        })?;
        let expected = (subject.label_variance)(&model) / (CLIP * variance);
        checker.mean(
            VARIANCE,
            draws.iter().map(|it| (it.1.powi(2) / CLIP).min(1.0)),
            expected..=expected,
        )?;
        checker.mean(
            CENTRED,
            draws.iter().map(|it| it.0.signum() * it.1.clamp(-1.0, 1.0)),
            0.0..=0.0,
        )
    }

    fn twins() -> Vec<Twin<Self>> {
        let rates = (Rates::default().b(), Rates::default().c());
        let twin = |name, subject| {
            Twin::at(name, subject, Case { noise_variance: 0.5, rates, axes: Vec::new() })
        };
        let normed = |name, largest_norm| twin(name, Subject { largest_norm, ..Self::SUBJECT });
        let by_variances = |model: &Model| model.spectrum().norm() + model.noise_variance() <= 1.0;
        vec![
            normed("‖Σ‖ = σ² = ½", |_| 0.5).rejected_by([D_SCALE, P_SCALE]),
            normed("‖Σ‖ = 1.001τ", |model| 1.001 * model.unit_scale_limit()).rejected_by([D_SCALE]),
            normed("τ too small by 0.1%", |model| 0.999 * model.unit_scale_limit())
                .rejected_by([SHARP]),
            twin(
                "labels summed, not averaged",
                Subject { given_multiplicity: |z| z, ..Self::SUBJECT },
            )
            .rejected_by([P_SCALE]),
            twin(
                "a test that ignores the covariance of x and y",
                Subject { is_unit_scale: by_variances, ..Self::SUBJECT },
            )
            .rejected_by([CLOSED_FORM]),
            // It is off by (1 − m₁)/12.
            twin(
                "the variance σ²",
                Subject { label_variance: Model::noise_variance, ..Self::SUBJECT },
            )
            .rejected_by([VARIANCE])
            .off_by(0.013),
            twin("the mean 0.9θ*·x", Subject { label_mean: 0.9, ..Self::SUBJECT })
                .rejected_by([CENTRED])
                .off_by(0.04),
        ]
    }
}

impl Case {
    /// The model with ‖Σ‖ = `norm` and ‖θ*‖ = 1.
    fn model(&self, norm: f64) -> Model {
        let axes = [(1.0, 1.0)].iter().chain(&self.axes);
        let length = axes.clone().map(|axis| axis.1 * axis.1).sum::<f64>().sqrt();
        let theta = Some(axes.clone().map(|axis| axis.1 / length).chain([0.0]).collect());
        let diagonal = Parameters::diagonal(axes.map(|axis| axis.0 * norm).collect());
        let (noise_variance, (b, c)) = (self.noise_variance, self.rates);
        built(&Parameters { theta, noise_variance, b, c, ..diagonal }, 1)
    }
}

/// The least multiple of I that is above the covariance of (x, y), for noise of the given variance.
fn squared_scale(model: &Model, noise_variance: f64) -> f64 {
    let head = model.spectrum().head();
    let variances =
        DVector::from_iterator(head.len() + 1, head.iter().copied().chain([noise_variance]));
    // (x, y) is this matrix times the independent (x, noise).
    let mut mixing = DMatrix::identity(variances.len(), variances.len());
    (0..head.len()).for_each(|axis| mixing[(head.len(), axis)] = model.theta()[axis]);
    let covariance = &mixing * DMatrix::from_diagonal(&variances) * mixing.transpose();
    let identity = DMatrix::identity(variances.len(), variances.len());
    boundary(0.0, covariance.trace(), |limit| {
        (&identity * limit - &covariance).cholesky().is_none()
    })
}
