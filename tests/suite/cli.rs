//! The binary, end to end. `tests/solve_cli.rs` has `leastnorm solve`.

use std::io::Read;
use std::process::{Command, Stdio};

use serde_json::Value;

struct Finished {
    status: i32,
    out: String,
    err: String,
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_leastnorm"));
    command.args(arguments).env_remove("PROPTEST_CASES");
    command
}

fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Finished { status: output.status.code().unwrap(), out, err }
}

/// Runs a line whose arguments have no spaces, and requires its exit status.
#[track_caller]
fn run(line: &str, status: i32) -> Finished {
    let arguments: Vec<_> = line.split(' ').map(|word| word.trim_matches('\'')).collect();
    let finished = finish(&mut command(&arguments));
    assert_eq!(finished.status, status, "{line}\n{}{}", finished.out, finished.err);
    finished
}

fn json(line: &str, status: i32) -> Value {
    serde_json::from_str(&run(&format!("{line} --format json"), status).out).unwrap()
}

fn seed() -> u64 {
    crate::fresh("cli").0
}

#[test]
fn help_is_stable() {
    let commands =
        ["help", "help verify", "help list", "help simulate", "help audit", "help report"];
    crate::snapshot("help", commands.map(|line| run(line, 0).out).join("\n"));
}

#[test]
fn bad_input_gets_status_2_and_its_cause() {
    let lines = [
        "verify poisonization",
        "list lemma-7",
        "simulate --law p --n 0",
        "simulate --law p --n 2e9",
        "simulate --law p --n 1.5",
        "simulate --law p --n 100 --head 0.25,-1",
        "simulate --law p --n 100 --noise-variance -1",
        "simulate --law p --n 100 --tail inf",
        "simulate --law p --n 100 --theta 1",
        "simulate --law p --n 1000 --engine literal",
        "audit 2n",
        "audit rootn",
        "audit 1 --delta 0",
        "audit 1 --dim 1e6 --tail 0",
        "report --out .",
        "report --out missing/",
        "report --out report.html --bound <script>",
    ];
    let transcript = lines.map(|line| {
        let finished = run(line, 2);
        assert_eq!(finished.out, "");
        format!("$ leastnorm {line}\n{}", finished.err)
    });
    crate::snapshot("errors", transcript.join("\n"));
    let negative = run("audit -n^2", 2).err;
    assert!(
        negative.contains("is -100.0 at norm = ")
            && negative.contains("d = 81, n = 10, delta = 0.05")
    );
}

#[test]
fn the_manual_lists_the_registry() {
    for (page, line) in [("claims", "list"), ("corrections", "list --corrections")] {
        let (path, line) = (format!("docs/{page}.md"), format!("{line} --format markdown"));
        let current = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        assert!(current == run(&line, 0).out, "run: cargo run --release -- {line} > {path}");
    }
    crate::snapshot("list_one", run("list RISK_FLOOR", 0).out);
    assert!(run("list e3", 0).out.contains("E3 (same-interpolant, risk-floor)"));
    let all = run("list", 0).out;
    assert!((1..=12).all(|number| all.contains(&format!("\nE{number} ("))));
}

#[test]
fn verify_reports_in_every_format_and_leaves_no_file() {
    let (folder, seed) = (tempfile::tempdir().unwrap(), seed());
    let text = finish(command(&["verify", "density"]).current_dir(&folder));
    assert_eq!((text.status, text.err.as_str()), (0, ""));
    assert!(text.out.contains("1 of 1 claims hold, and 3 of 3 twins"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    assert!(
        run("verify density --format markdown", 0).out.contains("| density | §2 | holds | 3/3 |")
    );

    let report = json(&format!("verify density,poisson-tail density --seed {seed}"), 0);
    assert_eq!(
        (report["seed"].as_u64(), report["claims"].as_array().unwrap().len()),
        (Some(seed), 2)
    );
    assert!((report["false_alarm_bound"].as_f64().unwrap() - 7e-10).abs() < 1e-20);
    let claim = &report["claims"][0];
    assert_eq!([&claim["id"], &claim["verdict"]], ["poisson-tail", "holds"]);
    assert!(claim["twins"][0]["name"].is_string() && claim["twins"][0]["caught"] == true);
}

#[test]
fn more_cases_raise_the_reported_bound() {
    let bound = |cases| {
        let out = finish(
            command(&["verify", "singletons", "--format", "json"]).env("PROPTEST_CASES", cases),
        )
        .out;
        serde_json::from_str::<Value>(&out).unwrap()["false_alarm_bound"].as_f64().unwrap()
    };
    assert!((bound("3") - bound("1") - 2e-10).abs() < 1e-20);
}

#[test]
fn one_seed_gives_one_output_on_any_number_of_threads() {
    let lines = [
        "verify compression singletons risk-floor --format json",
        "simulate --law q --n 1e9 --trials 20_000",
        "simulate --law q --n 100 --trials 6 --engine literal",
        "audit tight --dim 1000 --format json",
    ];
    for line in lines.map(|line| format!("{line} --seed {}", seed())) {
        let arguments: Vec<_> = line.split(' ').collect();
        let on = |threads| finish(command(&arguments).env("RAYON_NUM_THREADS", threads)).out;
        assert!(on("1") == on("3") && !on("2").is_empty(), "{line}");
    }
}

#[test]
fn simulate_prints_the_librarys_trials_in_full() {
    use leastnorm::{model::Parameters, seed::Seed, simulate::Law, simulate::Simulator};

    let options = "--dim 1e6 --head [1/4,0.1] --tail 1e-9 --theta -0.6,0,0.8 --noise-variance 1/2 --b 3 --c 2";
    let (head, theta) = (vec![0.25, 0.1], Some(vec![-0.6, 0.0, 0.8]));
    let flat = Parameters::isotropic(1e-9, 1_000_000);
    let model =
        Parameters { head, theta, noise_variance: 0.5, b: 3, c: 2.0, ..flat }.at(1000).unwrap();
    for (name, law) in [("d", Law::D), ("P", Law::P), ("q", Law::Q)] {
        let csv = run(
            &format!("simulate --law {name} --n 1_000 --trials 5 {options} --seed {}", seed()),
            0,
        )
        .out;
        let expected = Simulator::new(&model, law).unwrap().trials(Seed(seed()), 0..5).unwrap();
        let expected = expected
            .iter()
            .map(|it| vec![it.draws as f64, it.distinct as f64, it.excess_risk, it.norm]);
        assert!(csv.starts_with("draws,distinct,excess_risk,norm\n"));
        assert_eq!(rows(&csv), Vec::from_iter(expected));
    }
}

fn rows(csv: &str) -> Vec<Vec<f64>> {
    csv.lines()
        .skip(1)
        .map(|row| row.split(',').map(|cell| cell.parse().unwrap()).collect())
        .collect()
}

#[test]
fn a_closed_pipe_ends_an_endless_simulation_quietly() {
    let mut endless =
        command(&["simulate", "--law", "p", "--n", "100", "--trials", "1e18", "--seed", "1"]);
    let mut child = endless.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_link_and_its_mode_and_never_replaces_an_input() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for (name, shape) in [("x", "(1, 1)"), ("y", "(1,)")] {
        let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}");
        let header = format!("{header:117}\n");
        fs::write(
            path(name),
            [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &2f64.to_le_bytes()].concat(),
        )
        .unwrap();
    }
    fs::write(path("old"), "").unwrap();
    fs::set_permissions(path("old"), Permissions::from_mode(0o600)).unwrap();
    symlink("old", path("link")).unwrap();
    let solve = |out| finish(command(&["solve", "x", "y", "--out", out]).current_dir(&folder));

    assert_eq!(solve("link").status, 0);
    assert!(
        path("link").is_symlink() && fs::read(path("old")).unwrap().ends_with(&1f64.to_le_bytes())
    );
    assert_eq!(path("old").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(solve("./y").err.contains("it is also an input"));
    assert!(fs::read(path("y")).unwrap().ends_with(&2f64.to_le_bytes()));
}

#[test]
fn an_audit_sets_its_status_and_never_calls_a_bound_valid() {
    let safe = run("audit 1+norm^2 --dim 1000", 0).out.replace('\n', " ");
    assert!(safe.contains("not refuted on this range") && !safe.contains("valid"), "{safe}");
    let large = json("audit 1/n --dim 1000 --head 2", 0);
    assert_eq!([&large["validity"]["q"], &large["validity"]["mixture"]], ["inconclusive"; 2]);
    let slow = json("audit inverse-log --dim 1e5", 1);
    assert_eq!([&slow["validity"]["q"], &slow["validity"]["mixture"]], ["not-refuted", "refuted"]);
    assert!(slow["loose"] == true && slow["antimonotonic_ratio"] == 1.0);
}

#[test]
fn the_commands_that_an_audit_prints_replay_it() {
    let first = json("audit 0.004 --delta 0.1 --dim 1000 --head none --tail 1e-6 --b 3", 1);
    let again = |key: &str| first[key].as_str().unwrap().strip_prefix("leastnorm ").unwrap();
    assert_eq!(json(again("replay"), 1), first);

    let trials = rows(&run(again("witness"), 0).out);
    let hits = trials.iter().filter(|row| row[0] >= 5.0 && row[2] > 0.004).count();
    let attacks =
        first["rungs"].as_array().unwrap().iter().flat_map(|rung| rung["q"].as_array().unwrap());
    assert_eq!(
        attacks.map(|it| it["violations"]["hits"].as_u64().unwrap()).max(),
        Some(hits as u64)
    );
}

#[test]
fn the_report_is_one_self_contained_page() {
    let (folder, seed) = (tempfile::tempdir().unwrap(), seed().to_string());
    let arguments = ["report", "--out", "page.html", "--bound", "if(1<n, 1/n, 1)", "--seed", &seed];
    // The claims have their own tests; one case of each is enough to fill the table.
    let finished = finish(command(&arguments).current_dir(&folder).env("PROPTEST_CASES", "1"));
    assert_eq!(finished.status, 0, "{}", finished.err);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    let page = std::fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert_eq!(page.matches("<svg").count(), 4);
    for wanted in
        ["if(1&lt;n, 1/n, 1)", "21 of 21 claims hold", "E12", &seed, env!("CARGO_PKG_VERSION")]
    {
        assert!(page.contains(wanted), "{wanted}");
    }
    for unwanted in ["<script", "src=", "href=", "url(", "1<n", "NaN"] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
}
