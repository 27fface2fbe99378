//! Joins the lines of a pretty-printed frame, without letting a frame that was cut off swallow
//! the ones after it.

use std::io::{self, BufRead};

use super::lines::{Entry, Lines};
use super::nesting::Nesting;

pub struct Entries {
    lines: Lines,
    longest: usize,
    /// A line that was read and turned out to begin the next entry.
    held: Option<Entry>,
}

impl Entries {
    pub fn new(longest: usize) -> Self {
        Self { lines: Lines::new(longest), longest, held: None }
    }

    pub fn next(&mut self, input: &mut dyn BufRead) -> io::Result<Option<Entry>> {
        let first =
            self.held.take().map_or_else(|| self.lines.next(input), |held| Ok(Some(held)))?;
        let Some(Entry { line, text: Ok(mut text) }) = first else { return Ok(first) };
        let mut open = if text.trim_start().starts_with(['{', '[']) {
            brackets_opened(&text).unwrap_or(0)
        } else {
            0
        };
        let mut is_too_long = false;
        while open > 0 {
            self.held = self.lines.next(input)?;
            let Some(Entry { text: Ok(more), .. }) =
                self.held.take_if(|it| it.text.as_deref().is_ok_and(|more| continues(&text, more)))
            else {
                break;
            };
            open += brackets_opened(&more).unwrap_or(0);
            is_too_long |= text.len() + more.len() >= self.longest;
            if !is_too_long {
                text.extend(["\n", &more]);
            }
        }
        let too_long =
            || format!("expected an entry of at most {} bytes, found more", self.longest);
        Ok(Some(Entry { line, text: if is_too_long { Err(too_long()) } else { Ok(text) } }))
    }
}

/// Whether a line looks like the inside of a pretty-printed value, and not like a new entry.
fn continues(so_far: &str, line: &str) -> bool {
    let has_key =
        |key: &str| line.split(key).skip(1).any(|after| after.trim_start().starts_with(':'));
    let is_entry = has_key("\"jsonrpc\"") || has_key("\"as\"") && has_key("\"text\"");
    match line.trim_start().chars().next() {
        Some('{')
            if is_entry
                || line.starts_with('{') && !so_far.trim_end().ends_with(['[', ',', ':']) =>
        {
            false
        }
        _ if line.starts_with([' ', '\t']) => true,
        first => {
            matches!(first, Some('"' | '{' | '}' | '[' | ']' | ',' | '-' | '0'..='9'))
                || ["true", "false", "null"].iter().any(|word| line.starts_with(word))
        }
    }
}

/// How many more brackets a line opens than it closes, unless it ends inside a string.
fn brackets_opened(line: &str) -> Option<i64> {
    let mut nesting = Nesting::default();
    line.bytes().for_each(|byte| nesting.step(byte));
    (!nesting.is_in_string).then_some(nesting.depth)
}
