//! The type of a field: a wire type, or an `Option` of one.
//!
//! Generated code reaches a field's type only as `<T as Field>`, even to clone or compare it. The
//! compiler then merges its complaints about a bad type into one.

use std::fmt::Debug;

use crate::wire::json::ObjectWriter;
use crate::wire::json::members::{Members, required};
use crate::wire::{Invalid, MapKey, Reader, Shape, Wire, Writer};

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a wire type",
    label = "this has no JSON form",
    note = "use `bool`, `String`, `Text`, `Int`, `Float`, `Vec`, `List`, a map, `Nullable` or a declared type, or implement `Wire`",
    note = "integers are `Int<MIN, MAX>` or at most 32 bits wide, floats are `Float`, and a map's keys are strings",
    note = "`Option` marks a field that may be absent; anywhere else write `Nullable`"
)]
pub trait Field: Debug + Clone + PartialEq {
    const SHAPE: &'static Shape;
    const REQUIRED: bool;

    fn read_value(reader: &mut Reader<'_>) -> Result<Self, Invalid>;

    /// The field, given what was read for it.
    fn finish(slot: Option<Self>, key: &str) -> Result<Self, Invalid>;

    fn write(&self, object: &mut ObjectWriter<'_>, key: &'static str);

    #[inline(always)]
    fn read(
        slot: &mut Option<Self>,
        members: &mut Members,
        reader: &mut Reader<'_>,
        key: &str,
    ) -> Result<(), Invalid> {
        members.fill(reader, slot, key, Self::read_value)
    }

    fn validate(json: &str) -> Result<(), Invalid> {
        Reader::new(json, 1).document(Self::read_value).map(drop)
    }

    #[inline]
    fn copy(&self) -> Self {
        self.clone()
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        self == other
    }

    fn debug(&self) -> &dyn Debug {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Wire> Field for T {
    const SHAPE: &'static Shape = T::SHAPE;
    const REQUIRED: bool = true;

    #[inline(always)]
    fn read_value(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        <T as Wire>::read(reader)
    }

    #[inline(always)]
    fn finish(slot: Option<Self>, key: &str) -> Result<Self, Invalid> {
        required(slot, key)
    }

    #[inline(always)]
    fn write(&self, object: &mut ObjectWriter<'_>, key: &'static str) {
        Wire::write(self, object.key(key));
    }
}

#[diagnostic::do_not_recommend]
impl<T: Wire> Field for Option<T> {
    const SHAPE: &'static Shape = T::SHAPE;
    const REQUIRED: bool = false;

    #[inline(always)]
    fn read_value(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        <T as Wire>::read(reader).map(Some)
    }

    #[inline(always)]
    fn finish(slot: Option<Self>, _: &str) -> Result<Self, Invalid> {
        Ok(slot.flatten())
    }

    #[inline(always)]
    fn write(&self, object: &mut ObjectWriter<'_>, key: &'static str) {
        if let Some(value) = self {
            Wire::write(value, object.key(key));
        }
    }
}

/// Stands for a generic declaration's parameter in its layer check. It belongs to no layer; the
/// real argument is checked where it is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hole {}

impl Wire for Hole {
    const SHAPE: &'static Shape = &Shape::Enum(&[]);

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        Err(reader.mismatch("no value"))
    }

    fn write(&self, _: &mut Writer) {
        match *self {}
    }
}

impl MapKey for Hole {}
