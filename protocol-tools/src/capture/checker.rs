//! From a stream of bytes to a stream of judgements.

use std::io::{self, BufRead, Cursor, Read};

use super::array::{Items, look_ahead};
use super::entries::Entries;
use super::judge::Judge;
use super::judgement::Judgement;
use super::summary::Summary;
use crate::text::decoded;

/// An iterator that reads a capture in bounded memory, and judges each frame.
pub struct Checker<'a> {
    input: Box<dyn BufRead + 'a>,
    form: Form,
    judge: Judge,
    /// Those of a batch that have not been given out yet.
    waiting: std::vec::IntoIter<Judgement>,
    /// The line of the latest entry.
    line: u64,
    summary: Summary,
}

enum Form {
    Lines(Entries),
    Array(Items),
}

impl<'a> Checker<'a> {
    /// Reads as much of `source` as tells its form.
    pub fn new(judge: Judge, source: impl Read + 'a) -> io::Result<Self> {
        let (mut input, limits) = (decoded(source), judge.limits());
        let (is_array, start) = look_ahead(&mut input, limits.max_bytes())?;
        // A frame inside a `text` member can be escaped to six times its size.
        let longest = limits.max_bytes().saturating_mul(6).saturating_add(1 << 16);
        Ok(Self {
            input: Box::new(Cursor::new(start).chain(input)),
            form: if is_array {
                Form::Array(Items::new(longest))
            } else {
                Form::Lines(Entries::new(longest))
            },
            judge,
            waiting: Vec::new().into_iter(),
            line: 0,
            summary: Summary::default(),
        })
    }

    /// Whether the capture is one JSON array, whose items are numbered as its lines.
    pub const fn is_array(&self) -> bool {
        matches!(self.form, Form::Array(_))
    }

    /// The counts so far.
    pub fn summary(&self) -> Summary {
        Summary { forgotten: self.judge.forgotten(), ..self.summary }
    }
}

impl Iterator for Checker<'_> {
    type Item = io::Result<Judgement>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.waiting.len() == 0 {
            let entry = match &mut self.form {
                Form::Lines(entries) => entries.next(&mut self.input),
                Form::Array(items) => items.next(&mut self.input),
            };
            let entry = match entry.transpose()? {
                Ok(entry) => entry,
                Err(error) => return Some(Err(error)),
            };
            let judgements = match entry.text {
                Ok(text) => self.judge.entry(&text),
                Err(cause) => vec![Judgement::unreadable(cause)],
            };
            (self.line, self.waiting) = (entry.line, judgements.into_iter());
        }
        let judgement = self.waiting.next()?;
        self.summary.count(&judgement);
        Some(Ok(Judgement { line: self.line, ..judgement }))
    }
}

impl std::fmt::Debug for Checker<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Checker").field("summary", &self.summary).finish_non_exhaustive()
    }
}
