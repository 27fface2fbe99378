//! From a handshake to a WebSocket.

use http::header::{self, HeaderValue};
use http::{Request, Response, StatusCode};
use hyper::upgrade::OnUpgrade;
use moltzap_protocol::rpc::Contract;
use tungstenite::handshake::server::create_response_with_body;

use crate::server::handle::Server;
use crate::server::host::Host;
use crate::server::request::{HttpRequest, plain_text};
use crate::transport::WebSocket;

impl<P: Contract, H: Host<P>> Server<P, H> {
    pub(super) fn upgrade(self, request: HttpRequest) -> Response<String> {
        let HttpRequest { mut head, address } = request;
        let (upgrade, handshake) =
            (head.extensions.remove::<OnUpgrade>(), Request::from_parts(head, ()));
        let (mut acceptance, upgrade) =
            match (create_response_with_body(&handshake, String::new), upgrade) {
                (Ok(acceptance), Some(upgrade)) => (acceptance, upgrade),
                (Err(fault), _) => return refusal(fault),
                (_, None) => return refusal("this HTTP connection cannot be upgraded"),
            };
        let mut request = HttpRequest { head: handshake.into_parts().0, address };
        let is_spoken = |offered: &&str| self.options.subprotocols.iter().any(|it| it == offered);
        if let Some(Ok(name)) = request
            .listed_in(header::SEC_WEBSOCKET_PROTOCOL)
            .find(is_spoken)
            .map(HeaderValue::try_from)
        {
            acceptance.headers_mut().insert(header::SEC_WEBSOCKET_PROTOCOL, name);
        }
        request.detach();
        tokio::spawn(async move {
            if let Ok(upgraded) = upgrade.await {
                let socket = WebSocket::upgraded(upgraded, self.settings.incoming);
                self.spawn(Box::new(socket), request.into());
            }
        });
        acceptance
    }
}

fn refusal(cause: impl std::fmt::Display) -> Response<String> {
    let mut response =
        plain_text(StatusCode::BAD_REQUEST, format!("This is no WebSocket handshake: {cause}"));
    response.headers_mut().insert(header::SEC_WEBSOCKET_VERSION, HeaderValue::from_static("13"));
    response
}
