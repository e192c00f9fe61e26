//! Merging rows that are equal or opposite, as in a sample drawn with replacement.
//!
//! If the distinct rows are independent, the least-norm solution fits each one's mean label
//! exactly, so the merged system has the same solution and needs no weights. The search is
//! quadratic in the rows, and reads X only to confirm a pair.

use crate::solve::kernel::simd::two_sum;
use crate::solve::kernel::{View, column};

/// Rows whose product is this close to a squared length are compared. Any value above the rounding
/// of the Gram matrix would do.
const PARALLEL: f64 = 1e-9;

/// The rows that repeat an earlier one, sorted by that one.
pub struct Repeats(Vec<Repeat>);

struct Repeat {
    row: usize,
    first: usize,
    sign: f64,
}

impl Repeats {
    /// The distinct non-zero rows of `x` and their repeats, unless that is every row or none.
    ///
    /// `gram` is the lower triangle of XXᵀ, as far as it has been formed, and the search goes no further.
    /// It only nominates pairs: they merge if their entries agree.
    pub fn find(x: View, gram: View) -> Option<(Vec<usize>, Self)> {
        let is_multiple = |row: usize, sign: f64, of: usize| {
            x.row(row).iter().zip(x.row(of).iter()).all(|(&a, &b)| a == sign * b)
        };
        let mut kept = Vec::from_iter(0..gram.nrows());
        kept.retain(|&i| gram[(i, i)] != 0.0 || !is_multiple(i, 0.0, i));
        let (mut repeats, mut position) = (Vec::new(), 0);
        while let Some(&first) = kept.get(position) {
            let (products, square) = (column(gram, first), gram[(first, first)]);
            let is_parallel = |product: f64| (product.abs() - square).abs() <= PARALLEL * square;
            // This scan has no early exit, so it is vectorised.
            if products[first + 1..].iter().fold(false, |any, &product| any | is_parallel(product))
            {
                let sign = |row: usize| products[row].signum();
                let is_repeat = |&mut row: &mut usize| {
                    is_parallel(products[row]) && is_multiple(row, sign(row), first)
                };
                let found = kept.extract_if(position + 1.., is_repeat);
                repeats.extend(found.map(|row| Repeat { row, first, sign: sign(row) }));
            }
            position += 1;
        }
        (1..gram.nrows()).contains(&kept.len()).then_some((kept, Self(repeats)))
    }

    /// Replaces the label of each group's first row by the group's mean.
    pub fn average(&self, labels: &mut [f64]) {
        for group in self.0.chunk_by(|a, b| a.first == b.first) {
            // Large labels may cancel, so the sum keeps its rounding errors.
            let (mut sum, mut errors) = (labels[group[0].first], 0.0);
            for repeat in group {
                let [rounded, error] = two_sum(sum, repeat.sign * labels[repeat.row]);
                (sum, errors) = (rounded, errors + error);
            }
            labels[group[0].first] = (sum + errors) / (group.len() + 1) as f64;
        }
    }
}
