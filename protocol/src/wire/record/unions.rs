//! Enums of records. The decoder looks ahead to choose the variant and then rewinds, so nothing is
//! buffered.

use std::fmt;

use super::layout::{Layout, object_shape};
use crate::wire::invalid::one_of;
use crate::wire::json::members::choice;
use crate::wire::named::About;
use crate::wire::{Arm, Invalid, Member, Notes, Reader, Shape, Wire, Writer};

/// The type of a `tagged!` or a `union!`. `Which` stands for its declaration, as it does for a struct.
pub trait Union<Which>: Wire {
    const VARIANTS: &'static [&'static Layout<Self>];
    /// [`arms`] of the variants.
    const ARMS: &'static [Arm];
    /// Whether the first member of each variant is the tag. If not, their keys tell them apart.
    const IS_TAGGED: bool;

    /// The index of this value's variant.
    fn variant(&self) -> usize;
}

#[inline]
pub fn write<T: Union<Which>, Which>(value: &T, writer: &mut Writer) {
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
    object_shape::<T, Which>(about, arguments, || const { &Shape::Union(T::ARMS) })
}

pub const fn arms<T, const COUNT: usize>(variants: &[&'static Layout<T>]) -> [Arm; COUNT] {
    let mut arms = [Arm { members: &[], notes: Notes::NONE }; COUNT];
    let mut index = 0;
    while index < COUNT {
        arms[index] = Arm { members: &variants[index].members, notes: variants[index].notes };
        index += 1;
    }
    arms
}

#[inline]
pub fn read<T: Union<Which>, Which>(
    reader: &mut Reader<'_>,
    slot: &mut Option<T>,
) -> Result<(), Invalid> {
    let arms = T::ARMS;
    if !T::IS_TAGGED {
        return (T::VARIANTS[find_by_keys(reader, arms)?].read)(reader, slot);
    }
    reader.peek();
    let start = reader.mark();
    let Some(guess) = guess_by_opening(reader.rest(), arms) else {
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
fn guess_by_opening(text: &[u8], arms: &[Arm]) -> Option<usize> {
    let text = text.strip_prefix(b"{")?;
    if let Some(value) = text.strip_prefix(arms.first()?.members[0].key()) {
        return arms.iter().position(|arm| value.starts_with(arm.members[0].written_value()));
    }
    let has_key = |arm: &Arm| arm.members[1..].iter().any(|member| text.starts_with(member.key()));
    let first = arms.iter().position(has_key)?;
    (!arms[first + 1..].iter().any(has_key)).then_some(first)
}

fn find_by_tag(reader: &mut Reader<'_>, arms: &[Arm]) -> Result<usize, Invalid> {
    let tags = arms.iter().map(|arm| arm.members[0].literal());
    let tag = arms.first().map_or("", |arm| arm.members[0].name);
    let start = reader.mark();
    let mut has_more = reader.open_object()?;
    while has_more {
        let key = reader.key()?;
        if key == tag {
            let value = reader.mark();
            let named =
                reader.string().ok().and_then(|name| tags.clone().position(|it| it == name));
            let arm = named.map(Ok).unwrap_or_else(|| {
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
