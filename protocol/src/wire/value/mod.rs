//! The value types that fields are made of.

mod any;
mod date_time;
mod float;
mod int;
mod list;
mod map;
mod nullable;
mod number;
mod raw;
mod text;
mod uri;
mod uuid;

use std::fmt::Display;
use std::hash::Hash;

pub use any::{Json, JsonMember, JsonObject, JsonValue};
pub use date_time::DateTime;
pub use float::Float;
pub use int::Int;
pub use list::List;
pub use map::MapKey;
pub use nullable::Nullable;
pub use number::JsonNumber;
pub use raw::RawJson;
pub use text::Text;
pub use uri::Uri;

use super::{Invalid, Reader, Shape, Wire, Writer};

/// A string, number or boolean, which is what a brand can wrap.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the base of a brand",
    note = "write `Uuid`, `String`, `Text`, `Uri`, `DateTime`, `Int`, `Float` or another brand; for an object use `entity!`"
)]
pub trait Scalar: Wire + Ord + Hash + Display {
    /// Reads what `Display` writes, by the rules of the wire.
    fn parse(text: &str) -> Result<Self, Invalid>;
}

impl Wire for bool {
    const SHAPE: &'static Shape = &Shape::Bool;

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        reader.boolean()
    }

    fn write(&self, writer: &mut Writer) {
        writer.push(if *self { "true" } else { "false" });
    }
}

impl Scalar for bool {
    fn parse(text: &str) -> Result<Self, Invalid> {
        Self::from_json(text)
    }
}

impl<T: Wire> Wire for Box<T> {
    const SHAPE: &'static Shape = T::SHAPE;

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        T::read(reader).map(Box::new)
    }

    fn write(&self, writer: &mut Writer) {
        T::write(self, writer);
    }
}

/// The usual traits of a checked string, given its `new(&str)` and `as_str`.
macro_rules! string_traits {
    ([$($generics:tt)*] $type:ty) => {
        crate::__citizen!([$($generics)*] $type);

        impl<$($generics)*> std::str::FromStr for $type {
            type Err = crate::wire::Invalid;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Self::new(text)
            }
        }

        impl<$($generics)*> TryFrom<&str> for $type {
            type Error = crate::wire::Invalid;

            fn try_from(text: &str) -> Result<Self, Self::Error> {
                Self::new(text)
            }
        }

        impl<$($generics)*> TryFrom<String> for $type {
            type Error = crate::wire::Invalid;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                Self::new(text)
            }
        }

        impl<$($generics)*> From<$type> for String {
            fn from(value: $type) -> Self {
                value.0.into()
            }
        }

        impl<$($generics)*> std::ops::Deref for $type {
            type Target = str;

            fn deref(&self) -> &str {
                self.as_str()
            }
        }

        impl<$($generics)*> AsRef<str> for $type {
            fn as_ref(&self) -> &str {
                self.as_str()
            }
        }

        impl<$($generics)*> PartialEq<str> for $type {
            fn eq(&self, other: &str) -> bool {
                self.as_str() == other
            }
        }

        impl<$($generics)*> PartialEq<&str> for $type {
            fn eq(&self, other: &&str) -> bool {
                self.as_str() == *other
            }
        }

        impl<$($generics)*> std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl<$($generics)*> std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(self.as_str(), f)
            }
        }

        impl<$($generics)*> super::Scalar for $type {
            fn parse(text: &str) -> Result<Self, crate::wire::Invalid> {
                Self::new(text)
            }
        }

        impl<$($generics)*> super::MapKey for $type {}
    };
}
use string_traits;
