//! Reports rendered from fixed results, which a passing run never shows.

use leastnorm::audit::{Attack, Audit, Inputs, Looseness, Ratio, Rung, Validity, Verdicts};
use leastnorm::claims::find;
use leastnorm::harness::{Outcome, Run, TwinOutcome, Verdict};
use leastnorm::seed::Seed;
use leastnorm::stats::Frequency;

use super::{findings, verdicts};

fn snapshot(name: &str, text: String) {
    insta::with_settings!(
        { snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true },
        { insta::assert_snapshot!(name, text) }
    );
}

#[test]
fn a_red_run_shows_what_failed_and_how_to_replay_it() {
    let outcome = |id, verdict, finding: &str, case: Option<&str>, caught| Outcome {
        about: find(id).unwrap().about,
        verdict,
        finding: finding.into(),
        case: case.map(String::from),
        tallies: Default::default(),
        twins: vec![TwinOutcome {
            name: "fixed t",
            caught,
            reason: "it passed".into(),
            case: None,
        }],
    };
    let claims = vec![
        outcome("density", Verdict::Holds, "exact, 256 cases", None, true),
        outcome("poissonization", Verdict::Holds, "statistical, 16 cases", None, false),
        outcome("same-law", Verdict::Violated, "the size: off by 0.2", Some("n = 1"), true),
        outcome("singletons", Verdict::Error, "the check panicked", Some("n = 2"), true),
    ];
    let run = Run { seed: Seed(7), false_alarm_bound: 1.5e-8, claims };
    snapshot("verify_text", verdicts::text(&run, None));
    snapshot("verify_markdown", verdicts::markdown(&run));
}

#[test]
fn an_audit_is_told_in_plain_sentences() {
    let attack = |c, verdict| {
        let violations = Frequency {
            hits: if verdict == Validity::Refuted { 9000 } else { 20 },
            trials: 10_000,
        };
        Attack { c, seed: Seed(1), violations, lower_limit: 0.0, allowed: 0.05, verdict }
    };
    let rung = |n: u64, verdict: Validity| Rung {
        n,
        d: n * n,
        q: vec![attack(1.0, verdict), attack(2.0, verdict.min(Validity::NotRefuted))],
        mixture: attack(1.0, Validity::NotRefuted),
        looseness: Looseness {
            floor: 0.001,
            above_floor: 0.75,
            interval: [0.7, 0.8],
            median_bound: 0.5,
            risk_quantile: Some(0.01),
        },
        ratio: Ratio {
            value: n as f64,
            from: Inputs { norm: 3.0, d: 1e4, n: 90.0, delta: 0.05 },
            to: 110.0,
        },
    };
    let rungs = vec![
        rung(10, Validity::Inconclusive),
        rung(100, Validity::NotRefuted),
        rung(30_000, Validity::Refuted),
        rung(100_000, Validity::Refuted),
    ];
    let audit = Audit {
        seed: Seed(7),
        delta: 0.05,
        error_rate: 1e-10,
        validity: Verdicts { q: Validity::Refuted, mixture: Validity::NotRefuted },
        loose: true,
        antimonotonic_ratio: 1e5,
        antimonotonic_witness: rungs[3].ratio,
        rungs,
    };
    let audited = findings::Audited {
        formula: "1/n".into(),
        bound: "1/n".parse().unwrap(),
        named: None,
        replay: "leastnorm audit '1/n' --seed 7".into(),
        witness: Some("leastnorm simulate --law q --n 30000 --trials 10000 --seed 1".into()),
        audit,
    };
    snapshot("audit_text", findings::text(&audited, None));
}
