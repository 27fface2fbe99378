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
mod ids;
mod merge;
mod node;
mod overlap;
mod places;
mod read;
mod rules;
mod sizes;
mod store;
mod write;

pub use self::ids::{CaseId, NodeId};
pub use self::node::{About, Case, Constraint, Node};
pub(super) use self::node::{Home, Root};
pub(super) use self::read::GraphReader;
pub use self::rules::{
    ArrayRules, Bound, Count, Kind, Member, NumberRules, ObjectRules, PatternRule, Rules,
    TextRules, Types, Values,
};
pub(super) use self::sizes::CHARACTERS_PER_VALUE;
pub use self::store::Graph;
