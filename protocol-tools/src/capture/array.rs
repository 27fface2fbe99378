//! A capture that was saved as one JSON array of its lines. It is streamed like any other.

use std::io::{self, BufRead, Read};

use moltzap_protocol::wire::Wire;

use super::lines::{Entry, text_of};
use super::nesting::Nesting;

/// Reads enough of `input` to tell whether the whole of it is one array, and gives what it read.
///
/// An array that more lines follow is only a bad first line. One that is longer than a frame can be
/// counts as the whole.
pub fn look_ahead(input: &mut dyn BufRead, max_frame_bytes: usize) -> io::Result<(bool, Vec<u8>)> {
    let (mut seen, mut nesting, mut marks) = (Vec::new(), Nesting::default(), 0);
    for byte in input.take(max_frame_bytes.max(1 << 16) as u64).bytes() {
        let byte = byte?;
        seen.push(byte);
        if byte.is_ascii_whitespace() {
            continue;
        }
        let fits = match marks {
            0 => byte == b'[',
            1 => matches!(byte, b'{' | b'"' | b']'),
            _ => nesting.depth > 0,
        };
        if !fits {
            return Ok((false, seen));
        }
        marks += 1;
        nesting.step(byte);
    }
    Ok((marks > 1, seen))
}

/// Each item counts as a line, and has the number that this line had.
pub struct Items {
    longest: usize,
    nesting: Nesting,
    count: u64,
}

impl Items {
    pub fn new(longest: usize) -> Self {
        Self { longest, nesting: Nesting::default(), count: 0 }
    }

    pub fn next(&mut self, input: &mut dyn BufRead) -> io::Result<Option<Entry>> {
        let (mut item, mut length) = (Vec::new(), 0);
        let mut is_whole = false;
        for byte in input.bytes() {
            let (byte, depth_before) = (byte?, self.nesting.depth);
            self.nesting.step(byte);
            let is_punctuation = matches!(
                (depth_before, byte, self.nesting.is_in_string),
                (0, b'[', false) | (1, b',' | b']', false)
            );
            if is_punctuation && length > 0 {
                is_whole = true;
                break;
            }
            if !is_punctuation && (length > 0 || !byte.is_ascii_whitespace()) {
                length += 1;
                item.extend((length <= self.longest).then_some(byte));
            }
        }
        let text = if !is_whole && std::mem::take(&mut self.nesting).depth > 0 {
            Err("expected the rest of the array, found the end of the file".to_owned())
        } else if length == 0 {
            return Ok(None);
        } else {
            // A line may also have been saved as a string.
            text_of(&item, length, self.longest)
                .map(|text| String::from_json(&text).unwrap_or(text))
        };
        self.count += 1;
        Ok(Some(Entry { line: self.count, text }))
    }
}
