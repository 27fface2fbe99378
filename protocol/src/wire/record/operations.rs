//! Reading, writing, cloning, comparing and showing any record.

use std::fmt;
use std::marker::PhantomData;

use super::layout::{Layout, Record};
use super::row::{Refs, Row, Shapes, Values};
use crate::wire::slot::{fill, lend, moving};
use crate::wire::{Invalid, Member, Notes, Reader, Shape, Writer};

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
        shape: || const { &Shape::Object(Operations::<T, Which, R, WIDTH>::MEMBERS) },
        members,
    }
}

/// Completes the members from `next` on, and gives the index after them.
const fn give_shapes(shapes: Shapes, members: &mut [Member], mut next: usize) -> usize {
    match shapes {
        Shapes::Field { shape, is_required } => {
            (members[next].shape, members[next].required) = (shape, is_required);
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

struct Operations<T, Which, R, const WIDTH: usize>(PhantomData<(T, Which, R)>);

impl<T: Record<Which>, Which, R: Row<Parts = T::Parts>, const WIDTH: usize>
    Operations<T, Which, R, WIDTH>
{
    /// A copy, since code that points into the layout would have all its operations compiled.
    const MEMBERS: &'static [Member] = &{ *T::LAYOUT.members.first_chunk::<WIDTH>().unwrap() };

    #[inline]
    fn read(reader: &mut Reader<'_>, slot: &mut Option<T>) -> Result<(), Invalid> {
        lend(R::Slots::default, |slots| {
            let members = Self::MEMBERS;
            let mut has_more = reader.open_object()?;
            let mut expected = 0;
            while has_more {
                let index = Self::next_key(reader, expected)?;
                R::read(index, &members[index], slots, reader)?;
                expected = index + 1;
                has_more = reader.more_members()?;
            }
            moving::<Values<R>, _>(|| {
                R::finish(members, slots).map(|values| fill(slot, T::build(values)))
            })
        })
    }

    /// Takes the next key, and gives its member's index.
    ///
    /// A key that is spelt as we write it is never parsed. A narrow record compares the text with each
    /// of its keys, and a wide one with the key after the last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_key(reader: &mut Reader<'_>, expected: usize) -> Result<usize, Invalid> {
        let members = Self::MEMBERS;
        reader.peek();
        let found = if const { T::SORTED.is_empty() } {
            R::eat_key(members, reader)
        } else {
            members
                .get(expected)
                .is_some_and(|member| reader.eat_bytes(member.key()))
                .then_some(expected)
        };
        found.map_or_else(|| look_up(reader, members, T::SORTED), Ok)
    }

    /// Lends the fields of `record`, which must be of this variant.
    #[inline(always)]
    fn with_fields<'a, Output>(
        record: &'a T,
        work: impl FnOnce(&mut Refs<'a, R>) -> Output,
    ) -> Output {
        lend(|| record.fields().expect("each variant is given to its own layout"), work)
    }

    #[inline]
    fn write(record: &T, writer: &mut Writer) {
        Self::with_fields(record, |fields| {
            writer.object(|object| R::write(Self::MEMBERS, fields, object));
        });
    }

    #[inline]
    fn clone(record: &T, slot: &mut Option<T>) {
        lend(R::Slots::default, |slots| {
            Self::with_fields(record, |fields| R::clone_into(fields, slots));
            moving::<Values<R>, _>(|| {
                let values = R::finish(Self::MEMBERS, slots);
                fill(slot, T::build(values.expect("each field has been cloned")));
            });
        });
    }

    #[inline]
    fn are_equal(record: &T, other: &T) -> bool {
        Self::with_fields(record, |fields| {
            Self::with_fields(other, |others| R::are_equal(fields, others))
        })
    }

    fn debug(record: &T, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut output = f.debug_struct(const { T::LAYOUT.name });
        Self::with_fields(record, |fields| R::debug(Self::MEMBERS, fields, &mut output));
        output.finish()
    }
}

fn look_up(reader: &mut Reader<'_>, members: &[Member], sorted: &[u32]) -> Result<usize, Invalid> {
    let key = reader.key()?;
    let found = if sorted.is_empty() {
        members.iter().position(|member| member.name == key)
    } else {
        let place = sorted.binary_search_by_key(&&*key, |index| members[*index as usize].name);
        place.ok().map(|place| sorted[place] as usize)
    };
    found.ok_or_else(|| {
        Invalid::unknown_key(&key, &Vec::from_iter(members.iter().map(|member| member.name)))
    })
}
