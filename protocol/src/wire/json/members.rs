//! Reading closed objects.
//!
//! A reader offers its keys in declared order, each as one literal such as `"taskId":`, and
//! repeats that until the object ends. An object in the usual order takes one round, and no key in the
//! usual spelling is ever parsed. Any other is looked up after a round that has read nothing.

use super::Reader;
use crate::wire::Invalid;

/// The progress through one object.
#[derive(Debug)]
pub struct Members {
    /// One of the constants below, or the index of the member whose value is next.
    next: usize,
    /// Whether a member has been read in this round.
    has_advanced: bool,
}

const AT_KEY: usize = usize::MAX;
const ENDED: usize = usize::MAX - 1;

impl Members {
    /// Enters the object.
    #[inline(always)]
    pub fn open(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        Ok(Self { next: if reader.open_object()? { AT_KEY } else { ENDED }, has_advanced: false })
    }

    /// Whether the value of the member with this index and this `"key":` is next.
    #[inline(always)]
    pub fn at(&self, reader: &mut Reader<'_>, index: usize, literal: &str) -> bool {
        if self.next == AT_KEY { reader.eat(literal) } else { self.next == index }
    }

    /// Reads a member's value into `slot`.
    #[inline(always)]
    pub(crate) fn fill<'a, T>(
        &mut self,
        reader: &mut Reader<'a>,
        slot: &mut Option<T>,
        key: &str,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T, Invalid>,
    ) -> Result<(), Invalid> {
        if slot.is_some() {
            return Err(Invalid::duplicate(key));
        }
        match read(reader) {
            // The slot is empty, and forgetting that spares a call to its destructor.
            Ok(value) => std::mem::forget(slot.replace(value)),
            Err(fault) => return Err(fault.under(key)),
        }
        self.next = if reader.more_members()? { AT_KEY } else { ENDED };
        self.has_advanced = true;
        Ok(())
    }

    /// Reads a member whose value must be the string `value`, which is `json` in JSON.
    #[inline(always)]
    pub fn literal(
        &mut self,
        reader: &mut Reader<'_>,
        seen: &mut Option<()>,
        key: &str,
        (value, json): (&str, &str),
    ) -> Result<(), Invalid> {
        self.fill(reader, seen, key, |reader| {
            if reader.eat(json) { Ok(()) } else { choice(reader, &[value]).map(drop) }
        })
    }

    /// Ends a round, and tells whether the object has ended too.
    #[inline(always)]
    pub fn ended(&mut self, reader: &mut Reader<'_>, keys: &[&str]) -> Result<bool, Invalid> {
        if self.next == ENDED {
            return Ok(true);
        }
        if !std::mem::take(&mut self.has_advanced) {
            self.next = look_up(reader, keys)?;
        }
        Ok(false)
    }
}

fn look_up(reader: &mut Reader<'_>, keys: &[&str]) -> Result<usize, Invalid> {
    let key = reader.key()?;
    keys.iter().position(|known| *known == key).ok_or_else(|| Invalid::unknown_key(&key, keys))
}

/// Reads a string, and gives its index among `values`.
pub fn choice(reader: &mut Reader<'_>, values: &[&str]) -> Result<usize, Invalid> {
    if reader.peek() != Some(b'"') {
        return Err(reader.mismatch(crate::wire::invalid::one_of(values)));
    }
    choice_index(&reader.string()?, values)
}

/// The index of `text` among `values`.
pub fn choice_index(text: &str, values: &[&str]) -> Result<usize, Invalid> {
    let unknown = || Invalid::of_string(crate::wire::invalid::one_of(values), text);
    values.iter().position(|value| *value == text).ok_or_else(unknown)
}

/// The value of a required member.
#[inline(always)]
pub fn required<T>(slot: Option<T>, key: &str) -> Result<T, Invalid> {
    slot.ok_or_else(|| Invalid::missing(key))
}
