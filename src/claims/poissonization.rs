//! Lemma 3: a Poisson number of balls makes the bins independent.

use std::collections::BTreeMap;

use proptest::prelude::*;
use rand::RngExt;
use statrs::distribution::{Binomial, Discrete, DiscreteCDF, Poisson};

use super::support::models::{built, grid, pure_noise};
use crate::harness::{About, Check, Checker, Claim, Comparison, Kind, Twin};
use crate::model::Parameters;
use crate::seed::Stream;
use crate::simulate::Literal;

const GAP: f64 = 0.03;
const TOTAL: Comparison = Comparison::known_law("the number of balls", GAP);
const LAST_BIN: Comparison = Comparison::known_law("the count of one bin", GAP);
const OCCUPIED: Comparison = Comparison::known_law("the number of occupied bins", GAP);
const CELL: Comparison = Comparison::known_law("the joint cell of three bins", GAP);

/// A joint cell tells the counts 0, 1, 2 and "more" apart.
const CELL_LEVELS: u64 = 4;
/// Every sequence of up to this many throws is enumerated, if there are at most this many bins.
const ENUMERATED: u32 = 5;

/// Bin counts are independent Poisson variables.
pub struct Poissonization;

#[derive(Clone, Copy, Debug)]
pub struct Case {
    bins: u64,
    mean_balls: f64,
}

pub struct Subject {
    /// The count of each bin in one experiment.
    throw: fn(&Literal, &mut Stream) -> Vec<u64>,
    /// The mean of one bin.
    rate: fn(Case) -> f64,
}

impl Claim for Poissonization {
    const ABOUT: About = About {
        id: "poissonization",
        source: "Lemma 3",
        kind: Kind::Statistical,
        statement: "With t ~ Poi(n) balls in m bins, the counts are independent Poi(n/m). Up to 5 \
                    balls in up to 5 bins are enumerated, and the literal sampler of Q_n is tested.",
        hypotheses: "The balls are thrown independently and uniformly.",
    };
    const CASES: u32 = 16;
    const PLAN: &[Comparison] = &[TOTAL, LAST_BIN, OCCUPIED, CELL];
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject = Subject {
        throw: |literal, rng| counts(literal, literal.draw_count(rng), rng),
        rate: |case| case.mean_balls / case.bins as f64,
    };

    fn cases() -> impl Strategy<Value = Case> {
        let bins = prop_oneof![1 => Just(1), 3 => 2..=5u64, 2 => 6..=16u64];
        (bins, grid(1..=48, 4)).prop_map(|(bins, mean_balls)| Case { bins, mean_balls })
    }

    fn check(subject: &Subject, &case: &Case, checker: &mut Checker) -> Check {
        let (balls, bin) = (Poisson::new(case.mean_balls)?, Poisson::new((subject.rate)(case))?);
        if case.bins <= ENUMERATED.into() {
            checker.tally("also enumerated exactly");
            for (counts, probability) in enumerate(case.bins, balls) {
                let product: f64 = counts.iter().map(|&count| bin.pmf(count)).product();
                let what = format_args!("Pr[{counts:?}] over the product of its Poisson masses");
                checker.close(what, probability / product, 1.0, 1e-10)?;
            }
        }

        let model = built(&Parameters { b: case.bins, c: case.mean_balls, ..pure_noise(1) }, 1);
        let literal = Literal::new(&model)?;
        let throws = checker.replicate(TOTAL.draws(), |rng| Ok((subject.throw)(&literal, rng)))?;
        let feature = |of: fn(&Vec<u64>) -> u64| throws.iter().map(of);
        checker.known_integer_law(TOTAL, feature(|it| it.iter().sum()), |k| balls.cdf(k))?;
        checker.known_integer_law(LAST_BIN, feature(|it| it[it.len() - 1]), |k| bin.cdf(k))?;
        let occupied = Binomial::new(bin.sf(0), case.bins)?;
        let seen = feature(|it| it.iter().filter(|&&count| count > 0).count() as u64);
        checker.known_integer_law(OCCUPIED, seen, |k| occupied.cdf(k))?;

        let level_mass = |level| if level + 1 < CELL_LEVELS { bin.pmf(level) } else { bin.sf(level - 1) };
        let cell_mass = |cell| digits(cell, CELL_LEVELS, case.bins.min(3) as u32).map(level_mass).product::<f64>();
        let cells = feature(|it| {
            it.iter().take(3).fold(0, |cell, &count| cell * CELL_LEVELS + count.min(CELL_LEVELS - 1))
        });
        checker.known_integer_law(CELL, cells, |last| (0..=last).map(cell_mass).sum())
    }

    fn twins() -> Vec<Twin<Self>> {
        let thrown = |name, throw| Twin::at(name, Subject { throw, ..Self::SUBJECT }, WITNESS);
        let misprint = Subject { rate: |it| it.mean_balls / (it.bins + 1) as f64, ..Self::SUBJECT };
        vec![
            // The CDF gaps are 0.43 and 0.13 on the total, 0.61 on one bin and 0.40 on the cell.
            thrown("fixed t", |literal, rng| counts(literal, 4, rng)),
            thrown("overdispersed t", |literal, rng| counts(literal, rng.random_range(0..=8), rng)),
            thrown("uneven bins", |literal, rng| {
                let mut counts = (Self::SUBJECT.throw)(literal, rng);
                counts[0] += counts[3] - counts[3] / 4;
                counts[3] /= 4;
                counts
            }),
            thrown("bins in ascending order", |literal, rng| {
                let mut counts = (Self::SUBJECT.throw)(literal, rng);
                counts[..3].sort_unstable();
                counts
            }),
            Twin::at("the rate n/(m+1)", misprint, WITNESS),
        ]
    }
}

const WITNESS: Case = Case { bins: 4, mean_balls: 4.0 };

/// How often each point of a fresh support is drawn in `balls` draws from Q_n.
fn counts(literal: &Literal, balls: usize, rng: &mut Stream) -> Vec<u64> {
    let support = literal.support(rng);
    let sample = literal.sample_q(&support, balls, rng);
    support.iter().map(|bin| sample.points().iter().filter(|ball| *ball == bin).count() as u64).collect()
}

/// The probability of each vector of counts, summed over every sequence of throws.
fn enumerate(bins: u64, balls: Poisson) -> BTreeMap<Vec<u64>, f64> {
    let mut law = BTreeMap::new();
    for total in 0..=ENUMERATED {
        let sequences = bins.pow(total);
        for sequence in 0..sequences {
            let mut counts = vec![0; bins as usize];
            digits(sequence, bins, total).for_each(|bin| counts[bin as usize] += 1);
            *law.entry(counts).or_default() += balls.pmf(total.into()) / sequences as f64;
        }
    }
    law
}

fn digits(number: u64, base: u64, count: u32) -> impl Iterator<Item = u64> {
    (0..count).map(move |place| number / base.pow(place) % base)
}
