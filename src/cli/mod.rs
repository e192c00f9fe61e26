//! Arguments in, text out. No mathematics lives here.

mod numbers;
mod output;
mod solve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Bartlett and Long's results on least-norm interpolation, as executable properties.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find the least-norm solution of Xθ = y, or compare the solvers
    Solve(solve::Arguments),
}

/// Runs the command line.
pub fn run() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Solve(arguments) => solve::run(&arguments),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
