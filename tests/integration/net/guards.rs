//! What a server refuses before any handler runs.

use std::sync::Mutex;
use std::time::Duration;

use futures_util::SinkExt;
use moltzap_protocol::rpc::{Catalog, RpcError};
use moltzap_protocol::wire::RawJson;
use moltzap_protocol_net::{CallError, Connection, Host, Incoming, Origins, Peer, Server};
use moltzap_protocol_testkit::server::ReferenceServer;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Error, Message};

use super::lab::*;
use super::raw::{Raw, http, tcp};

async fn handshake(url: &str, origin: &str) -> u16 {
    let mut request = url.into_client_request().unwrap();
    request.headers_mut().insert("origin", origin.parse().unwrap());
    // With DNS rebinding a page's own name reaches the server.
    request.headers_mut().insert("host", "evil.example".parse().unwrap());
    match tokio_tungstenite::client_async(request, tcp(url).await).await {
        Ok((_, response)) => response.status().as_u16(),
        Err(Error::Http(response)) => {
            let body = String::from_utf8(response.body().clone().unwrap()).unwrap();
            assert!(body.contains("allow_origin") && body.contains("--allow-origin"), "{body}");
            response.status().as_u16()
        }
        Err(other) => panic!("{other}"),
    }
}

#[tokio::test]
async fn a_page_of_another_site_cannot_connect_on_any_route() {
    let server = server().allow_origin("HTTPS://App.example:443/").unwrap();
    let ((alone, alone_url), (mounted, mounted_url)) = (listener().await, listener().await);
    tokio::spawn(
        axum::serve(mounted, axum::Router::new().route("/ws", server.route())).into_future(),
    );
    tokio::spawn(server.listen(alone));
    for url in [&alone_url, &mounted_url] {
        for origin in [
            "https://app.example",
            "http://localhost:5173",
            "http://a.localhost",
            "http://127.0.0.2",
            "http://[::1]:80",
        ] {
            assert_eq!(handshake(url, origin).await, 101, "{origin}");
        }
        for origin in [
            "https://evil.example",
            "http://app.example",
            "https://app.example:8443",
            "https://app.example.evil.example",
            "http://localhost.evil.example",
            "http://127.0.0.1.evil.example",
            "http://evil.example@localhost",
            "null",
            "",
        ] {
            assert_eq!(handshake(url, origin).await, 403, "{origin}");
        }
    }
}

#[tokio::test]
async fn the_reference_server_guards_its_plain_routes_too() {
    let server = ReferenceServer::start().await.unwrap();
    assert_eq!(handshake(server.url(), "https://evil.example").await, 403);
    let register = "POST /api/v1/auth/register";
    assert_eq!(http(server.url(), register, "Origin: https://evil.example\r\n").await.0, 403);
    assert_eq!(http(server.url(), register, "Origin: http://localhost\r\n").await.0, 400);
}

#[test]
fn what_is_no_origin_cannot_be_listed() {
    for text in ["app.example", "https://app.example/app", "https://*.example", "null", ""] {
        assert!(Origins::default().allow(text).is_err(), "{text}");
    }
}

#[tokio::test]
async fn broken_bytes_are_not_json_and_reach_no_handler() {
    let (server, url) = serve(|_| {}).await;
    let mut raw = Raw::connect(&url).await;
    let frame = b"{\"jsonrpc\":\"2.0\",\"method\":\"hint\",\"params\":{\"text\":\"\xFF\"}}";
    raw.0.send(Message::binary(&frame[..])).await.unwrap();
    let error = &raw.next().await.unwrap()["error"];
    assert_eq!(error["code"], -32700);
    assert_eq!(error["message"], "Invalid JSON: expected UTF-8, found the byte 0xFF at byte 51");
    assert_eq!(raw.ask(crate::support::request("echo", r#"{"text":"a"}"#)).await["result"], "a");
    assert_eq!(server.host().times("{\"text\":\"\u{fffd}\"}"), 0);
}

/// Takes as many seconds to decide as the text has letters, and refuses the text "no".
#[derive(Default)]
struct Doorman(Mutex<Vec<String>>);

impl Host<Protocol> for Doorman {
    type State = ();

    fn open(&self, _: &Peer<Protocol>) {}

    async fn authorize(
        &self,
        _: &Connection<Protocol, ()>,
        incoming: Incoming<'_, Protocol>,
    ) -> Result<(), RpcError> {
        let text = match incoming {
            Incoming::Call(User::Echo(params)) => &params.text,
            Incoming::Notification(Notification::Hint(params)) => &params.text,
            _ => "no",
        };
        tokio::time::sleep(Duration::from_secs(text.len() as u64)).await;
        if text == "no" { Err(DeniedError::new().into()) } else { Ok(()) }
    }

    fn notified(&self, _: &Connection<Protocol, ()>, notification: Notification) {
        self.0.lock().unwrap().push(notification.params().to_string());
    }
}

#[tokio::test(start_paused = true)]
async fn authorize_guards_a_dispatcher_and_notifications_and_keeps_their_order() {
    let server = Server::with_dispatch(Doorman::default(), |host, _, request, responder| {
        host.0.lock().unwrap().push(request.call.params().to_string());
        responder.send(Ok(RawJson::of(&String::new())));
    });
    let (client, _) = client().connect_in_memory(&server).await.unwrap();
    for text in ["slowest", "no", "slow"] {
        client.notify::<Hint>(&HintParams::new(text.into())).unwrap();
    }
    let [refused, served] = ["no", "a"].map(|text| EchoParams::new(text.into()));
    let (refused, served) =
        tokio::join!(client.call::<Echo>(&refused), client.call::<Echo>(&served));
    assert!(matches!(refused, Err(CallError::Failed(EchoErrors::Other(error))) if error.is(1)));
    assert!(served.is_ok());
    assert_eq!(
        *server.host().0.lock().unwrap(),
        [r#"{"text":"slowest"}"#, r#"{"text":"slow"}"#, r#"{"text":"a"}"#]
    );
}

#[tokio::test]
async fn authorize_guards_notifications_beside_handlers() {
    let (server, url) = serve(|_| {}).await;
    let (client, _) = connect(&url).await;
    for text in ["forbidden", "fine"] {
        client.notify::<Hint>(&HintParams::new(text.into())).unwrap();
    }
    server.host().sees(1, r#"{"text":"fine"}"#).await;
    assert_eq!(server.host().times(r#"{"text":"forbidden"}"#), 0);
}
