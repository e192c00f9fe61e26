//! The pseudoinverse in integer arithmetic: an oracle with no rounding and no rank cutoff.

use nalgebra::DMatrix;
use num_bigint::BigInt;

type Matrix = Vec<Vec<BigInt>>;

pub struct Exact {
    pub theta: Vec<f64>,
    pub rank: usize,
    /// The largest entry of |X⁺||y|. Rounding y can move θ by ε times this.
    pub sensitivity: f64,
}

/// Decell's formula. With A = XᵀX, B₁ = I, cₖ = tr(ABₖ)/k and Bₖ₊₁ = cₖI − ABₖ, the rank r is
/// the last k with cₖ ≠ 0, and X⁺ = BᵣXᵀ/cᵣ.
pub fn solve(x: &DMatrix<f64>, y: &[f64]) -> Exact {
    let (n, d) = x.shape();
    let (entries, x_power) = integers(x.as_slice());
    let (labels, y_power) = integers(y);
    let transposed: Matrix = entries.chunks(n).map(<[_]>::to_vec).collect();
    let x: Matrix = (0..n).map(|i| transposed.iter().map(|row| row[i].clone()).collect()).collect();
    let a = product(&transposed, &x);
    let shifted = |c: &BigInt, m: &Matrix| -> Matrix {
        (0..d).map(|i| (0..d).map(|j| c * u8::from(i == j) - &m[i][j]).collect()).collect()
    };

    let zero = vec![vec![BigInt::ZERO; d]; d];
    let (mut rank, mut c, mut b, mut ab) = (0, BigInt::from(1), zero.clone(), zero);
    loop {
        let next_b = shifted(&c, &ab);
        ab = product(&a, &next_b);
        let next_c = (0..d).map(|i| &ab[i][i]).sum::<BigInt>() / (rank + 1);
        if next_c == BigInt::ZERO {
            break;
        }
        (rank, c, b) = (rank + 1, next_c, next_b);
    }

    let pseudoinverse = product(&b, &transposed);
    let sums = |each: fn(BigInt) -> BigInt| -> Vec<f64> {
        let sum = |row: &Vec<BigInt>| row.iter().zip(&labels).map(|(p, y)| each(p * y)).sum();
        pseudoinverse.iter().map(|row| quotient(sum(row), &c, y_power - x_power)).collect()
    };
    let sensitivity = sums(|term| term.magnitude().clone().into()).into_iter().fold(0.0, f64::max);
    Exact { theta: sums(|term| term), rank, sensitivity }
}

fn product(left: &Matrix, right: &Matrix) -> Matrix {
    let entry = |row: &[BigInt], j: usize| row.iter().zip(right).map(|(a, b)| a * &b[j]).sum();
    left.iter().map(|row| (0..right[0].len()).map(|j| entry(row, j)).collect()).collect()
}

/// Integers, and the power of two by which they multiply to `values`.
fn integers(values: &[f64]) -> (Vec<BigInt>, i64) {
    let exact = |value: &f64| {
        let (biased, fraction) = (value.abs().to_bits() >> 52, value.to_bits() % (1 << 52));
        let mantissa = if biased == 0 { fraction } else { fraction + (1 << 52) } as i64;
        BigInt::from(mantissa * value.signum() as i64) << biased.saturating_sub(1)
    };
    let whole: Vec<BigInt> = values.iter().map(exact).collect();
    let shared = whole.iter().filter_map(BigInt::trailing_zeros).min().unwrap_or(0);
    (whole.into_iter().map(|value| value >> shared).collect(), shared as i64 - 1074)
}

/// numerator / denominator × 2^power, to within one unit in the last place.
fn quotient(numerator: BigInt, denominator: &BigInt, power: i64) -> f64 {
    let shift = 100 + denominator.bits() as i64 - numerator.bits() as i64;
    let leading = (numerator << shift.max(0)) / (denominator << (-shift).max(0));
    times_two_to(i128::try_from(leading).unwrap() as f64, power - shift)
}

pub fn times_two_to(value: f64, power: i64) -> f64 {
    let step = power.clamp(-1000, 1000);
    if step == 0 { value } else { times_two_to(value * 2f64.powi(step as i32), power - step) }
}
