//! No bound that is valid on the whole class is small on P_n. It is our own result.
//!
//! The mixture is in the class, so a valid bound must hold on it. Half of its samples are samples of
//! P_n, and on those its excess risk is at least the level wτ‖θ̂ − θ*‖².

use std::f64::consts::{LN_2, PI};

use proptest::prelude::*;

use super::certificate::at_least;
use crate::audit::MixtureAdversary;
use crate::claims::BEYOND_THE_PAPER;
use crate::claims::support::hypotheses::{Admission, OnModel, audible, require};
use crate::claims::support::models::{
    any_rates, built, decades, describe, grid, miniature, unit_thetas,
};
use crate::claims::support::noted::{largest, over};
use crate::claims::support::strays::{self, LiteralMixture, tightest};
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{MAX_N, Model, Parameters, Sample};
use crate::seed::{Seed, Stream};
use crate::simulate::{Law, Simulator, Trial};
use crate::stats::{Side, quantile};

const SCALE: &str = "the squared scale of the mixture";
const PURE: &str = "the share of samples with no stray";
const INEQUALITY: Comparison =
    Comparison::mean("Pr_P[ε < level] less twice Pr_mixture[excess > ε]", -2.0, 1.0, 0.15);
const GROWTH: Comparison =
    Comparison::probability("a level/n² far from its limit", Side::Above, 0.05)
        .times(SIZES.len() as u32);

const SIZES: [u64; 3] = [1_000, 1_000_000, MAX_N];
/// Over √n, how far the level may be from its limit: 4 for d = ⌊√n⌋⁴, and 5 deviations of the noise.
const SPREAD: f64 = 12.0;
/// How often it may be further.
const FAR: f64 = 0.01;
/// The trials that place a bound, or find a median. They are used for nothing else.
const PILOT: u64 = 500;
const ROUNDING: f64 = 1e-9;

/// Every bound that is valid on the whole class is huge on P_n.
pub struct NoSmallBound;

pub struct Subject {
    /// τ and w.
    mixture: fn(MixtureAdversary) -> [f64; 2],
    /// The probability of a small bound, over δ.
    exception: f64,
    /// The limit of the level over n², over (ln 2)·τσ²m₁.
    limit: f64,
}

impl Claim for NoSmallBound {
    const ABOUT: About = About {
        id: "no-small-bound",
        source: BEYOND_THE_PAPER,
        kind: Kind::Statistical,
        statement: "The mixture has mean zero and unit scale, so at every n, Pr_P[ε < wτ‖θ̂−θ*‖²] ≤ 2δ. At the \
                    defaults that level over n² tends to (ln 2)·τσ²m₁, which is over 0.00354, and is \
                    tested up to n = 1e9. The mixture is no Gaussian design, so this says nothing of a \
                    bound for those alone.",
        hypotheses: "D_n is unit scale and 0 < σ² < 1. ε is valid on every mean-zero unit-scale law. It may \
                     see the whole sample, and need not be antimonotonic.",
    };
    const USES: &[&str] = &["mixture", "innocuous", "reduced-law"];
    const CASES: u32 = 6;
    const PLAN: &[Comparison] = &[INEQUALITY, GROWTH];
    type Case = Model;
    type Subject = Subject;
    const SUBJECT: Subject =
        Subject { mixture: |it| [it.scale(), it.weight()], exception: 2.0, limit: 1.0 };

    fn cases() -> impl Strategy<Value = Model> {
        // ‖Σ‖ reaches τ, where D_n is only just unit scale.
        let load = prop_oneof![Just(1.0 - ROUNDING), grid(1..=7, 8)];
        let sizes = prop_oneof![3 => 1..=4u64, 1 => decades(1, 8).prop_map(|n| n as u64)];
        (sizes, any_rates(), grid(1..=19, 20), load, decades(-6, 0), unit_thetas(1)).prop_map(
            |(n, (b, c), noise_variance, load, tail, theta)| {
                let top = load * (1.0 - noise_variance) / (2.0 - noise_variance);
                let flat = Parameters::isotropic(tail * top, b * n + 3);
                built(
                    &Parameters {
                        head: vec![top],
                        theta: Some(theta),
                        noise_variance,
                        b,
                        c,
                        ..flat
                    },
                    n,
                )
            },
        )
    }

    fn fixed_cases(_: Seed) -> Vec<Model> {
        vec![tightest(), built(&Parameters::default(), MAX_N)]
    }

    fn describe(model: &Model) -> String {
        describe(model)
    }

    fn check(subject: &Subject, model: &Model, checker: &mut Checker) -> Check {
        let [scale, weight] = (subject.mixture)(MixtureAdversary::of(model));
        checker.at_most(SCALE, squared_scale(model, scale, weight), 1.0 + ROUNDING)?;
        checker.close(PURE, (model.n() as f64 * (-weight).ln_1p()).exp(), 0.5, ROUNDING)?;
        check_inequality(subject, &miniature(model), checker)?;

        for n in SIZES {
            let (paper, size) = (built(&Parameters::default(), n), n as f64);
            let limit =
                subject.limit * LN_2 * paper.unit_scale_limit() * paper.averaged_noise_variance();
            let levels = levels(&paper, checker.draws_at(GROWTH, FAR, 1), checker)?;
            let is_far = |level: f64| {
                over((level / (limit * size * size) - 1.0).abs(), SPREAD / size.sqrt())
            };
            checker.detail(format_args!("n = {n:e}"));
            checker.probability(GROWTH, levels.into_iter().map(is_far), FAR)?;
        }

        let (n, median) = (model.n(), quantile(levels(model, PILOT, checker)?, 0.5));
        checker.conclude(format_args!(
            "at n = {n}, every bound that is valid on the class is, with probability 1 − 2δ on P_n, at least \
             a level whose simulated median is {:e}·n²",
            at_least(median / (n as f64).powi(2))
        ));
        Ok(())
    }

    fn twins() -> Vec<Twin<Self>> {
        let twin = |name, subject| Twin::at(name, subject, tightest());
        let mixing = |name, mixture| twin(name, Subject { mixture, ..Self::SUBJECT });
        vec![
            mixing("τ too large by 0.1%", |it| [1.001 * it.scale(), it.weight()])
                .rejected_by([SCALE]),
            mixing("w too large by 0.1%", |it| [it.scale(), 1.001 * it.weight()])
                .rejected_by([PURE]),
            twin("δ in place of 2δ", Subject { exception: 1.0, ..Self::SUBJECT })
                .rejected_by([INEQUALITY])
                .off_by(0.2),
            // Only n = 10⁹ can tell.
            twin("a limit 0.1% too large", Subject { limit: 1.001, ..Self::SUBJECT })
                .rejected_by([GROWTH])
                .off_by(0.9),
        ]
    }
}

impl OnModel for NoSmallBound {
    fn admit(model: &Model) -> Admission {
        strays::admit(model)?;
        audible(model)?;
        require(
            model.is_unit_scale(),
            "a D_n that is unit scale",
            "Σ or θ* is too large for that",
        )?;
        Simulator::new(model, Law::P)
            .map(drop)
            .or_else(|error| require(false, "a model that can be simulated", error))
    }

    fn cases_on(model: Model) -> impl Strategy<Value = Model> {
        Just(model)
    }
}

/// wτ‖θ̂ − θ*‖².
fn level(model: &Model, on_p: Trial) -> f64 {
    let mixture = MixtureAdversary::of(model);
    mixture.weight() * mixture.scale() * on_p.distance.powi(2)
}

fn levels(model: &Model, count: u64, checker: &mut Checker) -> Check<Vec<f64>> {
    let on_p = Simulator::new(model, Law::P)?;
    checker.replicate(count, |rng| Ok(level(model, on_p.trial(rng)?)))
}

/// For a bound that sees the sample: the multiple of its squared labels that is under the level four
/// times in five. Its δ is how often it is violated on the mixture.
fn check_inequality(subject: &Subject, model: &Model, checker: &mut Checker) -> Check {
    let literal = LiteralMixture::around(model)?;
    let labels = |sample: &Sample| sample.labels().iter().map(|label| label * label).sum::<f64>();
    let ratio_on_p = |rng: &mut Stream| -> Check<f64> {
        let sample = literal.benign.sample_p(model.n() as usize, rng);
        Ok(level(model, literal.benign.summarise(&sample, None)?) / labels(&sample))
    };
    let multiple = quantile(checker.replicate(PILOT, ratio_on_p)?, 0.2);
    let differences = checker.replicate(checker.draws_for(&[INEQUALITY]), |rng| {
        let (sample, excess) = literal.trial(rng)?;
        let is_violated = excess > multiple * labels(&sample);
        Ok(f64::from(multiple < ratio_on_p(rng)?) - subject.exception * f64::from(is_violated))
    })?;
    checker.mean(INEQUALITY, differences, -2.0..=0.0)
}

/// The largest 2·ln E exp(u·(x, y)) / ‖u‖² of the mixture, over u in the plane of θ* and y, where the
/// isotropic part is widest. The law is symmetric, so its mean is 0.
fn squared_scale(model: &Model, scale: f64, weight: f64) -> f64 {
    let (length, noise) = (model.theta_norm(), model.noise_variance());
    let signal: f64 =
        model.theta().iter().zip(model.theta_variances()).map(|(w, value)| w * w * value).sum();
    let along_theta =
        if length > 0.0 { signal / (length * length) } else { model.spectrum().norm() };
    // Given its part and its Z, an example is Gaussian: these are the weight and the two variances.
    let benign = model
        .rates()
        .multiplicities()
        .map(|(z, mass)| ((1.0 - weight) * mass, along_theta, noise / z as f64));
    let parts = Vec::from_iter(benign.chain([(weight, scale, noise)]));
    let ratio = |angle: f64, radius: f64| {
        let (on_y, on_x) = (radius * angle.sin(), radius * angle.cos());
        let exponent = |&(mass, of_x, of_noise): &(f64, f64, f64)| {
            mass.ln() + ((on_x + on_y * length).powi(2) * of_x + on_y * on_y * of_noise) / 2.0
        };
        let top = parts.iter().map(exponent).fold(f64::NEG_INFINITY, f64::max);
        let rest: f64 = parts.iter().map(|part| (exponent(part) - top).exp()).sum();
        2.0 * (top + rest.ln()) / (radius * radius)
    };
    // A rare part shows only far out.
    let angles = (0..360).map(|step| f64::from(step) * PI / 360.0);
    largest(angles.flat_map(|angle| [0.1, 1.0, 10.0, 1e4].map(|radius| ratio(angle, radius))))
}
