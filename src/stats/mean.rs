//! A test for the mean of a bounded variable, by Hoeffding's inequality.

use std::ops::RangeInclusive;

use super::{ErrorRates, Test};

/// Tests whether independent draws from `range` have a mean in `expected`. The statistic is the
/// distance of their average from `expected`, or NaN if a draw leaves `range`.
pub fn bounded_mean(
    draws: &[f64],
    range: RangeInclusive<f64>,
    expected: RangeInclusive<f64>,
    level: f64,
) -> Test {
    let size = draws.len() as f64;
    let bounded = |draw: &f64| if range.contains(draw) { *draw } else { f64::NAN };
    let average = draws.iter().map(bounded).sum::<f64>() / size;
    let outside = (expected.start() - average).max(average - expected.end());
    Test {
        statistic: if outside < 0.0 { 0.0 } else { outside },
        threshold: (range.end() - range.start()) * ((2.0 / level).ln() / (2.0 * size)).sqrt(),
    }
}

/// The draws with which [`bounded_mean`] detects a mean that is off by `gap`.
pub fn bounded_mean_draws(range: RangeInclusive<f64>, gap: f64, rates: ErrorRates) -> u64 {
    rates.draws(gap / (range.end() - range.start()), 2.0)
}
