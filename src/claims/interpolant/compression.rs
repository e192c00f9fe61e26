//! Definition 4: the interpolant depends on a sample only through its compression.

use nalgebra::DVector;
use proptest::prelude::*;
use rand::seq::SliceRandom;

use super::integer_sample::{IntegerSample, TOLERANCE, least_error, outside_row_space, padded};
use crate::claims::support::fits::{predict, solved};
use crate::harness::{About, Check, Checker, Claim, Kind, Twin};
use crate::model::{self, Sample};
use crate::solve::Solver;

/// The first two never merge repeated rows. The default does, so alone it would prove nothing.
const SOLVERS: [Solver; 3] = [Solver::Svd, Solver::Cod, Solver::Auto];

const IDEMPOTENT: &str = "a difference of C(C(S)) from C(S)";
const GRADIENT: &str = "the weighted gradient";
const OUTSIDE: &str = "A(S) outside the span";
const COMPRESSED: &str = "‖A(S) − A(C(S))‖";
const REWEIGHTED: &str = "‖A(S) − A(S′)‖";
const COUNT: &str = "a point's count after a shuffle";
const LABEL: &str = "a label after a shuffle";

/// Compressing a sample does not change its interpolant.
pub struct Compression;

pub struct Subject {
    compress: fn(&Sample) -> Check<model::CompressedSample>,
    fit: fn(&Sample, Solver) -> Check<DVector<f64>>,
    /// The hypothesis on C(S).
    applies: fn(&Sample) -> bool,
}

impl Claim for Compression {
    const ABOUT: About = About {
        id: "compression",
        source: "Def. 4",
        kind: Kind::Numerical,
        statement: "A(S) = A(C(S)), and C(S) = C(S′) gives A(S) = A(S′). Even without the \
                    hypothesis, A(S) is the count-weighted fit of C(S), and C is idempotent and \
                    ignores order.",
        hypotheses: "C(S) can be interpolated.",
    };
    const USES: &[&str] = &["interpolant"];
    const CASES: u32 = 1024;
    type Case = IntegerSample;
    type Subject = Subject;
    const SUBJECT: Subject = Subject {
        compress: |sample| Ok(sample.compress()),
        fit: |sample, solver| Ok(solved(sample, solver)?),
        applies: |compressed| least_error(compressed).sqrt() < 1e-11,
    };

    fn cases() -> impl Strategy<Value = IntegerSample> {
        IntegerSample::strategy()
    }

    fn check(subject: &Subject, case: &IntegerSample, checker: &mut Checker) -> Check {
        let sample = case.sample()?;
        let compression = (subject.compress)(&sample)?;
        let compressed = &compression.sample;
        let applies = (subject.applies)(compressed);
        if compressed.len() < sample.len() {
            checker.tally(if applies {
                "with repeated points and an exact fit"
            } else {
                "with repeated points and no exact fit"
            });
        }
        let twice = (subject.compress)(compressed)?.sample;
        checker.never(IDEMPOTENT, usize::from(twice != *compressed))?;

        for solver in SOLVERS {
            checker.part(solver.name());
            let theta = (subject.fit)(&sample, solver)?;
            let tolerance = TOLERANCE * theta.norm().max(1.0);
            checker.at_most(GRADIENT, weighted_gradient(&compression, &theta).norm(), tolerance)?;
            checker.at_most(OUTSIDE, outside_row_space(compressed, &theta), TOLERANCE)?;
            if applies {
                let others =
                    [(COMPRESSED, compressed), (REWEIGHTED, &reweighted(case, compressed)?)];
                for (name, other) in others {
                    checker.at_most(
                        name,
                        ((subject.fit)(other, solver)? - &theta).norm(),
                        tolerance,
                    )?;
                }
            }
        }

        checker.part("");
        let mut shuffled = case.clone();
        shuffled.examples.shuffle(&mut checker.next_seed().stream());
        let reordered = (subject.compress)(&shuffled.sample()?)?;
        for ((point, label), &count) in reordered.sample.examples().zip(&reordered.counts) {
            let copies = sample.examples().filter(|(x, _)| *x == point).count();
            checker.close(COUNT, count as f64, copies as f64, 0.0)?;
            let before = compressed.examples().find(|(x, _)| *x == point);
            checker.close(LABEL, label, before.map_or(f64::NAN, |it| it.1), 1e-12)?;
        }
        Ok(())
    }

    fn twins() -> Vec<Twin<Self>> {
        let by_all = |name, subject, comparisons: &[&str]| {
            let declare = |twin: Twin<Self>, solver: &Solver| {
                twin.rejected_in(solver.name(), comparisons.to_vec())
            };
            SOLVERS.iter().fold(Twin::new(name, subject), declare)
        };
        let compressing = |compress| Subject { compress, ..Self::SUBJECT };
        let first = compressing(|sample| relabelled(sample, |labels| labels[0]));
        let sum = compressing(|sample| relabelled(sample, |labels| labels.iter().sum()));
        let shrunk = compressing(|sample| {
            relabelled(sample, |labels| labels.iter().sum::<f64>() / (labels.len() as f64 + 1e-4))
        });
        let capped = compressing(|sample| {
            let mut compression = sample.compress();
            compression.counts.iter_mut().for_each(|count| *count = 2.min(*count));
            Ok(compression)
        });
        let stretched = compressing(|sample| {
            let mut compression = sample.compress();
            compression.sample.parts_mut().0.iter_mut().for_each(|x| *x *= 2.0);
            Ok(compression)
        });
        vec![
            Twin::new("keep the first label", first).rejected_by([LABEL]),
            by_all("sum the labels", sum, &[GRADIENT, COMPRESSED]),
            Twin::new("a mean with 1e-4 added to its count", shrunk).rejected_by([IDEMPOTENT]),
            Twin::new("points doubled", stretched).rejected_by([IDEMPOTENT]),
            Twin::new("counts capped at 2", capped).rejected_by([COUNT]),
            by_all(
                "a solution plus a null vector",
                Subject { fit: |sample, _| padded(sample), ..Self::SUBJECT },
                &[OUTSIDE],
            ),
            by_all(
                "E2: no exact fit is needed",
                Subject { applies: |_| true, ..Self::SUBJECT },
                &[COMPRESSED, REWEIGHTED],
            ),
        ]
    }
}

/// The gradient of the count-weighted squared error on C(S), which is 0 at its minimisers.
fn weighted_gradient(compression: &model::CompressedSample, theta: &DVector<f64>) -> DVector<f64> {
    let weighted = (compression.sample.examples().zip(&compression.counts))
        .map(|((point, label), &count)| count as f64 * (predict(theta, point) - label));
    compression.sample.points() * DVector::from_iterator(compression.counts.len(), weighted)
}

/// An S′ with C(S′) = C(S): two more copies of one point, with labels on either side of its mean.
fn reweighted(case: &IntegerSample, compressed: &Sample) -> Check<Sample> {
    let mut other = case.clone();
    if let Some((point, mean)) = compressed.examples().next() {
        other.examples.extend([mean - 1.0, mean + 1.0].map(|label| (point.to_vec(), label)));
    }
    other.sample()
}

/// C(S) with another rule for the label of a point.
fn relabelled(sample: &Sample, rule: fn(&[f64]) -> f64) -> Check<model::CompressedSample> {
    let model::CompressedSample { sample: distinct, counts } = sample.compress();
    let labels = distinct.examples().map(|(point, _)| {
        rule(&Vec::from_iter(sample.examples().filter(|(x, _)| *x == point).map(|(_, y)| y)))
    });
    let sample = Sample::new(distinct.points().clone(), labels.collect())?;
    Ok(model::CompressedSample { sample, counts })
}
