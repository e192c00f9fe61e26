//! Binary fractions of any length. Sums and products of them are exact, at any magnitude.

use std::ops::{AddAssign, Mul};

use num_bigint::{BigInt, Sign};
use num_traits::float::FloatCore;

/// mantissa × 2^exponent.
#[derive(Clone, Default)]
pub struct Dyadic {
    pub mantissa: BigInt,
    pub exponent: i64,
}

impl Dyadic {
    pub fn new(mantissa: impl Into<BigInt>, exponent: i64) -> Self {
        Self { mantissa: mantissa.into(), exponent }
    }

    /// The exact dot product of two finite vectors.
    pub fn dot(a: &[f64], b: &[f64]) -> Self {
        let terms = || {
            let pairs = a.iter().zip(b).filter(|(a, b)| **a != 0.0 && **b != 0.0);
            pairs
                .map(|(&a, &b)| (decode(a), decode(b)))
                .map(|(a, b)| (i128::from(a.0) * i128::from(b.0), a.1 + b.1))
        };
        let widen =
            |(least, most): (i64, i64), (_, exponent)| (least.min(exponent), most.max(exponent));
        let (least, most) = terms().fold((i16::MAX.into(), i16::MIN.into()), widen);
        // Products with nearly one exponent add up as plain integers, until those are nearly full.
        const NEAR: i64 = 8;
        let mut sums = vec![0i128; ((most - least) / NEAR + 1).max(0) as usize];
        let mut total = Self::default();
        for (product, exponent) in terms() {
            let (sum, shift) =
                (&mut sums[((exponent - least) / NEAR) as usize], (exponent - least) % NEAR);
            *sum += product << shift;
            if sum.abs() > i128::MAX / 2 {
                total += Self::new(std::mem::take(sum), exponent - shift);
            }
        }
        (0..).zip(sums).for_each(|(at, sum)| total += Self::new(sum, least + NEAR * at));
        total
    }

    /// The least k with |self| < 2^k, or `None` for zero.
    pub fn magnitude(&self) -> Option<i64> {
        (self.mantissa.sign() != Sign::NoSign).then(|| self.mantissa.bits() as i64 + self.exponent)
    }

    /// ⌊self / 2^unit⌋.
    pub fn in_units_of(&self, unit: i64) -> BigInt {
        match self.exponent - unit {
            shift if shift >= 0 => &self.mantissa << shift,
            shift => &self.mantissa >> -shift,
        }
    }

    /// The nearest `f64` to self × 2^shift.
    pub fn to_f64(&self, shift: i64) -> f64 {
        /// More than 53, so that the conversion from an integer does the rounding.
        const LEADING_BITS: i64 = 100;
        let Some(magnitude) = self.magnitude() else { return 0.0 };
        let unit = magnitude - LEADING_BITS;
        let leading = i128::try_from(self.in_units_of(unit)).expect("it has 100 bits");
        let power = (unit + shift).clamp(i32::MIN.into(), i32::MAX.into());
        // Adding zero turns an underflow to −0.0 into 0.0.
        libm::scalbn(leading as f64, power as i32) + 0.0
    }
}

/// The mantissa and the exponent of a finite number.
pub fn decode(value: f64) -> (i64, i64) {
    let (mantissa, exponent, sign) = value.integer_decode();
    (i64::from(sign) * mantissa as i64, exponent.into())
}

impl From<f64> for Dyadic {
    fn from(value: f64) -> Self {
        Self::new(decode(value).0, decode(value).1)
    }
}

/// The largest [`Dyadic::magnitude`] in a vector.
pub fn magnitude(vector: &[Dyadic]) -> Option<i64> {
    vector.iter().filter_map(Dyadic::magnitude).max()
}

impl AddAssign for Dyadic {
    fn add_assign(&mut self, mut other: Self) {
        if other.mantissa.sign() == Sign::NoSign {
            return;
        }
        if self.mantissa.sign() == Sign::NoSign {
            *self = other;
            return;
        }
        if other.exponent < self.exponent {
            std::mem::swap(self, &mut other);
        }
        self.mantissa += other.mantissa << (other.exponent - self.exponent);
    }
}

impl Mul for &Dyadic {
    type Output = Dyadic;

    fn mul(self, other: Self) -> Dyadic {
        Dyadic::new(&self.mantissa * &other.mantissa, self.exponent + other.exponent)
    }
}

impl std::iter::Sum for Dyadic {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        let mut sum = Self::default();
        terms.for_each(|term| sum += term);
        sum
    }
}
