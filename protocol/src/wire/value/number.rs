//! Any JSON number, exactly.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use compact_str::{CompactString, ToCompactString};

use crate::wire::json::{Decimal, Number};
use crate::wire::{Float, Invalid, Reader, Writer};

/// A number in a [`JsonValue`](super::JsonValue). It is written back with the digits that it was
/// read with, and compared by its exact value, so `1.0` equals `1`.
///
/// ```
/// # use moltzap_protocol::wire::JsonNumber;
/// let number: JsonNumber = "9007199254740993".parse()?;
/// assert_eq!(number.to_u64(), Some(9_007_199_254_740_993));
/// assert_eq!("0.10".parse::<JsonNumber>()?.to_string(), "0.10");
/// # Ok::<(), moltzap_protocol::wire::Invalid>(())
/// ```
#[derive(Clone)]
pub struct JsonNumber(CompactString);

impl JsonNumber {
    /// Its text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it has no fractional part.
    pub fn is_integer(&self) -> bool {
        self.0.bytes().all(|byte| byte.is_ascii_digit()) || self.decimal().is_integer()
    }

    /// The value, if it is an integer that fits.
    pub fn to_i64(&self) -> Option<i64> {
        Number(&self.0).to_i64()
    }

    /// The value, if it is an integer that fits.
    pub fn to_u64(&self) -> Option<u64> {
        self.to_i128()?.try_into().ok()
    }

    /// The value, if it is an integer that fits.
    pub fn to_i128(&self) -> Option<i128> {
        self.decimal().to_i128()
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        Number(&self.0).to_f64()
    }

    pub(crate) fn decimal(&self) -> Decimal<'_> {
        Decimal::new(&self.0)
    }

    /// A number past the range of a float is refused, since most peers would read it as infinite.
    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        let number = reader.number("a number")?;
        let is_plainly_finite = number.0.len() < 300 && !number.0.contains(['e', 'E']);
        if !is_plainly_finite {
            Float::from_number(number)?;
        }
        Ok(Self(number.0.into()))
    }
}

impl std::str::FromStr for JsonNumber {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Reader::new(text, 0).document(Self::read)
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for JsonNumber {
            fn from(value: $integer) -> Self {
                Self(value.to_compact_string())
            }
        }
    )*};
}
from_integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

impl From<Float> for JsonNumber {
    fn from(value: Float) -> Self {
        let mut writer = Writer::new(0, 0);
        writer.float(value.get());
        Self(writer.into_parts().0.into())
    }
}

/// What serde_json reads from the same text: an integer of 64 bits, or else the nearest float.
impl From<&JsonNumber> for serde_json::Value {
    fn from(number: &JsonNumber) -> Self {
        let signed = number.0.parse::<i64>().map(Self::from);
        let unsigned = |_| number.0.parse::<u64>().map(Self::from);
        signed.or_else(unsigned).unwrap_or_else(|_| number.to_f64().into())
    }
}

impl PartialEq for JsonNumber {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || self.decimal() == other.decimal()
    }
}

impl Eq for JsonNumber {}

impl Ord for JsonNumber {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.0.parse::<i64>(), other.0.parse()) {
            (Ok(ours), Ok(theirs)) => ours.cmp(&theirs),
            _ => self.decimal().cmp(&other.decimal()),
        }
    }
}

impl PartialOrd for JsonNumber {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for JsonNumber {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.decimal().hash(state);
    }
}

impl fmt::Display for JsonNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Debug for JsonNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
