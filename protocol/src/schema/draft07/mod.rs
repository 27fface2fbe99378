//! Reading anyone's draft-07 schemas: their structure, the values that they take, and samples.

mod cases;
mod depth;
mod equal;
pub(crate) mod matching;
mod sample;
mod validate;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use moltzap_protocol_pattern::Pattern;
use serde_json::Value;

pub(super) use cases::{Case, Cases, Kind};
pub(super) use equal::{equal, equal_keywords};
pub(super) use sample::{Sampler, number_range};

use super::bundle::{Bundle, referent};

/// The schema that takes every value.
pub(super) static ANY: Value = Value::Bool(true);

/// One bundle's schemas. Loading has checked that its references resolve and end.
pub(super) struct Schemas<'a> {
    definitions: BTreeMap<&'a str, &'a Value>,
    patterns: RefCell<HashMap<String, Option<Pattern>>>,
    /// Whether a schema has a value of at most so many levels.
    fitting: RefCell<HashMap<(*const Value, usize), bool>>,
}

/// A schema, and what to call the place where it stands.
#[derive(Clone)]
pub(super) struct Site<'a> {
    pub(super) schema: &'a Value,
    pub(super) place: String,
}

/// What a keyword's value is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    Schema,
    Schemas,
    NamedSchemas,
    /// Something that says nothing about which values are valid.
    Annotation,
    Data,
}

pub(super) fn holds(keyword: &str, value: &Value) -> Holds {
    match keyword {
        "items" if value.is_array() => Holds::Schemas,
        "allOf" | "anyOf" | "oneOf" => Holds::Schemas,
        "items" | "additionalItems" | "additionalProperties" | "propertyNames" => Holds::Schema,
        "contains" | "not" | "if" | "then" | "else" => Holds::Schema,
        "properties" | "patternProperties" | "dependencies" | "definitions" => Holds::NamedSchemas,
        "title" | "description" | "default" | "examples" | "deprecated" => Holds::Annotation,
        "readOnly" | "writeOnly" | "$comment" | "$schema" | "$id" => Holds::Annotation,
        _ if keyword.starts_with("x-") => Holds::Annotation,
        _ => Holds::Data,
    }
}

/// A schema's keywords, without its annotations, sorted.
pub(super) fn constraints(schema: &Value) -> Vec<(&str, &Value)> {
    let all = schema.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value));
    let mut constraints: Vec<_> =
        all.filter(|(key, value)| holds(key, value) != Holds::Annotation).collect();
    constraints.sort_by_key(|(key, _)| *key);
    constraints
}

impl<'a> Schemas<'a> {
    pub(super) fn of(bundle: &'a Bundle) -> Self {
        Self {
            definitions: bundle.definitions(),
            patterns: RefCell::default(),
            fitting: RefCell::default(),
        }
    }

    /// The schema that `schema` merely stands for, and its name if it is a definition.
    fn step(&self, schema: &'a Value) -> Option<(Option<&'a str>, &'a Value)> {
        if let Some(reference) = schema["$ref"].as_str() {
            let (&name, &target) = self.definitions.get_key_value(referent(reference)?.as_str())?;
            return Some((Some(name), target));
        }
        match schema.get("allOf").and_then(Value::as_array).map(Vec::as_slice) {
            Some([only]) if constraints(schema).len() == 1 => Some((None, only)),
            _ => None,
        }
    }

    /// `schema`, and each that it stands for in turn.
    fn chain(&self, schema: &'a Value) -> impl Iterator<Item = (Option<&'a str>, &'a Value)> {
        std::iter::successors(Some((None, schema)), |(_, schema)| self.step(schema))
    }

    pub(super) fn resolve(&self, schema: &'a Value) -> &'a Value {
        self.chain(schema).last().map_or(schema, |(_, target)| target)
    }

    /// The first definition that `schema` stands for.
    pub(super) fn name_of(&self, schema: &'a Value) -> Option<&'a str> {
        self.chain(schema).find_map(|(name, _)| name)
    }

    /// The resolved schema, whose place is the definition that it stands in.
    pub(super) fn site(&self, schema: &'a Value, place: String) -> Site<'a> {
        let name = self.chain(schema).filter_map(|(name, _)| name).last();
        Site { schema: self.resolve(schema), place: name.map_or(place, str::to_owned) }
    }

    /// An annotation of `schema`, or of what it stands for.
    pub(super) fn annotation(&self, schema: &'a Value, keyword: &str) -> Option<&'a Value> {
        self.chain(schema).find_map(|(_, schema)| schema.get(keyword))
    }
}

/// The members of an object's schema, sorted by name.
pub(super) fn properties(schema: &Value) -> BTreeMap<&str, &Value> {
    schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, it)| (name.as_str(), it))
        .collect()
}

pub(super) fn required(schema: &Value) -> Vec<&str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// Every name that an object's schema speaks of: the required ones in their order, then the others.
pub(super) fn member_names(schema: &Value) -> Vec<&str> {
    let mut seen = std::collections::HashSet::new();
    required(schema)
        .into_iter()
        .chain(properties(schema).into_keys())
        .filter(|name| seen.insert(*name))
        .collect()
}

/// The schema of the members that an object's schema does not name.
pub(super) fn additional(schema: &Value) -> &Value {
    schema.get("additionalProperties").unwrap_or(&ANY)
}

pub(super) fn member<'v>(schema: &'v Value, name: &str) -> &'v Value {
    schema["properties"].get(name).unwrap_or_else(|| additional(schema))
}

/// The schemas of an array's first items, where it is a tuple.
pub(super) fn prefix(schema: &Value) -> &[Value] {
    schema["items"].as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn item(schema: &Value, index: usize) -> &Value {
    let rest = schema.get(if schema["items"].is_array() { "additionalItems" } else { "items" });
    prefix(schema).get(index).or(rest).unwrap_or(&ANY)
}

/// The least and the greatest length, number of items or number of members.
pub(super) fn size_range(schema: &Value, kind: Kind) -> (usize, usize) {
    let bound = |prefix: &str| {
        let count = schema[format!("{prefix}{}", kind.size_keyword())].as_u64();
        count.map(|count| usize::try_from(count).unwrap_or(usize::MAX))
    };
    let is_fixed = kind == Kind::Array && *item(schema, usize::MAX) == false;
    let most = if is_fixed { prefix(schema).len() } else { usize::MAX };
    (bound("min").unwrap_or(0), bound("max").unwrap_or(usize::MAX).min(most))
}
