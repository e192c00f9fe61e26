//! X and what has been measured of it, with the exact rescaling that brings extreme magnitudes into
//! the range of double precision.

use std::sync::OnceLock;

use faer::Par;
use libm::scalbn;

use crate::solve::SolveError;
use crate::solve::certificate::Answer;
use crate::solve::kernel::{
    MODERATE, Matrix, Owned, View, dot, exponent, memory, norm, peak, safe_norm, scan, size,
};
use crate::solve::rank::{Rule, is_trifling};

/// X is rescaled if its longest column is beyond 2 to this power either way. That leaves 40 decades
/// of the moderate range for its shorter lines.
const CENTRAL_EXPONENTS: i32 = 64;

/// X as it was given, and in the *moderate* units of the routes in double precision.
pub struct System<'a> {
    given: Matrix<'a>,
    /// X divided by 2^`exponent`, if that is needed and is exact.
    rescaled: Option<Box<Owned>>,
    exponent: i32,
    lengths: OnceLock<Vec<f64>>,
    round_off_rows: OnceLock<Vec<usize>>,
}

impl<'a> System<'a> {
    pub fn new(given: Matrix<'a>) -> Self {
        let (lengths, round_off_rows) = <_>::default();
        Self { given, rescaled: None, exponent: 0, lengths, round_off_rows }
    }

    /// Checks the entries, and returns whether it has rescaled them.
    pub fn scan(&mut self, par: Par) -> Result<bool, SolveError> {
        let (x, lengths) = (self.given(), self.lengths(par));
        if let Some(column) = lengths.iter().position(|length| length.is_nan()) {
            let row = x.col(column).iter().position(|entry| !entry.is_finite()).unwrap_or(0);
            return Err(SolveError::NonFiniteEntry { row, column, value: x[(row, column)] });
        }
        let exponent = exponent(peak(lengths)).unwrap_or(0);
        if exponent.abs() > CENTRAL_EXPONENTS {
            memory::ensure(size(x))?;
            let mut matrix = Owned::copy_of(x);
            if divide(matrix.padded(0..x.ncols()), exponent) {
                (self.rescaled, self.exponent, self.lengths) =
                    (Some(matrix.into()), exponent, OnceLock::new());
            }
        }
        Ok(self.rescaled.is_some())
    }

    pub fn given(&self) -> View<'_> {
        self.given.view()
    }

    pub fn moderate(&self) -> View<'_> {
        self.rescaled.as_deref().map_or(self.given(), Owned::view)
    }

    /// Of the columns, in moderate units.
    pub fn lengths(&self, par: Par) -> &[f64] {
        self.lengths.get_or_init(|| scan::lengths(self.moderate(), par))
    }

    /// A size of X in moderate units, in those given.
    pub fn as_given(&self, size: f64) -> f64 {
        if self.exponent == 0 { size } else { scalbn(size, self.exponent) }
    }

    /// The rows that these labels show to be noise.
    pub fn noise_rows(&self, rule: Rule, y: &[f64]) -> Vec<usize> {
        Rule::noise_rows(self.round_off_rows.get_or_init(|| rule.round_off_rows(self.given())), y)
    }

    /// Whether double precision can hold θ. A bound from the lengths mostly spares a pass over X.
    pub fn can_hold(&self, y: &[f64], theta: &[f64], par: Par) -> bool {
        let roundings = Vec::from_iter(theta.iter().map(|entry| f64::EPSILON * entry.abs()));
        is_trifling(self.as_given(dot(&roundings, self.lengths(par))), peak(y))
            || is_trifling(safe_norm(&scan::term_sizes(self.given(), &roundings)), safe_norm(y))
    }

    /// Runs a route on X and finite labels in moderate units, and restores those of θ.
    pub fn in_double(
        &self,
        labels: &[f64],
        solve: impl FnOnce(View, &[f64]) -> Vec<Answer>,
    ) -> Vec<Answer> {
        let rows = self.given().nrows();
        let is_moderate = |y: &[f64]| MODERATE.contains(&norm(y)) || peak(y) == 0.0;
        if self.exponent == 0 && labels.chunks_exact(rows).all(is_moderate) {
            return solve(self.moderate(), labels);
        }
        let mut labels = labels.to_vec();
        let shifts = Vec::from_iter(labels.chunks_exact_mut(rows).map(|y| {
            let exponent = exponent(peak(y)).unwrap_or(0);
            (exponent - self.exponent, divide(y, exponent))
        }));
        let mut answers = solve(self.moderate(), &labels);
        for (answer, (shift, is_exact)) in answers.iter_mut().zip(shifts) {
            let Ok(answer) = answer else { continue };
            answer.theta.apply(|entry| *entry = scalbn(*entry, shift));
            // Nothing is known of a θ whose smallest labels were lost.
            answer.error = if is_exact { answer.error } else { 1.0 };
        }
        answers
    }
}

/// Divides by 2^`exponent`, and returns whether that was exact.
fn divide(values: &mut [f64], exponent: i32) -> bool {
    values.iter_mut().fold(true, |is_exact, value| {
        let given = std::mem::replace(value, scalbn(*value, -exponent));
        is_exact && scalbn(*value, exponent) == given
    })
}
