//! Merging rows that are equal or opposite.
//!
//! If the distinct rows are independent, the least-norm solution fits each one's mean label
//! exactly, so the merged system has the same solution and needs no weights.

use super::Design;
use super::gram::Gram;

/// The distinct non-zero rows of a matrix.
pub struct Merged {
    /// The first row of each group.
    pub kept: Vec<usize>,
    /// The mean label of each group, at the index of its first row.
    pub labels: Vec<f64>,
}

/// Groups the rows of `x`, or returns `None` if all are distinct and non-zero.
///
/// `gram`, which is XXᵀ, only nominates pairs: they merge if their entries agree.
pub fn merge(x: Design, y: &[f64], gram: &Gram) -> Option<Merged> {
    let n = x.rows;
    let square = |i: usize| gram.get(i, i);
    let parallel = |product: f64, square: f64| (product.abs() - square).abs() <= 1e-9 * square;
    let suspect = |i: usize| {
        let (square, products) = (square(i), gram.below_diagonal(i));
        products.iter().fold(square == 0.0, |any, &product| any | parallel(product, square))
    };
    if !(0..n).any(suspect) {
        return None;
    }

    let view = x.view();
    let is_multiple = |row: usize, sign: f64, of: usize| {
        view.row(row).iter().zip(view.row(of).iter()).all(|(&a, &b)| a == sign * b)
    };
    let mut merged = Merged { kept: (0..n).collect(), labels: y.to_vec() };
    merged.kept.retain(|&i| square(i) != 0.0 || !is_multiple(i, 0.0, i));
    let mut position = 0;
    while let Some(&first) = merged.kept.get(position) {
        let mut count = 1.0;
        merged.kept.retain(|&later| {
            let product = gram.get(first, later);
            let sign = product.signum();
            let nominated = later > first && parallel(product, square(first));
            let repeats = nominated && is_multiple(later, sign, first);
            if repeats {
                merged.labels[first] += sign * y[later];
                count += 1.0;
            }
            !repeats
        });
        merged.labels[first] /= count;
        position += 1;
    }
    (merged.kept.len() < n).then_some(merged)
}
