//! The bins of sample sizes that share one model.

use std::ops::RangeInclusive;

/// The sample sizes s², …, (s+1)²−1.
///
/// ```
/// use leastnorm::model::Bin;
///
/// assert_eq!(Bin::of(10), Bin { s: 3 });
/// assert_eq!(Bin::of(10).sizes(), 9..=15);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bin {
    /// ⌊√n⌋ for each n of the bin.
    pub s: u32,
}

impl Bin {
    /// The bin that holds `n`.
    pub fn of(n: u64) -> Self {
        Self { s: n.isqrt() as u32 }
    }

    /// s² + s.
    pub fn centre(self) -> u64 {
        let s = u64::from(self.s);
        s * s + s
    }

    /// All 2s + 1 sizes.
    pub fn sizes(self) -> RangeInclusive<u64> {
        self.centre() - u64::from(self.s)..=self.centre() + u64::from(self.s)
    }
}
