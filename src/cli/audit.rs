//! `leastnorm audit`.

use std::process::ExitCode;

use anyhow::anyhow;
use leastnorm::audit::{Audit, CATALOGUE, Formula, FormulaError, NamedBound, Validity};
use leastnorm::model::Parameters;
use leastnorm::seed::Seed;

use super::numbers::real;
use super::options::{ModelOptions, SeedOption, flags};
use super::output::{self, Format};
use crate::report::findings::{self, Audited};

pub const DEFAULT_DELTA: f64 = 0.05;

#[derive(clap::Args)]
#[command(after_help = catalogue())]
pub struct Arguments {
    /// A formula in norm, d, n and delta, such as 'sqrt(ln(1/delta)/n)', or a name from below
    #[arg(value_name = "FORMULA|NAME", allow_hyphen_values = true)]
    bound: String,
    /// The probability with which the bound may fail
    #[arg(long, value_name = "D", value_parser = real, allow_hyphen_values = true, default_value_t = DEFAULT_DELTA)]
    delta: f64,
    #[command(flatten)]
    seed: SeedOption,
    /// How to print the findings
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    #[command(flatten)]
    model: ModelOptions,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let (parameters, seed) = (arguments.model.parameters(), arguments.seed.resolve());
    let audited = audit(&arguments.bound, &parameters, arguments.delta, seed)?;
    match arguments.format {
        Format::Text => output::print(&findings::text(&audited, output::text_width())),
        Format::Json => output::print_json(&audited),
    }?;
    Ok(output::status(!audited.audit.refuted()))
}

/// Audits the bound that `text` names or spells out.
pub fn audit(
    text: &str,
    parameters: &Parameters,
    delta: f64,
    seed: Seed,
) -> anyhow::Result<Audited> {
    let named = NamedBound::find(text);
    let source = named.map_or(text, |named| named.formula);
    let bound: Formula = source.parse().map_err(|error| pointed(source, &error))?;
    let bar = output::progress(Audit::ladder().count() as u64);
    let audit = Audit::run(&bound, parameters, delta, seed, &|| bar.inc(1))?;

    let formula = Vec::from_iter(source.split_whitespace()).join(" ");
    let typed = named.map_or_else(|| format!("'{formula}'"), |named| named.name.into());
    let delta = if delta == DEFAULT_DELTA { String::new() } else { format!(" --delta {delta:?}") };
    let attacks = audit.rungs.iter().flat_map(|rung| rung.q.iter().map(|attack| (rung.n, attack)));
    let witness = attacks.filter(|(_, attack)| attack.verdict == Validity::Refuted).max_by(
        // The strongest refutation, and among equals the smallest n.
        |a, b| a.1.lower_limit.total_cmp(&b.1.lower_limit).then(b.0.cmp(&a.0)),
    );
    Ok(Audited {
        replay: format!("leastnorm audit {typed}{delta}{} --seed {seed}", flags(parameters)),
        witness: witness.map(|(n, attack)| {
            let model = flags(&Parameters { c: attack.c, ..parameters.clone() });
            let (trials, seed) = (attack.violations.trials, attack.seed);
            format!("leastnorm simulate --law q --n {n} --trials {trials}{model} --seed {seed}")
        }),
        named,
        formula,
        bound,
        audit,
    })
}

/// The error above the part of the formula around it, with a caret under the place.
fn pointed(text: &str, error: &FormulaError) -> anyhow::Error {
    let skipped = error.column.saturating_sub(60);
    let visible = |c: char| if c.is_whitespace() || c.is_control() { ' ' } else { c };
    let shown: String = text.chars().skip(skipped).take(90).map(visible).collect();
    let names = Vec::from_iter(CATALOGUE.iter().map(|bound| bound.name)).join(", ");
    let is_word = text.chars().all(|c| c.is_alphabetic() || "-_".contains(c));
    let hint = if is_word { format!("\nThe named bounds are {names}.") } else { String::new() };
    anyhow!("{error}\n  {shown}\n  {:>column$}{hint}", "^", column = error.column - skipped)
}

fn catalogue() -> String {
    let line = |bound: &NamedBound| format!("\n  {:<13}{}", bound.name, findings::standing(bound));
    format!("Named bounds:{}", String::from_iter(CATALOGUE.iter().map(line)))
}
