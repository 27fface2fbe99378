//! One schema, as it was written and as the cases that it comes to.

use std::sync::Arc;

use super::{CaseId, NodeId, Rules, Types};
use crate::wire::JsonValue;

/// One schema.
#[derive(Debug)]
pub struct Node {
    pub(super) constraints: Box<[Constraint]>,
    pub(super) about: Option<Box<About>>,
    pub(super) home: Home,
    /// The end of its chain of references, which is the node itself if it is no mere reference.
    pub(super) target: NodeId,
    /// Only a node that is its own target has these.
    pub(super) cases: Box<[CaseId]>,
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
    /// `x-format`: a format that its values are said to have, and that is not asserted.
    pub format: Option<String>,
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

/// Where a node was written.
#[derive(Debug, Clone)]
pub(in crate::schema) enum Home {
    Root(Root),
    /// Within another node. Which keyword holds it is looked up only when a place is wanted.
    Within(NodeId),
    /// Nowhere: it was made to stand for a keyword that is left out, or for an intersection.
    Made,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::schema) enum Root {
    Definition(Arc<str>),
    /// A part of a method or an error, such as `task/list:params`.
    Part(String),
}

impl Root {
    pub(in crate::schema) fn name(&self) -> &str {
        match self {
            Self::Definition(name) => name,
            Self::Part(name) => name,
        }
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
