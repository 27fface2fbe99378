//! Indented JSON with sorted keys, whose bytes are the same on every run.

use std::fmt::Write;

use crate::wire::{Json, JsonMember, JsonValue};

/// `value` with a final newline. At the top level, the keys in `first` lead.
pub(super) fn pretty(value: &JsonValue, first: &[&str]) -> String {
    let mut text = String::new();
    print(value, first, 0, usize::MAX, &mut text);
    text + "\n"
}

/// As [`pretty`], with the array `key` made of `items`. They are made and printed one at a time, since
/// as a tree they would take many times the room. `outline` has an empty array in its place.
/// Within an item, a value at `one_line_level` or deeper stands on one line.
pub(super) fn pretty_with_items(
    outline: &JsonValue,
    first: &[&str],
    key: &str,
    items: impl Iterator<Item = JsonValue>,
    one_line_level: usize,
) -> String {
    let outline = pretty(outline, first);
    let opening = format!("\n  \"{key}\": ");
    let (before, after) =
        outline.split_once(&format!("{opening}[]")).expect("the outline has the array");
    let mut text = format!("{before}{opening}");
    print_entries(['[', ']'], items, 1, &mut text, |item, text| {
        print(&item, &[], 2, one_line_level, text);
    });
    text + after
}

fn print(
    value: &JsonValue,
    first: &[&str],
    level: usize,
    one_line_level: usize,
    text: &mut String,
) {
    match value.view() {
        _ if level >= one_line_level => text.push_str(&value.to_string()),
        Json::Array(items) => {
            print_entries(['[', ']'], items.iter(), level, text, |item, text| {
                print(item, &[], level + 1, one_line_level, text);
            });
        }
        Json::Object(members) => {
            let mut members = Vec::from_iter(members.iter().map(JsonMember::pair));
            let rank = |key: &str| first.iter().position(|it| *it == key).unwrap_or(first.len());
            members.sort_unstable_by_key(|(key, _)| (rank(key), *key));
            print_entries(['{', '}'], members.into_iter(), level, text, |(key, value), text| {
                let _infallible = write!(text, "{}: ", JsonValue::from(key));
                print(value, &[], level + 1, one_line_level, text);
            });
        }
        Json::Null | Json::Bool(_) | Json::Number(_) | Json::String(_) => {
            text.push_str(&value.to_string());
        }
    }
}

fn print_entries<T>(
    [open, close]: [char; 2],
    entries: impl Iterator<Item = T>,
    level: usize,
    text: &mut String,
    mut print_entry: impl FnMut(T, &mut String),
) {
    let new_line = |level, text: &mut String| {
        text.extend(["\n"].into_iter().chain(std::iter::repeat_n("  ", level)));
    };
    let mut is_empty = true;
    text.push(open);
    for entry in entries {
        if !std::mem::take(&mut is_empty) {
            text.push(',');
        }
        new_line(level + 1, text);
        print_entry(entry, text);
    }
    if !is_empty {
        new_line(level, text);
    }
    text.push(close);
}

/// An object of those pairs that have a value.
///
/// # Panics
///
/// If a key stands twice, or if the object is far deeper than any bundle that can be loaded.
pub(super) fn object<K: AsRef<str>>(
    pairs: impl IntoIterator<Item = (K, Option<JsonValue>)>,
) -> JsonValue {
    JsonValue::object(pairs.into_iter().filter_map(|(key, value)| Some((key, value?))))
        .expect("our own object is valid")
}

/// An array. It panics as [`object`] does.
pub(super) fn array(items: impl IntoIterator<Item = impl Into<JsonValue>>) -> JsonValue {
    JsonValue::array(items.into_iter().map(Into::into)).expect("our own array is valid")
}
