//! The client's handle.

mod builder;
mod notifications;
mod session;

use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, future::BoxFuture};
use moltzap_protocol::rpc::{Call, Caller, Codec, EncodeError, Has, Notice, Notifies, RequestId};
use moltzap_protocol::wire::RawJson;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, timeout};

pub use builder::ClientBuilder;
pub use notifications::{Interruption, Notifications};
pub use session::Backoff;

use crate::peer::{Outcome, checked, typed};
use crate::{CallError, Closed, ConnectError, Peer, SendError};

/// A client that may call the methods of the catalog `K`. It is cheap to clone.
///
/// The connection closes when the last clone and the [`Notifications`] have been dropped.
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
/// # Ok(()) }
/// ```
pub struct Client<K: Caller> {
    state: watch::Receiver<State<K::Protocol>>,
    timeout: Duration,
    stop: Arc<Notify>,
    /// The clients that handlers are given have none, or a connection would keep itself open.
    owner: Option<Arc<Owner>>,
}

enum State<P> {
    /// The latest connection. If it has closed and `is_renewed`, another is being made.
    Live {
        peer: Peer<P>,
        is_renewed: bool,
    },
    Ended(Closed),
}

/// Stops the session when the user's last handle on it goes.
struct Owner(Arc<Notify>);

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.notify_one();
    }
}

/// A client, and the stream of what its server announces.
type Connected<K> = (Client<K>, Notifications<<K as Caller>::Protocol>);

impl<K: Caller> Client<K> {
    /// A client with settings, a login, handlers for callbacks, or reconnection.
    pub fn builder() -> ClientBuilder<K> {
        ClientBuilder::default()
    }

    /// Connects with the defaults.
    pub async fn connect(url: &str) -> Result<Connected<K>, ConnectError> {
        Self::builder().connect(url).await
    }

    /// Calls the method `M`, and gives its result or its error.
    ///
    /// A client that reconnects waits for its connection, within the timeout. If that is lost
    /// during the call, it sends the call again only if `M` is idempotent.
    // As an `async fn`, this would have a wrong `M` reported three times.
    pub fn call<'a, M: Call>(
        &'a self,
        params: &'a M::Params,
    ) -> BoxFuture<'a, Result<M::Result, CallError<M::Errors>>>
    where
        K: Has<M>,
    {
        self.request(M::IDEMPOTENT, |codec, id| codec.encode_request::<M>(id, params))
            .map(typed::<M>)
            .boxed()
    }

    /// As [`Self::call`], for a method that is chosen at run time. The result has been checked.
    pub async fn call_any(&self, call: &K) -> Result<RawJson, CallError> {
        checked(
            call,
            self.request(call.info().idempotent, |codec, id| codec.encode_member(Some(id), call))
                .await,
        )
    }

    /// Queues a notification. It is not kept for a later connection.
    pub fn notify<M: Notice>(&self, params: &M::Params) -> Result<(), SendError>
    where
        K: Notifies<M>,
    {
        let (peer, _) = self.peer()?;
        peer.send(peer.codec().encode_notification::<M>(params))
    }

    /// The same client, with another timeout for its calls.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout, ..self.clone() }
    }

    /// How many calls await their replies.
    pub fn calls_in_flight(&self) -> usize {
        self.peer().map_or(0, |(peer, _)| peer.calls_in_flight())
    }

    /// Closes the connection for all clones, and waits for that.
    pub async fn close(&self) {
        self.stop.notify_one();
        self.closed().await;
    }

    /// Waits until the connection has closed, and will not be made again.
    pub async fn closed(&self) -> Closed {
        if let Ok((peer, false)) =
            self.peer().map(|(peer, is_renewed)| (peer, is_renewed || self.owner.is_some()))
        {
            return peer.closed().await;
        }
        let _gone =
            self.state.clone().wait_for(|state| matches!(state, State::Ended(_))).await.map(drop);
        self.peer().err().unwrap_or_else(|| Closed::new(Closed::LOST, "the runtime has stopped"))
    }

    fn peer(&self) -> Result<(Peer<K::Protocol>, bool), Closed> {
        match &*self.state.borrow() {
            State::Live { peer, is_renewed } => Ok((peer.clone(), *is_renewed)),
            State::Ended(cause) => Err(cause.clone()),
        }
    }

    async fn request(
        &self,
        is_idempotent: bool,
        encode: impl Fn(Codec<K::Protocol>, &RequestId) -> Result<String, EncodeError>,
    ) -> Outcome {
        let (start, mut left) = (Instant::now(), self.timeout);
        loop {
            let (peer, is_renewed) = self.peer()?;
            let is_unsent = is_renewed && peer.close_cause().is_some();
            let cause = match peer.request(|id| encode(peer.codec(), id), left).await {
                // It may be this call that was too large, and it would only close the next connection.
                Err(CallError::Closed(cause))
                    if is_unsent
                        || is_idempotent && is_renewed && cause.code != Closed::TOO_BIG =>
                {
                    cause
                }
                outcome => return outcome,
            };
            let is_next = |state: &State<_>| !matches!(state, State::Live { peer: latest, .. } if latest.id() == peer.id());
            let next = async { self.state.clone().wait_for(is_next).await.map(drop) };
            let next = timeout(self.timeout.saturating_sub(start.elapsed()), Box::pin(next));
            next.await.map_err(|_| CallError::Timeout)?.map_err(|_| cause)?;
            left = self.timeout.saturating_sub(start.elapsed());
        }
    }
}

impl<K: Caller> Clone for Client<K> {
    fn clone(&self) -> Self {
        Self {
            state: self.state.clone(),
            timeout: self.timeout,
            stop: Arc::clone(&self.stop),
            owner: self.owner.clone(),
        }
    }
}

impl<K: Caller> std::fmt::Debug for Client<K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Client").field(&K::INFO.name()).finish()
    }
}
