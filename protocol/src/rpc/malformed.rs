//! The one error of decoding a frame.

use std::fmt;

use super::salvage::Salvaged;
use super::{Departure, Dialect, RequestId, Response, RpcError};
use crate::wire::Invalid;
use crate::wire::invalid::Cause;

/// Why a frame was refused, with its id and method where those could be read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MalformedFrame(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    kind: MalformedKind,
    fault: Invalid,
    found: Salvaged,
    dialect: Dialect,
}

/// How far a frame got. Of several faults, the earliest in this list is reported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MalformedKind {
    /// It has more bytes than the limit, or is a batch of more frames.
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

impl MalformedKind {
    /// The kind of a fault that was met in skipping over a text.
    pub(super) fn of_unreadable(fault: &Invalid) -> Self {
        if fault.cause() == Cause::Depth { Self::TooDeep } else { Self::NotJson }
    }
}

impl MalformedFrame {
    /// A frame of which nothing has been read. Every dialect answers it in the same way.
    pub(super) fn new(kind: MalformedKind, fault: Invalid) -> Self {
        Self::with_members(kind, fault, Salvaged::default(), Dialect::STANDARD)
    }

    pub(super) fn with_members(
        kind: MalformedKind,
        fault: Invalid,
        found: Salvaged,
        dialect: Dialect,
    ) -> Self {
        Self(Box::new(Details { kind, fault, found, dialect }))
    }

    /// `bytes` as a frame's text. Broken bytes are never repaired, since that would change what the
    /// sender said.
    pub fn check_utf8(bytes: &[u8]) -> Result<&str, Self> {
        str::from_utf8(bytes).map_err(|error| {
            let at = error.valid_up_to();
            let fault = Invalid::new("UTF-8", format!("the byte {:#04X} at byte {at}", bytes[at]));
            Self::new(MalformedKind::NotJson, fault)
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
        self.0.found.id.value()
    }

    /// The frame's method, which need not be a known one.
    pub fn method(&self) -> Option<&str> {
        self.0.found.method.value().map(String::as_str)
    }

    /// The code and the message, if the frame is an error response in which those could be read.
    pub fn error(&self) -> Option<&RpcError> {
        self.0.found.error.value().filter(|_| self.0.found.is_response())
    }

    /// The id of the call that it answers, if it is JSON and has no `method`.
    pub fn answered_id(&self) -> Option<&RequestId> {
        self.id()
            .filter(|_| self.0.found.method.is_absent() && self.kind() != MalformedKind::NotJson)
    }

    /// Whether it is sent its [`reply`](Self::reply). JSON-RPC answers no notification and no
    /// response, however bad.
    pub fn needs_reply(&self) -> bool {
        use MalformedKind::{InvalidParams, NotJson, UnknownMethod};
        let Details { kind, found, dialect, .. } = &*self.0;
        let is_notification = found.id.is_absent() && matches!(kind, UnknownMethod | InvalidParams);
        let is_response = found.is_response() && *kind != NotJson;
        dialect.has(Departure::AnswerEveryBadFrame) || !(is_notification || is_response)
    }

    /// What it is answered with, if it [needs a reply](Self::needs_reply).
    pub fn reply(&self) -> Response {
        use MalformedKind::{InvalidEnvelope, InvalidParams, NotJson, UnknownMethod};
        let is_request = match self.0.dialect.has(Departure::AnswerEveryBadFrame) {
            true => self.method().is_some() && self.kind() != InvalidEnvelope,
            false => !self.0.found.is_response(),
        };
        let (code, title, id) = match (self.kind(), self.id().filter(|_| is_request)) {
            (NotJson, _) => (RpcError::PARSE_ERROR, "Invalid JSON", None),
            (UnknownMethod, id @ Some(_)) => (RpcError::METHOD_NOT_FOUND, "Method not found", id),
            (InvalidParams, id @ Some(_)) => (RpcError::INVALID_PARAMS, "Invalid params", id),
            (_, id) => (RpcError::INVALID_REQUEST, "Invalid request frame", id),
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
        write!(f, "{}: {}", self.0.kind, self.0.fault)?;
        self.error().iter().try_for_each(|error| write!(f, "; the frame has the error {error}"))
    }
}

impl std::error::Error for MalformedFrame {}
