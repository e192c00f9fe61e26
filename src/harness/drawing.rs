//! How a check draws its replicates.
//!
//! Draws are made in blocks. Each block has its own stream, and the blocks depend on the count
//! alone, so the number of threads changes nothing.

use std::fmt::Debug;
use std::sync::atomic::Ordering;

use rayon::prelude::*;

use super::checker::broken;
use super::{Check, Checker, Comparison};
use crate::seed::Stream;
use crate::stats::{Draws, Frequency};

/// The blocks that run at one time. Only their draws are ever held twice.
const WAVE: u64 = 64;
const LARGEST_BLOCK: u64 = 4096;
/// The most memory that one batch of kept draws may take. A comparison holds two, and copies.
const MOST_BYTES: f64 = (1u64 << 30) as f64;
/// A sampler that adds nothing this many times in a row is taken never to add anything.
const BARREN_CALLS: u64 = 10_000_000;
/// The most draws that are not kept: some minutes for the cheapest sampler.
pub(super) const MOST_DRAWS: u64 = 100_000_000_000;

/// Decides how many of the draws that a check asks for are made.
pub(super) trait Dealer: Debug + Send + Sync {
    /// `make` makes at least so many draws, throws them away, and says how many they were.
    fn deal(&self, asked: u64, make: &dyn Fn(u64) -> Check<u64>) -> Check<u64>;
}

#[derive(Debug)]
pub(super) struct InFull;

impl Dealer for InFull {
    fn deal(&self, asked: u64, _: &dyn Fn(u64) -> Check<u64>) -> Check<u64> {
        Ok(asked)
    }
}

impl Checker {
    /// The draws that `planned` needs in this run, which may have changed its gap.
    pub fn draws(&self, planned: Comparison) -> u64 {
        planned.adjusted(self.controls.gap).draws()
    }

    /// The draws for all of `sharing`. If a twin declares none of them, that is 0.
    pub fn draws_for(&self, sharing: &[Comparison]) -> u64 {
        let needed = sharing.iter().filter(|planned| self.controls.scope.needs(planned.name));
        needed.map(|&planned| self.draws(planned)).max().unwrap_or(0)
    }

    /// The draws for each of `family` probabilities that are compared with `reference`.
    pub fn draws_at(&self, planned: Comparison, reference: f64, family: usize) -> u64 {
        planned.adjusted(self.controls.gap).draws_at(reference, family)
    }

    /// `count` independent draws for one comparison, which takes them in without keeping them.
    /// `append` must add at least as many as it is asked for.
    ///
    /// # Errors
    /// [`Broken`](super::CheckFailure::Broken) if they are over 10¹¹.
    ///
    /// # Panics
    /// When they are read, if `append` adds too few.
    pub fn stream<'a, T, F: Fn(usize, &mut Stream, &mut Vec<T>) + Sync + 'a>(
        &mut self,
        count: u64,
        append: F,
    ) -> Check<Draws<'a, T>> {
        let (seed, drawn) = (self.next_seed(), self.controls.drawn.clone());
        if count > MOST_DRAWS {
            return self.refuse(format!("{:.1e} draws are over the limit of 1e11", count as f64));
        }
        let count = self.controls.dealer.deal(count, &|few| {
            let mut batch = Vec::new();
            append(few as usize, &mut seed.stream(), &mut batch);
            Ok(std::hint::black_box(batch).len() as u64)
        })?;
        Ok(Draws::new(count, move |numbers, batch| {
            let size = numbers.end - numbers.start;
            append(size as usize, &mut seed.index(numbers.start).stream(), batch);
            assert!(batch.len() as u64 >= size, "a stream gave too few draws");
            batch.truncate(size as usize);
            drawn.fetch_add(size, Ordering::Relaxed);
        }))
    }

    /// `count` independent replicates, drawn in parallel, and independent of every other call.
    ///
    /// # Errors
    /// The first error of `draw`, or [`Broken`](super::CheckFailure::Broken) if the replicates would
    /// take over 1 GiB.
    pub fn replicate<T: Send>(
        &mut self,
        count: u64,
        draw: impl Fn(&mut Stream) -> Check<T> + Sync,
    ) -> Check<Vec<T>> {
        self.replicate_in(count, |(), rng| draw(rng))
    }

    /// As [`replicate`](Self::replicate), with memory that one replicate hands to the next so that
    /// it need not allocate. A replicate must not depend on what it finds there.
    ///
    /// # Errors
    /// As [`replicate`](Self::replicate).
    pub fn replicate_in<M: Default, T: Send>(
        &mut self,
        count: u64,
        draw: impl Fn(&mut M, &mut Stream) -> Check<T> + Sync,
    ) -> Check<Vec<T>> {
        self.pool(count, |memory, rng, pool| {
            pool.push(draw(memory, rng)?);
            Ok(())
        })
    }

    /// At least `count` values from replicates that each add any number of them, such as every
    /// point of a sample. If the claim is true, the values must be independent given their number.
    ///
    /// # Errors
    /// As [`replicate`](Self::replicate), or if ten million replicates in a row add nothing.
    pub fn pool<M: Default, T: Send>(
        &mut self,
        count: u64,
        draw: impl Fn(&mut M, &mut Stream, &mut Vec<T>) -> Check + Sync,
    ) -> Check<Vec<T>> {
        let seed = self.next_seed();
        let bytes = count as f64 * size_of::<T>().max(1) as f64;
        if bytes > MOST_BYTES {
            return self.refuse(format!(
                "{:.1e} draws would take {:.3} GiB, over the limit of 1 GiB",
                count as f64,
                bytes / MOST_BYTES
            ));
        }
        let make = |few| Ok(block(&mut seed.stream(), &draw, few)?.len() as u64);
        let count = self.controls.dealer.deal(count, &make)?;

        let blocks = count.div_ceil(LARGEST_BLOCK).max(WAVE).min(count);
        let fill = |number: u64| {
            let share = (number + 1) * count / blocks - number * count / blocks;
            let values = block(&mut seed.index(number).stream(), &draw, share);
            self.controls.drawn.fetch_add(share, Ordering::Relaxed);
            values
        };
        let mut all = Vec::with_capacity(count as usize);
        for first in (0..blocks).step_by(WAVE as usize) {
            let wave: Vec<_> =
                (first..blocks.min(first + WAVE)).into_par_iter().map(fill).collect();
            for values in wave {
                all.append(&mut values?);
            }
        }
        Ok(all)
    }

    /// How often `event` happens in at least `trials` independent trials, of which none is kept.
    ///
    /// # Errors
    /// The first error of `event`.
    pub fn count(
        &mut self,
        trials: u64,
        event: impl Fn(&mut Stream) -> Check<bool> + Sync,
    ) -> Check<Frequency> {
        let batch = trials.isqrt().max(1);
        let hits = self.replicate(trials.div_ceil(batch), |rng| {
            (0..batch).map(|_| event(rng).map(u64::from)).sum::<Check<u64>>()
        })?;
        Ok(Frequency { hits: hits.iter().sum(), trials: batch * hits.len() as u64 })
    }

    fn refuse<T>(&mut self, reason: String) -> Check<T> {
        broken(self.record.too_large.insert(reason).clone())
    }
}

fn block<M: Default, T>(
    rng: &mut Stream,
    draw: impl Fn(&mut M, &mut Stream, &mut Vec<T>) -> Check,
    count: u64,
) -> Check<Vec<T>> {
    let (mut memory, mut values, mut barren) = (M::default(), Vec::new(), 0);
    while (values.len() as u64) < count {
        let before = values.len();
        draw(&mut memory, rng, &mut values)?;
        barren = if values.len() == before { barren + 1 } else { 0 };
        if barren == BARREN_CALLS {
            return broken("the replicates give no values to pool");
        }
    }
    #[cfg(test)]
    super::ledger::enter_stream(rng);
    Ok(values)
}
