//! A record's fields as a tuple, with each operation applied to them in turn.
//!
//! A tuple has at most twelve parts, so a wide row is a tuple of tuples. Each operation is given
//! the members that belong to its part of the row. They are constants, so in a narrow row the
//! optimiser compares and copies each key as a few machine words.

use std::fmt::{Debug, DebugStruct};

use super::field::{Field, Literal, Proven, Typed};
use crate::wire::json::ObjectWriter;
use crate::wire::json::members::choice;
use crate::wire::kinds::Kinds;
use crate::wire::shape::Role;
use crate::wire::{Invalid, JsonValue, Member, Reader, Shape, Wire, Writer};

/// A row of at most so many members is inlined as a whole. A wider one would take the optimiser long.
pub(super) const WIDEST_INLINED: usize = 24;

/// The Rust side of a row. It asks nothing of the fields' types, so that a type which is not on the
/// wire is reported in one place only, where its proof is asked for.
pub trait Parts: 'static {
    type Values;
    type Refs<'a>;
}

pub(super) type Values<R> = <<R as Row>::Parts as Parts>::Values;
pub(super) type Refs<'a, R> = <<R as Row>::Parts as Parts>::Refs<'a>;

/// A row's shapes, in a form that a `const fn` can walk.
#[derive(Debug, Clone, Copy)]
pub enum Shapes {
    Field { shape: &'static Shape, is_required: bool },
    Literal,
    Several(&'static [Shapes]),
}

/// The value of a field, whatever its type.
pub trait AnyValue: Debug {
    fn write_to(&self, writer: &mut Writer);
}

impl<T: Wire> AnyValue for T {
    fn write_to(&self, writer: &mut Writer) {
        self.write(writer);
    }
}

/// Reads the member of an index into its slot. The rarer kinds of record are read through this, by
/// code that is compiled once.
pub(super) type ReadMember<'a> =
    dyn FnMut(usize, &Member, &mut Reader<'_>) -> Result<(), Invalid> + 'a;

/// Gives the value of the member of an index, likewise.
pub(super) type ValueOf<'a> = dyn Fn(usize) -> Option<&'a dyn AnyValue> + 'a;

/// The wire side of a row.
pub trait Row {
    type Parts: Parts;
    /// The number of its members.
    const WIDTH: usize;
    const SHAPES: Shapes;
    /// An `Option` for each member, which is filled when that member is read.
    type Slots: Default;

    /// Takes the key that stands next, if it is spelt as we write it, and gives its index.
    fn eat_key(members: &[Member], reader: &mut Reader<'_>) -> Option<usize>;

    /// Reads the value of `member`, which is at `index`, into its slot.
    fn read(
        index: usize,
        member: &Member,
        slots: &mut Self::Slots,
        reader: &mut Reader<'_>,
    ) -> Result<(), Invalid>;

    fn has_read(index: usize, slots: &Self::Slots) -> bool;

    /// The value of the member at `index`, if it has a field and that is set.
    fn value<'a>(index: usize, fields: &Refs<'a, Self>) -> Option<&'a dyn AnyValue>;

    /// Empties the slots. This fails if a required one has not been filled.
    fn finish(members: &[Member], slots: &mut Self::Slots) -> Result<Values<Self>, Invalid>;

    fn write(members: &[Member], fields: &Refs<'_, Self>, object: &mut ObjectWriter<'_>);

    fn clone_into(fields: &Refs<'_, Self>, slots: &mut Self::Slots);

    fn are_equal(fields: &Refs<'_, Self>, others: &Refs<'_, Self>) -> bool;

    fn debug(members: &[Member], fields: &Refs<'_, Self>, output: &mut DebugStruct<'_, '_>);
}

impl<F: 'static> Parts for Typed<F> {
    type Values = F;
    type Refs<'a> = &'a F;
}

impl<F: Field> Row for Proven<F> {
    type Parts = Typed<F>;
    const WIDTH: usize = 1;
    const SHAPES: Shapes = Shapes::Field { shape: F::Value::SHAPE, is_required: F::IS_REQUIRED };
    type Slots = Option<F::Value>;

    #[inline(always)]
    fn eat_key(members: &[Member], reader: &mut Reader<'_>) -> Option<usize> {
        (members[0].has_key() && reader.eat_bytes(members[0].key())).then_some(0)
    }

    #[inline]
    fn read(
        _: usize,
        member: &Member,
        slot: &mut Self::Slots,
        reader: &mut Reader<'_>,
    ) -> Result<(), Invalid> {
        if slot.is_some() {
            return Err(Invalid::duplicate(member.name));
        }
        F::Value::read_into(reader, slot).map_err(|fault| member.locate(fault))
    }

    fn has_read(_: usize, slot: &Self::Slots) -> bool {
        slot.is_some()
    }

    fn value<'a>(_: usize, field: &Refs<'a, Self>) -> Option<&'a dyn AnyValue> {
        Some(F::value(field)?)
    }

    #[inline]
    fn finish(members: &[Member], slot: &mut Self::Slots) -> Result<F, Invalid> {
        F::from_slot(slot.take()).ok_or_else(|| Invalid::missing(members[0].name))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(members: &[Member], field: &&F, object: &mut ObjectWriter<'_>) {
        if let Some(value) = F::value(field) {
            value.write(object.key(members[0].written));
        }
    }

    #[inline]
    fn clone_into(field: &&F, slot: &mut Self::Slots) {
        if let Some(value) = F::value(field) {
            value.clone_into_slot(slot);
        }
    }

    #[inline]
    fn are_equal(field: &&F, other: &&F) -> bool {
        F::value(field) == F::value(other)
    }

    fn debug(members: &[Member], field: &&F, output: &mut DebugStruct<'_, '_>) {
        match F::value(field) {
            Some(value) if F::IS_REQUIRED => output.field(members[0].field, value),
            optional => output.field(members[0].field, &optional),
        };
    }
}

impl Parts for Literal {
    type Values = ();
    type Refs<'a> = ();
}

impl Row for Literal {
    type Parts = Self;
    const WIDTH: usize = 1;
    const SHAPES: Shapes = Shapes::Literal;
    type Slots = bool;

    #[inline(always)]
    fn eat_key(members: &[Member], reader: &mut Reader<'_>) -> Option<usize> {
        (members[0].has_key() && reader.eat_bytes(members[0].key())).then_some(0)
    }

    #[inline]
    fn read(
        _: usize,
        member: &Member,
        was_read: &mut bool,
        reader: &mut Reader<'_>,
    ) -> Result<(), Invalid> {
        if std::mem::replace(was_read, true) {
            return Err(Invalid::duplicate(member.name));
        }
        if matches!(member.shape, Shape::Literal(_)) && reader.eat_bytes(member.written_value()) {
            return Ok(());
        }
        read_literal(member, reader).map_err(|fault| member.locate(fault))
    }

    fn has_read(_: usize, was_read: &bool) -> bool {
        *was_read
    }

    fn value<'a>(_: usize, (): &Refs<'a, Self>) -> Option<&'a dyn AnyValue> {
        None
    }

    #[inline]
    fn finish(members: &[Member], was_read: &mut bool) -> Result<(), Invalid> {
        if *was_read || !members[0].required {
            Ok(())
        } else {
            Err(Invalid::missing(members[0].name))
        }
    }

    #[inline(always)]
    fn write(members: &[Member], (): &(), object: &mut ObjectWriter<'_>) {
        if members[0].required {
            object.key(members[0].written);
        }
    }

    #[inline]
    fn clone_into((): &(), was_read: &mut bool) {
        *was_read = true;
    }

    #[inline]
    fn are_equal((): &(), (): &()) -> bool {
        true
    }

    fn debug(_: &[Member], (): &(), _: &mut DebugStruct<'_, '_>) {}
}

/// Reads a literal in any spelling, such as `1.0` for `1`.
fn read_literal(member: &Member, reader: &mut Reader<'_>) -> Result<(), Invalid> {
    if matches!(member.role, Role::Absent) {
        return Err(Invalid::new("no such member", "one"));
    }
    let Shape::Constant(json) = *member.shape else {
        return choice(reader, &[member.literal()]).map(drop);
    };
    if !reader
        .peek()
        .is_some_and(|byte| member.shape.kinds().surely_has(Kinds::starting_with(byte)))
    {
        return Err(reader.mismatch(json));
    }
    let found = JsonValue::read(reader)?;
    if found == json.parse()? { Ok(()) } else { Err(Invalid::of_number(json, found)) }
}

/// Splits off the members of the part `R`.
#[inline(always)]
fn next<'m, R: Row>(members: &mut &'m [Member]) -> &'m [Member] {
    let own;
    (own, *members) = members.split_at(R::WIDTH);
    own
}

#[inline(never)]
fn write_out_of_line<R: Row>(
    members: &[Member],
    fields: &Refs<'_, R>,
    object: &mut ObjectWriter<'_>,
) {
    R::write(members, fields, object);
}

macro_rules! tuple_rows {
    ($(($($Part:ident $at:tt)*))*) => {$(
        impl<$($Part: Parts),*> Parts for ($($Part,)*) {
            type Values = ($($Part::Values,)*);
            type Refs<'a> = ($($Part::Refs<'a>,)*);
        }

        // The empty tuple uses none of its arguments, and the last part leaves its counters unread.
        #[allow(unused_variables, unused_mut, unused_assignments)]
        impl<$($Part: Row),*> Row for ($($Part,)*) {
            type Parts = ($($Part::Parts,)*);
            const WIDTH: usize = 0 $(+ $Part::WIDTH)*;
            const SHAPES: Shapes = Shapes::Several(&[$($Part::SHAPES),*]);
            type Slots = ($($Part::Slots,)*);

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn eat_key(mut members: &[Member], reader: &mut Reader<'_>) -> Option<usize> {
                let mut before = 0;
                $(
                    if let Some(index) = $Part::eat_key(next::<$Part>(&mut members), reader) {
                        return Some(before + index);
                    }
                    before += $Part::WIDTH;
                )*
                None
            }

            #[inline]
            fn read(mut index: usize, member: &Member, slots: &mut Self::Slots, reader: &mut Reader<'_>) -> Result<(), Invalid> {
                $(
                    if index < $Part::WIDTH {
                        return $Part::read(index, member, &mut slots.$at, reader);
                    }
                    index -= $Part::WIDTH;
                )*
                unreachable!("each member has a place in the row")
            }

            fn has_read(mut index: usize, slots: &Self::Slots) -> bool {
                $(
                    if index < $Part::WIDTH {
                        return $Part::has_read(index, &slots.$at);
                    }
                    index -= $Part::WIDTH;
                )*
                false
            }

            fn value<'a>(mut index: usize, fields: &Refs<'a, Self>) -> Option<&'a dyn AnyValue> {
                $(
                    if index < $Part::WIDTH {
                        return $Part::value(index, &fields.$at);
                    }
                    index -= $Part::WIDTH;
                )*
                None
            }

            #[inline]
            fn finish(mut members: &[Member], slots: &mut Self::Slots) -> Result<Values<Self>, Invalid> {
                Ok(($($Part::finish(next::<$Part>(&mut members), &mut slots.$at)?,)*))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write(mut members: &[Member], fields: &Refs<'_, Self>, object: &mut ObjectWriter<'_>) {
                $(
                    let own = next::<$Part>(&mut members);
                    if const { Self::WIDTH <= WIDEST_INLINED } {
                        $Part::write(own, &fields.$at, object);
                    } else {
                        write_out_of_line::<$Part>(own, &fields.$at, object);
                    }
                )*
            }

            #[inline]
            fn clone_into(fields: &Refs<'_, Self>, slots: &mut Self::Slots) {
                $($Part::clone_into(&fields.$at, &mut slots.$at);)*
            }

            #[inline]
            fn are_equal(fields: &Refs<'_, Self>, others: &Refs<'_, Self>) -> bool {
                true $(&& $Part::are_equal(&fields.$at, &others.$at))*
            }

            fn debug(mut members: &[Member], fields: &Refs<'_, Self>, output: &mut DebugStruct<'_, '_>) {
                $($Part::debug(next::<$Part>(&mut members), &fields.$at, output);)*
            }
        }
    )*};
}

tuple_rows! {
    ()
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11)
}
