//! URLs, handshakes, and what is particular to HTTP.

use std::time::Duration;

use moltzap_protocol_net::{Backoff, CallError, ConnectError};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;

use super::lab::*;
use super::raw::tcp;

const ECHO: &str = r#"{"jsonrpc":"2.0","id":1,"method":"echo","params":{"text":"hi"}}"#;
const JSON: &str = "Content-Type: application/json\r\n";
const UPGRADE: &str = "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n";

/// The head of a request or a response.
async fn head(socket: &mut BufReader<TcpStream>) -> String {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        assert_ne!(soon(socket.read_line(&mut head)).await.unwrap(), 0, "{head}");
    }
    head
}

async fn send(
    socket: &mut BufReader<TcpStream>,
    method: &str,
    headers: &str,
    body: &str,
) -> String {
    let request = format!(
        "{method} /ws HTTP/1.1\r\nHost: a\r\n{headers}Content-Length: {}\r\n\r\n{body}",
        body.len()
    );
    socket.write_all(request.as_bytes()).await.unwrap();
    head(socket).await
}

#[tokio::test]
async fn a_request_gets_the_same_status_alone_and_in_a_router() {
    let server = server().with_subprotocols(["shop.v1"]);
    let ((alone, alone_url), (mounted, mounted_url)) = (listener().await, listener().await);
    tokio::spawn(
        axum::serve(mounted, axum::Router::new().route("/ws", server.route())).into_future(),
    );
    tokio::spawn(server.listen(alone));

    let hint = r#"{"jsonrpc":"2.0","method":"hint","params":{"text":""}}"#;
    let cases: [(&str, String, &str, &[&str]); 15] = [
        ("POST", JSON.into(), ECHO, &["200", "application/json"]),
        ("POST", "Content-Type: Application/JSON; charset=utf-8\r\n".into(), "{", &["200"]),
        ("POST", JSON.into(), hint, &["202", "content-length: 0"]),
        ("POST", "Content-Type: text/plain\r\n".into(), ECHO, &["415"]),
        ("POST", format!("{JSON}Content-Encoding: gzip\r\n"), ECHO, &["415"]),
        ("POST", format!("{JSON}Origin: https://a.example\r\n"), ECHO, &["403"]),
        ("POST", format!("{JSON}Origin: http://localhost:5173\r\n"), ECHO, &["200"]),
        ("PUT", JSON.into(), ECHO, &["405", "allow: POST"]),
        ("GET", String::new(), "", &["400"]),
        ("GET", UPGRADE.into(), "", &["101"]),
        ("HEAD", UPGRADE.into(), "", &["405"]),
        ("GET", UPGRADE.replace("13", "8"), "", &["400", "sec-websocket-version: 13"]),
        ("GET", UPGRADE.replace("Connection: Upgrade\r\n", ""), "", &["400"]),
        ("GET", UPGRADE.replace("dGhlIHNhbXBsZSBub25jZQ==", "x"), "", &["400"]),
        (
            "GET",
            format!("{UPGRADE}Sec-WebSocket-Protocol: a, shop.v1\r\n"),
            "",
            &["101", "protocol: shop.v1\r"],
        ),
    ];
    for url in [alone_url, mounted_url] {
        for (method, headers, body, expected) in &cases {
            let head = send(&mut BufReader::new(tcp(&url).await), method, headers, body).await;
            let fits = head[9..12] == *expected[0] && expected.iter().all(|it| head.contains(it));
            assert!(fits, "{method} {headers}\n{head}");
        }
    }
}

#[tokio::test]
async fn one_socket_carries_many_posts() {
    let (server, url) = serve(|_| {}).await;
    let client = connect(&url.replace("ws:", "http:")).await.0;
    for _ in 0..20 {
        assert_works(&client).await;
        tokio::task::yield_now().await;
    }
    let mut addresses = Vec::from_iter((0..20).map(|n| server.host().peer(n).address().unwrap()));
    addresses.sort();
    addresses.dedup();
    assert!(addresses.len() <= 3, "{addresses:?}");
}

#[tokio::test]
async fn a_handler_that_notifies_answers_with_events_if_they_are_accepted() {
    let (_server, url) = serve(|_| {}).await;
    let count = r#"{"jsonrpc":"2.0","id":1,"method":"count","params":{"to":1}}"#;
    for (accept, events) in [("text/event-stream", 2), ("*/*", 0)] {
        let (mut socket, mut body) = (BufReader::new(tcp(&url).await), String::new());
        let headers = format!("{JSON}Accept: {accept}\r\nConnection: close\r\n");
        let head = send(&mut socket, "POST", &headers, count).await;
        soon(socket.read_to_string(&mut body)).await.unwrap();
        assert_eq!(
            (head.contains("text/event-stream"), body.matches("data: ").count()),
            (events > 0, events)
        );
        assert!(body.contains(r#""result":{}"#), "{body}");
    }
}

#[tokio::test]
async fn a_url_and_headers_reach_the_host_and_no_debug_output() {
    let (server, url) = serve(|_| {}).await;
    let authority = url.split('/').nth(2).unwrap();
    for scheme in ["ws", "http"] {
        for (written, sent) in [("?x=1", "/?x=1"), ("/café", "/caf%C3%A9"), ("/a b#c", "/a%20b")] {
            let builder = client().header("X-Token", "hush");
            let shown = format!("{builder:?}");
            let client = builder
                .connect(&format!("{scheme}://ann:p%40w@{authority}{written}"))
                .await
                .unwrap()
                .0;
            assert_works(&client).await;

            let peer = server.host().peers.lock().unwrap().pop().unwrap();
            let request = peer.http().unwrap();
            assert_eq!(request.uri(), sent);
            let headers =
                ["host", "authorization", "x-token"].map(|name| peer.header(name).unwrap());
            assert_eq!(headers, [authority, "Basic YW5uOnBAdw==", "hush"]);
            assert!(peer.address().unwrap().ip().is_loopback());
            let shown = format!("{shown} {client:?} {peer:?} {request:?}");
            assert!(!shown.contains("hush") && !shown.contains("YW5u"), "{shown}");
        }
    }
    let error = client().header("X-Token", "hush\n").connect(&url).await.unwrap_err().to_string();
    assert!(error.contains("X-Token") && !error.contains("hush"), "{error}");
    let error =
        client().connect("ws://ann:hush@127.0.0.1:x/?key=hush").await.unwrap_err().to_string();
    assert!(!error.contains("hush"), "{error}");
}

/// A server that gives each request the response that `respond` makes of its head.
async fn scripted(respond: impl Fn(&str) -> String + Send + Sync + 'static) -> String {
    let (listener, url) = listener().await;
    tokio::spawn(async move {
        let mut sockets = Vec::new();
        while let Ok((socket, _)) = listener.accept().await {
            let mut socket = BufReader::new(socket);
            let response = respond(&head(&mut socket).await);
            socket.write_all(response.as_bytes()).await.unwrap();
            sockets.push(socket);
        }
    });
    url
}

#[tokio::test]
async fn a_refusal_has_its_status_and_its_body_and_is_not_tried_again() {
    let url =
        scripted(|_| "HTTP/1.1 401 Unauthorized\r\nContent-Length: 7\r\n\r\nWho, me".into()).await;
    let refusal = soon(client().retry_first_connection(Backoff::default()).connect(&url)).await;
    assert!(
        matches!(refusal, Err(ConnectError::Refused { status: 401, body }) if body == "Who, me")
    );

    let client = connect(&url.replace("ws:", "http:")).await.0;
    let refusal = client.call::<Write>(&WriteParams::new()).await;
    assert_eq!(refusal, Err(CallError::Refused { status: 401, body: "Who, me".into() }));
}

#[tokio::test]
async fn a_refused_handshake_has_its_cause_from_any_kind_of_server() {
    for answer in [
        "HTTP/1.0 404 Not Found\r\n\r\nGone",
        "HTTP/1.1 404 Not Found\r\ntransfer-encoding: chunked\r\n\r\n2\r\nGo\r\n2\r\nne\r\n0\r\n\r\n",
        "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 404 Not Found\r\nContent-Length: 4\r\n\r\nGone",
    ] {
        let refusal = soon(client().connect(&scripted(move |_| answer.into()).await)).await;
        assert!(
            matches!(refusal, Err(ConnectError::Refused { status: 404, body }) if body == "Gone")
        );
    }
    for answer in ["SSH-2.0-OpenSSH\r\n", "HTTP/1.1 101 Switching Protocols\r\n\r\n"] {
        let refusal = soon(client().connect(&scripted(move |_| answer.into()).await)).await;
        assert!(refusal.err().unwrap().to_string().contains("no WebSocket handshake"));
    }
}

#[tokio::test]
async fn an_upgrade_may_be_one_of_several_options() {
    let url = scripted(|head| {
        let key =
            head.lines().find(|it| it.to_lowercase().starts_with("sec-websocket-key")).unwrap();
        let accept = derive_accept_key(key.split_once(' ').unwrap().1.as_bytes());
        format!(
            "HTTP/1.1 101 OK\r\nConnection: keep-alive, Upgrade\r\nUpgrade: WebSocket\r\nSec-WebSocket-Accept: {accept}\r\n\r\n"
        )
    });
    client().connect(&url.await).await.unwrap();
}

#[tokio::test]
async fn the_first_connection_can_wait_for_its_server() {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("ws://{}", socket.local_addr().unwrap());
    assert!(matches!(client().connect(&url).await, Err(ConnectError::Unreachable(_))));
    tokio::spawn(async {
        tokio::time::sleep(Duration::from_millis(50)).await;
        server().listen(socket.listen(8).unwrap()).await;
    });
    let connected = soon(client().retry_first_connection(Backoff::default()).connect(&url)).await;
    assert_works(&connected.unwrap().0).await;
}
