//! One suite for every variant: LAPACK's three test ratios, on matrices of chosen rank, condition
//! and scale.

use leastnorm::solve::Solver;
use proptest::prelude::*;
use proptest::sample::select;

use crate::matrices::{Factors, gaussian_vector};
use crate::{TOTAL, config, generators, in_both_orders};

/// LAPACK's own threshold.
const LIMIT: f64 = 30.0;

fn sizes() -> impl Strategy<Value = usize> {
    prop_oneof![3 => 1..=8usize, 1 => 9..=40usize]
}

/// Whether the input is well inside the variant's documented domain.
fn must_accept(solver: Solver, full_rank: bool, condition: f64, scale: f64) -> bool {
    let greatest_condition = match solver {
        Solver::GradientDescent => 10.0,
        Solver::Lsqr => 100.0,
        Solver::Cholesky | Solver::Nalgebra => 1e3,
        _ => 1e10,
    };
    let in_range = solver != Solver::Cholesky || scale == 1.0;
    TOTAL.contains(&solver) || full_rank && in_range && condition <= greatest_condition
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn ratios_are_below_thirty(
        (n, d) in (sizes(), sizes()),
        deficiency in prop_oneof![Just(0), 1..20usize],
        condition in select(&[1.0, 3.0, 10.0, 100.0, 1e3, 1e6, 1e10]),
        // Powers of two, so that the ratios can be formed on the unscaled problem.
        scale in select(&[0, 0, 0, -900, 900]).prop_map(|power| 2f64.powi(power)),
        consistent: bool,
        mut rng in generators(),
    ) {
        let rank = n.min(d).saturating_sub(deficiency).max(1);
        let factors = Factors::new((n, d), rank, condition, &mut rng);
        let x = factors.matrix();
        let y = match consistent {
            true => &x * (&factors.v * gaussian_vector(rank, &mut rng)),
            false => gaussian_vector(n, &mut rng),
        };
        let unit = n.max(d) as f64 * f64::EPSILON;
        for solver in Solver::ALL {
            for result in in_both_orders(solver, &(&x * scale), y.as_slice()) {
                let solution = match result {
                    Ok(solution) => solution,
                    Err(error) => {
                        let excused = !must_accept(solver, rank == n.min(d), condition, scale);
                        prop_assert!(excused && error.is_outside_domain(), "{solver:?}: {error}");
                        continue;
                    }
                };
                prop_assert_eq!(solution.rank.unwrap_or(rank), rank, "{:?}", solver);
                let theta = solution.theta * scale;
                let residual = &y - &x * &theta;
                let size = x.norm() * theta.norm() + y.norm();
                let outside = (&theta - &factors.v * factors.v.tr_mul(&theta)).norm();
                // Rounding X can move θ by ε times this (Wedin's bound).
                let play = condition * (theta.norm() + condition * residual.norm());
                let ratios = [
                    ("residual", if consistent { residual.norm() / size } else { 0.0 }),
                    ("optimality", x.tr_mul(&residual).norm() / (x.norm() * size)),
                    ("row space", outside / play),
                ];
                for (name, value) in ratios {
                    let ratio = value / unit;
                    prop_assert!(ratio < LIMIT, "{solver:?}: {name} ratio {ratio}");
                }
            }
        }
    }
}
