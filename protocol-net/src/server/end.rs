//! A server's end of one connection: authorizing, and handing on to the application.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use moltzap_protocol::rpc::{
    CallContext, Contract, Decoded, Invocation, Limits, Listening, Request, RpcError, Running, Side,
};

use super::host::{Connection, Host, Incoming};
use super::turns::{Turn, Turns};
use crate::engine::{Endpoint, Responder, listen_within_deadline, within_deadline};
use crate::error::Closed;

pub(super) type ConnectionOf<P, H> = Connection<P, <H as Host<P>>::State>;
pub(super) type RequestOf<P> = Request<<P as Contract>::ClientCall>;

pub(super) type Router<P, H> = dyn for<'a> Fn(
        &'a H,
        &'a ConnectionOf<P, H>,
        RequestOf<P>,
        Responder<P>,
        &'a CallContext,
    ) -> Routed<'a, P>
    + Send
    + Sync;

/// Starts a notification's handler, or gives the notification back if it has none.
pub(super) type Listener<P, H> =
    for<'a> fn(
        <P as Contract>::ClientNotification,
        &'a H,
        &'a ConnectionOf<P, H>,
        &'a CallContext,
    ) -> Result<Listening<'a>, <P as Contract>::ClientNotification>;

/// What has become of a call that [`Server::with_router`](crate::Server::with_router) gave out.
pub enum Routed<'a, P> {
    /// Its responder has answered, or has been kept to answer later.
    Taken,
    /// The connection is to run this handler, within its deadline, and to answer with its outcome.
    ToHandler(Running<'a>, Responder<P>),
}

/// What all connections of a server share.
pub(super) struct Application<P: Contract, H: Host<P>> {
    pub(super) host: H,
    pub(super) rules: P::Rules,
    /// Where authorized calls go.
    pub(super) router: Box<Router<P, H>>,
    /// Where authorized notifications go.
    pub(super) listener: Listener<P, H>,
}

pub(super) struct ServerEnd<P: Contract, H: Host<P>> {
    served: Arc<Served<P, H>>,
    turns: Turns,
}

struct Served<P: Contract, H: Host<P>> {
    application: Arc<Application<P, H>>,
    connection: ConnectionOf<P, H>,
}

impl<P: Contract, H: Host<P>> ServerEnd<P, H> {
    pub(super) fn new(application: Arc<Application<P, H>>, connection: ConnectionOf<P, H>) -> Self {
        Self { served: Arc::new(Served { application, connection }), turns: Turns::default() }
    }
}

impl<P: Contract, H: Host<P>> Served<P, H> {
    fn timeout(&self) -> Duration {
        self.connection.peer.link.settings().handler_timeout
    }

    /// Authorizations run side by side, and end in wire order.
    async fn authorize(&self, incoming: Incoming<'_, P>, turn: Turn) -> Result<(), RpcError> {
        let verdict = self.application.host.authorize(&self.connection, incoming);
        let verdict = within_deadline(self.timeout(), &CallContext::default(), verdict).await;
        turn.take().await;
        verdict
    }

    async fn listen(&self, notification: P::ClientNotification) {
        let (host, context) = (&self.application.host, CallContext::default());
        match (self.application.listener)(notification, host, &self.connection, &context) {
            Ok(handler) => listen_within_deadline(self.timeout(), &context, handler).await,
            Err(notification) => host.notified(&self.connection, notification),
        }
    }
}

impl<P: Contract, H: Host<P>> Endpoint for ServerEnd<P, H> {
    type Contract = P;
    type Call = P::ClientCall;
    type Notification = P::ClientNotification;

    fn queues_notifications(&self) -> bool {
        true
    }

    fn decode(&self, limits: Limits, text: &str) -> Decoded<P::ClientCall, P::ClientNotification> {
        P::decode_from_client(&self.served.application.rules, limits, text)
    }

    fn call(
        &mut self,
        request: RequestOf<P>,
        responder: Responder<P>,
    ) -> Option<BoxFuture<'static, ()>> {
        let (served, turn) = (Arc::clone(&self.served), self.turns.next());
        Some(Box::pin(async move {
            if let Err(refusal) = served.authorize(Incoming::Call(&request.call), turn).await {
                return responder.send(Err(refusal));
            }
            let (host, connection) = (&served.application.host, &served.connection);
            let timeout =
                if request.call.facts().is_long_running { Duration::MAX } else { served.timeout() };
            let context = CallContext::default();
            if let Routed::ToHandler(handler, responder) =
                (served.application.router)(host, connection, request, responder, &context)
            {
                responder.send(within_deadline(timeout, &context, handler).await);
            }
        }))
    }

    fn notification(
        &mut self,
        notification: P::ClientNotification,
        _: usize,
    ) -> Option<BoxFuture<'static, ()>> {
        let (served, turn) = (Arc::clone(&self.served), self.turns.next());
        Some(Box::pin(async move {
            match served.authorize(Incoming::Notification(&notification), turn).await {
                Ok(()) => served.listen(notification).await,
                Err(refusal) => {
                    tracing::debug!(
                        method = notification.facts().name,
                        code = refusal.code(),
                        "a notification is refused"
                    );
                }
            }
        }))
    }

    fn observe(&self, sender: Side, frame: &str) {
        self.served.application.host.observe(&self.served.connection, sender, frame);
    }

    fn has_logged_in(&self) -> bool {
        self.served.application.host.has_logged_in(&self.served.connection)
    }

    fn closed(&self, cause: &Closed) {
        self.served.application.host.closed(&self.served.connection, cause);
    }
}
