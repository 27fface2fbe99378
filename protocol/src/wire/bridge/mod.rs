//! serde by way of JSON text, so that there is one decoder and one encoder and they cannot disagree.

mod deserialize;
mod guide;
mod serialize;

use serde_json::Value;

pub use self::deserialize::deserialize;
pub use self::serialize::serialize;
use super::Writer;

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
