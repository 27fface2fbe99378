//! `Deserialize` for any wire type: serde's events are printed as JSON, and that is decoded.
//!
//! In a query string or a CSV file every value is text until someone asks for a type, so the shape
//! says which type to ask for.

use std::any::type_name;
use std::fmt;
use std::sync::LazyLock;

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};

use super::guide::{Kind, ObjectGuide};
use crate::wire::{DEFAULT_DEPTH, Invalid, JsonNumber, Shape, Wire};

/// Decodes what `deserializer` holds.
pub fn deserialize<'de, T: Wire, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let shape = if is_json_value::<D>() { &Shape::Any } else { T::SHAPE };
    let mut json = String::new();
    Printer { json: &mut json, shape, depth: 0 }.deserialize(deserializer)?;
    T::from_json(&json).map_err(D::Error::custom)
}

/// JSON's values say what they are. Asked for another type, serde_json would refuse one in its own
/// words, which have no path and quote the value. Only its keys need asking, being strings.
fn is_json_value<'de, D: Deserializer<'de>>() -> bool {
    type_name::<D::Error>() == type_name::<serde_json::Error>()
        && !type_name::<D>().contains("MapKey")
}

/// With `arbitrary_precision`, which any crate in a build can turn on, serde_json hands a number
/// over as a map with this one key.
fn is_number_key(key: &str) -> bool {
    static ARBITRARY_PRECISION: LazyLock<bool> =
        LazyLock::new(|| serde_json::from_str::<serde_json::Number>("1e400").is_ok());
    key == "$serde_json::private::Number" && *ARBITRARY_PRECISION
}

/// Appends one value to `json`.
struct Printer<'j> {
    json: &'j mut String,
    shape: &'static Shape,
    depth: usize,
}

impl Printer<'_> {
    fn child(&mut self, shape: &'static Shape) -> Printer<'_> {
        Printer { json: self.json, shape, depth: self.depth + 1 }
    }

    fn print<E>(self, token: impl fmt::Display) -> Result<(), E> {
        self.json.push_str(&token.to_string());
        Ok(())
    }

    /// Ends an array or an object, in which each entry has a comma after it.
    fn close<E>(self, bracket: char) -> Result<(), E> {
        self.json.truncate(self.json.trim_end_matches(',').len());
        self.print(bracket)
    }
}

impl<'de> DeserializeSeed<'de> for Printer<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.depth > DEFAULT_DEPTH {
            return Err(D::Error::custom(Invalid::too_deep(DEFAULT_DEPTH)));
        }
        let shape = self.shape;
        let printed = match Kind::of(shape) {
            Kind::Any => deserializer.deserialize_any(self),
            Kind::Bool => deserializer.deserialize_bool(self),
            Kind::Integer => deserializer.deserialize_i64(self),
            Kind::Unsigned => deserializer.deserialize_u64(self),
            Kind::Float => deserializer.deserialize_f64(self),
            Kind::Text => deserializer.deserialize_string(self),
            Kind::List { .. } => deserializer.deserialize_seq(self),
            Kind::Object => deserializer.deserialize_map(self),
            Kind::Nullable { .. } => deserializer.deserialize_option(self),
        };
        // The format's own error may quote the value, or name the key that it stands under.
        printed.map_err(|error| match shape.is_secret() || shape.has_secret_keys() {
            true => D::Error::custom(Invalid::new(expectation(shape), "<redacted>")),
            false => error,
        })
    }
}

fn expectation(shape: &'static Shape) -> &'static str {
    match Kind::of(shape) {
        Kind::Any => "a JSON value",
        Kind::Bool => "a boolean",
        Kind::Integer | Kind::Unsigned => "an integer",
        Kind::Float => "a number",
        Kind::Text => "a string",
        Kind::List { .. } => "an array",
        Kind::Object => "an object",
        Kind::Nullable { inner } => expectation(inner),
    }
}

impl<'de> Visitor<'de> for Printer<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(expectation(self.shape))
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.print("null")
    }

    fn visit_none<E>(self) -> Result<(), E> {
        self.print("null")
    }

    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        let shape =
            if let Kind::Nullable { inner } = Kind::of(self.shape) { inner } else { self.shape };
        Printer { shape, ..self }.deserialize(value)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        self.deserialize(value)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.print(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.print(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.print(value)
    }

    fn visit_i128<E>(self, value: i128) -> Result<(), E> {
        self.print(value)
    }

    fn visit_u128<E>(self, value: u128) -> Result<(), E> {
        self.print(value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        if !value.is_finite() {
            return Err(E::custom(Invalid::new("a finite number", "an infinity or a NaN")));
        }
        self.print(serde_json::Value::from(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.print(serde_json::Value::from(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let item = Kind::of(self.shape).item();
        self.json.push('[');
        while items.next_element_seed(self.child(item))?.is_some() {
            self.json.push(',');
        }
        self.close(']')
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let mut next = members.next_key_seed(KeyVisitor)?;
        if next.as_ref().is_some_and(|key| is_number_key(&key.text)) {
            let number = members.next_value::<String>()?.parse::<JsonNumber>();
            return self.print(number.map_err(A::Error::custom)?);
        }
        let mut guide = ObjectGuide::new(self.shape);
        self.json.push('{');
        while let Some(Key { text: key, is_column }) = next {
            let member_start = self.json.len();
            self.child(&Shape::Any).visit_str(&key)?;
            self.json.push(':');
            let value_start = self.json.len();
            let printer = self.child(guide.enter(&key));
            if is_column && guide.may_lack(&key) {
                members.next_value_seed(OptionalCell(printer))?;
            } else {
                members.next_value_seed(printer)?;
            }
            match &self.json[value_start..] {
                "" => self.json.truncate(member_start),
                value => {
                    if value.starts_with('"') {
                        guide.saw_text(&key, &String::from_json(value).unwrap_or_default());
                    }
                    self.json.push(',');
                }
            }
            next = members.next_key_seed(KeyVisitor)?;
        }
        self.close('}')
    }
}

struct Key {
    text: String,
    /// Whether it came as bytes, as the header of a CSV file does.
    is_column: bool,
}

struct KeyVisitor;

impl<'de> DeserializeSeed<'de> for KeyVisitor {
    type Value = Key;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Key, D::Error> {
        deserializer.deserialize_string(self)
    }
}

impl Visitor<'_> for KeyVisitor {
    type Value = Key;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string as a key")
    }

    fn visit_str<E>(self, text: &str) -> Result<Key, E> {
        Ok(Key { text: text.to_owned(), is_column: false })
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Key, E> {
        Ok(Key { text: str::from_utf8(bytes).map_err(E::custom)?.to_owned(), is_column: true })
    }
}

/// Prints nothing for an empty cell, which is the only way for a row to lack a member.
struct OptionalCell<'j>(Printer<'j>);

impl<'de> DeserializeSeed<'de> for OptionalCell<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_option(self)
    }
}

impl<'de> Visitor<'de> for OptionalCell<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_none<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        self.0.visit_some(value)
    }
}
