//! Strategies and reference computations that several steps of the argument share.

pub mod fits;
pub mod hypotheses;
pub mod memory;
pub mod models;
pub mod noted;
pub mod strays;

use crate::harness::Checker;
use crate::replay::Probes;

/// A run makes some fifty replays, so each gets a tenth of the usual probes.
pub fn probes(checker: &mut Checker) -> Probes {
    Probes { seed: checker.next_seed(), mass: 1e-3 }
}
