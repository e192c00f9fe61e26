//! X, factored once for any number of solves, and the choice between the cautious and the bold fit.

use std::cell::LazyCell;

use faer::Par;

use super::certificate::{Answer, concatenated};
use super::fit::{Fit, Settings, Stance};
use super::kernel::{Matrix, Owned, memory, misfit, safe_norm, scatter, size, threads};
use super::rank::{Kind, Rule, chance};
use super::{Design, Route, Solution, SolveError, Solver};

/// The most entries of y and θ that are solved for together: 32 MB.
const BATCH_ENTRIES: usize = 1 << 22;

/// But enough columns to make a matrix product efficient.
const LEAST_BATCH: usize = 16;

/// The copies of a batch that a route may hold at once.
const BATCH_COPIES: usize = 4;

impl Solver {
    /// Solves, sharing a large problem among the threads of the current rayon pool.
    ///
    /// # Errors
    ///
    /// As [`least_norm`](super::least_norm), or if the input is outside this variant's domain.
    pub fn solve<'a>(self, x: impl Into<Design<'a>>, y: &[f64]) -> Result<Solution, SolveError> {
        self.solve_on(x.into(), y, threads::all())
    }

    /// Solves on the calling thread, so that the result's bits do not depend on the thread count.
    ///
    /// # Errors
    ///
    /// As [`Solver::solve`].
    pub fn solve_serial<'a>(
        self,
        x: impl Into<Design<'a>>,
        y: &[f64],
    ) -> Result<Solution, SolveError> {
        self.solve_on(x.into(), y, Par::Seq)
    }

    /// Does the work that depends on X alone, for any number of solves.
    ///
    /// # Errors
    ///
    /// If an entry is not finite, or X is outside this variant's domain.
    pub fn factor<'a>(self, x: impl Into<Design<'a>>) -> Result<Factorization<'a>, SolveError> {
        let (x, par) = (x.into(), threads::all());
        threads::within_pool(par, work(x), || Factorization::new(self, x, true, par))
    }

    fn solve_on(self, x: Design, y: &[f64], par: Par) -> Result<Solution, SolveError> {
        // Bad labels must not pass for a matrix outside the domain.
        check_labels(x.shape().0, y)?;
        threads::within_pool(par, work(x), || {
            Factorization::new(self, x, false, par)?.answer(y, 1)?.swap_remove(0)
        })
    }
}

fn check_labels(rows: usize, y: &[f64]) -> Result<(), SolveError> {
    if y.len() != rows {
        return Err(SolveError::LengthMismatch { rows, labels: y.len() });
    }
    let row = if safe_norm(y).is_finite() { None } else { y.iter().position(|it| !it.is_finite()) };
    row.map_or(Ok(()), |row| Err(SolveError::NonFiniteLabel { row, value: y[row] }))
}

/// The multiply-adds of a factorisation, roughly.
fn work(x: Design) -> usize {
    let (rows, columns) = x.shape();
    (rows * columns).saturating_mul(rows.min(columns))
}

/// A matrix with the work done that does not depend on y. It comes from [`Solver::factor`].
///
/// ```
/// use leastnorm::solve::Solver;
/// use nalgebra::dmatrix;
///
/// let x = dmatrix![1.0, 0.0, 1.0; 0.0, 2.0, 0.0];
/// let factorization = Solver::Auto.factor(&x)?;
/// assert!((factorization.solve(&[4.0, 6.0])?.theta[1] - 3.0).abs() < 1e-14);
///
/// let solutions = factorization.solve_columns(&dmatrix![4.0, 0.0; 6.0, 2.0])?;
/// assert!((solutions[1].theta[1] - 1.0).abs() < 1e-14);
/// # Ok::<(), leastnorm::solve::SolveError>(())
/// ```
pub struct Factorization<'a> {
    whole: Fit<'a>,
    /// The columns of round-off size, and the fit of the others, if there are any of the first.
    dropped: Vec<usize>,
    trimmed: Option<Box<(Vec<usize>, Fit<'a>)>>,
}

impl<'a> Factorization<'a> {
    #[inline]
    fn new(
        solver: Solver,
        design: Design<'a>,
        is_reused: bool,
        par: Par,
    ) -> Result<Self, SolveError> {
        match design.rcond {
            Some(rcond) if rcond.is_nan() || rcond >= 1.0 => return Err(SolveError::InvalidRcond),
            Some(rcond) if rcond > 0.0 && rcond < f64::EPSILON => {
                // An SVD cannot resolve such an `rcond`. If it drops anything, it acts as ε.
                let at = |rcond| Self::new(solver, design.with_rcond(rcond), is_reused, par);
                let drops_nothing = |all: &Self| {
                    let solution = all.solve(&vec![0.0; design.shape().0]);
                    solution.is_ok_and(|found| found.condition.unwrap_or(1.0) * rcond < 1.0)
                };
                return at(0.0).ok().filter(drops_nothing).map_or_else(|| at(f64::EPSILON), Ok);
            }
            _ => {}
        }
        let x = design.store()?;
        let rule = Rule::new(x.view(), design.precision, design.rcond);
        let settings =
            Settings { solver, rule, iteration_limit: design.iteration_limit, is_reused, par };
        let whole = Fit::new(x, settings)?;
        let dropped =
            if whole.may_have_round_off() { rule.round_off(whole.x()) } else { Vec::new() };
        if dropped.is_empty() {
            return whole.prepare().map(|()| Self { whole, dropped, trimmed: None });
        }
        let kept =
            Vec::from_iter((0..whole.x().ncols()).filter(|j| dropped.binary_search(j).is_err()));
        memory::ensure(size(whole.x()))?;
        let rest = Fit::new(Matrix::Owned(Owned::select(whole.x(), &kept)), settings)?;
        rest.prepare().map(|()| Self { whole, dropped, trimmed: Some(Box::new((kept, rest))) })
    }

    /// The θ of least norm among those that minimise ‖Xθ − y‖.
    ///
    /// # Errors
    ///
    /// As [`Solver::solve`].
    pub fn solve(&self, y: &[f64]) -> Result<Solution, SolveError> {
        check_labels(self.whole.x().nrows(), y)?;
        self.answer(y, 1)?.swap_remove(0)
    }

    /// A solution for each column of `y`, which has a row for each row of X. That is much faster
    /// than one solve after another, and may keep fewer digits, as [`Solution::error`] then says. If
    /// one column shows that a small singular value is real, it counts for all.
    ///
    /// # Errors
    ///
    /// As [`Self::solve`]. One that is due to a column is wrapped in [`SolveError::InColumn`] if `y`
    /// has several.
    pub fn solve_columns<'y>(&self, y: impl Into<Design<'y>>) -> Result<Vec<Solution>, SolveError> {
        let (x, y) = (self.whole.x(), y.into());
        let (rows, count) = y.shape();
        let locate = |column: usize| {
            move |error| {
                if count > 1 {
                    SolveError::InColumn { column, error: Box::new(error) }
                } else {
                    error
                }
            }
        };
        if rows != x.nrows() {
            return Err(SolveError::LengthMismatch { rows: x.nrows(), labels: rows });
        }
        memory::ensure(x.ncols().saturating_mul(count))?;
        let labels = y.columns()?;
        (0..count).try_for_each(|at| {
            check_labels(rows, &labels[at * rows..][..rows]).map_err(locate(at))
        })?;
        let (par, work) = (self.whole.settings.par, size(x).saturating_mul(count));
        let answers = threads::within_pool(par, work, || self.answer(&labels, count))?;
        answers.into_iter().enumerate().map(|(at, answer)| answer.map_err(locate(at))).collect()
    }

    /// The rule for rank, on `count` finite vectors of labels, stored one after another.
    fn answer(&self, labels: &[f64], count: usize) -> Result<Vec<Answer>, SolveError> {
        let (Settings { solver, rule, .. }, (n, d)) = (self.whole.settings, self.whole.x().shape());
        let mut fit = self.trimmed.as_ref().map_or(&self.whole, |trimmed| &trimmed.1);
        let mut found = in_batches(fit, labels, count, Stance::Cautious)?;
        if let Some((kept, _)) = self.trimmed.as_deref() {
            for solution in found.iter_mut().flatten() {
                solution.theta = scatter(solution.theta.as_slice(), kept, d).into();
                (solution.cut, solution.dropped_columns) = (true, self.dropped.clone());
            }
        }
        let is_cut = found.iter().all(Result::is_ok) && found.iter().flatten().any(|it| it.cut);
        if rule.kind == Kind::Rounded
            && is_cut
            && let Some(bold) = self.bold_if_better(labels, &found)?
        {
            (found, fit) = (bold, &self.whole);
        }
        let needs_full_rank = matches!(solver, Solver::Cholesky | Solver::Qr);
        for answer in &mut found {
            match answer {
                Ok(it) if !it.theta.iter().fold(true, |all, entry| all & entry.is_finite()) => {
                    *answer = Err(SolveError::Overflow)
                }
                Ok(it)
                    if needs_full_rank
                        && it.route != Route::Zero
                        && it.rank < Some(n.min(fit.x().ncols())) =>
                {
                    *answer = Err(SolveError::IllConditioned);
                }
                Ok(it) => it.error = it.error.min(1.0),
                Err(_) => {}
            }
        }
        Ok(found)
    }

    /// The bold fit of all the targets, if it is better than the `cautious` one for any.
    fn bold_if_better(
        &self,
        labels: &[f64],
        cautious: &[Answer],
    ) -> Result<Option<Vec<Answer>>, SolveError> {
        let (x, count) = (self.whole.x(), cautious.len());
        let rank = |answer: &Answer| answer.as_ref().ok().and_then(|it| it.rank).unwrap_or(0);
        let misfits = |answers: &[Answer]| {
            misfit(x, &concatenated(answers, x.ncols()), labels, self.whole.settings.par)
        };
        memory::ensure(3 * labels.len())?;
        let before = LazyCell::new(|| misfits(cautious));
        let length = |all: &[f64], at: usize| safe_norm(&all[at * x.nrows()..][..x.nrows()]);
        let is_better = |at: usize, share: f64, high: usize| {
            let gained = high.saturating_sub(rank(&cautious[at]));
            chance::is_beyond(share, gained, x.nrows() - high, count)
                && length(&before, at) > chance::ROUNDING * length(labels, at)
        };
        if !self.whole.is_direct() {
            // Mostly the count, or else one projection, shows that the bold fit is not worth making.
            let steps = self.whole.steps(Stance::Bold)?;
            let high = steps.highest.min(x.nrows() - 1);
            if steps.first == x.nrows() || cautious.iter().all(|it| rank(it) >= high) {
                return Ok(None);
            }
            let shares = steps.unexplained(&before)?;
            if !(0..count).any(|at| is_better(at, shares[at], high)) {
                return Ok(None);
            }
        }
        let bold = in_batches(&self.whole, labels, count, Stance::Bold)?;
        if bold.iter().any(Result::is_err) {
            // A variant that declines the bold fit cannot tell that the cautious one is right.
            return Ok(Some(bold));
        }
        let after = misfits(&bold);
        if !(0..count)
            .any(|at| is_better(at, length(&after, at) / length(&before, at), rank(&bold[at])))
        {
            return Ok(None);
        }
        match self.dropped.iter().find(|&&j| x.col(j).iter().all(|&entry| entry == x[(0, j)])) {
            Some(&column) => Err(SolveError::DoubtfulColumn { column, peak: x[(0, column)].abs() }),
            None => Ok(Some(bold)),
        }
    }
}

/// Solves for a few targets at a time, which bounds the working space.
fn in_batches(
    fit: &Fit,
    labels: &[f64],
    count: usize,
    stance: Stance,
) -> Result<Vec<Answer>, SolveError> {
    let (n, d) = fit.x().shape();
    let mut found = Vec::with_capacity(count);
    for batch in threads::blocks(0..count, (BATCH_ENTRIES / (n + d + 1)).max(LEAST_BATCH)) {
        memory::ensure(BATCH_COPIES * (n + d) * batch.len())?;
        found.extend(fit.solve(
            &labels[batch.start * n..batch.end * n],
            batch.len(),
            count,
            stance,
        )?);
    }
    Ok(found)
}

impl std::fmt::Debug for Factorization<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Factorization({} × {})", self.whole.x().nrows(), self.whole.x().ncols())
    }
}
