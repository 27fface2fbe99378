//! The bundle: everything about a protocol that a peer depends on, as one JSON document.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::graph::{Graph, NodeId};
use super::print;
use crate::rpc::Side;
use crate::wire::JsonValue;

/// The version of the bundle's format.
pub(super) const FORMAT: i64 = 1;

/// A protocol's layers, catalogs, methods, errors and schemas. Users commit it, and every later
/// release reads it. It is cheap to clone.
///
/// `Display` prints it, the same bytes on every run, and `FromStr` reads it back.
///
/// ```
/// # #[cfg(feature = "moltzap")] {
/// use moltzap_protocol::{catalog::Protocol, schema::Bundle};
///
/// let bundle = Bundle::of::<Protocol>()?;
/// assert!(bundle.method("task/list").is_some_and(|method| method.is_idempotent));
/// assert_eq!(bundle.to_string().parse::<Bundle>()?, bundle);
/// # }
/// # Ok::<(), moltzap_protocol::schema::BundleError>(())
/// ```
#[derive(Clone)]
pub struct Bundle(pub(super) Arc<Contents>);

pub(super) struct Contents {
    pub(super) document: JsonValue,
    pub(super) as_value: OnceLock<Value>,
    pub(super) graph: Graph,
    pub(super) name: String,
    pub(super) version: String,
    pub(super) numeric_ids: Option<bool>,
    pub(super) layers: Vec<LayerEntry>,
    pub(super) catalogs: BTreeMap<String, Vec<String>>,
    /// Calls and notifications.
    pub(super) methods: BTreeMap<String, MethodEntry>,
    pub(super) errors: Vec<ErrorEntry>,
}

/// A layer of a bundle.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LayerEntry {
    /// Its name.
    pub name: String,
    /// Every other layer that it may use.
    pub may_use: Vec<String>,
}

/// A call or a notification of a bundle.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MethodEntry {
    /// Its name on the wire.
    pub name: String,
    /// The layer that declares it.
    pub layer: String,
    /// Who sends it, as written after `caller =`.
    pub caller: Option<String>,
    /// The side that sends it.
    pub sender: Side,
    /// What it does.
    pub description: Option<String>,
    /// Why it is deprecated, if it is. The note may be empty.
    pub deprecation: Option<String>,
    /// Whether it is safe to retry.
    pub is_idempotent: bool,
    /// The schema of its params.
    pub params: NodeId,
    /// The schema of its result. A notification has none.
    pub result: Option<NodeId>,
    /// The codes of the errors that it lists.
    pub errors: Vec<i64>,
    /// The catalogs that list it.
    pub catalogs: Vec<String>,
}

/// An error of a bundle.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ErrorEntry {
    /// The name of its type.
    pub name: String,
    /// Its code.
    pub code: i64,
    /// Its default message.
    pub message: String,
    /// The layer that declares it.
    pub layer: String,
    /// What it means.
    pub description: Option<String>,
    /// Why it is deprecated, if it is. The note may be empty.
    pub deprecation: Option<String>,
    /// The schema of its data, if it declares any.
    pub data: Option<NodeId>,
}

impl Bundle {
    /// The document.
    pub fn document(&self) -> &JsonValue {
        &self.0.document
    }

    /// The document as serde_json holds it, which is with no number wider than 64 bits.
    pub fn as_value(&self) -> &Value {
        self.0.as_value.get_or_init(|| self.document().into())
    }

    /// Its schemas.
    pub fn graph(&self) -> &Graph {
        &self.0.graph
    }

    /// The protocol's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The protocol's version.
    pub fn protocol_version(&self) -> &str {
        &self.0.version
    }

    /// Its layers, the lowest first.
    pub fn layers(&self) -> &[LayerEntry] {
        &self.0.layers
    }

    /// The names of the methods of each catalog.
    pub fn catalogs(&self) -> &BTreeMap<String, Vec<String>> {
        &self.0.catalogs
    }

    /// Its calls and notifications, sorted by name.
    pub fn methods(&self) -> impl Iterator<Item = &MethodEntry> + Clone {
        self.0.methods.values()
    }

    /// The call or the notification of that name.
    pub fn method(&self, name: &str) -> Option<&MethodEntry> {
        self.0.methods.get(name)
    }

    /// Its errors.
    pub fn errors(&self) -> &[ErrorEntry] {
        &self.0.errors
    }
}

impl PartialEq for Bundle {
    fn eq(&self, other: &Self) -> bool {
        self.document() == other.document()
    }
}

impl fmt::Debug for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Bundle").field(&self.name()).field(&self.protocol_version()).finish()
    }
}

impl fmt::Display for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SECTIONS: &[&str] = &[
            "format",
            "name",
            "protocolVersion",
            "requestIds",
            "layers",
            "catalogs",
            "methods",
            "notifications",
            "errors",
        ];
        f.write_str(&print::pretty(self.document(), SECTIONS))
    }
}
