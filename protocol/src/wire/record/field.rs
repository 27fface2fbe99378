//! What can stand in a row: a field of a wire type, an optional one, or a literal.

use std::marker::PhantomData;

use crate::wire::{Invalid, MapKey, Reader, Shape, Wire, Writer};

/// Stands in a row for a field of the type `F`, whatever that is.
#[derive(Debug)]
pub struct Typed<F>(PhantomData<F>);

/// Stands in a row for a field whose type `F` is on the wire.
#[derive(Debug)]
pub struct Proven<F>(PhantomData<fn() -> F>);

/// Stands in a row for a member that has no field: a literal, an absent one, or `..`.
#[derive(Debug)]
pub struct Literal;

/// The type of a field: a wire type, or an `Option` of one.
pub trait Field: Sized + 'static {
    /// What stands on the wire if the member is there.
    type Value: Wire;
    const IS_REQUIRED: bool;

    /// The field, given what was read for it. There is none if a required member was missing.
    fn from_slot(slot: Option<Self::Value>) -> Option<Self>;

    fn value(&self) -> Option<&Self::Value>;
}

impl<T: Wire> Field for T {
    type Value = T;
    const IS_REQUIRED: bool = true;

    #[inline(always)]
    fn from_slot(slot: Option<T>) -> Option<T> {
        slot
    }

    #[inline(always)]
    fn value(&self) -> Option<&T> {
        Some(self)
    }
}

impl<T: Wire> Field for Option<T> {
    type Value = T;
    const IS_REQUIRED: bool = false;

    #[inline(always)]
    fn from_slot(slot: Self) -> Option<Self> {
        Some(slot)
    }

    #[inline(always)]
    fn value(&self) -> Option<&T> {
        self.as_ref()
    }
}

/// Gives the proof that a type is a `Field`, or else the one error that says that it is not.
///
/// With a single impl the compiler would assume its `Proof`, and complain again wherever that is used.
/// With two to choose from it tries them first, and knows nothing of the proof if both fail.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a wire type",
    label = "this has no JSON form",
    note = "use `bool`, `String`, `Text`, `Int`, `Float`, `Vec`, `List`, a map, a tuple, `Nullable`, `JsonValue` or a declared type; `Serde<T>` wraps a type of your own",
    note = "integers are `Int<MIN, MAX>` or at most 64 bits wide, floats are `Float`, and a map's keys are strings",
    note = "`Option` marks a field that may be absent; anywhere else write `Nullable`"
)]
pub trait OnTheWire<Presence> {
    type Proof;
    const PROOF: Self::Proof;
}

#[derive(Debug)]
pub enum Required {}

#[derive(Debug)]
pub enum Optional {}

#[diagnostic::do_not_recommend]
impl<T: Wire> OnTheWire<Required> for T {
    type Proof = Proven<T>;
    const PROOF: Proven<T> = Proven(PhantomData);
}

pub trait OptionalField {}

impl<T: Wire> OptionalField for Option<T> {}

#[diagnostic::do_not_recommend]
impl<F: OptionalField> OnTheWire<Optional> for F {
    type Proof = Proven<F>;
    const PROOF: Proven<F> = Proven(PhantomData);
}

/// Stands for a generic declaration's parameter in its layer check. It belongs to no layer; the
/// real argument is checked where it is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hole {}

impl Wire for Hole {
    const SHAPE: &'static Shape =
        &Shape::Enum { choices: &[], are_integers: false, is_open: false };

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        Err(reader.mismatch("no value"))
    }

    fn write(&self, _: &mut Writer) {
        match *self {}
    }
}

impl MapKey for Hole {}
