//! The bundle: everything about a protocol that a peer depends on, as one JSON document.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

use super::{build, load, print};
use crate::rpc::{Protocol, Side};
use crate::wire::invalid::{pointer_segment, printable};

/// The version of the bundle's format.
pub(super) const FORMAT: u64 = 1;

/// A protocol's layers, catalogs, methods, errors and schemas. Users commit it, and every later
/// release reads it.
///
/// `Display` prints it, the same bytes on every run, and `FromStr` reads it back.
///
/// ```
/// # #[cfg(feature = "moltzap")] {
/// use moltzap_protocol::{catalog::Protocol, schema::Bundle};
///
/// let bundle = Bundle::of::<Protocol>()?;
/// assert_eq!(bundle.as_value()["methods"]["task/list"]["idempotent"], true);
/// assert_eq!(bundle.to_string().parse::<Bundle>()?, bundle);
/// # }
/// # Ok::<(), moltzap_protocol::schema::BundleError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Bundle {
    pub(super) document: Value,
    pub(super) name: String,
    pub(super) version: String,
    pub(super) numeric_ids: Option<bool>,
    pub(super) layers: Vec<LayerEntry>,
    pub(super) catalogs: BTreeMap<String, Vec<String>>,
    /// Calls and notifications.
    pub(super) methods: BTreeMap<String, MethodEntry>,
    pub(super) errors: Vec<ErrorEntry>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct LayerEntry {
    pub(super) name: String,
    pub(super) may_use: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct MethodEntry {
    pub(super) layer: String,
    pub(super) caller: Option<String>,
    pub(super) sender: Side,
    pub(super) description: Option<String>,
    pub(super) deprecated: bool,
    pub(super) idempotent: bool,
    pub(super) params: Value,
    /// A notification has none.
    pub(super) result: Option<Value>,
    pub(super) errors: Vec<i64>,
    /// The catalogs that list it.
    pub(super) catalogs: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct ErrorEntry {
    pub(super) name: String,
    pub(super) code: i64,
    pub(super) message: String,
    pub(super) layer: String,
    pub(super) description: Option<String>,
    pub(super) data: Option<Value>,
}

impl Bundle {
    /// The bundle of the protocol `P`. This fails if two of its types, errors or layers would
    /// share a name or a code.
    pub fn of<P: Protocol>() -> Result<Self, BundleError> {
        load::bundle(build::document(P::INFO)?)
    }

    /// The document.
    pub const fn as_value(&self) -> &Value {
        &self.document
    }

    /// The protocol's version.
    pub fn protocol_version(&self) -> &str {
        &self.version
    }

    pub(super) fn definitions(&self) -> BTreeMap<&str, &Value> {
        let all = self.document["definitions"].as_object().into_iter().flatten();
        all.map(|(name, schema)| (name.as_str(), schema)).collect()
    }
}

impl std::str::FromStr for Bundle {
    type Err = BundleError;

    fn from_str(text: &str) -> Result<Self, BundleError> {
        load::bundle(load::json(text)?)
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
        f.write_str(&print::pretty(&self.document, SECTIONS))
    }
}

/// Why a bundle could not be built or read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BundleError {
    path: String,
    cause: String,
}

impl BundleError {
    pub(super) fn new(path: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { path: path.into(), cause: cause.into() }
    }

    /// The JSON Pointer of the fault within the bundle.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl fmt::Display for BundleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", printable(&self.path))?;
        }
        f.write_str(&printable(&self.cause))
    }
}

impl std::error::Error for BundleError {}

const DEFINITIONS: &str = "#/definitions/";

/// The `$ref` of a definition.
pub(super) fn reference_to(name: &str) -> String {
    let name = pointer_segment(name);
    format!("{DEFINITIONS}{}", percent_encoding::utf8_percent_encode(&name, NOT_IN_FRAGMENTS))
}

const NOT_IN_FRAGMENTS: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.').remove(b'~');

/// The name of the definition that a `$ref` points to.
pub(super) fn referent(reference: &str) -> Option<String> {
    let name = reference.strip_prefix(DEFINITIONS)?;
    let name = percent_encoding::percent_decode_str(name).decode_utf8().ok()?;
    (!name.contains('/')).then(|| name.replace("~1", "/").replace("~0", "~"))
}
