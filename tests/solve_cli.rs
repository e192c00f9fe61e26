//! `leastnorm solve`, end to end, on files laid out by hand as `numpy.save` lays them out.

use std::fs;
use std::process::{Command, Output};

use leastnorm::solve::Solver;
use serde_json::Value;
use tempfile::TempDir;

/// X = [1 0 1; 0 2 0] and y = (4, 6) have θ = (2, 3, 2).
const BY_ROW: [f64; 6] = [1.0, 0.0, 1.0, 0.0, 2.0, 0.0];
const BY_COLUMN: [f64; 6] = [1.0, 0.0, 0.0, 2.0, 1.0, 0.0];
const THETA: [f64; 3] = [2.0, 3.0, 2.0];

/// A version 1 file. `dtype` is as NumPy writes it, such as `<f8`.
fn npy(dtype: &str, order: char, shape: &str, values: &[f64]) -> Vec<u8> {
    let fortran = if order == 'F' { "True" } else { "False" };
    let header = format!("{{'descr': '{dtype}', 'fortran_order': {fortran}, 'shape': {shape}, }}");
    let mut bytes = b"\x93NUMPY\x01\x00\x76\x00".to_vec();
    bytes.extend(format!("{header:117}\n").bytes());
    for &value in values {
        let mut item = match &dtype[1..] {
            "f8" => value.to_le_bytes().to_vec(),
            "f4" => (value as f32).to_le_bytes().to_vec(),
            integer => (value as i64).to_le_bytes()[..integer[1..].parse().unwrap()].to_vec(),
        };
        if dtype.starts_with('>') {
            item.reverse();
        }
        bytes.extend(item);
    }
    bytes
}

fn float64(shape: &str, values: &[f64]) -> Vec<u8> {
    npy("<f8", 'C', shape, values)
}

/// A directory that holds X.npy and y.npy.
struct Files(TempDir);

impl Files {
    fn new(x: &[u8], y: &[u8]) -> Self {
        let directory = TempDir::new().unwrap();
        fs::write(directory.path().join("X.npy"), x).unwrap();
        fs::write(directory.path().join("y.npy"), y).unwrap();
        Self(directory)
    }

    fn with_x(x: &[u8]) -> Self {
        Self::new(x, &float64("(2,)", &[4.0, 6.0]))
    }

    #[track_caller]
    fn run(&self, options: &str, status: i32) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_leastnorm"));
        command.current_dir(&self.0).args(["solve", "X.npy", "y.npy"]);
        let output = command.args(options.split_whitespace()).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        output
    }

    fn json(&self, options: &str) -> Value {
        serde_json::from_slice(&self.run(&format!("{options} --format json"), 0).stdout).unwrap()
    }

    fn error(&self, options: &str) -> String {
        let output = self.run(options, 2);
        assert!(output.stdout.is_empty());
        String::from_utf8(output.stderr).unwrap()
    }
}

#[track_caller]
fn assert_close(found: impl IntoIterator<Item = f64>, expected: &[f64]) {
    let found: Vec<f64> = found.into_iter().collect();
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-13);
    assert!(close && found.len() == expected.len(), "{found:?}, not {expected:?}");
}

fn theta(report: &Value) -> Vec<f64> {
    serde_json::from_value(report["theta"].clone()).unwrap()
}

fn snapshot(name: &str, text: &str) {
    insta::with_settings!(
        { snapshot_path => "../snapshots", prepend_module_to_snapshot => false, omit_expression => true },
        { insta::assert_snapshot!(name, text) }
    );
}

#[test]
fn every_real_dtype_byte_order_and_layout_is_read() {
    let wide = ["f8", "f4", "i8", "i4", "i2", "u8", "u4", "u2"];
    let ordered = wide.iter().flat_map(|kind| [format!("<{kind}"), format!(">{kind}")]);
    for dtype in ordered.chain(["|i1".into(), "|u1".into()]) {
        let sign = if dtype.contains('u') { 1.0 } else { -1.0 };
        for (order, entries, y_shape) in [('C', BY_ROW, "(2,)"), ('F', BY_COLUMN, "(2, 1)")] {
            let y = npy(&dtype, order, y_shape, &[4.0 * sign, 6.0 * sign]);
            let report = Files::new(&npy(&dtype, order, "(2, 3)", &entries), &y).json("");
            assert_close(theta(&report), &THETA.map(|value| value * sign));
        }
    }
    let booleans = npy("|b1", 'C', "(2, 3)", &BY_ROW.map(|entry| entry.min(1.0)));
    assert_close(theta(&Files::with_x(&booleans).json("")), &[2.0, 6.0, 2.0]);
}

#[test]
fn empty_systems_are_solved() {
    assert_eq!(
        theta(&Files::new(&float64("(0, 2)", &[]), &float64("(0,)", &[])).json("")),
        [0.0; 2]
    );
    let report = Files::with_x(&float64("(2, 0)", &[])).json("");
    assert_close(report["results"][0]["residual"].as_f64(), &[52f64.sqrt()]);
}

#[test]
fn all_compares_the_variants_and_says_why_some_decline() {
    // Two equal rows: the fit is their mean label 5, so θ = (3, 4)/5 and the residual is √2.
    let files = Files::with_x(&float64("(2, 2)", &[3.0, 4.0, 3.0, 4.0]));
    let report = files.json("--solver all --repeat 3");
    let results = report["results"].as_array().unwrap();
    assert_eq!(results.len(), Solver::ALL.len());
    for (result, solver) in results.iter().zip(Solver::ALL) {
        assert_eq!(result["solver"], solver.name());
        assert!(result["seconds"].is_f64());
        if [Solver::Cholesky, Solver::Qr, Solver::Nalgebra].contains(&solver) {
            assert!(result["declined"].as_str().unwrap().contains("rank-deficient"));
            continue;
        }
        let iterative = [Solver::Lsqr, Solver::GradientDescent].contains(&solver);
        assert_eq!(result["rank"].as_u64(), (!iterative).then_some(1));
        assert_close(
            ["residual", "norm"].map(|key| result[key].as_f64().unwrap()),
            &[2f64.sqrt(), 1.0],
        );
    }
    let text = String::from_utf8(files.run("--solver all", 0).stdout).unwrap();
    assert_eq!(text.matches("declined: X is rank-deficient").count(), 3, "{text}");
    assert!(text.contains("1.414e0") && text.contains("θ[1] = 0."), "{text}");
}

#[test]
fn out_is_a_file_of_float64() {
    let files = Files::with_x(&float64("(2, 3)", &BY_ROW));
    assert_eq!(files.json("--out theta.npy").get("theta"), None);
    let bytes = fs::read(files.0.path().join("theta.npy")).unwrap();
    let written = npyz::NpyFile::new(&bytes[..]).unwrap();
    assert_eq!(written.shape(), [3]);
    assert_close(written.into_vec::<f64>().unwrap(), &THETA);
}

#[test]
fn a_failure_leaves_out_as_it_was() {
    let files = Files::with_x(&float64("(2, 1)", &[1.0, f64::NAN]));
    let out = files.0.path().join("theta.npy");
    fs::write(&out, "earlier").unwrap();
    files.error("--out theta.npy");
    assert_eq!(fs::read(out).unwrap(), b"earlier");
    assert_eq!(fs::read_dir(&files.0).unwrap().count(), 3);
    assert!(files.error("--out absent/theta.npy").contains("cannot write absent/theta.npy"));
}

#[test]
fn bad_input_gets_a_message_that_names_the_cause() {
    let good = float64("(2, 3)", &BY_ROW);
    let with_x = |x: &[u8]| Files::with_x(x).error("");
    let messages = [
        with_x(b""),
        with_x(&good[..4]),
        with_x(&good[..40]),
        with_x(&good[..good.len() - 9]),
        with_x(&float64("(1000000000, 1000000000)", &BY_ROW)),
        with_x(b"1,0,1\n0,2,0\n"),
        with_x(b"PK\x03\x04\x14\x00"),
        with_x(b"\x00\x01\x02"),
        with_x(&npy("<c16", 'C', "(2, 3)", &[])),
        with_x(&npy("|O", 'C', "(2, 3)", &[])),
        with_x(&npy("<U3", 'C', "(2, 3)", &[])),
        with_x(&float64("(6,)", &BY_ROW)),
        with_x(&float64("(0, 1000000000000000000)", &[])),
        with_x(&float64("(3, 2)", &BY_ROW)),
        with_x(&float64("(2, 2)", &[1.0, 2.0, f64::INFINITY, 4.0])),
        with_x(&float64("(2, 1)", &[1e-320, 0.0])),
        Files::new(&good, &good).error(""),
        Files::with_x(&float64("(2, 2)", &[1.0; 4])).error("--solver qr"),
        Files::with_x(&good).error("--solver cholesy"),
        Files::with_x(&good).error("--repeat 0"),
    ];
    snapshot("solve_errors", &messages.concat());
}

#[test]
fn help_is_stable() {
    snapshot("solve_help", str::from_utf8(&Files::with_x(b"").run("--help", 0).stdout).unwrap());
}
