//! Formulas mean what a mathematician means.

use leastnorm::audit::{Bound, Formula, Inputs};
use proptest::prelude::*;
use proptest::sample::select;

const AT: Inputs = Inputs { norm: 2.0, d: 81.0, n: 3.0, delta: 0.25 };

fn value(text: &str) -> f64 {
    text.parse::<Formula>().unwrap_or_else(|error| panic!("{text}: {error}")).value(AT)
}

#[test]
fn formulas_follow_mathematical_convention() {
    let examples = [
        ("-n^2", -9.0),
        ("2^3^2", 512.0),
        ("2**3 ** 2", 512.0),
        ("2^-1", 0.5),
        ("2^-n^2", 1.0 / 512.0),
        ("1/2", 0.5),
        ("8/4/2 - 1 - 1", -1.0),
        ("1e-3", 0.001),
        ("1E+3 + .5 + 2. + 1_000", 2002.5),
        (" SQRT ( D )\t*\nNorm ", 18.0),
        ("log(exp(2)) + ln(1)", 2.0),
        ("floor(-0.5) * abs(-n)", -3.0),
        ("min(n, d, norm) + max(delta, 1)", 3.0),
        ("if(n < 3, 1, 2) + if(n <= 3, 10, 20) + if(n != 3, 100, 200)", 212.0),
        ("if(n > 3, 1, 2) + if(n >= 3, 10, 20) + if(n == 3, 100, 200)", 112.0),
        ("if(1 < n < 2, 1, 2)", 2.0),
        ("if(n + 1 > 2 * 2, 1, 2)", 2.0),
        ("if(n > 0, 1, ln(-1))", 1.0),
        ("2 × n − δ", 5.75),
    ];
    for (text, expected) in examples {
        assert_eq!(value(text), expected, "{text}");
    }
}

#[test]
fn an_undefined_part_is_never_hidden() {
    for text in ["min(1, ln(-1))", "max(sqrt(-1), 1)", "if(0/0 < 1, 1, 2)", "ln(-1)^0"] {
        assert!(value(text).is_nan(), "{text}");
    }
}

#[test]
fn errors_point_at_the_place() {
    let texts = [
        "2n",
        "2 3",
        "n(2)",
        "δ + m",
        "",
        "1 +",
        "(n",
        "n)",
        "sqrt n",
        "sqrt(1, 2)",
        "min(1)",
        "if(n, 1)",
        "max(1; 2)",
        "0,5",
        "1e",
        "n ^^ 2",
        "1/n²",
    ];
    let lines = texts.map(|text| format!("{text:12}{}", text.parse::<Formula>().unwrap_err()));
    crate::snapshot("formula_errors", lines.join("\n"));
}

#[test]
fn length_and_nesting_stop_at_their_limits() {
    let nested = |depth: usize| format!("{}n{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(value(&nested(Formula::MAX_DEPTH)), 3.0);
    assert_eq!(value(&format!("{}11", "1+".repeat(Formula::MAX_LENGTH / 2 - 1))), 510.0);
    let deep =
        [nested(Formula::MAX_DEPTH + 1), "-".repeat(900), "2^".repeat(400), "abs(".repeat(200)];
    for text in deep {
        assert!(text.parse::<Formula>().unwrap_err().problem.contains("nest at most"));
    }
    assert!(nested(1_000_000).parse::<Formula>().unwrap_err().problem.contains("1000 characters"));
}

/// A formula with its value, and how tightly it binds: 0 a sum, 1 a product, 2 a sign, 3 a power,
/// 4 an atom.
#[derive(Clone, Debug)]
struct Written(String, f64, u8);

impl Written {
    /// In brackets only where convention needs them.
    fn binding(&self, needed: u8) -> String {
        if self.2 < needed { format!("({})", self.0) } else { self.0.clone() }
    }
}

fn written() -> impl Strategy<Value = Written> {
    let names = select(
        &[("n", 3.0), ("D", 81.0), ("norm", 2.0), ("Delta", 0.25), ("5e-1", 0.5), ("7", 7.0)][..],
    );
    let atom = names.prop_map(|(text, value)| Written(text.into(), value, 4));
    atom.prop_recursive(5, 24, 2, |inner| {
        (0..8, inner.clone(), inner, select(&["", " "][..])).prop_map(|(kind, a, b, gap)| {
            let infix = |op, left, right| [a.binding(left), op, b.binding(right)].join(gap);
            match kind {
                0 => Written(infix("+".into(), 0, 1), a.1 + b.1, 0),
                1 => Written(infix("-".into(), 0, 1), a.1 - b.1, 0),
                2 => Written(infix("*".into(), 1, 2), a.1 * b.1, 1),
                3 => Written(infix("/".into(), 1, 2), a.1 / b.1, 1),
                4 => Written(format!("-{gap}{}", a.binding(2)), -a.1, 2),
                5 => Written(format!("Sqrt{gap}({})", a.0), a.1.sqrt(), 4),
                _ if a.1.is_nan() || b.1.is_nan() => a,
                6 => Written(infix("^".into(), 4, 2), a.1.powf(b.1), 3),
                _ => Written(infix("**".into(), 4, 2), a.1.powf(b.1), 3),
            }
        })
    })
}

proptest! {
    #![proptest_config(crate::kept_in("proptest-regressions/formula.txt"))]
    #[test]
    fn a_written_formula_reads_back_as_its_value(Written(text, expected, _) in written()) {
        let read = value(&text);
        prop_assert!(read == expected || read.is_nan() && expected.is_nan(), "{read}");
    }

    #[test]
    fn any_text_parses_or_points_inside_itself(text in r"([-+*/^(),<=.e_ 0-9]|n|if|min|ln|\PC){0,30}") {
        if let Err(error) = text.parse::<Formula>() {
            prop_assert!((1..=text.chars().count() + 1).contains(&error.column));
        }
    }
}
