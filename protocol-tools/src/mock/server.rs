//! The mock as a server that web pages can call.

use moltzap_protocol::schema::Bundle;
use moltzap_protocol::wire::RawJson;
use moltzap_protocol_net::http::header::{self, HeaderMap, HeaderValue};
use moltzap_protocol_net::http::{Method, Response, StatusCode, response};
use moltzap_protocol_net::{Admission, Connection, Host, HttpRequest, Peer, Server};

use super::answers::Mock;

impl Mock {
    /// A server that gives these answers, and ignores notifications. It has CORS for each page that
    /// the server lets in.
    pub fn into_server(self) -> Server<Bundle, Self> {
        Server::for_bundle(self.bundle.clone(), self, |mock, _, request, responder| {
            responder.send(mock.answer(&request.call).map(|result| RawJson::of(&result)));
        })
    }
}

impl Host<Bundle> for Mock {
    type State = ();

    async fn accept(&self, request: &HttpRequest) -> Admission {
        if request.method() != Method::OPTIONS {
            return Admission::Serve;
        }
        let mut preflight = Response::new(String::new());
        *preflight.status_mut() = StatusCode::NO_CONTENT;
        allow_its_page(request, preflight.headers_mut());
        Admission::Answer(preflight)
    }

    fn open(&self, _: &Peer<Bundle>) {}

    fn respond(
        &self,
        connection: &Connection<Bundle, ()>,
        response: &mut response::Parts,
        _: Option<i64>,
    ) {
        connection
            .http()
            .into_iter()
            .for_each(|request| allow_its_page(request, &mut response.headers));
    }
}

/// The server has refused any `Origin` that is not welcome before a host sees the request.
fn allow_its_page(request: &HttpRequest, headers: &mut HeaderMap) {
    let Some(origin) = request.headers().get(header::ORIGIN) else { return };
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
    headers.insert(header::ACCESS_CONTROL_ALLOW_CREDENTIALS, HeaderValue::from_static("true"));
    if let Some(asked) = request.headers().get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        headers.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, asked.clone());
        headers.insert(header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("POST"));
    }
}
