//! Choosing a union's arm: look ahead, then rewind. Nothing is buffered.

use super::Reader;
use super::members::choice;
use crate::wire::Invalid;
use crate::wire::invalid::one_of;

/// What tells one arm of a tagged union from the others.
#[derive(Debug)]
pub struct TaggedArm {
    /// The tag's value.
    pub tag: &'static str,
    /// How the arm begins when its tag comes first: `{"type":"text"`.
    pub opening: &'static str,
    /// How it may begin otherwise: `{"text":`, for each key that no other arm has.
    pub hints: &'static [&'static str],
}

/// What tells one arm of an untagged union from the others.
#[derive(Debug)]
pub struct KeyedArm {
    /// All its keys.
    pub keys: &'static [&'static str],
    /// Those that must be present.
    pub required: &'static [&'static str],
}

/// Reads a tagged union. `read_arm` reads the whole object as the arm with the given index.
#[inline(always)]
pub fn read_tagged<T>(
    reader: &mut Reader<'_>,
    tag: &str,
    arms: &[TaggedArm],
    read_arm: impl Fn(&mut Reader<'_>, usize) -> Result<T, Invalid>,
) -> Result<T, Invalid> {
    reader.peek();
    let (start, rest) = (reader.mark(), reader.rest());
    let begins = |literal: &&str| rest.starts_with(literal.as_bytes());
    let (arm, guessed) = match arms.iter().position(|arm| begins(&arm.opening)) {
        Some(arm) => (arm, false),
        None => match arms.iter().position(|arm| arm.hints.iter().any(begins)) {
            Some(arm) => (arm, true),
            None => (find_tag(reader, tag, arms)?, false),
        },
    };
    match read_arm(reader, arm) {
        // No other arm can be valid, but the error should speak of the arm that the tag names.
        Err(fault) if guessed => {
            reader.rewind(start);
            match find_tag(reader, tag, arms)? {
                named if named == arm => Err(fault),
                named => read_again(reader, named, &read_arm),
            }
        }
        result => result,
    }
}

/// Reads the arm of the given index.
type ReadArm<'f, T> = &'f dyn Fn(&mut Reader<'_>, usize) -> Result<T, Invalid>;

#[cold]
fn read_again<T>(reader: &mut Reader<'_>, arm: usize, read: ReadArm<'_, T>) -> Result<T, Invalid> {
    read(reader, arm)
}

fn find_tag(reader: &mut Reader<'_>, tag: &str, arms: &[TaggedArm]) -> Result<usize, Invalid> {
    let start = reader.mark();
    let mut more = reader.open_object()?;
    while more {
        let key = reader.key()?;
        if key == tag {
            let value = reader.mark();
            let named =
                reader.string().ok().and_then(|name| arms.iter().position(|arm| arm.tag == name));
            let arm = named.map(Ok).unwrap_or_else(|| {
                reader.rewind(value);
                let tags: Vec<_> = arms.iter().map(|arm| arm.tag).collect();
                choice(reader, &tags).map_err(|fault| fault.under(tag))
            });
            reader.rewind(start);
            return arm;
        }
        reader.skip().map_err(|fault| fault.under(&key))?;
        more = reader.more_members()?;
    }
    Err(Invalid::missing(tag))
}

/// The index of the only arm that the object's keys can belong to.
pub fn find_keyed_arm(reader: &mut Reader<'_>, arms: &[KeyedArm]) -> Result<usize, Invalid> {
    let start = reader.mark();
    let mut candidates: Vec<usize> = (0..arms.len()).collect();
    let mut seen = Vec::new();
    let mut more = reader.open_object()?;
    while more {
        let key = reader.key()?;
        let fits = |arm: &usize| arms[*arm].keys.contains(&&*key);
        if !candidates.iter().any(fits) {
            return Err(Invalid::unknown_key(&key, &gather(&candidates, |arm| arms[arm].keys)));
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
        more = reader.more_members()?;
    }
    reader.rewind(start);

    let lacks = |key: &&str| !seen.iter().any(|seen| seen == key);
    let complete = |arm: &&usize| !arms[**arm].required.iter().any(lacks);
    match (candidates.as_slice(), candidates.iter().find(complete)) {
        ([arm], _) | (_, Some(arm)) => Ok(*arm),
        _ => {
            let mut missing = gather(&candidates, |arm| arms[arm].required);
            missing.retain(lacks);
            Err(Invalid::new(format!("a further member, {}", one_of(&missing)), "none of them"))
        }
    }
}

/// The distinct keys of some arms, in order.
fn gather(arms: &[usize], keys: impl Fn(usize) -> &'static [&'static str]) -> Vec<&'static str> {
    let mut all = Vec::new();
    for key in arms.iter().flat_map(|&arm| keys(arm)) {
        if !all.contains(key) {
            all.push(*key);
        }
    }
    all
}
