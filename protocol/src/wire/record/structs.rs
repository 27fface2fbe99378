//! The operations of a struct. Each takes its own function out of the layout during compilation, so
//! that a program pays only for those that it uses.

use std::fmt;

use super::layout::{Brackets, Record, object_shape};
use crate::wire::named::About;
use crate::wire::shape::{Form, Keys};
use crate::wire::{Invalid, Reader, Shape, Wire, Writer};

#[inline]
pub fn read<T: Record<Which>, Which>(
    reader: &mut Reader<'_>,
    slot: &mut Option<T>,
) -> Result<(), Invalid> {
    (const { T::LAYOUT.read })(reader, slot)
}

#[inline]
pub fn write<T: Record<Which>, Which>(value: &T, writer: &mut Writer) {
    (const { T::LAYOUT.write })(value, writer);
}

#[inline]
pub fn clone<T: Record<Which>, Which>(value: &T, slot: &mut Option<T>) {
    (const { T::LAYOUT.clone })(value, slot);
}

#[inline]
pub fn are_equal<T: Record<Which>, Which>(value: &T, other: &T) -> bool {
    (const { T::LAYOUT.are_equal })(value, other)
}

#[inline]
pub fn debug<T: Record<Which>, Which>(value: &T, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    (const { T::LAYOUT.debug })(value, f)
}

/// The shape of a struct, whose generic arguments have the shapes `arguments`.
pub const fn shape<T: Wire + Record<Which>, Which: 'static>(
    about: About,
    arguments: &'static [&'static Shape],
) -> Shape {
    object_shape::<T, Which>(about, T::BRACKETS.kinds(), arguments, || const { T::LAYOUT.shape }())
}

pub const fn form<T: Record<Which>, Which>() -> Form {
    let keys = if matches!(T::BRACKETS, Brackets::Object) {
        Keys::Members(&T::LAYOUT.members)
    } else {
        Keys::Unknown
    };
    Form { kinds: T::BRACKETS.kinds(), keys }
}
