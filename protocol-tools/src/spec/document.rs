//! A part of a JSON file. Its place is worked out only when there is something to say about it.

use std::collections::HashMap;

use moltzap_protocol::schema::graph::Kind;
use moltzap_protocol::wire::{Json, JsonValue};

use super::remarks::SpecError;
use crate::json::pointer_step;

pub type Read<T> = Result<T, SpecError>;

pub struct Document {
    /// The file's path, as messages show it.
    pub name: String,
    pub value: JsonValue,
}

/// Tells one part from every other, however alike they are.
pub type Identity = *const JsonValue;

impl Document {
    pub const fn root(&self) -> Part<'_> {
        Part { value: &self.value, document: self }
    }

    /// The JSON Pointer of each part that `is_wanted`.
    pub fn pointers(&self, is_wanted: impl Fn(Identity) -> bool) -> HashMap<Identity, String> {
        fn visit(value: &JsonValue, pointer: &mut String, see: &mut dyn FnMut(Identity, &str)) {
            see(value, pointer);
            let mut descend = |step: &str, child| {
                let length = pointer.len();
                pointer.extend(["/", step]);
                visit(child, pointer, see);
                pointer.truncate(length);
            };
            for member in value.as_object().unwrap_or_default() {
                descend(&pointer_step(member.key()), member.value());
            }
            for (index, item) in value.as_array().unwrap_or_default().iter().enumerate() {
                descend(&index.to_string(), item);
            }
        }
        let mut found = HashMap::new();
        visit(&self.value, &mut String::new(), &mut |part, pointer| {
            found.extend(is_wanted(part).then(|| (part, pointer.to_owned())));
        });
        found
    }
}

#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub value: &'a JsonValue,
    pub document: &'a Document,
}

impl<'a> Part<'a> {
    pub const fn identity(self) -> Identity {
        self.value
    }

    /// `value` must lie within this part's document.
    pub const fn at(self, value: &'a JsonValue) -> Self {
        Self { value, ..self }
    }

    pub fn fault(self, cause: impl Into<String>) -> SpecError {
        let pointer = self.document.pointers(|it| it == self.identity()).into_values().next();
        let file = self.document.name.clone();
        SpecError { file, pointer: pointer.unwrap_or_default(), cause: cause.into() }
    }

    pub fn mismatch(self, expected: &str) -> SpecError {
        let found = match self.value.view() {
            Json::Array(_) | Json::Object(_) => Kind::of(self.value).noun().to_owned(),
            _ => format!("{:.80}", self.value.to_string()),
        };
        self.fault(format!("expected {expected}, found {found}"))
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.value.get(key).map(|value| self.at(value))
    }

    /// As [`Self::get`]. Many tools write `null` for a member that they mean to leave out.
    pub fn optional(self, key: &str) -> Option<Self> {
        self.get(key).filter(|member| !member.value.is_null())
    }

    pub fn member(self, key: &str) -> Read<Self> {
        self.get(key).ok_or_else(|| match self.value.as_object() {
            Some(_) => self.fault(format!("the member {key:?} is missing")),
            None => self.mismatch("an object"),
        })
    }

    pub fn entries(self) -> Read<Vec<(&'a str, Self)>> {
        let members = self.value.as_object().ok_or_else(|| self.mismatch("an object"))?;
        Ok(members.iter().map(|it| (it.key(), self.at(it.value()))).collect())
    }

    pub fn items(self) -> Read<Vec<Self>> {
        let items = self.value.as_array().ok_or_else(|| self.mismatch("an array"))?;
        Ok(items.iter().map(|item| self.at(item)).collect())
    }

    pub fn text(self) -> Read<&'a str> {
        self.value.as_str().ok_or_else(|| self.mismatch("a string"))
    }

    pub fn integer(self) -> Read<i64> {
        let integer = self.value.as_number().and_then(|number| number.to_i64());
        integer.ok_or_else(|| self.mismatch("an integer"))
    }

    /// The items of a member that may be left out.
    pub fn items_of(self, key: &str) -> Read<Vec<Self>> {
        self.optional(key).map_or(Ok(Vec::new()), Self::items)
    }

    /// The entries of a member that may be left out.
    pub fn entries_of(self, key: &str) -> Read<Vec<(&'a str, Self)>> {
        self.optional(key).map_or(Ok(Vec::new()), Self::entries)
    }

    /// The text of a member that may be left out.
    pub fn text_of(self, key: &str) -> Read<Option<&'a str>> {
        self.optional(key).map(Self::text).transpose()
    }

    /// A boolean member that is false if it is left out.
    pub fn flag(self, key: &str) -> Read<bool> {
        let read = |flag: Self| flag.value.as_bool().ok_or_else(|| flag.mismatch("a boolean"));
        self.optional(key).map_or(Ok(false), read)
    }
}
