//! A module's files, and the folder that they are kept in.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use crate::spec::Warning;
use crate::text::read_whole;

/// The first line of each file. A file that has it is ours to replace.
const MARK: &str = "// Written by `moltzap-rpc import`, which replaces this file. Do not edit it.";

/// The Rust source that a specification comes to: `mod.rs`, and a file for each group of methods.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Module {
    files: BTreeMap<String, String>,
    differences: Vec<Warning>,
}

impl Module {
    pub(super) fn new(files: BTreeMap<String, String>, differences: Vec<Warning>) -> Self {
        let marked = files.into_iter().map(|(name, text)| (name, format!("{MARK}\n{text}")));
        Self { files: marked.collect(), differences }
    }

    /// The name and the text of each file.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// Where the Rust takes other values than the specification does.
    pub fn differences(&self) -> &[Warning] {
        &self.differences
    }

    /// The files in `folder` that are missing, different, or left over from an earlier import.
    pub fn stale_files(&self, folder: impl AsRef<Path>) -> io::Result<Vec<PathBuf>> {
        let (folder, written) = (folder.as_ref(), written_files(folder.as_ref())?);
        let outdated = self.files.iter().filter(|(name, text)| written.get(*name) != Some(text));
        let left_over = written.iter().filter(|(name, _)| !self.files.contains_key(*name));
        Ok(outdated.chain(left_over).map(|(name, _)| folder.join(name)).collect())
    }

    /// Brings `folder` up to date. If a file that no import wrote is in the way, it changes nothing.
    pub fn write(&self, folder: impl AsRef<Path>) -> io::Result<()> {
        let (folder, written) = (folder.as_ref(), written_files(folder.as_ref())?);
        let unwritten = self.files.keys().filter(|name| !written.contains_key(*name));
        if let Some(path) =
            unwritten.map(|it| folder.join(it)).find(|it| it.symlink_metadata().is_ok())
        {
            let cause = "no import wrote this file; move it away, or choose another folder";
            return Err(about(&path, ErrorKind::AlreadyExists, cause));
        }
        fs::create_dir_all(folder).map_err(|error| about(folder, error.kind(), error))?;
        for (name, text) in
            self.files.iter().filter(|(name, text)| written.get(*name) != Some(text))
        {
            let path = folder.join(name);
            fs::write(&path, text).map_err(|error| about(&path, error.kind(), error))?;
        }
        for path in
            written.keys().filter(|name| !self.files.contains_key(*name)).map(|it| folder.join(it))
        {
            fs::remove_file(&path).map_err(|error| about(&path, error.kind(), error))?;
        }
        Ok(())
    }
}

fn about(path: &Path, kind: ErrorKind, cause: impl fmt::Display) -> io::Error {
    io::Error::new(kind, format!("{}: {cause}", path.display()))
}

/// The text of each file in `folder` that an import wrote, by its name. A link is never one of them.
fn written_files(folder: &Path) -> io::Result<BTreeMap<String, String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(BTreeMap::new()),
        entries => entries.map_err(|error| about(folder, error.kind(), error))?,
    };
    let mut written = BTreeMap::new();
    for entry in entries {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".rs") && entry.file_type()?.is_file() {
            let text = fs::File::open(entry.path()).and_then(read_whole).unwrap_or_default();
            // Git may have checked it out with other line endings.
            written.extend(text.starts_with(MARK).then(|| (name, text.replace("\r\n", "\n"))));
        }
    }
    Ok(written)
}
