//! Reading strings and their escapes.

use std::borrow::Cow;

use super::Reader;
use super::scan::plain_run_end;
use crate::wire::Invalid;

/// The room first given to what follows a string's first escape. Its length is not yet known.
const ROOM_AFTER_ESCAPE: usize = 8192;

impl<'a> Reader<'a> {
    /// A string, borrowed from the text unless it has escapes.
    #[inline(always)]
    pub(crate) fn string(&mut self) -> Result<Cow<'a, str>, Invalid> {
        if self.peek() != Some(b'"') {
            return Err(self.mismatch("a string"));
        }
        self.at += 1;
        let run = self.plain_run();
        if self.eat("\"") { Ok(Cow::Borrowed(run)) } else { self.unescape(run).map(Cow::Owned) }
    }

    /// Checks a string's syntax and moves past it. The opening quote is next.
    #[inline]
    pub(super) fn skip_string(&mut self) -> Result<(), Invalid> {
        self.at += 1;
        loop {
            self.at = plain_run_end(self.text.as_bytes(), self.at);
            if self.eat("\"") {
                return Ok(());
            }
            self.escape()?;
        }
    }

    #[inline(always)]
    fn plain_run(&mut self) -> &'a str {
        let start = self.at;
        self.at = plain_run_end(self.text.as_bytes(), start);
        &self.text[start..self.at]
    }

    fn unescape(&mut self, first_run: &str) -> Result<String, Invalid> {
        let room = self.rest().len().min(ROOM_AFTER_ESCAPE);
        let mut string = String::with_capacity(first_run.len() + room);
        string.push_str(first_run);
        while !self.eat("\"") {
            string.push(self.escape()?);
            string.push_str(self.plain_run());
        }
        if string.capacity() > 2 * string.len() + 128 {
            string.shrink_to_fit();
        }
        Ok(string)
    }

    #[inline(always)]
    fn escape(&mut self) -> Result<char, Invalid> {
        // A table, because which escape comes next is not predictable.
        const SHORT: [u8; 256] = {
            let (letters, values) = (b"\"\\/bfnrt", b"\"\\/\x08\x0c\n\r\t");
            let mut table = [0; 256];
            let mut index = 0;
            while index < letters.len() {
                table[letters[index] as usize] = values[index];
                index += 1;
            }
            table
        };
        match *self.rest() {
            [b'\\', letter, ..] if SHORT[usize::from(letter)] != 0 => {
                self.at += 2;
                Ok(char::from(SHORT[usize::from(letter)] & 0x7F))
            }
            _ => self.unicode_escape(),
        }
    }

    /// JavaScript leaves half a surrogate pair where it cuts a string. That reads as U+FFFD.
    fn unicode_escape(&mut self) -> Result<char, Invalid> {
        let Some(unit) = self.code_unit() else {
            return Err(self.syntax(match self.rest().first() {
                Some(b'\\') => "a valid escape",
                Some(_) => "an escape in place of a control character",
                None => "a closing `\"`",
            }));
        };
        self.at += 6;
        if let (0xD800..=0xDBFF, Some(low @ 0xDC00..=0xDFFF)) = (unit, self.code_unit()) {
            self.at += 6;
            let pair = 0x1_0000 + ((unit - 0xD800) << 10) + (low - 0xDC00);
            return Ok(char::from_u32(pair).unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        Ok(char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// The value of the `\uXXXX` that stands here, if one does.
    fn code_unit(&self) -> Option<u32> {
        let digits = self.rest().strip_prefix(b"\\u")?.first_chunk::<4>()?;
        digits.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?))
    }
}
