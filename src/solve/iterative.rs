//! LSQR and gradient descent. Both start from zero and never leave the row space of X, which is
//! why they reach the solution of least norm.

use faer::Par;

use super::kernel::norm;
use super::refine::Goal;
use super::scale::{self, Scaled};
use super::sweep::plain_sweep;
use super::{Design, Route, Solution, SolveError};

/// The most iterations that LSQR takes.
const LSQR_LIMIT: usize = 2_000;

/// The most steps that gradient descent takes.
const DESCENT_LIMIT: usize = 10_000;

/// LSQR declines once its estimate of ‖X‖‖X⁺‖ exceeds this.
const CONDITION_LIMIT: f64 = 1e7;

/// The stopping tolerance, on backward errors.
const TOLERANCE: f64 = 2.0 * f64::EPSILON;

/// An iteration, which returns θ and the number of steps that it took.
type Iteration = fn(&Operator, &[f64]) -> Result<(Vec<f64>, usize), SolveError>;

pub fn lsqr(x: Design, y: &[f64], par: Par) -> Result<Solution, SolveError> {
    let (theta, iterations) = run(x, y, par, bidiagonalise)?;
    Ok(Solution::new(theta, None, Route::Lsqr { iterations }))
}

pub fn gradient_descent(x: Design, y: &[f64], par: Par) -> Result<Solution, SolveError> {
    let (theta, iterations) = run(x, y, par, descend)?;
    Ok(Solution::new(theta, None, Route::GradientDescent { iterations }))
}

/// Scales X and y to about 1, and iterates.
fn run(
    x: Design,
    y: &[f64],
    par: Par,
    iterate: Iteration,
) -> Result<(Vec<f64>, usize), SolveError> {
    // An iteration cannot tell a tiny row or column from a zero one, where `Auto` can.
    let (a, _) = Goal::orient(x, y);
    if scale::grading(a) > 16 || scale::grading(a.transpose()) > 40 {
        return Err(SolveError::BadlyScaled);
    }
    let peak = scale::peak_exponents(a).into_iter().flatten().max().unwrap_or(0);
    let scaled = Scaled::new(x, vec![peak; x.columns]);
    let operator = Operator { x: scaled.matrix(), norm: norm(scaled.matrix().entries), par };
    let mut iterations = 0;
    let solve = |labels: Vec<f64>| {
        let (theta, steps) = iterate(&operator, &labels)?;
        iterations += steps;
        Ok(theta)
    };
    Ok((scale::in_bands(y, |_| 0, |_| peak, x.columns, solve)?, iterations))
}

struct Operator<'a> {
    x: Design<'a>,
    /// The Frobenius norm.
    norm: f64,
    par: Par,
}

impl Operator<'_> {
    /// `sum += Xv`.
    fn add_image(&self, v: &[f64], sum: &mut [f64]) {
        plain_sweep(self.x, v, sum, &mut [], self.par);
    }

    /// `sum += Xᵀu`.
    fn add_transposed_image(&self, u: &[f64], sum: &mut [f64]) {
        plain_sweep(self.x.transpose(), u, sum, &mut [], self.par);
    }

    /// Whether θ solves Xθ = y, or the least-squares problem, for data within rounding of these.
    fn converged(&self, residual: f64, gradient: f64, theta: f64) -> bool {
        residual <= TOLERANCE * self.norm * theta || gradient <= TOLERANCE * self.norm * residual
    }
}

fn rescale(vector: &mut [f64], factor: f64) {
    vector.iter_mut().for_each(|entry| *entry *= factor);
}

fn add_multiple(weight: f64, vector: &[f64], sum: &mut [f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, entry)| *sum += weight * entry);
}

/// Scales a non-zero vector to length 1, and returns its former length.
fn normalise(vector: &mut [f64]) -> f64 {
    let length = norm(vector);
    if length > 0.0 {
        rescale(vector, length.recip());
    }
    length
}

/// Paige and Saunders' LSQR, with their names for the scalars.
fn bidiagonalise(x: &Operator, y: &[f64]) -> Result<(Vec<f64>, usize), SolveError> {
    let mut theta = vec![0.0; x.x.columns];
    let (mut u, mut v) = (y.to_vec(), theta.clone());
    let mut phi_bar = normalise(&mut u);
    x.add_transposed_image(&u, &mut v);
    let mut alpha = normalise(&mut v);
    let (mut rho_bar, mut direction, mut inverse_squares) = (alpha, v.clone(), 0.0);
    for iteration in 0..LSQR_LIMIT {
        if x.converged(phi_bar, phi_bar * rho_bar.abs(), norm(&theta)) {
            return Ok((theta, iteration));
        }
        rescale(&mut u, -alpha);
        x.add_image(&v, &mut u);
        let beta = normalise(&mut u);
        rescale(&mut v, -beta);
        x.add_transposed_image(&u, &mut v);
        alpha = normalise(&mut v);

        let rho = rho_bar.hypot(beta);
        let (cosine, sine) = (rho_bar / rho, beta / rho);
        inverse_squares += (norm(&direction) / rho).powi(2);
        if x.norm * inverse_squares.sqrt() > CONDITION_LIMIT {
            return Err(SolveError::IllConditioned);
        }
        add_multiple(cosine * phi_bar / rho, &direction, &mut theta);
        rescale(&mut direction, -sine * alpha / rho);
        add_multiple(1.0, &v, &mut direction);
        (rho_bar, phi_bar) = (-cosine * alpha, sine * phi_bar);
    }
    Err(SolveError::IterationLimit { limit: LSQR_LIMIT })
}

/// Gradient descent on ‖Xθ − y‖², with exact line search.
fn descend(x: &Operator, y: &[f64]) -> Result<(Vec<f64>, usize), SolveError> {
    let mut theta = vec![0.0; x.x.columns];
    let (mut image, mut downhill, mut steps) = (y.to_vec(), theta.clone(), 0);
    // Thousands of updates make the residual drift, so a second leg starts from a fresh one.
    for _ in 0..2 {
        let mut residual: Vec<f64> = y.iter().map(|label| -label).collect();
        x.add_image(&theta, &mut residual);
        rescale(&mut residual, -1.0);
        let (start, mut leg) = (norm(&theta), vec![0.0; theta.len()]);
        loop {
            downhill.fill(0.0);
            x.add_transposed_image(&residual, &mut downhill);
            let slope = norm(&downhill);
            if x.converged(norm(&residual), slope, start.max(norm(&leg))) {
                break;
            }
            if steps == DESCENT_LIMIT {
                return Err(SolveError::IterationLimit { limit: DESCENT_LIMIT });
            }
            image.fill(0.0);
            x.add_image(&downhill, &mut image);
            let step = (slope / norm(&image)).powi(2);
            add_multiple(step, &downhill, &mut leg);
            add_multiple(-step, &image, &mut residual);
            steps += 1;
        }
        add_multiple(1.0, &leg, &mut theta);
    }
    Ok((theta, steps))
}
