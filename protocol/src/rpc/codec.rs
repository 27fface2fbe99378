//! A protocol's decoder and encoder, with their limits.

use std::marker::PhantomData;

use serde_json::Value;

use super::contract::Catalogs;
use super::decode::decode;
use super::encode::{EncodeError, Encoder};
use super::limits::Limits;
use super::{
    Call, Caller, Catalog, ClientFrame, Frame, MalformedFrame, NotificationMethod, Protocol,
};
use super::{RequestId, Response, RpcError, ServerFrame, Side};
use crate::wire::{Invalid, RawJson, Writer};

/// Decodes and encodes the frames of the protocol `P`.
///
/// "Client inbound" is what a client sent, and "server inbound" what a server sent.
///
/// ```
/// # #[cfg(feature = "moltzap")] {
/// use moltzap_protocol::layers::task::{TaskList, TaskListParams};
/// use moltzap_protocol::rpc::{Frame, Limits};
/// use moltzap_protocol::{Codec, catalog::Server};
///
/// let codec = Codec::with_limits(Limits::new().with_max_bytes(1024));
/// let text = codec.encode_request::<TaskList>(&"rpc-1".into(), &TaskListParams::new())?;
/// assert_eq!(text, r#"{"jsonrpc":"2.0","id":"rpc-1","method":"task/list","params":{}}"#);
///
/// let Frame::Request(request) = codec.decode_client_inbound(&text)? else { panic!() };
/// assert_eq!(request.call, Server::TaskList(TaskListParams::new()));
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Codec<P> {
    limits: Limits,
    protocol: PhantomData<fn() -> P>,
}

impl<P: Protocol> Codec<P> {
    /// A codec with the default limits.
    pub const fn new() -> Self {
        Self::with_limits(Limits::new())
    }

    /// A codec with these limits.
    pub const fn with_limits(limits: Limits) -> Self {
        Self { limits, protocol: PhantomData }
    }

    /// Its limits.
    pub const fn limits(&self) -> Limits {
        self.limits
    }

    /// Decodes what a client sent.
    pub fn decode_client_inbound(&self, text: &str) -> Result<ClientFrame<P>, MalformedFrame> {
        self.decode_sent_by(Side::Client, text)
    }

    /// Decodes what a server sent.
    pub fn decode_server_inbound(&self, text: &str) -> Result<ServerFrame<P>, MalformedFrame> {
        self.decode_sent_by(Side::Server, text)
    }

    /// Decodes what a client sent, already parsed. Parsing has hidden any duplicate keys.
    pub fn decode_client_value(&self, value: &Value) -> Result<ClientFrame<P>, MalformedFrame> {
        self.decode_client_inbound(&Writer::print_value(value, self.limits.max_depth()))
    }

    /// Decodes what a server sent, already parsed. Parsing has hidden any duplicate keys.
    pub fn decode_server_value(&self, value: &Value) -> Result<ServerFrame<P>, MalformedFrame> {
        self.decode_server_inbound(&Writer::print_value(value, self.limits.max_depth()))
    }

    /// Decodes what one kind of client sent, whose requests must be of its catalog `C`.
    pub fn decode<C: Caller>(
        &self,
        text: &str,
    ) -> Result<Frame<C, P::ClientNotification>, MalformedFrame> {
        self.decode_sent_by(Side::Client, text)
    }

    #[inline(always)]
    fn decode_sent_by<C: Catalog, N: Catalog>(
        &self,
        sender: Side,
        text: &str,
    ) -> Result<Frame<C, N>, MalformedFrame> {
        decode(text, self.limits, &Catalogs::<P, C, N>::sent_by(sender), &mut 0)
    }

    /// The text of each frame of a batch, or `None` if `text` is no batch. Decode each on its own.
    pub fn split_batch<'a>(&self, text: &'a str) -> Option<Result<Vec<&'a str>, MalformedFrame>> {
        P::INFO.dialect().split_batch(text, self.limits)
    }

    /// Decodes a `result` without its frame, under the limits that it would have in one.
    pub fn decode_result(&self, text: &str) -> Result<RawJson, Invalid> {
        self.limits.read_result(text).map_err(|fault| P::INFO.conceal_keys(fault, &[""]))
    }

    /// Encodes a frame of any kind.
    pub fn encode<C: Catalog, N: Catalog>(
        &self,
        frame: &Frame<C, N>,
    ) -> Result<String, EncodeError> {
        match frame {
            Frame::Request(request) => self.encoder().invocation(Some(&request.id), &request.call),
            Frame::Notification(notification) => self.encoder().invocation(None, notification),
            Frame::Success(success) => {
                self.encoder().outcome(Some(&success.id), Ok(&success.result))
            }
            Frame::Error(failure) => self.encode_error(Some(&failure.id), &failure.error),
        }
    }

    /// Encodes a request of the method `M`.
    pub fn encode_request<M: Call>(
        &self,
        id: &RequestId,
        params: &M::Params,
    ) -> Result<String, EncodeError> {
        self.encoder().request::<M>(id, params)
    }

    /// Encodes a notification of the method `M`.
    pub fn encode_notification<M: NotificationMethod>(
        &self,
        params: &M::Params,
    ) -> Result<String, EncodeError> {
        self.encoder().notification::<M>(params)
    }

    /// Encodes the success of a call of the method `M`.
    pub fn encode_success<M: Call>(
        &self,
        id: &RequestId,
        result: &M::Result,
    ) -> Result<String, EncodeError> {
        self.encoder().outcome(Some(id), Ok(result))
    }

    /// Encodes an error. With no id, it is written with `null` for one.
    pub fn encode_error(
        &self,
        id: Option<&RequestId>,
        error: &RpcError,
    ) -> Result<String, EncodeError> {
        self.encoder().outcome::<bool>(id, Err(error))
    }

    /// Encodes a response of either kind.
    pub fn encode_response(&self, response: &Response) -> Result<String, EncodeError> {
        self.encoder().response(response)
    }

    const fn encoder(&self) -> Encoder {
        Encoder::new(self.limits, P::INFO.dialect())
    }
}

impl<P: Protocol> Default for Codec<P> {
    fn default() -> Self {
        Self::new()
    }
}

impl<P> Clone for Codec<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Codec<P> {}

impl<P> std::fmt::Debug for Codec<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Codec").field(&self.limits).finish()
    }
}
