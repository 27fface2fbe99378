//! Finds the place and the cause once a value is known not to fit.
//!
//! It takes the faults in the decoder's order and uses the decoder's words, so that a compiled
//! protocol and its bundle give the same message.

use std::cmp::{Ordering, Reverse};

use super::{check_format, first_repeat};
use crate::schema::graph::{
    ArrayRules, Case, Constraint, Graph, Kind, NodeId, NumberRules, ObjectRules, Rules, TextRules,
};
use crate::wire::invalid::{one_of, one_of_shown, quote, shorten};
use crate::wire::{Format, Invalid, Json, JsonMember, JsonNumber, JsonValue};

impl Graph {
    pub(super) fn explain(&self, id: NodeId, value: &JsonValue) -> Invalid {
        let cases =
            Vec::from_iter(self.cases(id).filter(|case| case.rules.has_kind(Kind::of(value))));
        let fault = match self.closest_case(&cases, value) {
            Ok(Some(case)) => self.explain_case(case, value),
            Ok(None) => Some(self.mismatch(id, value)),
            Err(fault) => Some(fault),
        };
        let fault =
            fault.unwrap_or_else(|| Invalid::new("a value that fits its schema", "another"));
        if self.is_secret(id) || cases.iter().any(|case| self.is_secret(case.origin)) {
            fault.redacted()
        } else {
            fault
        }
    }

    /// The fault of a value that is of the wrong kind, or is none of the listed ones.
    fn mismatch(&self, id: NodeId, value: &JsonValue) -> Invalid {
        // As in `Nullable`, the error speaks of what there is besides null.
        let is_null = |case: &&Case| matches!(case.rules.listed(), [only] if only.is_null());
        let has_others = !self.cases(id).all(|case| is_null(&case));
        let (mut phrases, mut listed) = (Vec::new(), Vec::new());
        for case in self.cases(id).filter(|case| !(has_others && is_null(case))) {
            let phrase = match &case.rules {
                Rules::Values(values) if matches!(values.as_slice(), [a, b] if a.as_bool().and(b.as_bool()).is_some()) => {
                    Kind::Boolean.noun()
                }
                Rules::Values(values) => {
                    listed.extend(values.as_slice());
                    continue;
                }
                Rules::Number(number) if number.is_integer => "an integer",
                Rules::Number(_) => Kind::Number.noun(),
                Rules::Text(text) => {
                    known_formats(text).next().map_or(Kind::String.noun(), Format::expected)
                }
                Rules::Array(_) => Kind::Array.noun(),
                Rules::Object(_) => Kind::Object.noun(),
            };
            phrases
                .extend((!phrases.iter().any(|known| known == phrase)).then(|| phrase.to_owned()));
        }
        phrases.extend((!listed.is_empty()).then(|| expected_values(&listed)));
        let expected =
            if phrases.is_empty() { "no value".to_owned() } else { phrases.join(" or ") };
        let is_of_listed_kind = listed.iter().any(|it| Kind::of(it) == Kind::of(value));
        not_expected(expected, value, is_of_listed_kind)
    }

    /// Of the cases for a value's kind, the one that it was most likely meant for. Where the value
    /// fails at the very thing that tells them apart, that is the fault.
    fn closest_case<'g>(
        &self,
        cases: &[&'g Case],
        value: &JsonValue,
    ) -> Result<Option<&'g Case>, Invalid> {
        let mut cases = Vec::from_iter(
            cases
                .iter()
                .copied()
                .filter(|case| case.rules.kind().is_some() || case.rules.listed().contains(value)),
        );
        if let Some(members) = value.as_object().filter(|_| cases.len() > 1) {
            self.narrow_by_tag(&mut cases, value)?;
            narrow_by_keys(&mut cases, members)?;
        }
        // Only the first level is compared, since to explain every arm in full could take exponential time.
        let score = |case: &&Case| {
            (self.follows(&case.rules, value) != Some(false), self.likeness(&case.rules, value))
        };
        Ok(if cases.len() > 1 {
            cases.into_iter().min_by_key(|case| Reverse(score(case)))
        } else {
            cases.pop()
        })
    }

    fn narrow_by_tag(&self, cases: &mut Vec<&Case>, value: &JsonValue) -> Result<(), Invalid> {
        let tag_of = |case: &Case, key: &str| {
            let member = case.rules.as_object()?.member(key).filter(|member| member.is_required)?;
            self.only_value(member.schema)
        };
        let Some(first) = cases[0].rules.as_object() else { return Ok(()) };
        for (key, _) in self.tags(first) {
            let Some(tags) = cases.iter().map(|case| tag_of(case, key)).collect::<Option<Vec<_>>>()
            else {
                // Some arms have no such tag, and take what the others do not.
                let names_another = |case: &&Case| {
                    value.get(key).zip(tag_of(case, key)).is_some_and(|(a, b)| a != b)
                };
                let is_named =
                    |case: &&Case| value.get(key).is_some() && tag_of(case, key) == value.get(key);
                let has_named = cases.iter().any(is_named);
                cases.retain(|case| if has_named { is_named(case) } else { !names_another(case) });
                continue;
            };
            let written = value.get(key).ok_or_else(|| Invalid::missing(key))?;
            if !tags.contains(&written) {
                let is_of_same_kind = tags.iter().any(|tag| Kind::of(tag) == Kind::of(written));
                return Err(
                    not_expected(expected_values(&tags), written, is_of_same_kind).under(key)
                );
            }
            cases.retain(|case| tag_of(case, key) == Some(written));
        }
        Ok(())
    }

    /// Higher is more alike.
    fn likeness(&self, rules: &Rules, value: &JsonValue) -> isize {
        match (rules.as_object(), value.as_object()) {
            (Some(object), Some(members)) => {
                let named =
                    Vec::from_iter(members.iter().filter_map(|member| object.member(member.key())));
                let missing =
                    object.required().len() - named.iter().filter(|it| it.is_required).count();
                named.len() as isize - 2 * missing as isize
            }
            _ => {
                let Rules::Array(array) = rules else { return 0 };
                let fits = |(index, item): &(usize, &JsonValue)| {
                    self.takes(array.item(*index), item) != Some(false)
                };
                let has_kind = |(index, item): &(usize, &JsonValue)| {
                    self.cases(array.item(*index)).any(|it| it.rules.has_kind(Kind::of(item)))
                };
                let items = value.as_array().unwrap_or_default().iter().enumerate();
                (items.clone().take_while(fits).count() + items.take_while(has_kind).count())
                    as isize
            }
        }
    }

    fn explain_case(&self, case: &Case, value: &JsonValue) -> Option<Invalid> {
        let of_residue = || {
            let broken = case.residue.iter().find(|it| self.meets(it, value) == Some(false))?;
            self.explain_residue(broken, value)
        };
        self.explain_rules(&case.rules, value).or_else(of_residue)
    }

    fn explain_rules(&self, rules: &Rules, value: &JsonValue) -> Option<Invalid> {
        match rules {
            Rules::Values(_) => None,
            Rules::Number(rules) => explain_number(rules, value.as_number()?),
            Rules::Text(rules) => explain_text(rules, value.as_str()?),
            Rules::Array(rules) => self.explain_array(rules, value.as_array()?),
            Rules::Object(rules) => self.explain_object(rules, value),
        }
    }

    fn explain_residue(&self, constraint: &Constraint, value: &JsonValue) -> Option<Invalid> {
        match constraint {
            Constraint::Rules(rules) => self.explain_rules(rules, value),
            Constraint::Reference(part) | Constraint::Dependency { then: part, .. } => {
                self.fault_in(*part, value)
            }
            Constraint::AllOf(parts) => parts.iter().find_map(|part| self.fault_in(*part, value)),
            Constraint::OneOf(arms)
                if arms.iter().any(|arm| self.takes(*arm, value) == Some(true)) =>
            {
                Some(Invalid::new(
                    "a value that fits only one arm of the `oneOf`",
                    "one that fits several",
                ))
            }
            Constraint::AnyOf(arms) | Constraint::OneOf(arms) => {
                self.fault_in(*arms.first()?, value)
            }
            Constraint::Not(_) => {
                Some(Invalid::new("a value that the `not` does not rule out", "one that it does"))
            }
            Constraint::Conditional { condition, then, otherwise } => self
                .fault_in(if self.takes(*condition, value)? { *then } else { *otherwise }, value),
            Constraint::Contains(_) => Some(Invalid::new("an item that fits `contains`", "none")),
            Constraint::Types(_) | Constraint::Unknown(_) => None,
        }
    }

    fn fault_in(&self, id: NodeId, value: &JsonValue) -> Option<Invalid> {
        (self.takes(id, value) == Some(false)).then(|| self.explain(id, value))
    }

    fn explain_array(&self, rules: &ArrayRules, items: &[JsonValue]) -> Option<Invalid> {
        let mut counted = items.iter().enumerate().take(rules.count.max);
        let of_item = counted.find_map(|(index, item)| {
            Some(self.fault_in(rules.item(index), item)?.at_index(index))
        });
        let of_count = || {
            (!rules.count.contains(items.len()))
                .then(|| Invalid::of_count("item", rules.count.min, rules.count.max, items.len()))
        };
        let of_repeat =
            || first_repeat(items).filter(|_| rules.is_unique).map(Invalid::repeated_item);
        of_item.or_else(of_count).or_else(of_repeat)
    }

    fn explain_object(&self, rules: &ObjectRules, value: &JsonValue) -> Option<Invalid> {
        let members = value.as_object()?;
        let of_member = |(key, value): (&str, &JsonValue)| {
            let matching =
                rules.patterned.iter().filter(|(pattern, _)| pattern.is_match(key) == Some(true));
            let mut schemas = matching.map(|(_, schema)| *schema).chain([rules.schema_of(key)]);
            if rules.member(key).is_none() && self.resolve(rules.schema_of(key)) == NodeId::NEVER {
                return Some(match &rules.patterned[..] {
                    [(pattern, _)] if rules.members().is_empty() => {
                        Invalid::of_pattern(pattern.source(), key).under(key)
                    }
                    _ => Invalid::unknown_key(key, &names(rules)),
                });
            }
            let fault = self
                .fault_in(rules.keys, &key.into())
                .or_else(|| schemas.find_map(|it| self.fault_in(it, value)))?;
            Some(fault.under(if self.is_secret(rules.keys) { "<redacted>" } else { key }))
        };
        let of_missing = || {
            let present =
                std::collections::HashSet::<&str>::from_iter(members.iter().map(JsonMember::key));
            rules
                .required()
                .find(|member| !present.contains(&*member.name))
                .map(|member| Invalid::missing(&member.name))
        };
        let of_count = || {
            (!rules.count.contains(members.len())).then(|| {
                Invalid::of_count("member", rules.count.min, rules.count.max, members.len())
            })
        };
        members
            .iter()
            .map(JsonMember::pair)
            .find_map(of_member)
            .or_else(of_missing)
            .or_else(of_count)
    }
}

/// Rules out each closed object that lacks one of the value's keys, as the decoder of a `union!` does.
fn narrow_by_keys(cases: &mut Vec<&Case>, members: &[JsonMember]) -> Result<(), Invalid> {
    for key in members.iter().map(JsonMember::key) {
        let may_have = |case: &&Case| {
            case.rules.as_object().is_none_or(|it| !it.is_closed() || it.member(key).is_some())
        };
        if cases.len() > 1 && !cases.iter().any(may_have) {
            let mut known = Vec::new();
            for name in cases.iter().filter_map(|case| case.rules.as_object()).flat_map(names) {
                known.extend((!known.contains(&name)).then_some(name));
            }
            return Err(Invalid::unknown_key(key, &known));
        }
        if cases.len() > 1 {
            cases.retain(may_have);
        }
    }
    Ok(())
}

fn names(rules: &ObjectRules) -> Vec<&str> {
    rules.members().iter().map(|member| &*member.name).collect()
}

fn known_formats(rules: &TextRules) -> impl Iterator<Item = Format> {
    rules.formats.iter().filter_map(|name| Format::named(name))
}

fn expected_values(values: &[&JsonValue]) -> String {
    match values.iter().map(|value| value.as_str()).collect::<Option<Vec<_>>>() {
        Some(strings) => one_of(&strings),
        None => one_of_shown(values.iter().map(|value| {
            value.as_str().map_or_else(|| shorten(&value.to_string(), 200).into_owned(), quote)
        })),
    }
}

/// A value is quoted only if its kind was expected. Otherwise its kind says enough.
fn not_expected(expected: String, value: &JsonValue, is_of_expected_kind: bool) -> Invalid {
    match value.view() {
        Json::String(text) if is_of_expected_kind => Invalid::of_string(expected, text),
        Json::Number(_) | Json::Bool(_) if is_of_expected_kind => {
            Invalid::of_number(expected, value)
        }
        Json::Null
        | Json::Bool(_)
        | Json::Number(_)
        | Json::String(_)
        | Json::Array(_)
        | Json::Object(_) => Invalid::new(expected, Kind::of(value).noun()),
    }
}

fn explain_number(rules: &NumberRules, number: &JsonNumber) -> Option<Invalid> {
    let sides = [Ordering::Less, Ordering::Greater];
    let broken = sides.into_iter().find_map(|outside| {
        Some((outside, rules.bound(outside).filter(|it| !it.admits(number, outside))?))
    });
    let noun = if rules.is_integer { "an integer" } else { "a number" };
    let expected = if broken.is_none() && (!rules.is_integer || number.is_integer()) {
        let step = rules
            .steps
            .iter()
            .find(|step| number.decimal().is_multiple_of(step.decimal()) == Some(false))?;
        format!("a multiple of {step}")
    } else if let (true, Some(min), Some(max)) = (rules.is_integer, &rules.minimum, &rules.maximum)
    {
        format!("an integer from {} to {}", min.value, max.value)
    } else if let Some((outside, bound)) = broken {
        let words = match (outside.is_lt(), bound.is_exclusive) {
            (true, true) => "above",
            (true, false) => "of at least",
            (false, true) => "below",
            (false, false) => "of at most",
        };
        format!("{noun} {words} {}", bound.value)
    } else {
        noun.to_owned()
    };
    Some(Invalid::of_number(expected, number))
}

fn explain_text(rules: &TextRules, text: &str) -> Option<Invalid> {
    let length = text.chars().count();
    let of_length = || {
        (!rules.length.contains(length))
            .then(|| Invalid::of_count("character", rules.length.min, rules.length.max, length))
    };
    let of_pattern = || {
        let unmatched =
            rules.patterns.iter().find(|pattern| pattern.is_match(text) == Some(false))?;
        Some(Invalid::of_pattern(unmatched.source(), text))
    };
    known_formats(rules)
        .find_map(|format| check_format(format, text).err())
        .or_else(of_length)
        .or_else(of_pattern)
}
