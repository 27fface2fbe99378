//! JSON values as Rust literals. Whatever a text holds, it cannot end its literal.

use moltzap_protocol::wire::{Json, JsonNumber, JsonValue};

/// A raw string where that is easier to read, as it is for most patterns.
pub fn string_literal(text: &str) -> String {
    let is_plain = text.chars().all(|c| c == ' ' || c.is_ascii_graphic() && c != '"');
    if is_plain && text.contains('\\') { format!("r\"{text}\"") } else { format!("{text:?}") }
}

/// The literal of `number`, if Rust reads one as that very number.
pub fn number_literal(number: &JsonNumber) -> Option<String> {
    let float = format!("{:?}", number.to_f64());
    let is_exact = || float.parse::<JsonNumber>().is_ok_and(|it| it == *number);
    number
        .to_i128()
        .map(|integer| integer.to_string())
        .or_else(|| is_exact().then(|| float.clone()))
}

/// The literal of `value`, if the DSL has one: a scalar, `[]` or `{}`.
pub fn literal(value: &JsonValue) -> Option<String> {
    match value.view() {
        Json::String(text) => Some(string_literal(text)),
        Json::Number(number) => number_literal(number),
        Json::Null | Json::Bool(_) | Json::Array([]) | Json::Object([]) => Some(value.to_string()),
        Json::Array(_) | Json::Object(_) => None,
    }
}
