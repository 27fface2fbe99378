//! Reading, writing, cloning, comparing and showing any record.

use std::fmt;
use std::marker::PhantomData;

use super::layout::{Brackets, Layout, Record};
use super::row::{Refs, Row, Shapes, Values};
use super::{flatten, positional};
use crate::wire::check::flattening;
use crate::wire::kinds::Kinds;
use crate::wire::shape::Role;
use crate::wire::slot::{fill, lend, moving};
use crate::wire::{DEFAULT_DEPTH, Invalid, Member, Notes, Reader, Shape, Writer};

/// The layout of the record `T`, given the proof of each of its fields.
pub const fn layout<T: Record<Which>, Which, R: Row<Parts = T::Parts>, const WIDTH: usize>(
    name: &'static str,
    _proofs: &R,
    mut members: [Member; WIDTH],
) -> Layout<T, [Member; WIDTH]> {
    give_shapes(R::SHAPES, &mut members, 0);
    Layout {
        name,
        notes: Notes::NONE,
        read: Operations::<T, Which, R, WIDTH>::read,
        write: Operations::<T, Which, R, WIDTH>::write,
        clone: Operations::<T, Which, R, WIDTH>::clone,
        are_equal: Operations::<T, Which, R, WIDTH>::are_equal,
        debug: Operations::<T, Which, R, WIDTH>::debug,
        shape: || const { &Operations::<T, Which, R, WIDTH>::SHAPE },
        members,
    }
}

/// Completes the members from `next` on, and gives the index after them.
const fn give_shapes(shapes: Shapes, members: &mut [Member], mut next: usize) -> usize {
    match shapes {
        Shapes::Field { shape, is_required } => {
            let member = &mut members[next];
            member.shape = shape;
            member.required = is_required && !matches!(member.role, Role::Defaulted);
            next + 1
        }
        Shapes::Literal => next + 1,
        Shapes::Several(mut parts) => {
            while let [part, rest @ ..] = parts {
                next = give_shapes(*part, members, next);
                parts = rest;
            }
            next
        }
    }
}

/// The five operations of a layout are not `#[inline]`. With it, each is optimised again in every
/// codegen unit that uses it, which nearly doubles the build of a large protocol and gains no speed.
struct Operations<T, Which, R, const WIDTH: usize>(PhantomData<(T, Which, R)>);

impl<T: Record<Which>, Which, R: Row<Parts = T::Parts>, const WIDTH: usize>
    Operations<T, Which, R, WIDTH>
{
    /// A copy, since code that points into the layout would have all its operations compiled.
    const MEMBERS: &'static [Member] = &{ *T::LAYOUT.members.first_chunk::<WIDTH>().unwrap() };

    const SHAPE: Shape = match T::BRACKETS {
        Brackets::Object => Shape::Object(Self::MEMBERS),
        brackets => Shape::Positional {
            members: Self::MEMBERS,
            or_by_name: brackets.kinds().surely_has(Kinds::OBJECT),
        },
    };

    const TRAITS: Traits = Traits::of(Self::MEMBERS);

    fn read(reader: &mut Reader<'_>, slot: &mut Option<T>) -> Result<(), Invalid> {
        lend(R::Slots::default, |slots| {
            if const { Self::TRAITS.is_whole } {
                R::read(0, &Self::MEMBERS[0], slots, reader)?;
            } else if const { Self::TRAITS.has_flattened } {
                Self::read_with_flattened(reader, slots)?;
            } else if const { matches!(T::BRACKETS, Brackets::Object) } {
                Self::read_members(reader, slots)?;
            } else {
                Self::read_params(reader, slots)?;
            }
            if const { Self::TRAITS.has_defaults } {
                Self::fill_in_defaults(slots)?;
            }
            moving::<Values<R>, _>(|| {
                R::finish(Self::MEMBERS, slots).map(|values| fill(slot, T::build(values)))
            })
        })
    }

    /// Reads the members that have keys of their own, and says whether it has passed over any other.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_members(reader: &mut Reader<'_>, slots: &mut R::Slots) -> Result<bool, Invalid> {
        let mut has_more = reader.open_object()?;
        let (mut expected, mut has_others) = (0, false);
        while has_more {
            match Self::next_key(reader, expected)? {
                Some(index) => {
                    R::read(index, &Self::MEMBERS[index], slots, reader)?;
                    expected = index + 1;
                }
                None => has_others = true,
            }
            has_more = reader.more_members()?;
        }
        Ok(has_others)
    }

    fn read_with_flattened(reader: &mut Reader<'_>, slots: &mut R::Slots) -> Result<(), Invalid> {
        reader.peek();
        let start = reader.mark();
        let has_others = Self::read_members(reader, slots)?;
        flatten::read(reader, start, Self::MEMBERS, has_others, &mut |index, member, reader| {
            R::read(index, member, slots, reader)
        })
    }

    fn read_params(reader: &mut Reader<'_>, slots: &mut R::Slots) -> Result<(), Invalid> {
        let kinds = T::BRACKETS.kinds();
        match reader.peek() {
            Some(b'{') if kinds.surely_has(Kinds::OBJECT) => {
                Self::read_members(reader, slots).map(drop)
            }
            Some(b'[') => positional::read(reader, Self::MEMBERS, &mut |index, member, reader| {
                R::read(index, member, slots, reader)
            }),
            _ => Err(reader.mismatch(kinds.described())),
        }
    }

    fn fill_in_defaults(slots: &mut R::Slots) -> Result<(), Invalid> {
        for (index, member) in Self::MEMBERS.iter().enumerate() {
            if let (Role::Defaulted, Some(json)) = (member.role, member.default)
                && !R::has_read(index, slots)
            {
                R::read(index, member, slots, &mut Reader::new(json, DEFAULT_DEPTH))?;
            }
        }
        Ok(())
    }

    /// Takes the next key, and gives its member's index. A member that is not ours may be passed over.
    ///
    /// A key that is spelt as we write it is never parsed. A narrow record compares the text with each
    /// of its keys, and a wide one with the key after the last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_key(reader: &mut Reader<'_>, expected: usize) -> Result<Option<usize>, Invalid> {
        let members = Self::MEMBERS;
        reader.peek();
        let found = if const { T::SORTED.is_empty() } {
            R::eat_key(members, reader)
        } else {
            members
                .get(expected)
                .is_some_and(|member| member.has_key() && reader.eat_bytes(member.key()))
                .then_some(expected)
        };
        found.map_or_else(|| look_up(reader, members, T::SORTED), |index| Ok(Some(index)))
    }

    /// Lends the fields of `record`, which must be of this variant.
    #[inline(always)]
    fn with_fields<'a, Output>(
        record: &'a T,
        work: impl FnOnce(&mut Refs<'a, R>) -> Output,
    ) -> Output {
        lend(|| record.fields().expect("each variant is given to its own layout"), work)
    }

    fn write(record: &T, writer: &mut Writer) {
        Self::with_fields(record, |fields| {
            if const { Self::TRAITS.is_whole } {
                R::value(0, fields).into_iter().for_each(|whole| whole.write_to(writer));
            } else if const { Self::TRAITS.has_flattened } {
                // A generic type's fields are known only now.
                const { flattening::all(Self::MEMBERS) };
                flatten::write(writer, Self::MEMBERS, &|index| R::value(index, fields));
            } else if const { matches!(T::BRACKETS, Brackets::Array | Brackets::ArrayOrObject) } {
                positional::write(writer, Self::MEMBERS, &|index| R::value(index, fields));
            } else {
                writer.object(|object| R::write(Self::MEMBERS, fields, object));
            }
        });
    }

    fn clone(record: &T, slot: &mut Option<T>) {
        lend(R::Slots::default, |slots| {
            Self::with_fields(record, |fields| R::clone_into(fields, slots));
            moving::<Values<R>, _>(|| {
                let values = R::finish(Self::MEMBERS, slots);
                fill(slot, T::build(values.expect("each field has been cloned")));
            });
        });
    }

    fn are_equal(record: &T, other: &T) -> bool {
        Self::with_fields(record, |fields| {
            Self::with_fields(other, |others| R::are_equal(fields, others))
        })
    }

    fn debug(record: &T, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if const { Self::TRAITS.is_wrapper } {
            let mut output = f.debug_tuple(const { T::LAYOUT.name });
            Self::with_fields(record, |fields| {
                R::value(WIDTH - 1, fields).map(|it| _ = output.field(&it))
            });
            return output.finish();
        }
        let mut output = f.debug_struct(const { T::LAYOUT.name });
        Self::with_fields(record, |fields| R::debug(Self::MEMBERS, fields, &mut output));
        output.finish()
    }
}

/// What sets a record apart from a plain object.
struct Traits {
    is_whole: bool,
    /// Whether it is a variant of the form `Name(Type)`.
    is_wrapper: bool,
    has_flattened: bool,
    has_defaults: bool,
}

impl Traits {
    const fn of(mut members: &[Member]) -> Self {
        let mut traits =
            Self { is_whole: false, is_wrapper: false, has_flattened: false, has_defaults: false };
        while let [member, rest @ ..] = members {
            traits.is_whole = matches!(member.role, Role::Whole(_));
            traits.is_wrapper = matches!(member.field.as_bytes(), b"0");
            traits.has_flattened |= matches!(member.role, Role::Flattened(_));
            traits.has_defaults |= matches!(member.role, Role::Defaulted);
            members = rest;
        }
        traits
    }
}

fn look_up(
    reader: &mut Reader<'_>,
    members: &[Member],
    sorted: &[u32],
) -> Result<Option<usize>, Invalid> {
    let start = reader.mark().at;
    let key = reader.key()?;
    let is_spelt_as_ours = reader.mark().at - start == key.len() + "\"\":".len();
    let found = if !sorted.is_empty() {
        // Names mostly differ in their first bytes, which this compares without a call.
        let order = |index: &u32| members[*index as usize].name.bytes().cmp(key.bytes());
        sorted.binary_search_by(order).ok().map(|place| sorted[place] as usize)
    } else if is_spelt_as_ours {
        // It has just been compared with every key.
        None
    } else {
        members.iter().position(|member| member.name == key && member.has_key())
    };
    if found.is_some() {
        return Ok(found);
    }
    // Whatever is flattened into this object judges the other keys itself.
    let is_open = members.iter().rev().any(|member| !member.has_key());
    let depth = reader.mark().depth - 1;
    let shared = reader.sharing.at(depth);
    if is_open || shared.is_some_and(|object| object.is_open() || object.is_anothers(&key)) {
        return reader.skip().map(|()| None).map_err(|fault| fault.under(&key));
    }
    let allowed = members.iter().filter(|member| !matches!(member.role, Role::Absent));
    Err(Invalid::unknown_key(&key, &Vec::from_iter(allowed.map(|member| member.name))))
}
