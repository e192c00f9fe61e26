//! How much refinement a solve gets.

use faer::Par;

use super::{Aim, Conditioning, EPSILON, Goal, Progress, Refinement, part};
use crate::solve::certificate::{self, ACCURACY, Answer, FAILED, better, distance, error_of};
use crate::solve::kernel::{
    View, add_multiple, irregular_number, misfit, negated, norm, plain_sweep, size, threads,
    weighted_norm, zeros,
};

/// One solve gets extra precision if its rounding errors would grow by more than this.
pub const PLAIN_GROWTH: f64 = 1e4;

/// A regression with at most this many entries gets it anyway: it costs a microsecond.
const TINY_REGRESSION: usize = 256;

/// Up to this many entries the steps are cheap, and go on until every coefficient is right.
pub const SMALL_MATRIX: usize = 1 << 14;

impl Refinement<'_> {
    /// Solves for each vector in `labels`, in the cheapest precision that keeps the relative error
    /// within `tolerance`. Their norms must be moderate.
    pub fn solve(self, labels: &[f64], tolerance: f64, par: Par) -> Vec<Answer> {
        let (rows, entries) = (self.goal.system(self.a).nrows(), size(self.a));
        let Conditioning { least, contraction, .. } = self.inverse.conditioning();
        let aim = if entries <= SMALL_MATRIX { Aim::Coefficients } else { Aim::Norm };
        if labels.len() == rows {
            let is_tiny = self.goal == Goal::LeastSquares && entries <= TINY_REGRESSION;
            if !is_tiny && least * least * PLAIN_GROWTH >= 1.0 {
                let plain = self.run(labels, Aim::Plain, par);
                let enough = tolerance.min(PLAIN_GROWTH * EPSILON);
                if error_of(&plain[0]) <= enough {
                    return plain;
                }
            }
            return self.run(labels, aim, par);
        }
        if tolerance > ACCURACY
            && contraction <= ACCURACY
            && let Some(answers) = self.in_one_step(labels, par)
        {
            return answers;
        }
        let answers = match EPSILON / least <= tolerance.max(ACCURACY) {
            true => self.run(labels, Aim::Plain, par),
            false => vec![FAILED; labels.len() / rows],
        };
        if answers.iter().all(|answer| error_of(answer) <= tolerance) {
            return answers;
        }
        threads::map(
            answers.into_iter().zip(labels.chunks_exact(rows)).collect(),
            par,
            |(plain, y)| {
                if error_of(&plain) <= tolerance {
                    plain
                } else {
                    better(plain, self.run(y, aim, Par::Seq).remove(0))
                }
            },
        )
    }

    /// The first step for several targets, if that is enough for all. A step is linear, so one irregular
    /// sum of the answers, each at length about 1, shows the errors of all for the price of one.
    fn in_one_step(self, labels: &[f64], par: Par) -> Option<Vec<Answer>> {
        let (Self { a, goal, inverse }, x) = (self, self.goal.system(self.a));
        let count = labels.len() / x.nrows();
        let times = |matrix: View, vectors: &[f64]| {
            let mut images = vec![0.0; matrix.nrows() * count];
            plain_sweep(matrix, vectors, &mut images, &mut [], par);
            images
        };
        let mut u = match goal {
            Goal::LeastSquares => negated(&times(a.transpose(), labels)),
            _ => negated(labels),
        };
        inverse.steps(&mut u, &mut vec![0.0; count], par);
        let thetas = if goal == Goal::LeastNorm { times(a, &u) } else { u };

        let (mut sum, mut y) = (zeros(x.ncols()), zeros(x.nrows()));
        for (at, theta) in thetas.chunks_exact(x.ncols()).enumerate() {
            let weight = (irregular_number(at) + irregular_number(at).signum()) / norm(theta);
            add_multiple(weight, theta, &mut sum);
            add_multiple(weight, part(labels, at, count), &mut y);
        }
        let mut residual = misfit(x, &sum, &y, par);
        let floor = match goal {
            Goal::LeastNorm => self.floor(0.0, &sum, Aim::Plain),
            _ => self.floor(
                weighted_norm(&sum, inverse.conditioning().weights),
                &residual,
                Aim::Plain,
            ),
        };
        if goal == Goal::LeastSquares {
            let mut gradient = zeros(x.ncols());
            plain_sweep(x, &[], &mut residual, &mut gradient, par);
            residual = gradient;
        }
        let mut moved = [0.0];
        inverse.steps(&mut residual.clone(), &mut moved, par);
        let progress = Progress { moved: moved[0], error: moved[0] + floor, floor };
        let sum = self.certify(sum, &y, &residual, progress, Aim::Plain, par).ok()?;
        (distance(&sum) <= ACCURACY).then(|| certificate::terms(&sum, &thetas))
    }
}
