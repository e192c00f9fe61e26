//! Lemma 5, first step: a constant fraction of the support is seen exactly once, and there the
//! interpolant copies the noise.

use proptest::prelude::*;
use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, DiscreteCDF};

use crate::claims::support::fits::{Fit, least_norm, misfit_tolerance, predict, ridge, singletons};
use crate::claims::support::hypotheses::{
    Admission, OnModel, audible, full_rank, literal, require,
};
use crate::claims::support::memory::Memory;
use crate::claims::support::models::{
    WrittenOut, any_rates, built, describe, pure_noise, small_models,
};
use crate::claims::support::noted::largest;
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{Model, Parameters};
use crate::replay::Source;
use crate::simulate::Literal;

const COUNT: Comparison = Comparison::known_law("the number of singletons", 0.02);
const LOSS: Comparison = Comparison::known_law("the loss on a fresh label there, over σ²", 0.04);
const RATE: &str = "ce^(−c)/b against μe^(−μ)";
const MISFIT: &str = "the misfit on singletons, over what rounding explains";

/// The points seen once are binomial in number, and the interpolant copies their noise.
pub struct Singletons;

pub struct Subject {
    /// The least share of singletons, given b and c.
    least_share: fn(f64, f64) -> f64,
    counted: fn(usize) -> bool,
    fit: Fit,
    /// The mean loss at a singleton, over σ².
    loss: f64,
}

impl Claim for Singletons {
    const ABOUT: About = About {
        id: "singletons",
        source: "Lemma 5",
        kind: Kind::Statistical,
        statement: "On one fixed support, the number of points seen once is Bin(bn, μe^(−μ)) with \
                    μ = c/b, and μe^(−μ) ≥ ce^(−c)/b. The interpolant reproduces their labels, so its \
                    loss on a fresh label there is 2σ²χ²₁.",
        hypotheses: "b ≥ 1. For the last part, rank Σ ≥ bn. The check needs σ² > 0.",
    };
    const USES: &[&str] = &["poissonization", "compression"];
    const CASES: u32 = 6;
    const PLAN: &[Comparison] = &[COUNT, LOSS];
    type Case = Model;
    type Subject = Subject;
    const SUBJECT: Subject = Subject {
        least_share: |b, c| c * (-c).exp() / b,
        counted: |count| count == 1,
        fit: least_norm,
        loss: 2.0,
    };

    fn cases() -> impl Strategy<Value = Model> {
        small_models(1..=5, any_rates(), |_, support| support)
    }

    fn describe(model: &Model) -> String {
        describe(model)
    }

    fn check(subject: &Subject, model: &Model, checker: &mut Checker) -> Check {
        let rates = model.rates();
        let printed = (subject.least_share)(rates.b() as f64, rates.c());
        checker.at_most(RATE, printed, rates.seen_once() + 1e-15)?;

        let literal = Literal::new(model)?;
        let support = literal.support(&mut checker.next_seed().stream());
        let counts =
            checker.replicate_in(checker.draws_for(&[COUNT]), |memory: &mut Memory, rng| {
                let counts =
                    &memory.on_support(&literal, &support, literal.draw_count(rng), rng).counts;
                Ok(counts.iter().filter(|&&count| (subject.counted)(count)).count() as u64)
            })?;
        let law = Binomial::new(rates.seen_once(), model.support_size())?;
        checker.known_integer_law(COUNT, counts, |k| law.cdf(k))?;

        let (truth, noise_scale) = (WrittenOut::of(model).theta, model.noise_variance().sqrt());
        let seen_once = checker.pool(checker.draws(LOSS), |memory: &mut Memory, rng, pool| {
            literal.fill_q(&mut memory.sample, &support, literal.draw_count(rng), rng);
            let mut seen_once = singletons(memory.compressor.compress(&memory.sample)).peekable();
            if seen_once.peek().is_some() {
                let theta = (subject.fit)(&memory.sample)?;
                let tolerance = misfit_tolerance(&memory.sample, &theta);
                pool.extend(seen_once.map(|(point, label)| {
                    let (fitted, fresh) = (
                        predict(&theta, point),
                        predict(&truth, point) + noise_scale * rng.normal(),
                    );
                    Singleton {
                        loss: ((fitted - fresh) / noise_scale).powi(2),
                        misfit: (fitted - label).abs() / tolerance,
                    }
                }));
            }
            Ok(())
        })?;
        let square = ChiSquared::new(1.0)?;
        checker.known_law(LOSS, seen_once.iter().map(|it| it.loss), |loss| {
            square.cdf(loss / subject.loss)
        })?;
        checker.at_most(MISFIT, largest(seen_once.iter().map(|it| it.misfit)), 1.0)
    }

    fn twins() -> Vec<Twin<Self>> {
        let twin = |name, subject| Twin::at(name, subject, built(&pure_noise(4), 2));
        let generous = Subject { least_share: |b, c| 1.001 * c * (-c).exp() / b, ..Self::SUBJECT };
        vec![
            Twin::at(
                "a share 0.1% larger",
                generous,
                built(&Parameters { b: 1, ..pure_noise(1) }, 1),
            )
            .rejected_by([RATE]),
            twin(
                "counting points seen at least once",
                Subject { counted: |_| true, ..Self::SUBJECT },
            )
            .rejected_by([COUNT])
            .off_by(0.25),
            twin("σ² in place of 2σ²", Subject { loss: 1.0, ..Self::SUBJECT })
                .rejected_by([LOSS])
                .off_by(0.16),
            twin("a ridge penalty of 1e-4", Subject { fit: ridge, ..Self::SUBJECT })
                .rejected_by([MISFIT]),
        ]
    }
}

struct Singleton {
    loss: f64,
    misfit: f64,
}

impl OnModel for Singletons {
    fn admit(model: &Model) -> Admission {
        full_rank(model)?;
        audible(model)?;
        let expected = model.support_size() as f64 * model.rates().seen_once();
        let found = format_args!("a sample has {expected:.1e} of them");
        require(expected >= 1e-4, "bn·μe^(−μ) ≥ 1e-4, to find singletons", found)?;
        literal(model)
    }

    fn cases_on(model: Model) -> impl Strategy<Value = Model> {
        Just(model)
    }
}
