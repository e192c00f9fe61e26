//! Merging rows that are equal or opposite.
//!
//! If the distinct rows are independent, the least-norm solution fits each one's mean label
//! exactly, so the merged system has the same solution and needs no weights.

use super::Design;

/// The distinct non-zero rows of a matrix.
pub struct Merged {
    /// The first row of each group.
    pub kept: Vec<usize>,
    /// The mean label of each group, at the index of its first row.
    pub labels: Vec<f64>,
}

/// Groups the rows of `x`, or returns `None` if all are distinct and non-zero.
///
/// `gram`, the lower triangle of XXᵀ, only nominates pairs: they merge if their entries agree.
pub fn merge(x: Design, y: &[f64], gram: &[f64]) -> Option<Merged> {
    let n = x.rows;
    let square = |i: usize| gram[i * n + i];
    let parallel = |first: usize, later: usize| {
        gram[first * n + later].abs() >= (1.0 - 1e-9) * square(first).max(square(later))
    };
    let suspect = |i: usize| square(i) == 0.0 || (i + 1..n).any(|later| parallel(i, later));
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
            let sign = gram[first * n + later].signum();
            let repeats =
                later > first && parallel(first, later) && is_multiple(later, sign, first);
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

/// Shrinks a column-major matrix of order `order` to its rows and columns `kept`, which ascend.
pub fn keep_only(matrix: &mut Vec<f64>, order: usize, kept: &[usize]) {
    for (to_column, &column) in kept.iter().enumerate() {
        for (to_row, &row) in kept.iter().enumerate().skip(to_column) {
            matrix[to_column * kept.len() + to_row] = matrix[column * order + row];
        }
    }
    matrix.truncate(kept.len().pow(2));
}
