//! A client's connections, one after another.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use moltzap_protocol::rpc::{Caller, Catalog, MalformedFrame, Protocol, Request, RpcError, Side};
use tokio::sync::{Notify, watch};
use tokio::task::JoinHandle;
use tokio::time::Instant;
use tracing::Instrument;

use super::builder::{Callbacks, ClientBuilder, Handler};
use super::notifications::{Inbox, Notifications};
use super::{Client, Connected, Owner, State};
use crate::driver::{Endpoint, drive};
use crate::socket::Socket;
use crate::{Closed, ConnectError, LoginError, Peer, Responder};

/// A connection that ends sooner, as one to a full server does, counts as a failed attempt.
const STEADY: Duration = Duration::from_secs(1);

/// How long a client waits before each attempt to connect again. The wait doubles from `first`
/// up to `longest`, and up to half of it is taken off at random.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Backoff {
    /// The first wait: 100 ms.
    pub first: Duration,
    /// The longest wait: 10 s.
    pub longest: Duration,
    /// After so many failures in a row it gives up: by default, never. A connection that ends
    /// within a second is a failure too.
    pub attempts: u32,
}

impl Default for Backoff {
    fn default() -> Self {
        Self {
            first: Duration::from_millis(100),
            longest: Duration::from_secs(10),
            attempts: u32::MAX,
        }
    }
}

impl Backoff {
    fn wait(&self, attempt: u32) -> Duration {
        self.first.saturating_mul(2_u32.saturating_pow(attempt)).min(self.longest) / 200
            * fastrand::u32(100..=200)
    }
}

type Dial = Box<dyn Fn() -> BoxFuture<'static, Result<Socket, ConnectError>> + Send + Sync>;

struct Session<K: Caller> {
    options: ClientBuilder<K>,
    dial: Dial,
    inbox: Arc<Inbox<K::Protocol>>,
    stop: Arc<Notify>,
    opened: u64,
    /// The attempts to connect since a connection last held.
    attempts: u32,
}

/// One connection, which closes when this is dropped.
struct Live<P: Protocol> {
    peer: Peer<P>,
    driver: JoinHandle<()>,
}

impl<P: Protocol> Drop for Live<P> {
    fn drop(&mut self) {
        self.peer.close("");
    }
}

pub(super) async fn start<K: Caller>(
    options: ClientBuilder<K>,
    dial: Dial,
) -> Result<Connected<K>, ConnectError> {
    let (inbox, stop) =
        (Arc::new(Inbox::new(options.settings.max_notification_bytes)), Arc::new(Notify::new()));
    let mut session = Session {
        options,
        dial,
        inbox: Arc::clone(&inbox),
        stop: Arc::clone(&stop),
        opened: 0,
        attempts: 0,
    };
    let live = session.connect().await?;
    let (state, receiver) = watch::channel(State::Live {
        peer: live.peer.clone(),
        is_renewed: session.options.backoff.is_some(),
    });
    let owner = Arc::new(Owner(Arc::clone(&stop)));
    let client = Client {
        state: receiver,
        timeout: session.options.settings.call_timeout,
        stop,
        owner: Some(Arc::clone(&owner)),
    };
    tokio::spawn(session.supervise(live, state));
    Ok((client, Notifications::new(inbox, owner)))
}

impl<K: Caller> Session<K> {
    /// Connects and logs in.
    async fn connect(&mut self) -> Result<Live<K::Protocol>, ConnectError> {
        let (socket, settings) = ((self.dial)().await?, self.options.settings);
        self.opened += 1;
        let peer = Peer::new(self.opened, Side::Client, settings);
        // Logins and handlers speak on this connection only.
        let (_, state) = watch::channel(State::Live { peer: peer.clone(), is_renewed: false });
        let client = Client {
            state,
            timeout: settings.call_timeout,
            stop: Arc::clone(&self.stop),
            owner: None,
        };
        let end = ClientEnd {
            number: self.opened,
            client: client.clone(),
            handler: self.options.handler.clone(),
            inbox: Arc::clone(&self.inbox),
        };
        let span = tracing::debug_span!("connection", id = self.opened);
        let live = Live {
            peer: peer.clone(),
            driver: tokio::spawn(drive(socket, peer, end).instrument(span)),
        };
        for login in &self.options.logins {
            login(client.clone()).await.map_err(ConnectError::Login)?;
        }
        Ok(live)
    }

    async fn supervise(
        mut self,
        mut live: Live<K::Protocol>,
        state: watch::Sender<State<K::Protocol>>,
    ) {
        let stop = Arc::clone(&self.stop);
        let renew = async {
            loop {
                let (start, cause) = (Instant::now(), live.peer.closed().await);
                if start.elapsed() >= STEADY {
                    self.attempts = 0;
                }
                match Box::pin(self.reconnect(cause)).await {
                    Ok(next) => live = next,
                    Err(cause) => return cause,
                }
                state.send_replace(State::Live { peer: live.peer.clone(), is_renewed: true });
                self.inbox.reach(self.opened);
            }
        };
        let cause = tokio::select! {
            cause = renew => cause,
            () = stop.notified() => {
                live.peer.close("");
                let _panicked = (&mut live.driver).await;
                live.peer.closed().await
            }
        };
        state.send_replace(State::Ended(cause));
        self.inbox.end();
    }

    async fn reconnect(&mut self, mut cause: Closed) -> Result<Live<K::Protocol>, Closed> {
        let Some(backoff) = self.options.backoff else { return Err(cause) };
        while self.attempts < backoff.attempts {
            tokio::time::sleep(backoff.wait(self.attempts)).await;
            self.attempts += 1;
            match self.connect().await {
                Ok(live) => return Ok(live),
                Err(ConnectError::Login(
                    refusal @ (LoginError::Refused(_) | LoginError::Fatal(_)),
                )) => {
                    return Err(Closed::new(
                        Closed::POLICY,
                        format!("cannot log in again: {refusal}"),
                    ));
                }
                Err(error) => cause = Closed::new(Closed::LOST, error.to_string()),
            }
            tracing::debug!(self.attempts, "cannot connect again");
        }
        Err(cause)
    }
}

struct ClientEnd<K: Caller> {
    number: u64,
    client: Client<K>,
    handler: Option<Handler<K>>,
    inbox: Arc<Inbox<K::Protocol>>,
}

impl<K: Caller> Endpoint<K::Protocol> for ClientEnd<K> {
    type Calls = Callbacks<K>;

    fn call(
        &self,
        request: Request<Self::Calls>,
        responder: Responder<K::Protocol>,
    ) -> Option<BoxFuture<'static, ()>> {
        let Some(handler) = &self.handler else {
            let message = format!(
                "Method not found: this client has no handler for {}",
                request.call.method()
            );
            responder.send(Err(RpcError::new(RpcError::METHOD_NOT_FOUND, message)));
            return None;
        };
        Some(
            handler(request.call, self.client.clone())
                .map(|outcome| responder.send(outcome))
                .boxed(),
        )
    }

    fn notification(
        &self,
        notification: <K::Protocol as Protocol>::Notification,
        bytes: usize,
    ) -> Option<BoxFuture<'static, ()>> {
        self.inbox.push(self.number, Ok(notification), bytes);
        None
    }

    fn malformed(&self, frame: MalformedFrame) {
        self.inbox.push_malformed(self.number, frame);
    }
}
