//! Whether a `oneOf` is a plain union, because no value can fit two of its arms.

use std::collections::HashSet;

use super::{Case, Constraint, Graph, NodeId, ObjectRules, Rules, Values};
use crate::wire::JsonValue;

/// Arms with more cases than this are taken to overlap, unless a tag or their values part them.
const MOST_COMPARED_IN_PAIRS: usize = 256;

impl Graph {
    /// It says `true` only where that is plain. The arms' cases must have been worked out, but those
    /// of their members need not have been.
    pub(super) fn are_disjoint(&self, arms: &[NodeId]) -> bool {
        let cases = Vec::from_iter(
            arms.iter().enumerate().flat_map(|(at, arm)| self.cases(*arm).map(move |it| (at, it))),
        );
        let is_apart_from_earlier = |(index, (at, case)): (usize, &(usize, &Case))| {
            cases[..index].iter().all(|(other_at, other)| {
                at == other_at
                    || self.refuses_listed(arms[*at], other)
                    || self.refuses_listed(arms[*other_at], case)
                    || self.differ(case, other)
            })
        };
        self.have_distinct_marks(&cases)
            || cases.len() <= MOST_COMPARED_IN_PAIRS
                && cases.iter().enumerate().all(is_apart_from_earlier)
    }

    /// Whether each case is a list or an object with a tag, and no value or tag comes twice.
    fn have_distinct_marks(&self, cases: &[(usize, &Case)]) -> bool {
        let (mut tag_key, mut marks) = (None, HashSet::new());
        cases.iter().all(|(_, case)| match &case.rules {
            Rules::Values(values) => values
                .as_slice()
                .iter()
                .all(|it| it.as_object().is_none() && marks.insert((None, it))),
            Rules::Object(object) => {
                let mut tags = object
                    .required()
                    .filter_map(|it| Some((&*it.name, self.listed(it.schema)?.only()?)));
                let tag = tags.find(|(key, _)| *tag_key.get_or_insert(*key) == *key);
                tag.is_some_and(|(key, value)| marks.insert((Some(key), value)))
            }
            Rules::Number(_) | Rules::Text(_) | Rules::Array(_) => false,
        })
    }

    fn refuses_listed(&self, arm: NodeId, other: &Case) -> bool {
        other.rules.kind().is_none() && self.refuses_all(arm, other.rules.listed())
    }

    fn refuses_all(&self, id: NodeId, values: &[JsonValue]) -> bool {
        values.iter().all(|value| self.takes(id, value) == Some(false))
    }

    fn differ(&self, a: &Case, b: &Case) -> bool {
        match (a.rules.as_object(), b.rules.as_object()) {
            (Some(a), Some(b)) => {
                self.needs_what_is_refused(a, b) || self.needs_what_is_refused(b, a)
            }
            _ => a.rules.kind().zip(b.rules.kind()).is_some_and(|(a, b)| a != b),
        }
    }

    fn needs_what_is_refused(&self, ours: &ObjectRules, theirs: &ObjectRules) -> bool {
        ours.required().any(|member| {
            let other = theirs.schema_of(&member.name);
            self.resolve(other) == NodeId::NEVER
                || self
                    .listed(member.schema)
                    .is_some_and(|values| self.refuses_all(other, values.as_slice()))
        })
    }

    /// A list that has every value of `id`, if the node spells one out.
    fn listed(&self, id: NodeId) -> Option<&Values> {
        let own = |id: NodeId| {
            let mut rules = self.node(self.resolve(id)).rules();
            rules.find_map(|it| if let Rules::Values(values) = it { Some(&**values) } else { None })
        };
        let of_parts = |it: &Constraint| {
            if let Constraint::AllOf(parts) = it {
                parts.iter().find_map(|part| own(*part))
            } else {
                None
            }
        };
        own(id).or_else(|| self.node(self.resolve(id)).constraints.iter().find_map(of_parts))
    }
}
