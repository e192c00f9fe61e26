//! `leastnorm list`.

use std::process::ExitCode;

use leastnorm::claims::{self, CORRECTIONS};

use super::output::{self, DocumentFormat};
use crate::report::statements;

#[derive(clap::Args)]
pub struct Arguments {
    /// One claim, shown with its planned comparisons and its twins [default: all, in brief]
    claim: Option<String>,
    /// Show the corrections alone
    #[arg(long)]
    corrections: bool,
    /// How to print the list
    #[arg(long, value_enum, default_value = "text")]
    format: DocumentFormat,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let mut entries = match &arguments.claim {
        Some(id) => vec![claims::find(id)?],
        None => claims::registry(),
    };
    let mut corrections = CORRECTIONS.to_vec();
    corrections.retain(|it| entries.iter().any(|entry| it.claims.contains(&entry.about.id)));
    if arguments.corrections {
        entries.clear();
    }
    match arguments.format {
        DocumentFormat::Text => {
            let width = output::terminal_width().map_or(100, |width| width.min(100).into());
            output::print(&statements::text(&entries, &corrections, width))
        }
        DocumentFormat::Json => {
            let claims: Vec<_> = entries.iter().map(|entry| entry.about).collect();
            output::print_json(&serde_json::json!({ "claims": claims, "corrections": corrections }))
        }
        DocumentFormat::Markdown if arguments.corrections => {
            output::print(&statements::corrections_page(&corrections))
        }
        DocumentFormat::Markdown => output::print(&statements::claims_page(&entries, &corrections)),
    }?;
    Ok(ExitCode::SUCCESS)
}
