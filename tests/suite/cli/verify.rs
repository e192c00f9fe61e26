//! `leastnorm verify`.

use serde_json::Value;

use super::support::*;

#[test]
fn help_is_stable() {
    snapshot_help("verify");
}

#[test]
fn bad_input_gets_status_2_and_its_cause() {
    let lines = [
        "poisonization",
        "lemma-6",
        "density --cases 0",
        "density --gap 0",
        "singletons --gap 1e-9",
        "singletons --gap 1e-5",
        "same-law --dim 3",
        "same-law --n 0",
        "risk-floor --n 50 --dim 1 --head none --tail 0.1 --theta 1",
        "same-law --n 2 --dim 3 --noise-variance 0",
        "same-law --n 1e9",
        "exact-same-law --n 3 --b 3 --c 2.6 --dim 2",
        "q-unit-scale --n 30 --dim 60 --head none --tail 0.25 --theta 1",
        "theorem-2 --n 1000",
        "distinct-points --n 10100 --c 10",
        "all-bounds --n 10100 --c 10",
    ];
    snapshot_errors("verify", &lines);
    assert!(run("verify binomial-bin --cases 4e9", 2).err.contains("over the limit of a day"));
    for value in ["0", "many"] {
        let refused = finish(command(&["verify", "density"]).env("PROPTEST_CASES", value));
        assert!(refused.status == 2 && refused.err.contains("PROPTEST_CASES"), "{}", refused.err);
    }
}

#[test]
fn one_seed_gives_one_output_on_any_number_of_threads() {
    assert_same_on_any_threads(
        "verify compression singletons q-mean-zero q-unit-scale --cases 2 --format json",
    );
}

#[test]
fn verify_reports_in_every_format_and_leaves_no_file() {
    let (folder, seed) = (tempfile::tempdir().unwrap(), seed());
    let text = finish(command(&["verify", "density"]).current_dir(&folder));
    assert_eq!((text.status, text.err.as_str()), (0, ""));
    assert!(text.out.contains("1 of 1 claims hold, and 6 of 6 twins"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    assert!(
        run("verify density --format markdown", 0)
            .out
            .contains("| density | §2 | holds | 6 of 6 |")
    );

    let report = json(&format!("verify density,poisson-tail density --seed {seed}"), 0);
    assert_eq!(
        (report["seed"].as_u64(), report["claims"].as_array().unwrap().len()),
        (Some(seed), 2)
    );
    assert!((report["false_alarm_bound"].as_f64().unwrap() - 10e-10).abs() < 1e-20);
    let claim = &report["claims"][0];
    assert_eq!([&claim["id"], &claim["verdict"]], ["density", "holds"]);
    assert!(claim["twins"][0]["name"].is_string() && claim["twins"][0]["caught"] == true);
    let names = |of: &str, key: &str| {
        Vec::from_iter(claim[of].as_array().unwrap().iter().map(|it| it[key].clone()))
    };
    let (compared, rejecting) = (names("evidence", "comparison"), names("twins", "rejected_by"));
    assert!(
        compared.len() == 4
            && compared.iter().all(|name| rejecting.iter().any(|it| it[0] == *name))
    );
}

#[test]
fn more_cases_raise_the_reported_bound() {
    let bound = |cases| {
        let out = finish(
            command(&["verify", "q-unit-scale", "--format", "json"]).env("PROPTEST_CASES", cases),
        )
        .out;
        serde_json::from_str::<Value>(&out).unwrap()["false_alarm_bound"].as_f64().unwrap()
    };
    assert!((bound("3") - bound("1") - 2e-10).abs() < 1e-20);
}

#[test]
fn a_place_in_the_paper_selects_its_claims() {
    let out = finish(&mut command(&[
        "verify",
        "Lemma 8",
        "Section 2",
        "--cases",
        "1",
        "--format",
        "json",
    ]))
    .out;
    let report: Value = serde_json::from_str(&out).unwrap();
    let ids =
        report["claims"].as_array().unwrap().iter().map(|claim| claim["id"].as_str().unwrap());
    assert_eq!(Vec::from_iter(ids), ["interpolant", "excess-risk", "density", "poisson-tail"]);
}

#[test]
fn json_has_the_evidence_of_the_users_own_case_at_the_users_gap() {
    let report =
        json("verify singletons exact-poissonization --gap 0.015 --n 1 --dim 5 --b 3 --c 0.1", 0);
    let [exact, sampled] = [0, 1].map(|claim| &report["claims"][claim]);
    assert_eq!(sampled["uses"], serde_json::json!(["poissonization", "compression"]));
    assert!(exact["evidence"][0]["total_variation"].as_f64().unwrap() <= 1e-9);
    assert_eq!(sampled["evidence"].as_array().unwrap().len(), 4);
    for evidence in &sampled["evidence"].as_array().unwrap()[..2] {
        let number = |key: &str| evidence[key].as_f64().unwrap();
        assert!(evidence["case"].as_str().unwrap().starts_with("n = 1, d = 5,"));
        assert!(number("statistic") <= number("threshold") && number("threshold") < 0.015);
        assert!(number("gap") == 0.015 && number("draws") >= 46.7 / 0.015f64.powi(2));
        assert_eq!(number("statistic"), (number("observed") - number("expected")).abs());
    }
}

#[test]
fn explain_prints_the_numbers_that_json_has() {
    let line = format!("verify q-unit-scale markov-count --cases 2 --seed {}", seed());
    let (text, report) = (run(&format!("{line} --explain"), 0).out, json(&line, 0));
    let [sampled, numerical] = [0, 1].map(|claim| &report["claims"][claim]["evidence"][0]);
    let threshold = format!("{:.5}", sampled["threshold"].as_f64().unwrap());
    let limit = format!("{:.6e}", numerical["threshold"].as_f64().unwrap());
    for wanted in [
        &threshold,
        &limit,
        numerical["case"].as_str().unwrap(),
        "η_n/10: caught",
        "Rejected by: a support that is not tame.",
    ] {
        assert!(text.contains(wanted), "{wanted} in {text}");
    }
}

#[test]
fn the_option_for_cases_goes_before_the_variable_and_evidence_is_shown_only_on_request() {
    let arguments = ["verify", "density", "--cases", "3"];
    let out = finish(command(&arguments).env("PROPTEST_CASES", "7")).out;
    assert!(out.contains("exact, 3 cases") && !out.contains("Hypotheses"), "{out}");
    assert!(run("verify density --explain --format markdown", 0).out.contains("### density"));
    assert!(run("verify density --gap 1", 2).err.contains("between 0 and 1"));
    assert!(run("verify density --cases 4294967297", 2).err.contains("from 1 to 4e9"));
}

#[test]
fn a_claim_that_refuses_the_model_is_left_out_only_if_none_is_named() {
    // So fine a gap that the run is refused once the claims are chosen.
    for claims in ["", " all"] {
        let notes = run(&format!("verify{claims} --n 1 --dim 1 --gap 1e-6"), 2).err;
        assert!(notes.contains("left out: risk-floor needs rank Σ ≥ bn"), "{notes}");
        assert!(notes.contains("as they take no model: interpolant,"), "{notes}");
        assert!(notes.contains("the gap is too fine"), "{notes}");
    }
}
