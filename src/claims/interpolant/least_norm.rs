//! Section 2: what the least-norm interpolant is.

use nalgebra::DVector;
use proptest::prelude::*;

use super::integer_sample::{
    IntegerSample, Span, TOLERANCE, least_error, outside_row_space, padded,
};
use crate::claims::support::fits::{predict, ridge, solved};
use crate::harness::{About, Check, Checker, Claim, Kind, Twin};
use crate::model::Sample;
use crate::solve::{SolveError, Solver};

const ERROR: &str = "the root of the squared error";
const OUTSIDE: &str = "A(S) outside the span";

/// Every solver returns the least-squares solution of least norm.
pub struct Interpolant;

pub struct Subject {
    /// The answer of a solver, or `None` if the sample is outside its domain.
    fit: fn(&Sample, Solver) -> Check<Option<DVector<f64>>>,
    /// The squared error that the definition demands.
    least_error: fn(&Sample) -> f64,
}

impl Claim for Interpolant {
    const ABOUT: About = About {
        id: "interpolant",
        source: "§2",
        kind: Kind::Numerical,
        statement: "A(S) has the least squared error of any θ and lies in the span of the points, \
                    for every solver and shape.",
        hypotheses: "None. A solver may decline a sample outside its domain; the default may not.",
    };
    const CASES: u32 = 512;
    type Case = IntegerSample;
    type Subject = Subject;
    const SUBJECT: Subject =
        Subject { fit: |sample, solver| answer(solved(sample, solver), solver), least_error };

    fn cases() -> impl Strategy<Value = IntegerSample> {
        IntegerSample::strategy()
    }

    fn check(subject: &Subject, case: &IntegerSample, checker: &mut Checker) -> Check {
        let sample = case.sample()?;
        if Span::of(sample.points()).rank() < case.dim.min(sample.len()) {
            checker.tally("of them rank-deficient");
        }
        for solver in Solver::ALL {
            let Some(theta) = (subject.fit)(&sample, solver)? else { continue };
            checker.part(solver.name());
            let error =
                sample.examples().map(|(x, y)| (predict(&theta, x) - y).powi(2)).sum::<f64>();
            let least = (subject.least_error)(&sample);
            checker.close(ERROR, error.sqrt(), least.sqrt(), TOLERANCE)?;
            let outside = outside_row_space(&sample, &theta);
            checker.at_most(OUTSIDE, outside, TOLERANCE)?;
        }
        Ok(())
    }

    fn twins() -> Vec<Twin<Self>> {
        let by_all = |name, subject, comparison| {
            let twin = Twin::new(name, subject);
            Solver::ALL
                .iter()
                .fold(twin, |twin, solver| twin.rejected_in(solver.name(), [comparison]))
        };
        let penalised = Subject { fit: |sample, _| ridge(sample).map(Some), ..Self::SUBJECT };
        let padded = Subject { fit: |sample, _| padded(sample).map(Some), ..Self::SUBJECT };
        vec![
            by_all("a ridge penalty of 1e-4", penalised, ERROR),
            by_all("a solution plus a null vector", padded, OUTSIDE),
            Twin::new("E1: the error must be 0", Subject { least_error: |_| 0.0, ..Self::SUBJECT })
                .rejected_in(Solver::Auto.name(), [ERROR]),
        ]
    }
}

fn answer<T>(result: Result<T, SolveError>, solver: Solver) -> Check<Option<T>> {
    match result {
        Err(error) if error.is_outside_domain() && solver != Solver::Auto => Ok(None),
        result => Ok(Some(result?)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::strategy::ValueTree;
    use proptest::test_runner::TestRunner;

    use super::*;
    use crate::harness::Entry;
    use crate::seed::Seed;

    #[test]
    fn only_a_variant_may_decline_and_only_outside_its_domain() {
        let malformed =
            Solver::Auto.solve(&nalgebra::DMatrix::<f64>::zeros(1, 1), &[]).unwrap_err();
        for solver in Solver::ALL {
            let declined = answer::<()>(Err(SolveError::IllConditioned), solver).ok();
            assert_eq!(declined, (solver != Solver::Auto).then_some(None));
            assert!(answer::<()>(Err(malformed.clone()), solver).is_err());
        }
    }

    /// The ledger leaves out the variants that may decline.
    #[test]
    fn every_answer_is_compared() {
        let mut runner = TestRunner::deterministic();
        for _ in 0..200 {
            let case = Interpolant::cases().new_tree(&mut runner).unwrap().current();
            let sample = case.sample().unwrap();
            let answers = Solver::ALL.iter().filter(|&&it| sample.interpolant(it).is_ok()).count();
            let mut entry = Entry::on::<Interpolant, _>(1, move || Just(case.clone()), Vec::new);
            (entry.cases, entry.twins) = (1, Vec::new());
            assert_eq!(entry.run(Seed(0), &|| ()).evidence.len(), 2 * answers);
        }
    }
}
