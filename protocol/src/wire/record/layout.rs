//! What the macros say about a record.

use std::any::TypeId;
use std::fmt;

use super::field::{Field, Proven};
use super::row::Parts;
use crate::wire::kinds::Kinds;
use crate::wire::named::About;
use crate::wire::shape::Role;
use crate::wire::{Invalid, Member, Named, Notes, Reader, Shape, Wire, Writer};

/// A struct, or the variant of an enum that `Which` stands for.
///
/// `Which` is a private type, which lets the row name types that are private too.
pub trait Record<Which>: Sized + 'static {
    type Parts: Parts;
    const LAYOUT: &'static Layout<Self>;
    /// For a wide record, the indices of its members in the order of their names.
    const SORTED: &'static [u32] = &[];
    const BRACKETS: Brackets = Brackets::Object;

    fn build(values: Values<Self, Which>) -> Self;

    /// The fields, unless `self` is another variant.
    fn fields(&self) -> Option<Refs<'_, Self, Which>>;
}

/// Whether a record travels as an object or as an array.
#[derive(Debug, Clone, Copy)]
pub enum Brackets {
    Object,
    Array,
    /// Either is read, and an object is written.
    ObjectOrArray,
    /// Either is read, and an array is written.
    ArrayOrObject,
}

impl Brackets {
    pub(super) const fn kinds(self) -> Kinds {
        match self {
            Self::Object => Kinds::OBJECT,
            Self::Array => Kinds::ARRAY,
            Self::ObjectOrArray | Self::ArrayOrObject => Kinds::OBJECT.or(Kinds::ARRAY),
        }
    }
}

pub type Values<T, Which> = <<T as Record<Which>>::Parts as Parts>::Values;
pub type Refs<'a, T, Which> = <<T as Record<Which>>::Parts as Parts>::Refs<'a>;

/// A record's members, and the operations that have been compiled for its row.
#[derive(Debug)]
pub struct Layout<T, Members: ?Sized = [Member]> {
    pub(super) name: &'static str,
    pub(super) notes: Notes,
    pub(super) read: fn(&mut Reader<'_>, &mut Option<T>) -> Result<(), Invalid>,
    pub(super) write: fn(&T, &mut Writer),
    pub(super) clone: fn(&T, &mut Option<T>),
    pub(super) are_equal: fn(&T, &T) -> bool,
    pub(super) debug: fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result,
    pub(super) shape: fn() -> &'static Shape,
    pub members: Members,
}

impl<T, const WIDTH: usize> Layout<T, [Member; WIDTH]> {
    #[must_use]
    pub const fn with_notes(self, notes: Notes) -> Self {
        Self { notes, ..self }
    }
}

/// A member whose shape the row will supply. `written` is a comma, the key and a colon.
pub const fn member(name: &'static str, field: &'static str, written: &'static str) -> Member {
    Member {
        name,
        shape: &Shape::Any,
        required: true,
        role: Role::Keyed,
        notes: Notes::NONE,
        default: None,
        field,
        written,
        key_end: written.len(),
    }
}

/// A member with one value. `written` has that value too, from `key_end` on.
pub const fn literal_member(
    name: &'static str,
    shape: &'static Shape,
    written: &'static str,
    key_end: usize,
) -> Member {
    Member { shape, key_end, ..member(name, "", written) }
}

/// A key that must not be there.
pub const fn absent_member(name: &'static str, written: &'static str) -> Member {
    Member { role: Role::Absent, required: false, ..member(name, "", written) }
}

/// `..`.
pub const fn other_members() -> Member {
    Member { role: Role::Others, required: false, ..member("", "", ",") }
}

/// `..field: F`.
pub const fn flattened_member<F: Field>(_proof: &Proven<F>, field: &'static str) -> Member {
    Member { role: Role::Flattened(F::Value::FORM), ..member("", field, ",") }
}

/// The field of the variant `Name(F)` of a `union!`.
pub const fn whole_member<F: Field>(_proof: &Proven<F>, field: &'static str) -> Member {
    Member { role: Role::Whole(F::Value::FORM), ..member("", field, ",") }
}

/// As much of a member of the type `F` as its check needs.
pub const fn typed_member<F: Field>(_proof: &Proven<F>, field: &'static str) -> Member {
    Member { shape: F::Value::SHAPE, required: F::IS_REQUIRED, ..member(field, field, "") }
}

/// `Declaration` is the same type for all uses of a generic object.
pub(super) const fn object_shape<T: Wire, Declaration: 'static>(
    about: About,
    kinds: Kinds,
    arguments: &'static [&'static Shape],
    body: fn() -> &'static Shape,
) -> Shape {
    let named = Named::new::<T>(about, kinds, body);
    Shape::Named(Named { arguments, declaration: TypeId::of::<Declaration>, ..named })
}
