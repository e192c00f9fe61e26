//! Keyed random streams.
//!
//! Every replicate has a stream of its own, keyed by a seed and its index, so that results do not
//! depend on the number of threads or on the order of the work.
//!
//! ```
//! use leastnorm::seed::Seed;
//! use rand::RngExt;
//!
//! let draw = |seed: Seed| seed.stream().random::<u64>();
//! assert_eq!(draw(Seed(1).label("noise").index(7)), draw(Seed(1).label("noise").index(7)));
//! assert_ne!(draw(Seed(1).label("noise").index(7)), draw(Seed(1).label("noise").index(8)));
//! ```

use std::fmt;
use std::ops::Range;

use rand::SeedableRng;
use rayon::prelude::*;
use serde::Serialize;

/// The generator behind every draw. Unlike `StdRng`, its output is the same in every release.
pub type Stream = rand::rngs::Xoshiro256PlusPlus;

/// The key of a random stream, and of a tree of streams below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Seed(pub u64);

impl Seed {
    /// A seed from the operating system, below 2⁵³ so that every JSON reader keeps it exact.
    pub fn fresh() -> Self {
        Self(rand::random::<u64>() >> 11)
    }

    /// The seed below this one with the given name.
    // Inlined and unrolled for a constant label, this sends LLVM's loop vectoriser into a recursion
    // that takes exponential time, and a release build never ends.
    #[inline(never)]
    pub fn label(self, label: &str) -> Self {
        label.bytes().fold(self.index(label.len() as u64), |seed, byte| seed.index(byte.into()))
    }

    /// The seed below this one with the given number. Different numbers never share a seed.
    pub fn index(self, index: u64) -> Self {
        Self(scramble(scramble(self.0).wrapping_add(index)))
    }

    /// The stream that this seed keys.
    pub fn stream(self) -> Stream {
        #[cfg(test)]
        crate::harness::ledger::enter_stream(&Stream::seed_from_u64(self.0));
        Stream::seed_from_u64(self.0)
    }

    /// Runs `draw` once for each index, in parallel, each on its own stream, and keeps the order.
    ///
    /// # Errors
    /// The error of the lowest index that has one.
    pub fn replicate<T: Send, E: Send>(
        self,
        indices: Range<u64>,
        draw: impl Fn(&mut Stream) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        const BLOCKS: u64 = 64;
        let count = indices.end.saturating_sub(indices.start);
        let block = count.div_ceil(BLOCKS);
        let blocks: Vec<Result<Vec<T>, E>> = (0..BLOCKS.min(count))
            .into_par_iter()
            .map(|number| {
                let offsets = number * block..count.min((number + 1) * block);
                offsets.map(|at| draw(&mut self.index(indices.start + at).stream())).collect()
            })
            .collect();
        let mut all = Vec::with_capacity(count as usize);
        for block in blocks {
            all.extend(block?);
        }
        Ok(all)
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// One step of SplitMix64, which is a bijection. rand uses it for seeding, but does not export it.
fn scramble(state: u64) -> u64 {
    let mixed = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}
