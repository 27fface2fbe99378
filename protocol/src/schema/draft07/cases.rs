//! A schema as a union of simple cases, whichever way it is spelt.

use std::collections::HashSet;

use serde_json::Value;

use super::{Schemas, Site, additional, constraints, properties, required};

/// The kinds of value of which there are endlessly many.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::schema) enum Kind {
    String,
    Number,
    Array,
    Object,
}

impl Kind {
    pub(in crate::schema) fn of(value: &Value) -> Option<Self> {
        match value {
            Value::String(_) => Some(Self::String),
            Value::Number(_) => Some(Self::Number),
            Value::Array(_) => Some(Self::Array),
            Value::Object(_) => Some(Self::Object),
            Value::Null | Value::Bool(_) => None,
        }
    }

    pub(in crate::schema) fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Number => "number",
            Self::Array => "array",
            Self::Object => "object",
        }
    }

    /// What follows `min` and `max` in the keywords that bound its size.
    pub(in crate::schema) fn size_keyword(self) -> &'static str {
        match self {
            Self::String => "Length",
            Self::Array => "Items",
            Self::Object | Self::Number => "Properties",
        }
    }
}

/// The values of one kind that a schema takes.
#[derive(Clone)]
pub(in crate::schema) struct Case<'a> {
    pub(in crate::schema) kind: Kind,
    pub(in crate::schema) site: Site<'a>,
}

#[derive(Default)]
pub(in crate::schema) struct Cases<'a> {
    /// Null, booleans, and the values of `enum` and `const`, each with its place.
    pub(in crate::schema) listed: Vec<(Value, String)>,
    pub(in crate::schema) endless: Vec<Case<'a>>,
}

/// Whether the `type` of `schema` lets in the type `name`.
pub(super) fn has_type(schema: &Value, name: &str) -> bool {
    match &schema["type"] {
        Value::Array(names) => names.iter().any(|it| it == name),
        Value::Null => *schema != false,
        only => only == name,
    }
}

impl Case<'_> {
    pub(in crate::schema) fn is_integer(&self) -> bool {
        self.kind == Kind::Number && !has_type(self.site.schema, "number")
    }

    /// "string", "integer".
    pub(in crate::schema) fn type_name(&self) -> &'static str {
        if self.is_integer() { "integer" } else { self.kind.name() }
    }
}

impl<'a> Schemas<'a> {
    pub(in crate::schema) fn cases(&self, site: &Site<'a>) -> Cases<'a> {
        let mut cases = Cases::default();
        self.gather(site, &mut HashSet::new(), &mut cases);
        cases
    }

    fn gather(&self, site: &Site<'a>, seen: &mut HashSet<*const Value>, cases: &mut Cases<'a>) {
        let (schema, place) = (site.schema, &site.place);
        if !seen.insert(schema) {
            return;
        }
        if let Some(arms) = self.arms(schema) {
            for arm in arms {
                let label =
                    self.label(self.resolve(arm), arms).map(|label| format!("{place}({label})"));
                self.gather(&self.site(arm, label.unwrap_or_else(|| place.clone())), seen, cases);
            }
            return;
        }
        let named = schema
            .get("const")
            .map(std::slice::from_ref)
            .or(schema["enum"].as_array().map(Vec::as_slice));
        let simple = [Value::Null, false.into(), true.into()];
        let listed = named
            .unwrap_or(&simple)
            .iter()
            .filter(|value| self.takes_listed(schema, value) != Some(false));
        cases.listed.extend(listed.map(|value| (value.clone(), place.clone())));
        if named.is_none() {
            let is_in = |kind: &Kind| {
                has_type(schema, kind.name())
                    || *kind == Kind::Number && has_type(schema, "integer")
            };
            let kinds =
                [Kind::String, Kind::Number, Kind::Array, Kind::Object].into_iter().filter(is_in);
            cases.endless.extend(kinds.map(|kind| Case { kind, site: site.clone() }));
        }
    }

    /// The arms of a schema that is nothing but a union in which a value needs to fit only one.
    pub(in crate::schema) fn arms(&self, schema: &'a Value) -> Option<&'a [Value]> {
        match constraints(schema)[..] {
            [("anyOf", Value::Array(arms))] => Some(arms),
            [("oneOf", Value::Array(arms))] => {
                let is_apart = |(at, arm): (usize, &'a Value)| {
                    arms[..at].iter().all(|other| self.are_disjoint(arm, other))
                };
                (self.are_tagged_apart(arms) || arms.iter().enumerate().all(is_apart))
                    .then_some(arms)
            }
            _ => None,
        }
    }

    /// Whether all are objects with another string under one key, which is quick to see.
    fn are_tagged_apart(&self, arms: &'a [Value]) -> bool {
        let tag = |arm: &'a Value| {
            let arm = Some(self.resolve(arm)).filter(|arm| arm["type"] == "object")?;
            self.tags(arm).into_iter().find_map(|(key, tag)| Some((key, tag.as_str()?)))
        };
        let (keys, tags): (HashSet<_>, HashSet<_>) = arms.iter().filter_map(tag).unzip();
        keys.len() == 1 && tags.len() == arms.len()
    }

    /// Whether it is plain that no value fits both.
    fn are_disjoint(&self, a: &'a Value, b: &'a Value) -> bool {
        let (a, b) = (self.resolve(a), self.resolve(b));
        let refuses_all_of = |schema, other: &Value| {
            let named = other
                .get("const")
                .map(std::slice::from_ref)
                .or(other["enum"].as_array().map(Vec::as_slice));
            named.is_some_and(|values| {
                values.iter().all(|value| self.takes(schema, value) == Some(false))
            })
        };
        let lacks_a_key_of = |schema: &Value, other| {
            let is_closed =
                *additional(schema) == false && schema.get("patternProperties").is_none();
            is_closed && required(other).iter().any(|key| schema["properties"].get(key).is_none())
        };
        let objects_differ = || {
            let tags = self.tags(a);
            lacks_a_key_of(a, b)
                || lacks_a_key_of(b, a)
                || self
                    .tags(b)
                    .iter()
                    .any(|(key, value)| tags.iter().any(|it| it.0 == *key && it.1 != *value))
        };
        let is_numeric = |schema| has_type(schema, "number") || has_type(schema, "integer");
        let share = |name| has_type(a, name) && has_type(b, name);
        let types_differ = !(["null", "boolean", "string", "array"].into_iter().any(share)
            || is_numeric(a) && is_numeric(b));
        refuses_all_of(a, b)
            || refuses_all_of(b, a)
            || types_differ && (!share("object") || objects_differ())
    }

    /// The required members that can have only one value.
    pub(in crate::schema) fn tags(&self, object: &'a Value) -> Vec<(&'a str, &'a Value)> {
        let only = |name: &'a str| {
            let member = self.resolve(object["properties"].get(name)?);
            match member["enum"].as_array().map(Vec::as_slice) {
                Some([only]) => Some((name, only)),
                _ => Some((name, member.get("const")?)),
            }
        };
        required(object).into_iter().filter_map(only).collect()
    }

    /// What to call an arm: its tag, or else a key that no other has.
    pub(in crate::schema) fn label(&self, arm: &'a Value, arms: &'a [Value]) -> Option<String> {
        if let Some((_, tag)) = self.tags(arm).first() {
            return Some(tag.as_str().map_or_else(|| tag.to_string(), str::to_owned));
        }
        let objects: Vec<_> = arms
            .iter()
            .map(|it| self.resolve(it))
            .filter(|it| it["properties"].is_object())
            .collect();
        let is_own = |key: &&str| {
            objects.iter().filter(|it| it["properties"].get(key).is_some()).count() == 1
        };
        properties(arm).into_keys().filter(|_| objects.len() > 1).find(is_own).map(str::to_owned)
    }

    /// The keywords of `schema` that its cases leave out, and that only equality can compare.
    pub(in crate::schema) fn opaque(&self, schema: &'a Value) -> Vec<(&'a str, &'a Value)> {
        let has_patterns = schema.get("patternProperties").is_some();
        let is_understood = |keyword: &str| match keyword {
            "type" | "enum" | "const" | "definitions" | "required" | "propertyNames" => true,
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => true,
            "minLength" | "maxLength" | "pattern" | "format" | "minProperties"
            | "maxProperties" => true,
            "items" | "additionalItems" | "minItems" | "maxItems" | "uniqueItems" => true,
            "properties" | "additionalProperties" => !has_patterns,
            "anyOf" | "oneOf" => self.arms(schema).is_some(),
            _ => false,
        };
        constraints(schema).into_iter().filter(|(keyword, _)| !is_understood(keyword)).collect()
    }
}
