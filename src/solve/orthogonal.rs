//! The careful routes: equilibrate, triangularise, reveal the rank, then refine.

use faer::Par;
use nalgebra::DMatrix;

use super::projector::Projector;
use super::rank::{self, Basis};
use super::refine::{Factored, Goal};
use super::scale::{self, Scaled};
use super::{Design, Solution, SolveError, householder};

/// How the rank of the triangle is found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reveal {
    /// Not at all: it must be full.
    Never,
    /// By pivoting, unless it is clearly full.
    IfNeeded,
    Pivoting,
    Svd,
}

/// Solves for a finite, non-zero X.
pub fn solve(x: Design, y: &[f64], reveal: Reveal, par: Par) -> Result<Solution, SolveError> {
    let mut cutoff = rank::relative_cutoff(x.rows, x.columns);
    loop {
        match solve_with_cutoff(x, y, reveal, cutoff, par) {
            // Refinement fails only on a singular value that rounding cannot tell from the cutoff.
            Err(SolveError::IllConditioned) if reveal != Reveal::Never && cutoff < 1e-6 => {
                cutoff *= 4.0;
            }
            result => return result,
        }
    }
}

fn solve_with_cutoff(
    x: Design,
    y: &[f64],
    reveal: Reveal,
    cutoff: f64,
    par: Par,
) -> Result<Solution, SolveError> {
    let analyse = |scaling| Analysis::new(x, scaling, reveal, cutoff, par);
    // Each further scaling comes with the grading, in doublings, that makes it worth a try.
    let (short_side, others): (_, &[_]) = match x.rows > x.columns {
        true => (Scaling::Columns, &[(Scaling::Both, 24)]),
        false => (Scaling::Rows, &[(Scaling::Columns, 2), (Scaling::Both, 24)]),
    };
    let mut best = analyse(short_side)?;
    // Where the non-zero columns outnumber the rows, a negligible column stays negligible.
    let columns_may_scale = || scale::peak_exponents(x).iter().flatten().count() <= x.rows;
    for &(scaling, grading) in others {
        let deficient = !best.basis.dependent.is_empty();
        if deficient && columns_may_scale() && best.remaining_grading(x) > grading {
            let other = analyse(scaling)?;
            let (new, old) = (&other.basis, &best.basis);
            if (new.kept.len(), 16.0 * new.least) >= (old.kept.len(), old.least) {
                best = other;
            }
        }
    }
    match best.scaling {
        Scaling::Rows => best.interpolate(y),
        Scaling::Columns | Scaling::Both => best.regress(y),
    }
}

/// Which lines of X are equilibrated.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scaling {
    Rows,
    Columns,
    Both,
}

/// X, equilibrated, with a basis of its columns chosen. For `Scaling::Rows` it is Xᵀ instead.
struct Analysis {
    scaling: Scaling,
    scaled: Scaled,
    /// For `Scaling::Both`, what each row was divided by.
    row_exponents: Option<Vec<i32>>,
    basis: Basis,
    par: Par,
}

impl Analysis {
    fn new(
        x: Design,
        scaling: Scaling,
        reveal: Reveal,
        cutoff: f64,
        par: Par,
    ) -> Result<Self, SolveError> {
        let (scaled, row_exponents) = match scaling {
            Scaling::Rows => (Scaled::equilibrate(x.transpose()), None),
            Scaling::Columns => (Scaled::equilibrate(x), None),
            Scaling::Both => {
                let (scaled, row_exponents) = Scaled::equilibrate_both_sides(x);
                (scaled, Some(row_exponents))
            }
        };
        let triangle = householder::triangle(scaled.matrix(), par);
        let r = triangle.as_ref();
        let cutoff = cutoff * rank::largest_singular_value(r);
        let by_svd = || Basis::by_svd(r, cutoff, par);
        let by_pivoting = || Basis::by_pivoting(r, cutoff, par).or_else(by_svd);
        let basis = match reveal {
            Reveal::Never => Basis::whole(r, cutoff),
            Reveal::IfNeeded => Basis::whole(r, cutoff).or_else(by_pivoting),
            Reveal::Pivoting => by_pivoting(),
            Reveal::Svd => by_svd(),
        };
        let basis = basis.ok_or(SolveError::IllConditioned)?;
        Ok(Self { scaling, scaled, row_exponents, basis, par })
    }

    /// The doublings between the largest and the smallest line on the side that was not scaled.
    fn remaining_grading(&self, x: Design) -> i32 {
        let unscaled = if self.scaling == Scaling::Rows { x } else { x.transpose() };
        let [before, after] =
            [unscaled, self.scaled.matrix().transpose()].map(scale::peak_exponents);
        let underflowed = before.iter().flatten().count() > after.iter().flatten().count();
        if underflowed { i32::MAX } else { scale::spread(after.into_iter().flatten()) }
    }

    fn interpolate(&self, y: &[f64]) -> Result<Solution, SolveError> {
        let (a, exponents) = (self.scaled.matrix(), &self.scaled.exponents);
        let rows = Projector::new(a, &self.basis, exponents, self.par);
        let solve = |mut labels: Vec<f64>| {
            rows.iter().for_each(|rows| rows.fit(&mut labels));
            self.refine(Goal::LeastNorm(&labels), 0)
        };
        Ok(self.solution(scale::in_bands(y, |i| exponents[i], |_| 0, a.rows, solve)?))
    }

    fn regress(&self, y: &[f64]) -> Result<Solution, SolveError> {
        let row_exponents = self.row_exponents.as_deref();
        let (a, exponents) = (self.scaled.matrix(), &self.scaled.exponents);
        let columns = Projector::new(a, &self.basis, exponents, self.par);
        let rows = row_exponents.map(|scales| self.row_projector(scales)).transpose()?.flatten();
        let solve = |mut labels: Vec<f64>| {
            rows.iter().for_each(|rows| rows.fit(&mut labels));
            let grading = scale::spread(exponents.iter().copied());
            let mut theta = self.refine(Goal::LeastSquares(&labels), grading)?;
            columns.iter().for_each(|columns| columns.shorten(&mut theta));
            Ok(theta)
        };
        let row_exponent = |i: usize| row_exponents.map_or(0, |exponents| exponents[i]);
        Ok(self.solution(scale::in_bands(y, row_exponent, |j| exponents[j], a.columns, solve)?))
    }

    /// The projector that restores the rows' weights in the least-squares fit.
    fn row_projector(&self, exponents: &[i32]) -> Result<Option<Projector>, SolveError> {
        let (a, kept) = (self.scaled.matrix().view(), &self.basis.kept);
        let rows = DMatrix::from_fn(kept.len(), a.nrows(), |j, i| a[(i, kept[j])]);
        let rows = Design::from(&rows);
        let basis = Basis::by_pivoting(rows.view(), 0.0, self.par);
        Ok(Projector::new(rows, &basis.ok_or(SolveError::IllConditioned)?, exponents, self.par))
    }

    /// Refines far enough that multiplying a coefficient by 2^`grading` shows no error.
    fn refine(&self, goal: Goal, grading: i32) -> Result<Vec<f64>, SolveError> {
        let Basis { kept, inverse, least, .. } = &self.basis;
        Factored { a: self.scaled.matrix(), kept, inverse, par: self.par }
            .solve_precisely(goal, |_| least.recip(), scale::shift(f64::EPSILON, -grading))
            .ok_or(SolveError::IllConditioned)
    }

    fn solution(&self, theta: Vec<f64>) -> Solution {
        Solution::new(theta, Some(self.basis.kept.len()), self.basis.route)
    }
}
