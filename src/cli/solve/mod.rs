//! `leastnorm solve`.

mod npy;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::bail;
use clap::builder::PossibleValuesParser;
use indicatif::{ProgressBar, ProgressFinish};
use leastnorm::solve::{Solution, SolveError, Solver};
use serde::Serialize;

use super::numbers;
use super::output::{self, Format};
use super::whole_file::WholeFile;
use crate::report::rounded;

/// The most coefficients that the text format shows.
const SHOWN: usize = 12;

#[derive(clap::Args)]
pub struct Arguments {
    /// The n × d matrix X, as written by numpy.save
    #[arg(value_name = "X.npy")]
    x: PathBuf,
    /// The n labels y, as a vector or one column
    #[arg(value_name = "Y.npy")]
    y: PathBuf,
    /// The variant to use, or `all` to compare them
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = names(), ignore_case = true)]
    solver: String,
    /// Write θ to this file and do not print it; with `--solver all`, the θ of `auto`
    #[arg(long, value_name = "THETA.npy")]
    out: Option<PathBuf>,
    /// Solve this many times and report the best time
    #[arg(long, value_name = "R", default_value = "1", value_parser = repeats)]
    repeat: u64,
    /// How to print the results
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
}

fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(Solver::ALL.map(Solver::name).into_iter().chain(["all"]))
}

fn repeats(text: &str) -> Result<u64, String> {
    match numbers::count(text)? {
        0 => Err("expected at least 1".into()),
        count => Ok(count),
    }
}

#[derive(Serialize)]
struct Report<'a> {
    rows: usize,
    columns: usize,
    results: Vec<Attempt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    theta: Option<&'a [f64]>,
}

/// What one variant did. If it declined, only the reason and the time are known.
#[derive(Default, Serialize)]
struct Attempt {
    solver: &'static str,
    seconds: f64,
    rank: Option<usize>,
    residual: Option<f64>,
    norm: Option<f64>,
    route: Option<String>,
    declined: Option<String>,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let out = arguments.out.as_deref().map(WholeFile::new).transpose()?;
    if let Some(out) = &out {
        out.spare(&arguments.x).and(out.spare(&arguments.y))?;
    }
    let x = npy::read_matrix(&arguments.x)?;
    let y = npy::read_vector(&arguments.y)?;

    let wanted = arguments.solver.to_lowercase();
    let chosen = |solver: &Solver| ["all", solver.name()].contains(&wanted.as_str());
    let progress = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    progress.enable_steady_tick(Duration::from_millis(250));
    // The first solve of a process starts threads and probes the CPU, which is not the solver's time.
    Solver::Auto.solve(&nalgebra::DMatrix::identity(32, 32), &[1.0; 32])?;
    let mut results = Vec::new();
    let mut first = None;
    for solver in Solver::ALL.into_iter().filter(chosen) {
        progress.set_message(format!("solving with {}", solver.name()));
        let (result, seconds) = best_of(arguments.repeat, || solver.solve(x.design(), &y));
        let attempt = Attempt { solver: solver.name(), seconds, ..Attempt::default() };
        results.push(match result {
            Ok(Solution { theta, rank, route }) => {
                let misfit = x.times(&theta) - nalgebra::DVectorView::from(y.as_slice());
                let (residual, norm) =
                    (Some(length(misfit.as_slice())), Some(length(theta.as_slice())));
                first.get_or_insert(theta);
                Attempt { rank, residual, norm, route: Some(route.to_string()), ..attempt }
            }
            Err(error) if first.is_some() => {
                Attempt { declined: Some(error.to_string()), ..attempt }
            }
            Err(error) if error.is_outside_domain() => {
                bail!("{} declined: {error}; try --solver auto", solver.name())
            }
            Err(error) => return Err(error.into()),
        });
    }
    drop(progress);

    let theta = first.as_ref().expect("the first solver has succeeded").as_slice();
    let shown = out.is_none().then_some(theta);
    if let Some(out) = out {
        out.write(&npy::encode(theta)?)?;
    }
    let report = Report { rows: y.len(), columns: theta.len(), results, theta: shown };
    match arguments.format {
        Format::Text => output::print(&text(&report))?,
        Format::Json => output::print_json(&report)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The last result and the shortest time in seconds. A solver that fails is not asked again.
fn best_of(
    repeats: u64,
    solve: impl Fn() -> Result<Solution, SolveError>,
) -> (Result<Solution, SolveError>, f64) {
    let (mut best, mut left) = (f64::INFINITY, repeats);
    loop {
        let start = Instant::now();
        let result = solve();
        best = best.min(start.elapsed().as_secs_f64());
        left -= 1;
        if left == 0 || result.is_err() {
            return (result, best);
        }
    }
}

/// The Euclidean norm, without the overflow and underflow of nalgebra's.
fn length(vector: &[f64]) -> f64 {
    vector.iter().fold(0.0, |length, &entry| length.hypot(entry))
}

fn text(report: &Report) -> String {
    let cell = |value: Option<String>| value.unwrap_or_else(|| "-".into());
    let row = |attempt: &Attempt| {
        let declined = attempt.declined.as_ref().map(|reason| format!("declined: {reason}"));
        vec![
            attempt.solver.into(),
            format!("{} ms", rounded(attempt.seconds * 1e3)),
            cell(attempt.rank.map(|rank| rank.to_string())),
            cell(attempt.residual.map(|residual| format!("{residual:.3e}"))),
            cell(attempt.norm.map(|norm| format!("{norm:.6e}"))),
            cell(attempt.route.clone().or(declined)),
        ]
    };
    let header = ["solver", "time", "rank", "residual", "norm", "route"];
    let table = output::table(&header, report.results.iter().map(row));
    let mut text = format!("X is {} × {}.\n\n{table}\n\n", report.rows, report.columns);
    let theta = report.theta.unwrap_or_default();
    for (index, value) in theta.iter().enumerate().take(SHOWN) {
        text += &format!("θ[{index}] = {value:?}\n");
    }
    if theta.len() > SHOWN {
        text += &format!("and {} more; --out THETA.npy saves them all\n", theta.len() - SHOWN);
    }
    text
}
