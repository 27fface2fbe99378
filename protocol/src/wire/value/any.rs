//! Any JSON value, as a tree.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};

use compact_str::CompactString;
use serde_json::Value;

use super::{JsonNumber, RawJson};
use crate::wire::json::refuse_duplicates;
use crate::wire::{Invalid, MAX_DEPTH, Reader, Shape, Wire, Writer};

/// An object with any members.
pub type JsonObject = BTreeMap<String, JsonValue>;

/// Any JSON value of at most [`MAX_DEPTH`] levels, so that no use of it overflows the stack.
///
/// It keeps its numbers' digits and its members' order. Two are equal if they mean the same.
///
/// ```
/// # use moltzap_protocol::wire::{Json, JsonValue};
/// let value = JsonValue::try_from(serde_json::json!({"tags": ["a"]}))?;
/// assert!(matches!(value.get("tags").map(JsonValue::view), Some(Json::Array([_]))));
/// assert_eq!(value.to_string(), r#"{"tags":["a"]}"#);
/// # Ok::<(), moltzap_protocol::wire::Invalid>(())
/// ```
#[derive(Clone, Default)]
pub struct JsonValue(Stored);

#[derive(Clone, Default)]
enum Stored {
    #[default]
    Null,
    Bool(bool),
    Number(JsonNumber),
    String(CompactString),
    Array {
        items: Box<[JsonValue]>,
        levels: u16,
    },
    Object {
        members: Box<[JsonMember]>,
        levels: u16,
    },
}

/// The top level of a [`JsonValue`], to match on.
#[derive(Debug, Clone, Copy)]
pub enum Json<'a> {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number, with all its digits.
    Number(&'a JsonNumber),
    /// A string.
    String(&'a str),
    /// An array.
    Array(&'a [JsonValue]),
    /// An object. No key stands twice.
    Object(&'a [JsonMember]),
}

/// A key of an object, and its value.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JsonMember {
    key: CompactString,
    value: JsonValue,
}

impl JsonMember {
    /// The key.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The value.
    pub const fn value(&self) -> &JsonValue {
        &self.value
    }

    /// Both.
    pub fn pair(&self) -> (&str, &JsonValue) {
        (&self.key, &self.value)
    }
}

impl JsonValue {
    /// `null`.
    pub const NULL: Self = Self(Stored::Null);

    /// The JSON of a declared value. This fails if it is too deep.
    pub fn of(value: &impl Wire) -> Result<Self, Invalid> {
        RawJson::of(value).parse()
    }

    /// Gives the value a type.
    pub fn parse<T: Wire>(&self) -> Result<T, Invalid> {
        RawJson::of(self).parse()
    }

    /// An array. This fails if it would be too deep.
    pub fn array(items: impl IntoIterator<Item = Self>) -> Result<Self, Invalid> {
        let items = Box::from_iter(items);
        Ok(Self(Stored::Array { levels: levels_around(items.iter())?, items }))
    }

    /// An object. This fails if it would be too deep, or if a key stands twice.
    pub fn object<K: AsRef<str>>(
        members: impl IntoIterator<Item = (K, Self)>,
    ) -> Result<Self, Invalid> {
        let member = |(key, value): (K, Self)| JsonMember { key: key.as_ref().into(), value };
        Self::of_members(members.into_iter().map(member).collect())
    }

    fn of_members(members: Box<[JsonMember]>) -> Result<Self, Invalid> {
        refuse_duplicates(&members, JsonMember::key)?;
        Ok(Self(Stored::Object {
            levels: levels_around(members.iter().map(JsonMember::value))?,
            members,
        }))
    }

    /// The top level.
    #[inline]
    pub fn view(&self) -> Json<'_> {
        match &self.0 {
            Stored::Null => Json::Null,
            Stored::Bool(value) => Json::Bool(*value),
            Stored::Number(number) => Json::Number(number),
            Stored::String(text) => Json::String(text),
            Stored::Array { items, .. } => Json::Array(items),
            Stored::Object { members, .. } => Json::Object(members),
        }
    }

    /// The member `key`, if this is an object that has one. It searches from the first member on.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_object()?.iter().find(|member| member.key == key).map(JsonMember::value)
    }

    /// Whether it is `null`.
    pub const fn is_null(&self) -> bool {
        matches!(self.0, Stored::Null)
    }

    /// The boolean, if it is one.
    pub const fn as_bool(&self) -> Option<bool> {
        if let Stored::Bool(value) = self.0 { Some(value) } else { None }
    }

    /// The number, if it is one.
    pub const fn as_number(&self) -> Option<&JsonNumber> {
        if let Stored::Number(number) = &self.0 { Some(number) } else { None }
    }

    /// The string, if it is one.
    pub fn as_str(&self) -> Option<&str> {
        if let Stored::String(text) = &self.0 { Some(text) } else { None }
    }

    /// The items, if it is an array.
    pub fn as_array(&self) -> Option<&[Self]> {
        if let Stored::Array { items, .. } = &self.0 { Some(items) } else { None }
    }

    /// The members, if it is an object.
    pub fn as_object(&self) -> Option<&[JsonMember]> {
        if let Stored::Object { members, .. } = &self.0 { Some(members) } else { None }
    }

    /// How many levels of arrays and objects it has.
    pub const fn levels(&self) -> usize {
        match self.0 {
            Stored::Array { levels, .. } | Stored::Object { levels, .. } => levels as usize,
            Stored::Null | Stored::Bool(_) | Stored::Number(_) | Stored::String(_) => 0,
        }
    }

    /// Puts the members of every object within it in the order of their keys.
    pub fn sort_keys(&mut self) {
        match &mut self.0 {
            Stored::Array { items, .. } => items.iter_mut().for_each(Self::sort_keys),
            Stored::Object { members, .. } => {
                members.sort_unstable_by(|a, b| a.key.cmp(&b.key));
                members.iter_mut().for_each(|member| member.value.sort_keys());
            }
            Stored::Null | Stored::Bool(_) | Stored::Number(_) | Stored::String(_) => {}
        }
    }

    fn read_array(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        let mut items = Vec::new();
        reader.items(|reader| {
            reader.spend(size_of::<Self>())?;
            Self::read(reader).map(|item| items.push(item))
        })?;
        Self::array(items)
    }

    fn read_object(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        let mut members = Vec::new();
        let mut has_more = reader.open_object()?;
        while has_more {
            reader.spend(size_of::<JsonMember>())?;
            let key = CompactString::from(reader.key()?);
            let value = Self::read(reader).map_err(|fault| fault.under(&key))?;
            has_more = reader.more_members()?;
            if members.is_empty() && !has_more {
                members.reserve_exact(1);
            }
            members.push(JsonMember { key, value });
        }
        Self::of_members(members.into())
    }

    /// The order of the kinds of value.
    const fn rank(&self) -> u8 {
        match self.0 {
            Stored::Null => 0,
            Stored::Bool(_) => 1,
            Stored::Number(_) => 2,
            Stored::String(_) => 3,
            Stored::Array { .. } => 4,
            Stored::Object { .. } => 5,
        }
    }
}

fn levels_around<'a>(children: impl Iterator<Item = &'a JsonValue>) -> Result<u16, Invalid> {
    match 1 + children.map(JsonValue::levels).max().unwrap_or(0) {
        levels @ ..=MAX_DEPTH => Ok(levels as u16),
        _ => Err(Invalid::too_deep(MAX_DEPTH)),
    }
}

fn by_key(members: &[JsonMember]) -> Vec<&JsonMember> {
    let mut sorted = Vec::from_iter(members);
    sorted.sort_unstable_by_key(|member| member.key());
    sorted
}

impl Wire for JsonValue {
    const SHAPE: &'static Shape = &Shape::Any;

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        match reader.peek() {
            Some(b'{') => Self::read_object(reader),
            Some(b'[') => Self::read_array(reader),
            Some(b'"') => reader.string().map(|text| Self(Stored::String(text.into()))),
            Some(b't' | b'f') => reader.boolean().map(Self::from),
            _ if reader.null() => Ok(Self::NULL),
            _ => JsonNumber::read(reader).map(Self::from),
        }
    }

    fn write(&self, writer: &mut Writer) {
        match self.view() {
            Json::Null => writer.push("null"),
            Json::Bool(value) => value.write(writer),
            Json::Number(number) => writer.push(number.as_str()),
            Json::String(text) => writer.string(text),
            Json::Array(items) => writer.array(items, Self::write),
            Json::Object(members) => writer.map(members, |member, writer| {
                writer.string(&member.key);
                writer.push(":");
                member.value.write(writer);
            }),
        }
    }
}

impl Ord for JsonValue {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.view(), other.view()) {
            (Json::Bool(a), Json::Bool(b)) => a.cmp(&b),
            (Json::Number(a), Json::Number(b)) => a.cmp(b),
            (Json::String(a), Json::String(b)) => a.cmp(b),
            (Json::Array(a), Json::Array(b)) => a.cmp(b),
            (Json::Object(a), Json::Object(b)) => {
                a.len().cmp(&b.len()).then_with(|| by_key(a).cmp(&by_key(b)))
            }
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

impl PartialOrd for JsonValue {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for JsonValue {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for JsonValue {}

impl Hash for JsonValue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.rank().hash(state);
        match self.view() {
            Json::Null => {}
            Json::Bool(value) => value.hash(state),
            Json::Number(number) => number.hash(state),
            Json::String(text) => text.hash(state),
            Json::Array(items) => items.hash(state),
            Json::Object(members) => by_key(members).hash(state),
        }
    }
}

impl From<bool> for JsonValue {
    fn from(value: bool) -> Self {
        Self(Stored::Bool(value))
    }
}

impl<N: Into<JsonNumber>> From<N> for JsonValue {
    fn from(number: N) -> Self {
        Self(Stored::Number(number.into()))
    }
}

impl From<&str> for JsonValue {
    fn from(text: &str) -> Self {
        Self(Stored::String(text.into()))
    }
}

impl From<&String> for JsonValue {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<String> for JsonValue {
    fn from(text: String) -> Self {
        Self(Stored::String(text.into()))
    }
}

/// The keys are sorted, so that the result does not depend on serde_json's features.
impl TryFrom<&Value> for JsonValue {
    type Error = Invalid;

    fn try_from(value: &Value) -> Result<Self, Invalid> {
        let text = Writer::print_value(value, MAX_DEPTH);
        let mut converted = Reader::new(&text, MAX_DEPTH).document(Self::read)?;
        converted.sort_keys();
        Ok(converted)
    }
}

impl TryFrom<Value> for JsonValue {
    type Error = Invalid;

    fn try_from(value: Value) -> Result<Self, Invalid> {
        Self::try_from(&value)
    }
}

/// A number that is no integer of 64 bits becomes the nearest float, as when serde_json reads it.
impl From<&JsonValue> for Value {
    fn from(value: &JsonValue) -> Self {
        match value.view() {
            Json::Null => Self::Null,
            Json::Bool(value) => value.into(),
            Json::Number(number) => number.into(),
            Json::String(text) => text.into(),
            Json::Array(items) => items.iter().collect(),
            Json::Object(members) => members.iter().map(JsonMember::pair).collect(),
        }
    }
}

impl From<JsonValue> for Value {
    fn from(value: JsonValue) -> Self {
        Self::from(&value)
    }
}

impl std::str::FromStr for JsonValue {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Self::from_json(text)
    }
}

/// Compact JSON.
impl fmt::Display for JsonValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut writer = Writer::new(MAX_DEPTH, 0);
        self.write(&mut writer);
        f.write_str(&writer.into_parts().0)
    }
}

impl fmt::Debug for JsonValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "JsonValue({self})")
    }
}
