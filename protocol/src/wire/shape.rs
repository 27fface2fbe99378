//! The one description of a wire type, as data.

use std::any::TypeId;
use std::collections::HashSet;

use schemars::{Schema, SchemaGenerator};

use super::layer::LayerInfo;

/// What a type looks like on the wire. Schemas and generators are derived from it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Shape {
    /// Any JSON value.
    Any,
    /// `true` or `false`.
    Bool,
    /// A number with no fractional part.
    #[non_exhaustive]
    Int {
        /// The least value.
        min: i64,
        /// The greatest value.
        max: i64,
    },
    /// A finite number.
    #[non_exhaustive]
    Float {
        /// The least value, if there is one.
        min: Option<f64>,
        /// The greatest value, if there is one.
        max: Option<f64>,
    },
    /// A string.
    #[non_exhaustive]
    Text {
        /// The least number of code points.
        min: usize,
        /// The greatest number of code points; `usize::MAX` if there is no bound.
        max: usize,
        /// The grammar that it follows.
        format: Option<Format>,
        /// A regular expression that it matches.
        pattern: Option<&'static str>,
    },
    /// Exactly this string.
    Literal(&'static str),
    /// One of these strings.
    Enum(&'static [Choice]),
    /// An array.
    #[non_exhaustive]
    List {
        /// The shape of each item.
        item: &'static Shape,
        /// The least number of items.
        min: usize,
        /// The greatest number of items; `usize::MAX` if there is no bound.
        max: usize,
    },
    /// An object with free keys.
    #[non_exhaustive]
    Map {
        /// The shape of each key, which is a string.
        key: &'static Shape,
        /// The shape of each value.
        value: &'static Shape,
    },
    /// `null`, or a value of this shape.
    Nullable(&'static Shape),
    /// An object with these members and no others.
    Object(&'static [Member]),
    /// Exactly one of these objects. A tag is a [`Shape::Literal`] member of each arm.
    Union(&'static [Arm]),
    /// A declared type.
    Named(Named),
}

/// The grammar of a string.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// See [`Uuid`](super::Uuid).
    Uuid,
    /// See [`DateTime`](super::DateTime).
    DateTime,
    /// See [`Uri`](super::Uri).
    Uri,
}

impl Format {
    /// The value of JSON Schema's `format` keyword.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Uuid => "uuid",
            Self::DateTime => "date-time",
            Self::Uri => "uri",
        }
    }

    /// The format with that value of the keyword.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Uuid, Self::DateTime, Self::Uri].into_iter().find(|format| format.name() == name)
    }

    /// What an error says that it expected.
    pub(crate) const fn expected(self) -> &'static str {
        match self {
            Self::Uuid => "a uuid (8-4-4-4-12 hex digits)",
            Self::DateTime => "a date-time such as 2026-05-29T10:00:00Z",
            Self::Uri => "an absolute URI in ASCII, such as https://example.com/a",
        }
    }
}

/// What a declaration, or a part of one, says for people.
#[derive(Debug, Clone, Copy)]
pub struct Notes {
    /// Its doc comment.
    pub docs: &'static str,
    /// The note of its `#[deprecated]`, which may be empty.
    pub deprecation: Option<&'static str>,
}

impl Notes {
    /// No docs, and not deprecated.
    pub const NONE: Self = Self { docs: "", deprecation: None };
}

/// A member of a closed object.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Member {
    /// Its key on the wire.
    pub name: &'static str,
    /// Its value's shape.
    pub shape: &'static Shape,
    /// Whether it must be present.
    pub required: bool,
    pub(crate) notes: Notes,
    /// The `default` annotation as JSON text.
    pub(crate) default: Option<&'static str>,
    /// The name of its field in Rust.
    pub(crate) field: &'static str,
    /// How it is written after another member: `,"taskId":`, or for a literal `,"type":"text"`.
    pub(crate) written: &'static str,
    /// Where the colon ends in that text.
    pub(crate) key_end: usize,
}

impl Member {
    /// Its key and the colon, as we write them.
    #[inline(always)]
    pub(crate) fn key(&self) -> &'static [u8] {
        &self.written.as_bytes()[1..self.key_end]
    }

    /// A literal's value, as we write it.
    #[inline(always)]
    pub(crate) fn written_value(&self) -> &'static [u8] {
        &self.written.as_bytes()[self.key_end..]
    }

    /// A literal's value. It is empty for any other member.
    pub(crate) fn literal(&self) -> &'static str {
        if let Shape::Literal(value) = self.shape { value } else { "" }
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn with_notes(self, notes: Notes) -> Self {
        Self { notes, ..self }
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn with_default(self, json: &'static str) -> Self {
        Self { default: Some(json), ..self }
    }
}

/// A value of a string enum.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Choice {
    /// The string on the wire.
    pub value: &'static str,
    /// The name of its variant in Rust.
    pub variant: &'static str,
    pub(crate) notes: Notes,
}

/// One of the objects of a union.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Arm {
    /// Its members, the tag included.
    pub members: &'static [Member],
    pub(crate) notes: Notes,
}

/// A declared type: its name and home, with its body behind a function so that it may recur.
#[derive(Debug, Clone, Copy)]
pub struct Named {
    pub(crate) name: &'static str,
    pub(crate) layer: &'static LayerInfo,
    pub(crate) notes: Notes,
    pub(crate) secret: bool,
    pub(crate) outline: Outline,
    /// The shapes of a generic type's arguments.
    pub(crate) arguments: &'static [&'static Shape],
    pub(crate) body: fn() -> &'static Shape,
    /// Tells declarations of one name apart. It is the same for all uses of a generic type.
    pub(crate) declaration: fn() -> TypeId,
    /// Differs for each use of a generic type.
    pub(crate) type_id: fn() -> TypeId,
    pub(crate) rust_name: fn() -> &'static str,
    pub(crate) subschema: fn(&mut SchemaGenerator) -> Schema,
}

/// As much of a named type's body as compile-time checks need, since they cannot call `body`.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Outline {
    Object,
    AdmitsNull,
    Other,
}

impl Named {
    /// The name in the declaration, without generic arguments.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// What its values look like.
    pub fn body(&self) -> &'static Shape {
        (self.body)()
    }

    /// Whether its values are credentials, which must stay out of logs.
    pub const fn is_secret(&self) -> bool {
        self.secret
    }
}

impl Shape {
    /// The shape itself, or the body of the declared type that it names.
    pub(crate) fn resolved(&'static self) -> &'static Self {
        if let Self::Named(named) = self { named.body().resolved() } else { self }
    }

    /// Whether it is a secret brand, or a hand-written type that travels as one.
    pub(crate) fn is_secret(&self) -> bool {
        matches!(self, Self::Named(named) if named.secret || named.body().is_secret())
    }

    /// Whether it is a map whose keys are secrets.
    pub(crate) fn has_secret_keys(&'static self) -> bool {
        matches!(self.resolved(), Self::Map { key, .. } if key.is_secret())
    }

    /// Whether a value of one of `shapes` can hold a map whose keys are secrets.
    pub(crate) fn any_holds_secret_keys(mut shapes: Vec<&'static Self>) -> bool {
        let mut seen = HashSet::new();
        while let Some(shape) = shapes.pop() {
            match *shape {
                Self::Map { key, .. } if key.is_secret() => return true,
                Self::Map { value: inner, .. }
                | Self::List { item: inner, .. }
                | Self::Nullable(inner) => {
                    shapes.push(inner);
                }
                Self::Object(members) => shapes.extend(members.iter().map(|member| member.shape)),
                Self::Union(arms) => {
                    shapes
                        .extend(arms.iter().flat_map(|arm| arm.members).map(|member| member.shape));
                }
                Self::Named(ref named) => {
                    shapes.extend(seen.insert((named.type_id)()).then(|| named.body()));
                }
                Self::Any
                | Self::Bool
                | Self::Int { .. }
                | Self::Float { .. }
                | Self::Text { .. }
                | Self::Literal(_)
                | Self::Enum(_) => {}
            }
        }
        false
    }

    pub(crate) const fn text(min: usize, max: usize, format: Option<Format>) -> Self {
        Self::Text { min, max, format, pattern: None }
    }

    pub(crate) const fn outline(&self) -> Outline {
        match self {
            Self::Object(_) | Self::Union(_) | Self::Map { .. } => Outline::Object,
            Self::Any | Self::Nullable(_) => Outline::AdmitsNull,
            Self::Named(named) => named.outline,
            Self::Bool
            | Self::Int { .. }
            | Self::Float { .. }
            | Self::Text { .. }
            | Self::Literal(_)
            | Self::Enum(_)
            | Self::List { .. } => Outline::Other,
        }
    }
}
