//! The same mishaps, on each transport that is no WebSocket.

use std::time::Duration;

use moltzap_protocol::rpc::Limits;
use moltzap_protocol_net::{CallError, Client, Closed, Framing, Notifications, Server, Settings};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use super::lab::*;
use super::raw::tcp;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Lines,
    ContentLength,
    #[cfg(unix)]
    Unix,
    Http,
}

const KINDS: &[Kind] = &[
    Kind::Lines,
    Kind::ContentLength,
    #[cfg(unix)]
    Kind::Unix,
    Kind::Http,
];

trait Socket: AsyncRead + AsyncWrite + Unpin {}
impl<S: AsyncRead + AsyncWrite + Unpin> Socket for S {}

struct Bench {
    kind: Kind,
    server: Server<Protocol, Lab>,
    url: String,
    _folder: tempfile::TempDir,
}

impl Kind {
    fn framing(self) -> Framing {
        if self == Self::ContentLength { Framing::ContentLength } else { Framing::Lines }
    }

    fn request(self, method: &str, params: &str) -> Vec<u8> {
        let frame = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}"#);
        let sized = format!("Content-Length: {}\r\n\r\n{frame}", frame.len());
        match self {
            Self::ContentLength => sized,
            Self::Http => {
                format!("POST / HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\n{sized}")
            }
            _ => frame + "\r\n",
        }
        .into()
    }

    async fn serve(self, set: impl FnOnce(&mut Settings)) -> Bench {
        let (server, folder) =
            (server().with_settings(settings(set)), tempfile::tempdir().unwrap());
        let (listener, url) = listener().await;
        let url = match self {
            Self::Http => {
                tokio::spawn(server.clone().listen(listener));
                url.replace("ws:", "http:")
            }
            Self::Lines | Self::ContentLength => {
                let url = format!("tcp://{}", listener.local_addr().unwrap());
                tokio::spawn(server.clone().listen_tcp(listener, self.framing()));
                url
            }
            #[cfg(unix)]
            Self::Unix => {
                let path = folder.path().join("a socket");
                let listener = tokio::net::UnixListener::bind(&path).unwrap();
                tokio::spawn(server.clone().listen_unix(listener, self.framing()));
                format!("unix:{}", path.display())
            }
        };
        Bench { kind: self, server, url, _folder: folder }
    }
}

impl Bench {
    async fn connect(
        &self,
        set: impl FnOnce(&mut Settings),
    ) -> (Client<User>, Notifications<Protocol>) {
        client()
            .framing(self.kind.framing())
            .settings(settings(set))
            .connect(&self.url)
            .await
            .unwrap()
    }

    async fn socket(&self) -> Box<dyn Socket> {
        #[cfg(unix)]
        if let Some(path) = self.url.strip_prefix("unix:") {
            return Box::new(tokio::net::UnixStream::connect(path).await.unwrap());
        }
        Box::new(tcp(&self.url).await)
    }

    async fn assert_works(&self) {
        assert_works(&self.connect(|_| {}).await.0).await;
    }
}

/// All that comes until the other end closes, or resets.
async fn rest(socket: &mut impl Socket) -> String {
    let mut bytes = Vec::new();
    let _reset = soon(socket.read_to_end(&mut bytes)).await;
    String::from_utf8(bytes).unwrap()
}

#[tokio::test]
async fn calls_notifications_and_callbacks_go_both_ways() {
    for kind in KINDS {
        let bench = kind.serve(|_| {}).await;
        let (client, mut notifications) = bench.connect(|_| {}).await;
        let text = "größe\n\r\ndata: ✓".repeat(20_000);
        assert!(client.call::<Echo>(&EchoParams::new(text.clone())).await == Ok(text), "{kind:?}");
        assert_eq!(client.call::<Ask>(&AskParams::new(4)).await, Ok(8), "{kind:?}");

        client.call::<Count>(&CountParams::new(300.try_into().unwrap())).await.unwrap();
        for n in 0..300 {
            let tick = Notification::Tick(TickParams::new(n, String::new()));
            assert_eq!(soon(notifications.recv()).await, Some(Ok(tick)), "{kind:?}");
        }

        let mut batch = client.batch();
        let texts = ["a", "b"].map(|text| batch.call::<Echo>(EchoParams::new(text.into())));
        batch.send().await.unwrap();
        let texts = futures_util::future::join_all(texts).await;
        assert_eq!(texts, [Ok("a".into()), Ok("b".into())], "{kind:?}");

        client.notify::<Hint>(&HintParams::new("last".into())).unwrap();
        client.close().await;
        bench.server.host().sees(1, r#"{"text":"last"}"#).await;
    }
}

#[tokio::test]
async fn a_frame_may_come_a_byte_at_a_time() {
    for kind in KINDS {
        let bench = kind.serve(|_| {}).await;
        let (mut socket, mut reply) = (bench.socket().await, Vec::new());
        for byte in kind.request("echo", r#"{"text":"é✓"}"#) {
            socket.write_all(&[byte]).await.unwrap();
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        while !reply.ends_with(r#""result":"é✓"}"#.as_bytes()) {
            reply.push(soon(socket.read_u8()).await.unwrap());
        }
    }
}

#[tokio::test]
async fn a_huge_frame_is_refused_by_either_side() {
    let small = |settings: &mut Settings| settings.incoming = Limits::new().with_max_bytes(1000);
    for kind in KINDS {
        let bench = kind.serve(small).await;
        let (client, _) = bench.connect(|_| {}).await;
        let outcome = soon(client.call::<Echo>(&EchoParams::new("a".repeat(1001)))).await;
        match kind {
            Kind::Http => assert!(matches!(outcome, Err(CallError::Refused { status: 413, .. }))),
            _ => {
                assert!(
                    outcome.unwrap_err().to_string().contains("limit of 1000 bytes"),
                    "{kind:?}"
                );
                bench.server.host().sees(1, "closed 1009").await;
            }
        }

        let (client, _) = bench.connect(small).await;
        let outcome = soon(client.call::<Grow>(&GrowParams::new(1001))).await;
        let is_too_big = matches!(outcome, Err(CallError::Closed(Closed { code: 1009, .. })));
        assert!(is_too_big, "{kind:?}: {outcome:?}");
        bench.assert_works().await;
    }
}

#[tokio::test]
async fn a_frame_that_is_cut_off_runs_no_handler() {
    for kind in KINDS {
        let bench = kind.serve(|_| {}).await;
        let (mut socket, request) =
            (bench.socket().await, kind.request("echo", r#"{"text":"cut"}"#));
        socket.write_all(&request[..request.len() - 3]).await.unwrap();
        socket.shutdown().await.unwrap();
        let answer = rest(&mut socket).await;
        match kind {
            Kind::ContentLength => bench.server.host().sees(1, "closed 1002").await,
            Kind::Http => assert!(!answer.contains("200 OK"), "{answer}"),
            _ => assert!(answer.contains("-32700"), "{answer}"),
        }
        assert!(bench.server.host().echoed.lock().unwrap().is_empty());
        bench.assert_works().await;
    }
}

#[tokio::test]
async fn a_peer_that_never_reads_is_closed() {
    const BYTES: usize = 15 << 20;
    for kind in KINDS {
        let patience = Duration::from_millis(100);
        let bench = kind.serve(|it| (it.stall_timeout, it.grace) = (patience, patience)).await;
        let mut socket = bench.socket().await;
        socket.write_all(&kind.request("grow", &format!(r#"{{"bytes":{BYTES}}}"#))).await.unwrap();
        soon(socket.read_u8()).await.unwrap();
        if *kind != Kind::Http {
            bench.server.host().sees(1, "closed 1008").await;
        }
        tokio::time::sleep(4 * patience).await;
        assert!(rest(&mut socket).await.len() < BYTES, "{kind:?}");
        bench.assert_works().await;
    }
}

#[tokio::test]
async fn a_client_that_dies_leaves_nothing_running() {
    for kind in KINDS {
        let bench = kind.serve(|it| it.grace = Duration::from_millis(50)).await;
        let mut socket = bench.socket().await;
        socket.write_all(&kind.request("write", "{}")).await.unwrap();
        bench.server.host().sees(1, "write").await;
        drop(socket);
        while bench.server.connections() > 0 {
            soon(bench.server.host().peer(0).closed()).await;
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }
}

#[tokio::test]
async fn a_server_that_dies_fails_the_calls_in_flight() {
    for scheme in ["tcp", "http"] {
        let (listener, _) = listener().await;
        let url = format!("{scheme}://{}", listener.local_addr().unwrap());
        tokio::spawn(async move { listener.accept().await.unwrap().0.read_u8().await });
        let (client, _) = connect(&url).await;
        let outcome = soon(client.call::<Write>(&WriteParams::new())).await;
        assert!(matches!(outcome, Err(CallError::Closed(_))), "{scheme}: {outcome:?}");
    }
}

#[tokio::test]
async fn a_shutdown_lets_the_calls_in_flight_reply() {
    for kind in KINDS {
        let bench = kind.serve(|_| {}).await;
        let (client, _) = bench.connect(|_| {}).await;
        let (params, lab) = (WriteParams::new(), bench.server.host());
        let stop = async {
            lab.sees(2, "write").await;
            tokio::join!(biased; bench.server.shutdown(), async { lab.gate.add_permits(2) });
        };
        let calls = async {
            tokio::join!(client.call::<Write>(&params), client.call::<Write>(&params), stop)
        };
        let (first, second, ()) = soon(calls).await;
        assert!(first.is_ok() && second.is_ok(), "{kind:?}: {first:?} {second:?}");
        assert_eq!((bench.server.connections(), lab.times("told of the close")), (0, 0));
    }
}

#[tokio::test]
async fn a_web_page_cannot_post_frames_to_a_plain_socket() {
    let bench = Kind::Lines.serve(|_| {}).await;
    let (mut socket, frame) =
        (bench.socket().await, Kind::Lines.request("echo", r#"{"text":"x"}"#));
    socket
        .write_all(&[b"POST / HTTP/1.1\r\nOrigin: https://a.example\r\n\r\n", &frame[..]].concat())
        .await
        .unwrap();
    assert!(rest(&mut socket).await.contains("not HTTP"));
    assert!(bench.server.host().echoed.lock().unwrap().is_empty());
}
