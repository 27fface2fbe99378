//! Whether a schema takes a value. `None` means that this cannot be told: the format is unknown,
//! the pattern needs backtracking, or the work is past its limit.
//!
//! A validator crate would give two answers where the diff needs three, and would be compiled by
//! every user of this one. The tests compare ours with one.

use serde_json::{Map, Value};

use super::cases::has_type;
use super::{Schemas, constraints, item};
use crate::schema::print::compact;
use crate::wire::value::Scalar;
use crate::wire::{DateTime, Uri, Uuid};

const MOST_STEPS: usize = 2_000_000;
const MOST_LEVELS: usize = 200;

type Answer = Option<bool>;

fn all(answers: impl IntoIterator<Item = Answer>) -> Answer {
    let mut is_certain = true;
    for answer in answers {
        match answer {
            Some(false) => return Some(false),
            _ => is_certain &= answer.is_some(),
        }
    }
    is_certain.then_some(true)
}

fn not(answer: Answer) -> Answer {
    answer.map(|yes| !yes)
}

fn any(answers: impl IntoIterator<Item = Answer>) -> Answer {
    not(all(answers.into_iter().map(not)))
}

impl<'a> Schemas<'a> {
    pub(in crate::schema) fn takes(&self, schema: &'a Value, value: &Value) -> Answer {
        Run { schemas: self, steps: 0, levels: 0 }.schema(schema, value)
    }

    /// As [`Self::takes`], for a value that the schema's own `enum` is known to list.
    pub(super) fn takes_listed(&self, schema: &'a Value, value: &Value) -> Answer {
        let mut run = Run { schemas: self, steps: 0, levels: 0 };
        let others = constraints(schema)
            .into_iter()
            .filter(|(key, _)| *key != "enum" || schema.get("const").is_some());
        all(others
            .map(|(keyword, argument)| run.keyword(schema, keyword, argument, value))
            .chain([Some(*schema != false)]))
    }

    fn matches(&self, source: &str, text: &str) -> Answer {
        let mut patterns = self.patterns.borrow_mut();
        let regex = patterns
            .entry(source.to_owned())
            .or_insert_with(|| moltzap_protocol_pattern::Pattern::new(source).ok());
        Some(regex.as_ref()?.is_match(text))
    }
}

struct Run<'s, 'a> {
    schemas: &'s Schemas<'a>,
    steps: usize,
    levels: usize,
}

impl<'a> Run<'_, 'a> {
    fn schema(&mut self, schema: &'a Value, value: &Value) -> Answer {
        self.steps += 1;
        if self.steps > MOST_STEPS || self.levels > MOST_LEVELS {
            return None;
        }
        let schema = self.schemas.resolve(schema);
        if let Value::Bool(answer) = schema {
            return Some(*answer);
        }
        self.levels += 1;
        let answer = all(constraints(schema)
            .into_iter()
            .map(|(key, argument)| self.keyword(schema, key, argument, value)));
        self.levels -= 1;
        answer
    }

    fn keyword(
        &mut self,
        schema: &'a Value,
        keyword: &str,
        argument: &'a Value,
        value: &Value,
    ) -> Answer {
        let listed = argument.as_array().map_or(&[][..], Vec::as_slice);
        match (keyword, value) {
            ("type", _) => Some(
                has_type(schema, type_name(value))
                    || is_integer(value) && has_type(schema, "integer"),
            ),
            ("const", _) => Some(argument == value),
            ("enum", _) => Some(listed.contains(value)),
            ("allOf", _) => all(listed.iter().map(|arm| self.schema(arm, value))),
            ("anyOf", _) => any(listed.iter().map(|arm| self.schema(arm, value))),
            ("oneOf", _) => {
                let fitting = listed.iter().map(|arm| self.schema(arm, value).map(usize::from));
                Some(fitting.sum::<Option<usize>>()? == 1)
            }
            ("not", _) => not(self.schema(argument, value)),
            ("if", _) => {
                match schema.get(if self.schema(argument, value)? { "then" } else { "else" }) {
                    Some(branch) => self.schema(branch, value),
                    None => Some(true),
                }
            }
            (_, Value::Number(number)) => number_keyword(keyword, argument, number.as_f64()?),
            ("pattern", Value::String(text)) => self.schemas.matches(argument.as_str()?, text),
            ("format", Value::String(text)) => match argument.as_str()? {
                "uuid" => Some(Uuid::parse(text).is_ok()),
                "date-time" => Some(DateTime::parse(text).is_ok()),
                "uri" => Some(Uri::parse(text).is_ok()),
                _ => None,
            },
            ("minLength" | "maxLength", Value::String(text)) => {
                size_keyword(keyword, argument, text.chars().count())
            }
            (_, Value::Array(items)) => self.array_keyword(schema, keyword, argument, items),
            (_, Value::Object(members)) => {
                self.object_keyword(schema, keyword, argument, (value, members))
            }
            _ => Some(true),
        }
    }

    fn array_keyword(
        &mut self,
        schema: &'a Value,
        keyword: &str,
        argument: &'a Value,
        items: &[Value],
    ) -> Answer {
        match keyword {
            "items" => all(items
                .iter()
                .enumerate()
                .map(|(index, it)| self.schema(item(schema, index), it))),
            "contains" => any(items.iter().map(|it| self.schema(argument, it))),
            "minItems" | "maxItems" => size_keyword(keyword, argument, items.len()),
            "uniqueItems" if *argument == true => Some(
                items.iter().map(compact).collect::<std::collections::HashSet<_>>().len()
                    == items.len(),
            ),
            _ => Some(true),
        }
    }

    fn object_keyword(
        &mut self,
        schema: &'a Value,
        keyword: &str,
        argument: &'a Value,
        (value, members): (&Value, &Map<String, Value>),
    ) -> Answer {
        let has_all = |names: &Value| {
            Some(
                names
                    .as_array()?
                    .iter()
                    .filter_map(Value::as_str)
                    .all(|it| members.contains_key(it)),
            )
        };
        let (schemas, named) = (self.schemas, argument.as_object().into_iter().flatten());
        match keyword {
            "required" => has_all(argument),
            "minProperties" | "maxProperties" => size_keyword(keyword, argument, members.len()),
            "propertyNames" => {
                all(members.keys().map(|key| self.schema(argument, &key.as_str().into())))
            }
            "properties" => all(members
                .iter()
                .filter_map(|(key, it)| Some(self.schema(argument.get(key)?, it)))),
            "patternProperties" => all(named.map(|(pattern, inner)| {
                all(members.iter().map(|(key, it)| {
                    any([not(schemas.matches(pattern, key)), self.schema(inner, it)])
                }))
            })),
            "additionalProperties" => all(members
                .iter()
                .filter(|(key, _)| schema["properties"].get(key).is_none())
                .map(|(key, it)| {
                    let patterns =
                        schema["patternProperties"].as_object().into_iter().flat_map(Map::keys);
                    any(patterns
                        .map(|pattern| schemas.matches(pattern, key))
                        .chain([self.schema(argument, it)]))
                })),
            "dependencies" => {
                all(named.filter(|(key, _)| members.contains_key(*key)).map(|(_, needs)| {
                    if needs.is_array() { has_all(needs) } else { self.schema(needs, value) }
                }))
            }
            _ => Some(true),
        }
    }
}

fn type_name(value: &Value) -> &'static str {
    super::Kind::of(value)
        .map_or(if value.is_null() { "null" } else { "boolean" }, super::Kind::name)
}

fn is_integer(value: &Value) -> bool {
    value.as_f64().is_some_and(|number| number.fract() == 0.0)
}

fn size_keyword(keyword: &str, argument: &Value, size: usize) -> Answer {
    let (size, bound) = (size as u64, argument.as_u64()?);
    Some(if keyword.starts_with("min") { size >= bound } else { size <= bound })
}

fn number_keyword(keyword: &str, argument: &Value, number: f64) -> Answer {
    Some(match (keyword, argument.as_f64()) {
        ("minimum", Some(bound)) => number >= bound,
        ("maximum", Some(bound)) => number <= bound,
        ("exclusiveMinimum", Some(bound)) => number > bound,
        ("exclusiveMaximum", Some(bound)) => number < bound,
        ("multipleOf", Some(step)) => match (number / step - (number / step).round()).abs() {
            0.0 => true,
            // Validators round decimal fractions in different ways.
            ..1e-9 => return None,
            _ => false,
        },
        _ => true,
    })
}
