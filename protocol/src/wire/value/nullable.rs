//! A value that may be `null`.

use crate::wire::kinds::Kinds;
use crate::wire::shape::{Form, Keys};
use crate::wire::slot::{fill, moving};
use crate::wire::traits::{clone_then, read_by_slot, read_then};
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

impl<T: Wire> Wire for Nullable<T> {
    const SHAPE: &'static Shape = &Shape::Nullable(T::SHAPE);
    const FORM: &'static Form = &Form { kinds: T::FORM.kinds.or(Kinds::NULL), keys: Keys::Unknown };

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        read_by_slot(reader)
    }

    #[inline]
    fn read_into(reader: &mut Reader<'_>, slot: &mut Option<Self>) -> Result<(), Invalid> {
        if reader.null() {
            moving::<T, _>(|| fill(slot, Self::Null));
            return Ok(());
        }
        read_then(reader, |value| fill(slot, Self::Value(value)))
    }

    fn clone_into_slot(&self, slot: &mut Option<Self>) {
        match self {
            Self::Null => moving::<T, _>(|| fill(slot, Self::Null)),
            Self::Value(value) => clone_then(value, |value| fill(slot, Self::Value(value))),
        }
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
