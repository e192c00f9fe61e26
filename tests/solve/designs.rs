//! Designs that people fit every day and that are singular, or nearly so.

use leastnorm::solve::testing::Oracle;
use leastnorm::solve::testing::matrices::{gaussian, gaussian_vector};
use leastnorm::solve::{Design, Precision, Route, Solver, least_norm};
use nalgebra::{DMatrix, DVector};
use proptest::prelude::*;
use proptest::sample::select;
use rand::rngs::Xoshiro256PlusPlus as Generator;
use rand::{RngExt, seq::IndexedRandom};

use crate::{config, generators, in_both_orders, relative_error};

const EPSILON: f64 = f64::EPSILON;

fn uniform(n: usize, (low, high): (f64, f64), rng: &mut Generator) -> DVector<f64> {
    DVector::from_fn(n, |_, _| rng.random_range(low..high))
}

fn powers(points: &DVector<f64>, d: usize) -> DMatrix<f64> {
    DMatrix::from_fn(points.len(), d, |i, j| points[i].powi(j as i32))
}

/// exp(−γ‖p − c‖²), for n normal points and d normal centres.
fn kernel(
    (n, d): (usize, usize),
    dimensions: usize,
    gamma: f64,
    rng: &mut Generator,
) -> DMatrix<f64> {
    let (points, centres) = (gaussian(dimensions, n, rng), gaussian(dimensions, d, rng));
    DMatrix::from_fn(n, d, |i, j| {
        (-gamma * points.column(i).metric_distance(&centres.column(j)).powi(2)).exp()
    })
}

fn residual(x: &DMatrix<f64>, theta: &DVector<f64>, y: &DVector<f64>) -> f64 {
    (x * theta - y).norm()
}

/// The residual of the SVD truncated at `rcond`, by one-sided Jacobi rotations.
fn truncated_residual(x: &DMatrix<f64>, y: &DVector<f64>, rcond: f64) -> f64 {
    let mut a = x / x.amax();
    let mut is_orthogonal = false;
    while !std::mem::replace(&mut is_orthogonal, true) {
        for (i, j) in (0..a.ncols()).flat_map(|j| (0..j).map(move |i| (i, j))) {
            let (mut p, mut q) = a.columns_range_pair_mut(i, j);
            let (pp, qq, pq) = (p.norm_squared(), q.norm_squared(), p.dot(&q));
            if pp.min(qq) > EPSILON.powi(2) && pq.abs() > 1e-14 * (pp * qq).sqrt() {
                let (sine, cosine) = ((2.0 * pq / (pp - qq)).atan() / 2.0).sin_cos();
                for (p, q) in p.iter_mut().zip(&mut q) {
                    (*p, *q) = (cosine * *p + sine * *q, cosine * *q - sine * *p);
                }
                is_orthogonal = false;
            }
        }
    }
    let largest = a.column_iter().map(|column| column.norm()).fold(0.0, f64::max);
    let kept = a.column_iter().filter(|column| column.norm() > rcond * largest);
    kept.fold(y.clone(), |left, column| {
        &left - column * (column.dot(&left) / column.norm_squared())
    })
    .norm()
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Polynomial,
    Kernel,
    Decay,
    FixedEffects,
    Collinear,
}

impl Kind {
    fn draw(self, n: usize, d: usize, rng: &mut Generator) -> DMatrix<f64> {
        let mut one_of = |values: &[f64]| *values.choose(rng).unwrap();
        match self {
            Self::Polynomial => {
                let (start, width) = (one_of(&[0.0, -1.0, 1990.0]), one_of(&[1.0, 2.0, 10.0, 1e3]));
                powers(&uniform(n, (start, start + width), rng), d)
            }
            Self::Kernel => {
                let (dimensions, gamma) =
                    (one_of(&[1.0, 2.0, 3.0, 10.0]), one_of(&[0.01, 0.1, 1.0, 10.0]));
                kernel((n, d), dimensions as usize, gamma, rng)
            }
            Self::Decay => {
                let end = one_of(&[1.0, 10.0, 50.0]);
                (uniform(n, (0.0, end), rng) * uniform(d, (-3.0, 0.0), rng).transpose())
                    .map(f64::exp)
            }
            Self::FixedEffects => {
                let unit = one_of(&[1.0, 1e4, 1e9]);
                let (groups, of_group) =
                    (uniform(n, (0.0, d as f64), rng), gaussian_vector(d, rng));
                gaussian(n, d + 3, rng).map_with_location(|i, j, own| match j {
                    0 => 1.0,
                    1 => own,
                    2 => unit * of_group[groups[i] as usize],
                    _ => f64::from(groups[i] as usize == j - 3),
                })
            }
            Self::Collinear => {
                let (decades, rank) = (one_of(&[0.0, 3.0, 8.0]), rng.random_range(1..=d));
                let apart = gaussian(n, d, rng) * 0.1f64.powi(rng.random_range(4..=18));
                let units = uniform(d, (-1.0, 1.0), rng).map(|power| 10f64.powf(decades * power));
                (gaussian(n, rank, rng) * gaussian(rank, d, rng) + apart)
                    * DMatrix::from_diagonal(&units)
            }
        }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_fit_is_much_worse_than_that_of_a_truncated_svd(
        kind in select(&[Kind::Polynomial, Kind::Kernel, Kind::Decay, Kind::FixedEffects, Kind::Collinear]),
        (n, d) in (2..=120usize, 2..=32usize),
        mut rng in generators(),
    ) {
        let x = kind.draw(n, d, &mut rng);
        let rcond = 100.0 * n.max(x.ncols()) as f64 * EPSILON;
        let (noise, theta) = (gaussian_vector(n, &mut rng), gaussian_vector(x.ncols(), &mut rng));
        let clean = &x * &theta;
        let noisy = &clean + &noise * (0.01 * clean.amax());
        for (y, is_clean) in [(noise, false), (noisy, false), (clean, true)] {
            let reference = truncated_residual(&x, &y, rcond);
            let allowed = match is_clean {
                true => reference + rcond * (x.abs() * theta.abs()).norm(),
                false => f64::min(1.5 * reference + 0.01 * y.norm(), (1.0 + rcond) * y.norm()),
            };
            for result in in_both_orders(Solver::Auto, &x, y.as_slice()) {
                let found = result?;
                // X⁺y on the columns kept can be far longer than the θ behind y, and its rounding shows.
                let rounding = EPSILON * (x.abs() * found.theta.abs()).norm();
                let is_pseudoinverse = !found.cut || !found.dropped_columns.is_empty();
                let excused = if is_clean && is_pseudoinverse { 4.0 * rounding } else { 0.0 };
                let ours = residual(&x, &found.theta, &y) - excused;
                prop_assert!(ours <= allowed, "{ours:e} against {reference:e} of {:e}: {found:?}", y.norm());
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1, max_shrink_iters: 0, ..config() })]

    /// X spans the dummies alone, so each group is fitted by its mean m. With Z = [1 z], the shortest
    /// θ has (I + ZᵀZ)⁻¹Zᵀm on the intercept and the covariate.
    #[test]
    fn fixed_effects_with_a_covariate_of_the_group(mut rng in generators()) {
        let (n, groups) = (1_500, 300);
        // An income, and dates in seconds, milliseconds and nanoseconds. Ties between pivots go by
        // the order of the columns, so the covariate comes both before the dummies and after them.
        for (unit, shift) in [1e4, 3e8, 3e11, 3e17].into_iter().flat_map(|unit| [(unit, 0), (unit, 2)]) {
            let z = gaussian(groups, 2, &mut rng).map_with_location(|_, j, entry| [1.0, unit * (5.0 + entry)][j]);
            let x = DMatrix::from_fn(n, groups + 2, |i, j| match (j + shift) % (groups + 2) {
                j @ (0 | 1) => z[(i % groups, j)],
                j => f64::from(i % groups == j - 2),
            });
            let y = gaussian(groups, n / groups, &mut rng);
            let (means, coupling) = (y.column_mean(), DMatrix::identity(2, 2) + z.tr_mul(&z));
            let shared = coupling.cholesky().unwrap().solve(&z.tr_mul(&means));
            let mut expected = Vec::from_iter(shared.iter().chain(&(&means - &z * &shared)).copied());
            expected.rotate_left(shift);
            let found = least_norm(&x, y.as_slice())?;
            prop_assert_eq!((found.rank, found.cut), (Some(groups), false));
            prop_assert!(matches!(found.route, Route::Cholesky | Route::Cod), "{}", found.route);
            prop_assert!(relative_error(found.theta.as_slice(), &expected) < 1e-10);
        }
    }

    /// The Gram matrix cannot tell these apart. Column 3 is the sum of the first two: exactly, to within
    /// rounding, but for a faint part, or but for one row that is tiny as a whole.
    #[test]
    fn only_an_exact_dependence_is_taken_from_the_gram_matrix(mut rng in generators()) {
        for (n, d) in [(400, 40), (600, 130)] {
            let mut x = gaussian(n, d, &mut rng).map(|entry| (100.0 * entry).round());
            x.set_column(3, &(x.column(0) + x.column(1)));
            let (mut faint, mut tiny) = (x.clone(), x.clone());
            faint[(5, 3)] += 1e-7;
            tiny[(5, 3)] += 100.0;
            tiny.row_mut(5).scale_mut(0.5f64.powi(140));
            let mut rounded = x.map(|entry| entry / 3.0);
            rounded.set_column(3, &(rounded.column(0) + rounded.column(1)));
            let cases = [(x, d - 1, false), (rounded, d - 1, true), (faint, d, false), (tiny, d, false)];
            for (at, (x, rank, cut)) in cases.into_iter().enumerate() {
                for x in [x.transpose(), x] {
                    let theta = x.tr_mul(&gaussian_vector(x.nrows(), &mut rng).map(f64::signum));
                    let found = least_norm(Design::from(&x).with_precision(Precision::Exact), (&x * &theta).as_slice())?;
                    prop_assert_eq!(found.route == Route::Cholesky, at == 0, "{}: {}", at, found.route);
                    // The tiny line gives a θ that may be too large to hold.
                    prop_assert!((found.rank, found.cut) == (Some(rank), cut) || at == 3 && found.cut, "{at}: {found:?}");
                    prop_assert!(at > 1 || relative_error(found.theta.as_slice(), theta.as_slice()) < 1e-10);
                }
            }
        }
    }

    /// The errors of a Gram matrix grow as κ², and must not hide a flaw in the 21st digit.
    #[test]
    fn an_ill_conditioned_basis_hides_no_flaw_in_a_dependence(mut rng in generators()) {
        let mut x = gaussian(300, 32, &mut rng).map(|entry| (1e6 * entry).round());
        x.set_column(1, &(x.column(4) + gaussian_vector(300, &mut rng).map(|entry| (30.0 * entry).round())));
        x.set_column(0, &(x.column(1) + x.column(2)));
        x[(0, 0)] += 0.5f64.powi(17);
        x.row_mut(0).scale_mut(0.5f64.powi(30));
        for x in [x.transpose(), x] {
            let found = least_norm(&x, x.column(2).as_slice())?;
            prop_assert!(found.cut || found.rank == Some(32), "{found:?}");
        }
    }

    /// Rounding breaks the null vector (1, −1, 1, 0), to which θ is orthogonal. It turns that vector
    /// towards the short column, and the more so the longer the others are.
    #[test]
    fn the_error_of_a_cut_allows_for_unlike_units(mut rng in generators()) {
        for unit in [1.0, 1e3, 1e6, 1e9] {
            let parts = gaussian(100, 2, &mut rng) * unit;
            let x = DMatrix::from_fn(100, 4, |i, j| [parts[(i, 0)], parts.row(i).sum(), parts[(i, 1)], 1.0][j]);
            let theta = nalgebra::dvector![-1.0, 1.0, 2.0, unit];
            let found = least_norm(&x, (&x * &theta).as_slice())?;
            prop_assert_eq!((found.rank, found.cut), (Some(3), true));
            let error = (&found.theta - &theta).norm() / theta.norm();
            prop_assert!(error <= 4.0 * found.error && found.error < 1e-4, "{error:e}: {found:?}");
        }
    }

    /// The highest powers alone fit about as well, with tiny coefficients. So a cut that is far longer
    /// has no digit that the data decides.
    #[test]
    fn a_cut_that_is_not_the_shortest_claims_no_digits(mut rng in generators()) {
        for d in 6..=12 {
            let x = powers(&uniform(12, (1990.0, 1992.0), &mut rng), d);
            let y = gaussian_vector(12, &mut rng);
            let found = least_norm(&x, y.as_slice())?;
            let rank = found.rank.unwrap();
            let short = Oracle::new(&x.columns(d - rank, rank).into(), y.as_slice()).theta;
            let is_long = found.theta.norm() > 1e3 * DVector::from_vec(short).norm();
            prop_assert!(found.cut && (!is_long || found.error == 1.0), "{found:?}");
        }
    }

    /// The null vectors are (1, −1, 1) on the times, and (1, −1, …, −1) on the intercept and dummies.
    /// Whole numbers make each y exact, and each θ is orthogonal to both.
    #[test]
    fn start_end_and_duration_beside_dummies_at_any_size(mut rng in generators()) {
        for (n, groups, targets) in [(40, 4, 1), (3_000, 200, 1), (3_000, 200, 40)] {
            let whole = |range, rng: &mut Generator| uniform(n, range, rng).map(f64::round);
            let (start, duration) = (whole((1.7e9, 1.73e9), &mut rng), whole((1.0, 1e5), &mut rng));
            let x = DMatrix::from_fn(n, groups + 4, |i, j| match j {
                0..4 => [start[i], start[i] + duration[i], duration[i], 1.0][j],
                _ => f64::from(i % groups == j - 4),
            });
            let mut thetas = gaussian(groups + 4, targets, &mut rng).map(|entry| (1e3 * entry).round());
            for mut theta in thetas.column_iter_mut() {
                theta.rows_mut(0, 3).copy_from_slice(&[-1.0, 1.0, 2.0]);
                theta[3] = theta.rows(4, groups).sum();
            }
            let found = Solver::Auto.factor(&x)?.solve_columns(&(&x * &thetas))?;
            for (found, theta) in found.iter().zip(thetas.column_iter()) {
                prop_assert_eq!((found.rank, found.cut), (Some(groups + 2), false));
                prop_assert!(matches!(found.route, Route::Cholesky | Route::Cod), "{}", found.route);
                let error = (&found.theta - theta).norm() / theta.norm();
                prop_assert!(error <= found.error && found.error <= 1e-6, "{error:e}, {:e}", found.error);
            }
        }
    }

    /// Whole numbers and powers of two make each y exact. Equal rows with opposite offsets give one
    /// target a residual that costs its first step digits, and the others must not hide that.
    #[test]
    fn each_of_many_targets_is_as_good_as_it_says(mut rng in generators()) {
        let targets = 60;
        for (n, d, offset) in [(400, 30, 0.0), (400, 30, 1e14), (30, 400, 0.0), (90, 90, 0.0)] {
            let mut whole = |rows, columns| gaussian(rows, columns, &mut rng).map(|entry| (8.0 * entry).round());
            let mut x = whole(n, d);
            if n > d {
                x.set_row(1, &x.row(0).into_owned());
            }
            let units = DVector::from_fn(targets, |at, _| 2f64.powi(2 * at as i32 - 60));
            let thetas = x.tr_mul(&whole(n, targets)) * DMatrix::from_diagonal(&units);
            let (mut y, odd) = (&x * &thetas, rng.random_range(0..targets));
            y[(0, odd)] += 16.0 * offset * units[odd];
            y[(1, odd)] -= 16.0 * offset * units[odd];
            let found = Solver::Auto.factor(&x)?.solve_columns(&y)?;
            for (found, theta) in found.iter().zip(thetas.column_iter()) {
                let error = (&found.theta - theta).norm() / theta.norm();
                prop_assert!(error <= 4.0 * found.error && found.error <= 1e-6, "{n} × {d}: {error:e}, {:e}", found.error);
            }
        }
    }

    /// The rows and the columns each span dozens of decades, and X⁺y is often too large to round.
    #[test]
    fn a_narrow_kernel_fits_better_than_nothing(mut rng in generators()) {
        for (shape, dimensions, gamma, draws) in [((40, 200), 10, 10.0, 12), ((300, 300), 100, 1.0, 1)] {
            for _ in 0..draws {
                let (x, y) = (kernel(shape, dimensions, gamma, &mut rng), gaussian_vector(shape.0, &mut rng));
                prop_assert!(residual(&x, &least_norm(&x, y.as_slice())?.theta, &y) < y.norm());
            }
        }
    }

    /// Each of these has a θ whose residual is the noise alone, to well within the margin.
    #[test]
    fn nearly_singular_polynomials_leave_only_the_noise(mut rng in generators()) {
        let mut check = |x: DMatrix<f64>, precision, signal: DVector<f64>| {
            let noise = gaussian_vector(x.nrows(), &mut rng) * 0.1;
            let y = signal + &noise;
            let found = least_norm(Design::from(&x).with_precision(precision), y.as_slice())?;
            prop_assert!(residual(&x, &found.theta, &y) < 1.05 * noise.norm(), "{found:?}");
            Ok(found)
        };
        let grid = |n: usize| DVector::from_fn(n, |i, _| i as f64 / n as f64);
        for d in [18, 20, 21, 22, 30, 80] {
            let points = grid(300) * 10.0;
            check(powers(&points, d), Precision::Double, points.map(f64::sin))?;
        }
        let parabola = |n: usize| grid(n).map(|t| 100.0 * (t - 0.5).powi(2));
        for n in [100, 1_000, 10_000] {
            let found = check(powers(&(grid(n) * 3600.0).add_scalar(1.7e9), 3), Precision::Double, parabola(n))?;
            prop_assert_eq!((found.rank, found.cut), (Some(3), false));
        }
        // Rounding the squares moves them by ⅛ at most, against the 225 that the parabola spans.
        let years = powers(&(grid(200) * 30.0).add_scalar(1990.0), 3).map(|entry| f64::from(entry as f32));
        prop_assert_eq!(check(years, Precision::Single, parabola(200) / 10.0)?.rank, Some(3));
    }

    /// The coefficient of the shortest column is far below the rounding of the others' terms.
    #[test]
    fn the_estimated_error_covers_the_true_one(mut rng in generators()) {
        for d in 2..=14 {
            let x = powers(&uniform(2 * d + 4, (0.0, [1.0, 30.0, 1e3][d % 3]), &mut rng), d);
            let y = &x * gaussian_vector(d, &mut rng);
            let found = least_norm(Design::from(&x).with_rcond(0.0), y.as_slice())?;
            let error = (&found.theta - DVector::from_vec(Oracle::new(&x, y.as_slice()).theta)).norm();
            prop_assert!(error <= 4.0 * found.error * found.theta.norm(), "{error:e}: {found:?}");
        }
    }

    #[test]
    fn a_dependence_that_rounding_breaks_is_a_cut_unless_rcond_is_zero(mut rng in generators()) {
        for (n, d) in [(12, 5), (5, 12), (90, 70), (70, 90)] {
            let (left, right) = (gaussian(n, 3, &mut rng), gaussian(3, d, &mut rng));
            let whole = |matrix: &DMatrix<f64>| matrix.map(|entry| (1e3 * entry).round());
            let (rounded, exact, y) = (&left * &right, whole(&left) * whole(&right), gaussian_vector(n, &mut rng));
            let fit = |x: Design| least_norm(x, y.as_slice()).map(|found| (found.rank.unwrap(), found.cut));
            prop_assert_eq!(fit((&rounded).into())?, (3, true));
            prop_assert_eq!(fit(Design::from(&rounded).with_rcond(0.0))?, (n.min(d), false));
            prop_assert_eq!(fit((&exact).into())?, (3, false));
            prop_assert_eq!(fit(Design::from(&exact).with_rcond(0.0))?, (3, false));
        }
    }
}
