//! Both framings of a byte stream. The input's first byte sets how it is cut into reads.
#![no_main]

use std::io::Cursor;
use std::task::{Context, Poll, Waker};

use moltzap_protocol::rpc::Limits;
use moltzap_protocol_net::transport::{ByteStream, Framing, Transport};
use tokio::io::{AsyncRead, AsyncReadExt};

const MAX_BYTES: usize = 200;

fn frames(bytes: &[u8], piece: usize, framing: Framing) -> Vec<Vec<u8>> {
    let mut input: Box<dyn AsyncRead + Send + Unpin> = Box::new(tokio::io::empty());
    for piece in bytes.chunks(piece.max(bytes.len() / 64)) {
        input = Box::new(input.chain(Cursor::new(piece.to_vec())));
    }
    let limits = Limits::new().with_max_bytes(MAX_BYTES);
    let mut stream = ByteStream::new(input, tokio::io::sink(), framing, limits);
    let (mut cx, mut frames) = (Context::from_waker(Waker::noop()), Vec::new());
    while let Poll::Ready(Ok(frame)) = stream.poll_receive(&mut cx) {
        frames.push(frame.as_bytes().to_vec());
    }
    frames
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((piece, bytes)) = input.split_first() else { return };
    let piece = usize::from(*piece) + 1;
    for framing in [Framing::Lines, Framing::ContentLength] {
        let whole = frames(bytes, usize::MAX, framing);
        assert_eq!(frames(bytes, piece, framing), whole);
        assert!(whole.iter().all(|frame| frame.len() <= MAX_BYTES + 1));
    }
    // Any bytes come out of a frame as they went in.
    let body = &bytes[..bytes.len().min(MAX_BYTES)];
    let frame = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
    assert_eq!(frames(&frame.repeat(2), piece, Framing::ContentLength), [body, body]);
});
