//! Deciding the rank of an equilibrated matrix, and choosing that many independent columns.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::svd::{ComputeSvdVectors::Thin, SvdParams, svd, svd_scratch};
use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use faer::{Mat, MatRef, Par};

use super::householder::Pivoted;
use super::inverse::{Inverse, largest_eigenvalue};
use super::products::{multiply, product};
use super::{Route, threads};

/// The rank cutoff for an n × d matrix, relative to its largest singular value.
///
/// The floor keeps the cutoff well above a factorisation's own rounding in tiny matrices.
pub fn relative_cutoff(n: usize, d: usize) -> f64 {
    n.max(d).max(8) as f64 * f64::EPSILON
}

/// Estimates the largest singular value of a non-zero matrix whose columns have norms of about 1.
pub fn largest_singular_value(r: MatRef<f64>) -> f64 {
    let mut image = vec![0.0; r.nrows()];
    let eigenvalue = largest_eigenvalue(r.ncols(), |v| {
        multiply(r, v, &mut image);
        multiply(r.transpose(), &image, v);
    });
    eigenvalue.sqrt().max(1.0)
}

/// Independent columns of a matrix, and the others in terms of them.
pub struct Basis {
    pub kept: Vec<usize>,
    pub dependent: Vec<usize>,
    /// Column j gives `dependent[j]` as a combination of the columns `kept`.
    pub combinations: Mat<f64>,
    /// Inverts the Gram matrix of the columns `kept`.
    pub inverse: Inverse,
    /// The least singular value of the columns `kept`.
    pub least: f64,
    pub route: Route,
}

impl Basis {
    /// All the columns of the triangle `r`, if they are clearly independent.
    pub fn whole(r: MatRef<f64>, relative_cutoff: f64) -> Option<Self> {
        let order = r.ncols();
        let (inverse, least) = invert(r, order);
        // The estimate errs upwards, hence the 2. The bound on the norm usually spares another.
        let clears = |largest: f64| least > 2.0 * relative_cutoff * largest;
        (clears(2.0 * (order as f64).sqrt()) || clears(largest_singular_value(r))).then(|| Self {
            kept: (0..order).collect(),
            dependent: Vec::new(),
            combinations: Mat::zeros(order, 0),
            inverse,
            least,
            route: Route::Qr,
        })
    }

    /// By pivoted QR, or `None` if pivoting hides a small singular value, as on Kahan's matrix.
    pub fn by_pivoting(matrix: MatRef<f64>, cutoff: f64, par: Par) -> Option<Self> {
        let Pivoted { r, order: mut kept, steps: mut rank } = Pivoted::new(matrix, cutoff, par);
        // A pivot overstates a singular value by about the root of the number of columns.
        let doubtful = 2.0 * (kept.len() as f64).sqrt() * cutoff;
        let (inverse, least) = loop {
            match invert(r.as_ref(), rank) {
                (inverse, least) if least > cutoff => break (inverse, least),
                _ if rank > 1 && r[(rank - 1, rank - 1)].abs() <= doubtful => rank -= 1,
                _ => return None,
            }
        };
        let mut combinations = r.get(..rank, rank..).to_owned();
        let par = threads::for_work(par, rank * rank * combinations.ncols() / 8);
        solve_upper_triangular_in_place(r.get(..rank, ..rank), combinations.as_mut(), par);
        let dependent = kept.split_off(rank);
        Some(Self { kept, dependent, combinations, inverse, least, route: Route::Cod })
    }

    /// By SVD, with the columns chosen by pivoting on the leading right singular vectors.
    pub fn by_svd(matrix: MatRef<f64>, cutoff: f64, par: Par) -> Option<Self> {
        let order = matrix.ncols();
        let par = threads::for_work(par, order.pow(3) / 8);
        let (mut u, mut sigma, mut v) = decompose(matrix, par)?;
        let rank = (0..order).filter(|&i| sigma[i] > cutoff).count().max(1);
        let mut kept: Vec<usize> = (0..order).collect();
        let mut dependent = Vec::new();
        if rank < order {
            kept = Pivoted::new(v.get(.., ..rank).transpose(), 0.0, par).order;
            dependent = kept.split_off(rank);
            (u, sigma, v) = decompose(columns(matrix, &kept).as_ref(), par)?;
        }
        let f = Mat::from_fn(rank, rank, |i, j| v[(j, i)] / sigma[i]);
        let rotated = product(u.transpose(), columns(matrix, &dependent).as_ref(), par);
        let combinations = product(f.transpose(), rotated.as_ref(), par);
        let (inverse, least) = (Inverse::Spectral(f), sigma[rank - 1]);
        Some(Self { kept, dependent, combinations, inverse, least, route: Route::Svd })
    }
}

fn invert(r: MatRef<f64>, order: usize) -> (Inverse, f64) {
    let inverse = Inverse::of_triangle(r, order);
    let least = inverse.least_singular_value(&vec![1.0; order]);
    (inverse, (0..order).map(|j| r[(j, j)].abs()).fold(least, f64::min))
}

fn decompose(matrix: MatRef<f64>, par: Par) -> Option<(Mat<f64>, Diag<f64>, Mat<f64>)> {
    let (rows, order) = matrix.shape();
    let (mut u, mut v) = (Mat::zeros(rows, order), Mat::zeros(order, order));
    let mut sigma = Diag::zeros(order);
    // faer's divide and conquer fails on one in six one-hot designs, so QR iteration does it all.
    let params = SvdParams { recursion_threshold: usize::MAX, ..faer::Auto::<f64>::auto() }.into();
    let mut memory = MemBuffer::new(svd_scratch::<f64>(rows, order, Thin, Thin, par, params));
    let stack = MemStack::new(&mut memory);
    svd(matrix, sigma.as_mut(), Some(u.as_mut()), Some(v.as_mut()), par, stack, params).ok()?;
    Some((u, sigma, v))
}

/// A copy of the chosen columns.
fn columns(matrix: MatRef<f64>, chosen: &[usize]) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), chosen.len(), |i, j| matrix[(i, chosen[j])])
}
