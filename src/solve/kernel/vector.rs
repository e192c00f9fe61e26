//! Small operations on vectors and on their magnitudes.

use std::ops::RangeInclusive;

use super::simd::{self, with_simd};

/// Magnitudes for which nothing in a factorisation can overflow, or underflow enough to matter.
/// Derived: a solve forms products of up to four of them, and of two condition numbers.
pub const MODERATE: RangeInclusive<f64> = 1e-60..=1e60;

/// `vec![0.0; length]`, which for a short vector takes the allocator's slow path.
pub fn zeros(length: usize) -> Vec<f64> {
    static ZEROS: [f64; 128] = [0.0; 128];
    ZEROS.get(..length).map_or_else(|| vec![0.0; length], <[f64]>::to_vec)
}

/// Below this length, entering a SIMD kernel costs more than it saves. Measured.
pub const SHORT: usize = 8;

#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    if a.len() <= SHORT {
        return a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b);
    }
    with_simd!(simd => simd::dot(simd, a, b))
}

/// The Euclidean norm of a vector whose squares neither overflow nor all underflow.
#[inline]
pub fn norm(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

/// The Euclidean norm of any vector.
pub fn safe_norm(vector: &[f64]) -> f64 {
    let plain = norm(vector);
    if MODERATE.contains(&plain) || !vector.iter().all(|entry| entry.is_finite()) {
        return plain;
    }
    let unit = peak(vector).max(f64::MIN_POSITIVE);
    unit * vector.iter().map(|entry| (entry / unit).powi(2)).sum::<f64>().sqrt()
}

/// `f64::max` without its care for NaN, which keeps a loop from being vectorised.
#[inline(always)]
pub fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The largest magnitude in a finite vector.
#[inline(always)]
pub fn peak(vector: &[f64]) -> f64 {
    // The bits of magnitudes order as they do, and integers let the compiler vectorise.
    with_simd!(_simd => f64::from_bits(vector.iter().map(|it| it.abs().to_bits()).fold(0, u64::max)))
}

/// ⌊log₂|x|⌋ of a finite x, or `None` for zero.
pub fn exponent(x: f64) -> Option<i32> {
    (x != 0.0).then(|| libm::ilogb(x))
}

/// The least and the greatest of some magnitudes, leaving out zeros.
#[derive(Clone, Copy)]
pub struct Extremes {
    pub least: f64,
    pub greatest: f64,
}

impl Extremes {
    #[inline]
    pub fn of(magnitudes: &[f64]) -> Self {
        let mut extremes = Self { least: f64::INFINITY, greatest: 0.0 };
        for &magnitude in magnitudes {
            if magnitude != 0.0 && magnitude < extremes.least {
                extremes.least = magnitude;
            }
            extremes.greatest = larger(magnitude, extremes.greatest);
        }
        extremes
    }

    pub fn ratio(self) -> f64 {
        self.greatest / self.least
    }

    pub fn are_moderate(self) -> bool {
        MODERATE.contains(&self.least) && MODERATE.contains(&self.greatest)
    }
}

/// The norm of the entrywise product.
#[inline]
pub fn weighted_norm(vector: &[f64], weights: &[f64]) -> f64 {
    vector.iter().zip(weights).map(|(entry, weight)| (entry * weight).powi(2)).sum::<f64>().sqrt()
}

pub fn negated(vector: &[f64]) -> Vec<f64> {
    vector.iter().map(|entry| -entry).collect()
}

pub fn multiply_each(vector: &mut [f64], factors: &[f64]) {
    vector.iter_mut().zip(factors).for_each(|(entry, factor)| *entry *= factor);
}

pub fn rescale(vector: &mut [f64], factor: f64) {
    vector.iter_mut().for_each(|entry| *entry *= factor);
}

/// `sum += weight * vector`.
#[inline(always)]
pub fn add_multiple(weight: f64, vector: &[f64], sum: &mut [f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, entry)| *sum += weight * entry);
}

pub fn gather<T: Copy>(values: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| values[index]).collect()
}

/// A vector of `length` zeros, with `values` at `indices`.
pub fn scatter(values: &[f64], indices: &[usize], length: usize) -> Vec<f64> {
    let mut spread = zeros(length);
    indices.iter().zip(values).for_each(|(&index, &value)| spread[index] = value);
    spread
}

/// A fixed sequence that looks random, so that no pattern in the data is orthogonal to it. The
/// products alone would leave relations with small whole coefficients, which the shifts break.
pub fn irregular(index: usize) -> u64 {
    /// 2⁶⁴ over the golden ratio: odd, with no short period in its bits.
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |bits: u64| (bits ^ (bits >> 32)).wrapping_mul(MULTIPLIER);
    mix(mix(mix(index as u64 + 1)))
}

/// [`irregular`] as a number between −1 and 1.
pub fn irregular_number(index: usize) -> f64 {
    irregular(index) as i64 as f64 / i64::MAX as f64
}

pub fn irregular_vector(length: usize) -> Vec<f64> {
    (0..length).map(irregular_number).collect()
}

/// Steps of power iteration in an estimate. Measured: three come within a factor of 2.
pub const POWER_STEPS: usize = 3;
