//! Numbers as people type them: `1e9`, `1_000`, `1/81`.

/// A whole number, exact over the whole range of `u64`.
pub fn count(text: &str) -> Result<u64, String> {
    let plain = text.trim().replace('_', "").to_lowercase();
    let plain = plain.strip_prefix("10^").map_or(plain.clone(), |power| format!("1e{power}"));
    let (mantissa, exponent) = plain.split_once('e').unwrap_or((&plain, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let exact = || {
        let digits: u64 = format!("{whole}{fraction}").parse().ok()?;
        let shift = exponent.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?;
        digits.checked_mul(10u64.checked_pow(shift)?)
    };
    exact().ok_or_else(|| {
        "expected a whole number that fits 64 bits, such as 1000, 1_000 or 1e3".into()
    })
}

/// A decimal number or a fraction.
pub fn real(text: &str) -> Result<f64, String> {
    let decimal = |part: &str| part.trim().replace('_', "").parse::<f64>();
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    match (decimal(numerator), decimal(denominator)) {
        (Ok(numerator), Ok(denominator)) => Ok(numerator / denominator),
        _ => Err("expected a number, such as 0.25, 1e-3 or 1/81".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_exact_however_they_are_written() {
        for text in
            ["1000", "1_000", "1e3", "10^3", "1E3", "1e+3", "1.0e3", "0.1e4", "1000.0", " 1000 "]
        {
            assert_eq!(count(text), Ok(1000), "{text}");
        }
        assert_eq!(count("1.000000000000000001e18"), Ok(10u64.pow(18) + 1));
        assert_eq!(count("18446744073709551615"), Ok(u64::MAX));
        for text in ["", "-1", "1.5", "1e-3", "1e20", "ten", "nan", "1,5"] {
            assert!(count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn reals_may_be_fractions() {
        assert_eq!(real("1/81"), Ok(1.0 / 81.0));
        assert_eq!(real(" 1 / 4 "), Ok(0.25));
        assert_eq!(real("-2.5e-1"), Ok(-0.25));
        assert!(real("1/2/3").is_err());
    }
}
