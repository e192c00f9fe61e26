//! One inequality for every valid, antimonotonic bound, with the sharp constant. It is our own.

use proptest::prelude::*;
use proptest::sample::select;

use super::certificate::{Certificate, at_least};
use super::chain::{self, CHAIN, Fits, SIDES};
use crate::claims::BEYOND_THE_PAPER;
use crate::claims::support::fits::{least_norm, misfit_tolerance};
use crate::claims::support::hypotheses::{Admission, OnModel, audible, full_rank, require};
use crate::claims::support::memory::Memory;
use crate::claims::support::models::{
    built, decades, describe, grid, miniature, paper_rates, pure_noise,
};
use crate::claims::support::noted::over;
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::{MAX_N, Model, Parameters, Rates};
use crate::seed::Seed;
use crate::simulate::{Law, Literal, Simulator};
use crate::stats::Side;

const FLOOR: &str = "trials on Q_n with a risk under E/m";
const JUMP: Comparison = Comparison::probability("t over 2·#C", Side::Above, 0.03);
const LOW: Comparison = Comparison::probability("E/m under the level", Side::Above, 0.03);
const SHARP: Comparison = Comparison::probability(
    "a risk on Q_n over a constant just above the limit",
    Side::Above,
    0.03,
);

/// The first is the one that a run reports.
const DELTAS: [f64; 4] = [0.01, 0.3, 0.05, 1e-4];
const LITERAL_TRIALS: u64 = 200;
/// With θ* = 0 and this many dimensions, the risk on Q_n is E/m to nine digits.
const VAST: u64 = 1_000_000_000_000_000_000;

/// Every valid, antimonotonic bound stays above about σ²m₁/2 on P_n.
pub struct AllBounds;

#[derive(Clone, Debug)]
pub struct Case {
    model: Model,
    delta: f64,
}

pub struct Subject {
    /// The floor of the risk on Q_n, over E/m.
    floor: f64,
    jump: fn(&Model) -> f64,
    level: fn(&Certificate, f64) -> f64,
    /// The limit of the risk on Q_n over σ².
    limit: fn(Rates) -> f64,
    fits: Fits,
}

impl Claim for AllBounds {
    const ABOUT: About = About {
        id: "all-bounds",
        source: BEYOND_THE_PAPER,
        kind: Kind::Statistical,
        statement: "For every ε and a, Pr_T[ε(h, r) ≤ a/B] ≤ δ + η_n + Pr[t > 2·#C] + Pr[E/m ≤ a], where E \
                    is the sum of the squared noise of C(S). The right side has no ε in it, and \
                    Chernoff's method bounds it. As n grows, a can be taken up to σ²m₁(1 − e^(−μ)), which \
                    is 0.417σ² at the defaults; a constant just above that is valid on a benign Q_n.",
        hypotheses: "rank Σ ≥ bn; ε is valid on Q_n and B-antimonotonic; c/2 < b(1 − e^(−μ)). The check \
                     needs σ² > 0.",
    };
    const USES: &[&str] = &["same-interpolant", "q-unit-scale", "reduced-law"];
    const CASES: u32 = 7;
    const PLAN: &[Comparison] = &[JUMP, LOW, SHARP, CHAIN];
    const SHRINK_STEPS: u32 = 24;
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject = Subject {
        floor: 1.0,
        jump: |model| Certificate::of(model).jump(),
        level: Certificate::level,
        limit: Rates::excess_limit,
        fits: Fits::TRUE,
    };

    fn cases() -> impl Strategy<Value = Case> {
        // μ reaches 1.59, where the hypothesis on c ends.
        let rates = (1..=4u64, prop_oneof![grid(1..=15, 10), Just(1.59)])
            .prop_map(|(b, mu)| (b, b as f64 * mu));
        let sizes = prop_oneof![1..=30u64, decades(2, 8).prop_map(|n| n as u64)];
        let width = prop_oneof![Just(1.0), decades(0, 3)];
        (prop_oneof![1 => paper_rates(), 2 => rates], sizes, width, grid(1..=15, 16)).prop_flat_map(
            |((b, c), n, width, noise_variance)| {
                let dim = (width * (b * n) as f64) as u64 + 2;
                let flat = Parameters::isotropic(0.01 / dim as f64, dim);
                Self::cases_on(built(
                    &Parameters { head: vec![0.005], noise_variance, b, c, ..flat },
                    n,
                ))
            },
        )
    }

    fn fixed_cases(_: Seed) -> Vec<Case> {
        vec![paper(156), paper(1_000_000)]
    }

    fn describe(case: &Case) -> String {
        format!("{}, δ = {}", describe(&case.model), case.delta)
    }

    fn check(subject: &Subject, &Case { ref model, delta }: &Case, checker: &mut Checker) -> Check {
        check_floor(subject, &miniature(model), checker)?;

        let (certificate, rates) = (Certificate::of(model), model.rates());
        let (jump, level) = ((subject.jump)(model), (subject.level)(&certificate, delta));
        let with_rates = Parameters { b: rates.b(), c: rates.c(), ..Parameters::default() };
        let noise = Parameters {
            dim: Some(VAST),
            head: Vec::new(),
            theta: Some(vec![0.0]),
            ..with_rates.clone()
        };
        let energies = Simulator::new(&built(&noise, model.n()), Law::Q)?;
        let draws = checker.draws_at(JUMP, jump, 1).max(checker.draws_at(LOW, delta, 1));
        let trials = checker.replicate(draws, |rng| Ok(energies.trial(rng)?))?;
        let jumps = trials.iter().map(|it| over(it.draws as f64, 2.0 * it.distinct as f64));
        checker.probability(JUMP, jumps, jump)?;
        let is_low = trials.iter().map(|it| over(level * noise.noise_variance, it.excess_risk));
        checker.probability(LOW, is_low, delta)?;

        // Chebyshev's inequality: a point adds at most the variance 3σ⁴ to E, and only if it is seen.
        let largest = built(&with_rates, MAX_N);
        let margin = (3.0 * rates.seen() / (largest.support_size() as f64 * DELTAS[0])).sqrt();
        // The points that are not seen add the risk on P_n: r/d, and χ²₁/r, which is all but surely below 20/r.
        let distinct = largest.support_size() as f64 * rates.seen();
        let unseen = 20.0 / distinct + distinct / largest.spectrum().dim() as f64;
        let constant = ((subject.limit)(rates) + margin + unseen) * largest.noise_variance();
        let on_q = Simulator::new(&largest, Law::Q)?;
        let draws = checker.draws_at(SHARP, DELTAS[0], 1);
        let violations =
            checker.replicate(draws, |rng| Ok(over(on_q.trial(rng)?.excess_risk, constant)))?;
        checker.probability(SHARP, violations, DELTAS[0])?;

        chain::check(model, delta, subject.fits, checker)?;
        checker.conclude(established(model, delta));
        Ok(())
    }

    fn twins() -> Vec<Twin<Self>> {
        let twin = |name, subject| Twin::at(name, subject, paper(1_000_000));
        let at_defaults = |model: &Model| Certificate::of(&paper(model.n()).model).jump();
        let repeated =
            Case { model: built(&Parameters { c: 3.0, ..Parameters::default() }, 20), ..paper(20) };
        let two_points = Case { model: built(&pure_noise(2), 1), ..paper(20) };
        let higher = |certificate: &Certificate, delta| 1.005 * certificate.level(delta);
        let lower = |rates: Rates| 0.999 * rates.excess_limit();
        let mut twins = vec![
            Twin::at(
                "a floor of 1.0001·E/m",
                Subject { floor: 1.0001, ..Self::SUBJECT },
                two_points,
            )
            .rejected_by([FLOOR]),
            Twin::at(
                "the paper's c in the jump term",
                Subject { jump: at_defaults, ..Self::SUBJECT },
                repeated,
            )
            .rejected_by([JUMP])
            .off_by(0.25),
            twin("a level 0.5% higher", Subject { level: higher, ..Self::SUBJECT })
                .rejected_by([LOW])
                .off_by(0.4),
            twin("a limit 0.1% lower", Subject { limit: lower, ..Self::SUBJECT })
                .rejected_by([SHARP])
                .off_by(0.9),
        ];
        twins.extend(Fits::WRONG.into_iter().zip(SIDES).map(|((name, fits), side)| {
            twin(name, Subject { fits, ..Self::SUBJECT }).rejected_in(side, [CHAIN]).off_by(0.25)
        }));
        twins
    }
}

impl OnModel for AllBounds {
    fn admit(model: &Model) -> Admission {
        full_rank(model)?;
        audible(model)?;
        let rates = model.rates();
        let (half, distinct) = (rates.c() / 2.0, rates.b() as f64 * rates.seen());
        require(
            half < distinct,
            "c/2 < b(1 − e^(−c/b))",
            format_args!("they are {half:.3} and {distinct:.3}"),
        )?;
        let certificate = Certificate::of(model);
        let level = certificate.level(DELTAS[0]);
        require(
            level > 0.0,
            "a positive level at δ = 0.01",
            "the sample is too often empty at this n",
        )?;
        let (eta, jump) = (model.wild_support_bound(), certificate.jump());
        let found = format_args!("η_n is {eta:.3} and the bound on Pr[t > 2·#C] is {jump:.3}");
        require(certificate.exception(level, DELTAS[0]) < 1.0, "a right side below 1", found)?;
        chain::admit(model)
    }

    fn branches(model: &Model) -> Vec<Case> {
        vec![Case { model: model.clone(), delta: DELTAS[0] }]
    }

    fn cases_on(model: Model) -> impl Strategy<Value = Case> {
        select(&DELTAS[..]).prop_map(move |delta| Case { model: model.clone(), delta })
    }
}

/// On literal samples, where E can be read off the labels.
fn check_floor(subject: &Subject, model: &Model, checker: &mut Checker) -> Check {
    let literal = Literal::new(model)?;
    let is_under = checker.replicate_in(LITERAL_TRIALS, |memory: &mut Memory, rng| {
        let compressed = &memory.poissonized(&literal, rng).sample;
        let energy: f64 =
            compressed.examples().map(|(x, y)| (y - model.regression(x)).powi(2)).sum();
        let theta = least_norm(&memory.sample)?;
        let rounding = misfit_tolerance(&memory.sample, &theta);
        let excess = Model::support_excess(&memory.support, &model.error(theta));
        let floor = subject.floor * energy / model.support_size() as f64;
        Ok(over(floor.sqrt(), excess.sqrt() + rounding))
    })?;
    checker.never(FLOOR, is_under.into_iter().filter(|&is_under| is_under).count())
}

/// The level is rounded first, and the probability is that of the rounded level.
fn established(model: &Model, delta: f64) -> String {
    let certificate = Certificate::of(model);
    let level = at_least(certificate.level(delta));
    let probability = at_least(1.0 - certificate.exception(level, delta));
    let size = (model.support_size() as f64 * model.rates().seen()).round();
    format!(
        "at δ = {delta}, every bound that is valid on Q_n and never rises with n exceeds {level}σ² on P_n \
         with probability at least {probability}, over a random sample size near {size}"
    )
}

fn paper(n: u64) -> Case {
    Case { model: built(&Parameters::default(), n), delta: DELTAS[0] }
}
