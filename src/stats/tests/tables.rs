//! The tests that fill a table or take a sum: independence, outcomes, and a mean.

use std::collections::BTreeMap;

use super::{Found, most_surprising, sorted, uniforms};
use crate::stats::*;

/// The largest value of each class but the last. A tied quantile is a class of its own.
fn lines(pilot: Vec<f64>) -> Vec<f64> {
    let (pilot, mut lines) = (sorted(pilot), Vec::new());
    for rank in (63..pilot.len() - 1).step_by(64) {
        if pilot[rank - 1] == pilot[rank] || pilot[rank + 1] == pilot[rank] {
            lines.push(pilot[rank].next_down());
        }
        lines.push(pilot[rank]);
    }
    lines = sorted(lines);
    lines.dedup();
    lines
}

fn plain_independence(draws: &[(f64, f64)], level: f64) -> Found {
    let classes = draws.len().isqrt().min(draws.len() / 256).clamp(2, 1024);
    let (pilot, tested) = draws.split_at(64 * classes);
    let size = tested.len() as f64;
    let lines = [0, 1].map(|at| lines(pilot.iter().map(|it| [it.0, it.1][at]).collect()));
    let mut table = vec![vec![0.0; lines[1].len() + 1]; lines[0].len() + 1];
    let mut margins = lines.each_ref().map(|lines| vec![0.0; lines.len() + 1]);
    for &(x, y) in tested {
        let [row, column] =
            [(0, x), (1, y)].map(|(at, it)| lines[at].partition_point(|&line| line < it));
        table[row][column] += 1.0;
        margins[0][row] += 1.0;
        margins[1][column] += 1.0;
    }
    let (mut statistic, mut columns, mut of_x) = (0f64, vec![0.0; margins[1].len()], 0.0);
    for (row, in_row) in table.iter().zip(&margins[0]) {
        of_x += in_row;
        let (mut of_both, mut of_y) = (0.0, 0.0);
        for (column, count) in row.iter().enumerate() {
            columns[column] += count;
            (of_both, of_y) = (of_both + columns[column], of_y + margins[1][column]);
            statistic = statistic.max((of_both / size - of_x * of_y / (size * size)).abs());
        }
    }
    let heaviest = [0, 1].map(|at| {
        let is_atom = |class: usize| {
            class > 0 && lines[at].get(class) == Some(&lines[at][class - 1].next_up())
        };
        let spread = (0..margins[at].len()).filter(|&class| !is_atom(class));
        spread.map(|class| margins[at][class] / size).fold(0.0, f64::max)
    });
    let corners = 4.0 * ((classes - 1) * (classes - 1)) as f64;
    let threshold = ((2.0 * corners / level).ln() / (2.0 * size)).sqrt();
    Found { statistic, threshold, unseen: 0f64.max((heaviest[0] + heaviest[1] - threshold) / 2.0) }
}

#[test]
fn two_features() {
    let features: [fn(f64) -> f64; 7] = [
        |u| u - 0.5,
        |u| f64::from(u > 0.05) + 1.0,
        |u| (7.0 * u).ceil(),
        // Many small ties, which a quantile may start or end.
        |u| (300.0 * u).ceil(),
        |u| u.max(0.4),
        |u| u.min(0.6),
        |u| u.clamp(0.03, 0.97),
    ];
    // The second draw is free, or follows the first in one corner.
    let ties: [fn(f64, f64) -> f64; 5] = [
        |_, v| v,
        |u, v| if u < 0.1 { u } else { 0.1 + 0.9 * v },
        |u, v| if u < 0.1 { 1.0 - u } else { 0.9 * v },
        |u, v| if u > 0.9 { u } else { 0.9 * v },
        |u, v| if u > 0.9 { 1.0 - u } else { 0.1 + 0.9 * v },
    ];
    let mut cases = vec![(70_001, 0, 0, 0), (70_001, 3, 0, 3), (1_100_000, 0, 0, 0)];
    for size in [129, 700, 1000, 2600, 6001] {
        cases.extend((0..7 * 7 * 5).map(|at| (size, at / 35, at / 5 % 7, at % 5)));
    }
    for (seed, case @ (size, x, y, tie)) in cases.into_iter().enumerate() {
        let mut numbers = uniforms(2 * size, seed as u64);
        if seed % 3 == 2 {
            // After the pilot the first class, or the last, is the heaviest.
            numbers[size..].iter_mut().for_each(|u| *u = u.powf([0.5, 2.0][seed % 2]));
        }
        let pair = |&[u, v]: &[f64; 2]| (features[x](u), features[y](ties[tie](u, v)));
        let draws = Vec::from_iter(numbers.as_chunks().0.iter().map(pair));
        let level = [1e-10, 0.5][seed % 4 / 3];
        let real = examine_pairs(&draws.iter().copied().into(), level).unwrap();
        plain_independence(&draws, level).assert_is(&real, &format!("{case:?}"));
    }
}

/// `None` if too few outcomes repeat for a pass to say anything.
fn plain_pmf(draws: &[u32], probability: impl Fn(&u32) -> f64, level: f64) -> Option<Found> {
    let (pilot, tested) = draws.split_at((draws.len() / 4).min(262_144));
    let mut listed = BTreeMap::<u32, [f64; 2]>::new();
    pilot.iter().for_each(|&outcome| listed.entry(outcome).or_default()[0] += 1.0);
    tested.iter().for_each(|it| listed.get_mut(it).into_iter().for_each(|counts| counts[1] += 1.0));
    let (size, mut sets) = (tested.len() as f64, Vec::new());
    let (mut so_far, mut frequent) = ((0.0, 0.0), (0.0, 0.0));
    for (outcome, &[in_pilot, hits]) in &listed {
        let mass = probability(outcome);
        so_far = (so_far.0 + hits, so_far.1 + mass);
        if in_pilot > mass * pilot.len() as f64 {
            frequent = (frequent.0 + hits, frequent.1 + mass);
        }
        sets.extend([so_far, (hits, mass)]);
    }
    let unlisted = size - so_far.0;
    sets.extend([frequent, (unlisted, 1.0 - so_far.1)]);
    let events = Vec::from_iter(sets.iter().map(|&(hits, mass)| (hits, mass - 1e-6, mass + 1e-6)));
    let found = most_surprising(&events, size, level / (4 * listed.len() + 4) as f64);
    let says_something = found.rejects() || so_far.0 >= 1000.0 || so_far.0 >= unlisted;
    says_something.then_some(Found { unseen: unlisted / size, ..found })
}

#[test]
fn outcomes() {
    let faults: [fn(f64, f64) -> f64; 7] = [
        |u, faces| u * faces,
        |u, faces| u.powf(1.1) * faces,
        |u, faces| u * 0.9 * faces,
        // The first, a middle or the last outcome is too likely, or every other one is.
        |u, faces| if u < 0.03 { 0.0 } else { (u - 0.03) / 0.97 * faces },
        |u, faces| if u < 0.03 { faces / 2.0 } else { (u - 0.03) / 0.97 * faces },
        |u, faces| (u / 0.97 * faces).min(faces - 1.0),
        |u, faces| 2.0 * (u * faces / 2.0).floor() + f64::from((u * 1e7).fract() < 0.3),
    ];
    let mut cases = vec![(1_100_000, 6, 0)];
    for size in [4, 50, 1500, 3001, 20_000] {
        for faces in [2, 6, 100, 800, 1500, 3000, 50_000] {
            cases.extend((0..faults.len()).map(|fault| (size, faces, fault)));
        }
    }
    for (seed, case @ (size, faces, fault)) in cases.into_iter().enumerate() {
        let draws = uniforms(size, seed as u64).into_iter();
        let draws = Vec::from_iter(draws.map(|u| faults[fault](u, faces.into()) as u32));
        // A slight slope, so that no two events are equally surprising.
        let slope = |&face: &u32| 0.01 * (f64::from(2 * face + 1) / f64::from(faces) - 1.0);
        let probability = |face: &u32| (1.0 + slope(face)) / f64::from(faces);
        let real = examine_pmf(&draws.iter().copied().into(), probability, 1e-10);
        match plain_pmf(&draws, probability, 1e-10) {
            Some(plain) => plain.assert_is(&real.unwrap(), &format!("{case:?}")),
            None => assert_eq!(real.err(), Some(DataError::TooManyOutcomes), "{case:?}"),
        }
    }
}

#[test]
fn a_mean() {
    for size in [1, 2, 63, 1000, 200_001] {
        for (low, high) in [(0.0, 1.0), (-1.0, 1.0), (-7.0, -4.0), (2.0, 2.5)] {
            let at = |share: f64| low + share * (high - low);
            let draws = Vec::from_iter(uniforms(size, 1).into_iter().map(at));
            let mean = draws.iter().sum::<f64>() / size as f64;
            let threshold = (high - low) * ((2.0f64 / 1e-7).ln() / (2 * size) as f64).sqrt();
            for (from, to) in
                [(0.0, 0.2), (0.1, 0.2), (0.4, 0.4), (0.3, 0.7), (0.8, 0.9), (0.8, 1.0)]
            {
                let statistic = 0f64.max(at(from) - mean).max(mean - at(to));
                let real = examine_mean(&draws.clone().into(), low..=high, at(from)..=at(to), 1e-7);
                Found { statistic, threshold, unseen: 0.0 }.assert_is(&real.unwrap(), "a mean");
            }
        }
    }
}

#[test]
fn the_public_tests_pass_on_all_their_draws_and_their_level() {
    let (draws, other) = (uniforms(9001, 1), uniforms(9001, 2));
    let faces = Vec::from_iter(draws.iter().map(|u| (6.0 * u) as u64));
    let pairs = Vec::from_iter(draws.iter().copied().zip(other.clone()));
    let (held, die) = (Draws::from(draws.clone()), |face| (face + 1) as f64 / 6.0);
    for (public, examined) in [
        (known_law(draws.clone(), |x| x, 0.01), examine_law(&held, |x| x, 0.01, 0.0)),
        (known_integer_law(&faces, die, 0.01), examine_integer_law(&faces.into(), die, 0.01, 0.0)),
        (
            same_law(draws.clone(), other.clone(), 0.01),
            examine_samples([&held, &other.into()], 0.01),
        ),
        (tail_bound(draws.clone(), |x| 1.0 - x, 0.01), examine_tail(&held, |x| 1.0 - x, 0.01)),
        (independence(&pairs, 0.01), examine_pairs(&pairs.into(), 0.01)),
        (
            bounded_mean(&draws, 0.0..=2.0, 0.1..=0.2, 0.01),
            examine_mean(&held, 0.0..=2.0, 0.1..=0.2, 0.01),
        ),
    ] {
        assert_eq!(public, examined.unwrap().test);
    }
}
