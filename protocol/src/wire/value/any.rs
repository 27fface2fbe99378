//! Any JSON value, as a tree.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

use super::JsonNumber;
use crate::wire::{Invalid, MAX_DEPTH, Reader, Shape, Wire, Writer, bridge};

/// An object with any members.
pub type JsonObject = BTreeMap<String, JsonValue>;

/// Any JSON value of at most [`MAX_DEPTH`] levels, so that no use of it overflows the stack.
///
/// ```
/// # use moltzap_protocol::wire::{Json, JsonValue};
/// let value = JsonValue::try_from(serde_json::json!({"tags": ["a"]}))?;
/// assert!(matches!(value.get(), Json::Object(members) if members.contains_key("tags")));
/// assert_eq!(value.to_string(), r#"{"tags":["a"]}"#);
/// # Ok::<(), moltzap_protocol::wire::Invalid>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct JsonValue {
    json: Json,
    height: usize,
}

/// The top level of a [`JsonValue`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Json {
    /// `null`.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number, with all its digits.
    Number(JsonNumber),
    /// A string.
    String(String),
    /// An array.
    Array(Vec<JsonValue>),
    /// An object.
    Object(JsonObject),
}

impl JsonValue {
    /// Checks the depth of `json`.
    pub fn new(json: Json) -> Result<Self, Invalid> {
        let above = |children: &mut dyn Iterator<Item = &Self>| {
            1 + children.map(|child| child.height).max().unwrap_or(0)
        };
        let height = match &json {
            Json::Array(items) => above(&mut items.iter()),
            Json::Object(members) => above(&mut members.values()),
            _ => 0,
        };
        if height > MAX_DEPTH {
            Err(Invalid::too_deep(MAX_DEPTH))
        } else {
            Ok(Self { json, height })
        }
    }

    /// The top level.
    pub const fn get(&self) -> &Json {
        &self.json
    }

    /// The top level, to take apart.
    pub fn into_inner(self) -> Json {
        self.json
    }
}

crate::__citizen!([] JsonValue);

impl Wire for JsonValue {
    const SHAPE: &'static Shape = &Shape::Any;

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        let json = match reader.peek() {
            Some(b'{') => Wire::read(reader).map(Json::Object),
            Some(b'[') => Wire::read(reader).map(Json::Array),
            Some(b'"') => Wire::read(reader).map(Json::String),
            Some(b't' | b'f') => Wire::read(reader).map(Json::Bool),
            _ if reader.null() => Ok(Json::Null),
            _ => JsonNumber::read(reader).map(Json::Number),
        };
        json.and_then(Self::new)
    }

    fn write(&self, writer: &mut Writer) {
        match &self.json {
            Json::Null => writer.push("null"),
            Json::Bool(value) => value.write(writer),
            Json::Number(value) => writer.push(value.as_str()),
            Json::String(value) => value.write(writer),
            Json::Array(items) => items.write(writer),
            Json::Object(members) => members.write(writer),
        }
    }
}

impl TryFrom<&Value> for JsonValue {
    type Error = Invalid;

    fn try_from(value: &Value) -> Result<Self, Invalid> {
        Reader::new(&bridge::print_value(value, MAX_DEPTH), MAX_DEPTH).document(Self::read)
    }
}

impl TryFrom<Value> for JsonValue {
    type Error = Invalid;

    fn try_from(value: Value) -> Result<Self, Invalid> {
        Self::try_from(&value)
    }
}

impl From<JsonValue> for Value {
    fn from(value: JsonValue) -> Self {
        match value.json {
            Json::Null => Self::Null,
            Json::Bool(value) => value.into(),
            Json::Number(value) => Self::from(&value),
            Json::String(value) => value.into(),
            Json::Array(items) => items.into_iter().collect(),
            Json::Object(members) => members.into_iter().collect(),
        }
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
