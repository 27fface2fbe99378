//! The server as its user sees it.

use std::sync::Arc;
use std::task::Poll;

use moltzap_protocol::rpc::{
    Call, CallContext, Contract, Has, Listen, NotificationMethod, Notifies, Protocol, Reply,
    RequestId, Serve,
};
use moltzap_protocol::schema::{Bundle, BundleError, parse_json};
use moltzap_protocol::wire::RawJson;
use tracing::Instrument;

use super::end::{Application, ConnectionOf, Options, RequestOf, Routed, Served, ServerEnd};
use super::functions::{Function, Functions};
use super::host::{Connection, Host};
use super::middleware::Middleware;
use super::origin::{InvalidOrigin, Origins};
use super::peer::{Peer, Remote};
use super::registry::{Place, Registry};
use crate::cancel::regret;
use crate::engine::{Carrier, Driver, Responder};
use crate::error::Closed;
use crate::lock::guarded;
use crate::settings::Settings;
use crate::transport::Transport;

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
pub struct Server<P: Contract, H: Host<P> = Functions<P>> {
    application: Arc<Application<P, H>>,
    pub(crate) settings: Settings,
    pub(super) options: Arc<Options<P>>,
    pub(super) registry: Registry,
}

impl<P: Protocol, H: Host<P>> Server<P, H> {
    /// A server whose calls and notifications go to the handler traits that `host` implements.
    pub fn new(host: H) -> Self
    where
        P::ClientCall: Serve<H, ConnectionOf<P, H>>,
        P::ClientNotification: Listen<H, ConnectionOf<P, H>>,
    {
        Self::of(Application {
            host,
            rules: (),
            router: Box::new(|host, connection, request, responder, call| {
                Routed::ToHandler(request.call.serve(host, connection, call), responder)
            }),
            listener: Listen::listen,
        })
    }

    /// A server that gives each authorized call to `dispatch`, in wire order, with no handler
    /// traits. This suits a server that is one state machine. Notifications go to [`Host::notified`].
    pub fn with_dispatch(
        host: H,
        dispatch: impl Fn(&H, &ConnectionOf<P, H>, RequestOf<P>, Responder<P>) + Send + Sync + 'static,
    ) -> Self {
        Self::dispatching((), host, dispatch)
    }

    /// A server that gives some calls to handlers and others to a state machine. `router` gets each
    /// authorized call in wire order. Notifications go to [`Host::notified`].
    pub fn with_router(
        host: H,
        router: impl for<'a> Fn(
            &'a H,
            &'a ConnectionOf<P, H>,
            RequestOf<P>,
            Responder<P>,
            &'a CallContext,
        ) -> Routed<'a, P>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self::of(Application {
            host,
            rules: (),
            router: Box::new(router),
            listener: |it, _, _, _| Err(it),
        })
    }
}

/// A server that has no handlers yet. [`Server::on`] adds them one at a time.
impl<P: Protocol> Default for Server<P> {
    fn default() -> Self {
        Self::of(Application {
            host: Functions::default(),
            rules: (),
            router: Box::new(|functions, connection, request, responder, _| {
                Routed::ToHandler(functions.answer(connection.peer(), &request.call), responder)
            }),
            listener: |it, _, _, _| Err(it),
        })
    }
}

impl<P: Protocol> Server<P> {
    /// Answers the call `M` with `function`. A call that has none gets "method not found".
    ///
    /// This suits a small server. State for each connection, notifications and subscriptions need a
    /// [`Host`] and the handler traits, with which a missing handler is also a compile error.
    #[must_use]
    pub fn on<M: Call>(
        self,
        function: impl Function<P, M> + AsyncFn(Peer<P>, M::Params) -> Reply<M>,
    ) -> Self
    where
        P::ClientCall: Has<M>,
    {
        self.host().add(function);
        self
    }
}

impl<H: Host<Bundle>> Server<Bundle, H> {
    /// As [`Server::with_dispatch`], for a protocol that is loaded at run time. The params of each
    /// call have been checked against `bundle`.
    pub fn for_bundle(
        bundle: Bundle,
        host: H,
        dispatch: impl Fn(&H, &ConnectionOf<Bundle, H>, RequestOf<Bundle>, Responder<Bundle>)
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self::dispatching(bundle, host, dispatch)
    }
}

impl<P: Contract, H: Host<P>> Server<P, H> {
    fn dispatching(
        rules: P::Rules,
        host: H,
        dispatch: impl Fn(&H, &ConnectionOf<P, H>, RequestOf<P>, Responder<P>) + Send + Sync + 'static,
    ) -> Self {
        Self::of(Application {
            host,
            rules,
            router: Box::new(move |host, connection, request, responder, _| {
                dispatch(host, connection, request, responder);
                Routed::Taken
            }),
            listener: |it, _, _, _| Err(it),
        })
    }

    fn of(application: Application<P, H>) -> Self {
        Self {
            application: Arc::new(application),
            settings: Settings::default(),
            options: Arc::default(),
            registry: Registry::default(),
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
        Arc::make_mut(&mut self.options).origins.allow(origin)?;
        Ok(self)
    }

    /// As [`Self::allow_origin`], for a whole list, which replaces any before it.
    #[doc(hidden)]
    #[must_use]
    pub fn with_origins(mut self, origins: Origins) -> Self {
        Arc::make_mut(&mut self.options).origins = origins;
        self
    }

    /// Names the subprotocols of WebSocket that it speaks. A handshake gets the first that it offers of these.
    #[must_use]
    pub fn with_subprotocols(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Arc::make_mut(&mut self.options).subprotocols = names.into_iter().map(Into::into).collect();
        self
    }

    /// Runs `middleware` around every call, within any that has been added before.
    #[must_use]
    pub fn with_middleware(mut self, middleware: impl Middleware<P>) -> Self {
        Arc::make_mut(&mut self.options).middleware.push(Arc::new(middleware));
        self
    }

    /// Sends the notification `M` whenever a callback that has been sent is dropped or times out. `params`
    /// is given the id of that call.
    #[must_use]
    pub fn on_give_up<M: NotificationMethod>(
        mut self,
        params: impl Fn(&RequestId) -> Option<M::Params> + Send + Sync + 'static,
    ) -> Self
    where
        P: Notifies<M>,
    {
        Arc::make_mut(&mut self.options).regret = Some(regret::<M>(params));
        self
    }

    /// Answers `rpc.discover` with the protocol's OpenRPC document. Of the host, only
    /// [`Host::has_logged_in`] is asked about that call.
    pub fn with_discovery(mut self) -> Result<Self, BundleError>
    where
        P: Protocol,
    {
        let document = parse_json(&Bundle::of::<P>()?.to_openrpc())?;
        Arc::make_mut(&mut self.options).description = Some(RawJson::of(&document));
        Ok(self)
    }

    /// The host.
    pub fn host(&self) -> &H {
        &self.application.host
    }

    /// How many connections are open.
    pub fn connections(&self) -> usize {
        self.registry.connections()
    }

    /// Stops accepting and refuses new calls. It gives the running ones [`Settings::grace`] to reply,
    /// then closes each connection with 1001, and waits for them all.
    pub async fn shutdown(&self) {
        self.registry.shutdown(self.settings.grace).await;
    }

    /// Serves one connection over `transport`, in a task of its own.
    pub fn serve(&self, transport: impl Transport) {
        self.spawn(Box::new(transport), Remote::default());
    }

    /// The task gives why the connection has ended.
    pub(super) fn spawn(
        &self,
        transport: Box<dyn Transport>,
        remote: Remote,
    ) -> tokio::task::JoinHandle<Closed> {
        let grace = self.settings.grace;
        match self.open(Carrier::Duplex, remote) {
            Err(cause) => tokio::spawn(turn_away(transport, cause, grace)),
            Ok((served, place)) => {
                let (id, task) = (place.id, tokio::spawn(run(served, transport, place)));
                self.registry.set_task(id, task.abort_handle());
                task
            }
        }
    }

    /// Gives a connection its place among the server's, and its state.
    pub(super) fn open(
        &self,
        carrier: Carrier,
        remote: Remote,
    ) -> Result<(Arc<Served<P, H>>, Place), Closed> {
        let encoder = P::encoder(&self.application.rules, self.settings.outgoing);
        let place = self.registry.admit(self.settings, encoder, carrier)?;
        let peer = Peer::new(place.id, place.link.clone(), remote);
        let Some(state) = guarded(|| self.host().open(&peer)) else {
            let cause = Closed::new(Closed::INTERNAL, "the server could not open the connection");
            place.link.wind_up(cause.clone());
            return Err(cause);
        };
        let (application, options) = (Arc::clone(&self.application), Arc::clone(&self.options));
        Ok((
            Arc::new(Served { application, options, connection: Connection { peer, state } }),
            place,
        ))
    }
}

/// Runs a connection to its end, and gives why it has ended.
pub(super) fn run<P: Contract, H: Host<P>>(
    served: Arc<Served<P, H>>,
    transport: Box<dyn Transport>,
    place: Place,
) -> impl Future<Output = Closed> {
    let span = tracing::debug_span!("connection", id = place.id);
    let work = async move {
        let mut farewell =
            Driver::new(transport, place.link.clone(), ServerEnd::new(served)).run().await;
        let cause = farewell.cause().clone();
        if std::future::poll_fn(|cx| Poll::Ready(farewell.try_finish(cx))).await {
            drop(farewell);
        } else {
            // Boxed, so that an open connection does not carry the room for this.
            Box::pin(farewell.finish(|| ())).await;
        }
        drop(place);
        cause
    };
    work.instrument(span)
}

async fn turn_away(
    mut transport: Box<dyn Transport>,
    cause: Closed,
    grace: std::time::Duration,
) -> Closed {
    let _dropped_if_late =
        tokio::time::timeout(grace, std::future::poll_fn(|cx| transport.poll_close(cx, &cause)))
            .await;
    cause
}

impl<P: Contract, H: Host<P>> Clone for Server<P, H> {
    fn clone(&self) -> Self {
        Self {
            application: Arc::clone(&self.application),
            settings: self.settings,
            options: Arc::clone(&self.options),
            registry: self.registry.clone(),
        }
    }
}

impl<P: Contract, H: Host<P>> std::fmt::Debug for Server<P, H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server").field("connections", &self.connections()).finish_non_exhaustive()
    }
}
