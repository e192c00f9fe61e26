//! The careful routes: equilibrate, triangularise, reveal the rank, then refine.

use faer::Par;
use nalgebra::DMatrix;

use super::projector::Projector;
use super::rank::{self, Basis};
use super::refine::{Factored, Goal};
use super::scale::{self, Scaled};
use super::{Design, Solution, SolveError, householder};

/// Doublings between the largest and the smallest line from which scaling them can change the rank.
const NOTICEABLE_GRADING: i32 = 2;

/// Doublings from which it is worth scaling rows and columns at once.
const STEEP_GRADING: i32 = 20;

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
    let best = best_analysis(x, |scaling| Analysis::new(x, scaling, reveal, cutoff, par))?;
    match best.scaling {
        Scaling::Rows => best.interpolate(y),
        Scaling::Columns | Scaling::Both => best.regress(y),
    }
}

/// Scales the short side of X. If the result may be an artefact of grading on the other side, it
/// tries other scalings and keeps the one that shows the highest rank.
fn best_analysis(
    x: Design,
    analyse: impl Fn(Scaling) -> Result<Analysis, SolveError>,
) -> Result<Analysis, SolveError> {
    // At equal rank, the new least singular value must be `gain` times the old.
    let better = |best: Analysis, scaling, gain: f64| {
        let wins = |other: &Analysis| {
            // Scaling rows costs a rounding of y, so it needs a reason.
            let steep = |rows: &[i32]| scale::spread(rows) > STEEP_GRADING;
            let gains = other.row_exponents.as_deref().is_none_or(steep)
                && other.basis.least >= gain * best.basis.least;
            (other.basis.kept.len(), gains) > (best.basis.kept.len(), false)
        };
        analyse(scaling).ok().filter(wins).unwrap_or(best)
    };
    let (not_worse, far_better) = (1.0 / 16.0, 1e4);
    let steep_rows = || scale::grading(x.transpose()) > STEEP_GRADING;

    if x.rows > x.columns {
        let best = analyse(Scaling::Columns)?;
        // A heavy row can pass for a heavy column.
        let unequal = scale::spread(&best.scaled.exponents) > 3 * STEEP_GRADING;
        let suspect = best.is_deficient() || unequal;
        let gain = if suspect { not_worse } else { far_better };
        let retry = (suspect || best.basis.least < 1e-12) && steep_rows();
        return Ok(if retry { better(best, Scaling::Both, gain) } else { best });
    }
    let mut best = analyse(Scaling::Rows)?;
    // Where the non-zero columns outnumber the rows, a negligible column stays negligible.
    if best.is_deficient() && scale::peak_exponents(x).iter().flatten().count() <= x.rows {
        if scale::grading(x) > NOTICEABLE_GRADING {
            best = better(best, Scaling::Columns, not_worse);
        }
        if best.is_deficient() && scale::grading(x) > STEEP_GRADING && steep_rows() {
            best = better(best, Scaling::Both, not_worse);
        }
    }
    Ok(best)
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
        let absolute = || cutoff * rank::largest_singular_value(r);
        let by_svd = || Basis::by_svd(r, absolute(), par);
        let by_pivoting = || Basis::by_pivoting(r, absolute(), par).or_else(by_svd);
        let basis = match reveal {
            Reveal::Never => Basis::whole(r, cutoff),
            Reveal::IfNeeded => Basis::whole(r, cutoff).or_else(by_pivoting),
            Reveal::Pivoting => by_pivoting(),
            Reveal::Svd => by_svd(),
        };
        let basis = basis.ok_or(SolveError::IllConditioned)?;
        Ok(Self { scaling, scaled, row_exponents, basis, par })
    }

    fn is_deficient(&self) -> bool {
        !self.basis.dependent.is_empty()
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
            let grading = scale::spread(exponents);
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
