//! Gradient descent on ‖Xθ − y‖², with exact line search. Its steps grow as the square of the
//! condition number, up to about 20.

use super::iteration::{Converged, Operator, TOLERANCE};
use crate::solve::SolveError;
use crate::solve::kernel::{add_multiple, misfit, negated, norm};

/// The most steps. Chosen: enough for a condition number of 20.
const LIMIT: usize = 10_000;

/// Thousands of updates make the residual drift, so a second leg starts from a fresh one.
const LEGS: usize = 2;

/// Derived: a step shrinks the error by 1 − 2/κ², and ε is e⁻³⁶.
const STEPS_PER_SQUARED_CONDITION: f64 = 18.0;

/// The first step at which the pace is judged. Chosen: the slowest directions dominate by then.
const FIRST_REVIEW: usize = 32;

/// Descent gives up once its pace points to this many times the limit. Chosen.
const HOPELESS: f64 = 2.0;

/// How far the fit moved in the step of the last review. With exact line search these moves always
/// shrink, and never more slowly than the error will in the end, so their pace is optimistic.
#[derive(Default)]
struct Pace(Option<f64>);

impl Pace {
    /// Whether the error cannot shrink by the factor `needed` in anything like `limit` steps.
    fn is_hopeless(&mut self, steps: usize, moved: f64, needed: f64, limit: usize) -> bool {
        if steps < FIRST_REVIEW / 2 || !steps.is_power_of_two() {
            return false;
        }
        let Some(earlier) = self.0.replace(moved) else { return false };
        let gain_per_step = (earlier / moved).ln() / (steps / 2) as f64;
        needed.ln() > gain_per_step * HOPELESS * limit as f64
    }
}

pub fn solve(x: &Operator, y: &[f64], limit: usize) -> Result<Converged, SolveError> {
    let limit = limit.min(LIMIT);
    let mut theta = vec![0.0; x.x.ncols()];
    let (mut image, mut downhill, mut steps) = (y.to_vec(), theta.clone(), 0);
    let mut longest_step: f64 = 0.0;
    for _ in 0..LEGS {
        let mut residual = negated(&misfit(x.x, &theta, y, x.par));
        let (start, mut leg) = (norm(&theta), vec![0.0; theta.len()]);
        let mut pace = Pace::default();
        // `limit` ends this loop.
        loop {
            downhill.fill(0.0);
            x.add_transposed_image(&residual, &mut downhill);
            let slope = norm(&downhill);
            let (misfit, size) = (norm(&residual), start.max(norm(&leg)));
            if x.converged(misfit, slope, size) {
                break;
            }
            image.fill(0.0);
            x.add_image(&downhill, &mut image);
            let step = (slope / norm(&image)).powi(2);
            // The slope at which one of the two tests of convergence would pass.
            let goal = TOLERANCE * x.norm * misfit.max(size * slope / misfit);
            if steps == limit || pace.is_hopeless(steps, slope * step.sqrt(), slope / goal, limit) {
                return Err(SolveError::IterationLimit { limit });
            }
            add_multiple(step, &downhill, &mut leg);
            add_multiple(-step, &image, &mut residual);
            longest_step = longest_step.max(step);
            steps += 1;
        }
        add_multiple(1.0, &leg, &mut theta);
    }
    // Exact line search zigzags with steps of about 2/σ₁², so its pace shows σ_min better than they do.
    let from_pace = (steps as f64 / STEPS_PER_SQUARED_CONDITION).sqrt();
    let inverse_norm = longest_step.sqrt() * from_pace.max(1.0);
    Ok(Converged { theta, iterations: steps, inverse_norm })
}
