//! How the parts of a graph name one another.

/// Names a [`Node`](super::Node) of one graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) u32);

impl NodeId {
    /// The schema that takes every value. It stands in for a keyword that is left out.
    pub const ANY: Self = Self(0);
    /// The schema that takes no value.
    pub const NEVER: Self = Self(1);
}

/// Names a [`Case`](super::Case) of one graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CaseId(pub(super) u32);
