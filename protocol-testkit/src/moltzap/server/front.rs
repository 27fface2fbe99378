//! Gives MoltZap's calls to the model, and an extension's to its handlers.

use std::sync::OnceLock;

use moltzap_protocol::catalog;
use moltzap_protocol::layers::transport::UnauthorizedError;
use moltzap_protocol::model::ConnectionId;
use moltzap_protocol::rpc::{CallContext, Extends, Protocol, Request, ServeBeside, Side};
use moltzap_protocol_net::http::{HeaderValue, Response, StatusCode, header};
use moltzap_protocol_net::{
    Admission, Closed, Connection, Host, HttpRequest, Peer, Responder, Routed,
};

use super::hub::Hub;
use super::session::{Peers, Session};
use super::shared::lock;

/// Holds for a protocol that extends MoltZap, and a type `H` that has the handlers of all that it adds.
pub trait Extension<H>:
    Extends<catalog::Protocol>
    + Protocol<ClientCall: ServeBeside<H, Session<Self>, catalog::Server>>
    + Sized
{
}

impl<P, H> Extension<H> for P where
    P: Extends<catalog::Protocol>
        + Protocol<ClientCall: ServeBeside<H, Session<P>, catalog::Server>>
{
}

pub(super) struct Front<P, H> {
    pub(super) hub: Hub,
    pub(super) handlers: H,
    pub(super) peers: Peers<P>,
}

type Conn<P> = Connection<P, Session<P>>;

impl<P: Extension<H>, H: Send + Sync + 'static> Front<P, H> {
    pub(super) fn route<'a>(
        &'a self,
        connection: &'a Conn<P>,
        Request { id, call }: Request<P::ClientCall>,
        responder: Responder<P>,
        context: &'a CallContext,
    ) -> Routed<'a, P> {
        // A handler does nothing until it is polled.
        match call.serve_beside(&self.handlers, connection.state(), context) {
            Err(call) => self.hub.call(
                ConnectionId(connection.id()),
                Request { id, call },
                responder.into_base(),
            ),
            Ok(handler) if self.has_logged_in(connection) => {
                return Routed::ToHandler(handler, responder);
            }
            Ok(_) => responder.send(Err(UnauthorizedError::new().into())),
        }
        Routed::Taken
    }
}

impl<P: Extension<H>, H: Send + Sync + 'static> Host<P> for Front<P, H> {
    type State = Session<P>;

    /// MoltZap has a login for each connection, and so no calls by POST.
    async fn accept(&self, request: &HttpRequest) -> Admission {
        if request.is_websocket() && request.method() == "GET" {
            return Admission::Serve;
        }
        let mut refusal = Response::new(r#"{"error":"Expected a WebSocket upgrade"}"#.to_owned());
        *refusal.status_mut() = StatusCode::BAD_REQUEST;
        refusal
            .headers_mut()
            .insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        Admission::Answer(refusal)
    }

    fn open(&self, peer: &Peer<P>) -> Session<P> {
        lock(&self.peers).insert(ConnectionId(peer.id()), peer.clone());
        self.hub.open(peer.to_base());
        Session {
            peer: peer.clone(),
            agent: OnceLock::new(),
            hub: self.hub.clone(),
            peers: self.peers.clone(),
        }
    }

    fn has_logged_in(&self, connection: &Conn<P>) -> bool {
        let agent = self.hub.quietly(|state| state.agent_of(ConnectionId(connection.id())));
        agent.map(|agent| connection.state().agent.get_or_init(|| agent)).is_some()
    }

    fn observe(&self, connection: &Conn<P>, sender: Side, frame: &str) {
        self.hub.recorder().inspect(|recorder| recorder.record(connection.id(), sender, frame));
    }

    fn closed(&self, connection: &Conn<P>, _: &Closed) {
        self.hub.close(ConnectionId(connection.id()));
        lock(&self.peers).remove(&ConnectionId(connection.id()));
    }
}
