//! The four kinds of frame.

use super::{Call, Protocol, RequestId, RpcError};
use crate::wire::{Invalid, RawJson};

/// One decoded frame, whose requests are of the catalog `C` and whose notifications are of `N`.
#[derive(Debug, Clone, PartialEq)]
pub enum Frame<C, N> {
    /// A call, with checked params.
    Request(Request<C>),
    /// A notification, with checked params.
    Notification(N),
    /// A response with a result.
    Success(Success),
    /// A response with an error.
    Error(Failure),
}

/// What a client of the protocol `P` sends.
pub type ClientFrame<P> = Frame<<P as Protocol>::ClientCall, <P as Protocol>::ClientNotification>;

/// What a server of the protocol `P` sends.
pub type ServerFrame<P> = Frame<<P as Protocol>::ServerCall, <P as Protocol>::ServerNotification>;

/// A call, and the id that its response will carry.
#[derive(Debug, Clone, PartialEq)]
pub struct Request<C> {
    /// The sender's id for the call.
    pub id: RequestId,
    /// The method and its params.
    pub call: C,
}

/// A response with a result, which has no type until its id has been matched with a call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Success {
    /// The id of the request.
    pub id: RequestId,
    /// The result.
    pub result: RawJson,
}

impl Success {
    /// The result, as that of the method `M`. A fault's path starts at the frame.
    pub fn result_of<M: Call>(&self) -> Result<M::Result, Invalid> {
        self.result.parse().map_err(|fault| fault.under("result"))
    }

    /// The frame that this came from, ready to be encoded again.
    pub fn into_frame(self) -> Response {
        Response { id: Some(self.id), outcome: Ok(self.result) }
    }
}

/// A response with an error.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    /// The id of the request. It is [`RequestId::NULL`] if the peer could not read that.
    pub id: RequestId,
    /// The error. [`Errors::from_wire`](super::Errors::from_wire) gives it a type.
    pub error: RpcError,
}

impl Failure {
    /// The frame that this came from, ready to be encoded again.
    pub fn into_frame(self) -> Response {
        Response { id: Some(self.id), outcome: Err(self.error) }
    }
}

/// A response to be written. Unlike a decoded one it may lack an id.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Response {
    /// The id of the request; `None`, written as `null`, if that could not be read.
    pub id: Option<RequestId>,
    /// The result or the error.
    pub outcome: Result<RawJson, RpcError>,
}
