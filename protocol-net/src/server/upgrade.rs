//! From an HTTP request to a WebSocket. It is the same on a listener and in a router.

use http::header::{self, HeaderValue};
use http::{Request, Response, StatusCode};
use hyper::upgrade::OnUpgrade;
use moltzap_protocol::rpc::{Contract, Side};
use tungstenite::handshake::server::create_response_with_body;

use super::handle::Server;
use super::host::Host;
use crate::transport::WebSocket;

impl<P: Contract, H: Host<P>> Server<P, H> {
    /// The WebSocket upgrade, to mount as `Router::new().route("/ws", server.route())`.
    ///
    /// Serve the router with [`Self::listen_with`], or set `TCP_NODELAY` on the listener's sockets
    /// yourself. Without it, small frames wait for one another.
    #[cfg(feature = "axum")]
    pub fn route<S: Clone + Send + Sync + 'static>(&self) -> axum::routing::MethodRouter<S> {
        let server = self.clone();
        axum::routing::any(move |request: axum::extract::Request| {
            std::future::ready(server.upgrade(request))
        })
    }

    pub(super) fn upgrade<Body>(&self, mut request: Request<Body>) -> Response<String> {
        if let Err(foreign) = self.origins.check(request.headers()) {
            return refusal(
                StatusCode::FORBIDDEN,
                "text/plain; charset=utf-8",
                foreign.to_string(),
            );
        }
        let upgrade = request.extensions_mut().remove::<OnUpgrade>();
        let (Ok(acceptance), Some(upgrade)) =
            (create_response_with_body(&request, String::new), upgrade)
        else {
            let body = r#"{"error":"Expected a WebSocket upgrade"}"#.to_owned();
            let mut refusal = refusal(StatusCode::BAD_REQUEST, "application/json", body);
            refusal
                .headers_mut()
                .insert(header::SEC_WEBSOCKET_VERSION, HeaderValue::from_static("13"));
            return refusal;
        };
        let server = self.clone();
        tokio::spawn(async move {
            if let Ok(upgraded) = upgrade.await {
                server.serve(WebSocket::upgraded(upgraded, Side::Server, server.settings.incoming));
            }
        });
        acceptance
    }
}

fn refusal(status: StatusCode, media_type: &'static str, body: String) -> Response<String> {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}
