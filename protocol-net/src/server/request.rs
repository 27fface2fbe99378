//! What an application sees of an HTTP request, and what it can make of one.

use std::net::SocketAddr;

use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use http::request::Parts;
use http::{Extensions, Method, Response, StatusCode, Uri};

/// The head of a POST, of a WebSocket's handshake, or of any other request to a server's route.
/// `Debug` shows no header and no URL, which may hold secrets.
pub struct HttpRequest {
    pub(super) head: Parts,
    pub(super) address: Option<SocketAddr>,
}

impl HttpRequest {
    /// Its method, such as POST.
    pub const fn method(&self) -> &Method {
        &self.head.method
    }

    /// Its path and its query.
    pub const fn uri(&self) -> &Uri {
        &self.head.uri
    }

    /// All its headers.
    pub const fn headers(&self) -> &HeaderMap {
        &self.head.headers
    }

    /// The first header of that name, if it is there and is UTF-8.
    pub fn header(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.head.headers.get(name)?.as_bytes()).ok()
    }

    /// What the layers of a router have attached to it, such as a user who has been authenticated.
    pub const fn extensions(&self) -> &Extensions {
        &self.head.extensions
    }

    /// The address that it came from. An axum router knows that only if it is served with `ConnectInfo`.
    pub const fn address(&self) -> Option<SocketAddr> {
        self.address
    }

    /// Whether it asks to become a WebSocket.
    pub fn is_websocket(&self) -> bool {
        self.listed_in(header::UPGRADE).any(|it| it.eq_ignore_ascii_case("websocket"))
    }

    /// Whether its `Accept` names `text/event-stream`. Only then can it be sent more than a reply.
    pub fn accepts_events(&self) -> bool {
        self.listed_in(header::ACCEPT).any(|it| it.eq_ignore_ascii_case("text/event-stream"))
    }

    /// The items of the headers `name`, without their parameters.
    pub(super) fn listed_in(&self, name: HeaderName) -> impl Iterator<Item = &str> {
        let lists = self.head.headers.get_all(name).iter().filter_map(|value| value.to_str().ok());
        lists
            .flat_map(|list| list.split(','))
            .filter_map(|item| Some(item.split(';').next()?.trim()))
    }

    /// Copies its texts out of the socket's buffer, which they would keep for as long as a WebSocket lasts.
    pub(super) fn detach(&mut self) {
        for value in self.head.headers.values_mut() {
            if let Ok(mut copy) = HeaderValue::from_bytes(value.as_bytes()) {
                copy.set_sensitive(value.is_sensitive());
                *value = copy;
            }
        }
        self.head.uri = self.head.uri.to_string().parse().unwrap_or_default();
    }
}

impl std::fmt::Debug for HttpRequest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("HttpRequest")
            .field("method", self.method())
            .field("address", &self.address)
            .finish_non_exhaustive()
    }
}

/// What [`Host::accept`](crate::Host::accept) makes of an HTTP request.
#[derive(Debug)]
#[non_exhaustive]
pub enum Admission {
    /// A POST is served, a handshake becomes a WebSocket, and anything else gets a 4xx.
    Serve,
    /// The request becomes a connection on which only the server sends, as a stream of events.
    OpenStream,
    /// The request gets this response, and no connection is opened.
    Answer(Response<String>),
}

impl Admission {
    /// An answer of plain text, such as a refusal with 401.
    pub fn answer(status: StatusCode, text: impl Into<String>) -> Self {
        Self::Answer(plain_text(status, text))
    }
}

pub(super) fn plain_text(status: StatusCode, text: impl Into<String>) -> Response<String> {
    let mut response = Response::new(text.into());
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(header::CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    response
}
