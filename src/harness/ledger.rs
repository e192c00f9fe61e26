//! Under test, adds up what the checks on this thread compute.
//!
//! A sum is printed to fewer digits than rounding can reach, so that it is the same on every CPU.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::panic::Location;

use rand::RngExt;

use super::Measured;
use crate::seed::Stream;

/// A smaller value may be rounding, unless it is over its limit. No twin is off by just this much.
const NOISE: f64 = 0.987e-4;
/// And so may a smaller total variation.
const LEAST_MASS: f64 = 1e-11;

/// A column's name, and the digits after the point to which it is printed.
type Column = (&'static str, usize);
/// The calls of a comparison, and the sum of each column.
type Row = (u64, BTreeMap<Column, f64>);
/// Each place that notes has its own sum, so that a busy one cannot drown another.
type Site = (&'static str, u32, u32, &'static str);

/// This one is printed as a geometric mean, so that a tolerance counts however small it is.
const LIMIT: Column = ("typical limit", 6);

thread_local! {
    static ROWS: RefCell<BTreeMap<String, Row>> = const { RefCell::new(BTreeMap::new()) };
    static NOTES: RefCell<BTreeMap<Site, (u64, f64)>> = const { RefCell::new(BTreeMap::new()) };
    static STREAMS: Cell<u32> = const { Cell::new(0) };
}

pub(super) fn enter(name: &str, measured: &Measured) {
    let log = |limit: f64| if limit > 0.0 { limit.ln() } else { 0.0 };
    match *measured {
        Measured::Sampled(ref it) => {
            let curve = it.curve.iter().map(|it| it.at.abs().asinh() + it.observed + it.expected);
            let [low, high] = it.allowed.unwrap_or_default();
            let columns = [
                (("draws", 8), it.draws as f64),
                (("gaps", 4), it.gap),
                (("sum", 4), it.statistic.abs() + it.observed.abs() + it.expected.abs()),
                (("curves", 4), curve.sum()),
                (("ranges", 5), low.abs() + 2.0 * high.abs()),
                (LIMIT, log(it.threshold)),
            ];
            add(name, 1, &columns);
        }
        Measured::Exact { total_variation, discrepancy, assumed, outcomes, .. } => {
            let columns = [
                (("outcomes", 8), outcomes as f64),
                (("assumed", 4), assumed),
                (("log distances", 2), log(total_variation.max(LEAST_MASS) / LEAST_MASS)),
                (("disputed", 2), above(discrepancy, LEAST_MASS)),
            ];
            add(name, 1, &columns);
        }
        Measured::Numerical { statistic, threshold } => {
            let columns = [
                (("sum", 4), above(statistic, NOISE)),
                (("failing", 1), if statistic > threshold { statistic } else { 0.0 }),
                (LIMIT, log(threshold)),
            ];
            add(name, 1, &columns);
        }
    }
}

/// Two values that agree leave nothing else to show what they were.
pub(super) fn enter_expected(name: &str, expected: f64) {
    add(name, 0, &[(("expected", 4), above(expected, NOISE).asinh())]);
}

/// A stream where it starts, or where it has got to. So a draw more or less changes the digest.
pub(crate) fn enter_stream(stream: &Stream) {
    STREAMS.set(STREAMS.get().wrapping_add(stream.clone().random()));
}

#[track_caller]
pub(crate) fn note(what: &'static str, value: f64) {
    let caller = Location::caller();
    NOTES.with_borrow_mut(|notes| {
        let (count, sum) =
            notes.entry((caller.file(), caller.line(), caller.column(), what)).or_default();
        *count += 1;
        *sum += if value.is_finite() { above(value, NOISE).asinh() } else { 0.0 };
    });
}

/// The lines of all that was entered since the last call.
pub(super) fn close() -> Vec<String> {
    let made = ROWS.take().into_iter().filter(|(_, (calls, _))| *calls > 0);
    let mut lines = Vec::from_iter(made.map(|(name, (calls, sums))| {
        let cells = sums.into_iter().filter(|(_, sum)| *sum != 0.0).map(|(column, sum)| {
            let value = if column == LIMIT { (sum / calls as f64).exp() } else { sum };
            format!(", {} {}", column.0, rounded(value, column.1))
        });
        format!("{name}: {calls} calls{}", String::from_iter(cells))
    }));
    let notes = NOTES.take().into_iter();
    lines.extend(
        notes.map(|((.., what), (count, sum))| format!("[{what}] {count}, {}", rounded(sum, 6))),
    );
    lines
        .extend(Some(STREAMS.take()).filter(|&it| it != 0).map(|it| format!("[streams] {it:08x}")));
    lines
}

/// `value` with so many `digits` after its first.
pub(super) fn rounded(value: f64, digits: usize) -> String {
    // A short decimal such as 1.25 would otherwise be a tie, for its last bits to decide.
    let text = format!("{:.digits$e}", value * (1.0 + 0.0314 * 0.1f64.powi(digits as i32)));
    format!("{:?}", text.parse().unwrap_or(value)).trim_end_matches(".0").into()
}

fn above(value: f64, floor: f64) -> f64 {
    if value.abs() > floor { value } else { 0.0 }
}

fn add(name: &str, calls: u64, columns: &[(Column, f64)]) {
    ROWS.with_borrow_mut(|rows| {
        let row = rows.entry(name.into()).or_default();
        row.0 += calls;
        columns.iter().for_each(|&(column, value)| *row.1.entry(column).or_default() += value);
    });
}
