//! A value that may be `null`.

use crate::wire::{Invalid, Reader, Shape, Wire, Writer};

/// A value that is present and may be `null`.
///
/// A field of type `Option<T>` may be absent but never null. `Option<Nullable<T>>` may be either,
/// and tells the two apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Nullable<T> {
    /// `null`.
    #[default]
    Null,
    /// Any other value.
    Value(T),
}

impl<T> Nullable<T> {
    /// The value, unless it is null.
    pub const fn as_option(&self) -> Option<&T> {
        match self {
            Self::Null => None,
            Self::Value(value) => Some(value),
        }
    }

    /// The value, unless it is null.
    pub fn into_option(self) -> Option<T> {
        match self {
            Self::Null => None,
            Self::Value(value) => Some(value),
        }
    }

    /// Whether it is null.
    pub const fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }
}

crate::__citizen!([T: Wire] Nullable<T>);

impl<T: Wire> Wire for Nullable<T> {
    const SHAPE: &'static Shape = &Shape::Nullable(T::SHAPE);

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        if reader.null() { Ok(Self::Null) } else { T::read(reader).map(Self::Value) }
    }

    fn write(&self, writer: &mut Writer) {
        match self {
            Self::Null => writer.push("null"),
            Self::Value(value) => value.write(writer),
        }
    }
}

impl<T> From<T> for Nullable<T> {
    fn from(value: T) -> Self {
        Self::Value(value)
    }
}

impl<T> From<Option<T>> for Nullable<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Self::Value)
    }
}

impl<T> From<Nullable<T>> for Option<T> {
    fn from(value: Nullable<T>) -> Self {
        value.into_option()
    }
}
