//! The sampler that follows the paper's definitions word for word.

use nalgebra::DMatrix;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand_distr::{Poisson, StandardNormal};

use super::counts::binomial;
use super::limits::{SimulateError, admit_literal};
use super::{Law, Trial};
use crate::model::{Model, Sample};
use crate::seed::Stream;
use crate::solve::{SolveError, Solver};

/// Draws whole samples. It assumes none of the paper's lemmas, so it can be used to check them.
///
/// ```
/// use leastnorm::model::Parameters;
/// use leastnorm::seed::Seed;
/// use leastnorm::simulate::Literal;
///
/// let literal = Literal::new(&Parameters::default().at(9)?)?;
/// let rng = &mut Seed(1).stream();
/// let support = literal.support(rng);
/// let sample = literal.sample_q(&support, 100, rng);
/// assert!(sample.compress().sample.len() <= 18);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Literal {
    model: Model,
    head_scales: Vec<f64>,
    draws: Poisson<f64>,
    multiplicities: Vec<u64>,
    multiplicity: WeightedIndex<f64>,
}

impl Literal {
    /// A sampler for all three laws of `model`.
    ///
    /// # Errors
    /// If a trial would take over 4 GiB, or more precision than an `f64` has.
    pub fn new(model: &Model) -> Result<Self, SimulateError> {
        Self::for_law(model, Law::Q)
    }

    pub(super) fn for_law(model: &Model, law: Law) -> Result<Self, SimulateError> {
        admit_literal(model, law)?;
        let (multiplicities, weights): (_, Vec<_>) = model.rates().multiplicities().unzip();
        Ok(Self {
            model: model.clone(),
            head_scales: model.spectrum().head().iter().map(|value| value.sqrt()).collect(),
            draws: Poisson::new(model.mean_draws()).expect("cn is positive and at most 1e12"),
            multiplicities,
            multiplicity: WeightedIndex::new(weights).expect("the weights sum to 1"),
        })
    }

    /// The model that it draws from.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// `size` examples from D_n.
    pub fn sample_d(&self, size: usize, rng: &mut Stream) -> Sample {
        self.label(self.points(size, rng), |_| 1, rng)
    }

    /// `size` examples from P_n.
    pub fn sample_p(&self, size: usize, rng: &mut Stream) -> Sample {
        let multiplicity = |rng: &mut Stream| self.multiplicities[rng.sample(&self.multiplicity)];
        self.label(self.points(size, rng), multiplicity, rng)
    }

    /// U, the support of a fresh Q_n: bn points, one a column.
    pub fn support(&self, rng: &mut Stream) -> DMatrix<f64> {
        self.points(self.model.support_size() as usize, rng)
    }

    /// t ~ Poi(cn), the size of a sample from Q_n.
    pub fn draw_count(&self, rng: &mut Stream) -> usize {
        rng.sample(self.draws) as usize
    }

    /// r ~ Bin(bn, 1 − e^(−μ)), the size of Lemma 7's sample T from P_n.
    pub fn matched_count(&self, rng: &mut Stream) -> usize {
        binomial(self.model.support_size(), self.model.rates().seen(), rng) as usize
    }

    /// `size` examples from the Q_n with this support.
    pub fn sample_q(&self, support: &DMatrix<f64>, size: usize, rng: &mut Stream) -> Sample {
        let picks: Vec<_> = (0..size).map(|_| rng.random_range(0..support.ncols())).collect();
        self.observe(support, &picks, rng)
    }

    /// Lemma 7's S: a fresh support, a Poisson count, and that many examples.
    pub fn poissonized(&self, rng: &mut Stream) -> (DMatrix<f64>, Sample) {
        let support = self.support(rng);
        let sample = self.sample_q(&support, self.draw_count(rng), rng);
        (support, sample)
    }

    /// Turns each (x, y) into (−x, −y) with probability ½. That gives Q_n mean zero, and changes
    /// neither the interpolant nor its risk.
    pub fn with_random_signs(sample: &Sample, rng: &mut Stream) -> Sample {
        let (mut points, mut labels) = (sample.points().clone(), sample.labels().to_vec());
        for (mut point, label) in points.column_iter_mut().zip(&mut labels) {
            if rng.random() {
                point.neg_mut();
                *label = -*label;
            }
        }
        Sample::drawn(points, labels)
    }

    pub(super) fn trial(&self, law: Law, rng: &mut Stream) -> Result<Trial, SolveError> {
        let n = self.model.n() as usize;
        match law {
            Law::D => self.summarise(&self.sample_d(n, rng), None),
            Law::P => self.summarise(&self.sample_p(n, rng), None),
            Law::Q => {
                let (support, sample) = self.poissonized(rng);
                self.summarise(&sample, Some(&support))
            }
        }
    }

    /// Fits `sample`, and takes the risk on `support` if it came from Q_n.
    pub(crate) fn summarise(
        &self,
        sample: &Sample,
        support: Option<&DMatrix<f64>>,
    ) -> Result<Trial, SolveError> {
        let theta = sample.interpolant(Solver::Auto)?;
        let norm = theta.norm();
        let error = self.model.error(theta);
        let repeats = support.is_some() || self.model.spectrum().rank() == 0;
        Ok(Trial {
            draws: sample.len() as u64,
            distinct: if repeats { sample.distinct() } else { sample.len() } as u64,
            excess_risk: match support {
                Some(support) => Model::support_excess(support, &error),
                None => self.model.gaussian_excess(&error),
            },
            norm,
            distance: error.norm(),
        })
    }

    /// One example at each of the `picks` among the support points.
    pub(super) fn observe(
        &self,
        support: &DMatrix<f64>,
        picks: &[usize],
        rng: &mut Stream,
    ) -> Sample {
        let dim = support.nrows();
        let mut points = Vec::with_capacity(dim * picks.len());
        for pick in picks {
            points.extend_from_slice(&support.as_slice()[pick * dim..][..dim]);
        }
        self.label(DMatrix::from_vec(dim, picks.len(), points), |_| 1, rng)
    }

    fn points(&self, count: usize, rng: &mut Stream) -> DMatrix<f64> {
        let spectrum = self.model.spectrum();
        let (dim, tail_scale) = (spectrum.dim() as usize, spectrum.tail().sqrt());
        let mut entries = Vec::with_capacity(dim * count);
        // Nearly half of a trial is this loop. On a local copy, the generator's state stays in registers.
        let mut local = rng.clone();
        for _ in 0..count {
            let start = entries.len();
            entries.extend((&mut local).sample_iter::<f64, _>(StandardNormal).take(dim));
            let (head, tail) = entries[start..].split_at_mut(self.head_scales.len());
            head.iter_mut().zip(&self.head_scales).for_each(|(entry, scale)| *entry *= scale);
            tail.iter_mut().for_each(|entry| *entry *= tail_scale);
        }
        *rng = local;
        DMatrix::from_vec(dim, count, entries)
    }

    /// Labels each point with the mean of `multiplicity` draws from D_n(y | x).
    fn label(
        &self,
        points: DMatrix<f64>,
        multiplicity: impl Fn(&mut Stream) -> u64,
        rng: &mut Stream,
    ) -> Sample {
        let noise_scale = self.model.noise_variance().sqrt();
        let label = |point| {
            let count = multiplicity(rng);
            let noise: f64 = (0..count).map(|_| rng.sample::<f64, _>(StandardNormal)).sum();
            self.model.regression(point) + noise_scale * noise / count as f64
        };
        let labels = points.as_slice().chunks_exact(points.nrows()).map(label).collect();
        Sample::drawn(points, labels)
    }
}
