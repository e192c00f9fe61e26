//! An output file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context, ensure};

/// Create it before the work starts, so that a bad path is reported at once.
pub struct WholeFile<'a> {
    given: &'a Path,
    /// The file to replace, past any link. `None` for a pipe or a device, which is just written to.
    target: Option<PathBuf>,
}

impl<'a> WholeFile<'a> {
    pub fn new(given: &'a Path) -> anyhow::Result<Self> {
        let is_directory = given.is_dir() || given.to_string_lossy().ends_with(is_separator);
        ensure!(!is_directory, "{}: it is a directory", failure(given));
        if given.exists() && !given.is_file() {
            return Ok(Self { given, target: None });
        }
        let resolve = || -> io::Result<PathBuf> {
            let target = given.canonicalize().or_else(|_| std::path::absolute(given))?;
            tempfile::tempfile_in(directory(&target))?;
            Ok(target)
        };
        Ok(Self { given, target: Some(resolve().with_context(|| failure(given))?) })
    }

    /// Fails if writing would destroy `input`.
    pub fn spare(&self, input: &Path) -> anyhow::Result<()> {
        let same = self.target.is_some() && self.target == input.canonicalize().ok();
        ensure!(!same, "{}: it is also an input", failure(self.given));
        Ok(())
    }

    pub fn write(self, bytes: &[u8]) -> anyhow::Result<()> {
        match &self.target {
            Some(target) => replace(target, bytes),
            None => fs::write(self.given, bytes),
        }
        .with_context(|| failure(self.given))
    }
}

fn replace(target: &Path, bytes: &[u8]) -> io::Result<()> {
    // `File::create_new` applies the user's umask, where tempfile's default is owner-only.
    let mut draft =
        tempfile::Builder::new().make_in(directory(target), |path| File::create_new(path))?;
    if let Ok(old) = target.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.persist(target)?;
    Ok(())
}

fn directory(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn failure(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
