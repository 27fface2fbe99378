//! How calls and connections fail.

use std::error::Error;

use moltzap_protocol::rpc::{EncodeError, InternalError, RpcError, Within};
use moltzap_protocol::wire::Invalid;

/// The code with which a call is refused, unhandled, because too many are running, too many bytes
/// wait to be written, or the server is shutting down.
pub const OVERLOADED: i32 = RpcError::OVERLOADED;

/// Why a call gave no result. `E` is its method's errors.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CallError<E = RpcError> {
    /// The peer answered with an error.
    #[error(transparent)]
    Failed(E),
    /// The peer's answer does not fit the method.
    #[error("invalid reply: {0}")]
    InvalidReply(Invalid),
    /// No answer came in time. The call may still have run.
    #[error("the call timed out")]
    Timeout,
    /// The connection is closed. If it closed during the call, the call may have run.
    #[error(transparent)]
    Closed(#[from] Closed),
    /// Too many calls or bytes are waiting, so it was not sent.
    #[error("too many calls or bytes are waiting")]
    Overloaded,
    /// The request is past a limit, so it was not sent.
    #[error(transparent)]
    Encode(#[from] EncodeError),
}

impl<E> CallError<E> {
    /// Converts the peer's error, and leaves any other.
    pub fn map<F>(self, convert: impl FnOnce(E) -> F) -> CallError<F> {
        match self {
            Self::Failed(error) => CallError::Failed(convert(error)),
            Self::InvalidReply(fault) => CallError::InvalidReply(fault),
            Self::Timeout => CallError::Timeout,
            Self::Closed(closed) => CallError::Closed(closed),
            Self::Overloaded => CallError::Overloaded,
            Self::Encode(error) => CallError::Encode(error),
        }
    }
}

/// Why a notification was not sent.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// The connection is closed, perhaps because this did not fit its queue.
    #[error(transparent)]
    Closed(#[from] Closed),
    /// It is past a limit.
    #[error(transparent)]
    Encode(#[from] EncodeError),
}

/// In a handler, `?` makes an internal error of a notification that failed. The cause is not passed
/// on, since the notification may have gone to someone else.
#[diagnostic::do_not_recommend]
impl<Set> Within<Set> for SendError {}

impl From<SendError> for RpcError {
    fn from(_: SendError) -> Self {
        InternalError::new("A notification that the handler sent failed").into()
    }
}

/// In a handler, `?` makes an internal error of a call that failed. The cause is not passed on,
/// since the call may have gone to someone else.
#[diagnostic::do_not_recommend]
impl<Set, E> Within<Set> for CallError<E> {}

impl<E> From<CallError<E>> for RpcError {
    fn from(_: CallError<E>) -> Self {
        InternalError::new("A call that the handler made failed").into()
    }
}

/// Why a connection ended.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the connection is closed ({code}): {}", .reason.escape_debug())]
#[non_exhaustive]
pub struct Closed {
    /// The WebSocket close code. It is 1006 if the connection was lost without one.
    pub code: u16,
    /// The cause, for people.
    pub reason: String,
}

impl Closed {
    pub(crate) const NORMAL: u16 = 1000;
    pub(crate) const GOING_AWAY: u16 = 1001;
    pub(crate) const PROTOCOL: u16 = 1002;
    pub(crate) const LOST: u16 = 1006;
    pub(crate) const NOT_UTF8: u16 = 1007;
    pub(crate) const POLICY: u16 = 1008;
    pub(crate) const TOO_BIG: u16 = 1009;
    pub(crate) const TRY_LATER: u16 = 1013;

    pub(crate) fn new(code: u16, reason: impl Into<String>) -> Self {
        Self { code, reason: reason.into() }
    }
}

/// Why a step of [`on_connect`](crate::ClientBuilder::on_connect) failed, which decides whether a
/// client that reconnects tries again. `?` chooses for a [`CallError`], an [`Invalid`] or an I/O error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoginError {
    /// The server answered with an error other than [`OVERLOADED`] or an internal one. It gives up.
    #[error(transparent)]
    Refused(RpcError),
    /// Another attempt would fail too. It gives up.
    #[error(transparent)]
    Fatal(Box<dyn Error + Send + Sync>),
    /// It tries again.
    #[error(transparent)]
    Temporary(Box<dyn Error + Send + Sync>),
}

impl<E: Into<RpcError>> From<CallError<E>> for LoginError {
    fn from(error: CallError<E>) -> Self {
        match error.map(Into::into) {
            CallError::Failed(it) if !it.is(OVERLOADED) && !it.is(RpcError::INTERNAL_ERROR) => {
                Self::Refused(it)
            }
            CallError::Encode(cause) => Self::Fatal(cause.into()),
            other => Self::Temporary(other.into()),
        }
    }
}

impl From<Invalid> for LoginError {
    fn from(fault: Invalid) -> Self {
        Self::Fatal(fault.into())
    }
}

impl From<std::io::Error> for LoginError {
    fn from(error: std::io::Error) -> Self {
        Self::Temporary(error.into())
    }
}

/// Why a client could not connect, log in or register.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectError {
    /// The URL cannot be used.
    #[error("cannot use the URL: {0}")]
    Url(String),
    /// The server could not be reached, or did not speak WebSocket or HTTP.
    #[error("cannot connect: {0}")]
    Unreachable(#[from] std::io::Error),
    /// The login failed.
    #[error("cannot log in: {0}")]
    Login(LoginError),
    /// An HTTP route refused.
    #[error("the server answered {status}: {}", .body.escape_debug())]
    Refused {
        /// The HTTP status.
        status: u16,
        /// The response's body.
        body: String,
    },
}
