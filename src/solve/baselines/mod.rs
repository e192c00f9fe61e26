//! The variants that are there to be compared with. They neither refine nor raise their precision.

mod descent;
pub mod iteration;
mod lsqr;
pub mod nalgebra;

use faer::Par;

use super::certificate::{Answer, Candidate, FAILED, LOOSE_ACCURACY, error_of};
use super::kernel::{View, negated, norm, plain_sweep, scan};

/// The backward error allowed in each column. These methods are stable only in the norm of all of X.
const LOOSE_TOLERANCE: f64 = 1e-10;

/// Passes θ if it is optimal, and a backward stable method cannot be far off. Rounding X can move θ
/// by ε times ‖θ‖ times the `condition`, and ε times the residual times `to_residual` (Wedin's bound).
fn unrefined(
    x: View,
    y: &[f64],
    theta: Vec<f64>,
    [condition, to_residual]: [f64; 2],
    par: Par,
) -> Answer {
    let (mut residual, mut gradient) = (negated(y), vec![0.0; x.ncols()]);
    plain_sweep(x, &theta, &mut residual, &mut gradient, par);
    let error = f64::EPSILON * (condition * norm(&theta) + to_residual * norm(&residual));
    let answer = Candidate { x, y, theta, error }.if_optimal(
        &gradient,
        &scan::lengths(x, par),
        LOOSE_TOLERANCE,
    );
    if error_of(&answer) <= LOOSE_ACCURACY { answer } else { FAILED }
}
