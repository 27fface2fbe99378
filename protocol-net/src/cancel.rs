//! Stopping a handler because its caller has asked for that.

use moltzap_protocol::rpc::{EncodeError, Encoder, NotificationMethod, RequestId, RpcError};

/// Which of the peer's calls to stop, and what to answer it with.
///
/// Its handler is dropped, or never started. A call that has been answered is left alone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cancel {
    pub(crate) id: RequestId,
    pub(crate) reply: Option<RpcError>,
}

impl Cancel {
    /// Stops the call `id`, which then gets no reply.
    pub const fn silently(id: RequestId) -> Self {
        Self { id, reply: None }
    }

    /// Stops the call `id`, and answers it with `error`.
    pub fn with_error(id: RequestId, error: impl Into<RpcError>) -> Self {
        Self { id, reply: Some(error.into()) }
    }
}

/// Writes the notification which tells the peer that a call of ours has been given up.
pub(crate) type Regret = std::sync::Arc<
    dyn Fn(&Encoder, &RequestId) -> Option<Result<String, EncodeError>> + Send + Sync,
>;

pub(crate) fn regret<M: NotificationMethod>(
    params: impl Fn(&RequestId) -> Option<M::Params> + Send + Sync + 'static,
) -> Regret {
    std::sync::Arc::new(move |encoder, id| Some(encoder.notification::<M>(&params(id)?)))
}
