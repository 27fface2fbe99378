//! A schema in words, such as "array of 1 to 10 items (Part)", as Markdown.

use std::collections::BTreeSet;

use super::markup::{code, text};
use super::names;
use crate::schema::graph::{
    Bound, Case, Constraint, Count, Graph, Kind, NodeId, NumberRules, ObjectRules, Rules,
};
use crate::wire::MAX_SAFE_INTEGER;
use crate::wire::invalid::count_range;

/// The id of a definition's heading.
pub(super) fn anchor(name: &str) -> String {
    format!("type-{}", names::escaped(name, '-'))
}

pub(super) struct Phrases<'a> {
    graph: &'a Graph,
    /// The definitions that some phrase links to.
    pub(super) linked: BTreeSet<&'a str>,
}

impl<'a> Phrases<'a> {
    pub(super) const fn new(graph: &'a Graph) -> Self {
        Self { graph, linked: BTreeSet::new() }
    }

    /// It follows what was written, and so ends at each reference.
    pub(super) fn of(&mut self, id: NodeId) -> String {
        let node = self.graph.node(id);
        let (mut parts, mut further) = (Vec::from_iter(self.own(id)), Vec::new());
        for constraint in node.constraints() {
            match constraint {
                Constraint::Reference(target) => parts.push(self.link(*target)),
                Constraint::AllOf(all) => parts.extend(all.iter().map(|part| self.of(*part))),
                Constraint::AnyOf(arms) | Constraint::OneOf(arms) => {
                    parts.push(Vec::from_iter(arms.iter().map(|arm| self.of(*arm))).join(" or "));
                }
                Constraint::Types(_) | Constraint::Rules(_) => {}
                Constraint::Not(excepted)
                    if self.graph.cases(*excepted).all(|it| it.rules.kind().is_none()) =>
                {
                    parts.push(format!("not {}", self.of(*excepted)));
                }
                Constraint::Not(_)
                | Constraint::Conditional { .. }
                | Constraint::Contains(_)
                | Constraint::Dependency { .. }
                | Constraint::Unknown(_) => further.push(code(constraint.keyword())),
            }
        }
        let phrase = if parts.is_empty() { "any value".to_owned() } else { parts.join(" and ") };
        if further.is_empty() {
            phrase
        } else {
            format!("{phrase}, further bound by {}", further.join(", "))
        }
    }

    /// The keywords that bind `cases` besides their rules, if there are any.
    pub(super) fn residue<'c>(cases: impl Iterator<Item = &'c Case>) -> Option<String> {
        let keywords =
            BTreeSet::from_iter(cases.flat_map(|case| &case.residue).map(|it| code(it.keyword())));
        (!keywords.is_empty()).then(|| Vec::from_iter(keywords).join(", "))
    }

    fn link(&mut self, definition: NodeId) -> String {
        let Some(name) = self.graph.node(definition).name() else { return "no value".to_owned() };
        self.linked.insert(name);
        format!("[{}](#{})", text(name), anchor(name))
    }

    /// What a node's `type` and rules say, without its combinators.
    fn own(&mut self, id: NodeId) -> Option<String> {
        let node = self.graph.node(id);
        let (types, rules) = (node.types(), Vec::from_iter(node.rules()));
        let phrases = if let Some(list) = rules.iter().find(|rules| rules.kind().is_none()) {
            let taken =
                list.listed().iter().filter(|value| self.graph.takes(id, value) != Some(false));
            Vec::from_iter(taken.map(|value| code(&value.to_string())))
        } else {
            let is_meant = |kind: &Kind| {
                types.map_or(rules.iter().any(|it| it.has_kind(*kind)), |types| types.has(*kind))
            };
            let phrase = |kind: Kind| {
                let name = match kind {
                    Kind::Number if types.is_some_and(|types| types.needs_integers()) => "integer",
                    Kind::Null => "`null`",
                    Kind::String | Kind::Number | Kind::Array | Kind::Object | Kind::Boolean => {
                        kind.name()
                    }
                };
                rules
                    .iter()
                    .find(|rules| rules.has_kind(kind))
                    .map_or(name.to_owned(), |rules| self.of_rules(name, rules))
            };
            Kind::ALL.into_iter().filter(is_meant).map(phrase).collect()
        };
        let says_nothing = types.is_none() && rules.is_empty();
        (!says_nothing)
            .then(|| if phrases.is_empty() { "no value".to_owned() } else { phrases.join(" or ") })
    }

    fn of_rules(&mut self, name: &str, rules: &'a Rules) -> String {
        let sized = |unit| match rules.count() {
            Count::ANY => name.to_owned(),
            Count { min, max } => format!("{name} of {}", count_range(unit, min, max)),
        };
        match rules {
            Rules::Values(_) => name.to_owned(),
            Rules::Number(number) => name.to_owned() + &number_limits(number),
            Rules::Text(string) => {
                let formats =
                    string.formats.iter().map(|format| format!(" in the format {}", code(format)));
                let patterns = string
                    .patterns
                    .iter()
                    .map(|pattern| format!(" that matches {}", code(pattern.source())));
                sized("character") + &String::from_iter(formats.chain(patterns))
            }
            Rules::Array(array) => {
                let described = (array.prefix.len() + 1).min(array.count.max);
                let items =
                    Vec::from_iter((0..described).map(|index| self.of_item(array.item(index))));
                if items.is_empty() {
                    return "an empty array".to_owned();
                }
                let unique = if array.is_unique { " without repeats" } else { "" };
                format!("{}{unique} ({})", sized("item"), items.join(", then "))
            }
            Rules::Object(object) => {
                let mut parts = Vec::from_iter(object.members().iter().map(|member| {
                    format!(
                        "{}{}: {}",
                        code(&member.name),
                        if member.is_required { "" } else { "?" },
                        self.of(member.schema)
                    )
                }));
                parts.extend((!object.is_closed()).then(|| self.of_free_members(object, true)));
                if parts.is_empty() {
                    "an empty object".to_owned()
                } else {
                    format!("{} ({})", sized("member"), parts.join("; "))
                }
            }
        }
    }

    /// A param in an array has its name as its title.
    fn of_item(&mut self, id: NodeId) -> String {
        let title = self.graph.node(id).about().title.as_ref();
        title.map(|title| format!("{}: ", code(title))).unwrap_or_default() + &self.of(id)
    }

    /// The members that an open object does not name.
    pub(super) fn of_free_members(
        &mut self,
        object: &'a ObjectRules,
        names_any_key: bool,
    ) -> String {
        let patterned = object.patterned.iter().map(|(pattern, schema)| {
            format!("a key that matches {}: {}", code(pattern.source()), self.of(*schema))
        });
        let mut parts = Vec::from_iter(patterned);
        if object.others != NodeId::NEVER {
            let keys = if object.keys == NodeId::ANY {
                names_any_key.then(|| "any key".to_owned())
            } else {
                Some(self.of(object.keys))
            };
            parts.push(keys.map(|keys| keys + ": ").unwrap_or_default() + &self.of(object.others));
        }
        parts.join("; ")
    }
}

fn number_limits(rules: &NumberRules) -> String {
    // Every `Int` of the DSL has that widest bound, so it would be only noise.
    let is_telling = |bound: &&Bound| {
        bound.value.to_i64().map(i64::unsigned_abs) != Some(MAX_SAFE_INTEGER.unsigned_abs())
    };
    let bounds = [(&rules.minimum, "from", "above"), (&rules.maximum, "up to", "below")]
        .into_iter()
        .filter_map(|(bound, inclusive, exclusive)| {
            let bound = bound.as_ref().filter(is_telling)?;
            Some(format!(
                " {} {}",
                if bound.is_exclusive { exclusive } else { inclusive },
                bound.value
            ))
        });
    bounds.chain(rules.steps.iter().map(|step| format!(", a multiple of {step}"))).collect()
}
