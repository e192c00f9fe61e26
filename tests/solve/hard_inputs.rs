//! Each kind of hard input, constructed on purpose and compared with the exact answer.

use leastnorm::solve::{Design, Precision, Route, least_norm};
use nalgebra::{DMatrix, DVector, dmatrix};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::{TOTAL, config, generators, in_both_orders_as, relative_error};
use leastnorm::solve::testing::Oracle;
use leastnorm::solve::testing::matrices::{Factors, gaussian, gaussian_vector};

fn exact(x: &DMatrix<f64>) -> Design<'_> {
    Design::from(x).with_precision(Precision::Exact)
}

/// Requires the exact rank, and an error below `tolerance` times |X⁺||y|. Only if rounding X⁺y would
/// spoil its fit may that take an `rcond` of 0.
fn check(x: &DMatrix<f64>, y: &[f64], tolerance: f64) -> Result<(), TestCaseError> {
    let exact = Oracle::new(x, y);
    for solver in TOTAL {
        for result in in_both_orders_as(Precision::Exact, solver, x, y) {
            let mut found = result?;
            if found.cut {
                let terms = x.abs() * DVector::from_row_slice(&exact.theta).abs();
                prop_assert!(
                    f64::EPSILON * terms.norm() > 0.049 * DVector::from_row_slice(y).norm()
                );
                found = solver.solve(Design::from(x).with_rcond(0.0), y)?;
            }
            let context =
                || format!("{solver:?} on {x:?}, {y:?}: {found:?}, not {:?}", exact.theta);
            prop_assert_eq!(found.rank, Some(exact.rank), "{}", context());
            for (found, expected) in found.theta.iter().zip(&exact.theta) {
                let error = (found - expected).abs();
                prop_assert!(error <= tolerance * exact.sensitivity, "{}", context());
            }
        }
    }
    Ok(())
}

fn times_two_to(value: f64, power: i64) -> f64 {
    libm::scalbn(value, power as i32)
}

fn scaled(x: &DMatrix<f64>, power: impl Fn(usize, usize) -> i64) -> DMatrix<f64> {
    x.map_with_location(|i, j, entry| times_two_to(entry, power(i, j)))
}

/// Powers of two for up to eight rows or columns, spread mildly, steeply or over 180 decades.
fn gradings() -> impl Strategy<Value = Vec<i64>> {
    select(&[3i64, 30, 300]).prop_flat_map(|most| vec(-most..=most, 8))
}

/// Integer matrices ±(1 + ab + a²b²), cut to one, two or three terms, with a from each row and b
/// from each column. Repeated, opposite and zero lines are common, and the rank is exact.
fn low_rank_integers() -> impl Strategy<Value = DMatrix<f64>> {
    let lines = || vec((1..=4i32, select(&[1, 1, -1, -1, 3, 0])), 1..=6);
    (lines(), lines(), 1..=3u32).prop_map(|(rows, columns, terms)| {
        DMatrix::from_fn(rows.len(), columns.len(), |i, j| {
            let ((a, row_factor), (b, column_factor)) = (rows[i], columns[j]);
            f64::from(row_factor * column_factor * (0..terms).map(|k| (a * b).pow(k)).sum::<i32>())
        })
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn refinement_removes_the_condition_number_from_the_error(
        (n, d) in (1..=7usize, 1..=7usize),
        digits in 0.0..12.0,
        mut rng in generators(),
    ) {
        let x = Factors::new((n, d), n.min(d), 10f64.powf(digits), &mut rng).matrix();
        check(&x, gaussian_vector(n, &mut rng).as_slice(), 1e-11)?;
    }

    #[test]
    fn exactly_dependent_lines(x in low_rank_integers(), mut rng in generators()) {
        check(&x, gaussian_vector(x.nrows(), &mut rng).as_slice(), 1e-9)?;
    }

    #[test]
    fn graded_rows_at_any_shape_and_rank(
        x in low_rank_integers(),
        powers in gradings(),
        labels_too: bool,
        mut rng in generators(),
    ) {
        let y = scaled(&gaussian(x.nrows(), 1, &mut rng), |i, _| i64::from(labels_too) * powers[i]);
        check(&scaled(&x, |i, _| powers[i]), y.as_slice(), 1e-6)?;
    }

    #[test]
    fn graded_columns_of_a_regression_at_any_rank(
        x in low_rank_integers(),
        powers in gradings(),
        mut rng in generators(),
    ) {
        let x = if x.nrows() < x.ncols() { x.transpose() } else { x };
        let y = gaussian_vector(x.nrows(), &mut rng);
        check(&scaled(&x, |_, j| powers[j]), y.as_slice(), 1e-6)?;
    }

    #[test]
    fn every_coefficient_is_accurate_whatever_its_units(
        (extra_rows, d) in (1..=3usize, 1..=5usize),
        powers in gradings(),
        mut rng in generators(),
    ) {
        let n = d + extra_rows;
        let x = scaled(&Factors::new((n, d), d, 1e3, &mut rng).matrix(), |_, j| powers[j]);
        let y = &x * gaussian_vector(d, &mut rng);
        let in_common_units = |theta: &[f64]| -> Vec<f64> {
            theta.iter().zip(&powers).map(|(&value, &power)| times_two_to(value, power)).collect()
        };
        let expected = in_common_units(&Oracle::new(&x, y.as_slice()).theta);
        for solver in TOTAL {
            let found = in_common_units(solver.solve(exact(&x), y.as_slice())?.theta.as_slice());
            prop_assert!(relative_error(&found, &expected) < 1e-14, "{solver:?}");
        }
    }

    #[test]
    fn a_short_column_of_a_long_regression_keeps_its_digits(
        bits in 20..=50i64,
        mut rng in generators(),
    ) {
        let x = scaled(&gaussian(100, 3, &mut rng), |_, j| if j == 1 { -bits } else { 0 });
        let y = &x * nalgebra::dvector![1.0, 1.0, -1.0];
        let (found, exact) = (least_norm(exact(&x), y.as_slice())?, Oracle::new(&x, y.as_slice()));
        prop_assert!(relative_error(found.theta.as_slice(), &exact.theta) < 1e-12);
    }

    #[test]
    fn magnitudes_from_subnormal_to_the_largest(
        x in low_rank_integers(),
        // The integers are below 2¹², so these reach both ends of the range exactly.
        (x_power, y_power) in select(&[
            (-1074, -1060), (-1074, -200), (1012, 1012), (1012, 200), (0, -900), (0, 990),
        ]),
        labels in vec(-4095..=4095i32, 6),
    ) {
        let y: Vec<f64> = labels.iter().map(|&label| times_two_to(label.into(), y_power)).collect();
        check(&scaled(&x, |_, _| x_power), &y[..x.nrows()], 1e-9)?;
    }

    #[test]
    fn nearly_repeated_rows_stay_distinct(
        d in 2..=6usize,
        bits in 10..=40,
        mut rng in generators(),
    ) {
        let rows = Factors::new((2, d), 2, 1.0, &mut rng).matrix();
        let x = dmatrix![1.0, 0.0; 1.0, 0.5f64.powi(bits); -1.0, 0.0] * rows;
        check(&x, gaussian_vector(3, &mut rng).as_slice(), 1e-10)?;
    }

    #[test]
    fn only_the_default_merges_rows(
        d in 4..=9usize,
        mut draws in vec((0..4usize, select(&[1.0, -1.0, 0.0])), 0..=12),
        mut rng in generators(),
    ) {
        draws.extend([(0, 1.0), (0, -1.0)]);
        let support = Factors::new((4, d + 1), 4, 10.0, &mut rng).matrix();
        let x = DMatrix::from_fn(draws.len(), d + 1, |i, j| draws[i].1 * support[(draws[i].0, j)]);
        let y = gaussian_vector(draws.len(), &mut rng);
        check(&x, y.as_slice(), 1e-11)?;
        let of_default = if x.nrows() <= x.ncols() { Route::MergedCholesky } else { Route::Cod };
        let routes = [of_default, Route::Cod, Route::Svd];
        for (solver, route) in TOTAL.into_iter().zip(routes) {
            prop_assert_eq!(solver.solve(&x, y.as_slice())?.route, route);
        }
    }

    /// The residual is orthogonal to every polynomial of the degree, so the coefficients are known.
    #[test]
    fn a_polynomial_fit_survives_a_huge_residual(
        coefficients in vec(1..100i32, 4..=8),
        n in select(&[21usize, 60]),
        loudness in 0..=7u32,
    ) {
        let d = coefficients.len();
        let expected: Vec<f64> = coefficients.into_iter().map(f64::from).collect();
        let x = DMatrix::from_fn(n, d, |i, j| (i as i64).pow(j as u32) as f64);
        let mut y = &x * nalgebra::DVector::from_row_slice(&expected);
        let mut difference = 10i64.pow(loudness);
        for k in 0..=d {
            y[k] += difference as f64;
            difference = -difference * (d - k) as i64 / (k + 1) as i64;
        }
        let found = least_norm(&x, y.as_slice())?.theta;
        prop_assert!(relative_error(found.as_slice(), &expected) < 1e-13, "{found}");
    }

    #[test]
    fn timestamps_beside_an_intercept_and_its_dummies(
        start in 1_000_000_000..2_000_000_000i64,
        unit in select(&[1, 1_000, 1_000_000_000]),
        n in 6..=40usize,
        mut rng in generators(),
    ) {
        let row = |i: i64| [1, i % 2, 1 - i % 2, (start + 60 * i) * unit];
        let x = DMatrix::from_fn(n, 4, |i, j| row(i as i64)[j] as f64);
        check(&x, gaussian_vector(n, &mut rng).as_slice(), 1e-12)?;
    }
}

#[test]
fn a_tiny_label_is_not_lost_beside_a_huge_one() {
    for (large, small) in [(f64::MAX, 5e-324), (1e300, 1e-300), (1e18, 0.3)] {
        let tall = dmatrix![large, 0.0; 0.0, small; 0.0, 0.0];
        for x in [tall.transpose(), tall.rows(0, 2).into(), tall] {
            for solver in TOTAL {
                let theta = solver.solve(&x, &[large, small, 0.0][..x.nrows()]).unwrap().theta;
                assert!(relative_error(&theta.as_slice()[..2], &[1.0; 2]) < 1e-15, "{x}{theta}");
            }
        }
    }
}

#[test]
fn a_huge_label_on_a_zero_row_changes_nothing() {
    let x = dmatrix![-7.0, 9.0; 0.0, 0.0; -13e10, 17e10];
    check(&x, &[0.25, 1e60, 5e9], 1e-12).unwrap();
}

/// The first step is nearly all along the heavy row, so the second seems to show fast convergence.
#[test]
fn refinement_does_not_stop_because_its_first_step_was_easy() {
    let x = dmatrix![
        0.0, 0.0, -0.00032880833588634216;
        -9.060335325078991e-6, 0.0, -8.06929321689462e-6;
        3960328.9674306223, 0.0, 0.0;
        -1.0912635001894497e-14, 0.0, -5.934962070287393e-15;
        -2795.7678604302346, 917.0197972640063, 174.2585917089422;
    ];
    let y =
        [2.1257225801123552e-4, 1.1232725938182647e-5, -2629624.5263623856, 0.0, 1583.723724243692];
    let found = least_norm(exact(&x), &y).unwrap().theta;
    assert!(relative_error(found.as_slice(), &Oracle::new(&x, &y).theta) < 1e-14);
}

/// Errors of 10⁻¹⁶ in the coefficients of the huge columns make |X||θ| huge, and the misfit 10⁻³.
#[test]
fn noise_in_theta_does_not_excuse_its_own_misfit() {
    let x = dmatrix![
        10.0, 1.0, 1e27, -1e27, -1e27, 0.0, 0.0;
        0.0, 1.0, -10.0, 10.0, 10.0, 0.0, 0.0;
        1e27, 0.0, -10.0, 0.0, 1e27, 0.0, 10.0;
    ];
    let y = nalgebra::dvector![1.8831873961540544, 0.9806575524641843, 3.95400871398899];
    for solver in TOTAL {
        let theta = solver.solve(exact(&x), y.as_slice()).unwrap().theta;
        assert!((&x * theta - &y).amax() < 1e-12, "{solver}");
    }
}

/// Two coefficients round to the same number, and the row in which they differ is then not fitted.
/// Rank 2 leaves a residual of |y₃ + y₄|/√2, which is 2.5·10²⁸.
#[test]
fn no_fit_is_wiped_out_by_the_rounding_of_theta() {
    let x = dmatrix![
        1.0, 1.0, 0.0, 0.0, -10.0, -1.0;
        10.0, 1e29, -1e29, 0.0, -10.0, 0.0;
        1.0, 10.0, 10.0, 0.0, -10.0, 0.0;
        1e29, 1.0, 0.0, 0.0, 0.0, 0.0;
        -1e29, 0.0, 0.0, 1.0, 0.0, 0.0;
        1.0, 0.0, 0.0, 10.0, 10.0, 0.0;
    ];
    let y = nalgebra::dvector![-7.2, 2.08e29, -4.1, -5.63e27, 4.05e28, 1.1];
    let theta = least_norm(exact(&x), y.as_slice()).unwrap().theta;
    assert!((&x * theta - y).norm() < 2.5e28);
}

/// The rows are independent, so X⁺y fits exactly. Rounding it moves the fit by a fraction of
/// ε‖|X||θ|‖, which the scale of the last row makes 4% of ‖y‖.
#[test]
fn a_theta_that_can_barely_be_held_is_rounded_correctly() {
    for n in 10..18 {
        let entry = |i: usize, j: usize| ((i * i + 3) as f64 * (j * j + 1) as f64).sin();
        let (mut x, y) = (DMatrix::from_fn(n, 3 * n, entry), DVector::repeat(n, 1.0));
        let rounding = |x: &DMatrix<f64>| {
            let theta = DVector::from_vec(Oracle::new(x, y.as_slice()).theta);
            (f64::EPSILON * (x.abs() * theta.abs()).norm() / y.norm(), theta)
        };
        x.row_mut(n - 1).scale_mut(1e-10);
        let shrinkage = rounding(&x).0 / 0.04;
        x.row_mut(n - 1).scale_mut(shrinkage);
        let (found, expected) = (least_norm(exact(&x), y.as_slice()).unwrap(), rounding(&x).1);
        let moved = (&x * (&found.theta - expected)).norm() / y.norm();
        assert!(!found.cut && moved < 0.01, "{n}: {moved}");
    }
}

/// The least singular value is below the cutoff once the rows are scaled, and just above it before.
#[test]
fn a_rank_just_above_the_cutoff_is_solved_exactly() {
    let x = dmatrix![
        0.0, 1.0, 0.0, -10.0, 10.0;
        -10.0, 0.0, 0.0, 1e8, 0.0;
        0.0, -10.0, -10.0, -10.0, 0.0;
        -1e8, -1e8, 0.0, 10.0, 0.0;
        1e8, 1e8, 0.0, -1.0, 0.0;
    ];
    let y = [-0.82, -0.7, -0.17, -0.57, -0.77];
    let found = least_norm(exact(&x), &y).unwrap();
    assert_eq!(found.rank, Some(5));
    assert!(relative_error(found.theta.as_slice(), &Oracle::new(&x, &y).theta) < 1e-14);
}
