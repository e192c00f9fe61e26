//! The conclusion that Theorems 1 and 2 share, and its check.
//!
//! The certificate gives Pr_T[ε ≤ c₂] ≤ γ for every bound, and `markov-count` turns that into a
//! fraction of the bin. Here both are put to bounds that are as small as validity allows.
//!
//! A size is *tight* if ε ≤ c₂ with probability over ½. At any other, ε ≤ c₂ on k fits in a row has
//! probability at most 2⁻ᵏ. So at a random size of the bin it has at most the fraction, plus 2⁻ᵏ.

use rand::RngExt;

use super::certificate::{Certificate, at_least, at_most};
use super::chain::{self, CHAIN, Fits, SIDES};
use crate::claims::support::hypotheses::{Admission, audible, full_rank, paper_rates, require};
use crate::claims::support::models::{built, describe};
use crate::claims::support::noted::over;
use crate::harness::{Check, Checker, Claim, Comparison, Twin};
use crate::model::{Bin, MAX_N, Model, Parameters, Rates};
use crate::simulate::{Law, Simulator, Trial};
use crate::stats::Side;

pub const TIGHT: Comparison =
    Comparison::probability("ε ≤ c₂ on 7 fits in a row, at a random size", Side::Above, 0.2)
        .times(3);
const FITS_IN_A_ROW: i32 = 7;
/// The three bounds.
const BOUNDS: [&str; 3] = [
    "the least valid multiple of a power of the norm",
    "ε small at a rarely low norm",
    "ε small at a rarely high norm",
];
const PAPERS_CONSTANT: &str = "the paper's constant against ours";

/// The first is the one that a run reports. Past 0.09 the fraction is too near 1 to be tested.
pub const DELTAS: [f64; 4] = [0.01, 0.04, 0.08, 0.003];
/// A fresh trial exceeds the largest of this many over δ with probability at most δ, unless those
/// were as unlucky as e⁻³⁵. That is 10⁻⁵ of the risk of one decision.
const PILOT_TIMES_DELTA: f64 = 35.0;
/// From n = 39.0064 ln(2/δ) on, the paper's own route gives a constant.
const PAPERS_LEAST_N: f64 = 39.0064;

#[derive(Clone, Debug)]
pub struct Case {
    /// Its n is the centre of the bin.
    pub model: Model,
    pub delta: f64,
    /// B. The first bound rises by as much at the end of the bin.
    pub antimonotonicity: f64,
    /// And is in proportion to this power of the norm.
    pub on_norm: f64,
    /// See [`Fits::plainly`].
    pub plainly: bool,
}

/// The theorem as it is stated, or with one thing wrong.
#[derive(Clone, Copy)]
pub struct Wording {
    /// Its c₂ over the true one.
    level: f64,
    /// The least bound that it admits, over the least valid one.
    validity: f64,
    /// The rise that it admits, over B.
    rise: f64,
    fits: Fits,
}

impl Wording {
    pub const STATED: Self = Self { level: 1.0, validity: 1.0, rise: 1.0, fits: Fits::TRUE };

    /// At n = 10⁶ the least valid constant is within 2% of c₂, so each is tight on the whole bin.
    pub fn twins<C: Claim<Case = Case>>(subject: fn(Self) -> C::Subject) -> Vec<Twin<C>> {
        let twin = |name, wording| Twin::at(name, subject(wording), Case::paper(Bin { s: 1000 }));
        let tight = |name, wording| twin(name, wording).rejected_in(BOUNDS[0], [TIGHT]).off_by(0.8);
        let mut twins = vec![
            tight(
                "validity dropped, for a bound 3% too small",
                Self { validity: 0.97, ..Self::STATED },
            ),
            tight(
                "antimonotonicity dropped, for a rise of 1.03B",
                Self { rise: 1.03, ..Self::STATED },
            ),
            tight("c₂ too large by 3%", Self { level: 1.03, ..Self::STATED }),
            twin("a fifth of c₂", Self { level: 0.2, ..Self::STATED })
                .rejected_by([PAPERS_CONSTANT]),
        ];
        twins.extend(Fits::WRONG.into_iter().enumerate().map(|(side, (name, fits))| {
            let twin = twin(name, Self { fits, ..Self::STATED }).off_by(0.25);
            twin.rejected_in(BOUNDS[side + 1], [TIGHT]).rejected_in(SIDES[side], [CHAIN])
        }));
        twins
    }
}

impl Case {
    /// Bounds that never rise, at the δ that a run reports.
    pub fn plain(model: Model) -> Self {
        // A c that is typed to five digits would move r off the centre of a large bin.
        let model = built(&Parameters { c: Rates::default().c(), ..model.parameters() }, model.n());
        Self { model, delta: DELTAS[0], antimonotonicity: 1.0, on_norm: 0.0, plainly: false }
    }

    pub fn paper(bin: Bin) -> Self {
        Self::plain(built(&Parameters::default(), bin.centre()))
    }

    pub fn describe(&self) -> String {
        let Self { model, delta, antimonotonicity, on_norm, plainly } = self;
        let sampler = if *plainly { ", by the plain sampler" } else { "" };
        format!("{}, δ = {delta}, B = {antimonotonicity}, norm^{on_norm}{sampler}", describe(model))
    }

    pub fn check(&self, wording: Wording, checker: &mut Checker) -> Check {
        let (model, delta) = (&self.model, self.delta);
        checker.reached(admit(model, delta).is_ok(), "the hypotheses")?;
        let (level, fraction) = constants(model, delta);
        let level = wording.level * level;
        if !over(PAPERS_LEAST_N * (2.0 / delta).ln(), model.n() as f64) {
            checker.at_most(PAPERS_CONSTANT, model.rates().risk_floor(), level)?;
        }
        let fits = Fits { plainly: self.plainly, ..wording.fits };
        chain::check(model, delta, fits, checker)?;

        let on_q = Simulator::new(model, Law::Q)?;
        let pilot = checker
            .replicate((PILOT_TIMES_DELTA / delta).ceil() as u64, |rng| Ok(on_q.trial(rng)?))?;
        let largest =
            |of: &dyn Fn(&Trial) -> f64| pilot.iter().map(of).fold(f64::NEG_INFINITY, f64::max);
        let (bin, rise) = (Bin::of(model.n()).sizes(), wording.rise * self.antimonotonicity);
        let shape =
            |norm: f64, size| norm.powf(self.on_norm) * if size > *bin.end() { rise } else { 1.0 };
        let multiple = wording.validity * largest(&|it| it.excess_risk / shape(it.norm, it.draws));
        let (lowest, highest) = (-largest(&|it| -it.norm), largest(&|it| it.norm));
        let c2 = level * model.noise_variance() / self.antimonotonicity;
        // The other two bounds are infinite at every norm that Q_n is likely to give.
        let is_small = |norm: f64, size| {
            [!over(multiple * shape(norm, size), c2), over(lowest, norm), over(norm, highest)]
        };

        let limit = fraction + 0.5f64.powi(FITS_IN_A_ROW);
        let runs = checker.replicate(checker.draws_at(TIGHT, limit, 1), |rng| {
            let (size, mut always) = (rng.random_range(bin.clone()), [true; BOUNDS.len()]);
            for _ in 0..FITS_IN_A_ROW {
                if always.contains(&true) {
                    let now = is_small(fits.norm(model, size, rng)?, size);
                    always = std::array::from_fn(|bound| always[bound] && now[bound]);
                }
            }
            Ok(always)
        })?;
        for (bound, name) in BOUNDS.iter().enumerate() {
            checker.part(name);
            checker.probability(TIGHT, runs.iter().map(|always| always[bound]), limit)?;
        }
        checker.part("");
        checker.conclude(format_args!(
            "at n = {} and δ = {delta}, c₂ = {level}σ²/B at all but {fraction} of the bin",
            model.n()
        ));
        Ok(())
    }
}

/// Bc₂/σ², and the fraction of the bin that may be tight, each rounded to the safe side.
fn constants(model: &Model, delta: f64) -> (f64, f64) {
    let certificate = Certificate::of(model);
    let level = at_least(certificate.level(delta));
    (level, at_most(certificate.exception(level, delta) / model.rates().edge_mass_limit()))
}

/// The hypotheses of Theorem 2 on the model, and that its conclusion can fail.
pub fn admit(model: &Model, delta: f64) -> Admission {
    let (n, bin) = (model.n(), Bin::of(model.n()));
    paper_rates(model)?;
    full_rank(model)?;
    require(
        n == bin.centre(),
        "n = s² + s",
        format_args!("n is {n}; the centre of its bin is {}", bin.centre()),
    )?;
    require(
        *bin.sizes().end() <= MAX_N,
        "a bin that ends below 1e9",
        "the last such centre is 999919262",
    )?;
    audible(model)?;
    let (eta, jump) = (model.wild_support_bound(), Certificate::of(model).jump());
    let found = format_args!("η_n is {eta:.3} and the bound on Pr[t > 2·#C] is {jump:.3}");
    require(constants(model, delta).1 < 0.8, format_args!("e√π·γ < 0.8 at δ = {delta}"), found)?;
    chain::admit(model)
}
