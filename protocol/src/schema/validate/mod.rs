//! Whether a schema takes a value.
//!
//! There are three answers, since a schema can ask for what we cannot check. A validator crate would
//! give two, and its messages would not be the decoder's. The tests compare ours with one.

mod explain;

use std::cmp::Ordering;
use std::collections::HashSet;

use super::graph::{
    ArrayRules, Case, Constraint, Graph, Kind, NodeId, NumberRules, ObjectRules, PatternRule,
    Rules, TextRules,
};
use crate::wire::invalid::quote;
use crate::wire::traits::Scalar;
use crate::wire::{DateTime, Format, Invalid, Json, JsonMember, JsonNumber, JsonValue, Uri, Uuid};

/// Overlapping unions within one another can take exponential time. A run may take this many steps,
/// and some more for each value within the one that it judges.
const STEPS: usize = 100_000;
const STEPS_PER_VALUE: usize = 200;

/// How many schemas may be entered within one another, which bounds the stack.
const MOST_LEVELS: usize = 600;

/// Why a value was not passed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// It does not fit.
    #[error(transparent)]
    Invalid(Invalid),
    /// It fits all that we can check, but the schema asks for more.
    #[error("cannot be checked: {0}")]
    Undecided(String),
    /// To check it would take too long.
    #[error("cannot be checked: the schema's unions take too many steps or levels for this value")]
    TooCostly,
}

impl Graph {
    /// Checks `value` against the schema `id`. A fault has the path and the words that the decoder
    /// gives it.
    ///
    /// ```
    /// use moltzap_protocol::schema::graph::Graph;
    /// use moltzap_protocol::wire::{List, Text, Wire};
    ///
    /// let (graph, root) = Graph::of_shape(<List<Text<1, 8>>>::SHAPE);
    /// let refusal = graph.validate(root, &r#"["a", ""]"#.parse()?).unwrap_err();
    /// assert_eq!(refusal.to_string(), "/1: expected 1 to 8 characters, found 0");
    /// # Ok::<(), moltzap_protocol::wire::Invalid>(())
    /// ```
    pub fn validate(&self, id: NodeId, value: &JsonValue) -> Result<(), Refusal> {
        let mut run = Run::new(self, value);
        match run.node(id, value) {
            Some(true) => Ok(()),
            Some(false) => Err(Refusal::Invalid(self.explain(id, value))),
            None if run.has_given_up => Err(Refusal::TooCostly),
            None => Err(Refusal::Undecided(run.doubt.unwrap_or_default())),
        }
    }

    /// Whether the schema `id` takes `value`, if that can be told.
    pub fn takes(&self, id: NodeId, value: &JsonValue) -> Option<bool> {
        Run::new(self, value).node(id, value)
    }

    /// Whether `value` follows `rules`. Rules for another kind of value ask nothing of it.
    pub fn follows(&self, rules: &Rules, value: &JsonValue) -> Option<bool> {
        Run::new(self, value).rules(rules, value)
    }

    /// Whether `value` is one of those of `case`.
    pub(super) fn fits(&self, case: &Case, value: &JsonValue) -> Option<bool> {
        let follows =
            and(Some(case.rules.has_kind(Kind::of(value))), || self.follows(&case.rules, value));
        and(follows, || all(case.residue.iter().map(|constraint| self.meets(constraint, value))))
    }

    pub(super) fn meets(&self, constraint: &Constraint, value: &JsonValue) -> Option<bool> {
        Run::new(self, value).constraint(constraint, value)
    }
}

/// `None` means that it cannot be told.
type Answer = Option<bool>;

fn all(answers: impl IntoIterator<Item = Answer>) -> Answer {
    let mut is_certain = true;
    for answer in answers {
        match answer {
            Some(false) => return Some(false),
            Some(true) => {}
            None => is_certain = false,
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

/// `first` and then `second`, which is not asked if `first` is already a no.
fn and(first: Answer, second: impl FnOnce() -> Answer) -> Answer {
    if first == Some(false) { first } else { all([first, second()]) }
}

struct Run<'a> {
    graph: &'a Graph,
    steps_left: usize,
    /// The whole value, until its size has been added to the steps. Most runs never need that.
    unmeasured: Option<&'a JsonValue>,
    levels: usize,
    /// Why the first answer that could not be told could not.
    doubt: Option<String>,
    has_given_up: bool,
}

impl<'a> Run<'a> {
    fn new(graph: &'a Graph, whole: &'a JsonValue) -> Self {
        Self {
            graph,
            steps_left: STEPS,
            unmeasured: Some(whole),
            levels: 0,
            doubt: None,
            has_given_up: false,
        }
    }

    #[cold]
    fn undecided(&mut self, cause: impl FnOnce() -> String) -> Answer {
        self.doubt.get_or_insert_with(cause);
        None
    }

    fn node(&mut self, id: NodeId, value: &JsonValue) -> Answer {
        if self.steps_left == 0 {
            self.steps_left =
                self.unmeasured.take().map_or(0, |whole| count_values(whole) * STEPS_PER_VALUE);
        }
        if self.steps_left == 0 || self.levels == MOST_LEVELS {
            self.has_given_up = true;
            return None;
        }
        self.steps_left -= 1;
        self.levels += 1;
        let mut answer = Some(true);
        for constraint in self.graph.node(self.graph.resolve(id)).constraints() {
            answer = all([answer, self.constraint(constraint, value)]);
            if answer == Some(false) {
                break;
            }
        }
        self.levels -= 1;
        answer
    }

    #[inline]
    fn constraint(&mut self, constraint: &Constraint, value: &JsonValue) -> Answer {
        match constraint {
            Constraint::Reference(target) => self.node(*target, value),
            Constraint::Types(types) => Some(types.takes(value)),
            Constraint::Rules(rules) => self.rules(rules, value),
            Constraint::AllOf(parts) => all(parts.iter().map(|part| self.node(*part, value))),
            Constraint::AnyOf(arms) => any(arms.iter().map(|arm| self.node(*arm, value))),
            Constraint::OneOf(arms) => self.exactly_one(arms, value),
            Constraint::Not(inner) => not(self.node(*inner, value)),
            Constraint::Conditional { condition, then, otherwise } => {
                let branch = if self.node(*condition, value)? { then } else { otherwise };
                self.node(*branch, value)
            }
            Constraint::Contains(item) => value
                .as_array()
                .map_or(Some(true), |items| any(items.iter().map(|it| self.node(*item, it)))),
            Constraint::Dependency { key, then } => {
                value.get(key).map_or(Some(true), |_| self.node(*then, value))
            }
            Constraint::Unknown(keyword) => {
                self.undecided(|| format!("the keyword {} is unknown", quote(&keyword.0)))
            }
        }
    }

    fn exactly_one(&mut self, arms: &[NodeId], value: &JsonValue) -> Answer {
        let (mut fitting, mut is_certain) = (0, true);
        for arm in arms {
            match self.node(*arm, value) {
                Some(true) if fitting == 1 => return Some(false),
                Some(fits) => fitting += usize::from(fits),
                None => is_certain = false,
            }
        }
        is_certain.then_some(fitting == 1)
    }

    #[inline]
    fn rules(&mut self, rules: &Rules, value: &JsonValue) -> Answer {
        match rules {
            Rules::Values(values) => Some(values.contains(value)),
            Rules::Number(rules) => {
                value.as_number().map_or(Some(true), |number| self.number(rules, number))
            }
            Rules::Text(rules) => value.as_str().map_or(Some(true), |text| self.text(rules, text)),
            Rules::Array(rules) => {
                value.as_array().map_or(Some(true), |items| self.array(rules, items))
            }
            Rules::Object(rules) => {
                value.as_object().map_or(Some(true), |members| self.object(rules, members))
            }
        }
    }

    fn number(&mut self, rules: &NumberRules, number: &JsonNumber) -> Answer {
        let is_within =
            |outside| rules.bound(outside).is_none_or(|bound| bound.admits(number, outside));
        let fits = (!rules.is_integer || number.is_integer())
            && is_within(Ordering::Less)
            && is_within(Ordering::Greater);
        let is_multiple = |step: &JsonNumber| {
            let answer = number.decimal().is_multiple_of(step.decimal());
            answer.or_else(|| self.undecided(|| "a `multipleOf` has too many digits".to_owned()))
        };
        and(Some(fits), || all(rules.steps.iter().map(is_multiple)))
    }

    fn text(&mut self, rules: &TextRules, text: &str) -> Answer {
        // A code point takes one to four bytes, which settles most lengths without counting.
        let is_plainly_within =
            text.len() <= rules.length.max && text.len().div_ceil(4) >= rules.length.min;
        let has_length = is_plainly_within || rules.length.contains(text.chars().count());
        let matches =
            and(Some(has_length), || all(rules.patterns.iter().map(|it| self.matches(it, text))));
        let has_format = |name: &String| match Format::named(name) {
            Some(format) => Some(check_format(format, text).is_ok()),
            None => self.undecided(|| format!("the format {} is unknown", quote(name))),
        };
        and(matches, || all(rules.formats.iter().map(has_format)))
    }

    fn matches(&mut self, pattern: &PatternRule, text: &str) -> Answer {
        pattern.is_match(text).or_else(|| self.undecided(|| pattern.fault().unwrap_or_default()))
    }

    fn array(&mut self, rules: &ArrayRules, items: &[JsonValue]) -> Answer {
        let fits = rules.count.contains(items.len())
            && (!rules.is_unique || first_repeat(items).is_none());
        and(Some(fits), || {
            all(items.iter().enumerate().map(|(index, item)| self.node(rules.item(index), item)))
        })
    }

    fn object(&mut self, rules: &ObjectRules, members: &[JsonMember]) -> Answer {
        if !rules.count.contains(members.len()) || members.len() < rules.required().len() {
            return Some(false);
        }
        // The keys and the scalars come first, so that the wrong arm of a union fails at its tag,
        // before anything deep has been looked at.
        let (mut answer, mut required) = (Some(true), 0);
        for is_deep_pass in [false, true] {
            for member in
                members.iter().filter(|member| !is_deep_pass || member.value().levels() > 0)
            {
                let named = rules.member(member.key());
                if is_deep_pass || member.value().levels() == 0 {
                    answer = all([answer, self.member(rules, named.map(|it| it.schema), member)]);
                }
                if answer == Some(false) || named.is_none() && rules.is_closed() {
                    return Some(false);
                }
                required += usize::from(!is_deep_pass && named.is_some_and(|it| it.is_required));
            }
            if required < rules.required().len() {
                return Some(false);
            }
        }
        answer
    }

    #[inline]
    fn member(
        &mut self,
        rules: &ObjectRules,
        named: Option<NodeId>,
        member: &JsonMember,
    ) -> Answer {
        let (key, value) = member.pair();
        let mut answer =
            if rules.keys == NodeId::ANY { Some(true) } else { self.node(rules.keys, &key.into()) };
        let mut is_matched = Some(false);
        for (pattern, schema) in &rules.patterned {
            let matches = self.matches(pattern, key);
            is_matched = any([is_matched, matches]);
            answer = and(answer, || not(and(matches, || not(self.node(*schema, value)))));
        }
        and(answer, || match (named, is_matched) {
            (Some(schema), _) => self.node(schema, value),
            (None, Some(true)) => Some(true),
            (None, _) => any([is_matched, self.node(rules.others, value)]),
        })
    }
}

fn check_format(format: Format, text: &str) -> Result<(), Invalid> {
    match format {
        Format::Uuid => Uuid::parse(text).map(drop),
        Format::DateTime => DateTime::parse(text).map(drop),
        Format::Uri => Uri::parse(text).map(drop),
    }
}

/// The index of the first item that equals an earlier one.
fn first_repeat(items: &[JsonValue]) -> Option<usize> {
    let mut seen = HashSet::with_capacity(items.len());
    items.iter().position(|item| !seen.insert(item))
}

fn count_values(value: &JsonValue) -> usize {
    1 + match value.view() {
        Json::Array(items) => items.iter().map(count_values).sum(),
        Json::Object(members) => members.iter().map(|member| count_values(member.value())).sum(),
        Json::Null | Json::Bool(_) | Json::Number(_) | Json::String(_) => 0,
    }
}
