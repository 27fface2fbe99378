//! serde by way of JSON text, so that there is one decoder and one encoder and they cannot disagree.

use std::cell::RefCell;
use std::fmt;
use std::sync::LazyLock;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, SerializeMap, SerializeSeq};
use serde::{Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::json::Number;
use super::{DEFAULT_DEPTH, Float, Invalid, MAX_DEPTH, RawJson, Reader, Wire, Writer};

/// Replays to `serializer` what `value` writes.
pub fn serialize<T: Wire, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    let raw = RawJson::of(value);
    raw.read_with(|reader| reader.skip()).map_err(ser::Error::custom)?;
    Replay(&RefCell::new(Reader::new(raw.as_str(), MAX_DEPTH))).serialize(serializer)
}

/// Prints the events of `deserializer` as JSON, and reads that.
pub fn deserialize<'de, T: Wire, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let mut writer = Writer::new(DEFAULT_DEPTH, 128);
    Print { writer: &mut writer, before: "", depth: 0 }.deserialize(deserializer)?;
    T::from_json(&writer.into_parts().0).map_err(de::Error::custom)
}

/// `value` as JSON text, cut off one level past `max_depth` so that a reader reports the place.
pub(crate) fn print_value(value: &Value, max_depth: usize) -> String {
    fn print(value: &Value, writer: &mut Writer) {
        match value {
            Value::String(string) => writer.string(string),
            Value::Array(items) => writer.array(items, print),
            Value::Object(members) => writer.map(members, |(key, value), writer| {
                writer.string(key);
                writer.push(":");
                print(value, writer);
            }),
            scalar => writer.push(&scalar.to_string()),
        }
    }
    let mut writer = Writer::new(max_depth + 1, 256);
    print(value, &mut writer);
    writer.into_parts().0
}

/// A finite float as a `Value`, which is an integer if the float is one.
pub(crate) fn number_value(finite: f64) -> Value {
    let is_integer = finite.fract() == 0.0 && finite.abs() <= super::MAX_SAFE_INTEGER as f64;
    if is_integer { (finite as i64).into() } else { finite.into() }
}

/// Serializes the reader's next value.
struct Replay<'r, 'a>(&'r RefCell<Reader<'a>>);

impl<'a> Replay<'_, 'a> {
    fn step<T, E: ser::Error>(
        &self,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T, Invalid>,
    ) -> Result<T, E> {
        read(&mut self.0.borrow_mut()).map_err(E::custom)
    }
}

impl Serialize for Replay<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.step(|reader| Ok(reader.peek()))? {
            Some(b'{') => {
                let mut map = serializer.serialize_map(None)?;
                let mut more = self.step(Reader::open_object)?;
                while more {
                    map.serialize_entry(&self.step(Reader::key)?, self)?;
                    more = self.step(Reader::more_members)?;
                }
                map.end()
            }
            Some(b'[') => {
                let mut seq = serializer.serialize_seq(None)?;
                let mut more = self.step(Reader::open_array)?;
                while more {
                    seq.serialize_element(self)?;
                    more = self.step(Reader::more_items)?;
                }
                seq.end()
            }
            Some(b'"') => serializer.serialize_str(&self.step(Reader::string)?),
            Some(b't' | b'f') => serializer.serialize_bool(self.step(Reader::boolean)?),
            _ if self.step(|reader| Ok(reader.null()))? => serializer.serialize_none(),
            _ => {
                let number = self.step(|reader| reader.number("a number"))?;
                match (number.0.parse(), number.0.parse()) {
                    (Ok(signed), _) => serializer.serialize_i64(signed),
                    (_, Ok(unsigned)) => serializer.serialize_u64(unsigned),
                    _ => {
                        let finite = Float::new(number.to_f64()).map_err(ser::Error::custom)?;
                        serializer.serialize_f64(finite.get())
                    }
                }
            }
        }
    }
}

/// Prints one value, with `before` in front of it.
struct Print<'w> {
    writer: &'w mut Writer,
    before: &'static str,
    depth: usize,
}

/// With `arbitrary_precision`, which any crate in a build can turn on, serde_json hands a number
/// over as a map with this one key.
fn is_number_key(key: &str) -> bool {
    static ARBITRARY_PRECISION: LazyLock<bool> =
        LazyLock::new(|| serde_json::from_str::<serde_json::Number>("1e400").is_ok());
    key == "$serde_json::private::Number" && *ARBITRARY_PRECISION
}

impl Print<'_> {
    fn child(&mut self, before: &'static str) -> Print<'_> {
        Print { writer: self.writer, before, depth: self.depth + 1 }
    }

    fn token<E>(self, token: impl fmt::Display) -> Result<(), E> {
        self.writer.push(&token.to_string());
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Print<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.depth > DEFAULT_DEPTH {
            return Err(de::Error::custom(Invalid::too_deep(DEFAULT_DEPTH)));
        }
        self.writer.push(self.before);
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Print<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.token("null")
    }

    fn visit_none<E>(self) -> Result<(), E> {
        self.token("null")
    }

    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        value.deserialize_any(self)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        value.deserialize_any(self)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.token(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.token(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.token(value)
    }

    fn visit_i128<E>(self, value: i128) -> Result<(), E> {
        self.token(value)
    }

    fn visit_u128<E>(self, value: u128) -> Result<(), E> {
        self.token(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        Float::new(value).map(|finite| finite.write(self.writer)).map_err(E::custom)
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.writer.string(value);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        self.writer.push("[");
        let mut before = "";
        while items.next_element_seed(self.child(before))?.is_some() {
            before = ",";
        }
        self.token("]")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let mut before = "{";
        while let Some(key) = members.next_key::<String>()? {
            if before == "{" && is_number_key(&key) {
                let text: String = members.next_value()?;
                let number = Reader::new(&text, 0).document(|reader| reader.number("a number"));
                let Number(digits) = number.map_err(de::Error::custom)?;
                return self.token(digits);
            }
            self.writer.push(before);
            self.writer.string(&key);
            members.next_value_seed(self.child(":"))?;
            before = ",";
        }
        self.token(if before == "{" { "{}" } else { "}" })
    }
}
