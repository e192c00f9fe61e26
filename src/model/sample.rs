//! Samples and their compression.

use std::hash::{Hash, Hasher};

use foldhash::{HashMap, HashMapExt};
use nalgebra::{DMatrix, DVector};

use super::ModelError;
use crate::solve::{Design, SolveError, Solver};

/// A finite multiset of examples (x, y).
///
/// ```
/// use leastnorm::model::Sample;
/// use nalgebra::dmatrix;
///
/// // Three points in one dimension; the first two are equal.
/// let sample = Sample::new(dmatrix![1.0, 1.0, 2.0], vec![0.0, 4.0, 1.0])?;
/// let compression = sample.compress();
/// assert_eq!(compression.sample.labels(), [2.0, 1.0]);
/// assert_eq!(compression.counts, [2, 1]);
/// # Ok::<(), leastnorm::model::ModelError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    points: DMatrix<f64>,
    labels: Vec<f64>,
}

/// C(S): each distinct point of S once, in order of first appearance, with its mean label.
#[derive(Clone, Debug, PartialEq)]
pub struct Compression {
    /// The distinct points and their mean labels.
    pub sample: Sample,
    /// How often each was seen.
    pub counts: Vec<usize>,
}

impl Sample {
    /// A sample with one **column** of `points` for each label.
    ///
    /// # Errors
    /// If the numbers of points and labels differ, or an entry is not finite.
    pub fn new(points: DMatrix<f64>, labels: Vec<f64>) -> Result<Self, ModelError> {
        if points.ncols() != labels.len() {
            return Err(ModelError::LabelCount { points: points.ncols(), labels: labels.len() });
        }
        let sample = Self { points, labels };
        let broken = |(x, y): (&[f64], f64)| !x.iter().chain([&y]).all(|entry| entry.is_finite());
        let first_broken = sample.examples().position(broken);
        first_broken.map_or(Ok(sample), |example| Err(ModelError::NonFiniteExample(example)))
    }

    /// For the simulators, whose draws are finite and of matching length by construction.
    pub(crate) fn drawn(points: DMatrix<f64>, labels: Vec<f64>) -> Self {
        Self { points, labels }
    }

    /// The number of examples, repeats included.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there is no example.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The points, one a column.
    pub fn points(&self) -> &DMatrix<f64> {
        &self.points
    }

    /// The labels.
    pub fn labels(&self) -> &[f64] {
        &self.labels
    }

    /// The point of example `index`.
    pub fn point(&self, index: usize) -> &[f64] {
        let dim = self.points.nrows();
        &self.points.as_slice()[index * dim..][..dim]
    }

    /// Each point with its label.
    pub fn examples(&self) -> impl ExactSizeIterator<Item = (&[f64], f64)> + Clone {
        self.labels.iter().enumerate().map(|(index, &label)| (self.point(index), label))
    }

    /// A(S), the least-squares solution of least norm, computed on the calling thread.
    ///
    /// # Errors
    /// As [`Solver::solve`].
    pub fn interpolant(&self, solver: Solver) -> Result<DVector<f64>, SolveError> {
        Ok(solver.solve_serial(Design::from(&self.points).transpose(), &self.labels)?.theta)
    }

    /// C(S), in time linear in the size of the sample. Points are equal as numbers: 0.0 = −0.0.
    pub fn compress(&self) -> Compression {
        let groups = self.groups();
        let mut points = Vec::with_capacity(groups.len() * self.points.nrows());
        groups.iter().for_each(|group| points.extend_from_slice(self.point(group.first)));
        let points = DMatrix::from_vec(self.points.nrows(), groups.len(), points);
        let (labels, counts) = groups.iter().map(|group| (group.mean, group.count)).unzip();
        Compression { sample: Self { points, labels }, counts }
    }

    /// #C(S), without copying a point.
    pub fn distinct(&self) -> usize {
        self.groups().len()
    }

    fn groups(&self) -> Vec<Group> {
        let mut places = HashMap::with_capacity(self.len());
        let mut groups = Vec::with_capacity(self.len());
        for (index, (point, label)) in self.examples().enumerate() {
            let place = *places.entry(Point(point)).or_insert_with(|| {
                groups.push(Group { first: index, count: 0, mean: 0.0 });
                groups.len() - 1
            });
            let group = &mut groups[place];
            group.count += 1;
            // A running mean in this form cannot overflow, and keeps equal labels exact.
            group.mean += label / group.count as f64 - group.mean / group.count as f64;
        }
        groups
    }
}

/// The examples that share one point.
struct Group {
    first: usize,
    count: usize,
    mean: f64,
}

/// A finite point as a key, so `==` is an equivalence.
#[derive(PartialEq)]
struct Point<'a>(&'a [f64]);

impl Eq for Point<'_> {}

impl Hash for Point<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Adding 0.0 turns −0.0 into 0.0 and changes nothing else.
        self.0.iter().for_each(|entry| state.write_u64((entry + 0.0).to_bits()));
    }
}
