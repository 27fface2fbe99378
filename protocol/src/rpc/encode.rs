//! From a frame's parts to its text.

use super::invocation::Invocation;
use super::{Call, Limits, Notice, RequestId, Response, RpcError};
use crate::wire::json::ObjectWriter;
use crate::wire::{Wire, Writer};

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

/// Writes frames. It is the half of a [`Codec`](super::Codec) that is the same for a compiled protocol
/// and a loaded bundle.
#[derive(Debug, Clone, Copy)]
pub struct Encoder {
    limits: Limits,
    takes_numeric_ids: bool,
}

/// Most frames fit this, and it is small enough for the allocator's fastest path.
const FIRST_BUFFER: usize = 1000;

impl Encoder {
    pub(crate) const fn new(limits: Limits, takes_numeric_ids: bool) -> Self {
        Self { limits, takes_numeric_ids }
    }

    /// A request of the method `M`.
    pub fn request<M: Call>(
        &self,
        id: &RequestId,
        params: &M::Params,
    ) -> Result<String, EncodeError> {
        self.call(Some(id), |writer| writer.plain_string(M::NAME), |writer| params.write(writer))
    }

    /// A notification of the method `M`.
    pub fn notification<M: Notice>(&self, params: &M::Params) -> Result<String, EncodeError> {
        self.call(None, |writer| writer.plain_string(M::NAME), |writer| params.write(writer))
    }

    /// A method that is chosen at run time: as a request with that id, or with none as a notification.
    pub fn invocation(
        &self,
        id: Option<&RequestId>,
        invocation: &impl Invocation,
    ) -> Result<String, EncodeError> {
        let (method, params) = invocation.name_and_params();
        self.call(id, |writer| writer.string(method), |writer| params.write_to(writer))
    }

    /// A response of either kind.
    pub fn response(&self, response: &Response) -> Result<String, EncodeError> {
        self.outcome(response.id.as_ref(), response.outcome.as_ref())
    }

    #[inline]
    fn call(
        &self,
        id: Option<&RequestId>,
        method: impl FnOnce(&mut Writer),
        params: impl FnOnce(&mut Writer),
    ) -> Result<String, EncodeError> {
        self.frame(id, |frame| {
            if let Some(id) = id {
                id.write(frame.key(",\"id\":"));
            }
            method(frame.key(",\"method\":"));
            params(frame.key(",\"params\":"));
        })
    }

    pub(super) fn outcome<T: Wire>(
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
        if let Some(number) = id.and_then(RequestId::as_number).filter(|_| !self.takes_numeric_ids)
        {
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
