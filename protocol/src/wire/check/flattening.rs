//! What can be flattened into an object, and that no two of its parts have one key.

use super::message::fail;
use crate::wire::layer::same;
use crate::wire::shape::{Form, Keys, Member, Role, Shape};

/// Checks the member at `index`, if it is a flattened one.
#[track_caller]
pub const fn flattened(members: &[Member], index: usize) {
    let (earlier, [member @ Member { role: Role::Flattened(form), .. }, later @ ..]) =
        members.split_at(index)
    else {
        return;
    };
    if !member.required {
        fail(&[
            "a flattened field is always there; remove the `Option`, and make its own fields optional",
        ]);
    }
    if !is_object(form) {
        fail(&[
            "only an `entity!`, a union of objects or a map without bounds can be flattened, or stand beside a tag; give it a key, as in `name: Type`",
        ]);
    }
    let inner = std::slice::from_ref(member);
    if let (Some(key), _) | (_, Some(key)) =
        (shared_key(earlier, inner, true), shared_key(later, inner, false))
    {
        fail(&[
            "this type has the member \"",
            key,
            "\", and so has the object that it is flattened into; rename one",
        ]);
    }
    check_kept_members(member, [earlier, later]);
}

/// Whatever a map within `member` may hold, the parts `beside` it must take. Otherwise a value could
/// be built that does not decode.
#[track_caller]
const fn check_kept_members(member: &Member, beside: [&[Member]; 2]) {
    let (own, others) =
        (Parts::NONE.and(std::slice::from_ref(member)), Parts::NONE.and(beside[0]).and(beside[1]));
    // Of two maps, the one that is declared in the object itself is not blamed.
    if own.has_map
        && others.has_map
        && (own.has_typed_map || others.has_typed_map)
        && !member.keeps_others()
    {
        fail(&[
            "this type keeps unknown members, and so does another part of the object; make both maps a `JsonObject`, or remove one",
        ]);
    }
    if own.has_untagged_union && others.has_typed_map {
        fail(&[
            "the keys of this union's other variants would go to the object's map; make that map a `JsonObject`",
        ]);
    }
    if own.has_map && !member.keeps_others() && others.has_flattened && !others.is_open {
        fail(&[
            "this type keeps unknown members, which the other flattened types would refuse; end the object's fields with `..`",
        ]);
    }
}

/// What some members have among them, at any depth of flattening.
#[derive(Clone, Copy)]
struct Parts {
    has_map: bool,
    /// A map that does not take every member.
    has_typed_map: bool,
    has_untagged_union: bool,
    has_flattened: bool,
    /// Whether one of these very members is `..` or a map.
    is_open: bool,
}

impl Parts {
    const NONE: Self = Self {
        has_map: false,
        has_typed_map: false,
        has_untagged_union: false,
        has_flattened: false,
        is_open: false,
    };

    const fn and(mut self, mut members: &[Member]) -> Self {
        while let [member, rest @ ..] = members {
            let is_open =
                self.is_open || member.keeps_others() || matches!(member.role, Role::Others);
            if let Some(form) = member.inner_form() {
                self.has_flattened = true;
                self.has_map |= matches!(form.keys, Keys::Free);
                self.has_typed_map |=
                    matches!(form.keys, Keys::Free) && !takes_every_member(member.shape);
                self.has_untagged_union |= matches!(form.keys, Keys::Variants { arms: [first, _, ..], .. } if !matches!(first.members, [Member { shape: Shape::Literal(_), .. }, ..]));
            }
            let mut index = 0;
            while let Some(inner) = alternative(member, index) {
                self = self.and(inner);
                index += 1;
            }
            (self.is_open, members) = (is_open, rest);
        }
        self
    }
}

const fn takes_every_member(map: &Shape) -> bool {
    matches!(
        map,
        Shape::Map {
            key: Shape::Text { min: 0, max: usize::MAX, format: None, pattern: None },
            value: Shape::Any,
            ..
        }
    )
}

pub const fn all(members: &[Member]) {
    let mut index = 0;
    while index < members.len() {
        flattened(members, index);
        index += 1;
    }
}

const fn is_object(form: &Form) -> bool {
    let Keys::Variants { mut arms, .. } = form.keys else {
        return !matches!(form.keys, Keys::Unknown);
    };
    while let [arm, rest @ ..] = arms {
        if matches!(arm.whole(), Some(Member { role: Role::Whole(form), .. }) if !is_object(form)) {
            return false;
        }
        arms = rest;
    }
    true
}

/// A key of `members` that `others` have too. With `may_share_tag`, a tag that both have is none.
const fn shared_key(
    mut members: &[Member],
    others: &[Member],
    may_share_tag: bool,
) -> Option<&'static str> {
    while let [member, rest @ ..] = members {
        if member.has_key()
            && has_key(others, member.name)
            && !(may_share_tag && writes_literal(others, member))
        {
            return Some(member.name);
        }
        let mut index = 0;
        while let Some(inner) = alternative(member, index) {
            if let Some(key) = shared_key(inner, others, false) {
                return Some(key);
            }
            index += 1;
        }
        members = rest;
    }
    None
}

const fn has_key(mut members: &[Member], key: &str) -> bool {
    while let [member, rest @ ..] = members {
        if member.has_key() && same(member.name, key) {
            return true;
        }
        let mut index = 0;
        while let Some(inner) = alternative(member, index) {
            if has_key(inner, key) {
                return true;
            }
            index += 1;
        }
        members = rest;
    }
    false
}

/// The members of a flattened object, or of each variant of a flattened union in turn.
const fn alternative(member: &Member, index: usize) -> Option<&'static [Member]> {
    match member.inner_form() {
        Some(Form { keys: Keys::Members(members), .. }) if index == 0 => Some(members),
        Some(Form { keys: Keys::Variants { arms, .. }, .. }) if index < arms.len() => {
            Some(arms[index].members)
        }
        _ => None,
    }
}

/// Whether every value with `members` has the very tag that `tag` is. A variant may wrap such a type.
pub(crate) const fn writes_literal(mut members: &[Member], tag: &Member) -> bool {
    while let ([member, rest @ ..], Shape::Literal(_)) = (members, tag.shape) {
        if same(member.written, tag.written)
            || matches!(member.inner_form(), Some(Form { keys: Keys::Members(inner), .. }) if writes_literal(inner, tag))
        {
            return true;
        }
        members = rest;
    }
    false
}
