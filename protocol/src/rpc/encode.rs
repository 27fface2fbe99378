//! From a frame's parts to its text.

use super::invocation::Invocation;
use super::{
    Call, Dialect, Limits, Method, NotificationMethod, RequestId, Response, RpcError, params,
};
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
    NumericId(RequestId),
}

/// Writes frames. It is the half of a [`Codec`](super::Codec) that is the same for a compiled protocol
/// and a loaded bundle.
#[derive(Debug, Clone, Copy)]
pub struct Encoder {
    limits: Limits,
    dialect: Dialect,
}

/// Most frames fit this, and it is small enough for the allocator's fastest path.
const FIRST_BUFFER: usize = 1000;

impl Encoder {
    pub(crate) const fn new(limits: Limits, dialect: Dialect) -> Self {
        Self { limits, dialect }
    }

    /// The rules of the frames that it writes.
    pub const fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// A request of the method `M`.
    pub fn request<M: Call>(
        &self,
        id: &RequestId,
        params: &M::Params,
    ) -> Result<String, EncodeError> {
        self.method::<M>(Some(id), params)
    }

    /// A notification of the method `M`.
    pub fn notification<M: NotificationMethod>(
        &self,
        params: &M::Params,
    ) -> Result<String, EncodeError> {
        self.method::<M>(None, params)
    }

    /// A method that is chosen at run time: as a request with that id, or with none as a notification.
    pub fn invocation(
        &self,
        id: Option<&RequestId>,
        invocation: &impl Invocation,
    ) -> Result<String, EncodeError> {
        let (method, params) = invocation.name_and_params();
        let write_params =
            (!params.are_none()).then_some(|writer: &mut Writer| params.write_to(writer));
        self.call(id, |writer| writer.string(method), write_params)
    }

    /// A response of either kind.
    pub fn response(&self, response: &Response) -> Result<String, EncodeError> {
        self.outcome(response.id.as_ref(), response.outcome.as_ref())
    }

    #[inline(always)]
    fn method<M: Method>(
        &self,
        id: Option<&RequestId>,
        params: &M::Params,
    ) -> Result<String, EncodeError> {
        let write_name = |writer: &mut Writer| match const { needs_escapes(M::NAME) } {
            true => writer.string(M::NAME),
            false => writer.plain_string(M::NAME),
        };
        let has_params = !params::are_none::<M::Params>();
        self.call(id, write_name, has_params.then_some(|writer: &mut Writer| params.write(writer)))
    }

    #[inline]
    fn call(
        &self,
        id: Option<&RequestId>,
        method: impl FnOnce(&mut Writer),
        params: Option<impl FnOnce(&mut Writer)>,
    ) -> Result<String, EncodeError> {
        self.frame(id, |frame| {
            if let Some(id) = id {
                id.write(frame.key(",\"id\":"));
            }
            method(frame.key(",\"method\":"));
            if let Some(params) = params {
                params(frame.key(",\"params\":"));
            }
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
        if let Some(id) = id.filter(|id| id.is_number() && !self.dialect.takes_numeric_ids()) {
            return Err(EncodeError::NumericId(id.clone()));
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

const fn needs_escapes(text: &str) -> bool {
    let mut bytes = text.as_bytes();
    while let [byte, rest @ ..] = bytes {
        if matches!(byte, ..b' ' | b'"' | b'\\') {
            return true;
        }
        bytes = rest;
    }
    false
}
