//! What a schema can ask of each kind of value.

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use moltzap_protocol_pattern::{Pattern, PatternError};

use super::NodeId;
use crate::wire::{Json, JsonNumber, JsonValue, MAX_SAFE_INTEGER};

/// One of JSON's six kinds of value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the names are JSON's")]
pub enum Kind {
    String,
    Number,
    Array,
    Object,
    Null,
    Boolean,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 6] =
        [Self::String, Self::Number, Self::Array, Self::Object, Self::Null, Self::Boolean];

    /// The kind of `value`.
    #[inline]
    pub fn of(value: &JsonValue) -> Self {
        match value.view() {
            Json::Null => Self::Null,
            Json::Bool(_) => Self::Boolean,
            Json::Number(_) => Self::Number,
            Json::String(_) => Self::String,
            Json::Array(_) => Self::Array,
            Json::Object(_) => Self::Object,
        }
    }

    /// Its name in the keyword `type`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Number => "number",
            Self::Array => "array",
            Self::Object => "object",
            Self::Null => "null",
            Self::Boolean => "boolean",
        }
    }

    /// Its name in a sentence, such as "an array".
    pub const fn noun(self) -> &'static str {
        match self {
            Self::String => "a string",
            Self::Number => "a number",
            Self::Array => "an array",
            Self::Object => "an object",
            Self::Null => "null",
            Self::Boolean => "a boolean",
        }
    }
}

/// The kinds that the keyword `type` lets in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Types {
    kinds: u8,
    allows_fractions: bool,
}

impl Types {
    pub(super) const ALL: Self = Self { kinds: u8::MAX, allows_fractions: true };

    /// These and the type `name`, if that is one.
    pub(super) fn with(self, name: &str) -> Option<Self> {
        let named = Kind::ALL.into_iter().find(|kind| kind.name() == name);
        let kind = named.or((name == "integer").then_some(Kind::Number))?;
        Some(Self {
            kinds: self.kinds | 1 << kind as u8,
            allows_fractions: self.allows_fractions || name == "number",
        })
    }

    /// Whether some values of `kind` are let in.
    #[inline]
    pub const fn has(self, kind: Kind) -> bool {
        self.kinds & 1 << kind as u8 != 0
    }

    /// Whether a number must be an integer.
    pub const fn needs_integers(self) -> bool {
        !self.allows_fractions
    }

    /// Whether `value` is let in.
    #[inline]
    pub fn takes(self, value: &JsonValue) -> bool {
        self.has(Kind::of(value))
            && (self.allows_fractions || value.as_number().is_none_or(JsonNumber::is_integer))
    }
}

/// A list of values, or the rules for one kind of value.
#[derive(Debug, Clone)]
pub enum Rules {
    /// `enum` or `const`. In a case, `null` and the booleans are listed like this too.
    Values(Arc<Values>),
    /// The rules for a number.
    Number(Arc<NumberRules>),
    /// The rules for a string.
    Text(Arc<TextRules>),
    /// The rules for an array.
    Array(Arc<ArrayRules>),
    /// The rules for an object.
    Object(Arc<ObjectRules>),
}

impl Rules {
    /// The kind that the rules are for. A list of values can be of several.
    pub const fn kind(&self) -> Option<Kind> {
        match self {
            Self::Values(_) => None,
            Self::Number(_) => Some(Kind::Number),
            Self::Text(_) => Some(Kind::String),
            Self::Array(_) => Some(Kind::Array),
            Self::Object(_) => Some(Kind::Object),
        }
    }

    /// The object's rules, if these are for an object.
    pub fn as_object(&self) -> Option<&ObjectRules> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    /// The listed values. Other rules have none.
    pub fn listed(&self) -> &[JsonValue] {
        if let Self::Values(values) = self { values.as_slice() } else { &[] }
    }

    /// Whether some value of `kind` may fit.
    pub fn has_kind(&self, kind: Kind) -> bool {
        self.kind() == Some(kind) || matches!(self, Self::Values(values) if values.kinds.has(kind))
    }

    /// The bounds on a string's length, an array's items or an object's members.
    pub fn count(&self) -> Count {
        match self {
            Self::Text(text) => text.length,
            Self::Array(array) => array.count,
            Self::Object(object) => object.count,
            Self::Values(_) | Self::Number(_) => Count::ANY,
        }
    }

    pub(super) fn children(&self) -> Vec<NodeId> {
        match self {
            Self::Array(array) => array.prefix.iter().copied().chain([array.rest]).collect(),
            Self::Object(object) => {
                let named = object.sorted().map(|member| member.schema);
                let patterned = object.patterned.iter().map(|(_, schema)| *schema);
                named.chain(patterned).chain([object.others, object.keys]).collect()
            }
            Self::Values(_) | Self::Number(_) | Self::Text(_) => Vec::new(),
        }
    }
}

/// Some values, in the order in which they were written.
#[derive(Debug)]
pub struct Values {
    values: Vec<JsonValue>,
    /// The indices of `values`, sorted by value.
    sorted: Vec<u32>,
    kinds: Types,
}

impl Values {
    pub(super) fn new(values: Vec<JsonValue>) -> Self {
        let mut sorted = Vec::from_iter(0..values.len() as u32);
        sorted.sort_by_key(|index| &values[*index as usize]);
        let add = |kinds: Types, value| kinds.with(Kind::of(value).name()).unwrap_or(kinds);
        Self { kinds: values.iter().fold(Types::default(), add), values, sorted }
    }

    /// The values.
    pub fn as_slice(&self) -> &[JsonValue] {
        &self.values
    }

    /// The value, if there is exactly one.
    pub fn only(&self) -> Option<&JsonValue> {
        if let [only] = &self.values[..] { Some(only) } else { None }
    }

    /// Whether `value` is among them.
    pub fn contains(&self, value: &JsonValue) -> bool {
        self.sorted.binary_search_by(|index| self.values[*index as usize].cmp(value)).is_ok()
    }
}

impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        let has_all_of =
            |ours: &Self, theirs: &Self| theirs.values.iter().all(|value| ours.contains(value));
        has_all_of(self, other) && has_all_of(other, self)
    }
}

/// Bounds on a count, both included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Count {
    /// The least.
    pub min: usize,
    /// The greatest, which is `usize::MAX` if there is no bound.
    pub max: usize,
}

impl Count {
    /// No bounds.
    pub const ANY: Self = Self { min: 0, max: usize::MAX };

    /// Whether `count` lies within.
    #[inline]
    pub const fn contains(self, count: usize) -> bool {
        self.min <= count && count <= self.max
    }

    /// The count within that is nearest to `wanted`.
    pub fn nearest(self, wanted: usize) -> usize {
        wanted.min(self.max).max(self.min)
    }
}

impl Default for Count {
    fn default() -> Self {
        Self::ANY
    }
}

/// One end of a range of numbers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Bound {
    /// The number.
    pub value: JsonNumber,
    /// Whether the number itself is left out.
    pub is_exclusive: bool,
}

impl Bound {
    /// Whether `number` is let in. `outside` is where the numbers lie that are not: `Less` for a
    /// minimum, and `Greater` for a maximum.
    #[inline]
    pub fn admits(&self, number: &JsonNumber, outside: Ordering) -> bool {
        match number.cmp(&self.value) {
            Ordering::Equal => !self.is_exclusive,
            side => side != outside,
        }
    }

    /// Whether it refuses some number that `other` lets in.
    pub fn is_tighter_than(&self, other: Option<&Self>, outside: Ordering) -> bool {
        other.is_none_or(|other| match other.value.cmp(&self.value) {
            Ordering::Equal => self.is_exclusive && !other.is_exclusive,
            side => side == outside,
        })
    }
}

/// The rules for a number.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NumberRules {
    /// Whether it must be an integer. Only a case says so; a node has this in its `type`.
    pub is_integer: bool,
    /// The lower bound.
    pub minimum: Option<Bound>,
    /// The upper bound.
    pub maximum: Option<Bound>,
    /// It is a multiple of each of these.
    pub steps: Vec<JsonNumber>,
}

impl NumberRules {
    /// The bound on the side `outside`, as [`Bound::admits`] names sides.
    pub fn bound(&self, outside: Ordering) -> Option<&Bound> {
        if outside.is_lt() { self.minimum.as_ref() } else { self.maximum.as_ref() }
    }

    /// Whether one of its bounds lies where a 64-bit float no longer has every integer.
    pub(in crate::schema) fn reaches_past_safe_integers(&self) -> bool {
        let is_safe = |bound: &Bound| {
            bound
                .value
                .to_i64()
                .is_some_and(|it| it.unsigned_abs() <= MAX_SAFE_INTEGER.unsigned_abs())
        };
        !self.minimum.iter().chain(&self.maximum).all(is_safe)
    }

    /// `integer` or `number`.
    pub const fn type_name(&self) -> &'static str {
        if self.is_integer { "integer" } else { "number" }
    }
}

/// The rules for a string.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct TextRules {
    /// Its number of code points.
    pub length: Count,
    /// It matches each of these.
    pub patterns: Vec<Arc<PatternRule>>,
    /// It has each of these formats, which may be ones that we do not know.
    pub formats: Vec<String>,
}

/// A regular expression, compiled when it is first needed.
#[derive(Debug)]
pub struct PatternRule {
    source: String,
    compiled: OnceLock<Result<Pattern, PatternError>>,
}

impl PatternRule {
    pub(super) fn new(source: &str) -> Self {
        Self { source: source.to_owned(), compiled: OnceLock::new() }
    }

    /// The expression as it was written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Why it cannot be matched, if it cannot.
    pub fn fault(&self) -> Option<String> {
        self.compiled().as_ref().err().map(ToString::to_string)
    }

    /// Whether it matches `text`, unless it cannot be matched.
    #[inline]
    pub fn is_match(&self, text: &str) -> Option<bool> {
        Some(self.compiled().as_ref().ok()?.is_match(text))
    }

    /// It is compiled once, on first use. Only our other crates name the types that this gives.
    #[doc(hidden)]
    pub fn compiled(&self) -> &Result<Pattern, PatternError> {
        self.compiled.get_or_init(|| Pattern::new(&self.source))
    }
}

/// Two spellings of one pattern are equal.
impl PartialEq for PatternRule {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
            || (self.compiled().is_ok() && self.compiled() == other.compiled())
    }
}

/// The rules for an array.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ArrayRules {
    /// The schemas of its first items, where it is a tuple.
    pub prefix: Vec<NodeId>,
    /// The schema of the other items.
    pub rest: NodeId,
    /// Its number of items.
    pub count: Count,
    /// Whether no item may stand twice.
    pub is_unique: bool,
}

impl ArrayRules {
    /// The schema of the item at `index`.
    #[inline]
    pub fn item(&self, index: usize) -> NodeId {
        self.prefix.get(index).copied().unwrap_or(self.rest)
    }
}

impl Default for ArrayRules {
    fn default() -> Self {
        Self { prefix: Vec::new(), rest: NodeId::ANY, count: Count::ANY, is_unique: false }
    }
}

/// The rules for an object.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ObjectRules {
    /// The required members in their order, and then the others in theirs.
    members: Vec<Member>,
    required_count: usize,
    /// The indices of `members`, sorted by name.
    by_name: Vec<u32>,
    /// `patternProperties`. A case has at most one, and its named members already take that in.
    pub patterned: Vec<(Arc<PatternRule>, NodeId)>,
    /// The schema of a member that is neither named nor matched by a pattern.
    pub others: NodeId,
    /// The schema of each key.
    pub keys: NodeId,
    /// Its number of members.
    pub count: Count,
}

/// A member that an object's schema names.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// Its key.
    pub name: Box<str>,
    /// The schema of its value.
    pub schema: NodeId,
    /// Whether it must be present.
    pub is_required: bool,
}

impl ObjectRules {
    /// An open object. No two of `members` may have one name.
    pub(super) fn new(mut members: Vec<Member>) -> Self {
        members.sort_by_key(|member| !member.is_required);
        let mut by_name = Vec::from_iter(0..members.len() as u32);
        by_name.sort_unstable_by_key(|index| &members[*index as usize].name);
        let required_count = members.partition_point(|member| member.is_required);
        Self {
            members,
            required_count,
            by_name,
            patterned: Vec::new(),
            others: NodeId::ANY,
            keys: NodeId::ANY,
            count: Count::ANY,
        }
    }

    /// The members that it names: the required ones in their order, and then the others in theirs.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The members that must be present.
    pub fn required(&self) -> std::slice::Iter<'_, Member> {
        self.members[..self.required_count].iter()
    }

    /// The members that it names, sorted by name.
    pub fn sorted(&self) -> impl Iterator<Item = &Member> {
        self.by_name.iter().map(|index| &self.members[*index as usize])
    }

    /// The member that it names `key`.
    #[inline]
    pub fn member(&self, key: &str) -> Option<&Member> {
        // Most names differ in length, which makes a short search quicker than a sorted one.
        if self.members.len() <= 16 {
            return self.members.iter().find(|member| *member.name == *key);
        }
        let found =
            self.by_name.binary_search_by_key(&key, |index| &self.members[*index as usize].name);
        Some(&self.members[self.by_name[found.ok()?] as usize])
    }

    /// In a case, the schema of the member `key`, whether or not it is named.
    pub fn schema_of(&self, key: &str) -> NodeId {
        let patterned =
            || self.patterned.iter().find(|(pattern, _)| pattern.is_match(key) == Some(true));
        let named = self.member(key).map(|member| member.schema);
        named.or_else(|| Some(patterned()?.1)).unwrap_or(self.others)
    }

    /// Whether it takes only the members that it names.
    pub fn is_closed(&self) -> bool {
        self.others == NodeId::NEVER && self.patterned.is_empty()
    }
}

impl Default for ObjectRules {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}
