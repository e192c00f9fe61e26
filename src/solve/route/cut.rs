//! Step 4: the fit of a matrix that has been truncated at a rank.
//!
//! BP = QLZᵀ is restricted to the leading columns V of Z, and a last, cheap QR gives LV = HU. So the
//! truncated B is (QH)U(PZV)ᵀ: a triangle between two maps that keep lengths. θ is then a true
//! least-squares fit within a subspace, gap or no gap. It needs no refinement.

use super::revealed::{Revealed, Spectrum};
use crate::solve::SolveError;
use crate::solve::certificate::{self, Answer};
use crate::solve::kernel::{
    Extremes, Householder, Owned, Triangle, View, irregular_number, memory, peak, safe_norm,
    scatter, vectors,
};

/// The shortest θ is taken unless this share of a fit leaks through the discarded part of X. If the
/// singular values fall by less than this at the cut, it is sure to.
const LARGEST_LEAK: f64 = 1e-3;

/// The fits on which the leak is measured. One alone could miss the worst direction.
const PROBES: usize = 4;

/// X at a lower rank, ready to solve. The factorisation that it comes from is passed to each call.
pub struct Cut {
    rank: usize,
    /// H and U.
    core: Householder,
    shortest: Option<Shortest>,
    /// The least singular value that is kept, in the units of step 1.
    least: f64,
    /// How far the subspace may be turned from that of a truncated SVD.
    angle: f64,
    pub condition: f64,
}

/// With unlike units, the conditions Nᵀθ = w that the best fits meet, and the QR of N.
struct Shortest {
    qr: Householder,
    /// The coefficient that each row of N stands for. The heaviest come first, as QR needs.
    rows: Vec<usize>,
    /// How far a unit error in the scaled conditions reaches outside the range of N.
    sensitivity: f64,
}

impl Cut {
    /// For a rank of at least 1. `longest` is the greatest length of a column of X.
    pub fn new(x: View, b: &Revealed, rank: usize, longest: f64) -> Result<Self, SolveError> {
        let Spectrum { second, values, vectors } = b.spectrum()?;
        // A wide X gives θ in the span of Q's leading columns, which makes it a true fit already.
        let height = if b.is_tall || vectors.is_some() { values.len() } else { rank };
        memory::ensure(3 * x.ncols().max(values.len()) * rank)?;
        let mut restricted = Owned::zeros(height, rank);
        // Rows and columns are reversed, so that the zeros of L are at the foot and cost nothing.
        let mut to = restricted.view_mut().reverse_rows_mut();
        let (least, next) = (Extremes::of(&values[..rank]).least, peak(&values[rank..]));
        let rounding = f64::EPSILON * (b.qr.factors.len() as f64).sqrt() * b.largest;
        let angle = if let Some(vectors) = vectors {
            let lower = second.r_transposed(height);
            to.copy_from(
                Owned::product(lower.view(), vectors.view().subcols(0, rank), b.par).view(),
            );
            rounding / (least - next).abs()
        } else {
            to.reverse_cols_mut()
                .copy_from_triangular_lower(second.r().transpose().get(..height, ..rank));
            (rounding + next) / least
        };
        let (core, condition) =
            (Householder::new(restricted, b.par), peak(values).max(b.largest) / least);
        let mut cut = Self { rank, core, shortest: None, least, angle, condition };
        if b.units.are_unlike {
            let fits =
                Owned::from_fn(rank, PROBES, |i, j| irregular_number(i * PROBES + j).signum());
            let mut thetas = cut.thetas(b, fits.view())?;
            if next <= LARGEST_LEAK * least {
                let labels = cut.expand(b, b.is_tall, fits.view())?;
                let leak = |thetas: &Owned| {
                    let images = Owned::product(x, thetas.view(), b.par);
                    (images.view() - labels.view()).norm_l2() / (PROBES as f64).sqrt()
                };
                cut.shortest = cut.shortest(b)?;
                let shortest = cut.thetas(b, fits.view())?;
                match leak(&shortest) <= LARGEST_LEAK.max(2.0 * leak(&thetas)) {
                    true => thetas = shortest,
                    false => cut.shortest = None,
                }
            }
            cut.condition = longest * thetas.view().norm_l2() / fits.view().norm_l2();
            // Otherwise θ depends on the scaling, and can be any distance from the shortest cut.
            cut.angle = if cut.shortest.is_some() { angle } else { f64::INFINITY };
        }
        Ok(cut)
    }

    /// Solves for each vector in `labels`. Their norms must be moderate.
    pub fn solve(&self, x: View, b: &Revealed, labels: &[f64]) -> Result<Vec<Answer>, SolveError> {
        let mut fits = b.project(b.is_tall, vectors(labels, x.nrows()))?;
        if b.is_tall {
            fits = Owned::copy_of(fits.view().reverse_rows());
            self.core.apply(fits.view_mut(), true, b.par);
        } else if let Some(v) = &b.spectrum()?.vectors {
            fits = Owned::product(v.view().transpose(), fits.view(), b.par);
        } else {
            fits = Owned::copy_of(fits.view().subrows(0, self.rank).reverse_rows());
        }
        let thetas = self.thetas(b, fits.view().subrows(0, self.rank))?;
        let thetas = Vec::from_iter((0..thetas.columns).map(|j| thetas.column(j))).concat();

        let factors = &b.units.factors;
        let error = |theta: &[f64], residual: f64| {
            let norm = |power: i32| {
                safe_norm(&Vec::from_iter(
                    theta.iter().zip(factors).map(|(entry, unit)| entry * unit.powi(power)),
                ))
            };
            // The shortest θ also turns with the null space, which unlike units distort.
            let in_null_space = self.shortest.as_ref().map_or(0.0, |it| it.sensitivity * norm(1));
            let reach = (norm(-1) + residual / self.least) * peak(factors) + in_null_space;
            if reach == 0.0 { 0.0 } else { self.angle * reach / safe_norm(theta) }
        };
        Ok(certificate::cuts(x, labels, &thetas, error, b.par))
    }

    /// Multiplies by QH if `is_long`, and otherwise by PZV.
    fn expand(&self, b: &Revealed, is_long: bool, coordinates: View) -> Result<Owned, SolveError> {
        let Spectrum { second, vectors, .. } = b.spectrum()?;
        if is_long {
            let mut work = Owned::above_zeros(coordinates, self.core.rows());
            self.core.apply(work.view_mut(), false, b.par);
            return Ok(b.qr.expand(work.view().reverse_rows(), b.par));
        }
        let turned = vectors
            .as_ref()
            .map(|v| Owned::product(v.view().subcols(0, self.rank), coordinates, b.par));
        let top = turned.as_ref().map_or(coordinates.reverse_rows(), Owned::view);
        let mut work = Owned::above_zeros(top, second.rows());
        second.apply(work.view_mut(), false, b.par);
        Ok(scatter_rows(work, &b.qr.root.order))
    }

    /// The θs whose `fits` have these coordinates, and that are shortest: as they stand, or else in
    /// the units of step 1.
    fn thetas(&self, b: &Revealed, fits: View) -> Result<Owned, SolveError> {
        let (mut coordinates, u) = (Owned::copy_of(fits), self.core.r());
        match b.is_tall {
            true => Triangle::Upper.divide(u, coordinates.view_mut(), b.par),
            false => Triangle::Lower.divide(u.transpose(), coordinates.view_mut(), b.par),
        }
        let Some(Shortest { qr, rows, .. }) = &self.shortest else {
            let mut thetas = self.expand(b, !b.is_tall, coordinates.view())?;
            thetas.scale_rows(&b.units.factors);
            return Ok(thetas);
        };
        let entry = |i: usize, j| coordinates.column(j)[qr.order[i]] * b.units.factors[rows[0]];
        let mut conditions = Owned::from_fn(self.rank, fits.ncols(), entry);
        Triangle::Lower.divide(qr.r().transpose(), conditions.view_mut(), b.par);
        let mut work = Owned::above_zeros(conditions.view(), rows.len());
        qr.apply(work.view_mut(), false, b.par);
        Ok(scatter_rows(work, rows))
    }

    fn shortest(&self, b: &Revealed) -> Result<Option<Shortest>, SolveError> {
        let (factors, rank) = (&b.units.factors, self.rank);
        let identity = Owned::from_fn(rank, rank, |i, j| f64::from(i == j));
        let span = self.expand(b, !b.is_tall, identity.view())?;
        let mut rows = Vec::from_iter(0..factors.len());
        rows.sort_by(|&a, &b| factors[a].total_cmp(&factors[b]));
        let weight = |i: usize| factors[rows[0]] / factors[rows[i]];
        let conditions =
            Owned::from_fn(rows.len(), rank, |i, j| span.column(j)[rows[i]] * weight(i));
        let qr = Householder::pivoted(conditions, rank, &|_| 0.0, b.par);
        let mut shaken =
            Owned::from_fn(rows.len(), 1, |i, _| weight(i) * (2.0 + irregular_number(i)));
        qr.apply(shaken.view_mut(), true, b.par);
        let sensitivity = safe_norm(&shaken.column(0)[rank..]) / factors[rows[0]];
        Ok((qr.steps() == rank).then_some(Shortest { qr, rows, sensitivity }))
    }
}

/// Moves row i to row `indices[i]`.
fn scatter_rows(mut matrix: Owned, indices: &[usize]) -> Owned {
    for j in 0..matrix.columns {
        let moved = scatter(matrix.column(j), indices, indices.len());
        matrix.column_mut(j).copy_from_slice(&moved);
    }
    matrix
}
