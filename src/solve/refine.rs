//! Iterative refinement, shared by the Cholesky, QR and SVD routes.
//!
//! A is whichever of X and Xᵀ is tall. Both problems ask for s = b + Au with Aᵀs = c:
//!
//! - least squares has b = -y and c = 0, and θ is u;
//! - least norm has b = 0 and c = y, and θ is s.
//!
//! A step is u -= (AᵀA)⁻¹(Aᵀs - c). With s and Aᵀs in double-double, it shrinks the error by
//! about κε if the inverse comes from QR or an SVD, and by κ²ε if it comes from the Gram matrix.
//! Neither Q nor U is ever needed.

use faer::Par;

use super::Design;
use super::inverse::Inverse;
use super::kernel::{norm, two_sum};
use super::sweep::{plain_sweep, sweep};

const EPSILON: f64 = f64::EPSILON;

/// What to solve for a tall matrix A.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    /// The θ that minimises ‖Aθ − y‖.
    LeastSquares(&'a [f64]),
    /// The shortest θ with Aᵀθ = y.
    LeastNorm(&'a [f64]),
}

/// A tall matrix with a factorisation of its columns `kept`. The other columns are ignored.
#[derive(Clone, Copy)]
pub struct Factored<'a> {
    pub a: Design<'a>,
    pub kept: &'a [usize],
    pub inverse: &'a Inverse,
    pub par: Par,
}

impl Factored<'_> {
    /// One solve and at most one correction, in working precision: enough if A is well conditioned.
    ///
    /// Returns `None` if the residual shows that it was not.
    pub fn solve_plainly(self, goal: Goal) -> Option<Vec<f64>> {
        let Self { a, par, .. } = self;
        let mut scratch = vec![0.0; 3 * a.columns];
        let (first, rest) = scratch.split_at_mut(a.columns);
        let (second, packed) = rest.split_at_mut(a.columns);
        let mut s = vec![0.0; a.rows];
        goal.start(&mut s, first);
        second.copy_from_slice(first);
        if let Goal::LeastSquares(_) = goal {
            plain_sweep(a, &[], &mut s, first, par);
        }
        let size = self.step(first, packed);
        plain_sweep(a, first, &mut s, second, par);
        let error = self.step(second, packed);
        match goal {
            Goal::LeastSquares(y) => (error <= EPSILON.sqrt() * norm(y))
                .then(|| first.iter().zip(second).map(|(u, step)| u + *step).collect()),
            Goal::LeastNorm(_) => {
                // Below this the measured error is the rounding of the residual itself.
                if error > (a.rows as f64).sqrt().clamp(8.0, 64.0) * EPSILON * size {
                    plain_sweep(a, second, &mut s, &mut [], par);
                }
                (error <= EPSILON.sqrt() * size).then_some(s)
            }
        }
    }

    /// Refines with double-double residuals until every coefficient is settled, or progress stops.
    ///
    /// `reach(i)` bounds the change in `u[kept[i]]` per unit change of Au. Coefficients below `negligible`
    /// times the fit may stay unsettled. Returns `None` if refinement does not converge.
    pub fn solve_precisely(
        self,
        goal: Goal,
        reach: impl Fn(usize) -> f64,
        negligible: f64,
    ) -> Option<Vec<f64>> {
        let Self { a, par, .. } = self;
        let mut scratch = vec![0.0; 5 * a.columns + a.rows];
        let (short, s_low) = scratch.split_at_mut(5 * a.columns);
        let mut short = short.chunks_exact_mut(a.columns);
        let [u, u_low, g, g_low, packed] = std::array::from_fn(|_| short.next().unwrap());
        let mut s = vec![0.0; a.rows];

        goal.start(&mut s, g);
        let labels = norm(&s);
        if let Goal::LeastSquares(_) = goal {
            plain_sweep(a, &[], &mut s, g, par);
        }
        let size = self.step(g, packed);
        u.copy_from_slice(g);
        let mut previous = f64::INFINITY;
        loop {
            goal.start(&mut s, g);
            s_low.fill(0.0);
            g_low.fill(0.0);
            sweep::<true>(a, [u, u_low], [&mut s, s_low], [g, g_low], par);
            let error = self.step(g, packed);
            for &j in self.kept {
                let [sum, rounding] = two_sum(u[j], g[j]);
                [u[j], u_low[j]] = two_sum(sum, rounding + u_low[j]);
            }
            let settled = |value: f64, error: f64| error <= EPSILON * value.abs();
            let all_settled = match goal {
                Goal::LeastSquares(_) => {
                    // u has had this step, which should shrink the error about as the last one did.
                    let left =
                        error * (16.0 * error / previous.min(size)).clamp(16.0 * EPSILON, 1.0);
                    self.kept.iter().enumerate().all(|(i, &j)| settled(u[j], left * reach(i)))
                }
                Goal::LeastNorm(_) => s.iter().all(|&entry| entry == 0.0 || settled(entry, error)),
            };
            let converged = error <= 8.0 * EPSILON * size.max(labels);
            let progressing = error < 0.75 * previous;
            if !progressing || all_settled || error <= EPSILON * negligible * size {
                return (all_settled || converged).then(|| match goal {
                    Goal::LeastSquares(_) => u.iter().zip(g).map(drop_noise).collect(),
                    Goal::LeastNorm(_) => s,
                });
            }
            previous = error;
        }
    }

    /// Replaces the gradient g by the step that cancels it, and returns ‖A·step‖.
    fn step(self, g: &mut [f64], packed: &mut [f64]) -> f64 {
        let packed = &mut packed[..self.kept.len()];
        packed.iter_mut().zip(self.kept).for_each(|(entry, &j)| *entry = -g[j]);
        let length = self.inverse.apply(packed);
        g.fill(0.0);
        packed.iter().zip(self.kept).for_each(|(&entry, &j)| g[j] = entry);
        length
    }
}

/// A coefficient no larger than its last correction has no correct digit. Zero is as good a
/// value, and undoing the column's scaling cannot blow it up.
fn drop_noise((&value, step): (&f64, &mut f64)) -> f64 {
    if value.abs() <= 4.0 * step.abs() { 0.0 } else { value }
}

impl<'a> Goal<'a> {
    /// The tall one of X and Xᵀ, and what Xθ = y asks of it. A square X counts as wide.
    pub fn orient(x: Design<'a>, y: &'a [f64]) -> (Design<'a>, Self) {
        match x.rows > x.columns {
            true => (x, Self::LeastSquares(y)),
            false => (x.transpose(), Self::LeastNorm(y)),
        }
    }

    /// Sets s = b and g = -c.
    fn start(self, s: &mut [f64], g: &mut [f64]) {
        let (y, negated, zeroed) = match self {
            Self::LeastSquares(y) => (y, s, g),
            Self::LeastNorm(y) => (y, g, s),
        };
        negated.iter_mut().zip(y).for_each(|(entry, y)| *entry = -y);
        zeroed.fill(0.0);
    }
}
