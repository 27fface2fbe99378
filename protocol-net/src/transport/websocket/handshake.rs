//! A client's side of the handshake.
//!
//! hyper could make this one request, but every build would then have an HTTP client, even one that
//! speaks only stdio. tungstenite's own handshake logs the request, with the secrets in its headers.

use std::io;
use std::time::Duration;

use http::header::{self, HeaderMap, HeaderValue};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tungstenite::handshake::{client::generate_key, derive_accept_key};

use crate::error::ConnectError;
use crate::transport::io::Io;

/// The limits on the server's response. No more of a refusal's body is read either.
const MOST_BYTES: usize = 64 << 10;
const MOST_HEADERS: usize = 128;
const BODY_TIME: Duration = Duration::from_secs(1);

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
            received.drain(..head.length);
            // Any number of interim responses may come before the real one.
            if head.status > 199 || head.status == 101 {
                break head;
            }
        } else if !read_more(io, &mut received).await? {
            return Err(no_handshake().into());
        }
    };
    if head.status != 101 {
        // The status stands, whatever becomes of the body that explains it.
        let rest = async {
            while !head.has_whole_body(&received)
                && read_more(io, &mut received).await.unwrap_or(false)
            {}
        };
        let _cut_short_if_late = tokio::time::timeout(BODY_TIME, rest).await;
        let body = if head.is_chunked { unchunked(&received) } else { received };
        let body = String::from_utf8_lossy(&body).into_owned();
        return Err(ConnectError::Refused { status: head.status, body });
    }
    if head.accept != derive_accept_key(key.as_bytes()).as_bytes() {
        return Err(no_handshake().into());
    }
    Ok(received)
}

/// Says whether more has come.
async fn read_more(io: &mut impl Io, received: &mut Vec<u8>) -> io::Result<bool> {
    received.reserve(1024);
    Ok(received.len() <= MOST_BYTES && io.read_buf(received).await? > 0)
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
    content_length: Option<usize>,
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
            content_length: String::from_utf8_lossy(value("content-length")).parse().ok(),
            is_chunked: value("transfer-encoding").eq_ignore_ascii_case(b"chunked"),
        }))
    }

    fn has_whole_body(&self, body: &[u8]) -> bool {
        let has_last_chunk = self.is_chunked && body.ends_with(b"0\r\n\r\n");
        has_last_chunk || self.content_length.is_some_and(|length| body.len() >= length)
    }
}

/// The contents of as many chunks as have come.
fn unchunked(mut body: &[u8]) -> Vec<u8> {
    let mut contents = Vec::new();
    while let Ok(httparse::Status::Complete((start, size))) = httparse::parse_chunk_size(body) {
        let rest = &body[start..];
        let (chunk, after) = rest.split_at_checked(size as usize).unwrap_or((rest, &[]));
        contents.extend(chunk);
        body = after.trim_ascii_start();
    }
    contents
}

fn no_handshake() -> io::Error {
    io::Error::other("its answer is no WebSocket handshake")
}
