//! MCP's rules for HTTP, on the library's hooks.

use std::sync::Arc;

use moltzap_protocol::rpc::{RequestId, RpcError};
use moltzap_protocol_net::http::{Method, StatusCode, response};
use moltzap_protocol_net::{
    Admission, Cancel, Closed, Connection, Host, HttpRequest, Incoming, Peer,
};

use super::protocol::{ClientNotification, Protocol};
use super::sessions::{Session, Sessions};
use crate::toolbox::Toolbox;

const SESSION_HEADER: &str = "mcp-session-id";
const VERSIONS: [&str; 3] = ["2025-03-26", "2025-06-18", "2025-11-25"];
const NO_SESSION: &str = "Call `initialize` first, and send its Mcp-Session-Id.";

pub type Client = Connection<Protocol, Arc<Session>>;

#[derive(Default)]
pub struct Mcp {
    pub sessions: Sessions,
    pub toolbox: Toolbox,
}

impl Mcp {
    fn has_session(&self, client: &Client) -> bool {
        !is_post(client) || self.sessions.find(&client.state().id).is_some()
    }
}

fn is_post(peer: &Peer<Protocol>) -> bool {
    peer.http().is_some_and(|request| request.method() == Method::POST)
}

impl Host<Protocol> for Mcp {
    type State = Arc<Session>;

    async fn accept(&self, request: &HttpRequest) -> Admission {
        if request.header("mcp-protocol-version").is_some_and(|it| !VERSIONS.contains(&it)) {
            return Admission::answer(
                StatusCode::BAD_REQUEST,
                format!("The versions are {VERSIONS:?}."),
            );
        }
        match (request.method(), request.header(SESSION_HEADER)) {
            (_, Some(id)) if self.sessions.find(id).is_none() => {
                Admission::answer(StatusCode::NOT_FOUND, "There is no such session.")
            }
            (&Method::GET, Some(_)) => Admission::OpenStream,
            (&Method::DELETE, Some(id)) => {
                self.sessions.end(id);
                Admission::answer(StatusCode::NO_CONTENT, "")
            }
            (&Method::GET | &Method::DELETE, None) => {
                Admission::answer(StatusCode::BAD_REQUEST, NO_SESSION)
            }
            _ => Admission::Serve,
        }
    }

    fn open(&self, peer: &Peer<Protocol>) -> Arc<Session> {
        let known = peer.header(SESSION_HEADER).and_then(|id| self.sessions.find(id));
        let session = known.unwrap_or_else(Session::new);
        session.state().peers.insert(peer.id(), peer.clone());
        if !is_post(peer) {
            session.state().stream = Some(peer.clone());
        }
        session
    }

    async fn authorize(
        &self,
        client: &Client,
        incoming: Incoming<'_, Protocol>,
    ) -> Result<(), RpcError> {
        if incoming.method() == "initialize" || self.has_session(client) {
            return Ok(());
        }
        Err(RpcError::new(RpcError::INVALID_REQUEST, NO_SESSION))
    }

    fn cancellation(&self, notification: &ClientNotification) -> Option<Cancel> {
        let ClientNotification::Cancelled(cancelled) = notification;
        RequestId::of(&cancelled.request_id).ok().map(Cancel::silently)
    }

    fn respond(&self, client: &Client, response: &mut response::Parts, _: Option<i64>) {
        if !self.has_session(client) {
            response.status = StatusCode::BAD_REQUEST;
        } else if let Ok(id) = client.state().id.parse() {
            response.headers.insert(SESSION_HEADER, id);
        }
    }

    fn closed(&self, client: &Client, _: &Closed) {
        let mut session = client.state().state();
        session.peers.remove(&client.id());
        session.stream.take_if(|stream| stream.id() == client.id());
    }
}
