//! Whether two schemas say the same, references and annotations aside.

use std::collections::{HashMap, HashSet};

use super::versions::Versions;
use crate::schema::graph::{Constraint, Graph, NodeId, ObjectRules, PatternRule, Rules};

/// It remembers its answers, since many schemas lead to the same large one.
pub(super) struct Equality<'a> {
    graphs: Versions<&'a Graph>,
    known: HashMap<Versions<NodeId>, bool>,
}

impl<'a> Equality<'a> {
    pub(super) fn new(graphs: Versions<&'a Graph>) -> Self {
        Self { graphs, known: HashMap::new() }
    }

    /// A pair that comes up again within itself is taken to be equal.
    pub(super) fn of_nodes(&mut self, nodes: Versions<NodeId>) -> bool {
        // Each pair, with the index of the one that led to it.
        let mut reached = vec![(self.resolve(nodes), None)];
        let mut seen = HashSet::from([reached[0].0]);
        let mut next = 0;
        while let Some(&(pair, _)) = reached.get(next) {
            let children = match self.known.get(&pair) {
                Some(is_equal) => is_equal.then(Vec::new),
                None => self.children_if_alike(pair),
            };
            let Some(children) = children else {
                let on_the_way = std::iter::successors(Some(next), |at| reached[*at].1);
                self.known.extend(on_the_way.map(|at| (reached[at].0, false)));
                return false;
            };
            reached.extend(
                children
                    .into_iter()
                    .filter(|child| seen.insert(*child))
                    .map(|child| (child, Some(next))),
            );
            next += 1;
        }
        self.known.extend(seen.into_iter().map(|pair| (pair, true)));
        true
    }

    /// Whether they are equal, and ask only for a type and for bounds on a string or a number.
    pub(super) fn are_equal_leaves(&self, nodes: Versions<NodeId>) -> bool {
        let is_plain = |constraint: &Constraint| {
            matches!(
                constraint,
                Constraint::Types(_) | Constraint::Rules(Rules::Number(_) | Rules::Text(_))
            )
        };
        let Versions { old, new } =
            Versions::from_fn(|version| self.graphs[version].node(nodes[version]).constraints());
        old.len() == new.len()
            && old.iter().zip(new).all(|(old, new)| is_plain(old) && are_alike(old, new))
    }

    pub(super) fn of_constraints(&mut self, old: &Constraint, new: &Constraint) -> bool {
        are_alike(old, new) && pair_children(old, new).all(|pair| self.of_nodes(pair))
    }

    fn resolve(&self, nodes: Versions<NodeId>) -> Versions<NodeId> {
        Versions::from_fn(|version| self.graphs[version].resolve(nodes[version]))
    }

    fn children_if_alike(&self, pair: Versions<NodeId>) -> Option<Vec<Versions<NodeId>>> {
        let Versions { old, new } =
            Versions::from_fn(|version| self.graphs[version].node(pair[version]).constraints());
        let is_alike =
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| are_alike(old, new));
        let children = old.iter().zip(new).flat_map(|(old, new)| pair_children(old, new));
        is_alike.then(|| children.map(|child| self.resolve(child)).collect())
    }
}

pub(super) fn pair_children(
    old: &Constraint,
    new: &Constraint,
) -> impl Iterator<Item = Versions<NodeId>> + use<> {
    old.children().into_iter().zip(new.children()).map(|(old, new)| Versions { old, new })
}

/// Whether they are equal but for the schemas within them.
pub(super) fn are_alike(old: &Constraint, new: &Constraint) -> bool {
    use Constraint::{
        AllOf, AnyOf, Conditional, Contains, Dependency, Not, OneOf, Reference, Types, Unknown,
    };
    match old {
        Types(old) => matches!(new, Types(new) if old == new),
        Constraint::Rules(old) => {
            matches!(new, Constraint::Rules(new) if are_rules_alike(old, new))
        }
        Dependency { key: old, .. } => matches!(new, Dependency { key: new, .. } if old == new),
        Unknown(old) => matches!(new, Unknown(new) if old == new),
        Reference(_)
        | AllOf(_)
        | AnyOf(_)
        | OneOf(_)
        | Not(_)
        | Conditional { .. }
        | Contains(_) => {
            std::mem::discriminant(old) == std::mem::discriminant(new)
                && old.children().len() == new.children().len()
        }
    }
}

fn are_rules_alike(old: &Rules, new: &Rules) -> bool {
    match old {
        Rules::Values(old) => matches!(new, Rules::Values(new) if old == new),
        Rules::Number(old) => matches!(new, Rules::Number(new) if old == new),
        Rules::Text(old) => matches!(new, Rules::Text(new) if old == new),
        Rules::Array(old) => {
            matches!(new, Rules::Array(new) if (old.prefix.len(), old.count, old.is_unique) == (new.prefix.len(), new.count, new.is_unique))
        }
        Rules::Object(old) => new.as_object().is_some_and(|new| {
            old.count == new.count
                && outline(old).eq(outline(new))
                && patterns(old).eq(patterns(new))
        }),
    }
}

fn outline(object: &ObjectRules) -> impl Iterator<Item = (&str, bool)> {
    object.sorted().map(|member| (&*member.name, member.is_required))
}

pub(super) fn patterns(object: &ObjectRules) -> impl Iterator<Item = &PatternRule> {
    object.patterned.iter().map(|(pattern, _)| &**pattern)
}
