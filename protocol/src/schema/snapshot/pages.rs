//! Cuts a bundle into a page for each method, shared type, error and catalog.

use std::collections::{BTreeMap, HashMap};

use crate::schema::bundle::Bundle;
use crate::schema::print::{array, object, pretty};
use crate::schema::reference::referent;
use crate::wire::{Json, JsonMember, JsonValue};

/// The order of a page's first keys. The others are sorted.
const LEADING_KEYS: &[&str] =
    &["name", "code", "message", "description", "layer", "caller", "sender", "params", "result"];

/// The members of an entry that have a schema, and how a type that is made for one is named.
const PARTS: [(&str, &str); 3] = [("params", "Params"), ("result", "Result"), ("data", "Data")];

/// Each page's text, by its name, such as `method.task/list`.
pub(super) fn pages(bundle: &Bundle) -> BTreeMap<String, String> {
    let document = bundle.document();
    let section = |key| {
        document
            .get(key)
            .and_then(JsonValue::as_object)
            .unwrap_or_default()
            .iter()
            .map(JsonMember::pair)
    };
    let mut cutter = Cutter {
        definitions: section("definitions").collect(),
        references: HashMap::new(),
        error_names: bundle
            .errors()
            .iter()
            .map(|error| (error.code, error.name.as_str()))
            .collect(),
    };
    cutter.count_references(document);

    let mut pages = Vec::new();
    for (kind, key) in [("method", "methods"), ("notification", "notifications")] {
        pages.extend(
            section(key).map(|(name, entry)| (format!("{kind}.{name}"), cutter.entry(name, entry))),
        );
    }
    let errors = bundle
        .errors()
        .iter()
        .zip(document.get("errors").and_then(JsonValue::as_array).unwrap_or_default());
    pages.extend(
        errors.map(|(error, entry)| {
            (format!("error.{}", error.name), cutter.entry(&error.name, entry))
        }),
    );
    pages.extend(
        section("catalogs").map(|(name, methods)| (format!("catalog.{name}"), methods.clone())),
    );
    pages.extend(
        cutter
            .definitions
            .into_iter()
            .map(|(name, schema)| (format!("type.{name}"), schema.clone())),
    );
    let has_own_pages = |key| {
        ["methods", "notifications", "errors", "catalogs", "definitions", "format"].contains(&key)
    };
    let rest = document
        .as_object()
        .unwrap_or_default()
        .iter()
        .filter(|member| !has_own_pages(member.key()));
    pages.push((
        "protocol".to_owned(),
        object(rest.map(|member| (member.key(), Some(member.value().clone())))),
    ));
    pages.into_iter().map(|(name, page)| (name, pretty(&page, LEADING_KEYS))).collect()
}

struct Cutter<'a> {
    /// Those that no entry has taken in.
    definitions: BTreeMap<&'a str, &'a JsonValue>,
    references: HashMap<String, usize>,
    error_names: HashMap<i64, &'a str>,
}

fn referent_of(schema: &JsonValue) -> Option<String> {
    referent(schema.get("$ref")?.as_str()?)
}

impl<'a> Cutter<'a> {
    fn count_references(&mut self, value: &JsonValue) {
        if let Some(name) = referent_of(value) {
            *self.references.entry(name).or_default() += 1;
        }
        match value.view() {
            Json::Array(items) => items.iter().for_each(|item| self.count_references(item)),
            Json::Object(members) => {
                members.iter().for_each(|it| self.count_references(it.value()));
            }
            Json::Null | Json::Bool(_) | Json::Number(_) | Json::String(_) => {}
        }
    }

    /// A method or an error, with the types that are its alone. Errors are listed by name, so that a
    /// change to a code touches only that error's page.
    fn entry(&mut self, name: &str, entry: &JsonValue) -> JsonValue {
        let mut members = BTreeMap::from([("name", Some(name.into()))]);
        for (key, value) in entry.as_object().unwrap_or_default().iter().map(JsonMember::pair) {
            let shown = match value.as_array().filter(|_| key == "errors") {
                Some(codes) => {
                    let name = |listed: &JsonValue| match listed.get("name") {
                        Some(name) => name.as_str().map(str::to_owned),
                        None => {
                            Some(self.error_names.get(&listed.as_number()?.to_i64()?)?.to_string())
                        }
                    };
                    let mut names = Vec::from_iter(codes.iter().filter_map(name));
                    names.sort_unstable();
                    array(names)
                }
                None => self.take_own_type(key, value).unwrap_or(value).clone(),
            };
            members.insert(key, Some(shown));
        }
        object(members)
    }

    fn take_own_type(&mut self, key: &str, schema: &JsonValue) -> Option<&'a JsonValue> {
        let (_, suffix) = PARTS.iter().find(|(part, _)| *part == key)?;
        let name = referent_of(schema)
            .filter(|name| name.ends_with(suffix) && self.references[name] == 1)?;
        self.definitions.remove(name.as_str())
    }
}
