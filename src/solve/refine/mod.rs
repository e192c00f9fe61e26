//! Iterative refinement: the one loop, for every factorisation and both precisions of residual.
//!
//! A is X or Xᵀ. Each [`Goal`] asks for a u and its image s = b + Au:
//!
//! | Goal | b | Wanted | θ |
//! |---|---|---|---|
//! | Least squares | −y | Aᵀs = 0 | u |
//! | Least norm | 0 | Aᵀs = y | s |
//! | Inverse | −y | s = 0 | u |
//!
//! A step takes what is still wanting through an approximate [`Inverse`], and one sweep over A
//! measures it again. In working precision that leaves an error of about κε, and several targets
//! share matrix products. In double-double, at four times the cost, it leaves κε².

mod plan;

use faer::Par;
pub use plan::{PLAIN_GROWTH, SMALL_MATRIX};

use super::certificate::{self, Answer, Candidate, FAILED, UNNOTICED, worst_misfit};
use super::kernel::simd::two_sum;
use super::kernel::{View, misfit, negated, norm, peak, plain_sweep, sweep, weighted_norm, zeros};

const EPSILON: f64 = f64::EPSILON;

/// A step that is not this much shorter than the last one makes no progress.
const PROGRESS: f64 = 0.5;

/// At the least progress, this many steps pass through the 106 bits of double-double.
const MOST_STEPS: usize = 106;

/// How far a step's pace, and the noise of double-double, can be above their estimates. Measured.
const MARGIN: f64 = 16.0;

/// What to solve for a matrix A.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// The θ that minimises ‖Aθ − y‖.
    LeastSquares,
    /// The shortest θ with Aᵀθ = y.
    LeastNorm,
    /// The θ with Aθ = y, for a square A.
    Inverse,
}

impl Goal {
    /// The tall one of X and Xᵀ, and what Xθ = y asks of it. A square X counts as wide.
    pub fn orient(x: View) -> (View, Self) {
        let goal = if x.nrows() > x.ncols() { Self::LeastSquares } else { Self::LeastNorm };
        (goal.system(x), goal)
    }

    /// What the same problem asks of Aᵀ.
    pub fn transposed(self) -> Self {
        if self == Self::LeastNorm { Self::LeastSquares } else { Self::LeastNorm }
    }

    /// X given A, or A given X.
    pub fn system(self, a: View) -> View {
        if self == Self::LeastNorm { a.transpose() } else { a }
    }
}

/// A factorisation of A, from which steps come.
pub trait Inverse: Sync {
    /// Replaces each residual by the step in u that cancels it, and writes that step's length.
    fn steps(&self, residuals: &mut [f64], lengths: &mut [f64], par: Par);

    fn conditioning(&self) -> Conditioning<'_>;
}

/// How errors, measured as steps are, relate to u.
#[derive(Clone, Copy)]
pub struct Conditioning<'a> {
    /// Rounding entry j of u is an error of this many times its own. It is 0 for an unused column.
    pub weights: &'a [f64],
    /// An error of 1 moves the weighted u by at most 1/`least`.
    pub least: f64,
    /// And u itself by at most this.
    pub magnification: f64,
    /// The share of an error in the worst direction that a step leaves.
    pub contraction: f64,
}

/// How far to go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// To the rounding of working precision.
    Plain,
    /// In double-double, until θ is right to rounding in norm.
    Norm,
    /// In double-double, until each coefficient is.
    Coefficients,
}

/// A problem of full rank, without its labels.
#[derive(Clone, Copy)]
pub struct Refinement<'a> {
    pub a: View<'a>,
    pub goal: Goal,
    pub inverse: &'a dyn Inverse,
}

/// Where the loop left one target.
#[derive(Clone, Copy)]
struct Progress {
    /// The length of the last step.
    moved: f64,
    /// What is left, measured as steps are. It is infinite unless the loop has converged.
    error: f64,
    /// How much of that the rounding of the residuals accounts for.
    floor: f64,
}

impl Refinement<'_> {
    /// The loop. In double-double it takes one vector of labels.
    pub fn run(self, labels: &[f64], aim: Aim, par: Par) -> Vec<Answer> {
        let Self { a, goal, inverse } = self;
        let (order, count) = (a.ncols(), labels.len() / goal.system(a).nrows());
        let mut s =
            if goal == Goal::LeastNorm { zeros(a.nrows() * count) } else { negated(labels) };
        let mut u = zeros(order * count);
        let mut scratch = zeros(2 * u.len() + count);
        let (g, rest) = scratch.split_at_mut(u.len());
        let (step, lengths) = rest.split_at_mut(u.len());
        let mut lows = zeros(if aim == Aim::Plain { 0 } else { 2 * order + a.nrows() });
        // An inverse needs no second product.
        let g = if goal == Goal::Inverse { &mut [] } else { g };
        let start = |vector: &mut [f64], has_labels: bool| match has_labels {
            true => vector.iter_mut().zip(labels).for_each(|(entry, label)| *entry = -label),
            false => vector.fill(0.0),
        };
        start(g, goal == Goal::LeastNorm);
        if goal == Goal::LeastSquares {
            plain_sweep(a, &[], &mut s, g, par);
        }

        let unknown = Progress { moved: 0.0, error: f64::INFINITY, floor: 0.0 };
        let mut progress = vec![unknown; count];
        for round in 0..MOST_STEPS {
            step.copy_from_slice(if goal == Goal::Inverse { &s } else { g });
            inverse.steps(step, lengths, par);
            for (j, (entry, &step)) in u.iter_mut().zip(&*step).enumerate() {
                let [sum, rounding] = two_sum(*entry, step);
                match lows.get_mut(j) {
                    Some(low) => [*entry, *low] = two_sum(sum, rounding + *low),
                    None => *entry = sum,
                }
            }
            let mut is_finished = round > 0;
            for (at, progress) in progress.iter_mut().enumerate() {
                let previous = std::mem::replace(&mut progress.moved, lengths[at]);
                if round > 0 {
                    let parts = [&u[..], &s, g, labels].map(|all| part(all, at, count));
                    // The first step came from a residual in working precision, and may be too short.
                    let is_stalled = !(progress.moved <= PROGRESS * previous || round == 1);
                    self.judge(progress, previous, is_stalled, parts, aim);
                    is_finished &= is_stalled || progress.error.is_finite();
                }
            }
            if is_finished {
                break;
            }
            start(g, goal == Goal::LeastNorm);
            // A θ that is s is corrected in place, since forming it anew would round it anew. Otherwise
            // s is formed from u, so that it forgets the rounding of a first step that was far too long.
            let is_update = goal == Goal::LeastNorm && aim == Aim::Plain;
            if round > 0 && !is_update {
                start(&mut s, goal != Goal::LeastNorm);
            }
            if aim == Aim::Plain {
                plain_sweep(a, if is_update { step } else { &u }, &mut s, g, par);
            } else {
                let (u_low, rest) = lows.split_at_mut(order);
                rest.fill(0.0);
                let (g_low, s_low) = rest.split_at_mut(order);
                sweep::<true>(a, [&u, u_low], [&mut s, s_low], [g, g_low], par);
            }
        }

        let (mut thetas, residuals) = match goal {
            Goal::LeastNorm => (s, &*g),
            Goal::LeastSquares => (u, &*g),
            Goal::Inverse => (u, &s[..]),
        };
        let conclude = |(at, progress): (usize, &Progress)| {
            let theta = match count {
                1 => std::mem::take(&mut thetas),
                _ => part(&thetas, at, count).to_vec(),
            };
            let [y, residual] = [labels, residuals].map(|all| part(all, at, count));
            self.certify(theta, y, residual, *progress, aim, par)
        };
        progress.iter().enumerate().map(conclude).collect()
    }

    /// The error that the rounding of the residuals can hide, for a u of this weighted `size`.
    fn floor(self, size: f64, s: &[f64], aim: Aim) -> f64 {
        let least = self.inverse.conditioning().least;
        let growth = match self.goal {
            Goal::LeastSquares => least.recip(),
            Goal::LeastNorm => least.recip() + roundings_of_sum(s.len()),
            Goal::Inverse => 0.0,
        };
        let unit = if aim == Aim::Plain { EPSILON } else { MARGIN * EPSILON * EPSILON };
        unit * (size + growth * norm(s))
    }

    /// Sets the error of a target if it needs no further step.
    fn judge(
        self,
        progress: &mut Progress,
        previous: f64,
        is_stalled: bool,
        [u, s, g, y]: [&[f64]; 4],
        aim: Aim,
    ) {
        let Conditioning { weights, least, magnification, contraction } =
            self.inverse.conditioning();
        let (moved, size, image) = (progress.moved, weighted_norm(u, weights), norm(s));
        let floor = self.floor(size, s, aim);
        let left = match self.goal {
            // u has had this step, and s has not.
            Goal::LeastNorm => moved,
            _ => moved * (MARGIN * moved / previous).max(contraction).min(1.0),
        };
        let least_of = |sizes: &mut dyn Iterator<Item = f64>| sizes.fold(f64::INFINITY, f64::min);
        let wanted = EPSILON
            * match (aim, self.goal) {
                (Aim::Plain, _) => 0.0,
                (Aim::Norm, Goal::LeastNorm) => MARGIN * image,
                (Aim::Norm, _) => MARGIN * f64::min(norm(u) / magnification, size * least),
                (Aim::Coefficients, Goal::LeastNorm) => {
                    least_of(&mut s.iter().map(|entry| entry.abs()).filter(|&entry| entry > 0.0))
                }
                (Aim::Coefficients, _) => {
                    let used = u.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
                    least * least_of(&mut used.map(|(entry, weight)| entry.abs() * weight))
                }
            };
        // A step can be short and yet matter to the certificate, if it is along a very long line of X.
        let rounding = certificate::rounding(self.a);
        let is_stable = || match self.goal {
            Goal::LeastSquares => {
                moved <= floor || certificate::is_within(g, weights, rounding * (size + image))
            }
            Goal::LeastNorm if aim != Aim::Plain => worst_misfit(g, weights) <= rounding * peak(y),
            _ => true,
        };
        // The sums of Aᵀs add up to y. If their terms repeat, so does their rounding, which no step shows.
        let unseen = match (self.goal, aim) {
            (Goal::LeastNorm, Aim::Plain) => EPSILON * roundings_of_sum(s.len()) * image / least,
            _ => 0.0,
        };
        progress.floor = floor;
        progress.error = if left <= floor.max(wanted) && is_stable() {
            left + floor + unseen
        } else if is_stalled && moved <= floor * s.len() as f64 {
            // Long sums have a higher floor. Above that, the factorisation is no good.
            moved + previous
        } else {
            f64::INFINITY
        };
    }

    fn certify(
        self,
        mut theta: Vec<f64>,
        y: &[f64],
        residual: &[f64],
        Progress { error, floor, .. }: Progress,
        aim: Aim,
        par: Par,
    ) -> Answer {
        let Conditioning { weights, least, magnification, .. } = self.inverse.conditioning();
        let x = self.goal.system(self.a);
        if aim != Aim::Plain {
            // Zero is as good a value for a coefficient with no correct digit, and is often the true one.
            for (j, entry) in theta.iter_mut().enumerate() {
                let weight = match self.goal {
                    Goal::LeastNorm => 1.0,
                    _ => f64::max(weights[j] * least, magnification.recip()),
                };
                if entry.abs() * weight <= floor {
                    *entry = 0.0;
                }
            }
        }
        let error = if self.goal == Goal::LeastNorm { error } else { error * magnification };
        let candidate = Candidate { x, y, theta, error };
        match (self.goal, aim) {
            (Goal::LeastSquares, _) => {
                candidate.if_optimal(residual, weights, certificate::rounding(x))
            }
            (_, Aim::Plain) => match worst_misfit(residual, weights) {
                worst if worst > UNNOTICED * peak(y) => FAILED,
                worst => candidate.if_fitting(worst),
            },
            // The residual in hand is that of θ before it was rounded.
            _ => {
                let worst = worst_misfit(&misfit(x, &candidate.theta, y, par), weights);
                candidate.if_fitting(worst)
            }
        }
    }
}

/// The rounding of a long sum, in ε. It grows as the root of its length, within a block.
fn roundings_of_sum(length: usize) -> f64 {
    (length as f64).sqrt().clamp(8.0, 64.0)
}

/// One of `count` vectors that are stored one after another.
fn part(all: &[f64], at: usize, count: usize) -> &[f64] {
    if count == 1 { all } else { &all[at * (all.len() / count)..][..all.len() / count] }
}
