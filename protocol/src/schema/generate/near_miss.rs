//! From a valid value to one with exactly one fault.

use std::cmp::Ordering;
use std::sync::Arc;

use super::generator::{Generator, REACHABLE_CHARACTERS, REACHABLE_ITEMS};
use super::numbers::numbers_around;
use crate::schema::graph::{
    ArrayRules, Case, Count, Kind, NodeId, NumberRules, ObjectRules, Rules, TextRules,
};
use crate::schema::validate::Refusal;
use crate::wire::invalid::pointer_segment;
use crate::wire::{Json, JsonMember, JsonNumber, JsonValue};

/// How many faults are tried for one that the whole schema really refuses. In a union another arm
/// may take the spoilt value.
const MOST_TRIES: usize = 32;

/// A value with one fault.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct NearMiss {
    /// The value.
    pub json: JsonValue,
    /// The JSON Pointer that the decoder must report.
    pub path: String,
    /// What is wrong there, such as `too long`.
    pub fault: &'static str,
}

/// A value within the whole, and the case that it fits.
struct Site<'a> {
    /// The index of the item or the member at each level.
    steps: Vec<usize>,
    path: String,
    value: &'a JsonValue,
    node: NodeId,
    case: &'a Case,
}

struct Fault {
    name: &'static str,
    /// The member or the item at fault, unless that is the value itself.
    within: Option<String>,
    spoilt: JsonValue,
}

fn whole(name: &'static str, spoilt: Option<impl Into<JsonValue>>) -> Option<Fault> {
    Some(Fault { name, within: None, spoilt: spoilt?.into() })
}

impl<'a> Generator<'a> {
    /// `valid`, which the schema `id` takes, with one fault at a known path.
    pub fn near_miss(&mut self, id: NodeId, valid: &JsonValue) -> Option<NearMiss> {
        let mut sites = Vec::new();
        self.find_sites(id, valid, &mut Vec::new(), "", &mut sites);
        let (first_site, first_fault) = (self.choose(sites.len()), self.choose(1 << 16));
        sites.rotate_left(first_site);
        let mut tries = 0;
        for site in &sites {
            let mut faults = self.faults(site);
            let first = (first_fault * faults.len()) >> 16;
            faults.rotate_left(first);
            for Fault { name, within, spoilt } in faults {
                tries = Some(tries + 1).filter(|tries| *tries <= MOST_TRIES)?;
                let json = replaced(valid, &site.steps, spoilt)?;
                let path = within.map_or_else(|| site.path.clone(), |key| under(&site.path, &key));
                if matches!(self.graph.validate(id, &json), Err(Refusal::Invalid(fault)) if fault.path() == path)
                {
                    return Some(NearMiss { json, path, fault: name });
                }
            }
        }
        None
    }

    fn find_sites<'v>(
        &self,
        node: NodeId,
        value: &'v JsonValue,
        steps: &mut Vec<usize>,
        path: &str,
        sites: &mut Vec<Site<'v>>,
    ) where
        'a: 'v,
    {
        let graph = self.graph;
        let cases =
            Vec::from_iter(graph.cases(node).filter(|case| case.rules.has_kind(Kind::of(value))));
        let fitting = cases
            .iter()
            .find(|case| cases.len() == 1 || graph.follows(&case.rules, value) != Some(false));
        let takes_anything = graph.node(graph.resolve(node)).constraints().is_empty();
        let Some(case) = fitting.filter(|_| !takes_anything) else { return };
        sites.push(Site { steps: steps.clone(), path: path.to_owned(), value, node, case });
        let mut descend = |index: usize, key: &str, node, inner| {
            steps.push(index);
            self.find_sites(node, inner, steps, &under(path, key), sites);
            steps.pop();
        };
        if let (Rules::Array(array), Some(items)) = (&case.rules, value.as_array()) {
            items
                .iter()
                .enumerate()
                .for_each(|(at, item)| descend(at, &at.to_string(), array.item(at), item));
        } else if let (Rules::Object(object), Some(members)) = (&case.rules, value.as_object()) {
            members
                .iter()
                .enumerate()
                .for_each(|(at, it)| descend(at, it.key(), object.schema_of(it.key()), it.value()));
        }
    }

    fn faults(&mut self, site: &Site<'_>) -> Vec<Fault> {
        let mut faults = self.faults_of_rules(&site.case.rules, site.value, site.node);
        let refuses = |kind| !self.graph.cases(site.node).any(|case| case.rules.has_kind(kind));
        // Absent or null params are `{}`, so at the top that would be no fault in a frame.
        faults.extend(whole(
            "null",
            (refuses(Kind::Null) && !site.path.is_empty()).then_some(JsonValue::NULL),
        ));
        let strangers = [JsonValue::from(true), "true".into(), 7.into()];
        faults.extend(whole("wrong type", strangers.into_iter().find(|it| refuses(Kind::of(it)))));
        faults
    }

    fn faults_of_rules(&mut self, rules: &Rules, valid: &JsonValue, node: NodeId) -> Vec<Fault> {
        let faults = match rules {
            Rules::Values(values) => {
                let unlisted = valid.as_str().map(|text| JsonValue::from(format!("{text}\u{1}")));
                let greatest =
                    values.as_slice().iter().filter_map(|it| it.as_number()?.to_i128()).max();
                vec![whole(
                    "unknown value",
                    unlisted.or_else(|| Some(greatest?.checked_add(1)?.into())),
                )]
            }
            Rules::Number(rules) => {
                valid.as_number().map(|number| number_faults(rules, number)).unwrap_or_default()
            }
            Rules::Text(rules) => self.text_faults(rules, valid.as_str().unwrap_or_default()),
            Rules::Array(rules) => self.array_faults(rules, valid.as_array().unwrap_or_default()),
            Rules::Object(rules) => {
                self.object_faults(rules, valid.as_object().unwrap_or_default(), node)
            }
        };
        faults.into_iter().flatten().collect()
    }

    fn text_faults(&mut self, rules: &TextRules, text: &str) -> Vec<Option<Fault>> {
        // Of another length it must still have its pattern, or that would be a second fault.
        let of_any_length = Arc::new(TextRules { length: Count::ANY, ..rules.clone() });
        let Count { min, max } = rules.length;
        let shorter =
            min.checked_sub(1).and_then(|length| self.string_of_length(&of_any_length, length));
        let longer =
            (max < REACHABLE_CHARACTERS).then(|| self.string_of_length(&of_any_length, max + 1));
        let altered = ['!', ' ', 'A', 'a']
            .map(|odd| String::from_iter([odd].into_iter().chain(text.chars().skip(1))));
        let is_unmatched = |text: &String| {
            rules.patterns.iter().any(|pattern| pattern.is_match(text) == Some(false))
        };
        vec![
            whole("too short", shorter),
            whole("too long", longer.flatten()),
            whole("malformed", (!rules.formats.is_empty()).then(|| format!("{text} x"))),
            whole("no match", altered.into_iter().find(is_unmatched)),
        ]
    }

    fn array_faults(&mut self, rules: &ArrayRules, items: &[JsonValue]) -> Vec<Option<Fault>> {
        let Count { min, max } = rules.count;
        let shorter = min
            .checked_sub(1)
            .and_then(|length| JsonValue::array(items.iter().take(length).cloned()).ok());
        let longer = (max < REACHABLE_ITEMS && !items.is_empty() && !rules.is_unique).then(|| {
            let further = std::iter::repeat(&items[items.len() - 1]);
            JsonValue::array(items.iter().chain(further).take(max + 1).cloned()).ok()
        });
        let repeated =
            items.first().filter(|_| rules.is_unique && items.len() > 1).and_then(|first| {
                let spoilt =
                    JsonValue::array([first].into_iter().chain(&items[..items.len() - 1]).cloned())
                        .ok()?;
                Some(Fault { name: "repeated item", within: Some("1".to_owned()), spoilt })
            });
        vec![whole("too few items", shorter), whole("too many items", longer.flatten()), repeated]
    }

    fn object_faults(
        &mut self,
        rules: &ObjectRules,
        members: &[JsonMember],
        node: NodeId,
    ) -> Vec<Option<Fault>> {
        let changed = |name, key: &str, value: Option<&JsonValue>| {
            let kept = members.iter().map(JsonMember::pair).filter(|(other, _)| *other != key);
            let all = kept
                .chain(value.map(|value| (key, value)))
                .map(|(key, value)| (key, value.clone()));
            Some(Fault { name, within: Some(key.to_owned()), spoilt: JsonValue::object(all).ok()? })
        };
        // Without a member that tells it from the other arms, an object is no longer plainly this arm.
        let arms = Vec::from_iter(self.graph.cases(node).filter_map(|case| case.rules.as_object()));
        let all_require =
            |name: &str| arms.iter().all(|arm| arm.member(name).is_some_and(|it| it.is_required));
        let is_tagged = self.graph.tags(rules).any(|(key, _)| all_require(key));
        let removable = rules
            .required()
            .filter(|member| is_tagged || all_require(&member.name))
            .take(MOST_TRIES);
        let mut faults =
            Vec::from_iter(removable.map(|member| changed("missing member", &member.name, None)));
        if rules.others == NodeId::NEVER {
            faults.push(changed("unknown member", "unknown member!", Some(&true.into())));
        }
        if let Some((key, value)) =
            members.first().map(JsonMember::pair).filter(|_| rules.keys != NodeId::ANY)
        {
            for case in self.graph.cases(rules.keys) {
                let spoilt_keys = self.faults_of_rules(&case.rules, &key.into(), rules.keys);
                // An error shows only the start of a long key.
                let short = spoilt_keys
                    .iter()
                    .filter_map(|fault| fault.spoilt.as_str())
                    .filter(|key| key.len() < 100);
                faults.extend(short.map(|key| changed("bad key", key, Some(value))));
            }
        }
        faults
    }
}

fn number_faults(rules: &NumberRules, valid: &JsonNumber) -> Vec<Option<Fault>> {
    let past = |outside| {
        let bound = rules.bound(outside)?;
        numbers_around(&bound.value, rules)
            .find(|it| !bound.admits(it, outside) && (it.is_integer() || !rules.is_integer))
    };
    let sides = [Ordering::Less, Ordering::Greater];
    let is_within = |number: &JsonNumber| {
        sides.iter().all(|side| rules.bound(*side).is_none_or(|it| it.admits(number, *side)))
    };
    let nearby = || {
        numbers_around(valid, &NumberRules::default())
            .filter(is_within)
            .collect::<Vec<_>>()
            .into_iter()
    };
    let is_no_multiple = |number: &JsonNumber| {
        rules
            .steps
            .iter()
            .any(|step| number.decimal().is_multiple_of(step.decimal()) == Some(false))
    };
    vec![
        whole("too small", past(Ordering::Less)),
        whole("too large", past(Ordering::Greater)),
        whole("not an integer", nearby().find(|number| rules.is_integer && !number.is_integer())),
        whole("not a multiple", nearby().find(is_no_multiple)),
    ]
}

fn under(path: &str, key: &str) -> String {
    format!("{path}/{}", pointer_segment(key))
}

/// `value` with `spoilt` at the end of `steps`.
fn replaced(value: &JsonValue, steps: &[usize], spoilt: JsonValue) -> Option<JsonValue> {
    let Some((step, further)) = steps.split_first() else { return Some(spoilt) };
    match value.view() {
        Json::Array(items) => {
            let mut items = items.to_vec();
            items[*step] = replaced(&items[*step], further, spoilt)?;
            JsonValue::array(items).ok()
        }
        Json::Object(members) => {
            let mut members =
                Vec::from_iter(members.iter().map(|it| (it.key(), it.value().clone())));
            members[*step].1 = replaced(&members[*step].1, further, spoilt)?;
            JsonValue::object(members).ok()
        }
        Json::Null | Json::Bool(_) | Json::Number(_) | Json::String(_) => None,
    }
}
