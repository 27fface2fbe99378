//! The plain objects that a declaration comes to, once all that is flattened into it is written out.

use super::shape::{Member, Role, Shape};

/// One object with nothing flattened into it.
#[derive(Clone, Default)]
pub(super) struct Merged {
    /// Each has a key.
    pub(super) members: Vec<&'static Member>,
    /// Whether it takes members that it does not declare.
    pub(super) is_open: bool,
    pub(super) kept: Option<Kept>,
}

/// The shapes of the undeclared members that a map keeps.
#[derive(Clone, Copy)]
pub(super) struct Kept {
    pub(super) key: &'static Shape,
    pub(super) value: &'static Shape,
}

/// The objects that a value of `shape` can be. A union has several.
pub(super) fn alternatives(shape: &'static Shape) -> Vec<Merged> {
    if let Shape::Object(members) | Shape::Positional { members, .. } = shape.resolved() {
        merge(members)
    } else if let Shape::Union(arms) = shape.resolved() {
        arms.iter().flat_map(|arm| merge(arm.members)).collect()
    } else if let Shape::Map { key, value, .. } = shape.resolved() {
        vec![Merged { members: Vec::new(), is_open: true, kept: Some(Kept { key, value }) }]
    } else {
        Vec::new()
    }
}

/// An object is open if it says so itself, or if all that is flattened into it is open.
pub(super) fn merge(members: &'static [Member]) -> Vec<Merged> {
    let is_inner = |member: &Member| member.inner_form().is_some();
    let mut merged = vec![Merged { is_open: members.iter().any(is_inner), ..Merged::default() }];
    // The maps come last, since they keep only what no inner object has kept.
    for member in members
        .iter()
        .filter(|it| !it.keeps_others())
        .chain(members.iter().filter(|it| it.keeps_others()))
    {
        if is_inner(member) {
            let inner = alternatives(member.shape);
            merged = merged
                .iter()
                .flat_map(|outer| inner.iter().map(|inner| outer.with(inner)))
                .collect();
        } else if member.has_key() {
            merged.iter_mut().for_each(|object| object.members.push(member));
        }
    }
    let says_so =
        members.iter().any(|member| matches!(member.role, Role::Others) || member.keeps_others());
    merged.iter_mut().for_each(|object| object.is_open |= says_so);
    merged
}

impl Merged {
    fn with(&self, inner: &Self) -> Self {
        // A variant's tag may also be a literal of the type that the variant wraps.
        let added =
            inner.members.iter().filter(|it| self.members.iter().all(|own| own.name != it.name));
        Self {
            members: self.members.iter().chain(added).copied().collect(),
            is_open: self.is_open && inner.is_open,
            kept: self.kept.or(inner.kept),
        }
    }
}
