//! Enums of records. The decoder looks ahead to choose the variant and then rewinds, so nothing is
//! buffered.

use std::any::TypeId;
use std::fmt;

use super::layout::{Layout, object_shape};
use super::trial;
use crate::wire::invalid::one_of;
use crate::wire::json::members::choice;
use crate::wire::kinds::Kinds;
use crate::wire::named::About;
use crate::wire::shape::{Form, Keys};
use crate::wire::{Arm, Invalid, Member, Notes, Reader, Shape, Wire, Writer};

/// The type of a `tagged!` or a `union!`. `Which` stands for its declaration, as it does for a struct.
pub trait Union<Which>: Wire {
    const VARIANTS: &'static [&'static Layout<Self>];
    /// [`arms`] of the variants.
    const ARMS: &'static [Arm];
    const TELLING: Telling;

    /// The index of this value's variant.
    fn variant(&self) -> usize;
}

/// How the decoder tells the variants apart.
#[derive(Debug, Clone, Copy)]
pub enum Telling {
    /// The first member of each is the tag. A last variant may take every other tag.
    ByTag {
        /// Whether each variant has exactly the keys that it lists.
        are_closed: bool,
    },
    /// They are closed objects, and of any two one requires a key that the other lacks.
    ByKeys,
    /// The first that fits is taken.
    ByTrial,
}

#[inline]
pub fn write<T: Union<Which>, Which>(value: &T, writer: &mut Writer) {
    let depth = writer.depth();
    if let Some(object) = writer.sharing.at(depth) {
        object.choose(TypeId::of::<T>(), value.variant());
    }
    (T::VARIANTS[value.variant()].write)(value, writer);
}

#[inline]
pub fn clone<T: Union<Which>, Which>(value: &T, slot: &mut Option<T>) {
    (T::VARIANTS[value.variant()].clone)(value, slot);
}

#[inline]
pub fn are_equal<T: Union<Which>, Which>(value: &T, other: &T) -> bool {
    value.variant() == other.variant() && (T::VARIANTS[value.variant()].are_equal)(value, other)
}

#[inline]
pub fn debug<T: Union<Which>, Which>(value: &T, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    (T::VARIANTS[value.variant()].debug)(value, f)
}

/// The shape of a union, whose generic arguments have the shapes `arguments`.
pub const fn shape<T: Union<Which>, Which: 'static>(
    about: About,
    arguments: &'static [&'static Shape],
) -> Shape {
    let kinds = if matches!(T::TELLING, Telling::ByTrial) { Kinds::UNKNOWN } else { Kinds::OBJECT };
    object_shape::<T, Which>(about, kinds, arguments, || const { &Shape::Union(T::ARMS) })
}

pub const fn form<T: Union<Which>, Which>() -> Form {
    let (mut kinds, mut arms) = (Kinds::NONE, T::ARMS);
    while let [arm, rest @ ..] = arms {
        (kinds, arms) = (kinds.or(arm.kinds()), rest);
    }
    Form { kinds, keys: Keys::Variants { union: TypeId::of::<T>, arms: T::ARMS } }
}

pub const fn arms<T, const COUNT: usize>(variants: &[&'static Layout<T>]) -> [Arm; COUNT] {
    let mut arms = [Arm { members: &[], name: "", notes: Notes::NONE }; COUNT];
    let mut index = 0;
    while index < COUNT {
        let variant = variants[index];
        arms[index] = Arm { members: &variant.members, name: variant.name, notes: variant.notes };
        index += 1;
    }
    arms
}

#[inline]
pub fn read<T: Union<Which>, Which>(
    reader: &mut Reader<'_>,
    slot: &mut Option<T>,
) -> Result<(), Invalid> {
    let depth = reader.mark().depth;
    let is_flattened = reader.sharing.at(depth).is_some();
    match T::TELLING {
        Telling::ByTag { are_closed } => {
            read_by_tag::<T, Which>(reader, slot, are_closed && !is_flattened)?;
        }
        Telling::ByKeys if !is_flattened => {
            (T::VARIANTS[find_by_keys(reader, T::ARMS)?].read)(reader, slot)?;
        }
        Telling::ByKeys | Telling::ByTrial => {
            trial::read(reader, TypeId::of::<T>(), T::ARMS, &mut |index, reader| {
                (T::VARIANTS[index].read)(reader, slot)
            })?;
        }
    }
    if is_flattened && let (Some(object), Some(value)) = (reader.sharing.at(depth), slot) {
        object.choose(TypeId::of::<T>(), value.variant());
    }
    Ok(())
}

/// With `keys_tell`, a key that only one variant has is a sign of that variant.
#[inline(always)]
fn read_by_tag<T: Union<Which>, Which>(
    reader: &mut Reader<'_>,
    slot: &mut Option<T>,
    keys_tell: bool,
) -> Result<(), Invalid> {
    let arms = T::ARMS;
    reader.peek();
    let start = reader.mark();
    let Some(guess) = guess_by_opening(reader.rest(), arms, keys_tell) else {
        return (T::VARIANTS[find_by_tag(reader, arms)?].read)(reader, slot);
    };
    (T::VARIANTS[guess].read)(reader, slot).or_else(|fault| {
        // No other arm can be valid, but the error should speak of the arm that the tag names.
        reader.rewind(start);
        match find_by_tag(reader, arms)? {
            named if named == guess => Err(fault),
            named => (T::VARIANTS[named].read)(reader, slot),
        }
    })
}

/// The only arm that can begin as `text` does: with its tag, or with a key that no other arm has.
#[inline(always)]
fn guess_by_opening(text: &[u8], arms: &[Arm], keys_tell: bool) -> Option<usize> {
    let text = text.strip_prefix(b"{")?;
    let tag = arms.first()?.members[0].key();
    if begins_with(text, tag) {
        let value = &text[tag.len()..];
        return arms.iter().position(|arm| begins_with(value, arm.members[0].written_value()));
    }
    let has_key = |arm: &Arm| arm.members[1..].iter().any(|member| begins_with(text, member.key()));
    let first = arms.iter().position(has_key).filter(|_| keys_tell)?;
    (!arms[first + 1..].iter().any(has_key)).then_some(first)
}

/// Whether `text` begins with the string `quoted`. Its first letter mostly decides that, without a call.
#[inline(always)]
fn begins_with(text: &[u8], quoted: &[u8]) -> bool {
    quoted.get(1).is_none_or(|letter| text.get(1) == Some(letter)) && text.starts_with(quoted)
}

fn find_by_tag(reader: &mut Reader<'_>, arms: &[Arm]) -> Result<usize, Invalid> {
    let takes_any_tag = |arm: &Arm| !matches!(arm.members[0].shape, Shape::Literal(_));
    let fallback = arms.last().is_some_and(takes_any_tag).then(|| arms.len() - 1);
    let tags = arms[..fallback.unwrap_or(arms.len())].iter().map(|arm| arm.members[0].literal());
    let tag = arms.first().map_or("", |arm| arm.members[0].name);
    let start = reader.mark();
    let mut has_more = reader.open_object()?;
    while has_more {
        let key = reader.key()?;
        if key == tag {
            let value = reader.mark();
            let named =
                reader.string().ok().and_then(|name| tags.clone().position(|it| it == name));
            let arm = named.or(fallback).map(Ok).unwrap_or_else(|| {
                reader.rewind(value);
                choice(reader, &Vec::from_iter(tags)).map_err(|fault| fault.under(tag))
            });
            reader.rewind(start);
            return arm;
        }
        reader.skip().map_err(|fault| fault.under(&key))?;
        has_more = reader.more_members()?;
    }
    Err(Invalid::missing(tag))
}

/// The index of the only arm that the object's keys can belong to.
fn find_by_keys(reader: &mut Reader<'_>, arms: &[Arm]) -> Result<usize, Invalid> {
    let start = reader.mark();
    let mut candidates = Vec::from_iter(0..arms.len());
    let mut seen = Vec::new();
    let mut has_more = reader.open_object()?;
    while has_more {
        let key = reader.key()?;
        let fits = |arm: &usize| arms[*arm].members.iter().any(|member| member.name == key);
        if !candidates.iter().any(fits) {
            return Err(Invalid::unknown_key(&key, &distinct_keys(arms, &candidates, |_| true)));
        }
        candidates.retain(fits);
        if candidates.len() == 1 {
            break;
        }
        if seen.contains(&key) {
            return Err(Invalid::duplicate(&key));
        }
        reader.skip().map_err(|fault| fault.under(&key))?;
        seen.push(key);
        has_more = reader.more_members()?;
    }
    reader.rewind(start);

    let is_missing =
        |member: &Member| member.required && !seen.iter().any(|key| key == member.name);
    let is_complete = |arm: &&usize| !arms[**arm].members.iter().any(is_missing);
    match (candidates.as_slice(), candidates.iter().find(is_complete)) {
        ([arm], _) | (_, Some(arm)) => Ok(*arm),
        _ => {
            let missing = distinct_keys(arms, &candidates, is_missing);
            Err(Invalid::new(format!("a further member, {}", one_of(&missing)), "none of them"))
        }
    }
}

/// The keys of those members of the `chosen` arms that are `wanted`, in order and each once.
fn distinct_keys(
    arms: &[Arm],
    chosen: &[usize],
    wanted: impl Fn(&Member) -> bool,
) -> Vec<&'static str> {
    let mut keys = Vec::new();
    for member in chosen.iter().flat_map(|arm| arms[*arm].members) {
        if wanted(member) && !keys.contains(&member.name) {
            keys.push(member.name);
        }
    }
    keys
}
