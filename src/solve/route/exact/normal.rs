//! The normal equations AᵀAu = b with their matrix exact, solved to any accuracy.
//!
//! Scaled to a diagonal of about 1, the matrix has a Cholesky factor with no entry above 1, so
//! fixed-point integers can hold it. Its precision is doubled until it exceeds the condition
//! number. Refinement against the exact matrix then gains that surplus at each step.

use num_bigint::{BigInt, Sign};

use super::cost::{self, Budget};
use super::dyadic::{Dyadic, magnitude};
use crate::solve::kernel::{Owned, irregular};

/// The first precision. Chosen: it takes a condition number of 10²⁸, beyond double-double's reach.
pub const FIRST_BITS: usize = 256;

/// The bits by which the precision must exceed the condition number. Derived: the order can cost
/// 12, and the start of the estimate can be short of the worst direction by 20.
const SURPLUS_BITS: i64 = 64;

/// Covers those same losses in a bound.
const SAFETY_BITS: i64 = 32;

/// A tall matrix of full rank with its exact Gram matrix, factored.
pub struct Normal {
    pub matrix: Owned,
    /// The rows of the lower triangle of H, the Gram matrix with line j divided by 2^`scales[j]`.
    gram: Vec<Vec<Dyadic>>,
    scales: Vec<i64>,
    factor: Factor,
}

/// The Cholesky factor of H.
struct Factor {
    /// Its rows, in units of 2^−`bits`.
    lower: Vec<Vec<BigInt>>,
    bits: usize,
    /// A bound on log₂‖H⁻¹‖.
    inverse_magnitude: i64,
}

impl Normal {
    /// `None` once the budget is spent.
    pub fn new(matrix: Owned, budget: &mut Budget) -> Option<Self> {
        let (rank, mut bits) = (matrix.columns, FIRST_BITS);
        budget.spend(cost::of_gram(matrix.rows, rank) + cost::of_factor(rank, bits))?;
        let row = |i| (0..=i).map(|j| Dyadic::dot(matrix.column(i), matrix.column(j))).collect();
        let mut gram: Vec<Vec<Dyadic>> = (0..rank).map(row).collect();
        let scale = |j: usize| (gram[j][j].magnitude().unwrap_or(0) + 1).div_euclid(2);
        let scales: Vec<i64> = (0..rank).map(scale).collect();
        for (row, row_scale) in gram.iter_mut().zip(&scales) {
            for (entry, column_scale) in row.iter_mut().zip(&scales) {
                entry.exponent -= row_scale + column_scale;
            }
        }
        // The work grows with the bits, so the budget ends this loop.
        loop {
            if let Some(factor) = Factor::new(&gram, bits) {
                return Some(Self { matrix, gram, scales, factor });
            }
            bits *= 2;
            budget.spend(cost::of_factor(rank, bits))?;
        }
    }

    pub fn bits(&self) -> usize {
        self.factor.bits
    }

    /// A bound on log₂ of one over the norm of the shortest column.
    pub fn unscaling(&self) -> i64 {
        1 - self.scales.iter().min().unwrap_or(&0)
    }

    /// A bound on log₂‖A⁺‖.
    pub fn pseudoinverse_magnitude(&self) -> i64 {
        self.factor.inverse_magnitude / 2 + 1 + self.unscaling()
    }

    /// One row of A times a vector.
    pub fn row_times(&self, row: usize, vector: &[Dyadic]) -> Dyadic {
        vector.iter().enumerate().map(|(j, value)| &self.matrix.column(j)[row].into() * value).sum()
    }

    /// (AᵀA)⁻¹b, with an error below 2^`accuracy` in each entry times its column's norm. With
    /// none, it is right to a few digits.
    pub fn solve(&self, b: Vec<Dyadic>, accuracy: Option<i64>) -> Option<Vec<Dyadic>> {
        let Some(accuracy) = accuracy else {
            return Some(self.rescaled(self.factor.solve(&self.rescaled(b))));
        };
        let rank = b.len();
        let mut residual = self.rescaled(b);
        let mut solution = vec![Dyadic::default(); rank];
        let mut previous = i64::MAX;
        // Each step must gain a bit or more, which bounds their number.
        while let Some(size) = magnitude(&residual)
            && size + self.factor.inverse_magnitude > accuracy
        {
            if size >= previous {
                return None;
            }
            previous = size;
            let step = self.factor.solve(&residual);
            for (i, entry) in residual.iter_mut().enumerate() {
                let fit: Dyadic =
                    (0..rank).map(|j| &self.gram[i.max(j)][i.min(j)] * &step[j]).sum();
                *entry += Dyadic::new(-fit.mantissa, fit.exponent);
            }
            solution.iter_mut().zip(step).for_each(|(entry, step)| *entry += step);
        }
        Some(self.rescaled(solution))
    }

    fn rescaled(&self, mut vector: Vec<Dyadic>) -> Vec<Dyadic> {
        vector.iter_mut().zip(&self.scales).for_each(|(entry, scale)| entry.exponent -= scale);
        vector
    }
}

impl Factor {
    /// `None` if `bits` are too few.
    fn new(gram: &[Vec<Dyadic>], bits: usize) -> Option<Self> {
        let (order, unit) = (gram.len(), -(bits as i64));
        let mut lower: Vec<Vec<BigInt>> = vec![Vec::new(); order];
        for j in 0..order {
            let left = |i: usize| gram[i][j].in_units_of(2 * unit) - dot(&lower[i], &lower[j]);
            let square = left(j);
            if square.sign() != Sign::Plus || square.bits() as i64 <= bits as i64 + SURPLUS_BITS {
                return None;
            }
            let pivot = square.sqrt();
            let column = Vec::from_iter((j + 1..order).map(|i| left(i) / &pivot));
            lower[j].push(pivot);
            lower[j + 1..].iter_mut().zip(column).for_each(|(row, entry)| row.push(entry));
        }

        // No pivot need be as small as the least eigenvalue, so a solve looks for it.
        let mut factor = Self { lower, bits, inverse_magnitude: 0 };
        let start: Vec<Dyadic> =
            (0..order).map(|i| Dyadic::new(irregular(i) as i64, -63)).collect();
        let growth = magnitude(&factor.solve(&start))?;
        factor.inverse_magnitude = growth.max(0) + SAFETY_BITS;
        (growth + SURPLUS_BITS <= bits as i64).then_some(factor)
    }

    /// About H⁻¹b.
    fn solve(&self, b: &[Dyadic]) -> Vec<Dyadic> {
        let unit = magnitude(b).unwrap_or(0) - self.bits as i64;
        let mut x: Vec<BigInt> = Vec::with_capacity(b.len());
        for (i, row) in self.lower.iter().enumerate() {
            x.push((b[i].in_units_of(unit - self.bits as i64) - dot(row, &x)) / &row[i]);
        }
        x.iter_mut().for_each(|entry| *entry <<= self.bits);
        for (i, row) in self.lower.iter().enumerate().rev() {
            let solved = &x[i] / &row[i];
            x[..i].iter_mut().zip(row).for_each(|(entry, weight)| *entry -= weight * &solved);
            x[i] = solved;
        }
        x.into_iter().map(|mantissa| Dyadic::new(mantissa, unit)).collect()
    }
}

/// The dot product over the length of the shorter vector.
fn dot(a: &[BigInt], b: &[BigInt]) -> BigInt {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
