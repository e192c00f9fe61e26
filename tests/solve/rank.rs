//! The rule for rank: the cutoff, round-off lines, the precision of the data and `rcond`.

use std::f64::consts::PI;

use leastnorm::solve::testing::matrices::{Factors, gaussian, gaussian_vector};
use leastnorm::solve::{Design, Precision, SolveError, Solver, least_norm};
use nalgebra::{DMatrix, DVector, dmatrix};
use proptest::prelude::*;
use proptest::sample::select;

use crate::{TOTAL, config, generators, relative_error};

/// The first `order` columns of a Hadamard matrix of `length` rows, scaled to be orthonormal.
fn hadamard(length: usize, order: usize) -> DMatrix<f64> {
    let sign = |i: usize, j: usize| if (i & j).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 };
    DMatrix::from_fn(length, order, |i, j| sign(i, j) / (length as f64).sqrt())
}

fn kahan(order: usize, cosine: f64) -> DMatrix<f64> {
    DMatrix::from_fn(order, order, |i, j| {
        let entry = if i == j { 1.0 } else { -cosine * f64::from(i < j) };
        // The last factor breaks ties in favour of not pivoting.
        entry * (1.0 - cosine * cosine).sqrt().powi(i as i32) * (1.5 - 1e-9 * j as f64)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, ..config() })]

    /// The short lines have the same length, so scaling changes nothing and the cutoff is 4096ε.
    #[test]
    fn singular_values_fall_on_each_side_of_the_cutoff(
        order in select(&[2usize, 4, 16, 64]),
        is_wide: bool,
        mut rng in generators(),
    ) {
        let signs = gaussian_vector(4096, &mut rng).map(f64::signum);
        let mut u = hadamard(4096, order).map_with_location(|i, _, entry| entry * signs[i]);
        // Rotated, so that the entries of a row do not cancel exactly. The first column is left as it
        // is, so that no row is short enough for a second count.
        let rotated = u.columns(1, order - 1) * Factors::new((order - 1, order - 1), order - 1, 1.0, &mut rng).u;
        u.columns_mut(1, order - 1).copy_from(&rotated);
        for (multiple, rank) in [(2.0, order), (0.5, order - 1)] {
            let mut sigma = DVector::repeat(order, 1.0);
            sigma[order - 1] = multiple * 4096.0 * f64::EPSILON;
            let x = &u * DMatrix::from_diagonal(&sigma) * hadamard(order, order);
            let x = if is_wide { x.transpose() } else { x };
            // No bold fit can improve on labels of zero.
            for solver in TOTAL {
                prop_assert_eq!(solver.solve(&x, &vec![0.0; x.nrows()])?.rank, Some(rank), "{}", solver);
            }
        }
    }

    /// The pivots alone cannot tell where a gradual fall crosses the cutoff.
    #[test]
    fn singular_values_that_fall_through_the_cutoff_are_counted(
        length in select(&[64usize, 256]),
        above in 10..=50usize,
        mut rng in generators(),
    ) {
        let cutoff = length as f64 * f64::EPSILON;
        let sigma = DVector::from_fn(64, |i, _| match i {
            0 => 1.0,
            _ if i < above => 1.6 * cutoff * 1.3f64.powi((above - 1 - i) as i32),
            _ => 0.6 * cutoff / 1.3f64.powi((i - above) as i32),
        });
        let factors = Factors { sigma, v: hadamard(64, 64), ..Factors::new((length, 64), 64, 1.0, &mut rng) };
        // Rows of equal size leave nothing to a second count. A square matrix counts as wide.
        let mut u = factors.u.clone();
        u.column_mut(0).fill(1.0);
        let x = Factors { u: u.qr().q(), ..factors }.matrix();
        let x = if length == 64 { x.transpose() } else { x };
        for solver in TOTAL {
            // An SVD counts exactly. The others' estimates may be off by the factor 2 on either side.
            let rank = solver.solve(&x, &vec![0.0; length])?.rank.unwrap();
            prop_assert!(rank.abs_diff(above) <= if solver == Solver::Svd { 0 } else { 3 }, "{solver}: {rank}");
        }
    }

    /// Such a block, alone or beside Kahan's matrix, makes an SVD that starts with QR lose columns.
    #[test]
    fn many_singular_values_just_above_the_cutoff(mut rng in generators()) {
        let sigma = DVector::from_fn(32, |i, _| if i < 16 { 1.0 } else { 3.0 * 64.0 * f64::EPSILON });
        let factors = Factors { sigma, v: hadamard(64, 32), ..Factors::new((64, 64), 32, 1.0, &mut rng) };
        let block = factors.matrix().transpose();
        let mut beside = DMatrix::zeros(264, 264);
        beside.view_mut((0, 0), (64, 64)).copy_from(&block);
        beside.view_mut((64, 64), (200, 200)).copy_from(&kahan(200, 0.285));
        for (x, ranks) in [(block, 32..=32), (beside, 215..=231)] {
            let y = &x * gaussian_vector(x.ncols(), &mut rng);
            for solver in if x.nrows() == 64 { &TOTAL[..] } else { &TOTAL[..1] } {
                let solution = solver.solve(&x, y.as_slice())?;
                prop_assert!(ranks.contains(&solution.rank.unwrap()), "{solver}: {:?}", solution.rank);
                prop_assert!((&x * solution.theta - &y).norm() < 1e-11 * y.norm());
            }
        }
    }

    #[test]
    fn a_dependence_that_only_float32_breaks_is_cut(
        offset in select(&[0.0, 1.0, 3.0]),
        mut rng in generators(),
    ) {
        let (n, d) = (50, 3000);
        let mut x = gaussian(n, d, &mut rng).map(|entry| (entry + offset) as f32);
        for mut column in x.column_iter_mut() {
            column.add_scalar_mut(-column.iter().sum::<f32>() / n as f32);
        }
        let (x, y) = (x.map(f64::from), gaussian_vector(n, &mut rng).add_scalar(1.0));
        let solution = least_norm(Design::from(&x).with_precision(Precision::Single), y.as_slice())?;
        prop_assert_eq!(solution.rank, Some(n - 1));
        // The rows are nearly orthogonal, with squared length d.
        prop_assert!(solution.theta.norm() < 2.0 * y.norm() / (d as f64).sqrt());
        prop_assert_eq!(least_norm(&x, y.as_slice())?.rank, Some(n));
    }

    /// The cutoff of low precision has no factor of n.
    #[test]
    fn a_long_regression_in_low_precision_keeps_its_rank(mut rng in generators()) {
        for (precision, condition) in [(Precision::Single, 1e5), (Precision::Half, 100.0)] {
            let factors = Factors { v: hadamard(4, 4), ..Factors::new((5000, 4), 4, condition, &mut rng) };
            let x = factors.matrix();
            let design = Design::from(&x).with_precision(precision);
            prop_assert_eq!(least_norm(design, &[1.0; 5000])?.rank, Some(4));
        }
    }

    /// The answer is the sum over the singular values above `rcond`, however they are spaced.
    #[test]
    fn rcond_truncates_the_unscaled_svd(
        (n, d) in (6..=30usize, 6..=30usize),
        kept in 1..=6usize,
        scale in select(&[1.0, 1e-200, 1e150]),
        mut rng in generators(),
    ) {
        // Each singular value is a tenth of the one before.
        let all = Factors::new((n, d), 6, 1e5, &mut rng);
        let (x, y) = (all.matrix() * scale, gaussian_vector(n, &mut rng));
        let part = |matrix: &DMatrix<f64>| matrix.columns(0, kept).into_owned();
        let expected = Factors { u: part(&all.u), sigma: all.sigma.rows(0, kept).into(), v: part(&all.v) }.solution(&y);
        let design = Design::from(&x).with_rcond(3.0 * 0.1f64.powi(kept as i32));
        for solver in TOTAL {
            let solution = solver.solve(design, y.as_slice())?;
            prop_assert_eq!(solution.rank, Some(kept));
            prop_assert!(relative_error((solution.theta * scale).as_slice(), expected.as_slice()) < 1e-9);
        }
    }
}

#[test]
fn a_centred_constant_that_the_fit_needs_is_refused_by_name() {
    let x = DMatrix::from_fn(12, 2, |i, j| [i as f64 - 5.5, -1.1102230246251565e-16][j]);
    let y: Vec<f64> = (0..12).map(|i| 10.0 + f64::from(i % 3) / 10.0).collect();
    let error = least_norm(&x, &y).unwrap_err();
    assert!(matches!(error, SolveError::DoubtfulColumn { column: 1, .. }), "{error}");
    assert!(!error.is_outside_domain());
    let exact = least_norm(Design::from(&x).with_precision(Precision::Exact), &y).unwrap();
    assert!((exact.theta[1] * x[(0, 1)] - 10.1).abs() < 1e-12);
    // With centred labels the same column is simply dropped.
    let centred: Vec<f64> = y.iter().map(|label| label - 10.1).collect();
    assert_eq!(least_norm(&x, &centred).unwrap().dropped_columns, [1]);
}

#[test]
fn a_repeated_row_does_not_make_a_tiny_row_an_equation() {
    for tiny in [1e-17, 1e-30] {
        let x = dmatrix![0.1, 0.7; 0.1, 0.7; 3.0 * tiny, tiny];
        let found = least_norm(&x, &[1.0; 3]).unwrap();
        assert!(found.cut && relative_error(found.theta.as_slice(), &[0.2, 1.4]) < 1e-14);
    }
}

/// Such determinants are within a few roundings of a whole number, so they are far from random.
#[test]
fn the_exact_rank_of_rounded_decimals_is_right() {
    let (tiny, whole) = (0.5f64.powi(100), |entry: f64| (entry * 2f64.powi(60)) as i128);
    for at in 0..9 * 9 * 9 * 9 {
        let [a, b, c, d] = [1, 9, 81, 729].map(|place| f64::from(at / place % 9 + 1));
        let x = dmatrix![a / 10.0, b / 10.0; c * tiny, d * tiny];
        let is_singular = whole(a / 10.0) * d as i128 == whole(b / 10.0) * c as i128;
        let found = least_norm(Design::from(&x).with_rcond(0.0), &[1.0, tiny]).unwrap();
        assert_eq!(found.rank, Some(if is_singular { 1 } else { 2 }), "{x}");
    }
}

#[test]
fn a_tiny_row_is_an_equation_only_if_its_label_is_tiny_too() {
    let x = dmatrix![1.0, 1.0, 0.0; 0.0, 3e-17, 0.0];
    for y in [[2.0, 1.0], [2e-9, 1e-9]] {
        let dropped = least_norm(&x, &y).unwrap();
        assert!(relative_error(dropped.theta.as_slice(), &[y[1], y[1], 0.0]) < 1e-15);
        assert_eq!(dropped.dropped_rows, [1]);
    }
    let kept = least_norm(&x, &[2.0, 9e-17]).unwrap();
    assert!(
        relative_error(kept.theta.as_slice(), &[-1.0, 3.0, 0.0]) < 1e-15
            && kept.dropped_rows.is_empty()
    );
}

#[test]
fn a_sine_at_the_nyquist_frequency_is_dropped_from_a_long_series() {
    let x = DMatrix::from_fn(8760, 2, |t, j| [1.0, (2.0 * PI * 6.0 * t as f64 / 12.0).sin()][j]);
    assert!(x.column(1).amax() > 1e-12);
    let y = Vec::from_iter((0..8760).map(|t| f64::from(t % 5)));
    assert_eq!(least_norm(&x, &y).unwrap().dropped_columns, [1]);
}

/// With so few points no test has power, but NumPy keeps the square, and the fit is far better.
#[test]
fn a_quadratic_in_wavelength_keeps_its_square() {
    let x = DMatrix::from_fn(5, 3, |i, j| (4.1e-7 + 0.93e-7 * i as f64).powi(j as i32));
    let y = [4.2, 0.9, 0.3, 0.8, 4.1];
    assert_eq!(least_norm(&x, &y).unwrap().rank, Some(3));
    assert_eq!(least_norm(x.rows(0, 3), &y[..3]).unwrap().rank, Some(3));
}

#[test]
fn whole_numbers_in_a_short_format_are_exact() {
    let rank = |first: f64| {
        let x = DMatrix::from_fn(5, 2, |i, j| [1.0, first + i as f64][j]);
        least_norm(Design::from(&x).with_precision(Precision::Half), &[0.0; 5]).unwrap().rank
    };
    assert_eq!((rank(2019.0), rank(1019.5)), (Some(2), Some(1)));
}

#[test]
fn a_matrix_that_is_tiny_as_a_whole_has_no_round_off_lines() {
    let x = dmatrix![1e-13, 0.0; 0.0, 1e-18];
    let solution = least_norm(&x, &[1.0, 1.0]).unwrap();
    assert!(relative_error(solution.theta.as_slice(), &[1e13, 1e18]) < 1e-15);
}

#[test]
fn a_negligible_column_of_a_wide_matrix_adds_no_rank() {
    let x = dmatrix![3.0, 4.0, 1e-18; 6.0, 8.0, -1e-18];
    for solver in TOTAL {
        let solution = solver.solve(&x, &[25.0, 0.0]).unwrap();
        assert_eq!((solution.rank, &solution.dropped_columns[..]), (Some(1), &[2][..]));
        assert!(relative_error(solution.theta.as_slice(), &[0.6, 0.8, 0.0]) < 1e-14);
    }
}

#[test]
fn an_rcond_below_epsilon_keeps_what_scaling_shows() {
    let x = dmatrix![1.0, 0.0; 0.0, 1e-20; 0.0, 0.0];
    let rank =
        |rcond| least_norm(Design::from(&x).with_rcond(rcond), &[1.0; 3]).map(|found| found.rank);
    assert_eq!([0.0, 1e-25, 1e-18, -1.0].map(rank), [2, 2, 1, 1].map(|rank| Ok(Some(rank))));
    assert!([f64::NAN, 1.0].iter().all(|&rcond| rank(rcond) == Err(SolveError::InvalidRcond)));
}

/// No pivot of Kahan's matrix is small, yet its last singular value is below 10⁻²⁰.
#[test]
fn a_singular_value_that_pivoting_hides_is_still_found() {
    let order = 200;
    let kahan = kahan(order, 0.285).insert_row(order, 0.0);
    let y = kahan.column_sum();
    for solver in TOTAL {
        let solution = solver.solve(&kahan, y.as_slice()).unwrap();
        assert_eq!(solution.rank, Some(order - 1), "{solver:?}");
        assert!((&kahan * &solution.theta - &y).norm() < 1e-12 * y.norm(), "{solver:?}");
        // The vector of ones solves the system, so the shortest solution is no longer.
        assert!(solution.theta.norm_squared() < order as f64, "{solver:?}");
    }
    assert!(Solver::Qr.solve(&kahan, y.as_slice()).unwrap_err().is_outside_domain());
}

/// In each, the answer at the lower rank needs a cancellation that rounding θ destroys.
#[test]
fn a_cut_never_fits_worse_than_doing_nothing() {
    let barely_independent = dmatrix![
        1e24, 0.0, 0.0, 0.0;
        -1e24, -1.0, 1.0, 0.0;
        -1.0, -10.0, -10.0, -1.0;
        0.0, 1e24, 0.0, 1e24;
        10.0, -1.0, 0.0, -1.0;
    ];
    let with_round_off_row = dmatrix![3e30, 7e30, 0.0; 1.0, 0.0, 0.0; 0.0, 0.0, 1e-17];
    for x in [barely_independent, with_round_off_row] {
        let y = DVector::from_row_slice(&[1.4, -1.7, 0.3, -4.1, 0.03][..x.nrows()]);
        let solution = least_norm(&x, y.as_slice()).unwrap();
        assert!((&x * &solution.theta - &y).norm() <= y.norm(), "{solution:?}");
    }
}
