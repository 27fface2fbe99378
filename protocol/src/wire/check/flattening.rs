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
