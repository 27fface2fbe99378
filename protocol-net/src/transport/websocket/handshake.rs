//! A client's side of the handshake.
//!
//! hyper could make this one request, but every build would then have an HTTP client, even one that
//! speaks only stdio. tungstenite's own handshake logs the request, with the secrets in its headers.

use std::io;

use http::header::{self, HeaderMap, HeaderValue};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tungstenite::handshake::{client::generate_key, derive_accept_key};

use crate::error::ConnectError;
use crate::transport::io::Io;

/// The limits on the server's response. No more of a refusal's body is read either.
const MOST_BYTES: usize = 64 << 10;
const MOST_HEADERS: usize = 128;

/// Asks for a WebSocket at `path`, and gives the bytes that have come after the server's answer.
pub(in crate::transport) async fn handshake(
    io: &mut impl Io,
    path: &str,
    headers: HeaderMap,
) -> Result<Vec<u8>, ConnectError> {
    let key = generate_key();
    io.write_all(&request(path, &key, headers)).await?;
    io.flush().await?;

    let mut received = Vec::new();
    let head = loop {
        if let Some(head) = Head::parse(&received)? {
            break head;
        }
        received.reserve(1024);
        if received.len() > MOST_BYTES || io.read_buf(&mut received).await? == 0 {
            return Err(no_handshake().into());
        }
    };
    let mut rest = received.split_off(head.length);
    if head.status != 101 {
        let missing = head.content_length.min(MOST_BYTES).saturating_sub(rest.len());
        io.take(missing as u64).read_to_end(&mut rest).await?;
        let body = if head.is_chunked { first_chunk(&rest) } else { &rest };
        let body = String::from_utf8_lossy(body).into_owned();
        return Err(ConnectError::Refused { status: head.status, body });
    }
    if head.accept != derive_accept_key(key.as_bytes()).as_bytes() {
        return Err(no_handshake().into());
    }
    Ok(rest)
}

fn request(path: &str, key: &str, own_headers: HeaderMap) -> Vec<u8> {
    let mut headers = HeaderMap::from_iter([
        (header::CONNECTION, HeaderValue::from_static("Upgrade")),
        (header::UPGRADE, HeaderValue::from_static("websocket")),
        (header::SEC_WEBSOCKET_VERSION, HeaderValue::from_static("13")),
        (header::SEC_WEBSOCKET_KEY, key.try_into().expect("base64 fits a header")),
    ]);
    headers.extend(own_headers);
    let mut request = format!("GET {path} HTTP/1.1\r\n").into_bytes();
    for (name, value) in &headers {
        let name = usual_spelling(name.as_str());
        request.extend([name.as_bytes(), b": ", value.as_bytes(), b"\r\n"].concat());
    }
    request.extend(b"\r\n");
    request
}

/// Some small servers look for a header only with a capital after each dash.
fn usual_spelling(name: &str) -> String {
    let capitalised = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
    name.split_inclusive('-').map(capitalised).collect()
}

/// What we need to know of a response's head.
struct Head {
    length: usize,
    status: u16,
    accept: Vec<u8>,
    content_length: usize,
    is_chunked: bool,
}

impl Head {
    /// It gives nothing while the head is incomplete.
    fn parse(received: &[u8]) -> io::Result<Option<Self>> {
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut response = httparse::Response::new(&mut headers);
        let parsed = response.parse(received).map_err(|_| no_handshake())?;
        let httparse::Status::Complete(length) = parsed else { return Ok(None) };
        let value = |name: &str| {
            let found = response.headers.iter().find(|it| it.name.eq_ignore_ascii_case(name));
            found.map(|it| it.value).unwrap_or_default()
        };
        Ok(Some(Self {
            length,
            status: response.code.unwrap_or_default(),
            accept: value("sec-websocket-accept").to_vec(),
            content_length: String::from_utf8_lossy(value("content-length")).parse().unwrap_or(0),
            is_chunked: value("transfer-encoding").eq_ignore_ascii_case(b"chunked"),
        }))
    }
}

/// As much of a body's first chunk as has come, which is enough to say why we were refused.
fn first_chunk(body: &[u8]) -> &[u8] {
    let Ok(httparse::Status::Complete((start, size))) = httparse::parse_chunk_size(body) else {
        return &[];
    };
    let chunk = &body[start..];
    chunk.get(..size as usize).unwrap_or(chunk)
}

fn no_handshake() -> io::Error {
    io::Error::other("its answer is no WebSocket handshake")
}
