//! What a shape says about the next value, for formats that do not say it themselves.

use crate::wire::{Member, Shape};

/// The kind of value that a shape takes, as serde's data model tells kinds apart.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Any,
    Bool,
    Integer,
    Float,
    Text,
    List { item: &'static Shape },
    Object,
    Nullable { inner: &'static Shape },
}

impl Kind {
    pub(super) fn of(shape: &'static Shape) -> Self {
        match *shape {
            Shape::Any => Self::Any,
            Shape::Bool => Self::Bool,
            Shape::Int { .. } => Self::Integer,
            Shape::Float { .. } => Self::Float,
            Shape::Text { .. } | Shape::Literal(_) | Shape::Enum(_) => Self::Text,
            Shape::List { item, .. } => Self::List { item },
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
        matches!(self, Self::Bool | Self::Integer | Self::Float | Self::Text)
            && std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}

/// Follows an object's members, and rules out a union's arms as they go by.
pub(super) struct ObjectGuide {
    arms: Vec<&'static [Member]>,
    /// The shape of a member that no arm names.
    others: &'static Shape,
}

impl ObjectGuide {
    pub(super) fn new(shape: &'static Shape) -> Self {
        let mut guide = Self { arms: Vec::new(), others: &Shape::Any };
        if let Shape::Object(members) = shape.resolved() {
            guide.arms.push(members);
        } else if let Shape::Union(arms) = shape.resolved() {
            guide.arms.extend(arms.iter().map(|arm| arm.members));
        } else if let Shape::Map { value, .. } = shape.resolved() {
            guide.others = value;
        }
        guide
    }

    /// The shape of the member `key`. Where the arms that are left disagree, it is any value.
    pub(super) fn enter(&mut self, key: &str) -> &'static Shape {
        self.arms.retain(|members| find(members, key).is_some());
        let mut shapes = self.arms.iter().filter_map(|members| Some(find(members, key)?.shape));
        let Some(first) = shapes.next() else { return self.others };
        let all_agree = shapes.all(|other| Kind::of(first).is_same_scalar(Kind::of(other)));
        if all_agree { first } else { &Shape::Any }
    }

    /// Rules out the arms in which `key` is a tag with another value than `text`.
    pub(super) fn saw_text(&mut self, key: &str, text: &str) {
        let is_other_tag =
            |member: &Member| matches!(member.shape, Shape::Literal(tag) if *tag != text);
        self.arms.retain(|members| !find(members, key).is_some_and(is_other_tag));
    }

    pub(super) fn may_lack(&self, key: &str) -> bool {
        self.arms.iter().any(|members| find(members, key).is_some_and(|member| !member.required))
    }
}

fn find(members: &'static [Member], key: &str) -> Option<&'static Member> {
    members.iter().find(|member| member.name == key)
}
