//! The bundle: everything about a protocol that a peer depends on, as one JSON document.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::graph::{Graph, NodeId};
use super::print;
use crate::rpc::{Departure, Dialect, Side};
use crate::wire::JsonValue;

/// The latest version of the bundle's format. A bundle is written in the earliest that can say it.
pub(super) const LATEST_FORMAT: i64 = 2;

/// The name of the catalog of every notification.
pub(super) const NOTIFICATIONS: &str = "notifications";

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
    pub(super) origin: Option<String>,
    /// The two settings of its frames, where it has them.
    pub(super) numeric_ids: Option<bool>,
    pub(super) departures: Option<Vec<Departure>>,
    pub(super) dialect: Dialect,
    pub(super) layers: Vec<LayerEntry>,
    pub(super) catalogs: BTreeMap<String, Vec<String>>,
    /// Calls and notifications, sorted by their keys.
    pub(super) methods: Vec<MethodEntry>,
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
    /// The side that sends it. If either may, this is the client.
    pub sender: Side,
    /// Whether either side may send it.
    pub is_two_way: bool,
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
    /// The errors that it lists, by their places in [`Bundle::errors`].
    pub(super) errors: Vec<usize>,
    /// The catalogs that list it.
    pub catalogs: Vec<String>,
    /// The examples that its specification gives. They have not been checked.
    pub examples: Vec<Example>,
}

/// One use of a method.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Example {
    /// What its specification calls it.
    pub name: String,
    /// The params.
    pub params: JsonValue,
    /// The result, if it gives one.
    pub result: Option<JsonValue>,
}

/// What tells a method from every other. One name can be both a call's and a notification's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MethodKey<'a> {
    pub(super) name: &'a str,
    pub(super) is_notification: bool,
}

impl<'a> MethodKey<'a> {
    /// What `name` may stand for in `catalog`, the likelier first.
    pub(super) fn in_catalog(catalog: &str, name: &'a str) -> [Self; 2] {
        let is_notification = catalog == NOTIFICATIONS;
        [is_notification, !is_notification].map(|is_notification| Self { name, is_notification })
    }

    pub(super) fn position(self, sorted: &[MethodEntry]) -> Option<usize> {
        sorted.binary_search_by(|method| method.key().cmp(&self)).ok()
    }
}

impl MethodEntry {
    /// Whether `side` may send it.
    pub fn is_sent_by(&self, side: Side) -> bool {
        self.is_two_way || self.sender == side
    }

    /// The sides that may send it.
    pub fn senders(&self) -> impl Iterator<Item = Side> {
        [Side::Client, Side::Server].into_iter().filter(|side| self.is_sent_by(*side))
    }

    /// `client`, `server` or `both`, as its `sender` is written.
    pub(super) const fn sender_name(&self) -> &'static str {
        if self.is_two_way { "both" } else { self.sender.name() }
    }

    /// Who sends it, for a sentence.
    pub(super) const fn described_sender(&self) -> &'static str {
        match self.sender {
            _ if self.is_two_way => "either side",
            Side::Client => "the client",
            Side::Server => "the server",
        }
    }

    pub(super) fn key(&self) -> MethodKey<'_> {
        MethodKey { name: &self.name, is_notification: self.result.is_none() }
    }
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
    /// Whether it always carries that data.
    pub requires_data: bool,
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

    /// The kind of specification that it was read from, unless it was declared with the DSL.
    ///
    /// The peers of such a protocol are taken to ignore a notification that they do not know, and its
    /// named scalars are no brands. A keyword of it that cannot be enforced refuses no value.
    pub fn origin(&self) -> Option<&str> {
        self.0.origin.as_deref()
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
        self.0.methods.iter()
    }

    /// The call of that name, or else the notification.
    pub fn method(&self, name: &str) -> Option<&MethodEntry> {
        self.find(MethodKey { name, is_notification: false }).or_else(|| self.notification(name))
    }

    /// The notification of that name.
    pub fn notification(&self, name: &str) -> Option<&MethodEntry> {
        self.find(MethodKey { name, is_notification: true })
    }

    pub(super) fn find(&self, key: MethodKey<'_>) -> Option<&MethodEntry> {
        key.position(&self.0.methods).map(|index| &self.0.methods[index])
    }

    /// The methods that `catalog` lists.
    pub(super) fn members_of(&self, catalog: &str) -> impl Iterator<Item = &MethodEntry> {
        let names = self.catalogs().get(catalog).into_iter().flatten();
        names.filter_map(|name| {
            MethodKey::in_catalog(catalog, name).into_iter().find_map(|key| self.find(key))
        })
    }

    /// The errors that `method`, which is one of this bundle's, lists.
    pub fn errors_of<'a>(
        &'a self,
        method: &'a MethodEntry,
    ) -> impl Iterator<Item = &'a ErrorEntry> + Clone {
        method.errors.iter().filter_map(|index| self.errors().get(*index))
    }

    /// The rules of its frames.
    pub fn dialect(&self) -> Dialect {
        self.0.dialect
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
            "origin",
            "requestIds",
            "departures",
            "layers",
            "catalogs",
            "methods",
            "notifications",
            "errors",
        ];
        f.write_str(&print::pretty(self.document(), SECTIONS))
    }
}
