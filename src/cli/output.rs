//! Where results go: standard output, tables, and files that are written whole.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::report::Table;

/// The output formats that every command with a `--format` has.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// The output formats of the commands whose results also belong in a document.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum DocumentFormat {
    Text,
    Json,
    Markdown,
}

/// Writes to standard output. A closed pipe ends the writing and leaves the exit status alone.
pub fn stream(write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match write(&mut out).and_then(|()| Ok(out.flush()?)) {
        Err(error) if error.downcast_ref().is_some_and(closed) => Ok(()),
        result => result,
    }
}

/// Prints `text` and one final newline.
pub fn print(text: &str) -> anyhow::Result<()> {
    stream(|out| Ok(writeln!(out, "{}", text.trim_end())?))
}

pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    print(&serde_json::to_string_pretty(value)?)
}

/// Aligned columns, wrapped to the terminal if there is one.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    Table::new(header, rows).text(terminal_width())
}

pub fn terminal_width() -> Option<u16> {
    console::Term::stdout().size_checked().map(|(_, width)| width)
}

/// A progress bar on standard error, which shows only on a terminal.
pub fn progress(steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent}% {elapsed}");
    let bar = ProgressBar::new(steps).with_style(style.expect("a well-formed template"));
    bar.with_finish(ProgressFinish::AndClear)
}

/// Status 0 if all is well, and 1 if a claim is violated, a twin missed or a bound refuted.
pub fn status(well: bool) -> ExitCode {
    ExitCode::from(u8::from(!well))
}

/// A file that appears at its path whole or not at all.
///
/// Create it before the work starts, so that a bad path is reported at once.
pub struct WholeFile<'a> {
    path: &'a Path,
    directory: &'a Path,
}

impl<'a> WholeFile<'a> {
    pub fn new(path: &'a Path) -> anyhow::Result<Self> {
        anyhow::ensure!(!path.is_dir(), "cannot write {}: it is a directory", path.display());
        let directory = path.parent().filter(|parent| *parent != Path::new(""));
        let file = Self { path, directory: directory.unwrap_or(Path::new(".")) };
        tempfile::tempfile_in(file.directory).with_context(|| file.failure())?;
        Ok(file)
    }

    pub fn write(self, bytes: &[u8]) -> anyhow::Result<()> {
        let write = || -> io::Result<()> {
            // `File::create_new` applies the user's umask, where tempfile's default is owner-only.
            let mut draft = tempfile::Builder::new()
                .make_in(self.directory, |path| std::fs::File::create_new(path))?;
            draft.write_all(bytes)?;
            draft.persist(self.path)?;
            Ok(())
        };
        write().with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.path.display())
    }
}
