//! Scaling by powers of two, which is exact.

use faer::{MatRef, RowRef};
use nalgebra::DMatrix;

use super::Design;

/// ⌊log₂|x|⌋ of a finite x, or `None` for zero.
pub fn exponent(x: f64) -> Option<i32> {
    let bits = x.abs().to_bits();
    match (bits >> 52) as i32 {
        0 => bits.checked_ilog2().map(|top| top as i32 - 1074),
        biased => Some(biased - 1023),
    }
}

fn two_to(power: i32) -> f64 {
    f64::from_bits(((power + 1023) as u64) << 52)
}

/// x·2^power, for any power.
pub fn shift(x: f64, power: i32) -> f64 {
    // 2200 doublings cross the whole range of f64.
    let power = power.clamp(-2200, 2200);
    let third = power / 3;
    x * two_to(third) * two_to(third) * two_to(power - 2 * third)
}

/// Two factors whose product is 2^-power, which itself may be out of range.
fn reciprocal_factors(power: i32) -> [f64; 2] {
    [two_to(-power / 2), two_to(power / 2 - power)]
}

/// Combines `term(entry, parameters[j])` over each column j, starting from zero.
#[inline(always)]
fn fold_columns<T: Copy>(
    a: Design,
    parameters: &[T],
    term: impl Fn(f64, T) -> f64,
    combine: impl Fn(f64, f64) -> f64,
) -> Vec<f64> {
    let mut totals = vec![0.0; a.columns];
    if a.row_major {
        for row in a.entries.chunks_exact(a.columns) {
            for ((total, &entry), &parameter) in totals.iter_mut().zip(row).zip(parameters) {
                *total = combine(*total, term(entry, parameter));
            }
        }
        return totals;
    }
    for ((total, column), &parameter) in
        totals.iter_mut().zip(a.entries.chunks_exact(a.rows)).zip(parameters)
    {
        // Separate lanes let the compiler vectorise without reordering a sum.
        let mut lanes = [0.0; 8];
        let mut add = |chunk: &[f64]| {
            for (lane, &entry) in lanes.iter_mut().zip(chunk) {
                *lane = combine(*lane, term(entry, parameter));
            }
        };
        let (chunks, rest) = column.as_chunks::<8>();
        chunks.iter().for_each(|chunk| add(chunk));
        add(rest);
        *total = lanes.into_iter().fold(0.0, &combine);
    }
    totals
}

/// The exponent of the largest entry in each column, or `None` for a zero column.
pub fn peak_exponents(a: Design) -> Vec<Option<i32>> {
    let larger = |x: f64, y: f64| if x > y { x } else { y };
    let peaks = fold_columns(a, &vec![(); a.columns], |entry, ()| entry.abs(), larger);
    peaks.into_iter().map(exponent).collect()
}

/// Lets a zero line borrow an exponent, so that it does not widen their spread.
fn or_any(peaks: &[Option<i32>]) -> Vec<i32> {
    let any = peaks.iter().flatten().next().copied().unwrap_or(0);
    peaks.iter().map(|peak| peak.unwrap_or(any)).collect()
}

/// The largest exponent in each row, were column j divided by 2^`shifts[j]`.
fn peaks_after_shifts(a: MatRef<f64>, shifts: &[i32]) -> Vec<i32> {
    let peaks: Vec<_> = a.row_iter().map(|row| shifted_exponents(row, shifts).max()).collect();
    or_any(&peaks)
}

fn shifted_exponents<T>(row: RowRef<f64>, shifts: &[T]) -> impl Iterator<Item = T>
where
    T: Copy + From<i32> + std::ops::Sub<Output = T>,
{
    row.iter().zip(shifts).filter_map(|(&entry, &shift)| Some(T::from(exponent(entry)?) - shift))
}

/// The column terms of a least-squares fit of row + column terms to the exponents of the non-zero
/// entries (Curtis and Reid's scaling). Unlike a row's peak, it is not misled by a zero in a
/// large column.
fn typical_column_exponents(a: MatRef<f64>) -> Vec<i32> {
    const MOST_SWEEPS: usize = 200;
    let means = |a: MatRef<f64>, shifts: &[f64]| -> Vec<f64> {
        let add = |(sum, count), term| (sum + term, count + 1.0);
        let totals = a.row_iter().map(|row| shifted_exponents(row, shifts).fold((0.0, 0.0), add));
        totals.map(|(sum, count)| sum / f64::max(count, 1.0)).collect()
    };
    let mut columns = vec![0.0; a.ncols()];
    for _ in 0..MOST_SWEEPS {
        let next = means(a.transpose(), &means(a, &columns));
        let previous = std::mem::replace(&mut columns, next);
        if columns.iter().zip(previous).all(|(now, before)| (now - before).abs() < 0.25) {
            break;
        }
    }
    columns.into_iter().map(|power| power as i32).collect()
}

/// The distance between the largest and the smallest exponent.
pub fn spread(exponents: &[i32]) -> i32 {
    exponents.iter().max().zip(exponents.iter().min()).map_or(0, |(most, least)| most - least)
}

/// The doublings between the peaks of the largest and the smallest non-zero column.
pub fn grading(a: Design) -> i32 {
    spread(&or_any(&peak_exponents(a)))
}

/// A copy of a matrix with column j divided by 2^`exponents[j]`.
pub struct Scaled {
    entries: Vec<f64>,
    shape: Design<'static>,
    pub exponents: Vec<i32>,
}

impl Scaled {
    /// Gives every non-zero column a norm in [1, 2).
    pub fn equilibrate(a: Design) -> Self {
        let peaks = or_any(&peak_exponents(a));
        let factors: Vec<_> = peaks.iter().map(|&peak| reciprocal_factors(peak)).collect();
        let sums = fold_columns(a, &factors, |entry, [f, g]| (entry * f * g).powi(2), |x, y| x + y);
        let of_norm = |(peak, sum): (i32, f64)| peak + exponent(sum).unwrap_or(0).div_euclid(2);
        Self::new(a, peaks.into_iter().zip(sums).map(of_norm).collect())
    }

    /// Scales the rows too, and returns their exponents.
    pub fn equilibrate_both_sides(a: Design) -> (Self, Vec<i32>) {
        let view = a.view();
        let rows = peaks_after_shifts(view, &typical_column_exponents(view));
        let columns = peaks_after_shifts(view.transpose(), &rows);
        // Both shifts are made at once, because an entry could underflow between them.
        let shifted = |i, j| shift(view[(i, j)], -rows[i] - columns[j]);
        let mut scaled = Self::equilibrate((&DMatrix::from_fn(a.rows, a.columns, shifted)).into());
        scaled.exponents.iter_mut().zip(columns).for_each(|(total, power)| *total += power);
        (scaled, rows)
    }

    pub fn new(a: Design, exponents: Vec<i32>) -> Self {
        let factors: Vec<_> = exponents.iter().map(|&power| reciprocal_factors(power)).collect();
        let mut entries = Vec::with_capacity(a.entries.len());
        // Short rows fill SIMD registers badly, and a matrix that fits in cache transposes cheaply.
        let row_major = a.row_major && a.entries.len() > 1 << 14;
        if row_major {
            for row in a.entries.chunks_exact(a.columns) {
                entries.extend(row.iter().zip(&factors).map(|(entry, [f, g])| entry * f * g));
            }
        } else {
            entries.resize(a.entries.len(), 0.0);
            for (j, (column, [f, g])) in entries.chunks_exact_mut(a.rows).zip(factors).enumerate() {
                a.copy_column(j, 0, column);
                column.iter_mut().for_each(|entry| *entry = *entry * f * g);
            }
        }
        Self { entries, shape: Design { entries: &[], row_major, ..a }, exponents }
    }

    pub fn matrix(&self) -> Design<'_> {
        Design { entries: &self.entries, ..self.shape }
    }
}

/// Applies a linear map to `y[i]·2^-before(i)` and multiplies entry j of the result by
/// `2^-after(j)`, although neither vector need be representable in between.
///
/// The map sees one band of magnitudes at a time, scaled to about 1, so that a small label is not
/// lost beside a huge one.
pub fn in_bands<E>(
    y: &[f64],
    before: impl Fn(usize) -> i32,
    after: impl Fn(usize) -> i32,
    length: usize,
    mut map: impl FnMut(Vec<f64>) -> Result<Vec<f64>, E>,
) -> Result<Vec<f64>, E> {
    const WIDTH: i32 = 256;
    let magnitude = |i: usize| exponent(y[i]).map(|power| power - before(i));
    let mut total = vec![0.0; length];
    let mut ceiling = i32::MAX;
    while let Some(top) = (0..y.len()).filter_map(magnitude).filter(|&m| m < ceiling).max() {
        ceiling = top - WIDTH;
        let entry = |i| match magnitude(i) {
            Some(power) if (ceiling..=top).contains(&power) => shift(y[i], -before(i) - top),
            _ => 0.0,
        };
        let image = map((0..y.len()).map(entry).collect())?;
        for (j, (total, value)) in total.iter_mut().zip(image).enumerate() {
            *total += shift(value, top - after(j));
        }
    }
    Ok(total)
}
