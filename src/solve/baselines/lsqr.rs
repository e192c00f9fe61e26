//! Paige and Saunders' LSQR. Its iterations grow with the condition number, up to about 10⁶.

use super::iteration::{Converged, Operator};
use crate::solve::SolveError;
use crate::solve::kernel::{add_multiple, norm, rescale};

/// The most iterations. Chosen: a direct method is faster well before it.
const LIMIT: usize = 2_000;

/// Scales a non-zero vector to length 1, and returns its former length.
fn normalise(vector: &mut [f64]) -> f64 {
    let length = norm(vector);
    if length > 0.0 {
        rescale(vector, length.recip());
    }
    length
}

/// The scalars have Paige and Saunders' names.
pub fn solve(
    x: &Operator,
    y: &[f64],
    condition_limit: f64,
    limit: usize,
) -> Result<Converged, SolveError> {
    let limit = limit.min(LIMIT);
    let mut theta = vec![0.0; x.x.ncols()];
    let (mut u, mut v) = (y.to_vec(), theta.clone());
    let mut phi_bar = normalise(&mut u);
    x.add_transposed_image(&u, &mut v);
    let mut alpha = normalise(&mut v);
    let (mut rho_bar, mut direction, mut inverse_squares) = (alpha, v.clone(), 0.0);
    for iterations in 0..limit {
        if x.converged(phi_bar, phi_bar * rho_bar.abs(), norm(&theta)) {
            return Ok(Converged { theta, iterations, inverse_norm: f64::sqrt(inverse_squares) });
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
        if x.norm * inverse_squares.sqrt() > condition_limit {
            return Err(SolveError::IllConditioned);
        }
        add_multiple(cosine * phi_bar / rho, &direction, &mut theta);
        rescale(&mut direction, -sine * alpha / rho);
        add_multiple(1.0, &v, &mut direction);
        (rho_bar, phi_bar) = (-cosine * alpha, sine * phi_bar);
    }
    Err(SolveError::IterationLimit { limit })
}
