//! Integers.

use std::fmt;
use std::str::FromStr;

use crate::wire::traits::Scalar;
use crate::wire::{Invalid, MAX_SAFE_INTEGER, Reader, Shape, Wire, Writer};

/// An integer from `MIN` to `MAX`, which default to ±[`MAX_SAFE_INTEGER`]. JavaScript reads no wider
/// one exactly.
///
/// ```
/// # use moltzap_protocol::wire::Int;
/// let limit: Int<1, 200> = Int::of::<50>(); // checked by the compiler
/// assert_eq!(limit.get(), 50);
/// assert!(Int::<1, 200>::new(201).is_err());
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Int<const MIN: i64 = { -MAX_SAFE_INTEGER }, const MAX: i64 = MAX_SAFE_INTEGER>(i64);

impl<const MIN: i64, const MAX: i64> Int<MIN, MAX> {
    /// Checks that `value` is in range.
    pub fn new(value: i64) -> Result<Self, Invalid> {
        if Self::holds(value) { Ok(Self(value)) } else { Err(Self::refuse(value)) }
    }

    /// A constant. One that is out of range fails the build.
    pub const fn of<const VALUE: i64>() -> Self {
        const { assert!(Self::holds(VALUE), "this constant is outside the range of its `Int`") };
        Self(VALUE)
    }

    /// The value.
    pub const fn get(self) -> i64 {
        self.0
    }

    const fn holds(value: i64) -> bool {
        MIN <= value && value <= MAX
    }

    #[cold]
    fn refuse(found: impl fmt::Display) -> Invalid {
        out_of_range(MIN.into(), MAX.into(), found)
    }
}

impl<const MIN: i64, const MAX: i64> Wire for Int<MIN, MAX> {
    const SHAPE: &'static Shape = &Shape::Int { min: MIN as i128, max: MAX as i128 };

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        if let Some(value) = reader.plain_integer(|it| Self::holds(it).then_some(it)) {
            return Ok(Self(value));
        }
        let number = reader.number("an integer")?;
        let value = number.to_i64().filter(|value| Self::holds(*value));
        value.map(Self).ok_or_else(|| Self::refuse(number.0))
    }

    fn write(&self, writer: &mut Writer) {
        writer.integer(self.0);
    }
}

impl<const MIN: i64, const MAX: i64> Scalar for Int<MIN, MAX> {
    fn parse(text: &str) -> Result<Self, Invalid> {
        Self::from_json(text)
    }
}

impl<const MIN: i64, const MAX: i64> FromStr for Int<MIN, MAX> {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Self::from_json(text)
    }
}

impl<const MIN: i64, const MAX: i64> From<Int<MIN, MAX>> for i64 {
    fn from(value: Int<MIN, MAX>) -> Self {
        value.0
    }
}

impl<const MIN: i64, const MAX: i64> PartialEq<i64> for Int<MIN, MAX> {
    fn eq(&self, other: &i64) -> bool {
        self.0 == *other
    }
}

impl<const MIN: i64, const MAX: i64> fmt::Display for Int<MIN, MAX> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl<const MIN: i64, const MAX: i64> fmt::Debug for Int<MIN, MAX> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

macro_rules! convertible {
    ($($primitive:ty),*) => {$(
        impl<const MIN: i64, const MAX: i64> TryFrom<$primitive> for Int<MIN, MAX> {
            type Error = Invalid;

            fn try_from(value: $primitive) -> Result<Self, Invalid> {
                i64::try_from(value).map_err(|_| Self::refuse(value)).and_then(Self::new)
            }
        }
    )*};
}
convertible!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

/// Each primitive integer travels as a number of its whole range.
macro_rules! primitives {
    ($($primitive:ident),*) => {$(
        impl Wire for $primitive {
            const SHAPE: &'static Shape = &Shape::Int { min: Self::MIN as i128, max: Self::MAX as i128 };

            fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
                if let Some(value) = reader.plain_integer(|it| it.try_into().ok()) {
                    return Ok(value);
                }
                let number = reader.number("an integer")?;
                number.to_integer().ok_or_else(|| out_of_range(Self::MIN.into(), Self::MAX.into(), number.0))
            }

            fn write(&self, writer: &mut Writer) {
                writer.integer(*self);
            }
        }

        impl Scalar for $primitive {
            fn parse(text: &str) -> Result<Self, Invalid> {
                Self::from_json(text)
            }
        }
    )*};
}
primitives!(i8, i16, i32, i64, u8, u16, u32, u64);

#[cold]
fn out_of_range(min: i128, max: i128, found: impl fmt::Display) -> Invalid {
    Invalid::of_number(format!("an integer from {min} to {max}"), found)
}
