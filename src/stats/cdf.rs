//! Tests on the largest distance between two distribution functions.

use super::{ErrorRates, Test};

/// From this size on, Wei and Dudley's two-sample bound has the constant 2; below it, e.
const SHARP_TWO_SAMPLE_SIZE: usize = 458;

/// Tests independent draws against a continuous `cdf`, by the DKW–Massart inequality.
pub fn known_law(draws: Vec<f64>, cdf: impl Fn(f64) -> f64, level: f64) -> Test {
    let at = |x| {
        let value = cdf(x);
        [value, value]
    };
    one_sample(draws, at, level)
}

/// Tests independent draws against the `cdf` of a law on 0, 1, 2, …
pub fn known_integer_law(draws: &[u64], cdf: impl Fn(u64) -> f64, level: f64) -> Test {
    let below_and_at = |x: f64| [(x as u64).checked_sub(1).map_or(0.0, &cdf), cdf(x as u64)];
    one_sample(draws.iter().map(|&draw| draw as f64).collect(), below_and_at, level)
}

/// The draws with which [`known_law`] and [`known_integer_law`] detect a CDF that is off by `gap`.
pub fn known_law_draws(gap: f64, rates: ErrorRates) -> u64 {
    rates.draws(gap, 2.0)
}

/// Tests whether two independent samples of one size have one law (Wei and Dudley,
/// arXiv:1107.5356). Ties only make it more conservative.
pub fn same_law(first: Vec<f64>, second: Vec<f64>, level: f64) -> Test {
    let size = first.len();
    let constant = if size < SHARP_TWO_SAMPLE_SIZE { std::f64::consts::E } else { 2.0 };
    let threshold = ((constant / level).ln() / size as f64).sqrt();
    let statistic = match (sorted(first), sorted(second)) {
        (Some(first), Some(second)) if second.len() == size => {
            largest_lead(&first, &second) as f64 / size as f64
        }
        _ => f64::NAN,
    };
    Test { statistic, threshold }
}

/// The draws on each side with which [`same_law`] detects CDFs that differ by `gap`.
pub fn same_law_draws(gap: f64, rates: ErrorRates) -> u64 {
    rates.draws(gap, 1.0).max(SHARP_TWO_SAMPLE_SIZE as u64)
}

fn one_sample(draws: Vec<f64>, below_and_at: impl Fn(f64) -> [f64; 2], level: f64) -> Test {
    let size = draws.len() as f64;
    let distance = |draws: Vec<f64>| {
        let mut seen = 0.0;
        let gaps = draws.chunk_by(|a, b| a == b).flat_map(|ties| {
            let [below, at] = below_and_at(ties[0]);
            let before = seen;
            seen += ties.len() as f64;
            [(before / size - below).abs(), (seen / size - at).abs()]
        });
        // In the total order a positive NaN is the largest value, so it survives.
        gaps.max_by(f64::total_cmp)
    };
    Test {
        statistic: sorted(draws).and_then(distance).unwrap_or(f64::NAN),
        threshold: ((2.0 / level).ln() / (2.0 * size)).sqrt(),
    }
}

/// The largest difference between the numbers of values up to any point.
fn largest_lead(first: &[f64], second: &[f64]) -> usize {
    let (mut i, mut j, mut largest) = (0, 0, 0);
    while i < first.len() && j < second.len() {
        let point = first[i].min(second[j]);
        i += first[i..].iter().take_while(|&&value| value == point).count();
        j += second[j..].iter().take_while(|&&value| value == point).count();
        largest = largest.max(i.abs_diff(j));
    }
    largest
}

fn sorted(mut draws: Vec<f64>) -> Option<Vec<f64>> {
    draws.sort_unstable_by(f64::total_cmp);
    (!draws.iter().any(|draw| draw.is_nan())).then_some(draws)
}
