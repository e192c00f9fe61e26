//! Lemma 7: a compressed sample from Q_n is a sample from P_n.

use nalgebra::DMatrix;
use proptest::prelude::*;
use rand::RngExt;
use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, DiscreteCDF, Normal};

use super::support::models::{any_rates, built, pure_noise, small_models};
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{Model, Parameters, Sample};
use crate::seed::Stream;
use crate::simulate::Literal;

const SIZE: Comparison = Comparison::known_law("the size", 0.05).times(2);
const PROJECTION: Comparison = Comparison::known_law("a whitened point's sum", 0.05).times(2);
const LENGTH: Comparison = Comparison::known_law("a whitened point's length", 0.05).times(2);
const RESIDUAL: Comparison = Comparison::known_law("a residual", 0.05).times(2);
/// Fine enough to tell P_n's noise from a Gaussian of its variance, which is 0.0168 away.
const MAGNITUDE: Comparison = Comparison::known_law("an absolute residual", 0.016).times(2);
const ENERGY: Comparison = Comparison::same_law("the residual energy", 0.05);
const CLOSEST: Comparison = Comparison::same_law("the least distance", 0.05);
const WAVES: Comparison = Comparison::same_law("a random-feature sum", 0.05);

/// C(S) and T have one law as multisets.
pub struct SameLaw;

/// Draws C(S). The matrix is one support that all replicates could share.
type Subject = fn(&Literal, &DMatrix<f64>, &mut Stream) -> Check<Sample>;
type Sampler<'a> = &'a (dyn Fn(&mut Stream) -> Check<Sample> + Sync);

impl Claim for SameLaw {
    const ABOUT: About = About {
        id: "same-law",
        source: "Lemma 7",
        kind: Kind::Statistical,
        statement: "C(S), for S ~ Q_n^t and t ~ Poi(cn), has the law of T ~ P_n^r with \
                    r ~ Bin(bn, 1 − e^(−c/b)), as a multiset.",
        hypotheses: "Each replicate has a fresh support.",
    };
    const CASES: u32 = 8;
    const PLAN: &[Comparison] =
        &[SIZE, PROJECTION, LENGTH, RESIDUAL, MAGNITUDE, ENERGY, CLOSEST, WAVES];
    type Case = Model;
    type Subject = Subject;
    const SUBJECT: Subject = |literal, _, rng| Ok(literal.poissonized(rng).1.compress().sample);

    fn cases() -> impl Strategy<Value = Model> {
        small_models(1..=4, any_rates(), |_| 1)
    }

    fn check(subject: &Subject, model: &Model, checker: &mut Checker) -> Check {
        let literal = Literal::new(model)?;
        let rng = &mut checker.next_seed().stream();
        let shared = literal.support(rng);
        let frequencies: Vec<f64> = (0..=shared.nrows()).map(|_| rng.random_range(-2.0..2.0)).collect();
        let compressed: Sampler = &|rng| subject(&literal, &shared, rng);
        let direct: Sampler = &|rng| Ok(literal.sample_p(literal.matched_count(rng), rng));

        let sizes = Binomial::new(model.rates().seen(), model.support_size())?;
        let mut sides = Vec::new();
        for sampler in [compressed, direct] {
            let summarise = |rng: &mut Stream| Ok(Summary::of(&sampler(rng)?, model, &frequencies));
            let summaries = checker.replicate(ENERGY.draws(), summarise)?;
            checker.known_integer_law(SIZE, summaries.iter().map(|it| it.size), |k| sizes.cdf(k))?;
            check_one_example(sampler, model, checker)?;
            sides.push(summaries);
        }
        let sides = [&sides[0][..], &sides[1]];
        checker.same_law(ENERGY, sides, |it| it.residual_energy)?;
        checker.same_law(CLOSEST, sides, |it| it.least_distance)?;
        checker.same_law(WAVES, sides, |it| it.waves)
    }

    fn twins() -> Vec<Twin<Self>> {
        let twin = |name, subject, c| Twin::at(name, subject, built(&Parameters { c, ..pure_noise(1) }, 2));
        let paper = Parameters::default().c;
        vec![
            // The CDF gaps: 0.15 or more on the size, 0.058 and 0.0168 on the absolute residual,
            // and at least 1/8 on a point, which can take only four values.
            twin("fixed t", fixed_count as Subject, 1.5),
            twin("labels not averaged", |literal, _, rng| fresh_labels(literal, 1.0, rng), paper),
            twin("Gaussian noise of the right variance", matched_gaussian, paper),
            twin("one U for all replicates", shared_support, paper),
        ]
    }
}

/// Tests one example of each non-empty sample. It is picked at random, because the first to appear
/// is biased toward repeats.
fn check_one_example(sampler: Sampler, model: &Model, checker: &mut Checker) -> Check {
    let spectrum = model.spectrum();
    let examples = checker.replicate(MAGNITUDE.draws(), |rng| {
        let mut sample = sampler(rng)?;
        while sample.is_empty() {
            sample = sampler(rng)?;
        }
        let pick = rng.random_range(0..sample.len());
        let (point, label) = (sample.point(pick), sample.labels()[pick]);
        let variance = |axis| spectrum.head().get(axis).copied().unwrap_or(spectrum.tail());
        let white = point.iter().enumerate().map(|(axis, x)| x / variance(axis).sqrt());
        let residual = (label - model.regression(point)) / model.noise_variance().sqrt();
        Ok([white.clone().sum(), white.map(|x| x * x).sum(), residual])
    })?;
    let feature = |index: usize, planned: Comparison| {
        examples[..planned.draws() as usize].iter().map(move |example| example[index])
    };
    let dim = spectrum.dim() as f64;
    let (normal, length) = (Normal::standard(), ChiSquared::new(dim)?);
    checker.known_law(PROJECTION, feature(0, PROJECTION), |x| normal.cdf(x / dim.sqrt()))?;
    checker.known_law(LENGTH, feature(1, LENGTH), |x| length.cdf(x))?;
    let levels: Vec<_> = (model.rates().multiplicities())
        .filter(|&(_, probability)| probability > 1e-9)
        .map(|(z, probability)| ((z as f64).sqrt(), probability))
        .collect();
    let noise = |x: f64| levels.iter().map(|(root, p)| p * normal.cdf(x * root)).sum::<f64>();
    checker.known_law(MAGNITUDE, feature(2, MAGNITUDE).map(f64::abs), |x| 2.0 * noise(x) - 1.0)?;
    checker.known_law(RESIDUAL, feature(2, RESIDUAL), noise)
}

/// Features of a sample that do not depend on its order.
struct Summary {
    size: u64,
    residual_energy: f64,
    least_distance: f64,
    waves: f64,
}

impl Summary {
    fn of(sample: &Sample, model: &Model, frequencies: &[f64]) -> Self {
        let distance = |(i, j)| sample.points().column(i).metric_distance(&sample.points().column(j));
        let pairs = (0..sample.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
        let wave = |(point, label): (&[f64], f64)| {
            point.iter().chain([&label]).zip(frequencies).map(|(z, w)| z * w).sum::<f64>().cos()
        };
        Self {
            size: sample.len() as u64,
            residual_energy: sample.examples().map(|(x, y)| (y - model.regression(x)).powi(2)).sum(),
            least_distance: pairs.map(distance).fold(f64::INFINITY, f64::min),
            waves: sample.examples().map(wave).sum(),
        }
    }
}

fn fixed_count(literal: &Literal, _: &DMatrix<f64>, rng: &mut Stream) -> Check<Sample> {
    let draws = literal.model().mean_draws().round() as usize;
    Ok(literal.sample_q(&literal.support(rng), draws, rng).compress().sample)
}

fn shared_support(literal: &Literal, shared: &DMatrix<f64>, rng: &mut Stream) -> Check<Sample> {
    Ok(literal.sample_q(shared, literal.draw_count(rng), rng).compress().sample)
}

fn matched_gaussian(literal: &Literal, _: &DMatrix<f64>, rng: &mut Stream) -> Check<Sample> {
    // m₁ at the paper's b and c.
    fresh_labels(literal, 0.834_461_035_798, rng)
}

/// The points of C(S) with one Gaussian label each, for a model with θ* = 0 and σ = 1.
fn fresh_labels(literal: &Literal, variance: f64, rng: &mut Stream) -> Check<Sample> {
    let sample = literal.sample_d(literal.poissonized(rng).1.distinct(), rng);
    let labels = sample.labels().iter().map(|label| label * variance.sqrt());
    Ok(Sample::new(sample.points().clone(), labels.collect())?)
}
