//! Steps of a check whose inputs its verdict would hide.
//!
//! An event that never happens is as rare under a looser limit, and a maximum stays where it is when
//! other points are left out. So under test these enter their inputs in the claim's ledger.

/// Enters `value` in the ledger, under `what`. Outside the tests it does nothing.
#[cfg_attr(test, track_caller)]
#[cfg_attr(not(test), expect(unused_variables))]
pub fn note(what: &'static str, value: f64) {
    #[cfg(test)]
    crate::harness::ledger::note(what, value);
}

/// Whether `value` > `limit`.
#[cfg_attr(test, track_caller)]
pub fn over(value: f64, limit: f64) -> bool {
    note("values over their limits", value / limit);
    value > limit
}

/// The largest of 0 and `values`, or NaN if one of them is, which `f64::max` would pass over.
pub fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, |most, value| {
        note("candidates for a maximum", value);
        if value > most || value.is_nan() { value } else { most }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tie_is_not_over_and_a_nan_is_never_lost() {
        assert_eq!([1.0, 1f64.next_up()].map(|value| over(value, 1.0)), [false, true]);
        for at in 0..3 {
            let with = |odd| largest((0..3).map(|place| if place == at { odd } else { 1.0 }));
            assert!(with(2.0) == 2.0 && with(-2.0) == 1.0 && with(f64::NAN).is_nan());
        }
    }
}
