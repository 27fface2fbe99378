//! Request ids.

use std::fmt;

use compact_str::CompactString;

use crate::wire::{Invalid, Reader, Writer};

/// What ties a response to its request: a string or, where the protocol allows it, an integer.
///
/// `0` and `"0"` are different ids, and are shown differently.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId(Id);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Id {
    Number(i64),
    Text(CompactString),
}

impl RequestId {
    /// The id, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        match &self.0 {
            Id::Text(text) => Some(text),
            Id::Number(_) => None,
        }
    }

    /// The id, if it is a number.
    pub const fn as_number(&self) -> Option<i64> {
        match self.0 {
            Id::Number(number) => Some(number),
            Id::Text(_) => None,
        }
    }

    #[inline]
    pub(crate) fn read(reader: &mut Reader<'_>, numeric: bool) -> Result<Self, Invalid> {
        if reader.peek() == Some(b'"') {
            return reader.string().map(|text| Self::from(&*text));
        }
        if !numeric {
            return Err(reader.mismatch("a string"));
        }
        let expected = "a string or an integer";
        let number = reader.number(expected)?;
        number.to_i64().map(Self::from).ok_or_else(|| Invalid::of_number(expected, number.0))
    }

    #[inline]
    pub(crate) fn write(&self, writer: &mut Writer) {
        match &self.0 {
            Id::Number(number) => writer.integer(*number),
            Id::Text(text) => writer.string(text),
        }
    }
}

impl From<&str> for RequestId {
    #[inline]
    fn from(text: &str) -> Self {
        Self(Id::Text(text.into()))
    }
}

impl From<String> for RequestId {
    fn from(text: String) -> Self {
        Self(Id::Text(text.into()))
    }
}

impl From<i64> for RequestId {
    fn from(number: i64) -> Self {
        Self(Id::Number(number))
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Id::Number(number) => write!(f, "{number}"),
            Id::Text(text) => write!(f, "{text:?}"),
        }
    }
}

impl fmt::Debug for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
