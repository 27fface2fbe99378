//! Request ids.

use std::fmt;

use compact_str::CompactString;

use super::{Departure, Dialect};
use crate::wire::{Invalid, RawJson, Reader, Wire, Writer};

/// What ties a response to its request: a string or, where the protocol allows it, a number or `null`.
///
/// `0` and `"0"` are different ids, and are shown differently. A number is written back digit for digit.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId(Id);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Id {
    Null,
    Integer(i64),
    /// A number that no `i64` is written as, such as `2.5` or `1e3`.
    OtherNumber(CompactString),
    Text(CompactString),
}

impl RequestId {
    /// The id of an error that answers a frame whose own id could not be read.
    pub const NULL: Self = Self(Id::Null);

    /// The id that `value` holds, such as the member of a cancellation that names a request.
    pub fn of(value: &impl Wire) -> Result<Self, Invalid> {
        RawJson::of(value).read_with(|reader| Self::read(reader, Dialect::STANDARD))
    }

    /// The id as the type `T`, which a protocol has declared for ids.
    pub fn parse<T: Wire>(&self) -> Result<T, Invalid> {
        RawJson::written(|writer| self.write(writer)).parse()
    }

    /// The id, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Id::Text(text) = &self.0 { Some(text) } else { None }
    }

    /// The id, if it is an integer that fits.
    pub const fn as_number(&self) -> Option<i64> {
        if let Id::Integer(number) = self.0 { Some(number) } else { None }
    }

    /// Whether it is `null`.
    pub const fn is_null(&self) -> bool {
        matches!(self.0, Id::Null)
    }

    pub(crate) const fn is_number(&self) -> bool {
        matches!(self.0, Id::Integer(_) | Id::OtherNumber(_))
    }

    #[inline]
    pub(crate) fn read(reader: &mut Reader<'_>, dialect: Dialect) -> Result<Self, Invalid> {
        if reader.peek() == Some(b'"') {
            return reader.string().map(|text| Self::from(&*text));
        }
        if !dialect.has(Departure::NoNullIds) && reader.null() {
            return Ok(Self::NULL);
        }
        if !dialect.takes_numeric_ids() {
            return Err(reader.mismatch("a string"));
        }
        let digits = reader.number("a string or a number")?.0;
        Ok(Self(match digits.parse() {
            Ok(integer) if digits != "-0" => Id::Integer(integer),
            _ => Id::OtherNumber(digits.into()),
        }))
    }

    #[inline]
    pub(crate) fn write(&self, writer: &mut Writer) {
        match &self.0 {
            Id::Null => writer.push("null"),
            Id::Integer(number) => writer.integer(*number),
            Id::OtherNumber(digits) => writer.push(digits),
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
        Self(Id::Integer(number))
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Id::Null => f.write_str("null"),
            Id::Integer(number) => write!(f, "{number}"),
            Id::OtherNumber(digits) => f.write_str(digits),
            Id::Text(text) => write!(f, "{text:?}"),
        }
    }
}

impl fmt::Debug for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
