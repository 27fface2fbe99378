//! A server's handle on one client.

use std::marker::PhantomData;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use moltzap_protocol::rpc::{Call, Contract, Extends, Has, NotificationMethod, Notifies};
use moltzap_protocol::wire::RawJson;

use super::request::HttpRequest;
use super::subscriptions::Subscriptions;
use crate::cancel::Cancel;
use crate::engine::{Link, PendingCall, Waiter};
use crate::error::{CallError, Closed, SendError};
use crate::replies::{checked, typed};

/// A server's handle on one client. It is cheap to clone, and can be kept after the close.
pub struct Peer<P> {
    id: u64,
    pub(crate) link: Link,
    timeout: Duration,
    remote: Arc<Remote>,
    pub(super) subscriptions: Subscriptions,
    protocol: PhantomData<fn() -> P>,
}

/// What is known of a client before it has sent a frame.
#[derive(Default)]
pub(super) struct Remote {
    pub(super) address: Option<SocketAddr>,
    pub(super) http: Option<HttpRequest>,
}

impl From<HttpRequest> for Remote {
    fn from(request: HttpRequest) -> Self {
        Self { address: request.address(), http: Some(request) }
    }
}

impl<P> Peer<P> {
    /// A number that no other connection of this server has.
    pub const fn id(&self) -> u64 {
        self.id
    }

    /// The client's address, if it has come over a network.
    pub fn address(&self) -> Option<SocketAddr> {
        self.remote.address
    }

    /// The POST that this connection is, or the handshake that opened it.
    pub fn http(&self) -> Option<&HttpRequest> {
        self.remote.http.as_ref()
    }

    /// One header of [`Self::http`].
    pub fn header(&self, name: &str) -> Option<&str> {
        self.http()?.header(name)
    }

    /// Stops one of the client's calls on this connection.
    pub fn cancel(&self, cancel: Cancel) {
        self.link.cancel(cancel);
    }

    /// Ends the subscription that a handler has begun with `cx.subscribe(id, ..)`, and says whether
    /// this connection had one.
    pub fn unsubscribe(&self, id: impl ToString) -> bool {
        self.subscriptions.remove(&id.to_string())
    }
}

impl<P: Contract> Peer<P> {
    pub(super) fn new(id: u64, link: Link, remote: Remote) -> Self {
        let (timeout, subscriptions) = (link.settings().call_timeout, Subscriptions::default());
        Self { id, timeout, link, remote: remote.into(), subscriptions, protocol: PhantomData }
    }

    /// Calls the client back, and waits for its result or its error.
    pub async fn call<M: Call>(&self, params: &M::Params) -> Result<M::Result, CallError<M::Errors>>
    where
        P::ServerCall: Has<M>,
    {
        let outcome =
            self.link.call(|encoder, id| encoder.request::<M>(id, params), self.timeout, false);
        typed::<M>(outcome.await, self.link.settings().incoming)
    }

    /// As [`Self::call`], for a method that is chosen at run time. The result has been checked.
    pub async fn call_any(&self, call: &P::ServerCall) -> Result<RawJson, CallError> {
        checked(
            call,
            self.link
                .call(|encoder, id| encoder.invocation(Some(id), call), self.timeout, false)
                .await,
        )
    }

    /// Calls the client back with no timeout. `then` runs as the answer is read, before any later
    /// frame is, which is what a server that is one state machine needs. The result is unchecked.
    pub fn call_then(
        &self,
        call: &P::ServerCall,
        then: impl FnOnce(Result<RawJson, CallError>) + Send + 'static,
    ) -> Result<PendingCall, CallError> {
        let waiter = Waiter::Function(Box::new(then));
        self.link.start_call(
            |encoder, id| encoder.invocation(Some(id), call),
            Duration::MAX,
            false,
            waiter,
        )
    }

    /// The same peer, for code that knows only a protocol that `P` extends.
    pub fn to_base<Base>(&self) -> Peer<Base>
    where
        P: Extends<Base>,
    {
        let Self { id, link, timeout, remote, subscriptions, .. } = self.clone();
        Peer { id, link, timeout, remote, subscriptions, protocol: PhantomData }
    }

    /// The same peer, with another timeout for its calls.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout, ..self.clone() }
    }

    /// Queues a notification, behind all that has been queued before it. Whoever sends many should
    /// await [`Self::ready`] before each. An HTTP request that does not accept events is sent none.
    pub fn notify<M: NotificationMethod>(&self, params: &M::Params) -> Result<(), SendError>
    where
        P: Notifies<M>,
    {
        self.link.notify(self.link.encoder().notification::<M>(params))
    }

    /// As [`Self::notify`], for a notification that is chosen at run time.
    pub fn notify_any(&self, notification: &P::ServerNotification) -> Result<(), SendError> {
        self.link.notify(self.link.encoder().invocation(None, notification))
    }

    /// Waits until there is room for a notification, so that a slow reader holds its sender back.
    pub async fn ready(&self) -> Result<(), Closed> {
        self.link.ready().await
    }

    /// Waits until all that has been queued so far has been written.
    pub async fn flush(&self) -> Result<(), Closed> {
        self.link.flush().await
    }

    /// Closes the connection, once what is queued has been written.
    pub fn close(&self, reason: &str) {
        self.link.close(Closed::new(Closed::NORMAL, reason));
    }

    /// Waits until the connection has closed, or the client has ended its input. A long handler can race its work against this.
    pub async fn closed(&self) -> Closed {
        self.link.closed().await
    }

    /// How many of our calls await their turn or their replies.
    pub fn calls_in_flight(&self) -> usize {
        self.link.calls()
    }
}

impl<P> Clone for Peer<P> {
    fn clone(&self) -> Self {
        Self {
            link: self.link.clone(),
            remote: Arc::clone(&self.remote),
            subscriptions: self.subscriptions.clone(),
            ..*self
        }
    }
}

impl<P> std::fmt::Debug for Peer<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Peer").field(&self.id).finish()
    }
}
