//! Appendix A: the effective ranks of Theorem 1's spectra.

use proptest::prelude::*;

use crate::claims::support::models::{decades, grid, short};
use crate::claims::support::noted::{note, over};
use crate::harness::{About, Check, CheckFailure, Checker, Claim, Kind, Twin};
use crate::model::Spectrum;

/// The closed forms for r_k, R_k and k* agree with their definitions.
pub struct EffectiveRanks;

#[derive(Clone, Copy, Debug)]
pub struct Case {
    head: u64,
    tail_dim: u64,
    lambda: f64,
    /// α/λ.
    ratio: f64,
    /// Where b′n lies between r₀ and d − K.
    position: f64,
}

pub struct Subject {
    /// k*, given K.
    critical: fn(u64) -> u64,
    index: fn(&Spectrum, f64) -> Option<u64>,
    /// What a wrong program does to r_k, and to R_k.
    spoil: [fn(f64) -> f64; 2],
}

impl Claim for EffectiveRanks {
    const ABOUT: About = About {
        id: "effective-ranks",
        source: "App. A",
        kind: Kind::Numerical,
        statement: "For k < K, r_k = K−k + (d−K)α/λ and R_k = ((K−k)λ + (d−K)α)² / ((K−k)λ² + \
                    (d−K)α²). For K ≤ k < d both are d−k. And k* = K.",
        hypotheses: "Σ has K eigenvalues λ and d−K eigenvalues α < λ. For k*, r₀ < b′n ≤ d−K.",
    };
    const CASES: u32 = 512;
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject =
        Subject { critical: |head| head, index: Spectrum::critical_index, spoil: [|rank| rank; 2] };

    fn cases() -> impl Strategy<Value = Case> {
        let tail_dim = prop_oneof![1..=3u64, 4..=200u64, decades(3, 18).prop_map(|dim| dim as u64)];
        let ratio = prop_oneof![grid(1..=99, 100), decades(-27, -1)];
        (1..=5u64, tail_dim, decades(-3, 0), ratio, grid(1..=9, 10)).prop_map(
            |(head, tail_dim, lambda, ratio, position)| Case {
                head,
                tail_dim,
                lambda,
                ratio,
                position,
            },
        )
    }

    fn describe(&Case { head, tail_dim, lambda, ratio, position }: &Case) -> String {
        format!(
            "K = {head}, d − K = {tail_dim}, λ = {}, α/λ = {}, b′n at {position} of its range",
            short(lambda),
            short(ratio)
        )
    }

    fn check(subject: &Subject, case: &Case, checker: &mut Checker) -> Check {
        let Case { head, lambda, ratio, .. } = *case;
        let (dim, flat) = (head + case.tail_dim, case.tail_dim as f64);
        let alpha = ratio * lambda;
        let mut eigenvalues = vec![lambda; head as usize];
        let mut spectra = vec![Spectrum::new(eigenvalues.clone(), alpha, dim)?];
        if dim < 1000 {
            // The same matrix with every eigenvalue written out, smallest first.
            eigenvalues.resize(dim as usize, alpha);
            eigenvalues.reverse();
            spectra.push(Spectrum::new(eigenvalues, 0.0, dim)?);
        }
        for spectrum in spectra {
            note("first eigenvalues", spectrum.head()[0]);
            for k in (0..=head + 1).chain([dim / 2, dim - 1]).filter(|&k| k < dim) {
                let ranks =
                    spectrum.effective_ranks(k).ok_or(CheckFailure::Broken(format!("no r_{k}")))?;
                let left = head.saturating_sub(k) as f64;
                let spiked = (left * lambda + flat * alpha).powi(2)
                    / (left * lambda.powi(2) + flat * alpha.powi(2));
                let [small, large] = if k < head {
                    [left + flat * alpha / lambda, spiked]
                } else {
                    [(dim - k) as f64; 2]
                };
                checker.detail(format_args!("k = {k}"));
                checker.close("r_k", subject.spoil[0](ranks.small), small, 1e-12)?;
                checker.close("R_k", subject.spoil[1](ranks.large), large, 1e-12)?;
            }
            let first = head as f64 + flat * ratio;
            // Unless r₀ is below d − K by more than rounding, no b′n lies between them.
            if over(first, (1.0 - 1e-9) * flat) {
                continue;
            }
            checker.tally("spectra with a critical index");
            for threshold in [first + case.position * (flat - first), flat] {
                let found =
                    (subject.index)(&spectrum, threshold).map_or(f64::INFINITY, |k| k as f64);
                checker.detail(format_args!("b′n = {threshold}"));
                checker.close("k*", found, (subject.critical)(head) as f64, 0.0)?;
            }
        }
        Ok(())
    }

    fn twins() -> Vec<Twin<Self>> {
        let [exact, rounded]: [fn(f64) -> f64; 2] = [|rank| rank, |rank| rank * (1.0 + 1e-11)];
        let strict = |spectrum: &Spectrum, least: f64| spectrum.critical_index(least.next_up());
        vec![
            Twin::new("k* with > for ≥", Subject { index: strict, ..Self::SUBJECT })
                .rejected_by(["k*"]),
            Twin::new("r_k off by 1e-11", Subject { spoil: [rounded, exact], ..Self::SUBJECT })
                .rejected_by(["r_k"]),
            Twin::new("R_k off by 1e-11", Subject { spoil: [exact, rounded], ..Self::SUBJECT })
                .rejected_by(["R_k"]),
            Twin::new("E9: k* = K + 1", Subject { critical: |head| head + 1, ..Self::SUBJECT })
                .rejected_by(["k*"]),
        ]
    }
}
