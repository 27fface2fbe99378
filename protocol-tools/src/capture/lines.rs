//! Cuts a stream into numbered lines, in bounded memory.

use std::io::{self, BufRead};

use moltzap_protocol::rpc::MalformedFrame;

/// A line, or several that make one frame.
pub struct Entry {
    /// The number of its first line, from 1.
    pub line: u64,
    /// Its text, or why it cannot be read.
    pub text: Result<String, String>,
}

pub struct Lines {
    longest: usize,
    count: u64,
    after_carriage_return: bool,
}

impl Lines {
    pub fn new(longest: usize) -> Self {
        Self { longest, count: 0, after_carriage_return: false }
    }

    /// The next line that is not blank. LF, CRLF and CR each end a line.
    pub fn next(&mut self, input: &mut dyn BufRead) -> io::Result<Option<Entry>> {
        while let Some((bytes, length)) = self.read(input)? {
            self.count += 1;
            let text = text_of(&bytes, length, self.longest);
            if !text.as_ref().is_ok_and(|text| text.trim_ascii().is_empty()) {
                return Ok(Some(Entry { line: self.count, text }));
            }
        }
        Ok(None)
    }

    /// A line's bytes, as far as they fit, and its full length.
    fn read(&mut self, input: &mut dyn BufRead) -> io::Result<Option<(Vec<u8>, usize)>> {
        let (mut line, mut length) = (Vec::new(), 0);
        loop {
            let chunk = match input.fill_buf() {
                Ok([]) => return Ok((length > 0).then_some((line, length))),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                chunk => chunk?,
            };
            if std::mem::take(&mut self.after_carriage_return) && chunk[0] == b'\n' {
                input.consume(1);
                continue;
            }
            let end = chunk.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let taken = end.unwrap_or(chunk.len());
            length += taken;
            if length <= self.longest {
                line.extend_from_slice(&chunk[..taken]);
            }
            self.after_carriage_return = chunk.get(taken) == Some(&b'\r');
            input.consume(taken + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(Some((line, length)));
            }
        }
    }
}

/// A line as text. `bytes` are all of it, unless its `length` is past `longest`.
pub fn text_of(bytes: &[u8], length: usize, longest: usize) -> Result<String, String> {
    if length > longest {
        return Err(format!("expected a line of at most {longest} bytes, found {length}"));
    }
    let text = MalformedFrame::check_utf8(bytes).map_err(|broken| broken.fault().message())?;
    // Files that were joined with `cat` keep their byte order marks.
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
