//! The graph itself, and the lookups that follow its references.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::{About, Case, CaseId, Constraint, Node, NodeId, ObjectRules, Rules};
use crate::wire::JsonValue;

/// Some schemas, with all that they refer to.
#[derive(Debug)]
pub struct Graph {
    pub(super) nodes: Vec<Node>,
    pub(super) cases: Vec<Case>,
    pub(super) definitions: BTreeMap<Arc<str>, NodeId>,
}

impl Graph {
    /// The node with that id.
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    /// The case with that id.
    pub fn case(&self, id: CaseId) -> &Case {
        &self.cases[id.0 as usize]
    }

    /// The definitions, sorted by name.
    pub fn definitions(&self) -> impl ExactSizeIterator<Item = (&str, NodeId)> {
        self.definitions.iter().map(|(name, id)| (&**name, *id))
    }

    /// The definition of that name.
    pub fn definition(&self, name: &str) -> Option<NodeId> {
        self.definitions.get(name).copied()
    }

    /// Every definition that the schemas `roots` are or refer to, directly or not.
    pub fn definitions_reached_from(
        &self,
        roots: impl IntoIterator<Item = NodeId>,
    ) -> HashSet<NodeId> {
        let (mut open, mut definitions) = (Vec::from_iter(roots), HashSet::new());
        while let Some(id) = open.pop() {
            let node = self.node(id);
            if node.name().is_none() || definitions.insert(id) {
                open.extend(node.constraints().iter().flat_map(Constraint::children));
            }
        }
        definitions
    }

    /// The node at the end of `id`'s chain of references.
    #[inline]
    pub fn resolve(&self, id: NodeId) -> NodeId {
        self.node(id).target
    }

    /// `id`, and each node that it stands for in turn.
    pub fn chain(&self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        std::iter::successors(Some(id), |id| self.node(*id).alias_of())
    }

    /// The first definition that `id` is or stands for.
    pub fn name_of(&self, id: NodeId) -> Option<&str> {
        self.chain(id).find_map(|id| self.node(id).name())
    }

    /// The annotations of `id` and of what it stands for, the nearest first.
    pub fn annotations(&self, id: NodeId) -> impl Iterator<Item = &About> {
        self.chain(id).filter_map(|id| self.node(id).about.as_deref())
    }

    /// Whether the values of `id` are credentials.
    pub fn is_secret(&self, id: NodeId) -> bool {
        self.annotations(id).any(|about| about.is_secret)
    }

    /// Whether any schema's values are credentials.
    pub fn has_secrets(&self) -> bool {
        self.nodes.iter().any(|node| node.about().is_secret)
    }

    /// Whether a value of `id` can have a credential anywhere within it.
    pub fn reaches_secret(&self, id: NodeId) -> bool {
        let (mut seen, mut unseen) = (std::collections::BTreeSet::new(), vec![id]);
        while let Some(id) = unseen.pop() {
            if seen.insert(id) {
                unseen.extend(
                    self.node(id).constraints().iter().flat_map(super::Constraint::children),
                );
            }
        }
        seen.iter().any(|id| self.node(*id).about().is_secret)
    }

    /// Whether any map has credentials as its keys.
    pub(in crate::schema) fn has_secret_keys(&self) -> bool {
        let objects = self.nodes.iter().flat_map(Node::rules).filter_map(Rules::as_object);
        // Beside named members, the schema of the other keys is an arm of a union.
        let mut keys = objects
            .flat_map(|it| self.node(it.keys).arms().unwrap_or(std::slice::from_ref(&it.keys)));
        keys.any(|key| self.is_secret(*key))
    }

    /// The ids of the cases of `id`. A node with none takes no value.
    pub fn case_ids(&self, id: NodeId) -> &[CaseId] {
        &self.node(self.resolve(id)).cases
    }

    /// The cases of `id`.
    pub fn cases(&self, id: NodeId) -> impl ExactSizeIterator<Item = &Case> + Clone {
        self.case_ids(id).iter().map(|case| self.case(*case))
    }

    /// The size of the smallest value of `id`, if it has any value.
    pub fn least_size(&self, id: NodeId) -> Option<u64> {
        self.cases(id).map(|case| case.least_size).min()
    }

    /// The value of `id`, if it takes exactly one, as a union's tag does.
    pub fn only_value(&self, id: NodeId) -> Option<&JsonValue> {
        let [only] = self.case_ids(id) else { return None };
        let Rules::Values(values) = &self.case(*only).rules else { return None };
        values.only()
    }

    /// The required members of an object that can have only one value.
    pub fn tags<'a>(
        &'a self,
        object: &'a ObjectRules,
    ) -> impl Iterator<Item = (&'a str, &'a JsonValue)> {
        object
            .required()
            .filter_map(|member| Some((&*member.name, self.only_value(member.schema)?)))
    }
}
