//! Code that runs around every call.

use moltzap_protocol::rpc::{RequestId, RpcError, Running};
use moltzap_protocol::wire::RawJson;

use super::peer::Peer;

/// Runs around each valid call, and around its authorization too. It suits logs, metrics and rate limits.
///
/// ```
/// use moltzap_protocol::rpc::{RpcError, Running};
/// use moltzap_protocol::wire::RawJson;
/// use moltzap_protocol_net::{CallInfo, Middleware};
///
/// struct Log;
///
/// impl<P> Middleware<P> for Log {
///     async fn around(&self, call: CallInfo<'_, P>, next: Running<'_>) -> Result<RawJson, RpcError> {
///         let outcome = next.await;
///         eprintln!("{} {}: {:?}", call.method, call.id, outcome.as_ref().err().map(RpcError::code));
///         outcome
///     }
/// }
/// ```
pub trait Middleware<P>: Send + Sync + 'static {
    /// Gives the outcome of `call`. Awaiting `next` runs the rest, and dropping it skips the handler.
    fn around(
        &self,
        call: CallInfo<'_, P>,
        next: Running<'_>,
    ) -> impl Future<Output = Result<RawJson, RpcError>> + Send;
}

/// The call that a [`Middleware`] runs around.
#[derive(Debug)]
#[non_exhaustive]
pub struct CallInfo<'a, P> {
    /// Its method's name.
    pub method: &'a str,
    /// Its id.
    pub id: &'a RequestId,
    /// Who has made it.
    pub peer: &'a Peer<P>,
}

/// A [`Middleware`] that can stand in a list with others.
pub(super) trait AnyMiddleware<P>: Send + Sync {
    fn wrap<'a>(&'a self, call: CallInfo<'a, P>, next: Running<'a>) -> Running<'a>;
}

impl<P: 'static, M: Middleware<P>> AnyMiddleware<P> for M {
    fn wrap<'a>(&'a self, call: CallInfo<'a, P>, next: Running<'a>) -> Running<'a> {
        Box::pin(async move { self.around(call, next).await })
    }
}
