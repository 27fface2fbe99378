//! What a shape says about the next value, for formats that do not say it themselves.

use crate::wire::kinds::Kinds;
use crate::wire::merged::{Merged, alternatives};
use crate::wire::{Member, Shape};

/// The kind of value that a shape takes, as serde's data model tells kinds apart.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Any,
    Bool,
    Integer,
    /// An integer that may be too large for an `i64`.
    Unsigned,
    Float,
    Text,
    List {
        item: &'static Shape,
    },
    Object,
    Nullable {
        inner: &'static Shape,
    },
}

impl Kind {
    pub(super) fn of(shape: &'static Shape) -> Self {
        match *shape {
            Shape::Any | Shape::Null | Shape::Constant(_) | Shape::Positional { .. } => Self::Any,
            Shape::Bool => Self::Bool,
            Shape::Int { max, .. } if max > i64::MAX.into() => Self::Unsigned,
            Shape::Int { .. } | Shape::Enum { are_integers: true, .. } => Self::Integer,
            Shape::Float => Self::Float,
            Shape::Text { .. } | Shape::Bytes | Shape::Literal(_) | Shape::Enum { .. } => {
                Self::Text
            }
            Shape::Bounded(base, _) | Shape::Except(base, _) => Self::of(base),
            Shape::List { item, .. } => Self::List { item },
            Shape::Tuple(_) => Self::List { item: &Shape::Any },
            Shape::Union(arms) if arms.iter().any(|arm| arm.kinds() != Kinds::OBJECT) => Self::Any,
            Shape::Map { .. } | Shape::Object(_) | Shape::Union(_) => Self::Object,
            Shape::Nullable(inner) => Self::Nullable { inner },
            Shape::Named(ref named) => Self::of(named.body()),
        }
    }

    /// The shape of each item, should the value be an array.
    pub(super) fn item(self) -> &'static Shape {
        if let Self::List { item } = self { item } else { &Shape::Any }
    }

    fn is_same_scalar(self, other: Self) -> bool {
        matches!(self, Self::Bool | Self::Integer | Self::Unsigned | Self::Float | Self::Text)
            && std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}

/// Follows an object's members, and rules out a union's arms as they go by.
pub(super) struct ObjectGuide {
    arms: Vec<Merged>,
}

impl ObjectGuide {
    pub(super) fn new(shape: &'static Shape) -> Self {
        Self { arms: alternatives(shape) }
    }

    /// The shape of the member `key`. Where the arms that are left disagree, it is any value.
    pub(super) fn enter(&mut self, key: &str) -> &'static Shape {
        self.arms.retain(|arm| arm.is_open || find(arm, key).is_some());
        let declared =
            Vec::from_iter(self.arms.iter().filter_map(|arm| Some(find(arm, key)?.shape)));
        let kept = self
            .arms
            .iter()
            .filter_map(|arm| Some(arm.kept?.value))
            .filter(|_| declared.is_empty());
        let mut shapes = declared.iter().copied().chain(kept);
        let Some(first) = shapes.next() else { return &Shape::Any };
        let all_agree = shapes.all(|other| Kind::of(first).is_same_scalar(Kind::of(other)));
        if all_agree { first } else { &Shape::Any }
    }

    /// Rules out the arms in which `key` is a tag with another value than `text`.
    pub(super) fn saw_text(&mut self, key: &str, text: &str) {
        let is_other_tag =
            |member: &Member| matches!(member.shape, Shape::Literal(tag) if *tag != text);
        self.arms.retain(|arm| !find(arm, key).is_some_and(is_other_tag));
    }

    pub(super) fn may_lack(&self, key: &str) -> bool {
        self.arms.iter().any(|arm| find(arm, key).is_some_and(|member| !member.required))
    }
}

fn find(arm: &Merged, key: &str) -> Option<&'static Member> {
    arm.members.iter().copied().find(|member| member.name == key)
}
