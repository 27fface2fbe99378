//! The one description of a wire type, as data.

use std::any::TypeId;
use std::collections::HashSet;

use schemars::{Schema, SchemaGenerator};

use super::invalid::Invalid;
use super::kinds::Kinds;
use super::layer::LayerInfo;

/// What a type looks like on the wire. Schemas and generators are derived from it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Shape {
    /// Any JSON value.
    Any,
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool,
    /// A number with no fractional part.
    #[non_exhaustive]
    Int {
        /// The least value.
        min: i128,
        /// The greatest value.
        max: i128,
    },
    /// A finite number.
    Float,
    /// A number of the first shape that is within these bounds too.
    Bounded(&'static Shape, &'static Bounds),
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
    /// Bytes, as a string in base64.
    Bytes,
    /// Exactly this string.
    Literal(&'static str),
    /// Exactly the number, boolean or `null` that has this JSON text.
    Constant(&'static str),
    /// One of some strings or integers.
    #[non_exhaustive]
    Enum {
        /// The values that have names.
        choices: &'static [Choice],
        /// Whether they are integers.
        are_integers: bool,
        /// Whether every other value of their type is taken too.
        is_open: bool,
    },
    /// A value of that shape that is none of these.
    Except(&'static Shape, &'static [Choice]),
    /// An array.
    #[non_exhaustive]
    List {
        /// The shape of each item.
        item: &'static Shape,
        /// The least number of items.
        min: usize,
        /// The greatest number of items; `usize::MAX` if there is no bound.
        max: usize,
        /// Whether no two items may be equal.
        is_unique: bool,
    },
    /// An array of exactly these items.
    Tuple(&'static [&'static Shape]),
    /// An object with free keys.
    #[non_exhaustive]
    Map {
        /// The shape of each key, which is a string.
        key: &'static Shape,
        /// The shape of each value.
        value: &'static Shape,
        /// The least number of members.
        min: usize,
        /// The greatest number of members; `usize::MAX` if there is no bound.
        max: usize,
    },
    /// `null`, or a value of this shape.
    Nullable(&'static Shape),
    /// An object with these members.
    Object(&'static [Member]),
    /// These members as an array, in which the optional ones come last.
    #[non_exhaustive]
    Positional {
        /// The members, in their order.
        members: &'static [Member],
        /// Whether they are taken as an object too.
        or_by_name: bool,
    },
    /// The first of these that fits. A tag is a [`Shape::Literal`] member of each arm.
    Union(&'static [Arm]),
    /// A declared type.
    Named(Named),
}

/// What a brand asks of a number. Each bound is a JSON number, so that it is exact.
#[derive(Debug, Clone, Copy)]
pub struct Bounds {
    /// The least value.
    pub min: Option<&'static str>,
    /// The greatest value.
    pub max: Option<&'static str>,
    /// What every value lies above.
    pub exclusive_min: Option<&'static str>,
    /// What every value lies below.
    pub exclusive_max: Option<&'static str>,
    /// What divides every value.
    pub multiple_of: Option<&'static str>,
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

/// A member of an object, or whatever else stands among the fields of a declaration.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Member {
    /// Its key on the wire.
    pub name: &'static str,
    /// Its value's shape.
    pub shape: &'static Shape,
    /// Whether it must be present.
    pub required: bool,
    pub(crate) role: Role,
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

/// What a member is to its object.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Role {
    /// It has a key and a value.
    Keyed,
    /// The same, and the decoder fills in its default.
    Defaulted,
    /// Its key must not be there.
    Absent,
    /// It stands for `..`, and so for every member that is not declared.
    Others,
    /// Its own members stand among the object's.
    Flattened(&'static Form),
    /// It is the whole value of a variant, which need not be an object.
    Whole(&'static Form),
    /// It is being read as the item of an array that has this index.
    Item(usize),
}

/// As much of a type's outermost level as a union or a flattening needs during compilation. Unlike
/// a shape, it looks into a declared type.
#[derive(Debug, Clone, Copy)]
pub struct Form {
    pub(crate) kinds: Kinds,
    pub(crate) keys: Keys,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Keys {
    /// The type cannot be flattened.
    Unknown,
    /// It is a map.
    Free,
    Members(&'static [Member]),
    Variants {
        union: fn() -> TypeId,
        arms: &'static [Arm],
    },
}

impl Form {
    pub(crate) const fn of(shape: &Shape) -> Self {
        let is_plain_map = matches!(shape, Shape::Map { min: 0, max: usize::MAX, .. });
        Self { kinds: shape.kinds(), keys: if is_plain_map { Keys::Free } else { Keys::Unknown } }
    }
}

impl Member {
    /// Whether it stands for one key of the object, which may be one that must be absent.
    #[inline(always)]
    pub(crate) const fn has_key(&self) -> bool {
        matches!(self.role, Role::Keyed | Role::Defaulted | Role::Absent)
    }

    /// The form of a member that is flattened, or that is the whole of its variant.
    pub(crate) const fn inner_form(&self) -> Option<&'static Form> {
        if let Role::Flattened(form) | Role::Whole(form) = self.role { Some(form) } else { None }
    }

    /// Whether it is a map that keeps the members which are not declared.
    pub(crate) const fn keeps_others(&self) -> bool {
        matches!(self.role, Role::Flattened(Form { keys: Keys::Free, .. }))
    }

    /// Whether `null` in its place in an array, before a later item, says that it is left out.
    pub(crate) const fn may_be_gap(&self) -> bool {
        !self.required && !self.shape.kinds().surely_has(Kinds::NULL)
    }

    /// `fault`, which lies in this member's value, as seen from its object.
    #[cold]
    pub(crate) fn locate(&self, fault: Invalid) -> Invalid {
        match self.role {
            Role::Keyed | Role::Defaulted | Role::Absent => fault.under(self.name),
            Role::Item(index) => fault.at_index(index),
            Role::Others | Role::Flattened(_) | Role::Whole(_) => fault,
        }
    }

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

    #[doc(hidden)]
    #[must_use]
    pub const fn filled_in(self) -> Self {
        Self { role: Role::Defaulted, ..self }
    }
}

/// A value of an enum.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Choice {
    /// The string on the wire, or the digits of the integer.
    pub value: &'static str,
    /// The name of its variant in Rust.
    pub variant: &'static str,
    pub(crate) notes: Notes,
}

/// One variant of a union.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Arm {
    /// Its members, the tag included.
    pub members: &'static [Member],
    /// Its name in Rust.
    pub(crate) name: &'static str,
    pub(crate) notes: Notes,
}

impl Arm {
    /// The one member of a variant that merely wraps a type.
    pub(crate) const fn whole(&self) -> Option<&'static Member> {
        if let [only @ Member { role: Role::Whole(_), .. }] = self.members {
            Some(only)
        } else {
            None
        }
    }

    pub(crate) const fn kinds(&self) -> Kinds {
        if let [Member { role: Role::Whole(form), .. }] = self.members {
            form.kinds
        } else {
            Kinds::OBJECT
        }
    }
}

/// A declared type: its name and home, with its body behind a function so that it may recur.
#[derive(Debug, Clone, Copy)]
pub struct Named {
    pub(crate) name: &'static str,
    pub(crate) layer: &'static LayerInfo,
    pub(crate) notes: Notes,
    pub(crate) secret: bool,
    /// Compile-time checks need this much of its body, and cannot call `body`.
    pub(crate) kinds: Kinds,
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

    /// The shapes that stand directly within it. For a declared type that is its body.
    pub fn inner_shapes(&self) -> Vec<&'static Self> {
        let of_members = |members: &'static [Member]| members.iter().map(|member| member.shape);
        match *self {
            Self::Bounded(inner, _)
            | Self::Except(inner, _)
            | Self::List { item: inner, .. }
            | Self::Nullable(inner) => vec![inner],
            Self::Tuple(items) => items.to_vec(),
            Self::Map { key, value, .. } => vec![key, value],
            Self::Object(members) | Self::Positional { members, .. } => {
                of_members(members).collect()
            }
            Self::Union(arms) => arms.iter().flat_map(|arm| of_members(arm.members)).collect(),
            Self::Named(ref named) => vec![named.body()],
            Self::Any
            | Self::Null
            | Self::Bool
            | Self::Int { .. }
            | Self::Float
            | Self::Text { .. }
            | Self::Bytes
            | Self::Literal(_)
            | Self::Constant(_)
            | Self::Enum { .. } => Vec::new(),
        }
    }

    /// The members of an object, or of each arm of a union.
    pub fn members(&self) -> Vec<&'static Member> {
        if let Self::Object(members) | Self::Positional { members, .. } = *self {
            members.iter().collect()
        } else if let Self::Union(arms) = *self {
            arms.iter().flat_map(|arm| arm.members).collect()
        } else {
            Vec::new()
        }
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
            match shape {
                Self::Map { key, .. } if key.is_secret() => return true,
                Self::Named(named) if !seen.insert((named.type_id)()) => {}
                _ => shapes.extend(shape.inner_shapes()),
            }
        }
        false
    }

    pub(crate) const fn text(min: usize, max: usize, format: Option<Format>) -> Self {
        Self::Text { min, max, format, pattern: None }
    }

    pub(crate) const fn kinds(&self) -> Kinds {
        match *self {
            Self::Any => Kinds::ALL,
            Self::Null => Kinds::NULL,
            Self::Bool => Kinds::BOOLEAN,
            Self::Int { .. } | Self::Float | Self::Enum { are_integers: true, .. } => Kinds::NUMBER,
            Self::Text { .. }
            | Self::Bytes
            | Self::Literal(_)
            | Self::Enum { are_integers: false, .. } => Kinds::STRING,
            Self::Constant(json) => Kinds::starting_with(json.as_bytes()[0]),
            Self::Bounded(base, _) | Self::Except(base, _) => base.kinds(),
            Self::List { .. } | Self::Tuple(_) | Self::Positional { or_by_name: false, .. } => {
                Kinds::ARRAY
            }
            Self::Positional { or_by_name: true, .. } => Kinds::ARRAY.or(Kinds::OBJECT),
            Self::Map { .. } | Self::Object(_) => Kinds::OBJECT,
            Self::Union(_) => Kinds::UNKNOWN,
            Self::Nullable(inner) => inner.kinds().or(Kinds::NULL),
            Self::Named(ref named) => named.kinds,
        }
    }
}
