//! A file that is named on the command line.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use moltzap_protocol_tools::text::read_whole;

use crate::outcome::Stop;

/// `-` is standard input.
pub struct Input<'a>(Option<&'a Path>);

impl<'a> Input<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self(Some(path).filter(|path| *path != Path::new("-")))
    }

    pub const fn is_standard(&self) -> bool {
        self.0.is_none()
    }

    pub fn open(&self) -> Result<Box<dyn Read>, Stop> {
        Ok(match self.0 {
            Some(path) => Box::new(File::open(path).map_err(|error| self.unreadable(error))?),
            None => Box::new(io::stdin()),
        })
    }

    /// Reads the whole file, and gives it to `parse`.
    pub fn parse<T, E: Display>(
        &self,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<T, Stop> {
        let text = read_whole(self.open()?).map_err(|error| self.unreadable(error))?;
        parse(&text).map_err(|error| Stop::because(format!("{self}: {error}")))
    }

    pub fn unreadable(&self, error: io::Error) -> Stop {
        Stop::because(format!("cannot read {self}: {error}"))
    }
}

impl Display for Input<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0 {
            Some(path) => path.display().fmt(f),
            None => f.write_str("standard input"),
        }
    }
}
