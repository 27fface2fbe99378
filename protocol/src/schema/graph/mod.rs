//! JSON Schemas as one typed graph. The validator, the generator, the diff and the exports read
//! nothing else.
//!
//! A [`Node`] is one schema, and has two views. Its [`Constraint`]s are what was written. Its
//! [`Case`]s are what that comes to once references are followed, unions are flattened and
//! intersections are merged: the value fits the node if it fits one case.
//!
//! ```
//! use moltzap_protocol::schema::graph::{Graph, Rules};
//! use moltzap_protocol::wire::{Nullable, Text, Wire};
//!
//! let (graph, root) = Graph::of_shape(<Nullable<Text<1, 8>>>::SHAPE);
//! let rules = Vec::from_iter(graph.cases(root).map(|case| &case.rules));
//! assert!(matches!(rules[..], [Rules::Text(text), Rules::Values(_)] if text.length.max == 8));
//! ```

mod cases;
mod merge;
mod overlap;
mod places;
mod read;
mod rules;
mod sizes;
mod write;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(super) use self::places::{Home, Root};
pub(super) use self::read::GraphReader;
pub use self::rules::{
    ArrayRules, Bound, Count, Kind, Member, NumberRules, ObjectRules, PatternRule, Rules,
    TextRules, Types, Values,
};
pub(super) use self::sizes::CHARACTERS_PER_VALUE;
use crate::wire::JsonValue;

/// Some schemas, with all that they refer to.
#[derive(Debug)]
pub struct Graph {
    nodes: Vec<Node>,
    cases: Vec<Case>,
    definitions: BTreeMap<Arc<str>, NodeId>,
}

/// Names a [`Node`] of one graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

impl NodeId {
    /// The schema that takes every value. It stands in for a keyword that is left out.
    pub const ANY: Self = Self(0);
    /// The schema that takes no value.
    pub const NEVER: Self = Self(1);
}

/// Names a [`Case`] of one graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CaseId(u32);

/// One schema.
#[derive(Debug)]
pub struct Node {
    constraints: Box<[Constraint]>,
    about: Option<Box<About>>,
    home: Home,
    /// The end of its chain of references, which is the node itself if it is no mere reference.
    target: NodeId,
    /// Only a node that is its own target has these.
    cases: Box<[CaseId]>,
}

/// What a schema says of itself. None of it decides which values are valid.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct About {
    /// `title`.
    pub title: Option<String>,
    /// `description`.
    pub description: Option<String>,
    /// `default`.
    pub default: Option<JsonValue>,
    /// `examples`.
    pub examples: Vec<JsonValue>,
    /// Why it is deprecated, if it is. The note may be empty.
    pub deprecation: Option<String>,
    /// The deprecated values of an enum, each with its note.
    pub deprecated_values: Vec<(String, String)>,
    /// Whether its values are credentials.
    pub is_secret: bool,
}

/// One thing that a schema asks of a value. Keywords that work together are one constraint.
#[derive(Debug, Clone)]
pub enum Constraint {
    /// `$ref`, which always names a definition.
    Reference(NodeId),
    /// `type`.
    Types(Types),
    /// `enum`, `const`, or the keywords for one kind of value, which say nothing of other kinds.
    Rules(Rules),
    /// `allOf`.
    AllOf(Box<[NodeId]>),
    /// `anyOf`.
    AnyOf(Box<[NodeId]>),
    /// `oneOf`.
    OneOf(Box<[NodeId]>),
    /// `not`.
    Not(NodeId),
    /// `if`, `then` and `else`.
    Conditional {
        /// `if`.
        condition: NodeId,
        /// `then`.
        then: NodeId,
        /// `else`.
        otherwise: NodeId,
    },
    /// `contains`.
    Contains(NodeId),
    /// One entry of `dependencies`.
    Dependency {
        /// The member that brings it into force.
        key: Box<str>,
        /// What the whole object must then fit.
        then: NodeId,
    },
    /// A keyword that we do not know. No value is ever passed on the strength of it.
    Unknown(Box<(String, JsonValue)>),
}

/// Some of the values that a node takes: either a list of them, or those of one kind that follow
/// some rules.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Case {
    /// What its values look like.
    pub rules: Rules,
    /// The node that it was written in.
    pub origin: NodeId,
    /// What its values must fit besides, and what could not be made a part of `rules`.
    pub residue: Vec<Constraint>,
    /// Whether it lists values of which we could not tell that the schema takes them.
    pub is_in_doubt: bool,
    /// How many values, counting those within, its smallest instance has.
    pub least_size: u64,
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

impl Node {
    /// What it asks of a value. With no constraints it takes every value.
    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    /// Its `type`, if it has one.
    pub fn types(&self) -> Option<Types> {
        self.constraints
            .iter()
            .find_map(|it| if let Constraint::Types(types) = it { Some(*types) } else { None })
    }

    /// Its lists of values, and its rules for each kind.
    pub fn rules(&self) -> impl Iterator<Item = &Rules> {
        self.constraints
            .iter()
            .filter_map(|it| if let Constraint::Rules(rules) = it { Some(rules) } else { None })
    }

    /// Its arms, if it is nothing but an `anyOf` or a `oneOf`.
    pub fn arms(&self) -> Option<&[NodeId]> {
        if let [Constraint::AnyOf(arms) | Constraint::OneOf(arms)] = &*self.constraints {
            Some(arms)
        } else {
            None
        }
    }

    /// Its own annotations.
    pub fn about(&self) -> &About {
        static NOTHING: std::sync::LazyLock<About> = std::sync::LazyLock::new(About::default);
        self.about.as_deref().unwrap_or(&NOTHING)
    }

    /// Its name, if it is a definition.
    pub fn name(&self) -> Option<&str> {
        if let Home::Root(Root::Definition(name)) = &self.home { Some(name) } else { None }
    }

    /// The node that it merely stands for: a `$ref`, or an `allOf` of one.
    pub fn alias_of(&self) -> Option<NodeId> {
        if let [Constraint::Reference(target)] = *self.constraints {
            Some(target)
        } else if let [Constraint::AllOf(parts)] = &*self.constraints
            && let [only] = **parts
        {
            Some(only)
        } else {
            None
        }
    }
}

impl Constraint {
    /// Its keyword, for messages.
    pub fn keyword(&self) -> &str {
        match self {
            Self::Reference(_) => "$ref",
            Self::Types(_) => "type",
            Self::Rules(Rules::Values(_)) => "enum",
            Self::Rules(Rules::Number(_)) => "minimum",
            Self::Rules(Rules::Text(_)) => "pattern",
            Self::Rules(Rules::Array(_)) => "items",
            Self::Rules(Rules::Object(_)) => "patternProperties",
            Self::AllOf(_) => "allOf",
            Self::AnyOf(_) => "anyOf",
            Self::OneOf(_) => "oneOf",
            Self::Not(_) => "not",
            Self::Conditional { .. } => "if",
            Self::Contains(_) => "contains",
            Self::Dependency { .. } => "dependencies",
            Self::Unknown(unknown) => &unknown.0,
        }
    }

    /// The nodes that judge the very value that this judges.
    pub fn peers(&self) -> Vec<NodeId> {
        match self {
            Self::Reference(node) | Self::Not(node) | Self::Dependency { then: node, .. } => {
                vec![*node]
            }
            Self::AllOf(nodes) | Self::AnyOf(nodes) | Self::OneOf(nodes) => nodes.to_vec(),
            Self::Conditional { condition, then, otherwise } => vec![*condition, *then, *otherwise],
            Self::Types(_) | Self::Rules(_) | Self::Contains(_) | Self::Unknown(_) => Vec::new(),
        }
    }

    /// All the nodes that it names, in an order that depends only on what it means.
    pub fn children(&self) -> Vec<NodeId> {
        if let Self::Rules(rules) = self {
            rules.children()
        } else if let Self::Contains(item) = self {
            vec![*item]
        } else {
            self.peers()
        }
    }
}
