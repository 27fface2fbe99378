//! Arrays and objects.

use std::collections::{BTreeMap, HashSet};

use super::generator::{Generator, MOST_LEVELS, Style, TRIES};
use crate::schema::graph::{ArrayRules, Count, Kind, NodeId, ObjectRules};
use crate::wire::JsonValue;

/// An error shows only the start of a long key, so a test could not tell its path.
const LONGEST_KEY: usize = 100;

impl Generator<'_> {
    /// An array of `length` items, one of which may be `given` with its index.
    pub(in crate::schema) fn array(
        &mut self,
        rules: &ArrayRules,
        length: usize,
        given: Option<(usize, JsonValue)>,
    ) -> Option<JsonValue> {
        if length as u64 > self.budget() {
            return None;
        }
        self.within(|generator| {
            let mut taken = HashSet::<JsonValue>::from_iter(
                given.iter().filter(|_| rules.is_unique).map(|(_, item)| item.clone()),
            );
            let mut given = given;
            let item = |index: usize| {
                if let Some((_, item)) = given.take_if(|(at, _)| *at == index) {
                    return Some(item);
                }
                if !rules.is_unique {
                    return generator.value(rules.item(index));
                }
                let mut tries = (index..index + TRIES).filter_map(|offset| {
                    generator.varied(offset, |it| it.value(rules.item(index)))
                });
                tries.find(|item| taken.insert(item.clone()))
            };
            JsonValue::array((0..length).map(item).collect::<Option<Vec<_>>>()?).ok()
        })
    }

    /// An object with at least `count` members, one of which may be `given`. Its keys are sorted.
    pub(in crate::schema) fn object(
        &mut self,
        rules: &ObjectRules,
        count: usize,
        given: Option<(String, JsonValue)>,
    ) -> Option<JsonValue> {
        let count = count.max(rules.count.min);
        if count as u64 > self.budget() {
            return None;
        }
        self.within(|generator| {
            let mut members = BTreeMap::from_iter(given);
            let mut still_required = rules.required().len();
            for member in rules.members() {
                still_required -= usize::from(member.is_required);
                let is_wanted = member.is_required
                    || members.len() < count
                    || members.len() + still_required < rules.count.max
                        && !generator.is_crowded()
                        && generator.choose(2) == 1;
                if is_wanted && !members.contains_key(&*member.name) {
                    let value = generator.value(member.schema);
                    match value.filter(|value| generator.may_hold(rules, &member.name, value)) {
                        Some(value) => members.extend([(member.name.to_string(), value)]),
                        None if member.is_required => return None,
                        None => {}
                    }
                }
            }
            generator.add_free_members(rules, count, &mut members)?;
            JsonValue::object(members).ok()
        })
    }

    /// Whether a member also follows the rules for all keys, and those of each pattern that it matches.
    fn may_hold(&self, rules: &ObjectRules, key: &str, value: &JsonValue) -> bool {
        let is_refused = |schema, value: &JsonValue| self.graph.takes(schema, value) == Some(false);
        let mut matching =
            rules.patterned.iter().filter(|(pattern, _)| pattern.is_match(key) == Some(true));
        !is_refused(rules.keys, &key.into())
            && !matching.any(|(_, schema)| is_refused(*schema, value))
    }

    /// A map gets members of its own accord. An object that names some gets no others unless it
    /// must, since no real writer would send them.
    fn add_free_members(
        &mut self,
        rules: &ObjectRules,
        count: usize,
        members: &mut BTreeMap<String, JsonValue>,
    ) -> Option<()> {
        let is_map = rules.members().is_empty() && !rules.is_closed();
        let bounds = Count { min: count, max: rules.count.max };
        let wanted = if is_map { self.size(bounds, 0, 0) } else { count };
        // Two spellings of one uuid would be one key twice.
        let canonical = |key: &str| key.to_lowercase().replace("urn:uuid:", "");
        let mut taken = HashSet::<String>::from_iter(members.keys().map(|key| canonical(key)));
        for index in members.len()..wanted {
            let mut keys = (index..index + TRIES)
                .filter_map(|offset| self.varied(offset, |it| it.free_key(rules)));
            let key = keys.find(|key| key.len() < LONGEST_KEY && taken.insert(canonical(key)));
            let member = key.and_then(|key| Some((self.value(rules.schema_of(&key))?, key)));
            match member.filter(|(value, key)| self.may_hold(rules, key, value)) {
                Some((value, key)) => members.extend([(key, value)]),
                None => break,
            }
        }
        (members.len() >= count).then_some(())
    }

    /// A key that the object does not name, and that matches its pattern if it has one.
    pub(in crate::schema) fn free_key(&mut self, rules: &ObjectRules) -> Option<String> {
        match rules.patterned.first() {
            Some((pattern, _)) => {
                self.matching(pattern, 4).filter(|key| rules.member(key).is_none())
            }
            None => self.other_key(rules),
        }
    }

    /// A key that the object neither names nor matches with a pattern.
    pub(in crate::schema) fn other_key(&mut self, rules: &ObjectRules) -> Option<String> {
        let key = |generator: &mut Self| match (rules.keys, generator.style) {
            (NodeId::ANY, Style::Ordinary) => Some(format!("extra{}", generator.variant)),
            (keys, _) => {
                let mut cases =
                    generator.graph.cases(keys).filter(|case| case.rules.has_kind(Kind::String));
                cases.find_map(|case| generator.of_case(case)?.as_str().map(str::to_owned))
            }
        };
        let is_other = |key: &String| {
            rules.member(key).is_none()
                && rules.patterned.iter().all(|(pattern, _)| pattern.is_match(key) == Some(false))
        };
        (0..TRIES).filter_map(|offset| self.varied(offset, key)).find(is_other)
    }

    fn within(&mut self, fill: impl FnOnce(&mut Self) -> Option<JsonValue>) -> Option<JsonValue> {
        if self.levels == MOST_LEVELS {
            return None;
        }
        self.levels += 1;
        let value = fill(self);
        self.levels -= 1;
        value
    }
}
