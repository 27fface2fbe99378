//! How calls and connections fail.

use std::error::Error;

use moltzap_protocol::rpc::{EncodeError, InternalError, RpcError, Within};
use moltzap_protocol::wire::Invalid;

/// The code with which a call is refused, unhandled, because its turn did not come in time or the
/// server is shutting down.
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
    /// Over HTTP, the response had no reply to the call.
    #[error("the server answered {status}: {}", .body.escape_debug())]
    Refused {
        /// The HTTP status.
        status: u16,
        /// The start of the response's body.
        body: String,
    },
    /// Over a million calls are waiting, so it was not sent.
    #[error("too many calls are waiting")]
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
            Self::Refused { status, body } => CallError::Refused { status, body },
            Self::Overloaded => CallError::Overloaded,
            Self::Encode(error) => CallError::Encode(error),
        }
    }
}

/// Why a notification was not sent.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// The connection is closed.
    #[error(transparent)]
    Closed(#[from] Closed),
    /// The peer has not yet read the earlier ones. The connection stays open, and `ready` waits for room.
    #[error("too many notifications wait to be written; await `ready` before sending more")]
    Full,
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
    /// The close code, which every transport takes from WebSocket. It is 1005 for a close with no code, and 1006 if the connection was lost.
    pub code: u16,
    /// The cause, for people.
    pub reason: String,
}

impl Closed {
    /// One side had finished.
    pub const NORMAL: u16 = 1000;
    /// The server is shutting down.
    pub const GOING_AWAY: u16 = 1001;
    /// The peer broke the rules of the transport.
    pub const PROTOCOL: u16 = 1002;
    /// The peer closed without saying why.
    pub const NO_CODE: u16 = 1005;
    /// The connection was lost. Nothing more is written to it.
    pub const LOST: u16 = 1006;
    /// A text message was not UTF-8.
    pub const NOT_UTF8: u16 = 1007;
    /// The peer did not log in, or did not read.
    pub const POLICY: u16 = 1008;
    /// A frame was too large.
    pub const TOO_BIG: u16 = 1009;
    /// The server failed.
    pub const INTERNAL: u16 = 1011;
    /// The server has too many connections.
    pub const TRY_LATER: u16 = 1013;

    /// A cause, for a transport of your own to report.
    pub fn new(code: u16, reason: impl Into<String>) -> Self {
        Self { code, reason: reason.into() }
    }

    pub(crate) fn too_big(max_bytes: usize) -> Self {
        Self::new(Self::TOO_BIG, format!("a frame has more than the limit of {max_bytes} bytes"))
    }

    pub(crate) fn disconnected() -> Self {
        Self::new(Self::LOST, "the client has disconnected")
    }

    pub(crate) fn stalled() -> Self {
        Self::new(Self::POLICY, "the peer does not read")
    }

    pub(crate) fn stopped() -> Self {
        Self::new(Self::LOST, "the connection's task has stopped")
    }
}

impl From<std::io::Error> for Closed {
    fn from(error: std::io::Error) -> Self {
        Self::new(Self::LOST, error.to_string())
    }
}

/// In a handler, `?` makes an internal error of a connection that has closed.
#[diagnostic::do_not_recommend]
impl<Set> Within<Set> for Closed {}

impl From<Closed> for RpcError {
    fn from(_: Closed) -> Self {
        InternalError::new("A connection that the handler used has closed").into()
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
            refusal @ CallError::Refused { status: 400 | 401 | 403, .. } => {
                Self::Fatal(refusal.into())
            }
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
    /// A header cannot be sent. Only its name is given, since its value may be a secret.
    #[error(
        "cannot send the header {0:?}: its name or its value has a character that HTTP does not allow"
    )]
    Header(String),
    /// The server could not be reached, or did not speak WebSocket or HTTP.
    #[error("cannot connect: {0}")]
    Unreachable(#[from] std::io::Error),
    /// The login failed.
    #[error("cannot log in: {0}")]
    Login(LoginError),
    /// The server refused a handshake, or a request to an HTTP route.
    #[error("the server answered {status}: {}", .body.escape_debug())]
    Refused {
        /// The HTTP status.
        status: u16,
        /// The response's body.
        body: String,
    },
}

impl ConnectError {
    /// Whether another attempt would be refused too.
    pub(crate) const fn is_final(&self) -> bool {
        matches!(
            self,
            Self::Url(_)
                | Self::Header(_)
                | Self::Login(LoginError::Refused(_) | LoginError::Fatal(_))
                | Self::Refused { status: 400 | 401 | 403, .. }
        )
    }
}
