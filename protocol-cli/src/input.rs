//! Opens a text file as people save it, or says why it cannot be taken.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use crate::outcome::Stop;

/// The most bytes of a file that is read whole.
const LARGEST_DOCUMENT: u64 = 64 << 20;

pub struct Input {
    /// Its name in messages.
    name: String,
    /// Its bytes, after any byte order mark.
    pub text: Box<dyn BufRead>,
}

impl Input {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self, Stop> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".to_owned() } else { path.display().to_string() };
        let unreadable = |error: io::Error| Stop::because(format!("cannot read {name}: {error}"));
        let mut source: Box<dyn Read> = if is_stdin {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path).map_err(unreadable)?)
        };

        let mut start = Vec::new();
        source.by_ref().take(4).read_to_end(&mut start).map_err(unreadable)?;
        if let Some((what, remedy)) = foreign(&start) {
            return Err(Stop::because(format!("{name} is {what}; {remedy}")));
        }
        let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start).to_vec();
        Ok(Self {
            name,
            text: Box::new(BufReader::with_capacity(1 << 16, io::Cursor::new(start).chain(source))),
        })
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

/// What a file that begins with `start` is, if not UTF-8 text, and what to do about it.
fn foreign(start: &[u8]) -> Option<(&'static str, &'static str)> {
    const RECODE: &str = "save it as UTF-8";
    const UNPACK: &str = "unpack it first";
    Some(match start {
        [0xFF, 0xFE, 0, 0] | [0, 0, 0xFE, 0xFF] | [1..=0x7F, 0, 0, 0] | [0, 0, 0, 1..=0x7F] => {
            ("UTF-32", RECODE)
        }
        [0xFF, 0xFE, ..]
        | [0xFE, 0xFF, ..]
        | [1..=0x7F, 0, 1..=0x7F, 0]
        | [0, 1..=0x7F, 0, 1..=0x7F] => ("UTF-16", RECODE),
        [0x1F, 0x8B, ..] => ("compressed with gzip", UNPACK),
        [0x28, 0xB5, 0x2F, 0xFD] => ("compressed with zstd", UNPACK),
        b"PK\x03\x04" => ("a zip archive", UNPACK),
        [0xD4, 0xC3, 0xB2, 0xA1] | [0x0A, 0x0D, 0x0D, 0x0A] => {
            ("a packet capture", "export its WebSocket messages as text, one a line")
        }
        _ => return None,
    })
}
