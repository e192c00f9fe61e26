//! Chooses between the two engines, draw by draw.

use std::iter::repeat_n;
use std::ops::Range;

use super::counts::{Level, LevelSampler};
use super::limits::{MAX_DESIGN_BYTES, SimulateError, design_bytes};
use super::reduced::Reduction;
use super::{Law, Literal, Trial};
use crate::model::Model;
use crate::seed::{Seed, Stream};

/// Draws [`Trial`]s of one law and model.
#[derive(Clone, Debug)]
pub struct Simulator {
    law: Law,
    reduced: Option<(LevelSampler, Reduction)>,
    /// An error here is raised only by a draw that needs the literal engine.
    literal: Result<Literal, SimulateError>,
    literal_bytes: f64,
}

impl Simulator {
    /// Uses the reduced engine for every draw with fewer distinct points than the tail has
    /// dimensions, and finishes any other draw literally.
    ///
    /// # Errors
    /// As [`literal`](Self::literal), if some draws would need it.
    pub fn new(model: &Model, law: Law) -> Result<Self, SimulateError> {
        let levels = LevelSampler::new(model, law);
        match Reduction::new(model) {
            Some(reduction) if reduction.covers(levels.most_distinct()) => Ok(Self {
                law,
                reduced: Some((levels, reduction)),
                literal: Literal::for_law(model, law),
                literal_bytes: 0.0,
            }),
            Some(reduction) if law == Law::Q => {
                Ok(Self { reduced: Some((levels, reduction)), ..Self::literal(model, law)? })
            }
            _ => Self::literal(model, law),
        }
    }

    /// Draws and fits every sample in full.
    ///
    /// # Errors
    /// If a trial would take over 4 GiB, or more precision than an `f64` has.
    pub fn literal(model: &Model, law: Law) -> Result<Self, SimulateError> {
        let literal = Ok(Literal::for_law(model, law)?);
        Ok(Self { law, reduced: None, literal, literal_bytes: design_bytes(model, law) })
    }

    /// The memory that the design of one trial can take: 0 if every trial is reduced.
    pub fn design_bytes(&self) -> f64 {
        self.literal_bytes
    }

    /// One trial.
    ///
    /// # Errors
    /// If the solver fails on a literal sample.
    pub fn trial(&self, rng: &mut Stream) -> Result<Trial, SimulateError> {
        let literal = || self.literal.as_ref().map_err(Clone::clone);
        let Some((levels, reduction)) = &self.reduced else {
            return Ok(literal()?.trial(self.law, rng)?);
        };
        let levels = levels.draw(rng);
        if reduction.covers(levels.iter().map(|level| level.points).sum()) {
            return Ok(reduction.trial(self.law, &levels, rng));
        }
        // Only Q_n gets here. It keeps the levels that it drew: drawing again would bias the law.
        let literal = literal()?;
        let support = literal.support(rng);
        let sample = literal.observe(&support, &picks(&levels), rng);
        Ok(literal.summarise(&sample, Some(&support))?)
    }

    /// The trials with the given indices, in parallel. Each depends on the seed and its index only.
    ///
    /// # Errors
    /// As [`trial`](Self::trial).
    pub fn trials(&self, seed: Seed, indices: Range<u64>) -> Result<Vec<Trial>, SimulateError> {
        let fitting = (MAX_DESIGN_BYTES / self.literal_bytes) as usize;
        let batch = if fitting < rayon::current_num_threads() { fitting } else { usize::MAX };
        let mut trials = Vec::new();
        for start in indices.clone().step_by(batch) {
            let end = indices.end.min(start.saturating_add(batch as u64));
            trials.append(&mut seed.replicate(start..end, |rng| self.trial(rng))?);
        }
        Ok(trials)
    }
}

/// Indices into a support, each as often as its level says. The support is in random order already.
fn picks(levels: &[Level]) -> Vec<usize> {
    let counts =
        levels.iter().flat_map(|level| repeat_n(level.multiplicity, level.points as usize));
    counts.enumerate().flat_map(|(point, count)| repeat_n(point, count as usize)).collect()
}
