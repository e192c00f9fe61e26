//! The Gram matrix and its factor in single precision, for a large and well-conditioned A.
//!
//! That halves the cost of the factorisation, and refinement against A restores double precision in
//! a few more steps. It takes a condition number up to 200.

use faer::{Mat, Par, unzip, zip};

use super::gram::{add_gram, cholesky};
use crate::solve::kernel::{Owned, View, is_by_column, memory, size, threads};
use crate::solve::route::Basis;

/// Below this order the extra steps cost what the factorisation saves. Measured.
const LEAST_ORDER: usize = 256;

/// Derived: a step then shrinks the error by κ² times 10⁻⁷, which is below a hundredth.
const GREATEST_CONDITION: f64 = 200.0;

/// A first trial on this share of the columns costs a sixty-fourth, and spares most failures. Its
/// condition number must be below the second figure. Measured on geometric spectra.
const TRIAL_SHARE: usize = 8;
const TRIAL_CONDITION: f64 = 4.0;

/// Norms whose squares, and the rounding errors of those, are normal numbers in `f32`.
const NORMS: std::ops::RangeInclusive<f64> = 1e-12..=1e12;

/// The rows that are converted at a time. Chosen: as many as a matrix product packs.
const BLOCK: usize = 512;

/// All the columns of a tall matrix, or `None` if this route does not suit it.
pub fn all_columns(a: View, par: Par) -> Option<Basis> {
    if a.ncols() < LEAST_ORDER {
        return None;
    }
    memory::ensure(2 * a.ncols() * a.ncols()).ok()?;
    factor(a.get(.., ..a.ncols() / TRIAL_SHARE), TRIAL_CONDITION, par)?;
    factor(a, GREATEST_CONDITION, par)
}

fn factor(a: View, condition: f64, par: Par) -> Option<Basis> {
    let (order, par) = (a.ncols(), threads::for_work(par, size(a) * a.ncols() / 4));
    let mut gram = Mat::<f32>::zeros(order, order);
    // The buffer has the memory order of A, so that the conversion streams.
    let mut storage =
        if is_by_column(a) { Mat::zeros(BLOCK, order) } else { Mat::zeros(order, BLOCK) };
    let mut buffer = if is_by_column(a) { storage.as_mut() } else { storage.transpose_mut() };
    for rows in threads::blocks(0..a.nrows(), BLOCK) {
        let mut block = buffer.as_mut().subrows_mut(0, rows.len());
        zip!(block.as_mut(), a.get(rows, ..)).for_each(|unzip!(short, long)| *short = *long as f32);
        add_gram(gram.as_mut(), block.as_ref(), 0, par);
    }
    let norms = Vec::from_iter((0..order).map(|j| f64::from(gram[(j, j)]).sqrt()));
    norms.iter().all(|norm| NORMS.contains(norm)).then_some(())?;
    cholesky(gram.as_mut(), par)?;
    let lower = Owned::from_fn(order, order, |i, j| if i < j { 0.0 } else { gram[(i, j)].into() });
    let basis = Basis::new(lower, norms, Vec::new(), order).of_gram(f32::EPSILON.into());
    (basis.largest() <= condition * basis.smallest.min(basis.extremes.least)).then_some(basis)
}
