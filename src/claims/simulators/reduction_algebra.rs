//! The algebra of the reduced engine, on one sample at a time and with nothing left to chance.
//!
//! The letters are those of `src/simulate/reduced.rs`.

use nalgebra::{DMatrix, DVector};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::claims::support::hypotheses::{Admission, OnModel, literal, require};
use crate::claims::support::models::{any_rates, built, describe, grid, small_models};
use crate::harness::{About, Check, CheckFailure, Checker, Claim, Kind, Twin};
use crate::model::{Model, Parameters, Sample};
use crate::simulate::{Factor, Law, Literal, Reduction, Simulator, Trial};

/// Relative to a result, for each unit of the flat part's condition number and of √(‖Σ‖/α).
const ROUNDING: f64 = 1e-10;
const LAWS: [Law; 3] = [Law::D, Law::P, Law::Q];

const NORM: &str = "the norm";
const DISTANCE: &str = "the distance from θ*";
const RISK: &str = "the risk";
const SEEN: &str = "the cost of the points seen";
const LITERAL_COUNTS: &str = "the literal engine's counts that differ";
const LITERAL_NORM: &str = "the literal engine's norm";
const LITERAL_RISK: &str = "the literal engine's risk";

/// Given the factors of a literal sample, the reduced engine returns that sample's fit.
pub struct ReductionAlgebra;

pub struct Subject {
    /// V, from the upper triangular U for which UUᵀ is the Wishart matrix.
    root: fn(DMatrix<f64>) -> DMatrix<f64>,
    /// The model that the engine is given.
    model: fn(&Model) -> Model,
    /// The E that it is given, over the true one.
    energy: f64,
    /// What a wrong reduced engine, and a wrong literal one, do to their answers.
    spoil: [fn(&mut Trial); 2],
}

impl Claim for ReductionAlgebra {
    const ABOUT: About = About {
        id: "reduction-algebra",
        source: "this project",
        kind: Kind::Numerical,
        statement: "Given the sum E of squared noise and the triangular factors of one literal sample, the \
                    reduced engine returns that sample's norm, distance from θ* and risk. On Q_n the \
                    points that were seen add E to m·excess. The literal engine, which takes \
                    short cuts, agrees with the plain sampler on the same random numbers.",
        hypotheses: "The tail is positive, and has more dimensions than there are distinct points.",
    };
    const USES: &[&str] = &["rotation"];
    const CASES: u32 = 256;
    type Case = (Model, Law);
    type Subject = Subject;
    const SUBJECT: Subject = Subject {
        root: |upper| upper.transpose().qr().r(),
        model: Model::clone,
        energy: 1.0,
        spoil: [|_| (); 2],
    };

    fn cases() -> impl Strategy<Value = (Model, Law)> {
        let models = small_models(1..=8, any_rates(), |head, support| head + support + 1);
        // More head axes, of which some have no variance, and sometimes no noise.
        let more = prop_oneof![Just(Vec::new()), vec((grid(0..=8, 8), grid(-4..=4, 4)), 1..=12)];
        let models =
            (models, more, prop::bool::weighted(0.1)).prop_map(|(model, more, noiseless)| {
                let (head, theta): (Vec<_>, Vec<_>) = more.into_iter().unzip();
                let parameters = Parameters {
                    dim: Some(model.spectrum().dim() + head.len() as u64),
                    head: [&head, model.spectrum().head()].concat(),
                    theta: Some([&theta, model.theta()].concat()),
                    noise_variance: if noiseless { 0.0 } else { model.noise_variance() },
                    ..model.parameters()
                };
                built(&parameters, model.n())
            });
        (models, select(&LAWS[..]))
    }

    fn describe((model, law): &(Model, Law)) -> String {
        format!("{law:?}_n, {}", describe(model))
    }

    fn check(subject: &Subject, (model, law): &(Model, Law), checker: &mut Checker) -> Check {
        let (literal, seed) = (Literal::new(model)?, checker.next_seed());
        let rng = &mut seed.stream();
        let (support, drawn) = match law {
            Law::D => (None, literal.sample_d(model.n() as usize, rng)),
            Law::P => (None, literal.sample_p(model.n() as usize, rng)),
            Law::Q => {
                let (support, sample) = literal.poissonized(rng);
                (Some(support), sample)
            }
        };
        let (truth, sample) = (literal.summarise(&drawn, None)?, drawn.compress().sample);
        let singular =
            || CheckFailure::Broken("the flat part cannot interpolate the sample".into());
        let reduction = Reduction::new(&(subject.model)(model)).ok_or_else(singular)?;

        let Split { mut active, flat } = Split::of(&sample, model, reduction.axes());
        let mut noise = active.column_mut(reduction.axes().len());
        let noise_energy = noise.norm_squared();
        if noise_energy == 0.0 {
            // The engine takes only a direction from this column.
            noise.fill(1.0);
        }
        let (mut r, mut v, mut condition) = (DMatrix::zeros(0, 0), DMatrix::zeros(0, 0), 1.0);
        if !sample.is_empty() {
            // With Wᵀ = Q′T, the inverse Qᵀ(WWᵀ)⁻¹Q of the Wishart matrix is the Gram matrix of T⁻ᵀQ.
            let (qr, triangle) = (active.qr(), flat.qr().r());
            let inverse = inverse_of_upper(&triangle).ok_or_else(singular)?;
            let upper = inverse_of_upper(&inverse.tr_mul(&qr.q()).qr().r()).ok_or_else(singular)?;
            (r, v, condition) = (qr.r(), (subject.root)(upper), triangle.norm() * inverse.norm());
        }
        let entry = |factor, row, column| match factor {
            Factor::R => r[(row, column)],
            Factor::V => v[(row, column)],
        };
        let fit = reduction.fit(sample.len() as u64, subject.energy * noise_energy, entry);
        let mut fit = Trial {
            norm: fit.norm,
            distance: fit.distance,
            excess_risk: fit.gaussian_excess,
            ..truth
        };
        subject.spoil[0](&mut fit);

        let tolerance =
            ROUNDING * condition * (model.spectrum().norm() / model.spectrum().tail()).sqrt();
        // Each quantity is compared in a unit of the model's own, whatever its scale.
        let length = truth.norm.max(model.theta_norm()).max(f64::MIN_POSITIVE);
        let signal = model.theta_norm().powi(2) * model.spectrum().norm();
        let risk = (model.noise_variance() + signal).max(f64::MIN_POSITIVE);
        let plain = literal.summarise(&drawn, support.as_ref())?;
        let mut engine = Simulator::literal(model, *law)?.trial(&mut seed.stream())?;
        subject.spoil[1](&mut engine);
        let counts = [engine, plain].map(|trial| (trial.draws, trial.distinct));
        checker.never(LITERAL_COUNTS, usize::from(counts[0] != counts[1]))?;
        let mut close = |what, value: f64, expected: f64, unit| {
            checker.close(what, value / unit, expected / unit, tolerance)
        };
        close(NORM, fit.norm, truth.norm, length)?;
        close(DISTANCE, fit.distance, truth.distance, length)?;
        close(RISK, fit.excess_risk, truth.excess_risk, risk)?;
        if *law == Law::Q && !sample.is_empty() {
            let seen = literal.summarise(&drawn, Some(sample.points()))?.excess_risk;
            close(SEEN, seen * sample.len() as f64, subject.energy * noise_energy, risk)?;
        }
        close(LITERAL_NORM, engine.norm, plain.norm, length)?;
        close(LITERAL_RISK, engine.excess_risk, plain.excess_risk, risk)
    }

    fn twins() -> Vec<Twin<Self>> {
        let head_only = |model: &Model| {
            let head = &model.theta()[..model.spectrum().head().len()];
            built(
                &Parameters { theta: Some([head, &[0.0]].concat()), ..model.parameters() },
                model.n(),
            )
        };
        let reduced =
            |name, spoil| Twin::new(name, Subject { spoil: [spoil, |_| ()], ..Self::SUBJECT });
        let literal =
            |name, spoil| Twin::new(name, Subject { spoil: [|_| (), spoil], ..Self::SUBJECT });
        vec![
            Twin::new("a transposed V", Subject { root: |upper| upper, ..Self::SUBJECT })
                .rejected_by([NORM, DISTANCE, RISK]),
            Twin::new(
                "the tail's part of θ* dropped",
                Subject { model: head_only, ..Self::SUBJECT },
            )
            .rejected_by([RISK]),
            Twin::new("E too large by 0.01%", Subject { energy: 1.0001, ..Self::SUBJECT })
                .rejected_by([RISK, SEEN]),
            reduced("a norm off by 1e-7", |it| it.norm *= 1.000_000_1).rejected_by([NORM]),
            reduced("a distance off by 1e-7", |it| it.distance *= 1.000_000_1)
                .rejected_by([DISTANCE]),
            reduced("a risk off by 1e-7", |it| it.excess_risk *= 1.000_000_1).rejected_by([RISK]),
            literal("a literal norm off by 1e-7", |it| it.norm *= 1.000_000_1)
                .rejected_by([LITERAL_NORM]),
            literal("a literal risk off by 1e-7", |it| it.excess_risk *= 1.000_000_1)
                .rejected_by([LITERAL_RISK]),
            literal("t in place of #C", |it| it.distinct = it.draws).rejected_by([LITERAL_COUNTS]),
            literal("#C in place of t", |it| it.draws = it.distinct).rejected_by([LITERAL_COUNTS]),
        ]
    }
}

impl OnModel for ReductionAlgebra {
    fn admit(model: &Model) -> Admission {
        reducible(model)?;
        literal(model)
    }

    fn cases_on(model: Model) -> impl Strategy<Value = (Model, Law)> {
        (Just(model), select(&LAWS[..]))
    }
}

/// Whether the reduction covers every sample of every law.
pub(super) fn reducible(model: &Model) -> Admission {
    let (spectrum, support) = (model.spectrum(), model.support_size());
    require(spectrum.tail() > 0.0, "a positive tail", "the tail is 0")?;
    let found = format_args!("d − K is {} and bn is {support}", spectrum.tail_dim());
    require(spectrum.tail_dim() > support, "d − K > bn", found)
}

fn inverse_of_upper(upper: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    upper.solve_upper_triangular(&DMatrix::identity(upper.nrows(), upper.nrows()))
}

/// A sample with its coordinates whitened and split.
struct Split {
    /// [Z, ξ], one example a row.
    active: DMatrix<f64>,
    /// Wᵀ, one example a column: the tail, less its part along θ*.
    flat: DMatrix<f64>,
}

impl Split {
    fn of(sample: &Sample, model: &Model, axes: &[usize]) -> Self {
        let (head, tail_dim) = (model.spectrum().head(), model.spectrum().tail_dim() as usize);
        let tail = sample.points().rows(head.len(), tail_dim) / model.spectrum().tail().sqrt();
        // θ* is spread evenly over the tail.
        let direction = DVector::repeat(tail_dim, 1.0).normalize();
        let along = tail.tr_mul(&direction);
        let entry = |example: usize, column: usize| match axes.get(column) {
            // The engine multiplies such a column by 0.
            Some(&axis) if head.get(axis) == Some(&0.0) => 0.0,
            Some(&axis) if axis < head.len() => sample.point(example)[axis] / head[axis].sqrt(),
            Some(_) => along[example],
            None => sample.labels()[example] - model.regression(sample.point(example)),
        };
        let active = DMatrix::from_fn(sample.len(), axes.len() + 1, entry);
        Self { active, flat: tail - direction * along.transpose() }
    }
}
