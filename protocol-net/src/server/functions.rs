//! The handlers of a server that is put together from closures.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use moltzap_protocol::rpc::{Call, Contract, Invocation, Reply, RpcError, Running};
use moltzap_protocol::wire::RawJson;

use super::host::Host;
use super::peer::Peer;
use crate::lock::lock;

/// A closure that answers the call `M`, such as `async |peer, params| Ok(..)`.
#[diagnostic::on_unimplemented(
    message = "this closure cannot answer `{M}`",
    note = "its future must be `Send`, and must not borrow what the closure has captured; clone that into an `async move` block"
)]
pub trait Function<P, M: Call>: Send + Sync + 'static {
    #[doc(hidden)]
    fn start(&self, peer: Peer<P>, params: M::Params) -> Running<'static>;
}

impl<P, M: Call, F, Work> Function<P, M> for F
where
    F: Fn(Peer<P>, M::Params) -> Work + Send + Sync + 'static,
    Work: Future<Output = Reply<M>> + Send + 'static,
{
    fn start(&self, peer: Peer<P>, params: M::Params) -> Running<'static> {
        let work = self(peer, params);
        Box::pin(async move { work.await.map(|result| RawJson::of(&result)).map_err(Into::into) })
    }
}

/// Starts a function, if it is given the params of its own method.
type Start<P> = Arc<dyn Fn(&Peer<P>, &dyn Any) -> Option<Running<'static>> + Send + Sync>;

/// The host of `Server::default()`. It has the closures of [`Server::on`](crate::Server::on), and no state.
pub struct Functions<P>(Mutex<HashMap<&'static str, Start<P>>>);

impl<P: Contract> Functions<P> {
    pub(super) fn add<M: Call>(&self, function: impl Function<P, M>) {
        let start = move |peer: &Peer<P>, params: &dyn Any| {
            Some(function.start(peer.clone(), params.downcast_ref().cloned()?))
        };
        lock(&self.0).insert(M::NAME, Arc::new(start));
    }

    pub(super) fn answer(&self, peer: &Peer<P>, call: &P::ClientCall) -> Running<'static> {
        let (method, params) = call.name_and_params();
        let start = lock(&self.0).get(method).cloned();
        start.and_then(|start| start(peer, params)).unwrap_or_else(|| {
            let message = format!("Method not found: {method} has no handler here");
            Box::pin(std::future::ready(Err(RpcError::new(RpcError::METHOD_NOT_FOUND, message))))
        })
    }
}

impl<P> Default for Functions<P> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<P: Contract> Host<P> for Functions<P> {
    type State = ();

    fn open(&self, _: &Peer<P>) {}
}

impl<P> std::fmt::Debug for Functions<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(lock(&self.0).keys()).finish()
    }
}
