//! The fast route: Cholesky factorisation of the Gram matrix of X's short side.
//!
//! It costs nd·min(n, d)/2 multiply-adds, all in a matrix product. It takes a condition number up to
//! about 10⁵, repeated rows, and a few exact dependences. X is neither copied nor scanned: the Gram
//! diagonal shows whether its entries are finite and moderate, and Cholesky's accuracy does not depend
//! on that diagonal's scale.

mod gram;
mod repeats;
mod single;

use faer::Par;
use gram::Gram;
use repeats::Repeats;

use super::basis::Basis;
use super::product::Product;
use super::span::is_exact;
use crate::solve::certificate::Answer;
use crate::solve::kernel::{Extremes, View, memory, norm, scan};
use crate::solve::rank::Kind;
use crate::solve::refine::Goal;
use crate::solve::{Route, SolveError, Solver, fit::Settings};

/// The eighths of the columns at which the Gram matrix is factored, and given up if that fails. A
/// failure then wastes about 6% or 40%.
const STAGES: [usize; 2] = [2, 5];

/// Below this order the stages cost more than they save. Measured.
const STAGED_ORDER: usize = 96;

/// One column in this many may depend on the others. Each can cost a solve in double-double.
const COLUMNS_PER_DEPENDENCE: usize = 16;

/// A dependence is shown to 25 digits or more. A line that is this much smaller than another has just
/// its own 15 left.
const WIDEST_SPREAD: f64 = 1e10;

/// X, factored from its Gram matrix.
pub struct Cholesky {
    pub product: Product,
    repeats: Option<Repeats>,
}

impl Cholesky {
    /// For a matrix that is not empty.
    #[inline]
    pub fn new(x: View, settings: &Settings) -> Result<Self, SolveError> {
        let (Settings { solver, rule, is_reused, par, .. }, (a, goal)) =
            (*settings, Goal::orient(x));
        // Merging changes the singular values, which NumPy's rule takes as they stand.
        let may_merge = solver == Solver::Auto && rule.kind != Kind::NumPy;
        let may_skip = may_merge && rule.kind != Kind::ExactRank;
        // Single precision doubles the cost of each solve.
        let single = if is_reused { None } else { single::all_columns(a, par) };
        let (basis, repeats) = match single {
            Some(basis) => (basis, None),
            None => in_stages(a, may_merge && goal == Goal::LeastNorm, may_skip, par)?,
        };
        if basis.rank() < basis.lengths.len() {
            let factors = Vec::from_iter(scan::lengths(a, par).into_iter().map(f64::recip));
            let spread = Extremes::of(&scan::scaled_row_peaks(a, &factors, par)).ratio();
            if spread > WIDEST_SPREAD || !is_exact(a, &basis, par) {
                return Err(SolveError::IllConditioned);
            }
        }
        Ok(Self { product: Product::new(x, goal, basis.into(), par)?, repeats })
    }

    pub fn route(&self) -> Route {
        if self.repeats.is_some() { Route::MergedCholesky } else { Route::Cholesky }
    }

    /// As [`Product::solve`].
    pub fn solve(&self, x: View, labels: &[f64], tolerance: f64, par: Par) -> Vec<Answer> {
        let Some(repeats) = &self.repeats else {
            return self.product.solve(x, labels, tolerance, par);
        };
        let mut means = labels.to_vec();
        means.chunks_exact_mut(x.nrows()).for_each(|labels| repeats.average(labels));
        let mut answers = self.product.solve(x, &means, tolerance, par);
        let Basis { least, extremes, .. } = *self.product.basis;
        for (answer, y) in answers.iter_mut().zip(labels.chunks_exact(x.nrows())) {
            // A mean is off by its own rounding, and by ε² times the labels that went into it.
            let (Ok(answer), lost) = (answer, f64::EPSILON * y.len() as f64 * norm(y)) else {
                continue;
            };
            let size = extremes.least * norm(answer.theta.as_slice()).max(f64::MIN_POSITIVE);
            answer.error = answer.error.max((f64::EPSILON * (1.0 + lost / size) / least).min(1.0));
        }
        answers
    }
}

/// All the columns of a tall matrix, if the Gram matrix can show that they are independent.
pub fn all_columns(a: View, par: Par) -> Result<Basis, SolveError> {
    Ok(in_stages(a, false, false, par)?.0)
}

/// A basis of the distinct columns if it `may_merge`, and of most columns if it `may_skip` some.
#[inline]
fn in_stages(
    a: View,
    may_merge: bool,
    may_skip: bool,
    par: Par,
) -> Result<(Basis, Option<Repeats>), SolveError> {
    memory::ensure(3 * a.ncols() * a.ncols())?;
    let mut gram = Gram::new(a);
    let mut up_to = |order: usize| {
        gram.extend(a, order, par);
        let found = may_merge.then(|| Repeats::find(a.transpose(), gram.lower())).flatten();
        if let Some((kept, repeats)) = found {
            return Ok((gram.basis(kept, par)?, Some(repeats)));
        }
        let spare = if may_skip { a.ncols() / COLUMNS_PER_DEPENDENCE } else { 0 };
        match gram.basis(Vec::new(), par) {
            Err(error @ SolveError::IllConditioned) if spare > 0 => {
                Ok((gram.pivoted(spare, par).ok_or(error)?, None))
            }
            basis => Ok((basis?, None)),
        }
    };
    for eighths in STAGES.iter().filter(|_| a.ncols() >= STAGED_ORDER) {
        up_to(a.ncols() * eighths / 8)?;
    }
    up_to(a.ncols())
}
