//! The four steps of a fit, for any finite matrix that is not zero.
//!
//! Each piece of work is done when first needed, and kept. The two stances share the factorisations.

use std::sync::OnceLock;

use super::{Lazy, Settings, Stance, System, force};
use crate::solve::certificate::{self, Answer, FAILED, LOOSE_ACCURACY, describe, improve};
use crate::solve::kernel::{Owned, peak, safe_norm, scan, size, vectors};
use crate::solve::rank::scaling::{Units, equilibrated};
use crate::solve::rank::{Cutoff, Kind};
use crate::solve::refine::{Goal, SMALL_MATRIX};
use crate::solve::route::exact::{self, Budget, Exact};
use crate::solve::route::{Cut, Product, Revealed, pivots};
use crate::solve::{Route, SolveError, Solver};

type Result<T> = std::result::Result<T, SolveError>;

/// A cut that fails its certificate is made again with the cutoff this many times as high.
const RETREAT: f64 = 16.0;

/// The lines of X from which a basis is picked for X⁺y.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pick {
    /// The short side's most independent lines, as the count has found them. They suit most matrices.
    Independent,
    /// Its longest independent lines. A long line outside the basis has huge coefficients in it.
    Longest,
    /// The same on the long side, where a basis takes no harm from that side's units. It can cost a
    /// solve in double-double for each line.
    Across,
}

/// What the steps have done so far.
#[derive(Default)]
pub struct Store {
    by_columns: Lazy<Revealed>,
    /// X with both sides scaled, if its rows are unlike.
    by_both_sides: Lazy<Option<(Owned, Revealed)>>,
    /// For each [`Stance`].
    work: [Work; 2],
}

#[derive(Default)]
struct Work {
    is_exact: OnceLock<bool>,
    /// For each [`Pick`].
    products: [Lazy<Product>; 3],
    exact: OnceLock<Option<Exact>>,
    cut: Lazy<Cut>,
}

/// One stance, after steps 1 and 2.
#[derive(Clone, Copy)]
pub struct Steps<'a> {
    system: &'a System<'a>,
    settings: Settings,
    cutoff: Cutoff,
    work: &'a Work,
    by_columns: &'a Revealed,
    by_both_sides: Option<&'a (Owned, Revealed)>,
    /// The singular values above the cutoff in step 1, and in either step.
    pub first: usize,
    pub highest: usize,
}

impl<'a> Steps<'a> {
    pub fn new(
        system: &'a System,
        store: &'a Store,
        settings: Settings,
        stance: Stance,
    ) -> Result<Self> {
        let (Settings { solver, rule, par, .. }, x) = (settings, system.moderate());
        let (is_numpy, lengths) = (rule.kind == Kind::NumPy, system.lengths(par));
        let by_svd = is_numpy || solver == Solver::Svd;
        let units = || if is_numpy { Units::common(lengths) } else { Units::new(lengths) };
        let by_columns =
            force(&store.by_columns, || Revealed::new(x, lengths, units(), by_svd, par))?;
        let scale_both_sides = || {
            if !by_columns.units.leave_unlike_rows(x, par) {
                return Ok(None);
            }
            let matrix = equilibrated(x, par)?;
            let lengths = scan::lengths(matrix.view(), par);
            let both =
                Revealed::new(matrix.view(), &lengths, Units::common(&lengths), by_svd, par)?;
            Ok(Some((matrix, both)))
        };
        let cutoff = if stance == Stance::Bold { Cutoff::BOLD } else { rule.cautious };
        let (first, work) = (by_columns.count(cutoff)?, &store.work[stance as usize]);
        let by_both_sides = match is_numpy || first == x.nrows().min(x.ncols()) {
            true => None,
            false => force(&store.by_both_sides, scale_both_sides)?.as_ref(),
        };
        let highest = by_both_sides.map_or(Ok(0), |it| it.1.count(cutoff.raised()))?.max(first);
        Ok(Self { system, settings, cutoff, work, by_columns, by_both_sides, first, highest })
    }

    /// The share of each of some `misfits` that this fit would leave at best, where that is known
    /// without making it.
    pub fn unexplained(&self, misfits: &[f64]) -> Result<Vec<f64>> {
        let (rows, b) = (self.system.given().nrows(), self.by_columns);
        let explained = b.project(b.is_tall, vectors(misfits, rows))?;
        let share = |(j, misfit): (usize, &[f64])| {
            let cosine = safe_norm(explained.column(j)) / safe_norm(misfit);
            if self.highest > self.first { 0.0 } else { (1.0 - cosine * cosine).max(0.0).sqrt() }
        };
        Ok(misfits.chunks_exact(rows).enumerate().map(share).collect())
    }

    /// Whether the highest count reaches the exact rank.
    fn is_exact(&self) -> bool {
        let (x, rank) = (self.system.moderate(), self.highest);
        if rank == x.nrows().min(x.ncols()) {
            return true;
        }
        let budget = (self.settings.rule.kind == Kind::ExactRank).then_some(Budget::UTMOST);
        match (budget.and_then(|it| exact::has_rank_within(x, rank, it)), self.by_both_sides) {
            (Some(is_exact), _) => is_exact,
            (_, Some((matrix, both))) if rank > self.first => {
                both.is_spanned_by(matrix.view(), rank)
            }
            _ => self.by_columns.is_spanned_by(x, rank),
        }
    }

    /// Steps 3 and 4, for each vector in `labels`.
    pub fn solve(&self, labels: &[f64], tolerance: f64) -> Result<Vec<Answer>> {
        let (Self { system, first, highest, .. }, Settings { rule, par, .. }) =
            (*self, self.settings);
        let (n, d) = system.given().shape();
        let is_exact = *self.work.is_exact.get_or_init(|| self.is_exact());
        if rule.kind == Kind::ExactRank {
            let found = self.pseudoinverse(labels, is_exact, tolerance)?;
            let is_complete = found.iter().all(Answer::is_ok);
            return is_complete.then_some(found).ok_or(SolveError::PrecisionLimit);
        }
        let noise_rows = |y| if highest > first { system.noise_rows(rule, y) } else { Vec::new() };
        let mut found = match is_exact && labels.chunks_exact(n).any(|y| noise_rows(y).is_empty()) {
            true => self.pseudoinverse(labels, is_exact, tolerance)?,
            false => vec![FAILED; labels.len() / n],
        };
        for (answer, y) in found.iter_mut().zip(labels.chunks_exact(n)) {
            let is_held =
                |theta| first == d || rule.kind == Kind::NumPy || system.can_hold(y, theta, par);
            if !answer
                .as_ref()
                .is_ok_and(|it| noise_rows(y).is_empty() && is_held(it.theta.as_slice()))
            {
                *answer = FAILED;
            }
        }
        // The rising cutoff ends this loop, at rank 0 if not before.
        let (mut cutoff, mut kept) = (self.cutoff, Some(&self.work.cut));
        while found.iter().any(Answer::is_err) {
            improve(&mut found, labels, f64::MAX, |labels| self.cut(kept.take(), cutoff, labels))?;
            cutoff = cutoff.times(RETREAT);
        }
        for (answer, y) in found.iter_mut().zip(labels.chunks_exact(n)) {
            answer.iter_mut().for_each(|solution| solution.dropped_rows = noise_rows(y));
        }
        Ok(found)
    }

    /// Step 3: X⁺y in double precision if the count `is_exact`, and then in exact arithmetic, as far as
    /// each is needed and can be had.
    fn pseudoinverse(&self, labels: &[f64], is_exact: bool, tolerance: f64) -> Result<Vec<Answer>> {
        let (Self { system, work, highest: rank, .. }, Settings { rule, par, .. }) =
            (*self, self.settings);
        let x = system.given();
        let (order, mut found) = (x.nrows().min(x.ncols()), vec![FAILED; labels.len() / x.nrows()]);
        let mut picks = [Pick::Independent, Pick::Longest, Pick::Across];
        // If only the columns are in unlike units, a dependence is best written among them.
        if self.by_columns.scaled.is_some() && rank < order && self.by_both_sides.is_none() {
            picks.rotate_right(1);
        }
        // Another basis can cost many factorisations, which only a small X can spare for last digits.
        let enough = if size(x) <= SMALL_MATRIX { tolerance } else { LOOSE_ACCURACY };
        for pick in picks.into_iter().filter(|_| is_exact) {
            let on_basis = |labels: &[f64]| match force(&work.products[pick as usize], || {
                self.product(pick)
            }) {
                Ok(it) => {
                    let answers = system.in_double(labels, |x, y| it.solve(x, y, tolerance, par));
                    Ok(describe(answers, rank, self.route(rank == order), it.condition))
                }
                Err(error) if error.is_outside_domain() => Ok(Vec::new()),
                Err(error) => Err(error),
            };
            improve(&mut found, labels, enough, on_basis)?;
        }
        // Whether a huge θ overflows can turn on its last bit.
        for solution in found.iter_mut().flatten().filter(|it| it.theta.amax() > f64::MAX / 2.0) {
            solution.error = 1.0;
        }
        let budget =
            if rule.kind == Kind::ExactRank { Budget::UTMOST } else { Budget::for_digits(x) };
        improve(&mut found, labels, tolerance, |labels| {
            let exact = work
                .exact
                .get_or_init(|| Exact::new(x, if is_exact { rank } else { order }, budget));
            Ok(exact.as_ref().map_or(Vec::new(), |exact| exact.solve(x, labels, budget)))
        })?;
        Ok(found)
    }

    /// It declines if such a basis is of no use.
    fn product(&self, pick: Pick) -> Result<Product> {
        let (x, b, rank) = (self.system.moderate(), self.by_columns, self.highest);
        let goal =
            if pick == Pick::Across { Goal::orient(x).1.transposed() } else { Goal::orient(x).1 };
        let a = goal.system(x);
        if pick == Pick::Independent && b.scaled.is_none() && rank <= b.qr.root.steps() {
            return Product::new(x, goal, b.basis(rank)?, b.par);
        }
        let lengths = scan::lengths(a, b.par);
        if pick == Pick::Longest && (rank == a.ncols() || !Units::new(&lengths).are_unlike) {
            return Err(SolveError::IllConditioned);
        }
        let units =
            if pick == Pick::Independent { Units::own(&lengths) } else { Units::common(&lengths) };
        Product::new(x, goal, pivots(a, units, rank, b.par)?.into(), b.par)
    }

    /// Step 4, at this `cutoff`. The cut is `kept` for later solves, if it has a place.
    fn cut(&self, kept: Option<&Lazy<Cut>>, cutoff: Cutoff, labels: &[f64]) -> Result<Vec<Answer>> {
        let (x, b, passing) = (self.system.moderate(), self.by_columns, Lazy::new());
        let (rank, longest) = (b.count(cutoff)?, peak(self.system.lengths(b.par)));
        if rank == 0 {
            return Ok(vec![Ok(certificate::zero(x.ncols(), true)); labels.len() / x.nrows()]);
        }
        let cut = force(kept.unwrap_or(&passing), || Cut::new(x, b, rank, longest))?;
        // The cut has made the spectrum, so only its certificate can fail.
        let answers = self.system.in_double(labels, |x, y| cut.solve(x, b, y).unwrap_or_default());
        Ok(describe(answers, rank, self.route(false), cut.condition))
    }

    fn route(&self, is_full: bool) -> Route {
        match self.settings.solver {
            Solver::Svd => Route::Svd,
            _ if is_full => Route::Qr,
            _ if self.settings.rule.kind == Kind::NumPy => Route::Svd,
            _ => Route::Cod,
        }
    }
}
