//! `Serialize` for any wire type: it is encoded, and the JSON is handed on as serde's events.

use std::borrow::Cow;

use serde::ser::{Error, SerializeMap};
use serde::{Serialize, Serializer};

use super::guide::{Kind, ObjectGuide};
use crate::wire::json::Number;
use crate::wire::{Float, Invalid, MAX_DEPTH, RawJson, Reader, Shape, Wire};

/// Hands `serializer` what `value` writes.
pub fn serialize<T: Wire, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    let raw = RawJson::of(value);
    raw.check_depth().map_err(S::Error::custom)?;
    let tree =
        Reader::new(raw.as_str(), MAX_DEPTH).document(Tree::read).map_err(S::Error::custom)?;
    Guided { tree: &tree, shape: T::SHAPE }.serialize(serializer)
}

/// JSON with its members in order. Some formats serialize a value twice, so a stream will not do.
enum Tree<'a> {
    Null,
    Bool(bool),
    Number(Number<'a>),
    Text(Cow<'a, str>),
    Array(Vec<Tree<'a>>),
    Object(Vec<(Cow<'a, str>, Tree<'a>)>),
}

impl<'a> Tree<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, Invalid> {
        match reader.peek() {
            Some(b'{') => {
                let mut members = Vec::new();
                let mut has_more = reader.open_object()?;
                while has_more {
                    members.push((reader.key()?, Self::read(reader)?));
                    has_more = reader.more_members()?;
                }
                Ok(Self::Object(members))
            }
            Some(b'[') => {
                let mut items = Vec::new();
                reader.items(|reader| Self::read(reader).map(|item| items.push(item)))?;
                Ok(Self::Array(items))
            }
            Some(b'"') => reader.string().map(Self::Text),
            Some(b't' | b'f') => reader.boolean().map(Self::Bool),
            _ if reader.null() => Ok(Self::Null),
            _ => reader.number("a number").map(Self::Number),
        }
    }
}

struct Guided<'t, 'a> {
    tree: &'t Tree<'a>,
    shape: &'static Shape,
}

impl Serialize for Guided<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.tree, Kind::of(self.shape)) {
            (Tree::Null, Kind::Nullable { .. }) => serializer.serialize_none(),
            (tree, Kind::Nullable { inner }) => {
                serializer.serialize_some(&Guided { tree, shape: inner })
            }
            // A format with no null refuses a unit, where it would leave out a `None` in silence.
            (Tree::Null, _) => serializer.serialize_unit(),
            (Tree::Bool(value), _) => serializer.serialize_bool(*value),
            // In a binary format a whole float must not turn into an integer.
            (Tree::Number(number), Kind::Float) if !serializer.is_human_readable() => {
                serializer.serialize_f64(number.to_f64())
            }
            (Tree::Number(number), _) => serialize_number(*number, serializer),
            (Tree::Text(text), _) => serializer.serialize_str(text),
            (Tree::Array(items), kind) => {
                serializer.collect_seq(items.iter().map(|tree| Guided { tree, shape: kind.item() }))
            }
            (Tree::Object(members), _) => {
                let mut guide = ObjectGuide::new(self.shape);
                let mut map = serializer.serialize_map(Some(members.len()))?;
                for (key, tree) in members {
                    map.serialize_entry(key, &Guided { tree, shape: guide.enter(key) })?;
                    if let Tree::Text(text) = tree {
                        guide.saw_text(key, text);
                    }
                }
                map.end()
            }
        }
    }
}

/// Uses the first of serde's types that holds the number.
fn serialize_number<S: Serializer>(number: Number<'_>, serializer: S) -> Result<S::Ok, S::Error> {
    if let Ok(signed) = number.0.parse() {
        serializer.serialize_i64(signed)
    } else if let Ok(unsigned) = number.0.parse() {
        serializer.serialize_u64(unsigned)
    } else if let Ok(signed) = number.0.parse() {
        serializer.serialize_i128(signed)
    } else if let Ok(unsigned) = number.0.parse() {
        serializer.serialize_u128(unsigned)
    } else {
        serializer.serialize_f64(Float::from_number(number).map_err(S::Error::custom)?.get())
    }
}
