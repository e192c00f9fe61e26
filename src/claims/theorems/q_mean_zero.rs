//! Random signs give Q_n mean zero, and cost nothing.

use nalgebra::{DMatrix, DVector};
use proptest::prelude::*;

use crate::claims::support::hypotheses::{Admission, OnModel, literal, require};
use crate::claims::support::models::{any_rates, built, describe, small_models};
use crate::claims::support::probes;
use crate::harness::{About, Check, Checker, Claim, Kind, Twin};
use crate::model::{Model, Parameters, Sample};
use crate::replay::{DiscreteLaw, Layout, Mixture, Replay, Source};
use crate::simulate::Literal;

/// One example takes a path for each support point and sign.
const PATHS: usize = 10_000;
const SYMMETRY: &str = "(x, y) against (−x, −y)";
const EQUATIONS: &str = "the probability that signs change the normal equations";

/// Q_n with random signs is symmetric, and has the interpolant of Q_n.
pub struct QMeanZero;

/// Gives a sample its signs.
type Subject = fn(&Sample, &mut Replay) -> Sample;

impl Claim for QMeanZero {
    const ABOUT: About = About {
        id: "q-mean-zero",
        source: "this project",
        kind: Kind::Exact,
        statement: "Give each draw of Q_n a random sign. On any support, (x, y) then has the law of \
                    (−x, −y), and so mean zero. The signs change neither XᵀX nor Xᵀy, and so neither \
                    the interpolant nor its risk. The whole law is computed by replay.",
        hypotheses: "None.",
    };
    const USES: &[&str] = &["interpolant"];
    const CASES: u32 = 16;
    type Case = Model;
    type Subject = Subject;
    const SUBJECT: Subject = Literal::with_random_signs;

    fn cases() -> impl Strategy<Value = Model> {
        small_models(1..=8, any_rates(), |_, _| 1)
    }

    fn describe(model: &Model) -> String {
        describe(model)
    }

    fn check(signed: &Subject, model: &Model, checker: &mut Checker) -> Check {
        let (literal, rng) = (Literal::new(model)?, &mut checker.next_seed().stream());
        let support = literal.support(rng);
        let probes = probes(checker);
        let law = |sign: f64| {
            Mixture::probed(PATHS, probes, Layout::Vector, |source| {
                let example = signed(&literal.sample_q(&support, 1, source), source);
                example.point(0).iter().chain(example.labels()).map(|entry| sign * entry).collect()
            })
        };
        checker.same_exact_law(SYMMETRY, law(1.0)?.distance(&law(-1.0)?))?;

        let sample = literal.sample_q(&support, 4, rng);
        let kept = DiscreteLaw::probed(PATHS, probes, |source| {
            moments(&signed(&sample, source)) == moments(&sample)
        })?;
        checker.at_most(EQUATIONS, kept.probability(&false), 0.0)
    }

    fn twins() -> Vec<Twin<Self>> {
        let twin = |name, signed: Subject| {
            Twin::at(name, signed, built(&Parameters::isotropic(1.0, 2), 1))
        };
        vec![
            twin("E6: no random signs", |sample, _| sample.clone()).rejected_by([SYMMETRY]),
            twin("no signs one time in a thousand", |sample, source| {
                match source.binomial(1, 0.001) {
                    0 => Self::SUBJECT(sample, source),
                    _ => sample.clone(),
                }
            })
            .rejected_by([SYMMETRY]),
            twin("signs on x alone", |sample, source| {
                let mut signed = Self::SUBJECT(sample, source);
                signed.parts_mut().1.copy_from_slice(sample.labels());
                signed
            })
            .rejected_by([SYMMETRY, EQUATIONS]),
            // This keeps Xᵀy, as the last keeps XᵀX.
            twin("x doubled and y halved", |sample, source| {
                let mut signed = Self::SUBJECT(sample, source);
                let (points, labels) = signed.parts_mut();
                points.iter_mut().for_each(|x| *x *= 2.0);
                labels.iter_mut().for_each(|y| *y /= 2.0);
                signed
            })
            .rejected_by([EQUATIONS]),
        ]
    }
}

impl OnModel for QMeanZero {
    fn admit(model: &Model) -> Admission {
        let (support, dim) = (model.support_size(), model.spectrum().dim());
        require(
            support <= 100 && dim <= 100,
            "bn ≤ 100 and d ≤ 100, to be replayed",
            format_args!("bn is {support} and d is {dim}"),
        )?;
        literal(model)
    }

    fn cases_on(model: Model) -> impl Strategy<Value = Model> {
        Just(model)
    }
}

/// XᵀX and Xᵀy, which determine the interpolant.
fn moments(sample: &Sample) -> (DMatrix<f64>, DVector<f64>) {
    let points = sample.points();
    (points * points.transpose(), points * DVector::from_column_slice(sample.labels()))
}
