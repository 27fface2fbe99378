//! Finds the first variant of a `union!` that fits, in bounded time.
//!
//! The value's first byte rules most variants out, and an object's keys rule out more. Only if several
//! are left are they tried in turn.

use std::any::TypeId;
use std::borrow::Cow;
use std::cmp::Reverse;

use smallvec::SmallVec;

use crate::wire::invalid::Cause;
use crate::wire::json::trials::Trial;
use crate::wire::kinds::Kinds;
use crate::wire::shape::Keys;
use crate::wire::{Arm, Invalid, Member, Reader, Shape};

/// Variants that do not fit may read so many times the text's length, and so many bytes more.
const WASTE_PER_BYTE: usize = 32;
const WASTE_ALLOWANCE: usize = 4 << 20;

/// So many outcomes are remembered.
const MOST_OUTCOMES: usize = 1 << 20;

/// Reads the variant of an index.
type ReadArm<'a> = dyn FnMut(usize, &mut Reader<'_>) -> Result<(), Invalid> + 'a;

pub(super) fn read(
    reader: &mut Reader<'_>,
    union: TypeId,
    arms: &[Arm],
    read_arm: &mut ReadArm<'_>,
) -> Result<(), Invalid> {
    reader.check_stack()?;
    let kind = reader.peek().map_or(Kinds::NONE, Kinds::starting_with);
    let mut of_that_kind = (0..arms.len()).filter(|index| arms[*index].kinds().may_have(kind));
    let only = match (of_that_kind.next(), of_that_kind.clone().next()) {
        (None, _) => return Err(wrong_kind(reader, arms)),
        (Some(only), None) => only,
        (Some(first), Some(_)) => {
            match &survey(reader, arms, [first].into_iter().chain(of_that_kind).collect())?[..] {
                [only] => *only,
                several => return try_in_turn(reader, union, arms, several, read_arm),
            }
        }
    };
    read_arm(only, reader).map_err(|fault| fault.of_closest(arms[only].name))
}

#[cold]
fn wrong_kind(reader: &mut Reader<'_>, arms: &[Arm]) -> Invalid {
    reader.mismatch(arms.iter().fold(Kinds::NONE, |kinds, arm| kinds.or(arm.kinds())).described())
}

/// How an object's keys suit one variant. Less is better, in the order of the fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Misfit {
    other_literals: usize,
    missing_keys: usize,
    known_keys: Reverse<usize>,
}

/// The indices of some variants. Few unions have more of one kind.
type Candidates = SmallVec<[usize; 8]>;

/// A key of the object that is surveyed, and its value if that is a string.
struct Seen<'a> {
    key: Cow<'a, str>,
    text: Option<Cow<'a, str>>,
}

/// Those of `candidates` that the next object's keys leave open, or else the one that comes closest.
// It is not inlined, so that its room on the stack is free again before a variant is read.
#[inline(never)]
fn survey(
    reader: &mut Reader<'_>,
    arms: &[Arm],
    candidates: Candidates,
) -> Result<Candidates, Invalid> {
    if reader.peek() != Some(b'{') {
        return Ok(candidates);
    }
    let (start, mut seen) = (reader.mark(), SmallVec::<[Seen<'_>; 24]>::new());
    let mut has_more = reader.open_object()?;
    while has_more {
        let key = reader.key()?;
        let text = if reader.peek() == Some(b'"') {
            Some(reader.string()?)
        } else {
            reader.skip().map(|()| None)?
        };
        // Once there are many, only a key that some variant has is worth its room.
        let is_known =
            |index: &usize| !all_certain_members(arms[*index].members, &mut |it| it.name != key);
        if seen.len() < seen.inline_size()
            || candidates.iter().any(is_known) && seen.iter().all(|it| it.key != key)
        {
            seen.push(Seen { key, text });
        }
        has_more = reader.more_members()?;
    }
    reader.rewind(start);

    let find = |member: &Member| seen.iter().find(|it| it.key == member.name);
    let has_other_literal = |member: &Member, found: &Seen<'_>| matches!(*member.shape, Shape::Literal(it) if found.text.as_deref() != Some(it));
    let may_fit = |index: &usize| {
        all_certain_members(arms[*index].members, &mut |member| {
            let matters = member.required || matches!(member.shape, Shape::Literal(_));
            !matters || find(member).map_or(!member.required, |it| !has_other_literal(member, it))
        })
    };
    let misfit = |index: &usize| {
        let mut misfit = Misfit { other_literals: 0, missing_keys: 0, known_keys: Reverse(0) };
        all_certain_members(arms[*index].members, &mut |member| {
            let found = find(member);
            misfit.other_literals +=
                usize::from(found.is_some_and(|it| has_other_literal(member, it)));
            misfit.missing_keys += usize::from(member.required && found.is_none());
            misfit.known_keys.0 += usize::from(found.is_some());
            true
        });
        misfit
    };
    let mut open = Candidates::from_iter(candidates.iter().copied().filter(may_fit));
    if open.is_empty() {
        open.extend(candidates.into_iter().min_by_key(misfit));
    }
    Ok(open)
}

/// Whether `holds` for each member with a key that every value of a variant has, or may have.
fn all_certain_members(members: &[Member], holds: &mut impl FnMut(&Member) -> bool) -> bool {
    members.iter().all(|member| match member.inner_form().map(|form| form.keys) {
        None if member.has_key() => holds(member),
        Some(Keys::Members(inner)) => all_certain_members(inner, holds),
        None | Some(Keys::Unknown | Keys::Free | Keys::Variants { .. }) => true,
    })
}

fn try_in_turn(
    reader: &mut Reader<'_>,
    union: TypeId,
    arms: &[Arm],
    candidates: &[usize],
    read_arm: &mut ReadArm<'_>,
) -> Result<(), Invalid> {
    let start = reader.mark();
    let surroundings = reader.sharing.at(start.depth).map(|object| object.surroundings());
    let key = Trial { union, offset: start.at, surroundings };
    let trials = reader.trials();
    trials.begun += 1;
    if let Some(known) = trials.outcomes.get(&key) {
        return read_arm(known.clone()?, reader);
    }
    trials.open += 1;
    let begun = trials.begun;
    let outcome = first_that_fits(reader, arms, candidates, read_arm);
    let trials = reader.trials();
    trials.open -= 1;
    if trials.open == 0 && !trials.outcomes.is_empty() {
        trials.outcomes = Default::default();
    } else if trials.open > 0 && trials.begun > begun && trials.outcomes.len() < MOST_OUTCOMES {
        trials.outcomes.insert(key, outcome.clone());
    }
    outcome.map(drop)
}

fn first_that_fits(
    reader: &mut Reader<'_>,
    arms: &[Arm],
    candidates: &[usize],
    read_arm: &mut ReadArm<'_>,
) -> Result<usize, Invalid> {
    let (start, memory) = (reader.mark(), reader.memory());
    let shared = reader.sharing.at(start.depth).cloned().map(Box::new);
    let mut closest: Option<((usize, bool, usize), Invalid)> = None;
    for &index in candidates {
        let fault = match read_arm(index, reader) {
            Ok(()) => return Ok(index),
            Err(fault) if fault.ends_all_reading() => return Err(fault),
            Err(fault) => fault,
        };
        let bytes = reader.mark().at.saturating_sub(start.at);
        waste(reader, bytes)?;
        // A variant that lacks a member reads to the object's end, and is still the less likely one.
        let has_its_members = fault.cause() != Cause::Missing;
        let progress = (fault.path().matches('/').count(), has_its_members, bytes);
        if closest.as_ref().is_none_or(|(best, _)| progress > *best) {
            closest = Some((progress, fault.of_closest(arms[index].name)));
        }
        reader.start_over(start, memory);
        if let (Some(now), Some(before)) = (reader.sharing.at(start.depth), &shared) {
            now.clone_from(before);
        }
    }
    Err(closest.map_or_else(|| wrong_kind(reader, arms), |(_, fault)| fault))
}

fn waste(reader: &mut Reader<'_>, bytes: usize) -> Result<(), Invalid> {
    let most = WASTE_ALLOWANCE.saturating_add(reader.length().saturating_mul(WASTE_PER_BYTE));
    let wasted = &mut reader.trials().wasted_bytes;
    *wasted += bytes;
    if *wasted <= most {
        return Ok(());
    }
    let expected = format!(
        "unions whose variants can be told apart within {WASTE_PER_BYTE} readings of the text"
    );
    Err(Invalid::new(expected, "ones that take more").caused_by(Cause::Limit))
}
