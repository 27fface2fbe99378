//! Accepting connections, and shutting down.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, OptionFuture};
use moltzap_protocol::rpc::{Catalog, Protocol, Request, Serve, Side};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, oneshot, watch};
use tokio::time::timeout;
use tracing::Instrument;

use crate::driver::{Endpoint, drive};
use crate::socket::{self, Socket};
use crate::stream::Stream;
use crate::{
    Closed, Connection, Host, Incoming, InvalidOrigin, Origins, Peer, Responder, Settings, lock,
};

/// How many sockets may be in their handshake. Others wait in the listener's backlog.
const MOST_HANDSHAKES: usize = 1024;

/// How long to pause when the system has no socket to give.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

type Conn<P, H> = Connection<P, <H as Host<P>>::State>;
type Call<P> = Request<<P as Protocol>::ClientCall>;
type Dispatch<P, H> =
    dyn for<'a> Fn(&'a H, &'a Conn<P, H>, Call<P>, Responder<P>) -> BoxFuture<'a, ()> + Send + Sync;

/// A server of the protocol `P`. It is cheap to clone, and the clones are one server.
///
/// [The crate's example](crate) makes one. To run it until a signal comes:
///
/// ```
/// # use {moltzap_protocol::rpc::Protocol, moltzap_protocol_net::{Host, Server}};
/// async fn run<P: Protocol>(server: Server<P, impl Host<P>>, signal: impl Future) -> std::io::Result<()> {
///     let listener = tokio::net::TcpListener::bind("127.0.0.1:8080").await?;
///     tokio::spawn(server.clone().listen(listener));
///     signal.await;
///     server.shutdown().await;
///     Ok(())
/// }
/// ```
pub struct Server<P: Protocol, H: Host<P>> {
    host: Arc<H>,
    dispatch: Arc<Dispatch<P, H>>,
    pub(crate) settings: Settings,
    pub(crate) origins: Arc<Origins>,
    registry: watch::Sender<Registry<P>>,
}

struct Registry<P> {
    open: HashMap<u64, Peer<P>>,
    opened: u64,
    is_shut_down: bool,
}

impl<P: Protocol, H: Host<P>> Server<P, H> {
    /// A server whose calls go to the handler traits that `host` implements.
    pub fn new(host: H) -> Self
    where
        P::ClientCall: Serve<H, Conn<P, H>>,
    {
        Self::with(
            host,
            Arc::new(|host, connection, request, responder| {
                request.call.serve(host, connection).map(|outcome| responder.send(outcome)).boxed()
            }),
        )
    }

    /// A server that gives each authorized call to `dispatch`, in wire order, with no handler
    /// traits. This suits a server that is one state machine.
    pub fn with_dispatch(
        host: H,
        dispatch: impl Fn(&H, &Conn<P, H>, Call<P>, Responder<P>) + Send + Sync + 'static,
    ) -> Self {
        Self::with(
            host,
            Arc::new(move |host, connection, request, responder| {
                dispatch(host, connection, request, responder);
                std::future::ready(()).boxed()
            }),
        )
    }

    fn with(host: H, dispatch: Arc<Dispatch<P, H>>) -> Self {
        let registry =
            watch::Sender::new(Registry { open: HashMap::new(), opened: 0, is_shut_down: false });
        Self {
            host: Arc::new(host),
            dispatch,
            settings: Settings::default(),
            origins: Arc::default(),
            registry,
        }
    }

    /// Sets the limits of the connections that this handle accepts from now on.
    #[must_use]
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Lets the pages of `origin`, such as `https://app.example`, connect through this handle. `*`
    /// lets in every page. Other pages get 403, unless they are on loopback.
    pub fn allow_origin(mut self, origin: &str) -> Result<Self, InvalidOrigin> {
        Arc::make_mut(&mut self.origins).allow(origin)?;
        Ok(self)
    }

    /// As [`Self::allow_origin`], for a whole list, which replaces any before it.
    #[must_use]
    pub fn with_origins(self, origins: Origins) -> Self {
        Self { origins: Arc::new(origins), ..self }
    }

    /// The host.
    pub fn host(&self) -> &H {
        &self.host
    }

    /// How many connections are open.
    pub fn connections(&self) -> usize {
        self.registry.borrow().open.len()
    }

    /// Accepts WebSockets, on any path, until [`Self::shutdown`].
    pub async fn listen(self, listener: TcpListener) {
        let (mut registry, handshakes) =
            (self.registry.subscribe(), Arc::new(Semaphore::new(MOST_HANDSHAKES)));
        let accept = async {
            while let Ok(permit) = Arc::clone(&handshakes).acquire_owned().await {
                match listener.accept().await {
                    Ok((tcp, _)) => {
                        drop(tokio::spawn(self.clone().handshake(tcp).map(|()| drop(permit))));
                    }
                    Err(error) => {
                        tracing::warn!(%error, "cannot accept a connection");
                        tokio::time::sleep(ACCEPT_PAUSE).await;
                    }
                }
            }
        };
        tokio::select! {
            () = accept => {}
            () = registry.wait_for(|it| it.is_shut_down).map(drop) => {}
        }
    }

    /// Stops accepting, refuses new calls, gives the running ones [`Settings::grace`] to reply,
    /// closes each connection with 1001, and waits for them all.
    pub async fn shutdown(&self) {
        self.registry.send_modify(|it| it.is_shut_down = true);
        let mut registry = self.registry.subscribe();
        for is_patient in [true, false] {
            for peer in Vec::from_iter(registry.borrow().open.values().cloned()) {
                peer.shared.change(|link| {
                    if is_patient {
                        link.drain(shutting_down());
                    } else {
                        link.close(shutting_down());
                    }
                });
            }
            let _late =
                timeout(self.settings.grace, registry.wait_for(|it| it.open.is_empty()).map(drop))
                    .await;
        }
    }

    async fn handshake(self, tcp: TcpStream) {
        let _only_slower = tcp.set_nodelay(true);
        #[allow(clippy::result_large_err, reason = "the WebSocket crate sets this signature")]
        let check_origin =
            |request: &http::Request<()>, acceptance| match self.origins.check(request.headers()) {
                Ok(()) => Ok(acceptance),
                Err(foreign) => {
                    let mut refusal = http::Response::new(Some(foreign.to_string()));
                    *refusal.status_mut() = http::StatusCode::FORBIDDEN;
                    Err(refusal)
                }
            };
        let handshake = tokio_tungstenite::accept_hdr_async_with_config(
            Stream::new(tcp),
            check_origin,
            socket::config(&self.settings),
        );
        if let Ok(Ok(socket)) = timeout(self.settings.login_timeout, handshake).await {
            self.adopt(socket);
        }
    }

    /// Serves a socket in a task of its own.
    pub(crate) fn adopt(&self, mut socket: Socket) {
        let mut admitted = Err(shutting_down());
        self.registry.send_modify(|registry| match registry.open.len() {
            _ if registry.is_shut_down => {}
            open if open >= self.settings.max_connections => {
                admitted = Err(Closed::new(Closed::TRY_LATER, "too many connections"));
            }
            _ => {
                registry.opened += 1;
                let peer = Peer::new(registry.opened, Side::Server, self.settings);
                registry.open.insert(peer.id(), peer.clone());
                admitted = Ok(peer);
            }
        });
        let (server, grace) = (self.clone(), self.settings.grace);
        match admitted {
            Err(cause) => drop(tokio::spawn(async move {
                timeout(grace, socket::close(&mut socket, &cause)).await
            })),
            Ok(peer) => {
                let span = tracing::debug_span!("connection", id = peer.id());
                let serve = async move {
                    let _place = Place(server.registry.clone(), peer.id());
                    let connection =
                        Arc::new(Connection { state: server.host.open(&peer), peer: peer.clone() });
                    drive(
                        socket,
                        peer,
                        ServerEnd {
                            host: server.host,
                            dispatch: server.dispatch,
                            connection,
                            last_turn: Mutex::default(),
                        },
                    )
                    .await;
                };
                tokio::spawn(serve.instrument(span));
            }
        }
    }
}

fn shutting_down() -> Closed {
    Closed::new(Closed::GOING_AWAY, "the server is shutting down")
}

/// A connection's place in the registry, which it leaves even by a panic.
struct Place<P>(watch::Sender<Registry<P>>, u64);

impl<P> Drop for Place<P> {
    fn drop(&mut self) {
        self.0.send_modify(|registry| drop(registry.open.remove(&self.1)));
    }
}

struct ServerEnd<P: Protocol, H: Host<P>> {
    host: Arc<H>,
    dispatch: Arc<Dispatch<P, H>>,
    connection: Arc<Conn<P, H>>,
    /// Ends when the latest call or notification has been handed on or refused.
    last_turn: Mutex<Option<oneshot::Receiver<()>>>,
}

impl<P: Protocol, H: Host<P>> ServerEnd<P, H> {
    /// Waits for all that came earlier. What comes later waits until the output is dropped, so the
    /// wire's order holds however long each authorization takes.
    fn turn(&self) -> impl Future<Output = oneshot::Sender<()>> + use<P, H> {
        let (own, next) = oneshot::channel();
        let earlier = lock(&self.last_turn).replace(next);
        OptionFuture::from(earlier).map(|_| own)
    }
}

impl<P: Protocol, H: Host<P>> Endpoint<P> for ServerEnd<P, H> {
    type Calls = P::ClientCall;

    fn call(&self, request: Call<P>, responder: Responder<P>) -> Option<BoxFuture<'static, ()>> {
        let (host, connection) = (Arc::clone(&self.host), Arc::clone(&self.connection));
        let (dispatch, turn) = (Arc::clone(&self.dispatch), self.turn());
        Some(Box::pin(async move {
            let verdict = host.authorize(&connection, Incoming::Call(&request.call)).await;
            drop(turn.await);
            match verdict {
                Ok(()) => dispatch(&host, &connection, request, responder).await,
                Err(refusal) => responder.send(Err(refusal)),
            }
        }))
    }

    fn notification(
        &self,
        notification: P::Notification,
        _: usize,
    ) -> Option<BoxFuture<'static, ()>> {
        let (host, connection, turn) =
            (Arc::clone(&self.host), Arc::clone(&self.connection), self.turn());
        Some(Box::pin(async move {
            let verdict = host.authorize(&connection, Incoming::Notification(&notification)).await;
            drop(turn.await);
            match verdict {
                Ok(()) => host.notified(&connection, notification),
                Err(refusal) => tracing::debug!(
                    method = notification.method(),
                    code = refusal.code(),
                    "a notification is refused"
                ),
            }
        }))
    }

    fn observe(&self, sender: Side, frame: &str) {
        self.host.observe(&self.connection, sender, frame);
    }

    fn has_logged_in(&self) -> bool {
        self.host.has_logged_in(&self.connection)
    }

    fn closed(&self, cause: &Closed) {
        self.host.closed(&self.connection, cause);
    }
}

impl<P: Protocol, H: Host<P>> Clone for Server<P, H> {
    fn clone(&self) -> Self {
        Self {
            host: Arc::clone(&self.host),
            dispatch: Arc::clone(&self.dispatch),
            settings: self.settings,
            origins: Arc::clone(&self.origins),
            registry: self.registry.clone(),
        }
    }
}

impl<P: Protocol, H: Host<P>> std::fmt::Debug for Server<P, H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server").field("connections", &self.connections()).finish_non_exhaustive()
    }
}
