//! The tests that count in cells: a known law, two samples, and a tail bound.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Found, chernoff, kl, most_surprising, sorted, uniforms};
use crate::stats::cells::settle;
use crate::stats::*;

/// Each makes a fault out of a uniform draw. The first makes none.
const FAULTS: [fn(f64) -> f64; 12] = [
    |u| u,
    |u| u.powf(1.04),
    |u| u.powf(0.96),
    // An atom, a hole, and a coarse grid.
    |u| if (0.4..0.41).contains(&u) { 0.405 } else { u },
    |u| if (0.6..0.62).contains(&u) { 50.0 * (u - 0.6) } else { u },
    |u| (u * 200.0).round() / 200.0,
    // Tails that are missing, too heavy, or outside the support.
    |u| 0.985 * u,
    |u| 1.0 - 0.985 * u,
    |u| if u < 0.015 { u / 20.0 } else { u },
    |u| if u < 0.015 { 1.0 - u / 20.0 } else { 1.0 - u },
    |u| if u < 0.003 { -1.0 - u } else { u },
    |u| if u < 0.003 { 2.0 + u } else { u },
];

/// Where the unit interval is put, how long it is made, and how a draw is then rounded.
type Format = (f64, f64, fn(f64) -> f64);
const FORMATS: [Format; 9] = [
    (0.0, 1.0, |x| x),
    (1e12, 1.0, |x| x),
    (-1e12, 1.0, |x| x),
    (1000.0, 1.0, |x| f64::from(x as f32)),
    // All but a few fit an `f32`.
    (-1000.0, 1.0, |x| if x.fract() > -0.01 { x } else { f64::from(x as f32) }),
    // Whole numbers that need all the bits of an `f32`, or do not, or are counts.
    (8.4e6, 5000.0, f64::round),
    (-8.4e6, 5000.0, f64::round),
    (8.4e6, 5000.0, |x| 2.0 * (x / 2.0).round()),
    (8.38e6, 5000.0, f64::round),
];

/// Each fault at each size, and in each format at one.
fn for_each_sample(visit: impl Fn(&str, &[f64], Format)) {
    for (fault, spoil) in FAULTS.into_iter().enumerate() {
        let sizes = [1, 9, 457, 458, 4096, 4097, 12_001].into_iter();
        let sizes = sizes.chain((fault == 1).then_some(70_001)).map(|size| (size, 0));
        for (size, format) in sizes.chain((1..FORMATS.len()).map(|format| (700, format))) {
            let (start, length, round) = FORMATS[format];
            let draws = uniforms(size, (size + fault) as u64).into_iter();
            let draws = Vec::from_iter(draws.map(|u| round(start + length * spoil(u))));
            visit(
                &format!("fault {fault}, {size} draws, format {format}"),
                &draws,
                FORMATS[format],
            );
        }
    }
}

/// A value at which a CDF is read, with the draws below it and up to it.
type Mark = (f64, f64, f64);

/// For each sample, every eighth value of the pilots and all that lie beyond those.
fn marks(samples: &[&[f64]], pilot: usize) -> Vec<Vec<Mark>> {
    let mut values = sorted(samples.concat());
    if pilot < samples[0].len() {
        let first = sorted(samples.iter().flat_map(|it| it[..pilot].to_vec()).collect());
        let edges = Vec::from_iter(first.into_iter().skip(4).step_by(8));
        values.retain(|&value| value < edges[0] || value > edges[edges.len() - 1]);
        values = sorted([values, edges].concat());
    }
    values.dedup();
    let count = |sample: &&[f64]| {
        let sample = sorted(sample.to_vec());
        let below = |value: f64| sample.partition_point(|&draw| draw < value) as f64;
        values.iter().map(|&value| (value, below(value), below(value.next_up()))).collect()
    };
    samples.iter().map(count).collect()
}

/// One count of the cells: its result, the most that they could hide, and the most that they may.
type Pass = (Found, f64, f64);

/// Requires that `real` finds what `plain` does, and counts again in finer cells just when that is in
/// doubt. `level_for` gives the level at which a statistic is just tolerated.
fn assert_agree<T: Sync>(
    case: &str,
    samples: &[&[f64]],
    convert: fn(f64) -> T,
    level_for: impl Fn(f64) -> f64,
    plain: impl Fn(&[Vec<Mark>], f64) -> Pass,
    real: impl Fn(&[Draws<T>], f64) -> Result<Examination, DataError>,
) {
    let size = samples[0].len();
    let pilots = [1, 16, 256].map(|times| size.min(times * 4096.max(16 * size.isqrt())));
    let pilots = &pilots[..=pilots.iter().position(|&pilot| pilot == size).unwrap()];
    let passes = Vec::from_iter(pilots.iter().map(|&pilot| marks(samples, pilot)));
    let ceilings = passes.iter().map(|marks| plain(marks, 1e-10).1);
    let close_calls = ceilings.flat_map(|it| [0.999_999 * it, 1.000_001 * it]).map(level_for);
    for level in close_calls.filter(|&level| level > 1e-250).chain([1e-10, 0.05]) {
        let (mut expected, mut due) = (None, 0);
        for (marks, pilot) in passes.iter().zip(pilots) {
            let (found, ceiling, tolerated) = plain(marks, level);
            (expected, due) = (Some(found), due + samples.len() * (pilot + size));
            if found.rejects() || ceiling <= tolerated {
                break;
            }
        }
        let read = &AtomicUsize::new(0);
        let draws = Vec::from_iter(samples.iter().map(|&sample| {
            Draws::new(size as u64, move |numbers, batch| {
                batch.extend(numbers.map(|number| convert(sample[number as usize])));
                read.fetch_add(batch.len(), Relaxed);
            })
        }));
        let case = format!("{case}, level {level:e}");
        expected.unwrap().assert_is(&real(&draws, level).expect(&case), &case);
        assert_eq!(read.load(Relaxed), due, "{case}: the draws that were read");
    }
}

/// The reals that each mark stands for: 2 units in the last place of its type, and 16 of an `f64`.
fn reals(marks: &[Mark]) -> Vec<[f64; 2]> {
    let is_single = marks.iter().all(|it| f64::from(it.0 as f32) == it.0)
        && marks.iter().any(|it| (it.0 as f32).to_bits() % 2 == 1);
    let around = |&(value, ..): &Mark| {
        let (single, mut ends) = (value as f32, [value; 2]);
        if is_single {
            ends = [single.next_down().next_down(), single.next_up().next_up()].map(f64::from);
        }
        for _ in 0..if is_single { 16 } else { 18 } {
            ends = [ends[0].next_down(), ends[1].next_up()];
        }
        ends
    };
    marks.iter().map(around).collect()
}

/// Each cut is the draws before it, and the least and the largest that the CDF may be there. A short
/// stretch runs over `span` of them.
fn plain_law(cuts: &[(f64, f64, f64)], span: usize, level: f64, allowance: f64) -> Pass {
    let size = cuts[cuts.len() - 1].0;
    let threshold = ((4.0 / level).ln() / (2.0 * size)).sqrt() + allowance;
    let (mut statistic, mut unseen, mut ceiling, mut stretches) = (0f64, 0f64, 0f64, Vec::new());
    for (place, &cut @ (rank, least, most)) in cuts.iter().enumerate() {
        statistic = statistic.max(rank / size - most).max(least - rank / size);
        unseen = unseen.max(most - least);
        if let Some(next) = cuts.get(place + 1).filter(|_| place % 2 == 1) {
            ceiling = ceiling.max(next.0 / size - most).max(next.1 - rank / size);
        }
        let tail = if rank < size / 2.0 { ((0.0, 0.0, 0.0), cut) } else { (cut, (size, 1.0, 1.0)) };
        stretches.push(tail);
        stretches.extend(cuts.get(place + span).map(|&end| (cut, end)));
    }
    let slack = 1e-6 + 2.0 * allowance;
    let events = Vec::from_iter(stretches.into_iter().map(|(from, to)| {
        let (hits, least, most) = (to.0 - from.0, to.1 - from.2, to.2 - from.1);
        (if hits > 0f64.max(most * size) { hits - 1.0 } else { hits }, least - slack, most + slack)
    }));
    let stretch = most_surprising(&events, size, level / (2.0 * (size + 2.0) * (size + 2.0)));
    let bulk = Found { statistic, threshold, unseen };
    let found =
        if !bulk.rejects() && stretch.rejects() { Found { unseen, ..stretch } } else { bulk };
    (found, ceiling, threshold)
}

fn dkw_level(size: usize, band: f64) -> f64 {
    4.0 * (-2.0 * size as f64 * band * band).exp()
}

#[test]
fn a_continuous_law() {
    for_each_sample(|case, draws, (start, length, _)| {
        let cdf = |x: f64| ((x - start) / length).clamp(0.0, 1.0);
        let allowance = if draws.len() % 2 == 0 { 2e-4 } else { 0.0 };
        let plain = |marks: &[Vec<Mark>], level| {
            let cuts = marks[0].iter().zip(reals(&marks[0])).flat_map(|(mark, [low, high])| {
                [mark.1, mark.2].map(|rank| (rank, cdf(low), cdf(high)))
            });
            plain_law(&Vec::from_iter(cuts), 2, level, allowance)
        };
        let level_for = |band| dkw_level(draws.len(), band - allowance);
        assert_agree(
            case,
            &[draws],
            |x| x,
            level_for,
            plain,
            |draws, level| examine_law(&draws[0], cdf, level, allowance),
        );
    });
}

#[test]
fn a_law_on_the_integers() {
    for_each_sample(|case, draws, (start, length, _)| {
        // The first face is 0 in the plain format.
        let (faces, first) = if start == 0.0 { (3000.0, 0.0) } else { (40.0, 7.0) };
        let face = |x: &f64| (first + faces * (x - start) / length).floor().max(0.0);
        let draws = Vec::from_iter(draws.iter().map(face));
        let cdf = |k: f64| ((k + 1.0 - first) / faces).clamp(0.0, 1.0);
        let allowance = if draws.len() % 2 == 0 { 2e-4 } else { 0.0 };
        let plain = |marks: &[Vec<Mark>], level| {
            let cuts = marks[0].iter().flat_map(|&(k, below, up_to)| {
                [(below, cdf(k - 1.0), cdf(k - 1.0)), (up_to, cdf(k), cdf(k))]
            });
            plain_law(&Vec::from_iter(cuts), 1, level, allowance)
        };
        let level_for = |band| dkw_level(draws.len(), band - allowance);
        assert_agree(
            case,
            &[&draws],
            |k| k as u64,
            level_for,
            plain,
            |draws, level| examine_integer_law(&draws[0], |k| cdf(k as f64), level, allowance),
        );
    });
}

#[test]
fn two_samples() {
    for_each_sample(|case, draws, (start, length, round)| {
        let size = draws.len() as f64;
        let other = uniforms(draws.len(), 0).into_iter().map(|u| round(start + length * u));
        let other = Vec::from_iter(other);
        let constant = if size < 458.0 { 1f64.exp() } else { 2.0 };
        let plain = |marks: &[Vec<Mark>], level: f64| {
            let (mut widest, mut ceiling, mut before) = (0f64, 0f64, (0.0, 0.0));
            for (a, b) in marks[0].iter().zip(&marks[1]) {
                widest = widest.max((a.1 - b.1).abs()).max((a.2 - b.2).abs());
                ceiling = ceiling.max(a.1 - before.1).max(b.1 - before.0);
                before = (a.2, b.2);
            }
            let threshold = ((constant / level).ln() / size).sqrt();
            (Found { statistic: widest / size, threshold, unseen: 0.0 }, ceiling / size, threshold)
        };
        let level_for = |band: f64| constant * (-size * band * band).exp();
        for samples in [[draws, &other], [&other, draws]] {
            assert_agree(
                case,
                &samples,
                |x| x,
                level_for,
                plain,
                |draws, level| examine_samples([&draws[0], &draws[1]], level),
            );
        }
    });
}

#[test]
fn a_tail_bound() {
    // The second is over 1 at first, and is tight only in the middle.
    let bounds: [fn(f64) -> f64; 2] =
        [|u| (1.0 - u).clamp(0.0, 1.0), |u| 0.995 - u + 2.0 * (u - 0.5) * (u - 0.5)];
    for_each_sample(|case, draws, (start, length, _)| {
        let size = draws.len() as f64;
        for bound in bounds.map(|bound| move |x: f64| bound((x - start) / length)) {
            let plain = |marks: &[Vec<Mark>], level: f64| {
                let marks = &marks[0];
                let are_counts =
                    marks.iter().all(|it| it.0 % 1.0 == 0.0 && it.0.abs() < 8_388_608.0);
                let (mut unseen, mut ceiling, mut worst) =
                    (0f64, 0f64, (f64::NEG_INFINITY, 0.0, 0.0));
                for (place, (&(x, below, _), [low, _])) in
                    marks.iter().zip(reals(marks)).enumerate()
                {
                    let limit = bound(if are_counts { x } else { low }).max(bound(x)).min(1.0);
                    let rate = (size - below) / size;
                    let weight = match limit {
                        1.0 => f64::NEG_INFINITY,
                        _ => kl(rate, limit) * (rate - limit).signum(),
                    };
                    worst = if weight >= worst.0 { (weight, rate, limit) } else { worst };
                    unseen = unseen.max(limit - bound(x));
                    if place > 0 {
                        ceiling = ceiling.max(1.0 - marks[place - 1].2 / size - limit);
                    }
                }
                let found = Found { unseen, ..chernoff(worst.1, worst.2, 1.0, size, level / size) };
                (found, ceiling, ((size / level).ln() / (2.0 * size)).sqrt())
            };
            let level_for = |excess: f64| size * (-2.0 * size * excess * excess - 1e-7).exp();
            assert_agree(
                case,
                &[draws],
                |x| x,
                level_for,
                plain,
                |draws, level| examine_tail(&draws[0], bound, level),
            );
        }
    });
}

#[test]
fn a_doubt_that_the_finest_cells_leave_is_added_to_the_gap() {
    let (size, read) = (2100 * 2100, AtomicUsize::new(0));
    let draws = Draws::new(size as u64, |numbers, batch| {
        batch.extend(numbers.map(|_| 0u64));
        read.fetch_add(batch.len(), Relaxed);
    });
    let found = settle([&draws], |_| {
        let reading = Reading { at: 0.0, observed: 0.0, expected: 0.0 };
        let passed = Examination::new(Test { statistic: 0.0, threshold: 1.0 }, reading);
        Ok((Examination { unseen: 0.5, ..passed }, 0.125))
    });
    assert_eq!(found.unwrap().unseen, 0.625);
    assert_eq!(read.load(Relaxed), 3 * size + 16 * 2100 + 256 * 2100 + (1 << 22));
}
