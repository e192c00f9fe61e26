//! The eigenvalues of a diagonal covariance.

use super::error::{ModelError, magnitude};

/// Leading eigenvalues (the head) and one that fills the other dimensions (the tail).
///
/// The tail is stored once, so the dimension may be 10¹⁸. With no tail this is any diagonal matrix.
///
/// ```
/// use leastnorm::model::Spectrum;
///
/// let spectrum = Spectrum::new(vec![0.5], 0.25, 5)?;
/// assert_eq!(spectrum.trace(), 1.5);
/// assert_eq!(spectrum.effective_ranks(1).map(|ranks| ranks.small), Some(4.0));
/// # Ok::<(), leastnorm::model::ModelError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    head: Vec<f64>,
    tail: f64,
    dim: u64,
}

/// The two effective ranks of the eigenvalues after the k largest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EffectiveRanks {
    /// r_k = Σ_{i>k} λ_i / λ_{k+1}.
    pub small: f64,
    /// R_k = (Σ_{i>k} λ_i)² / Σ_{i>k} λ_i².
    pub large: f64,
}

impl Spectrum {
    /// The eigenvalues `head`, in any order, then `tail` until there are `dim`.
    ///
    /// # Errors
    /// If an eigenvalue is negative or out of range, or `dim` is 0 or shorter than the head.
    pub fn new(head: Vec<f64>, tail: f64, dim: u64) -> Result<Self, ModelError> {
        head.iter().try_for_each(|&value| magnitude("a head eigenvalue", value))?;
        if dim == 0 {
            return Err(ModelError::ZeroDimension);
        }
        magnitude("the tail eigenvalue", tail)?;
        if dim < head.len() as u64 {
            return Err(ModelError::HeadTooLong { head: head.len(), dim });
        }
        Ok(Self { head, tail, dim })
    }

    /// The K leading eigenvalues.
    pub fn head(&self) -> &[f64] {
        &self.head
    }

    /// The flat eigenvalue α.
    pub fn tail(&self) -> f64 {
        self.tail
    }

    /// The dimension d.
    pub fn dim(&self) -> u64 {
        self.dim
    }

    /// d − K.
    pub fn tail_dim(&self) -> u64 {
        self.dim - self.head.len() as u64
    }

    /// The number of positive eigenvalues.
    pub fn rank(&self) -> u64 {
        self.runs().map(|(_, count)| count).sum()
    }

    /// ‖Σ‖, the largest eigenvalue.
    pub fn norm(&self) -> f64 {
        self.runs().map(|(value, _)| value).fold(0.0, f64::max)
    }

    /// tr Σ.
    pub fn trace(&self) -> f64 {
        self.sum(|value| value)
    }

    /// The sum of `term` over the positive eigenvalues.
    pub(crate) fn sum(&self, term: impl Fn(f64) -> f64) -> f64 {
        self.runs().map(|(value, count)| count as f64 * term(value)).sum()
    }

    /// r_k and R_k, or `None` if no positive eigenvalue is left after the k largest.
    pub fn effective_ranks(&self, k: u64) -> Option<EffectiveRanks> {
        let rest = self.after(k);
        let &(next, _) = rest.first()?;
        let moment = |power| -> f64 {
            rest.iter().map(|&(value, count)| count as f64 * (value / next).powi(power)).sum()
        };
        Some(EffectiveRanks { small: moment(1), large: moment(1).powi(2) / moment(2) })
    }

    /// k* = min{k : r_k ≥ `threshold`}, if there is one.
    pub fn critical_index(&self, threshold: f64) -> Option<u64> {
        // Within a run of equal eigenvalues r_k falls, so only the start of a run can be first.
        let mut starts = self.after(0).into_iter().scan(0, |start, (_, count)| {
            *start += count;
            Some(*start - count)
        });
        starts.find(|&k| self.effective_ranks(k).is_some_and(|ranks| ranks.small >= threshold))
    }

    /// The positive eigenvalues after the k largest, descending, each with its multiplicity.
    pub(crate) fn after(&self, mut k: u64) -> Vec<(f64, u64)> {
        let mut runs: Vec<_> = self.runs().collect();
        runs.sort_by(|a, b| b.0.total_cmp(&a.0));
        runs.retain_mut(|(_, count)| {
            let skipped = k.min(*count);
            (k, *count) = (k - skipped, *count - skipped);
            *count > 0
        });
        runs
    }

    fn runs(&self) -> impl Iterator<Item = (f64, u64)> {
        let runs = self.head.iter().map(|&value| (value, 1)).chain([(self.tail, self.tail_dim())]);
        runs.filter(|&(value, count)| value > 0.0 && count > 0)
    }
}
