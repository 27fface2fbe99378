//! A cursor over JSON text: whitespace, punctuation, nesting and the errors of all three.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::trials::Trials;
use crate::wire::invalid::Cause;
use crate::wire::sharing::Sharing;
use crate::wire::{DEFAULT_MEMORY, Invalid};

/// A position in JSON text. Pass it to [`Wire::read`](crate::wire::Wire::read) to take one value.
pub struct Reader<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    pub(super) depth: usize,
    max_depth: usize,
    max_memory: usize,
    /// The bytes that the lists, maps and boxes read so far take up.
    memory: usize,
    /// Where long containers that were skipped end, by their start. Nested unions look ahead
    /// over the same text once a level; this keeps their total cost linear.
    pub(super) skipped: Option<BTreeMap<usize, usize>>,
    pub(crate) sharing: Sharing,
    trials: Option<Box<Trials>>,
    /// The highest address of the stack that [`Self::check_stack`] has seen.
    stack_top: usize,
}

/// A place to come back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub(crate) at: usize,
    pub(crate) depth: usize,
}

impl std::fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reader").field("at", &self.at).finish_non_exhaustive()
    }
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn new(text: &'a str, max_depth: usize) -> Self {
        Self {
            text,
            at: 0,
            depth: 0,
            max_depth,
            max_memory: DEFAULT_MEMORY,
            memory: 0,
            skipped: None,
            sharing: Sharing::default(),
            trials: None,
            stack_top: 0,
        }
    }

    #[inline]
    pub(crate) fn with_max_memory(self, max_memory: usize) -> Self {
        Self { max_memory, ..self }
    }

    /// The bytes that have been counted by [`Self::spend`].
    #[inline]
    pub(crate) const fn memory(&self) -> usize {
        self.memory
    }

    /// Goes back to `mark`, and to the `memory` of then, since what was read meanwhile has been dropped.
    pub(crate) fn start_over(&mut self, mark: Mark, memory: usize) {
        self.rewind(mark);
        self.memory = memory;
    }

    /// Unions and flattened types can wrap each other any number of times within one level of the
    /// text, so the limit of levels alone does not bound the stack that they take.
    pub(crate) fn check_stack(&mut self) -> Result<(), Invalid> {
        const MOST_STACK_BYTES: usize = 1 << 20;
        let marker = 0_u8;
        let here = std::ptr::from_ref(std::hint::black_box(&marker)).addr();
        self.stack_top = self.stack_top.max(here);
        if self.stack_top - here <= MOST_STACK_BYTES {
            return Ok(());
        }
        let expected = "unions and flattened objects that can be read with 1 MiB of stack";
        Err(Invalid::new(expected, "ones that are nested deeper").caused_by(Cause::Limit))
    }

    pub(crate) fn trials(&mut self) -> &mut Trials {
        self.trials.get_or_insert_default()
    }

    /// The length of the whole text.
    pub(crate) const fn length(&self) -> usize {
        self.text.len()
    }

    /// Counts `bytes` against the budget, before they are allocated. Two bytes of text can stand
    /// for a struct of any size, so the text's length does not bound them. Strings need no counting.
    #[inline]
    pub(crate) fn spend(&mut self, bytes: usize) -> Result<(), Invalid> {
        self.memory = self.memory.saturating_add(bytes);
        if self.memory <= self.max_memory {
            Ok(())
        } else {
            Err(Invalid::too_much_memory(self.max_memory))
        }
    }

    /// Reads the text's one value with `read`, and refuses anything after it.
    pub(crate) fn document<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Invalid>,
    ) -> Result<T, Invalid> {
        let value = read(self)?;
        self.end()?;
        Ok(value)
    }

    #[inline]
    pub(crate) fn end(&mut self) -> Result<(), Invalid> {
        match self.peek() {
            None => Ok(()),
            Some(_) => Err(self.syntax("the end of the text")),
        }
    }

    #[inline]
    pub(crate) fn mark(&self) -> Mark {
        Mark { at: self.at, depth: self.depth }
    }

    #[inline]
    pub(crate) fn rewind(&mut self, mark: Mark) {
        (self.at, self.depth) = (mark.at, mark.depth);
    }

    #[inline(always)]
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    pub(crate) fn rest_of_text(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// Moves past bytes that the caller has checked through [`Self::rest`].
    #[inline(always)]
    pub(crate) fn advance(&mut self, bytes: usize) {
        self.at += bytes;
    }

    /// Takes `literal` if it stands right here.
    #[inline(always)]
    pub(crate) fn eat(&mut self, literal: &str) -> bool {
        self.eat_bytes(literal.as_bytes())
    }

    /// As [`Self::eat`], for a literal that ends where a character does.
    #[inline(always)]
    pub(crate) fn eat_bytes(&mut self, literal: &[u8]) -> bool {
        let found = self.rest().starts_with(literal);
        if found {
            self.at += literal.len();
        }
        found
    }

    /// The next byte after any whitespace.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> Option<u8> {
        match self.text.as_bytes().get(self.at) {
            Some(&byte) if byte > b' ' => Some(byte),
            Some(_) => self.peek_past_whitespace(),
            None => None,
        }
    }

    fn peek_past_whitespace(&mut self) -> Option<u8> {
        let is_space = |byte: &&u8| matches!(byte, b' ' | b'\t' | b'\n' | b'\r');
        self.at += self.rest().iter().take_while(is_space).count();
        self.rest().first().copied()
    }

    /// Takes a `null` if one is next.
    #[inline]
    pub(crate) fn null(&mut self) -> bool {
        self.peek() == Some(b'n') && self.eat("null")
    }

    pub(crate) fn boolean(&mut self) -> Result<bool, Invalid> {
        match self.peek() {
            Some(b't') if self.eat("true") => Ok(true),
            Some(b'f') if self.eat("false") => Ok(false),
            _ => Err(self.mismatch("a boolean")),
        }
    }

    /// Enters an array, and tells whether an item follows. If none does, it has left it again.
    #[inline]
    pub(crate) fn open_array(&mut self) -> Result<bool, Invalid> {
        self.open(b'[', b']', "an array")
    }

    /// Enters an object, and tells whether a key follows. If none does, it has left it again.
    #[inline]
    pub(crate) fn open_object(&mut self) -> Result<bool, Invalid> {
        self.open(b'{', b'}', "an object")
    }

    /// After an item: whether another follows. If none does, it has left the array.
    #[inline]
    pub(crate) fn more_items(&mut self) -> Result<bool, Invalid> {
        self.more(b']', "`,` or `]`")
    }

    /// After a member's value: whether a key follows. If none does, it has left the object.
    #[inline]
    pub(crate) fn more_members(&mut self) -> Result<bool, Invalid> {
        self.more(b'}', "`,` or `}`")
    }

    #[inline(always)]
    fn open(&mut self, opener: u8, closer: u8, what: &'static str) -> Result<bool, Invalid> {
        if self.peek() != Some(opener) {
            return Err(self.mismatch(what));
        }
        if self.depth >= self.max_depth {
            return Err(Invalid::too_deep(self.max_depth));
        }
        self.at += 1;
        if self.peek() == Some(closer) {
            self.at += 1;
            return Ok(false);
        }
        self.depth += 1;
        Ok(true)
    }

    #[inline(always)]
    fn more(&mut self, closer: u8, expected: &'static str) -> Result<bool, Invalid> {
        let more = match self.peek() {
            Some(b',') => true,
            Some(byte) if byte == closer => {
                self.depth -= 1;
                false
            }
            _ => return Err(self.syntax(expected)),
        };
        self.at += 1;
        Ok(more)
    }

    /// A member's key, and the colon after it.
    #[inline]
    pub(crate) fn key(&mut self) -> Result<Cow<'a, str>, Invalid> {
        self.expect_key()?;
        let key = self.string()?;
        self.colon()?;
        Ok(key)
    }

    #[inline]
    pub(crate) fn expect_key(&mut self) -> Result<(), Invalid> {
        if self.peek() == Some(b'"') { Ok(()) } else { Err(self.syntax("a key in double quotes")) }
    }

    #[inline]
    pub(crate) fn colon(&mut self) -> Result<(), Invalid> {
        if self.peek() != Some(b':') {
            return Err(self.syntax("`:`"));
        }
        self.at += 1;
        Ok(())
    }

    /// The error for a value of another type than `expected`.
    #[cold]
    pub(crate) fn mismatch(&mut self, expected: impl Into<Cow<'static, str>>) -> Invalid {
        let found = match self.peek() {
            Some(b'{') => "an object",
            Some(b'[') => "an array",
            Some(b'"') => "a string",
            Some(b'-' | b'0'..=b'9') => "a number",
            _ if self.eat("true") || self.eat("false") => "a boolean",
            _ if self.eat("null") => "null",
            _ => return self.syntax("a JSON value"),
        };
        Invalid::new(expected, found)
    }

    /// The error for text that is not JSON at this position.
    #[cold]
    pub(crate) fn syntax(&self, expected: &'static str) -> Invalid {
        let found = match self.text.get(self.at..).and_then(|rest| rest.chars().next()) {
            Some('\u{feff}') => format!("a byte order mark at byte {}", self.at),
            Some(next) => format!("{next:?} at byte {}", self.at),
            None => "the end of the text".to_owned(),
        };
        Invalid::new(expected, found).caused_by(Cause::Syntax)
    }
}
