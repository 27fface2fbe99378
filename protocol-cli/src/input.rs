//! Opens a text file as people save it, or says why it cannot be taken.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::outcome::Stop;

/// The most bytes of a file that is read whole.
const LARGEST_DOCUMENT: u64 = 64 << 20;

pub struct Input {
    /// Its name in messages.
    name: String,
    /// Its text as UTF-8, with no byte order mark.
    pub text: Box<dyn BufRead>,
}

impl Input {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self, Stop> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".to_owned() } else { path.display().to_string() };
        let unreadable = |error: io::Error| Stop::because(format!("cannot read {name}: {error}"));
        let source: Box<dyn Read> = if is_stdin {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path).map_err(unreadable)?)
        };
        // Broken UTF-8 is passed through, so that it is reported and not repaired.
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let mut text = BufReader::with_capacity(1 << 16, decoded);
        text.fill_buf().map_err(unreadable)?;
        Ok(Self { name, text: Box::new(text) })
    }

    /// Reads the whole file, and gives it to `parse`.
    pub fn parse<T, E: Display>(
        mut self,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<T, Stop> {
        let mut bytes = Vec::new();
        self.text
            .by_ref()
            .take(LARGEST_DOCUMENT + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| self.fault(error))?;
        if bytes.len() as u64 > LARGEST_DOCUMENT {
            return Err(self
                .fault(format!("it is larger than the limit of {} MiB", LARGEST_DOCUMENT >> 20)));
        }
        let text = String::from_utf8(bytes)
            .map_err(|error| self.fault(format!("it is not UTF-8: {error}")))?;
        parse(&text).map_err(|error| self.fault(error))
    }

    pub fn fault(&self, cause: impl Display) -> Stop {
        Stop::because(format!("{}: {cause}", self.name))
    }
}
