//! A server as a route of an axum router.

use axum::extract::Request;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use moltzap_protocol::rpc::Protocol;
use tokio_tungstenite::tungstenite::{handshake::derive_accept_key, protocol::Role};

use crate::{Host, Server, socket};

impl<P: Protocol, H: Host<P>> Server<P, H> {
    /// The WebSocket upgrade, to mount as `Router::new().route("/ws", server.route())`.
    ///
    /// Set `TCP_NODELAY` on the listener's sockets, or small frames will wait for one another.
    pub fn route<S: Clone + Send + Sync + 'static>(&self) -> MethodRouter<S> {
        let server = self.clone();
        get(move |request: Request| std::future::ready(server.upgrade(request)))
    }

    fn upgrade(self, mut request: Request) -> Response {
        if let Err(foreign) = self.origins.check(request.headers()) {
            return (StatusCode::FORBIDDEN, foreign.to_string()).into_response();
        }
        let upgrade = request.extensions_mut().remove::<OnUpgrade>();
        let says = |name: HeaderName, value: &str| {
            request
                .headers()
                .get(name)
                .is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(value.as_bytes()))
        };
        let is_websocket =
            says(header::UPGRADE, "websocket") && says(header::SEC_WEBSOCKET_VERSION, "13");
        let (true, Some(key), Some(upgrade)) =
            (is_websocket, request.headers().get(header::SEC_WEBSOCKET_KEY), upgrade)
        else {
            return (
                StatusCode::BAD_REQUEST,
                [(header::CONTENT_TYPE, "application/json")],
                r#"{"error":"Expected a WebSocket upgrade"}"#,
            )
                .into_response();
        };
        tokio::spawn(async move {
            if let Ok(upgraded) = upgrade.await {
                self.adopt(
                    socket::without_handshake(TokioIo::new(upgraded), Role::Server, &self.settings)
                        .await,
                );
            }
        });
        let accept = derive_accept_key(key.as_bytes());
        let headers = [
            (header::CONNECTION, "upgrade"),
            (header::UPGRADE, "websocket"),
            (header::SEC_WEBSOCKET_ACCEPT, &accept),
        ];
        (StatusCode::SWITCHING_PROTOCOLS, headers).into_response()
    }
}
