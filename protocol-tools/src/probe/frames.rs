//! The frames that are sent, and what each is to JSON-RPC.

use moltzap_protocol::rpc::{Contract, Frame, Limits, MalformedKind};
use moltzap_protocol::schema::{Bundle, MethodEntry};
use moltzap_protocol::wire::{Invalid, JsonValue};

use crate::json::Object;

/// A method that no protocol has.
pub(super) const UNKNOWN_METHOD: &str = "probe/noSuchMethod";

/// Without an `id` this is a notification. `params` that are `null` are left out.
pub(super) fn request(id: Option<JsonValue>, method: &str, params: &JsonValue) -> String {
    let params = Some(params.clone()).filter(|it| !it.is_null());
    let frame = Object::new().with("jsonrpc", "2.0").with_some("id", id).with("method", method);
    JsonValue::from(frame.with_some("params", params)).to_string()
}

/// A frame of ours, by the answer that it is due.
pub(super) enum Sent<'a> {
    Call {
        id: JsonValue,
        method: &'a MethodEntry,
        fault: Option<Invalid>,
    },
    UnknownMethod {
        id: JsonValue,
    },
    Notification,
    /// It is no request, and is due an error with this code.
    Broken {
        code: i32,
    },
    Batch {
        ids: Vec<JsonValue>,
    },
}

impl<'a> Sent<'a> {
    pub(super) fn of(bundle: &'a Bundle, text: &str) -> Self {
        let Ok(json) = text.parse::<JsonValue>() else { return Self::Broken { code: -32700 } };
        if let Some(items @ [_, ..]) = json.as_array() {
            return Self::Batch {
                ids: items.iter().filter_map(|it| it.get("id").cloned()).collect(),
            };
        }
        let (Some(name), id) = (json.get("method").and_then(JsonValue::as_str), json.get("id"))
        else {
            return Self::Broken { code: -32600 };
        };
        let Some(id) = id.cloned() else { return Self::Notification };
        match (Bundle::decode_from_client(bundle, Limits::new(), text).frame, bundle.method(name)) {
            (Ok(Frame::Request(_)), Some(method)) => Self::Call { id, method, fault: None },
            (Err(it), Some(method)) if it.kind() == MalformedKind::InvalidParams => {
                Self::Call { id, method, fault: Some(it.fault().clone()) }
            }
            (Err(it), _) if it.kind() == MalformedKind::UnknownMethod => Self::UnknownMethod { id },
            _ => Self::Broken { code: -32600 },
        }
    }

    /// Whether `other` is as valid as this, or is at fault in the same place.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Call { fault, .. }, Self::Call { fault: other, .. }) => {
                fault.as_ref().map(Invalid::path) == other.as_ref().map(Invalid::path)
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}
