//! The limits of a frame.

use crate::wire::{DEFAULT_DEPTH, DEFAULT_MEMORY, Invalid, MAX_DEPTH, RawJson, Reader, Wire};

/// How large and how deep a frame may be: 16 MiB and 128 levels, and 256 MiB once it is decoded,
/// unless set otherwise. A batch may have 10,000 frames, which share the limits of size.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    max_bytes: usize,
    max_depth: usize,
    max_memory: usize,
    max_batch: usize,
}

impl Limits {
    /// The default limits.
    pub const fn new() -> Self {
        Self {
            max_bytes: 16 << 20,
            max_depth: DEFAULT_DEPTH,
            max_memory: DEFAULT_MEMORY,
            max_batch: 10_000,
        }
    }

    /// Sets the most bytes that a frame may have.
    #[must_use]
    pub const fn with_max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// Sets the most levels of arrays and objects that a frame may have, itself included.
    /// More than [`MAX_DEPTH`] counts as that.
    #[must_use]
    pub const fn with_max_depth(self, levels: usize) -> Self {
        Self { max_depth: if levels > MAX_DEPTH { MAX_DEPTH } else { levels }, ..self }
    }

    /// Sets the most bytes that the lists, maps and boxes of one decoded frame may take. Its strings
    /// come on top, and take no more than its text.
    #[must_use]
    pub const fn with_max_memory(self, max_memory: usize) -> Self {
        Self { max_memory, ..self }
    }

    /// Sets the most frames that a batch may have.
    #[must_use]
    pub const fn with_max_batch(self, max_batch: usize) -> Self {
        Self { max_batch, ..self }
    }

    /// The most frames that a batch may have.
    pub const fn max_batch(self) -> usize {
        self.max_batch
    }

    /// The most bytes that a decoded frame may take, besides its strings.
    pub const fn max_memory(self) -> usize {
        self.max_memory
    }

    /// Gives `value` a type, within the limit of memory.
    pub fn parse<T: Wire>(self, value: &RawJson) -> Result<T, Invalid> {
        value.check_depth()?;
        self.with_max_depth(MAX_DEPTH).reader(value.as_str()).document(T::read)
    }

    /// Reads a `result` without its frame, under the limits that it would have in one.
    pub(crate) fn read_result(self, text: &str) -> Result<RawJson, Invalid> {
        self.check_size(text)?;
        Reader::new(text, self.max_depth.saturating_sub(1)).document(RawJson::read)
    }

    #[inline]
    pub(crate) fn reader(self, text: &str) -> Reader<'_> {
        Reader::new(text, self.max_depth).with_max_memory(self.max_memory)
    }

    /// The most bytes that a frame may have.
    pub const fn max_bytes(self) -> usize {
        self.max_bytes
    }

    /// The most levels that a frame may have.
    pub const fn max_depth(self) -> usize {
        self.max_depth
    }

    #[inline]
    pub(super) fn check_size(self, text: &str) -> Result<(), Invalid> {
        if text.len() > self.max_bytes {
            return Err(Invalid::of_count("byte", 0, self.max_bytes, text.len()));
        }
        Ok(())
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}
