//! Our own JSON as a tree.

use moltzap_protocol::wire::RawJson;

pub(crate) fn json(raw: &RawJson) -> serde_json::Value {
    raw.as_str().parse().unwrap_or_default()
}
