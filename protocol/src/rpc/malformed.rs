//! The one error of decoding a frame.

use std::fmt;

use super::{RequestId, Response, RpcError};
use crate::wire::Invalid;

/// Why a frame was refused, with its id and method where those could be read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MalformedFrame(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    kind: MalformedKind,
    fault: Invalid,
    id: Option<RequestId>,
    method: Option<String>,
}

/// How far a frame got. Of several faults, the earliest in this list is reported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MalformedKind {
    /// It has more bytes than the limit.
    TooLarge,
    /// It is not JSON.
    NotJson,
    /// It has more levels than the limit.
    TooDeep,
    /// It is not a request, a notification or a response.
    InvalidEnvelope,
    /// Its method is not in the catalog of this direction.
    UnknownMethod,
    /// Its params do not fit its method.
    InvalidParams,
}

impl MalformedFrame {
    pub(super) fn new(
        kind: MalformedKind,
        fault: Invalid,
        id: Option<RequestId>,
        method: Option<String>,
    ) -> Self {
        Self(Box::new(Details { kind, fault, id, method }))
    }

    /// `bytes` as a frame's text. Broken bytes are never repaired, since that would change what the
    /// sender said.
    pub fn check_utf8(bytes: &[u8]) -> Result<&str, Self> {
        str::from_utf8(bytes).map_err(|error| {
            let at = error.valid_up_to();
            let fault = Invalid::new("UTF-8", format!("the byte {:#04X} at byte {at}", bytes[at]));
            Self::new(MalformedKind::NotJson, fault, None, None)
        })
    }

    /// How far the frame got.
    pub fn kind(&self) -> MalformedKind {
        self.0.kind
    }

    /// The JSON Pointer of the fault, from the frame's root.
    pub fn path(&self) -> &str {
        self.0.fault.path()
    }

    /// The place, what was expected and what was found.
    pub fn fault(&self) -> &Invalid {
        &self.0.fault
    }

    /// The frame's id.
    pub fn id(&self) -> Option<&RequestId> {
        self.0.id.as_ref()
    }

    /// The frame's method, which need not be a known one.
    pub fn method(&self) -> Option<&str> {
        self.0.method.as_deref()
    }

    /// What a server answers. The reply carries the id only if the frame was a request whose
    /// envelope was sound, as far as it could be read.
    pub fn reply(&self) -> Response {
        use MalformedKind::{InvalidParams, NotJson, TooDeep, UnknownMethod};
        let request_id = self.id().filter(|_| self.method().is_some());
        let (code, title, id) = match (self.kind(), request_id) {
            (NotJson, _) => (RpcError::PARSE_ERROR, "Invalid JSON", None),
            (UnknownMethod, id @ Some(_)) => (RpcError::METHOD_NOT_FOUND, "Method not found", id),
            (InvalidParams, id @ Some(_)) => (RpcError::INVALID_PARAMS, "Invalid params", id),
            (TooDeep, id) => (RpcError::INVALID_REQUEST, "Invalid request frame", id),
            _ => (RpcError::INVALID_REQUEST, "Invalid request frame", None),
        };
        let error = RpcError::new(code, format!("{title}: {}", self.0.fault));
        Response { id: id.cloned(), outcome: Err(error) }
    }
}

impl fmt::Display for MalformedKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::TooLarge => "frame too large",
            Self::NotJson => "not JSON",
            Self::TooDeep => "frame too deep",
            Self::InvalidEnvelope => "invalid envelope",
            Self::UnknownMethod => "unknown method",
            Self::InvalidParams => "invalid params",
        })
    }
}

impl fmt::Display for MalformedFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.0.kind, self.0.fault)
    }
}

impl std::error::Error for MalformedFrame {}
