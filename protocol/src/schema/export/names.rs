//! Names for the exports. Each depends only on what it names, so that adding a type renames nothing.

use std::collections::HashMap;

use crate::schema::bundle::ErrorEntry;

/// `name` in ASCII letters, digits and `_`. Any other character is its code between two `marker`s,
/// so no two names come out alike.
pub(super) fn escaped(name: &str, marker: char) -> String {
    let mut spelt = String::with_capacity(name.len());
    for (at, character) in name.chars().enumerate() {
        if character.is_ascii_alphabetic()
            || character == '_'
            || character.is_ascii_digit() && at > 0
        {
            spelt.push(character);
        } else {
            spelt.push_str(&format!("{marker}{:x}{marker}", u32::from(character)));
        }
    }
    if spelt.is_empty() { marker.to_string() } else { spelt }
}

/// A name for each error: its own, and its code too if another error has that name.
pub(super) fn of_errors(errors: &[ErrorEntry], marker: char) -> Vec<String> {
    let mut counts = HashMap::<&str, usize>::new();
    errors.iter().for_each(|error| *counts.entry(&error.name).or_default() += 1);
    let name = |error: &ErrorEntry| match counts[&*error.name] {
        1 => escaped(&error.name, marker),
        _ => escaped(&format!("{} {}", error.name, error.code), marker),
    };
    errors.iter().map(name).collect()
}
