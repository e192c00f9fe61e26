//! The random operations that the samplers are built from, which a replay takes for granted.

use std::f64::consts::LN_2;

use proptest::prelude::*;
use statrs::distribution::{Binomial, ContinuousCDF, Discrete, DiscreteCDF, Normal, Poisson};

use crate::claims::support::models::{decades, short};
use crate::claims::support::noted::note;
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::Rates;
use crate::replay::{Source, Weights};
use crate::seed::{Seed, Stream};

const LAW: Comparison = Comparison::known_law("a draw", 0.002);
const SUCCESSIVE: Comparison = Comparison::independence("two successive draws", 0.01);
/// The draws that are made in a row.
const RUN: usize = 256;
/// A run of normals, in calls both short and long.
const CALLS: [usize; 8] = [1, 1, 2, 2, 3, 7, 16, 224];

/// Each operation of [`Source`] has its law on a generator.
pub struct Primitives;

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Normal,
    /// Several at one call, as the points of a sample are drawn.
    Normals,
    Index {
        count: usize,
    },
    Poisson {
        mean: f64,
    },
    Binomial {
        trials: u64,
        probability: f64,
    },
    /// With the weights of Z, which is Poi(μ) given that it is not 0.
    Weighted {
        mu: f64,
    },
}

pub struct Subject {
    /// The operation that is run in place of the stated one.
    run: fn(Operation) -> Operation,
    /// What is done to a run of draws.
    spoil: fn(&mut [f64], &mut Stream),
}

impl Claim for Primitives {
    const ABOUT: About = About {
        id: "primitives",
        source: "this project",
        kind: Kind::Statistical,
        statement: "A uniform index, a Poisson variable, a binomial one, a weighted index and a standard \
                    normal each have their law, and successive draws are independent. A default run tests \
                    all five, at parameters that the samplers use.",
        hypotheses: "None.",
    };
    const CASES: u32 = 7;
    const PLAN: &[Comparison] = &[LAW, SUCCESSIVE];
    const SHRINK_STEPS: u32 = 16;
    type Case = Operation;
    type Subject = Subject;
    const SUBJECT: Subject = Subject { run: |operation| operation, spoil: |_, _| () };

    fn cases() -> impl Strategy<Value = Operation> {
        // The generators of the Poisson and the binomial law change their method near a mean of 10.
        let trials = prop_oneof![1..=20u64, 21..=1000u64];
        prop_oneof![
            1 => (1..=1000usize).prop_map(|count| Operation::Index { count }),
            3 => decades(-2, 3).prop_map(|mean| Operation::Poisson { mean }),
            3 => (trials, decades(-2, 1)).prop_map(|(trials, mu)| Operation::Binomial { trials, probability: -(-mu).exp_m1() }),
            1 => decades(-2, 1).prop_map(|mu| Operation::Weighted { mu }),
        ]
    }

    fn fixed_cases(_: Seed) -> Vec<Operation> {
        vec![
            Operation::Normal,
            Operation::Normals,
            Operation::Index { count: 6 },
            Operation::Poisson { mean: 2.0 * LN_2 },
            Operation::Binomial { trials: 2, probability: 0.5 },
            Operation::Weighted { mu: LN_2 },
        ]
    }

    fn describe(&operation: &Operation) -> String {
        match operation {
            Operation::Normal => "a standard normal".into(),
            Operation::Normals => "standard normals, several at a call".into(),
            Operation::Index { count } => format!("a uniform index below {count}"),
            Operation::Poisson { mean } => format!("Poi({})", short(mean)),
            Operation::Binomial { trials, probability } => {
                format!("Bin({trials}, {})", short(probability))
            }
            Operation::Weighted { mu } => {
                format!("an index with the weights of Z, at μ = {}", short(mu))
            }
        }
    }

    fn check(subject: &Subject, &operation: &Operation, checker: &mut Checker) -> Check {
        let (run, weights) = ((subject.run)(operation), (subject.run)(operation).weights()?);
        let at_least = |count: usize, rng: &mut Stream, draws: &mut Vec<f64>| {
            while draws.len() < count {
                let start = draws.len();
                run.append(&weights, draws, rng);
                (subject.spoil)(&mut draws[start..], rng);
            }
        };
        // Two of every three, so that a pair starts at even and at odd places.
        let pairs = checker.stream(checker.draws(SUCCESSIVE), |count, rng, pairs| {
            let mut draws = Vec::new();
            at_least(3 * count, rng, &mut draws);
            pairs.extend(
                draws.as_chunks().0.iter().map(|&[first, second, _]: &[f64; 3]| (first, second)),
            );
        })?;
        checker.independent(SUCCESSIVE, pairs)?;

        let cdf: Box<dyn Fn(u64) -> f64> = match operation {
            Operation::Normal | Operation::Normals => {
                let draws = checker.stream(checker.draws(LAW), at_least)?;
                return checker.known_law(LAW, draws, |x| Normal::standard().cdf(x));
            }
            Operation::Index { count } => {
                Box::new(move |k| ((k + 1) as f64 / count as f64).min(1.0))
            }
            Operation::Poisson { mean } => boxed(Poisson::new(mean)?),
            Operation::Binomial { trials, probability } => {
                boxed(Binomial::new(probability, trials)?)
            }
            Operation::Weighted { mu } => {
                let counts = Poisson::new(mu)?;
                Box::new(move |index| {
                    (1..=index + 1).map(|z| counts.pmf(z)).sum::<f64>() / -(-mu).exp_m1()
                })
            }
        };
        let counts = checker.stream(checker.draws(LAW), |count, rng, counts| {
            let mut draws = Vec::with_capacity(count + RUN);
            at_least(count, rng, &mut draws);
            counts.extend(draws.iter().map(|&draw| draw as u64));
        })?;
        checker.known_integer_law(LAW, counts, cdf)
    }

    fn twins() -> Vec<Twin<Self>> {
        let replaced = |name, run, case| {
            Twin::at(name, Subject { run, ..Self::SUBJECT }, case).rejected_by([LAW])
        };
        let spoiled = |name, spoil, case| Twin::at(name, Subject { spoil, ..Self::SUBJECT }, case);
        vec![
            // Each moves the CDF by 0.00203 to 0.0026.
            spoiled(
                "a normal with the mean 0.0051",
                |draws, _| draws.iter_mut().for_each(|draw| *draw += 0.0051),
                Operation::Normal,
            )
            .rejected_by([LAW]),
            spoiled(
                "an index that favours 0",
                |draws, _| draws[0] = 0.0,
                Operation::Index { count: 3 },
            )
            .rejected_by([LAW]),
            replaced(
                "the Poisson mean 0.1023 for 0.1",
                |_| Operation::Poisson { mean: 0.1023 },
                Operation::Poisson { mean: 0.1 },
            ),
            replaced(
                "the binomial probability 0.0121 for 0.01",
                |_| Operation::Binomial { trials: 1, probability: 0.0121 },
                Operation::Binomial { trials: 1, probability: 0.01 },
            ),
            replaced(
                "the weights of μ = 0.1042 for 0.1",
                |_| Operation::Weighted { mu: 0.1042 },
                Operation::Weighted { mu: 0.1 },
            ),
            // Half of the pairs that are tested can show it, which moves their joint CDF by 0.0104.
            spoiled(
                "a draw repeated one time in 12",
                |draws, rng| {
                    draws
                        .as_chunks_mut()
                        .0
                        .iter_mut()
                        .filter(|_| rng.index(12) == 0)
                        .for_each(|[first, second]| *second = *first);
                },
                Operation::Index { count: 2 },
            )
            .rejected_by([SUCCESSIVE]),
        ]
    }
}

impl Operation {
    fn weights(self) -> Check<Weights> {
        let mu = if let Self::Weighted { mu } = self { mu } else { 1.0 };
        Ok(Weights::new(&Vec::from_iter(
            Rates::new(1, mu)?.multiplicities().map(|(_, weight)| weight),
        ))?)
    }

    /// Appends a run of successive draws.
    fn append(self, weights: &Weights, draws: &mut Vec<f64>, rng: &mut Stream) {
        match self {
            Self::Normal => draws.extend((0..RUN).map(|_| rng.normal())),
            Self::Normals => CALLS.iter().for_each(|&count| {
                note("normals at a call", count as f64);
                rng.append_normals(count, draws);
            }),
            Self::Index { count } => draws.extend((0..RUN).map(|_| rng.index(count) as f64)),
            Self::Poisson { mean } => draws.extend((0..RUN).map(|_| rng.poisson(mean) as f64)),
            Self::Binomial { trials, probability } => {
                draws.extend((0..RUN).map(|_| rng.binomial(trials, probability) as f64))
            }
            Self::Weighted { .. } => draws.extend((0..RUN).map(|_| rng.weighted(weights) as f64)),
        }
    }
}

fn boxed(law: impl DiscreteCDF<u64, f64> + 'static) -> Box<dyn Fn(u64) -> f64> {
    Box::new(move |k| law.cdf(k))
}
