//! When the laws are unit scale: E exp(u·(z − Ez)) ≤ exp(‖u‖²/2) for z = (x, y) and every u.

use nalgebra::DMatrix;

use super::Model;

impl Model {
    /// Whether D_n is unit scale. If it is, so is P_n, whose noise is smaller.
    pub fn is_unit_scale(&self) -> bool {
        // The covariance of (x, y) is at most I exactly when this Schur complement is not negative.
        let signal: f64 = (self.theta().iter().zip(self.theta_variances()))
            .filter(|(theta, _)| **theta != 0.0)
            .map(|(theta, value)| theta * theta * value / (1.0 - value))
            .sum();
        self.spectrum().norm() <= 1.0 && self.noise_variance() + signal <= 1.0
    }

    /// τ = (1−σ²)/(1−σ²+‖θ*‖²): with ‖Σ‖ ≤ τ, D_n is unit scale wherever θ* points.
    pub fn unit_scale_limit(&self) -> f64 {
        let room = 1.0 - self.noise_variance();
        let theta: f64 = self.theta().iter().map(|entry| entry * entry).sum();
        if room > 0.0 { room / (room + theta) } else { 0.0 }
    }

    /// Whether exp(‖x‖²/τ) has a mean of at most 2 over `support`, which makes the signed Q_n on
    /// it unit scale.
    pub fn is_tame_support(&self, support: &DMatrix<f64>) -> bool {
        let limit = self.unit_scale_limit();
        let total: f64 = support.column_iter().map(|x| (x.norm_squared() / limit).exp()).sum();
        total <= 2.0 * support.ncols() as f64
    }

    /// η_n, Chebyshev's bound on the probability that a support is not
    /// [tame](Self::is_tame_support). It is 1 where the inequality says nothing.
    pub fn wild_support_bound(&self) -> f64 {
        let limit = self.unit_scale_limit();
        if 4.0 * self.spectrum().norm() >= limit {
            return 1.0;
        }
        // ln E exp(power·‖x‖²/τ).
        let log_moment =
            |power: f64| self.spectrum().sum(|value| -0.5 * (-2.0 * power * value / limit).ln_1p());
        let mean = log_moment(1.0).exp();
        if mean >= 2.0 {
            return 1.0;
        }
        let variance = mean * mean * (log_moment(2.0) - 2.0 * log_moment(1.0)).exp_m1();
        (variance / (self.support_size() as f64 * (2.0 - mean).powi(2))).clamp(0.0, 1.0)
    }
}
