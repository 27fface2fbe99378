//! The server as its user sees it.

use std::sync::Arc;

use moltzap_protocol::rpc::{CallContext, Contract, Listen, Protocol, Serve};
use moltzap_protocol::schema::Bundle;
use tracing::Instrument;

use super::end::{Application, ConnectionOf, RequestOf, Routed, ServerEnd};
use super::host::{Connection, Host};
use super::origin::{InvalidOrigin, Origins};
use super::peer::Peer;
use super::registry::{Place, Registry};
use crate::engine::{Driver, Responder};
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
pub struct Server<P: Contract, H: Host<P>> {
    application: Arc<Application<P, H>>,
    pub(crate) settings: Settings,
    pub(super) origins: Arc<Origins>,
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
            origins: Arc::default(),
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
        let (transport, grace) = (Box::new(transport), self.settings.grace);
        let encoder = P::encoder(&self.application.rules, self.settings.outgoing);
        match self.registry.admit(self.settings, encoder) {
            Err(cause) => drop(tokio::spawn(turn_away(transport, cause, grace))),
            Ok(place) => {
                let (id, span) = (place.id, tracing::debug_span!("connection", id = place.id));
                let task = tokio::spawn(
                    run(Arc::clone(&self.application), transport, place).instrument(span),
                );
                self.registry.set_task(id, task.abort_handle());
            }
        }
    }
}

async fn run<P: Contract, H: Host<P>>(
    application: Arc<Application<P, H>>,
    transport: Box<dyn Transport>,
    place: Place,
) {
    let peer = Peer::new(place.id, place.link.clone());
    let Some(state) = guarded(|| application.host.open(&peer)) else {
        let cause = Closed::new(Closed::INTERNAL, "the server could not open the connection");
        place.link.wind_up(cause.clone());
        return turn_away(transport, cause, place.link.settings().grace).await;
    };
    let end = ServerEnd::new(application, Connection { peer, state });
    let farewell = Driver::new(transport, place.link.clone(), end).run().await;
    // Boxed, so that an open connection does not carry the room for this.
    Box::pin(farewell.finish(|| ())).await;
}

async fn turn_away(mut transport: Box<dyn Transport>, cause: Closed, grace: std::time::Duration) {
    let _dropped_if_late =
        tokio::time::timeout(grace, std::future::poll_fn(|cx| transport.poll_close(cx, &cause)))
            .await;
}

impl<P: Contract, H: Host<P>> Clone for Server<P, H> {
    fn clone(&self) -> Self {
        Self {
            application: Arc::clone(&self.application),
            settings: self.settings,
            origins: Arc::clone(&self.origins),
            registry: self.registry.clone(),
        }
    }
}

impl<P: Contract, H: Host<P>> std::fmt::Debug for Server<P, H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server").field("connections", &self.connections()).finish_non_exhaustive()
    }
}
