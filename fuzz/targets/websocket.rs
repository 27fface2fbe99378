//! The WebSocket reader, against tungstenite's. The input's first byte sets how it is cut into reads.
#![no_main]

use std::io::{self, Cursor};
use std::task::{Context, Poll, Waker};

use moltzap_protocol::rpc::{Limits, Side};
use moltzap_protocol_net::transport::{Transport, WebSocket};
use tokio::io::{AsyncRead, AsyncReadExt};
use tungstenite::protocol::{Message, Role, WebSocketConfig};

const MAX_BYTES: usize = 4000;

fn ours(bytes: &[u8], piece: usize, side: Side) -> Vec<Vec<u8>> {
    let mut input: Box<dyn AsyncRead + Send + Unpin> = Box::new(tokio::io::empty());
    for piece in bytes.chunks(piece.max(bytes.len() / 64)) {
        input = Box::new(input.chain(Cursor::new(piece.to_vec())));
    }
    let stream = tokio::io::join(input, tokio::io::sink());
    let mut socket = WebSocket::new(stream, side, Limits::new().with_max_bytes(MAX_BYTES));
    let (mut cx, mut messages) = (Context::from_waker(Waker::noop()), Vec::new());
    while let Poll::Ready(Ok(message)) = socket.poll_receive(&mut cx) {
        messages.push(message.as_bytes().to_vec());
    }
    messages
}

/// Reads the input, and drops the pongs that are written.
struct Peer<'a>(&'a [u8]);

impl io::Read for Peer<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        io::Read::read(&mut self.0, buffer)
    }
}

impl io::Write for Peer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn theirs(bytes: &[u8], role: Role) -> Vec<Vec<u8>> {
    let config = WebSocketConfig::default().max_message_size(Some(MAX_BYTES));
    let config = config.max_frame_size(Some(MAX_BYTES)).read_buffer_size(1024);
    let mut socket = tungstenite::WebSocket::from_raw_socket(Peer(bytes), role, Some(config));
    let events = std::iter::from_fn(|| socket.read().ok()).take_while(|it| !it.is_close());
    let messages = events.filter(|it| matches!(it, Message::Text(_) | Message::Binary(_)));
    messages.map(|message| message.into_data().to_vec()).collect()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((piece, bytes)) = input.split_first() else { return };
    let piece = usize::from(*piece) + 1;
    assert_eq!(ours(bytes, piece, Side::Server), theirs(bytes, Role::Server));
    assert_eq!(ours(bytes, piece, Side::Client), theirs(bytes, Role::Client));
});
