//! `leastnorm verify`.

use std::process::ExitCode;

use leastnorm::claims;
use leastnorm::harness::{Entry, Run};
use leastnorm::seed::Seed;

use super::options::SeedOption;
use super::output::{self, DocumentFormat};
use crate::report::verdicts;

#[derive(clap::Args)]
pub struct Arguments {
    /// The claims to check, as `leastnorm list` names them [default: all]
    #[arg(value_name = "CLAIM", value_delimiter = ',')]
    claims: Vec<String>,
    #[command(flatten)]
    seed: SeedOption,
    /// How to print the results
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: DocumentFormat,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let mut entries = claims::registry();
    if !arguments.claims.is_empty() && arguments.claims != ["all"] {
        let named = arguments.claims.iter().map(|id| Ok(claims::find(id)?.about.id));
        let named = named.collect::<anyhow::Result<Vec<_>>>()?;
        entries.retain(|entry| named.contains(&entry.about.id));
    }
    let run = with_progress(&entries, arguments.seed.resolve());
    match arguments.format {
        DocumentFormat::Text => output::print(&verdicts::text(&run, output::terminal_width())),
        DocumentFormat::Json => output::print_json(&run),
        DocumentFormat::Markdown => output::print(&verdicts::markdown(&run)),
    }?;
    Ok(output::status(run.passed()))
}

pub fn with_progress(entries: &[Entry], seed: Seed) -> Run {
    // A case without comparisons takes microseconds, so only the others move the bar.
    let steps = |entry: &Entry| u64::from(!entry.plan.is_empty());
    let total = entries.iter().map(|it| steps(it) * (u64::from(it.cases) + it.twins.len() as u64));
    let bar = output::progress(total.sum());
    Run::of(entries, seed, &|entry| bar.inc(steps(entry)))
}
