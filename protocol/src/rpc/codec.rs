//! A protocol's decoder and encoder, with their limits.

use std::marker::PhantomData;

use serde_json::Value;

use super::decode::{Rules, decode};
use super::limits::Limits;
use super::{Call, Catalog, ClientFrame, Frame, MalformedFrame, Notice, Protocol};
use super::{RequestId, Response, RpcError, ServerFrame};
use crate::wire::json::ObjectWriter;
use crate::wire::{Invalid, RawJson, Reader, Wire, Writer};

/// Why a frame was not encoded. A peer with the same limits would have refused it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EncodeError {
    /// It has more bytes than the limit.
    #[error("the frame has {bytes} bytes, and the limit is {limit}")]
    TooLarge {
        /// Its size.
        bytes: usize,
        /// The limit.
        limit: usize,
    },
    /// It has more levels than the limit.
    #[error("the frame is nested deeper than the limit of {limit} levels")]
    TooDeep {
        /// The limit.
        limit: usize,
    },
    /// Its id is a number, and the protocol takes only strings.
    #[error("the id {0} is a number, and this protocol takes only strings as ids")]
    NumericId(i64),
}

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

/// Most frames fit this, and it is small enough for the allocator's fastest path.
const FIRST_BUFFER: usize = 1000;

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
        self.decode(text)
    }

    /// Decodes what a server sent.
    pub fn decode_server_inbound(&self, text: &str) -> Result<ServerFrame<P>, MalformedFrame> {
        self.decode(text)
    }

    /// Decodes what a client sent, already parsed. Parsing has hidden any duplicate keys.
    pub fn decode_client_value(&self, value: &Value) -> Result<ClientFrame<P>, MalformedFrame> {
        self.decode(&Writer::print_value(value, self.limits.max_depth()))
    }

    /// Decodes what a server sent, already parsed. Parsing has hidden any duplicate keys.
    pub fn decode_server_value(&self, value: &Value) -> Result<ServerFrame<P>, MalformedFrame> {
        self.decode(&Writer::print_value(value, self.limits.max_depth()))
    }

    /// Decodes a frame whose requests are of the catalog `C`, such as one kind of client's.
    pub fn decode<C: Catalog>(
        &self,
        text: &str,
    ) -> Result<Frame<C, P::Notification>, MalformedFrame> {
        decode(text, Rules { limits: self.limits, protocol: P::INFO })
    }

    /// Decodes a `result` without its frame, under the limits that it would have in one.
    pub fn decode_result(&self, text: &str) -> Result<RawJson, Invalid> {
        self.limits.check_size(text)?;
        let mut reader = Reader::new(text, self.limits.max_depth().saturating_sub(1));
        reader.document(RawJson::read).map_err(|fault| P::INFO.conceal_keys(fault, &[""]))
    }

    /// Encodes a frame of any kind.
    pub fn encode<C: Catalog, N: Catalog>(
        &self,
        frame: &Frame<C, N>,
    ) -> Result<String, EncodeError> {
        match frame {
            Frame::Request(request) => self.encode_member(Some(&request.id), &request.call),
            Frame::Notification(notification) => self.encode_member(None, notification),
            Frame::Success(success) => self.response(Some(&success.id), Ok(&success.result)),
            Frame::Error(failure) => self.encode_error(Some(&failure.id), &failure.error),
        }
    }

    /// Encodes a request of the method `M`.
    pub fn encode_request<M: Call>(
        &self,
        id: &RequestId,
        params: &M::Params,
    ) -> Result<String, EncodeError> {
        self.call(Some(id), M::NAME, |writer| params.write(writer))
    }

    /// Encodes a notification of the method `M`.
    pub fn encode_notification<M: Notice>(
        &self,
        params: &M::Params,
    ) -> Result<String, EncodeError> {
        self.call(None, M::NAME, |writer| params.write(writer))
    }

    /// Encodes the success of a call of the method `M`.
    pub fn encode_success<M: Call>(
        &self,
        id: &RequestId,
        result: &M::Result,
    ) -> Result<String, EncodeError> {
        self.response(Some(id), Ok(result))
    }

    /// Encodes an error. With no id, it is written with `null` for one.
    pub fn encode_error(
        &self,
        id: Option<&RequestId>,
        error: &RpcError,
    ) -> Result<String, EncodeError> {
        self.response::<bool>(id, Err(error))
    }

    /// Encodes a response of either kind.
    pub fn encode_response(&self, response: &Response) -> Result<String, EncodeError> {
        self.response(response.id.as_ref(), response.outcome.as_ref())
    }

    /// Encodes a catalog's value: as a request with that id, or with none as a notification.
    #[doc(hidden)]
    pub fn encode_member(
        &self,
        id: Option<&RequestId>,
        member: &impl Catalog,
    ) -> Result<String, EncodeError> {
        let (method, params) = member.parts();
        self.call(id, method.name, |writer| params.write_to(writer))
    }

    #[inline]
    fn call(
        &self,
        id: Option<&RequestId>,
        method: &str,
        params: impl FnOnce(&mut Writer),
    ) -> Result<String, EncodeError> {
        self.frame(id, |frame| {
            if let Some(id) = id {
                id.write(frame.key(",\"id\":"));
            }
            frame.key(",\"method\":").plain_string(method);
            params(frame.key(",\"params\":"));
        })
    }

    fn response<T: Wire>(
        &self,
        id: Option<&RequestId>,
        outcome: Result<&T, &RpcError>,
    ) -> Result<String, EncodeError> {
        self.frame(id, |frame| {
            match id {
                Some(id) => id.write(frame.key(",\"id\":")),
                None => frame.key(",\"id\":").push("null"),
            }
            match outcome {
                Ok(result) => result.write(frame.key(",\"result\":")),
                Err(error) => error.write(frame.key(",\"error\":")),
            }
        })
    }

    #[inline(always)]
    fn frame(
        &self,
        id: Option<&RequestId>,
        members: impl FnOnce(&mut ObjectWriter<'_>),
    ) -> Result<String, EncodeError> {
        if let (false, Some(number)) = (P::INFO.numeric_ids, id.and_then(RequestId::as_number)) {
            return Err(EncodeError::NumericId(number));
        }
        let (max_bytes, max_depth) = (self.limits.max_bytes(), self.limits.max_depth());
        let mut writer = Writer::new(max_depth, FIRST_BUFFER);
        writer.object(|frame| {
            frame.key(",\"jsonrpc\":\"2.0\"");
            members(frame);
        });
        let text = writer.finish().map_err(|_| EncodeError::TooDeep { limit: max_depth })?;
        if text.len() > max_bytes {
            return Err(EncodeError::TooLarge { bytes: text.len(), limit: max_bytes });
        }
        Ok(text)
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
