//! A server's end of one connection: authorizing, and handing on to the application.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use moltzap_protocol::rpc::{
    CallContext, Contract, Decoded, InternalError, Invocation, Limits, Listening, MalformedFrame,
    MalformedKind, Request, RpcError, Running, Side,
};
use moltzap_protocol::wire::RawJson;
use tokio::sync::oneshot;

use super::host::{Connection, Host, Incoming};
use super::middleware::{AnyMiddleware, CallInfo};
use super::origin::Origins;
use super::turns::{Turn, Turns};
use crate::cancel::{Cancel, Regret};
use crate::engine::{Endpoint, Responder, listen_within_deadline, within_deadline};
use crate::error::Closed;

/// The method by which OpenRPC has a server describe itself.
const DISCOVER: &str = "rpc.discover";

type Outcome = Result<RawJson, RpcError>;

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

/// What one handle on a server has been told, for the connections that it accepts.
pub(super) struct Options<P> {
    pub(super) origins: Origins,
    pub(super) subprotocols: Vec<String>,
    /// The outermost comes first.
    pub(super) middleware: Vec<Arc<dyn AnyMiddleware<P>>>,
    pub(super) regret: Option<Regret>,
    /// The answer to `rpc.discover`.
    pub(super) description: Option<RawJson>,
}

impl<P> Default for Options<P> {
    fn default() -> Self {
        Self {
            origins: Origins::default(),
            subprotocols: Vec::new(),
            middleware: Vec::new(),
            regret: None,
            description: None,
        }
    }
}

impl<P> Clone for Options<P> {
    fn clone(&self) -> Self {
        Self {
            origins: self.origins.clone(),
            subprotocols: self.subprotocols.clone(),
            middleware: self.middleware.clone(),
            regret: self.regret.clone(),
            description: self.description.clone(),
        }
    }
}

pub(super) struct ServerEnd<P: Contract, H: Host<P>> {
    served: Arc<Served<P, H>>,
    turns: Turns,
}

pub(super) struct Served<P: Contract, H: Host<P>> {
    pub(super) application: Arc<Application<P, H>>,
    pub(super) options: Arc<Options<P>>,
    pub(super) connection: ConnectionOf<P, H>,
}

impl<P: Contract, H: Host<P>> ServerEnd<P, H> {
    pub(super) fn new(served: Arc<Served<P, H>>) -> Self {
        Self { served, turns: Turns::default() }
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

    /// Authorizes a call and runs its handler. It gives nothing if the router has taken the responder.
    async fn handle(
        &self,
        request: RequestOf<P>,
        responder: Responder<P>,
        turn: Turn,
        context: &CallContext,
    ) -> Option<(Outcome, Responder<P>)> {
        if let Err(refusal) = self.authorize(Incoming::Call(&request.call), turn).await {
            return Some((Err(refusal), responder));
        }
        let timeout =
            if request.call.facts().is_long_running { Duration::MAX } else { self.timeout() };
        match (self.application.router)(
            &self.application.host,
            &self.connection,
            request,
            responder,
            context,
        ) {
            Routed::ToHandler(handler, responder) => {
                Some((within_deadline(timeout, context, handler).await, responder))
            }
            Routed::Taken => None,
        }
    }

    async fn handle_within_middleware(
        &self,
        request: RequestOf<P>,
        turn: Turn,
        context: &CallContext,
    ) -> Outcome {
        let (method, id) = (request.call.facts().name.to_owned(), request.id.clone());
        let innermost: Running<'_> = Box::pin(async move {
            let (sender, taken) = oneshot::channel();
            match self.handle(request, Responder::to_middleware(sender), turn, context).await {
                Some((outcome, _)) => outcome,
                None => taken.await.unwrap_or_else(|_| Err(InternalError::default().into())),
            }
        });
        let call = || CallInfo { method: &method, id: &id, peer: &self.connection.peer };
        self.options
            .middleware
            .iter()
            .rev()
            .fold(innermost, |next, middleware| middleware.wrap(call(), next))
            .await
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
            let context = CallContext::of_request(request.id.clone());
            let handled = match served.options.middleware.is_empty() {
                true => served.handle(request, responder, turn, &context).await,
                // Boxed, so that a call without middleware does not carry the room for it.
                false => Some((
                    Box::pin(served.handle_within_middleware(request, turn, &context)).await,
                    responder,
                )),
            };
            if let Some((outcome, responder)) = handled {
                responder.send_and_begin(outcome, context.into_sequels());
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

    fn cancellation(&self, notification: &P::ClientNotification) -> Option<Cancel> {
        self.served.application.host.cancellation(notification)
    }

    fn regret(&self) -> Option<&Regret> {
        self.served.options.regret.as_ref()
    }

    fn reply_to_malformed(&self, frame: &MalformedFrame, text: &str) -> Option<Outcome> {
        let asks_for_description =
            frame.kind() == MalformedKind::UnknownMethod && frame.method() == Some(DISCOVER);
        match &self.served.options.description {
            Some(description)
                if asks_for_description && frame.id().is_some() && self.has_logged_in() =>
            {
                Some(Ok(description.clone()))
            }
            _ => self
                .served
                .application
                .host
                .malformed(&self.served.connection, frame, text)
                .map(Err),
        }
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
