//! Text files, as people really save them.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// The most bytes of a file that is read whole.
pub(crate) const LARGEST_DOCUMENT: u64 = 64 << 20;

/// `source` as UTF-8 with no byte order mark. Broken UTF-8 is passed through, so that it is reported
/// and not repaired.
pub fn decoded(source: impl Read) -> impl BufRead {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    BufReader::with_capacity(1 << 16, decoded)
}

/// All of `source`, which may have up to 64 MiB.
pub fn read_whole(source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    decoded(source).take(LARGEST_DOCUMENT + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_DOCUMENT {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} MiB",
            LARGEST_DOCUMENT >> 20
        )));
    }
    String::from_utf8(bytes).map_err(|error| io::Error::other(format!("it is not UTF-8: {error}")))
}

/// `text` with its control characters escaped, so that it cannot steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '"' | '\'' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    text.chars().map(shown).collect()
}
