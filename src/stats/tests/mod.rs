//! Each test and planner against a plain version of it, which sorts and scans everything.
//!
//! The plain versions share no code and no constant with the real ones. The data are the same on
//! every run.

mod cdfs;
mod plans;
mod refusals;
mod tables;

use rand::RngExt;

use super::Examination;
use crate::seed::Seed;

/// What a test reports, as far as it bears on its verdict and its gap.
#[derive(Clone, Copy, Debug)]
struct Found {
    statistic: f64,
    threshold: f64,
    unseen: f64,
}

impl Found {
    fn rejects(self) -> bool {
        self.statistic > self.threshold
    }

    #[track_caller]
    fn assert_is(self, real: &Examination, case: &str) {
        let Examination { test, unseen, .. } = *real;
        let pairs = [
            (self.statistic, test.statistic),
            (self.threshold, test.threshold),
            (self.unseen, unseen),
        ];
        let is_near = |(plain, real): (f64, f64)| plain == real || (plain - real).abs() < 1e-11;
        assert!(pairs.into_iter().all(is_near), "{case}: {test:?} and {unseen}, not {self:?}");
    }
}

fn uniforms(count: usize, seed: u64) -> Vec<f64> {
    let mut rng = Seed(seed).stream();
    (0..count).map(|_| rng.random()).collect()
}

fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values
}

fn kl(rate: f64, p: f64) -> f64 {
    let of_hits = if rate > 0.0 { rate * (rate / p).ln() } else { 0.0 };
    of_hits + if rate < 1.0 { (1.0 - rate) * ((1.0 - rate) / (1.0 - p)).ln() } else { 0.0 }
}

/// Chernoff's test of `rate` against `p`, toward `end`, which is 0 or 1.
fn chernoff(rate: f64, p: f64, end: f64, trials: f64, level: f64) -> Found {
    let can_reject = trials * kl(end, p) > -level.ln();
    let (mut critical, mut step) = if can_reject { (p, end - p) } else { (end, 0.0) };
    for _ in 0..70 {
        step /= 2.0;
        if trials * kl(critical + step, p) <= -level.ln() {
            critical += step;
        }
    }
    Found {
        statistic: (2.0 * end - 1.0) * (rate - p),
        threshold: (critical - p).abs(),
        unseen: 0.0,
    }
}

/// The test of the most surprising of `events`: each is its hits, and the range of its probability.
fn most_surprising(events: &[(f64, f64, f64)], trials: f64, level: f64) -> Found {
    let events = events.iter().map(|&(hits, least, most)| {
        let (rate, least, most) = (hits / trials, least.clamp(0.0, 1.0), most.clamp(0.0, 1.0));
        (kl(rate, rate.min(most).max(least)), rate, least, most)
    });
    let (_, rate, least, most) = events.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    match 2.0 * rate > least + most {
        true => chernoff(rate, most, 1.0, trials, level),
        false => chernoff(rate, least, 0.0, trials, level),
    }
}
