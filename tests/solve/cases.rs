//! Small inputs, each of a kind that breaks some solver, with answers from rational arithmetic.

use leastnorm::solve::{SolveError, Solver};
use nalgebra::DMatrix;
use serde::Deserialize;
use serde_json::Value;

use crate::{TOTAL, exact, in_both_orders, relative_error};

#[derive(Deserialize)]
struct Case {
    name: String,
    n: usize,
    d: usize,
    x: Vec<Vec<Value>>,
    y: Vec<Value>,
    #[serde(flatten)]
    expected: Expected,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Expected {
    Solution { theta: Vec<f64>, rank: usize, rtol: f64 },
    Error { error: String },
}

fn cases() -> impl Iterator<Item = (String, DMatrix<f64>, Vec<f64>, Expected)> {
    let number = |value: &Value| value.as_f64().unwrap_or(f64::NAN);
    let cases: Vec<Case> = serde_json::from_str(include_str!("cases.json")).unwrap();
    cases.into_iter().map(move |case| {
        let x = DMatrix::from_fn(case.n, case.d, |i, j| number(&case.x[i][j]));
        (case.name, x, case.y.iter().map(number).collect(), case.expected)
    })
}

fn describe(error: &SolveError) -> &'static str {
    match error {
        SolveError::NonFiniteEntry { .. } => "non-finite entry in x",
        SolveError::NonFiniteLabel { .. } => "non-finite entry in y",
        SolveError::LengthMismatch { .. } => "dimension mismatch",
        SolveError::Overflow => "solution not representable",
        _ => "declined",
    }
}

#[test]
fn every_variant_is_right_or_declines() {
    for (name, x, y, expected) in cases() {
        for solver in Solver::ALL {
            for result in in_both_orders(solver, &x, &y) {
                let context = format!("{solver:?} on {name}: {result:?}");
                match (result, &expected) {
                    (Err(error), _) if error.is_outside_domain() => {
                        assert!(!TOTAL.contains(&solver), "{context}");
                    }
                    (Err(found), Expected::Error { error }) => assert_eq!(describe(&found), error),
                    (Ok(found), Expected::Solution { theta, rank, rtol }) => {
                        assert!(
                            relative_error(found.theta.as_slice(), theta) <= *rtol,
                            "{context}"
                        );
                        assert!(found.rank.is_none_or(|found| found == *rank), "{context}");
                    }
                    _ => panic!("{context}"),
                }
            }
        }
    }
}

/// The cases' own tolerances allow for solvers without refinement.
#[test]
fn the_default_is_right_to_rounding_however_ill_conditioned() {
    for (name, x, y, expected) in cases() {
        if let Expected::Solution { theta, .. } = expected {
            let found = leastnorm::solve::least_norm(&x, &y).unwrap().theta;
            assert!(relative_error(found.as_slice(), &theta) < 1e-14, "{name}: {found}");
        }
    }
}

#[test]
fn iterative_variants_accept_deficient_rank() {
    let deficient = ["square_singular", "rank3_of_7x5", "duplicate_rows_different_labels"];
    let chosen: Vec<_> = cases().filter(|case| deficient.contains(&case.0.as_str())).collect();
    assert_eq!(chosen.len(), deficient.len());
    for (name, x, y, _) in chosen {
        for solver in [Solver::Lsqr, Solver::GradientDescent] {
            assert_eq!(solver.solve(&x, &y).map(|found| found.rank), Ok(None), "{name}");
        }
    }
}

#[test]
fn the_oracle_agrees_with_the_recorded_answers() {
    for (name, x, y, expected) in cases() {
        // That case's answer depends on the cutoff, which the oracle does not have.
        let comparable = !x.is_empty() && name != "near_duplicate_rows_1ulp";
        if let (Expected::Solution { theta, rank, .. }, true) = (expected, comparable) {
            let exact = exact::solve(&x, &y);
            assert_eq!(exact.rank, rank, "{name}");
            assert!(relative_error(&exact.theta, &theta) <= f64::EPSILON, "{name}");
        }
    }
}
