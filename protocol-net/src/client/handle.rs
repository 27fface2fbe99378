//! The client as its user sees it.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, future::BoxFuture};
use moltzap_protocol::rpc::{
    Call, ClientKind, Contract, Has, Invocation, NotificationMethod, Notifies,
};
use moltzap_protocol::wire::RawJson;
use tokio::sync::watch;

use super::owner::Owner;
use crate::engine::Link;
use crate::error::{CallError, Closed, SendError};
use crate::replies::{checked, typed};

/// A client that may call the methods of the catalog `K`. It is cheap to clone.
///
/// The connection closes when the last clone and the [`Notifications`](crate::Notifications) have been
/// dropped. Before a program ends, await [`Self::close`], so that what it has sent is delivered.
///
/// ```no_run
/// # #[cfg(feature = "moltzap")]
/// # async fn run(key: moltzap_protocol::layers::identity::AgentKey) -> Result<(), Box<dyn std::error::Error>> {
/// use moltzap_protocol::catalog::{AgentClient, Notification};
/// use moltzap_protocol_net::{Backoff, Client};
///
/// let builder = Client::<AgentClient>::builder().agent_key(key).reconnect(Backoff::default());
/// let (client, mut notifications) = builder.connect("ws://127.0.0.1:8080/ws").await?;
/// while let Some(next) = notifications.recv().await {
///     match next {
///         Ok(Notification::MessagesReceived(received)) => println!("{:?}", received.message.parts),
///         Ok(_) => {}
///         Err(gap) => eprintln!("{gap}"),
///     }
/// }
/// client.close().await;
/// # Ok(()) }
/// ```
pub struct Client<K: ClientKind> {
    pub(crate) link: Link,
    pub(super) timeout: Duration,
    holder: Holder,
    kind: PhantomData<fn() -> K>,
}

#[derive(Clone)]
pub(super) enum Holder {
    /// The receiver's sender is dropped when the last connection has delivered what it had.
    User { owner: Arc<Owner>, finished: watch::Receiver<()> },
    /// A login step or a handler. It speaks on one connection only, and does not keep the session going.
    Connection { session: Link },
}

impl<K: ClientKind> Client<K> {
    pub(super) fn new(link: Link, holder: Holder) -> Self {
        Self { timeout: link.settings().call_timeout, link, holder, kind: PhantomData }
    }

    /// Calls the method `M`, and gives its result or its error.
    ///
    /// Calls are sent in the order in which they are first polled. One that finds no room or no
    /// connection waits, within its timeout. If a client that reconnects loses its connection during
    /// the call, it sends the call again only if `M` is idempotent.
    // As an `async fn`, this would have a wrong `M` reported three times.
    pub fn call<'a, M: Call>(
        &'a self,
        params: &'a M::Params,
    ) -> BoxFuture<'a, Result<M::Result, CallError<M::Errors>>>
    where
        K: Has<M>,
    {
        let outcome = self.link.call(
            |encoder, id| encoder.request::<M>(id, params),
            self.timeout,
            M::IDEMPOTENT,
        );
        outcome.map(|outcome| typed::<M>(outcome, self.link.settings().incoming)).boxed()
    }

    /// As [`Self::call`], for a method that is chosen at run time. The result has been checked.
    pub async fn call_any(&self, call: &K::Call) -> Result<RawJson, CallError> {
        let is_idempotent = call.facts().is_idempotent;
        checked(
            call,
            self.link
                .call(|encoder, id| encoder.invocation(Some(id), call), self.timeout, is_idempotent)
                .await,
        )
    }

    /// Queues a notification. It is not kept for a later connection. [`Self::close`] waits until it
    /// has been delivered, and whoever sends many should await [`Self::ready`] before each.
    pub fn notify<M: NotificationMethod>(&self, params: &M::Params) -> Result<(), SendError>
    where
        K: Notifies<M>,
    {
        self.link.notify(self.link.encoder().notification::<M>(params))
    }

    /// As [`Self::notify`], for a notification that is chosen at run time.
    pub fn notify_any(
        &self,
        notification: &<K::Contract as Contract>::ClientNotification,
    ) -> Result<(), SendError> {
        self.link.notify(self.link.encoder().invocation(None, notification))
    }

    /// Waits until there is a connection with room for a notification.
    pub async fn ready(&self) -> Result<(), Closed> {
        self.link.ready().await
    }

    /// Waits until all that has been queued so far has been written.
    pub async fn flush(&self) -> Result<(), Closed> {
        self.link.flush().await
    }

    /// The same client, with another timeout for its calls.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout, ..self.clone() }
    }

    /// How many calls await their turn or their replies.
    pub fn calls_in_flight(&self) -> usize {
        self.link.calls()
    }

    /// Closes the connection for all clones, and waits until the server has read all that was queued.
    /// In a login step or a handler it does not wait, since the connection waits for those.
    pub async fn close(&self) {
        match &self.holder {
            Holder::Connection { session } => session.close(Closed::new(
                Closed::NORMAL,
                "a login step or a handler has closed the client",
            )),
            Holder::User { owner, finished } => {
                owner.0.close(Closed::new(Closed::NORMAL, ""));
                let _dropped = finished.clone().changed().await;
            }
        }
    }

    /// Waits until the connection has closed, and will not be made again.
    pub async fn closed(&self) -> Closed {
        self.link.closed().await
    }
}

impl<K: ClientKind> Clone for Client<K> {
    fn clone(&self) -> Self {
        Self { link: self.link.clone(), holder: self.holder.clone(), ..*self }
    }
}

impl<K: ClientKind> std::fmt::Debug for Client<K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client")
            .field("calls_in_flight", &self.calls_in_flight())
            .finish_non_exhaustive()
    }
}
