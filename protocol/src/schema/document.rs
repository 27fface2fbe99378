//! Walks a JSON document, and says where in it a fault lies.

use std::fmt;

use crate::wire::invalid::{pointer_segment, printable, quote, shorten};
use crate::wire::{Json, JsonMember, JsonNumber, JsonValue};

/// Why a bundle, or another file about a protocol, could not be built or read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BundleError {
    path: String,
    cause: String,
}

impl BundleError {
    pub(super) fn new(path: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { path: path.into(), cause: cause.into() }
    }

    /// The JSON Pointer of the fault within the document.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What is wrong there.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for BundleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", printable(&self.path))?;
        }
        f.write_str(&printable(&self.cause))
    }
}

impl std::error::Error for BundleError {}

type Read<T> = Result<T, BundleError>;

/// A value of a document that lives for `'a`. Its path is spelt out only for an error.
pub(super) struct Cursor<'a, 'p> {
    pub(super) value: &'a JsonValue,
    parent: Option<(&'p Cursor<'a, 'p>, Step<'a>)>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Cursor<'a, '_> {
    pub(super) const fn new(document: &'a JsonValue) -> Self {
        Self { value: document, parent: None }
    }

    fn path(&self) -> String {
        match self.parent {
            None => String::new(),
            Some((parent, Step::Key(key))) => format!("{}/{}", parent.path(), pointer_segment(key)),
            Some((parent, Step::Index(index))) => format!("{}/{index}", parent.path()),
        }
    }

    pub(super) fn fault(&self, cause: impl Into<String>) -> BundleError {
        BundleError::new(self.path(), cause)
    }

    pub(super) fn mismatch(&self, expected: &str) -> BundleError {
        let found = match self.value.view() {
            Json::Array(_) => "an array".to_owned(),
            Json::Object(_) => "an object".to_owned(),
            Json::String(text) => quote(text),
            Json::Null | Json::Bool(_) | Json::Number(_) => {
                shorten(&self.value.to_string(), 40).into_owned()
            }
        };
        self.fault(format!("expected {expected}, found {found}"))
    }

    /// `member` must be one of this object's.
    pub(super) fn at_member(&self, member: &'a JsonMember) -> Cursor<'a, '_> {
        Cursor { value: member.value(), parent: Some((self, Step::Key(member.key()))) }
    }

    fn members(&self) -> Read<&'a [JsonMember]> {
        self.value.as_object().ok_or_else(|| self.mismatch("an object"))
    }

    pub(super) fn optional(&self, key: &str) -> Read<Option<Cursor<'a, '_>>> {
        Ok(self
            .members()?
            .iter()
            .find(|member| member.key() == key)
            .map(|member| self.at_member(member)))
    }

    pub(super) fn member(&self, key: &str) -> Read<Cursor<'a, '_>> {
        self.optional(key)?.ok_or_else(|| self.fault(format!("the member {key:?} is missing")))
    }

    pub(super) fn entries(&self) -> Read<Vec<(&'a str, Cursor<'a, '_>)>> {
        Ok(self.members()?.iter().map(|member| (member.key(), self.at_member(member))).collect())
    }

    pub(super) fn sorted_entries(&self) -> Read<Vec<(&'a str, Cursor<'a, '_>)>> {
        let mut entries = self.entries()?;
        entries.sort_unstable_by_key(|(key, _)| *key);
        Ok(entries)
    }

    pub(super) fn items(&self) -> Read<Vec<Cursor<'a, '_>>> {
        let items = self.value.as_array().ok_or_else(|| self.mismatch("an array"))?;
        let at = |(index, value)| Cursor { value, parent: Some((self, Step::Index(index))) };
        Ok(items.iter().enumerate().map(at).collect())
    }

    pub(super) fn text(&self) -> Read<&'a str> {
        self.value.as_str().ok_or_else(|| self.mismatch("a string"))
    }

    pub(super) fn strings(&self) -> Read<Vec<&'a str>> {
        self.items()?.iter().map(Cursor::text).collect()
    }

    pub(super) fn boolean(&self) -> Read<bool> {
        self.value.as_bool().ok_or_else(|| self.mismatch("a boolean"))
    }

    pub(super) fn number(&self) -> Read<&'a JsonNumber> {
        self.value.as_number().ok_or_else(|| self.mismatch("a number"))
    }

    pub(super) fn integer(&self) -> Read<i64> {
        self.value
            .as_number()
            .and_then(JsonNumber::to_i64)
            .ok_or_else(|| self.mismatch("an integer"))
    }

    pub(super) fn count(&self) -> Read<usize> {
        let count = self
            .value
            .as_number()
            .and_then(JsonNumber::to_u64)
            .ok_or_else(|| self.mismatch("a count"))?;
        Ok(count.try_into().unwrap_or(usize::MAX))
    }

    pub(super) fn optional_text(&self, key: &str) -> Read<Option<String>> {
        self.optional(key)?.map(|member| member.text().map(str::to_owned)).transpose()
    }

    /// A boolean member that is false if it is left out.
    pub(super) fn flag(&self, key: &str) -> Read<bool> {
        self.optional(key)?.map_or(Ok(false), |member| member.boolean())
    }
}
