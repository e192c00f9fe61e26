//! Valid bounds exist, so the theorems are about something: 1 + ‖θ‖² is one.
//!
//! At mean zero and unit scale, every direction of (x, y) has a second moment of at most 1. The
//! excess risk of θ is at most its risk, which is the second moment along (θ, −1).
//!
//! The laws here are sums of a few vectors with fair signs. Such a law is unit scale exactly when
//! its covariance is at most I, and its risks are finite sums.

use nalgebra::{DMatrix, DVector};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::claims::support::fits::least_norm;
use crate::claims::support::models::grid;
use crate::claims::support::noted::over;
use crate::harness::{About, Check, Checker, Claim, Kind, Twin};
use crate::model::Sample;

const DIM: usize = 3;
const ROUNDING: f64 = 1e-9;
const FITTED: &str = "the excess risk of an interpolant against its bound";
const TIGHTEST: &str = "the excess risk of the tightest θ against its bound";

/// 1 + ‖θ‖² bounds the excess risk on every mean-zero unit-scale law.
pub struct ValidBound;

#[derive(Clone, Debug)]
pub struct Case {
    /// x is the sum of these with fair signs, before scaling.
    steps: Vec<[f64; DIM]>,
    truth: [f64; DIM],
    /// y is θ*·x plus or minus this, before scaling.
    noise: f64,
    /// A mean for y, if the class admits one.
    offset: f64,
}

pub struct Subject {
    /// The bound, given ‖θ‖².
    bound: fn(f64) -> f64,
    any_mean: bool,
}

impl Claim for ValidBound {
    const ABOUT: About = About {
        id: "valid-bound",
        source: "this project",
        kind: Kind::Numerical,
        statement: "The excess risk of any θ is at most 1 + ‖θ‖², so a valid bound exists. It is tested \
                    on finite laws of scale exactly 1, for an interpolant and for the θ that makes it \
                    tightest.",
        hypotheses: "The law is unit scale and has mean zero.",
    };
    const USES: &[&str] = &["interpolant"];
    const CASES: u32 = 512;
    type Case = Case;
    type Subject = Subject;
    const SUBJECT: Subject = Subject { bound: |squared_norm| 1.0 + squared_norm, any_mean: false };

    fn cases() -> impl Strategy<Value = Case> {
        let vector = || prop::array::uniform(grid(-4..=4, 2));
        let noise = prop_oneof![Just(0.0), grid(1..=8, 4)];
        (vec(vector(), 0..=3), vector(), noise, grid(-40..=40, 4))
            .prop_map(|(steps, truth, noise, offset)| Case { steps, truth, noise, offset })
    }

    fn describe(Case { steps, truth, noise, offset }: &Case) -> String {
        format!(
            "x a signed sum of {steps:?}, θ* = {truth:?}, noise ±{noise}, and if y may have a mean, {offset}"
        )
    }

    fn check(subject: &Subject, case: &Case, checker: &mut Checker) -> Check {
        let truth = DVector::from_column_slice(&case.truth);
        // Each column is one term of (x, y). The last is the noise.
        let mut terms = DMatrix::zeros(DIM + 1, case.steps.len() + 1);
        for (mut term, step) in terms.column_iter_mut().zip(&case.steps) {
            term.rows_mut(0, DIM).copy_from_slice(step);
            term[DIM] = truth.dot(&DVector::from_column_slice(step));
        }
        terms[(DIM, case.steps.len())] = case.noise;
        let spread = (&terms * terms.transpose()).symmetric_eigen();
        let (widest, variance) = spread.eigenvalues.argmax();
        let scale = if variance > 0.0 { variance.sqrt() } else { 1.0 };

        // The atoms stay unscaled, and so exact. Scaling both x and y does not change the fit.
        let signs = DMatrix::from_fn(terms.ncols(), 1 << terms.ncols(), |term, atom| {
            [-1.0, 1.0][atom >> term & 1]
        });
        let (atoms, offset) =
            (terms * signs, if subject.any_mean { case.offset * scale } else { 0.0 });
        let points = atoms.rows(0, DIM).into_owned();
        let drawn = atoms.ncols().min(DIM);
        let labels = (0..drawn).map(|atom| atoms[(DIM, atom)] + offset).collect();
        let fitted = least_norm(&Sample::new(points.columns(0, drawn).into(), labels)?)?;

        // The θ for which (θ, −1) is the widest direction, unless that direction leaves y out.
        let direction = spread.eigenvectors.column(widest);
        let tightest =
            over(direction[DIM].abs(), ROUNDING).then(|| direction.rows(0, DIM) / -direction[DIM]);
        for (name, theta) in [(FITTED, Some(fitted)), (TIGHTEST, tightest)] {
            let Some(theta) = theta else { continue };
            let errors = points.tr_mul(&(&theta - &truth)).add_scalar(-offset) / scale;
            let bound = (subject.bound)(theta.norm_squared());
            checker.at_most(
                name,
                errors.norm_squared() / errors.len() as f64,
                (1.0 + ROUNDING) * bound,
            )?;
        }
        Ok(())
    }

    fn twins() -> Vec<Twin<Self>> {
        let point_mass = Case { steps: Vec::new(), truth: [0.0; DIM], noise: 0.0, offset: 10.0 };
        vec![
            Twin::at("E5: any mean", Subject { any_mean: true, ..Self::SUBJECT }, point_mass)
                .rejected_by([FITTED]),
            Twin::new(
                "0.999(1 + ‖θ‖²)",
                Subject { bound: |squared_norm| 0.999 * (1.0 + squared_norm), ..Self::SUBJECT },
            )
            .rejected_by([TIGHTEST]),
        ]
    }
}
