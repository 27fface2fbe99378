//! The JSON files that users keep beside their code.

use std::io::{self, ErrorKind, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::document::BundleError;
use crate::wire::invalid::Cause;
use crate::wire::{DEFAULT_DEPTH, JsonValue, Reader, Wire};

/// The text of the file at `path`, if there is one.
pub(super) fn read(path: &Path) -> io::Result<Option<String>> {
    let file = match std::fs::File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    let mut text = String::new();
    DecodeReaderBytesBuilder::new().utf8_passthru(true).build(file).read_to_string(&mut text)?;
    Ok(Some(text))
}

/// Decodes a file's text. A fault in its syntax is given with its line, for an editor.
pub(super) fn parse<T: Wire>(text: &str) -> Result<T, BundleError> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    // A file is bounded by its size. What it decodes to is all of one type, which needs no budget.
    let decoded = Reader::new(text, DEFAULT_DEPTH).with_max_memory(usize::MAX).document(T::read);
    decoded.map_err(|fault| {
        // A fault of a type can come before one of the syntax, which is then the one to mend.
        match Reader::new(text, DEFAULT_DEPTH).syntax_fault() {
            Some((offset, fault)) if fault.cause() == Cause::Syntax => {
                let line =
                    1 + text.as_bytes()[..offset].iter().filter(|byte| **byte == b'\n').count();
                BundleError::new("", format!("not JSON, on line {line}: {}", fault.message()))
            }
            _ => BundleError::new(fault.path(), fault.message()),
        }
    })
}

/// The JSON of a file that people edit, with every number exact. A fault in its syntax has its line.
pub fn parse_json(text: &str) -> Result<JsonValue, BundleError> {
    parse(text)
}
