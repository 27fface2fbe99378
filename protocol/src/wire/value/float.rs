//! Finite floats.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::wire::json::Number;
use crate::wire::traits::Scalar;
use crate::wire::{Invalid, Reader, Shape, Wire, Writer};

/// A finite number, since JSON has no NaN or infinity. For bounds, put it in a `brand!`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Float(f64);

impl Float {
    /// Checks that `value` is finite. Negative zero becomes zero.
    pub fn new(value: f64) -> Result<Self, Invalid> {
        if value.is_finite() {
            Ok(Self(value + 0.0))
        } else {
            Err(Invalid::of_number("a finite number", value))
        }
    }

    pub(crate) fn from_number(number: Number<'_>) -> Result<Self, Invalid> {
        Self::new(number.to_f64())
            .map_err(|_| Invalid::of_number("a number that fits a 64-bit float", number.0))
    }

    /// The value.
    pub const fn get(self) -> f64 {
        self.0
    }
}

impl Wire for Float {
    const SHAPE: &'static Shape = &Shape::Float;

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        Self::from_number(reader.number("a number")?)
    }

    fn write(&self, writer: &mut Writer) {
        writer.float(self.0);
    }
}

impl Scalar for Float {
    fn parse(text: &str) -> Result<Self, Invalid> {
        Self::from_json(text)
    }
}

impl std::str::FromStr for Float {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Self::from_json(text)
    }
}

impl TryFrom<f64> for Float {
    type Error = Invalid;

    fn try_from(value: f64) -> Result<Self, Invalid> {
        Self::new(value)
    }
}

impl From<i32> for Float {
    fn from(value: i32) -> Self {
        Self(value.into())
    }
}

impl From<Float> for f64 {
    fn from(value: Float) -> Self {
        value.0
    }
}

impl Eq for Float {}

impl Ord for Float {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Float {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Float {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}
