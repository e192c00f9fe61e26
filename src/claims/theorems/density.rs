//! Section 2: bins, density and antimonotonicity.

use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;

use crate::audit::{Inputs, Ratio};
use crate::claims::support::noted::{note, over};
use crate::harness::{About, Check, Checker, Claim, Kind, Twin};
use crate::model::Bin;

const BINS: u32 = 40;
/// β is a whole number of these parts.
const PARTS: u64 = 20;
const SKIPPED: &str = "sizes that the bins skip or repeat";
const MISPLACED: &str = "sizes in another bin than ⌊√n⌋";
const SPARSE: &str = "sizes up to which the set has too few members";
const RATIO: &str = "the worst ratio";

/// The definitions of Section 2 fit together as the paper says.
pub struct Density;

#[derive(Clone, Debug)]
pub struct Case {
    beta_in_twentieths: u64,
    first_bin: u32,
    /// Where the members of a bin start, counted back from its end and cyclically.
    offset: u64,
    /// How much a bound falls from each n to the next.
    falls: Vec<u8>,
}

pub struct Subject {
    sizes: fn(u32) -> RangeInclusive<u64>,
    bin_of: fn(u64) -> u32,
    /// Whether a bin with this many members of this many sizes is filled to β.
    filled: fn(u64, u64, u64) -> bool,
    /// The change of a bound for a given fall.
    step: fn(u8) -> f64,
}

impl Claim for Density {
    const ABOUT: About = About {
        id: "density",
        source: "§2",
        kind: Kind::Exact,
        statement: "The bins partition ℕ by ⌊√n⌋. A set that is strongly β-dense beyond n₀ has at \
                    least β(N − n₀ − 2√N) members up to N, so it is β-dense. A bound that does \
                    not increase with n is 1-antimonotonic.",
        hypotheses: "For the count, n₀ is a square.",
    };
    const CASES: u32 = 256;
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject = Subject {
        sizes: |s| Bin { s }.sizes(),
        bin_of: |n| Bin::of(n).s,
        filled: |members, sizes, beta| members * PARTS >= beta * sizes,
        step: |fall| -f64::from(fall),
    };

    fn cases() -> impl Strategy<Value = Case> {
        (1..=PARTS, 1..=10u32, 0..=80u64, vec(0..=3u8, 2..=40)).prop_map(
            |(beta_in_twentieths, first_bin, offset, falls)| Case {
                beta_in_twentieths,
                first_bin,
                offset,
                falls,
            },
        )
    }

    fn describe(Case { beta_in_twentieths, first_bin, offset, falls }: &Case) -> String {
        format!(
            "β = {beta_in_twentieths}/{PARTS}, n₀ = {first_bin}², offset {offset}, a bound that falls by {falls:?}"
        )
    }

    fn check(subject: &Subject, case: &Case, checker: &mut Checker) -> Check {
        let (beta, start) = (case.beta_in_twentieths, u64::from(case.first_bin).pow(2));
        let (mut next, mut members) = (1, 0);
        let (mut skipped, mut misplaced, mut sparse) = (0, 0, 0);
        for s in 1..=BINS {
            let sizes = (subject.sizes)(s);
            let (last, width) = (*sizes.end(), sizes.clone().count() as u64);
            // The sparsest set that the definition allows.
            let fill =
                (0..width).find(|&fill| (subject.filled)(fill, width, beta)).unwrap_or(width);
            for n in sizes {
                skipped += usize::from(n != next);
                let root = u64::from(s);
                misplaced += usize::from((n.isqrt(), (subject.bin_of)(n)) != (root, s));
                members +=
                    u64::from(s >= case.first_bin && (last - n + case.offset) % width < fill);
                let due = beta * n.saturating_sub(start + 2 * root);
                sparse += usize::from(over(due as f64, (members * PARTS) as f64));
                next = n + 1;
            }
        }
        checker.never(SKIPPED, skipped)?;
        checker.never(MISPLACED, misplaced)?;
        checker.never(SPARSE, sparse)?;

        let bound = |at: Inputs| {
            note("sizes at which the bound is read", at.n);
            200.0
                + case.falls[..at.n as usize].iter().map(|&fall| (subject.step)(fall)).sum::<f64>()
        };
        let sizes: Vec<u64> = (1..=case.falls.len() as u64).collect();
        let fixed = Inputs { norm: 1.0, d: 1.0, n: 1.0, delta: 0.5 };
        checker.at_most(RATIO, Ratio::worst(&bound, fixed, &sizes).value, 1.0)
    }

    fn twins() -> Vec<Twin<Self>> {
        let printed = |s: u32| u64::from(s * (s - 1) / 2 + 1)..=u64::from(s * (s + 1) / 2);
        let open = |s: u32| u64::from(s * s)..=u64::from(s * s + 2 * s - 1);
        let closed = |s: u32| u64::from(s * s)..=u64::from((s + 1) * (s + 1));
        let half = |members, sizes, beta| 2 * members * PARTS >= beta * sizes;
        let early = |n| Bin::of(n + 1).s;
        vec![
            Twin::new(
                "a lookup that is one size early",
                Subject { bin_of: early, ..Self::SUBJECT },
            )
            .rejected_by([MISPLACED]),
            Twin::new("E10: the printed bins", Subject { sizes: printed, ..Self::SUBJECT })
                .rejected_by([MISPLACED]),
            Twin::new("bins without their last size", Subject { sizes: open, ..Self::SUBJECT })
                .rejected_by([SKIPPED]),
            Twin::new("bins that share their ends", Subject { sizes: closed, ..Self::SUBJECT })
                .rejected_by([SKIPPED]),
            Twin::new("bins filled to β/2", Subject { filled: half, ..Self::SUBJECT })
                .rejected_by([SPARSE]),
            Twin::new("a bound that rises", Subject { step: f64::from, ..Self::SUBJECT })
                .rejected_by([RATIO]),
        ]
    }
}
