//! The order of the routes, for one variant on one matrix.
//!
//! | Route | Is left when |
//! |---|---|
//! | [`Direct`]: LU, the Gram matrix, or a baseline | It cannot show that the rule has nothing to cut, or an answer falls short |
//! | [`Steps`]: pivoted QR, then X⁺y or a cut | Never |

mod direct;
mod steps;
mod system;

use std::sync::OnceLock;

use direct::Direct;
use faer::Par;
use steps::{Steps, Store};
use system::System;

use super::certificate::{self, ACCURACY, Answer, FAILED, LOOSE_ACCURACY, improve};
use super::kernel::{Extremes, Matrix, View, peak, safe_norm, size};
use super::rank::{Kind, Rule, is_trifling};
use super::{SolveError, Solver};

/// Targets share matrix products only in working precision, and a solve in double-double takes ten
/// times as long. So beyond this many targets, and this many entries of X over all of them, six
/// digits are enough.
const FEW_TARGETS: usize = 4;
const CHEAP_ENTRIES: usize = 1 << 18;

/// What the caller has chosen.
#[derive(Clone, Copy)]
pub struct Settings {
    pub solver: Solver,
    pub rule: Rule,
    pub iteration_limit: usize,
    /// Whether the factorisation is to serve many solves, so that their cost counts for more.
    pub is_reused: bool,
    pub par: Par,
}

/// One of the two fits of the rule for rank.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    Cautious,
    Bold,
}

/// Work that is done when first needed, and kept.
pub type Lazy<T> = OnceLock<Result<T, SolveError>>;

pub fn force<T>(
    lazy: &Lazy<T>,
    make: impl FnOnce() -> Result<T, SolveError>,
) -> Result<&T, SolveError> {
    lazy.get_or_init(make).as_ref().map_err(Clone::clone)
}

/// The routes of one variant on one matrix.
pub struct Fit<'a> {
    pub settings: Settings,
    system: System<'a>,
    /// It is `None` if X is zero or empty.
    direct: Option<Result<Direct, SolveError>>,
    store: OnceLock<Box<Store>>,
}

impl<'a> Fit<'a> {
    #[inline]
    pub fn new(x: Matrix<'a>, settings: Settings) -> Result<Self, SolveError> {
        let (mut system, store) = (System::new(x), OnceLock::new());
        let is_empty = size(system.given()) == 0;
        // These see bad entries and extreme ones, so X is scanned only if they fail.
        let is_watchful = matches!(settings.solver, Solver::Auto | Solver::Cholesky) && !is_empty;
        let mut direct = is_watchful.then(|| Direct::new(system.given(), &settings));
        if !is_empty && !matches!(direct, Some(Ok(_))) {
            let is_rescaled = system.scan(settings.par)?;
            if system.lengths(settings.par).iter().all(|&length| length == 0.0) {
                direct = None;
            } else if is_rescaled || !is_watchful {
                direct = Some(Direct::new(system.moderate(), &settings));
            }
        }
        Ok(Self { settings, system, direct, store })
    }

    pub fn x(&self) -> View<'_> {
        self.system.given()
    }

    /// Whether X may have lines of round-off size that matter.
    pub fn may_have_round_off(&self) -> bool {
        let least = match &self.direct {
            Some(Ok(direct)) => direct.least * direct.lengths.least,
            Some(Err(_)) => Extremes::of(self.system.lengths(self.settings.par)).least,
            None => return false,
        };
        self.settings.rule.may_have_round_off(self.x(), self.system.as_given(least))
    }

    /// Does the work that every solve needs, or says why the variant declines X.
    pub fn prepare(&self) -> Result<(), SolveError> {
        if let Some(Err(_)) = self.direct {
            let Settings { solver, rule, .. } = self.settings;
            let stance = if rule.kind == Kind::Rounded { Stance::Bold } else { Stance::Cautious };
            let (steps, (n, d)) = (self.steps(stance)?, self.x().shape());
            if solver == Solver::Qr && steps.highest < n.min(d) {
                return Err(SolveError::IllConditioned);
            }
        }
        Ok(())
    }

    /// Declines unless the variant may count singular values.
    pub fn steps(&self, stance: Stance) -> Result<Steps<'_>, SolveError> {
        match (self.settings.solver, &self.direct) {
            (Solver::Auto | Solver::Qr | Solver::Cod | Solver::Svd, _)
            | (Solver::Cholesky, Some(Ok(_))) => Steps::new(
                &self.system,
                self.store.get_or_init(<_>::default),
                self.settings,
                stance,
            ),
            (_, Some(Err(error))) => Err(error.clone()),
            _ => Err(SolveError::Uncertified),
        }
    }

    /// The fit of each vector in `labels`, which are finite. They are `count` of so many `targets`.
    pub fn solve(
        &self,
        labels: &[f64],
        count: usize,
        targets: usize,
        stance: Stance,
    ) -> Result<Vec<Answer>, SolveError> {
        let (Settings { solver, rule, par, .. }, x) = (self.settings, self.x());
        let is_many = targets > FEW_TARGETS && targets * size(x) > CHEAP_ENTRIES;
        let tolerance = if is_many { LOOSE_ACCURACY } else { ACCURACY };
        let mut found = match &self.direct {
            None => return Ok(vec![Ok(certificate::zero(x.ncols(), false)); count]),
            Some(Err(_)) => vec![FAILED; count],
            Some(Ok(direct)) => {
                let mut found = direct.solve(&self.system, labels, tolerance, &self.settings);
                // Unless it has shown the columns to be independent, it has scaled the rows.
                let is_exempt = matches!(rule.kind, Kind::NumPy | Kind::ExactRank)
                    || x.nrows() > x.ncols() && direct.rank.is_none_or(|rank| rank == x.ncols());
                let norm =
                    self.system.as_given(direct.lengths.greatest) * (x.nrows() as f64).sqrt();
                for (answer, y) in found.iter_mut().zip(labels.chunks_exact(x.nrows())) {
                    let Ok(theta) = answer.as_ref().map(|it| it.theta.as_slice()) else { continue };
                    let length = safe_norm(theta);
                    let has_noise =
                        || self.may_have_round_off() && !self.system.noise_rows(rule, y).is_empty();
                    let is_held = || {
                        is_trifling(f64::EPSILON * norm * length, peak(y))
                            || self.system.can_hold(y, theta, par)
                    };
                    // Whether a huge θ overflows can turn on its last bit.
                    if length > f64::MAX / 2.0 || !is_exempt && (has_noise() || !is_held()) {
                        *answer = FAILED;
                    }
                }
                found
            }
        };
        if !matches!(solver, Solver::Lsqr | Solver::GradientDescent | Solver::Nalgebra) {
            improve(&mut found, labels, tolerance, |y| self.steps(stance)?.solve(y, tolerance))?;
        }
        Ok(found)
    }

    /// Whether a direct route has taken X.
    pub fn is_direct(&self) -> bool {
        matches!(self.direct, Some(Ok(_)))
    }
}
