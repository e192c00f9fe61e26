//! The check that Theorems 1 and 2 share: every bound is invalid, loose or not antimonotonic.
//!
//! A bound contradicts a theorem only if all three ways out are *shown* to be closed, so chance
//! cannot make a counterexample. Each way must also be the only one for some bound of the panel,
//! so a lack of power cannot make a pass.

use rand::RngExt;

use super::bounds::GeneratedBound;
use super::models::built;
use crate::harness::{Check, Checker, Comparison};
use crate::model::{Bin, Model};
use crate::simulate::{Law, Simulator, Trial};
use crate::stats::{Frequency, Side};

/// The names under which the ways out are counted.
pub const WAYS: [&str; 3] = ["invalid", "loose", "not antimonotonic"];

/// Shows, for each size and bound, that Pr[ε > c₂] on P_n is below ½.
/// Both theorems check two bins in a case.
pub const TIGHT: Comparison =
    Comparison::probability("ε above c₂ on P_n", Side::Below, 0.45).times(2);
/// Shows that too many of the sizes drawn from a bin are tight.
pub const SAMPLED: Comparison = Comparison::probability("tight sizes of a bin", Side::Above, 0.5);

/// The hypotheses on the bound that the theorem makes.
#[derive(Clone, Copy)]
pub struct Hypotheses {
    pub valid: bool,
    pub antimonotonic: bool,
}

impl Hypotheses {
    pub const BOTH: Self = Self { valid: true, antimonotonic: true };
}

/// Which sizes of the bin are tried.
#[derive(Clone, Copy, PartialEq)]
pub enum Sizes {
    Every,
    Sampled,
}

pub struct Theorem<'a> {
    pub hypotheses: Hypotheses,
    pub bounds: &'a [GeneratedBound],
    /// B′.
    pub antimonotonicity: f64,
    pub delta: f64,
    /// Shows that a probability on Q_n is below δ.
    pub rare: Comparison,
}

/// What was found for one bound.
struct Finding {
    /// Its violations on Q_n, and whether their probability is shown to be below δ.
    violations: Frequency,
    valid: bool,
    /// Its rises by B or more from #C(S) to t, and the same.
    rises: Frequency,
    antimonotonic: bool,
    /// The sizes that are shown to be tight, and whether they are few enough for the theorem.
    tight: Frequency,
    loose: bool,
}

impl Theorem<'_> {
    /// Checks the bin whose centre is the n of `model`.
    pub fn check(&self, model: &Model, sizes: Sizes, checker: &mut Checker) -> Check {
        let allowed =
            (3.0 * self.delta + model.wild_support_bound()) / model.rates().edge_mass_limit();
        let rates = model.rates();
        let exponent = rates.best_split().map_or(0.0, |kappa| rates.split_exponents(kappa)[0]);
        let large = exponent * model.n() as f64 >= (2.0 / self.delta).ln();
        checker
            .reached(large && model.spectrum().rank() >= model.support_size(), "the hypotheses")?;
        checker.reached(allowed < 1.0, "a conclusion that can fail")?;
        let findings = self.examine(model, sizes, allowed, checker)?;
        let mut needed = [false; 3];
        for (bound, found) in self.bounds.iter().zip(findings) {
            let covered = (found.valid || !self.hypotheses.valid)
                && (found.antimonotonic || !self.hypotheses.antimonotonic);
            let Frequency { hits, trials } = found.tight;
            checker.ensure(
                !covered || found.loose,
                format_args!(
                    "at n = {}, {hits} of {trials} sizes of the bin are tight, over the fraction \
                     {allowed:.3}, for {bound:?}",
                    model.n()
                ),
            )?;
            let taken = [found.violations.rate() > self.delta, found.loose, found.rises.hits > 0];
            let closed = [found.valid, !found.loose, found.antimonotonic];
            for way in (0..3).filter(|&way| taken[way]) {
                checker.tally(WAYS[way]);
                needed[way] |= (0..3).all(|other| other == way || closed[other]);
            }
        }
        WAYS.iter().zip(needed).try_for_each(|(way, needed)| checker.reached(needed, way))
    }

    fn examine(
        &self,
        model: &Model,
        sizes: Sizes,
        allowed: f64,
        checker: &mut Checker,
    ) -> Check<Vec<Finding>> {
        let count = self.bounds.len();
        let bounds: Vec<_> = self.bounds.iter().map(|bound| bound.on(model, self.delta)).collect();
        let strict = 1.01 * self.antimonotonicity;

        let draws = self.rare.draws_at(self.delta, 2 * count);
        let on_q = Simulator::new(model, Law::Q)?.trials(checker.next_seed(), 0..draws)?;
        let mut events: Vec<Frequency> = Vec::new();
        for bound in &bounds {
            let rises = |trial: &Trial| {
                let (before, after) = (bound(trial, trial.distinct), bound(trial, trial.draws));
                trial.draws <= 2 * trial.distinct && strict * before <= after
            };
            events.push(on_q.iter().map(|it| it.excess_risk > bound(it, it.draws)).collect());
            events.push(on_q.iter().map(rises).collect());
        }
        let rare = checker.shown_beyond(self.rare, &events, self.delta)?;

        let floor = model.noise_variance() * model.rates().risk_floor() / strict;
        let bin = Bin::of(model.n()).sizes();
        let tried: Vec<u64> = match sizes {
            Sizes::Every => bin.collect(),
            Sizes::Sampled => checker.replicate(SAMPLED.draws_at(allowed, count), |rng| {
                Ok(rng.random_range(bin.clone()))
            })?,
        };
        let draws = TIGHT.draws_at(0.5, tried.len() * count);
        let mut above: Vec<Frequency> = Vec::new();
        for &size in &tried {
            let simulator = Simulator::new(&built(&model.parameters(), size), Law::P)?;
            let on_p = simulator.trials(checker.next_seed(), 0..draws)?;
            for bound in &bounds {
                above.push(on_p.iter().map(|trial| bound(trial, size) > floor).collect());
            }
        }
        let shown_tight = checker.shown_beyond(TIGHT, &above, 0.5)?;
        let tight: Vec<Frequency> = (0..count)
            .map(|at| shown_tight.iter().skip(at).step_by(count).copied().collect())
            .collect();
        let too_many = match sizes {
            Sizes::Every => tight.iter().map(|sizes| sizes.rate() > allowed).collect(),
            Sizes::Sampled => checker.shown_beyond(SAMPLED, &tight, allowed)?,
        };

        let finding = |at: usize| Finding {
            violations: events[2 * at],
            valid: rare[2 * at],
            rises: events[2 * at + 1],
            antimonotonic: rare[2 * at + 1],
            tight: tight[at],
            loose: !too_many[at],
        };
        Ok((0..count).map(finding).collect())
    }
}
