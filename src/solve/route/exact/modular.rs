//! The exact rank, by elimination modulo a prime.
//!
//! Lines that are independent modulo the prime are independent. The converse fails only if the
//! prime divides a determinant, which has a chance of about 10⁻¹⁷.

use std::sync::LazyLock;

use super::dyadic::decode;
use crate::solve::kernel::View;

/// Drawn at random. One near a power of two would divide determinants of rounded decimals, which are
/// themselves near such powers.
const PRIME: u64 = 0x1220_b605_2d75_ed29;

/// Its product with the prime is −1 modulo 2⁶⁴.
const NEGATED_INVERSE: u64 = 0x0414_df8f_e1bf_00e7;

/// The least exponent of a decoded `f64`, and the number of exponents.
const LEAST_EXPONENT: i64 = -1075;
const EXPONENTS: usize = 2047;

/// The powers of two, one for each exponent.
static POWERS: LazyLock<Vec<u64>> = LazyLock::new(|| {
    std::iter::successors(Some(1), |power| Some(2 * power % PRIME)).take(EXPONENTS).collect()
});

/// Independent rows and columns of a tall matrix, as many of each as its rank, unless that is above
/// `most_rank`.
pub fn skeleton(a: View, most_rank: usize) -> Option<[Vec<usize>; 2]> {
    let residue = |&entry: &f64| {
        let (mantissa, exponent) = decode(entry);
        let power = POWERS[(exponent - LEAST_EXPONENT) as usize];
        reduce(u128::from(mantissa.rem_euclid(PRIME as i64) as u64) * u128::from(power))
    };
    let (mut rows, mut columns) = (Vec::new(), Vec::new());
    // Row k is not zero in `columns[k]`, and is zero in the columns found before it.
    let mut echelon: Vec<Vec<u64>> = Vec::new();
    for i in 0..a.nrows() {
        let mut row = Vec::from_iter(a.row(i).iter().map(residue));
        for (earlier, &pivot) in echelon.iter().zip(&columns) {
            let [own, other]: [u128; 2] = [earlier[pivot], PRIME - row[pivot]].map(Into::into);
            for (entry, &above) in row.iter_mut().zip(earlier) {
                *entry = reduce(own * u128::from(*entry) + other * u128::from(above));
            }
        }
        if let Some(pivot) = row.iter().position(|&entry| entry != 0) {
            (rows.len() < most_rank).then_some(())?;
            rows.push(i);
            columns.push(pivot);
            echelon.push(row);
        }
        if rows.len() == a.ncols() {
            break;
        }
    }
    Some([rows, columns])
}

/// Montgomery's reduction, which needs no division. It also divides by 2⁶⁴, which changes no rank.
fn reduce(number: u128) -> u64 {
    let multiple = u128::from((number as u64).wrapping_mul(NEGATED_INVERSE)) * u128::from(PRIME);
    let reduced = ((number + multiple) >> 64) as u64;
    if reduced < PRIME { reduced } else { reduced - PRIME }
}
