//! Values that a schema takes, the same on every run. They are checked before they are shown.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::depth::MOST_LEVELS;
use super::matching::matching;
use super::{Case, Kind, Schemas, additional, item, member, member_names, required, size_range};
use crate::wire::bridge::number_value;

/// The most values, and the most characters in a string, that one sample may have.
const MOST_VALUES: usize = 200_000;
const MOST_CHARACTERS: usize = 2_000_000;

/// After so many values a sample gets only what it must have.
const ROOMY_VALUES: usize = 64;

/// How many strings of a pattern are tried for one that also fits the other keywords.
const TRIES: usize = 8;

pub(in crate::schema) struct Sampler<'s, 'a> {
    schemas: &'s Schemas<'a>,
    /// The arrays and objects that are being filled in. Meeting one again is a dead end.
    open: Vec<*const Value>,
    values: usize,
    characters: usize,
}

/// The least and the greatest number of a case, both included.
pub(in crate::schema) fn number_range(case: &Case<'_>) -> (f64, f64) {
    let bound = |keyword: &str| case.site.schema[keyword].as_f64();
    let least = [bound("minimum"), bound("exclusiveMinimum").map(f64::next_up)];
    let most = [bound("maximum"), bound("exclusiveMaximum").map(f64::next_down)];
    let least = least.into_iter().flatten().fold(f64::MIN, f64::max);
    let most = most.into_iter().flatten().fold(f64::MAX, f64::min);
    if case.is_integer() { (least.ceil(), most.floor()) } else { (least, most) }
}

impl<'s, 'a> Sampler<'s, 'a> {
    pub(in crate::schema) fn new(schemas: &'s Schemas<'a>) -> Self {
        Self { schemas, open: Vec::new(), values: 0, characters: 0 }
    }

    /// A small value of `schema`. Different variants differ, as far as it has that many.
    pub(in crate::schema) fn value(&mut self, schema: &'a Value, variant: usize) -> Option<Value> {
        self.values = Some(self.values + 1).filter(|values| *values < MOST_VALUES)?;
        let mut cases = self.schemas.cases(&self.schemas.site(schema, String::new()));
        let listed = || {
            cases
                .listed
                .get(variant.checked_rem(cases.listed.len())?)
                .map(|(value, _)| value.clone())
        };
        let recurs = cases.endless.iter().any(|case| self.repeats(case.site.schema) > 0);
        if recurs || self.is_crowded() {
            if !cases.listed.is_empty() {
                return listed();
            }
            cases.endless.sort_by_cached_key(|case| self.schemas.least_depth(case));
        }
        let schemas = self.schemas;
        let mut possible = cases.endless.iter().filter(|case| schemas.least_depth(case).is_some());
        possible.find_map(|case| self.case(case, variant)).or_else(listed)
    }

    fn repeats(&self, schema: *const Value) -> usize {
        self.open.iter().filter(|open| **open == schema).count()
    }

    fn is_crowded(&self) -> bool {
        self.values > ROOMY_VALUES || self.open.iter().any(|open| self.repeats(*open) > 1)
    }

    /// Some values of each case of `schema`, and of each schema that it combines.
    pub(in crate::schema) fn assortment(&mut self, schema: &'a Value) -> Vec<Value> {
        let schema = self.schemas.resolve(schema);
        let lists = ["allOf", "anyOf", "oneOf"].iter().filter_map(|key| schema[key].as_array());
        let singles = ["not", "if", "then", "else"].iter().filter_map(|key| schema.get(key));
        let mut values = Vec::new();
        for part in std::iter::once(schema).chain(lists.flatten()).chain(singles) {
            let cases = self.schemas.cases(&self.schemas.site(part, String::new()));
            values.extend(cases.listed.into_iter().map(|(value, _)| value));
            values.extend(cases.endless.iter().flat_map(|case| self.spread(case)));
        }
        values
    }

    /// Several values of one case, its smallest and its fullest among them.
    pub(in crate::schema) fn spread(&mut self, case: &Case<'a>) -> Vec<Value> {
        let mut values: Vec<_> = (0..4).filter_map(|variant| self.case(case, variant)).collect();
        let (least, most) = size_range(case.site.schema, case.kind);
        let fullest = match case.kind {
            Kind::Object => member_names(case.site.schema).len().max(1),
            _ => least.saturating_add(40),
        };
        match case.kind {
            Kind::Number => values.extend(<[f64; 2]>::from(number_range(case)).map(number_value)),
            _ => values.extend(
                [least, fullest.min(most)].into_iter().filter_map(|size| self.sized(case, size, 0)),
            ),
        }
        values
    }

    pub(in crate::schema) fn case(&mut self, case: &Case<'a>, variant: usize) -> Option<Value> {
        let schema = case.site.schema;
        let (least, most) = size_range(schema, case.kind);
        let near = |usual: usize| usual.min(most).max(least);
        match case.kind {
            Kind::Number => self.number(case, variant),
            Kind::String => formatted(schema, variant)
                .filter(|it| self.schemas.takes(schema, it) != Some(false))
                .or_else(|| {
                    [near(4), least, near(12)]
                        .into_iter()
                        .find_map(|size| self.sized(case, size, variant))
                }),
            Kind::Array if self.is_crowded() => self.sized(case, least, variant),
            Kind::Array => {
                self.sized(case, near(1), variant).or_else(|| self.sized(case, least, variant))
            }
            Kind::Object => self.sized(case, least, variant),
        }
    }

    /// A value of so many characters or items, or of at least so many members.
    pub(in crate::schema) fn sized(
        &mut self,
        case: &Case<'a>,
        size: usize,
        variant: usize,
    ) -> Option<Value> {
        let schema = case.site.schema;
        match case.kind {
            Kind::Number => None,
            Kind::String => self.string(schema, size, variant).map(Value::from),
            Kind::Array => self.array(schema, size, variant, None),
            Kind::Object => self.object(schema, size, variant, Map::new()),
        }
    }

    fn number(&self, case: &Case<'a>, variant: usize) -> Option<Value> {
        let (least, most) = number_range(case);
        let step = case.site.schema["multipleOf"].as_f64().unwrap_or(1.0);
        let start = (1_f64.min(most).max(least) / step).ceil();
        let multiples =
            [start + variant as f64, start - variant as f64, start, start - 1.0, start * 2.0]
                .map(|it| it * step);
        let mut candidates = multiples
            .into_iter()
            .chain([least.midpoint(most)])
            .filter(|it| it.is_finite())
            .map(number_value);
        candidates.find(|it| self.schemas.takes(case.site.schema, it) == Some(true))
    }

    fn string(&mut self, schema: &'a Value, length: usize, variant: usize) -> Option<String> {
        self.characters =
            self.characters.checked_add(length).filter(|all| *all < MOST_CHARACTERS)?;
        let filled = |start: &str, fill: &str| {
            start.chars().chain(fill.chars().cycle()).take(length).collect::<String>()
        };
        let numbered = if variant == 0 { String::new() } else { variant.to_string() };
        let plain =
            [filled(&numbered, "text"), filled("https://example.com/", "a"), filled("a:", "a")];
        let patterned = (variant..variant + TRIES)
            .filter_map(|it| matching(schema["pattern"].as_str()?, it, length));
        let formatted = formatted(schema, variant).and_then(|it| it.as_str().map(str::to_owned));
        let fits = |text: &String| {
            text.chars().count() == length
                && self.schemas.takes(schema, &text.as_str().into()) != Some(false)
        };
        patterned.chain(formatted).chain(plain).find(fits)
    }

    /// An array of `length` items, one of which may be given.
    pub(in crate::schema) fn array(
        &mut self,
        schema: &'a Value,
        length: usize,
        variant: usize,
        given: Option<(usize, &Value)>,
    ) -> Option<Value> {
        let stride = usize::from(schema["uniqueItems"] == true);
        self.inside(schema, |sampler| {
            let item = |index| match given {
                Some((at, value)) if at == index => Some(value.clone()),
                _ => sampler.value(item(schema, index), variant + index * stride),
            };
            (0..length).map(item).collect()
        })
    }

    /// `members`, with the required ones added, and then others until there are `count`.
    pub(in crate::schema) fn object(
        &mut self,
        schema: &'a Value,
        count: usize,
        variant: usize,
        mut members: Map<String, Value>,
    ) -> Option<Value> {
        let required = HashSet::<&str>::from_iter(required(schema));
        let count = count.max(size_range(schema, Kind::Object).0);
        self.inside(schema, |sampler| {
            for name in member_names(schema) {
                let is_required = required.contains(name);
                if !members.contains_key(name) && (is_required || members.len() < count) {
                    match sampler.value(member(schema, name), variant) {
                        Some(value) => drop(members.insert(name.to_owned(), value)),
                        None if is_required => return None,
                        None => {}
                    }
                }
            }
            for index in members.len()..count {
                members.insert(
                    sampler.free_key(schema, index)?,
                    sampler.value(additional(schema), variant)?,
                );
            }
            Some(members.into())
        })
    }

    /// A key that the object's schema does not name.
    pub(in crate::schema) fn free_key(
        &mut self,
        schema: &'a Value,
        variant: usize,
    ) -> Option<String> {
        let key = |variant| match schema.get("propertyNames") {
            Some(names) => self.value(names, variant)?.as_str().map(str::to_owned),
            None => Some(format!("extra{variant}")),
        };
        (variant..variant + TRIES)
            .filter_map(key)
            .find(|key| schema["properties"].get(key).is_none())
    }

    fn inside(
        &mut self,
        schema: &'a Value,
        fill: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        // One level of recursion is allowed, since a type's simplest value may be needed in itself.
        if self.repeats(schema) > 1 || self.open.len() >= MOST_LEVELS {
            return None;
        }
        self.open.push(schema);
        let value = fill(self);
        self.open.pop();
        value
    }
}

fn formatted(schema: &Value, variant: usize) -> Option<Value> {
    Some(Value::from(match schema["format"].as_str()? {
        "uuid" => format!("00000000-0000-4000-8000-{:012x}", variant + 1),
        "date-time" => format!("{}-05-29T10:00:00Z", 2026 + variant % 7000),
        "uri" => format!("https://example.com/{variant}"),
        _ => return None,
    }))
}
