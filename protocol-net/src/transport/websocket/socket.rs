//! A WebSocket as a transport.

use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};

use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use moltzap_protocol::rpc::{Limits, Side};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::net::TcpStream;

use super::frame::close_payload;
use super::reading::{Event, Reading};
use super::writing::Writing;
use crate::error::Closed;
use crate::transport::io::{Impatient, Io};
use crate::transport::outgoing::Outgoing;
use crate::transport::traits::{Received, Transport};

/// A WebSocket whose handshake is done. Each message is one frame of JSON-RPC.
pub struct WebSocket {
    io: Box<dyn Io>,
    reading: Reading,
    writing: Writing,
    input: Input,
    has_sent_close: bool,
    has_read_more: bool,
    has_written_more: bool,
}

enum Input {
    Open,
    /// The peer has broken a rule. More bytes may come, but they cannot be followed.
    Broken(Closed),
    /// The peer has closed, or has gone.
    Ended(Closed),
}

impl WebSocket {
    /// Speaks WebSocket over `io` as `side`, with no handshake. A message past `limits` closes it with 1009.
    pub fn new(
        io: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        side: Side,
        limits: Limits,
    ) -> Self {
        Self::with_early_bytes(Box::new(io), &[], side, limits)
    }

    /// Where it can, this takes the stream back out of hyper's wrapper, which holds a buffer of its own.
    pub(crate) fn upgraded(upgraded: Upgraded, limits: Limits) -> Self {
        match upgraded.downcast::<TokioIo<Impatient<TcpStream>>>() {
            Ok(parts) => {
                // From here on the engine watches for a peer that does not read.
                let mut socket = parts.io.into_inner();
                socket.as_mut().set_timeout_pinned(None);
                Self::with_early_bytes(Box::new(socket), &parts.read_buf, Side::Server, limits)
            }
            Err(other) => Self::new(TokioIo::new(other), Side::Server, limits),
        }
    }

    /// `early` is what has come along with the handshake.
    pub(in crate::transport) fn with_early_bytes(
        io: Box<dyn Io>,
        early: &[u8],
        side: Side,
        limits: Limits,
    ) -> Self {
        Self {
            io,
            reading: Reading::new(early, side == Side::Server, limits.max_bytes()),
            writing: Writing::new(side == Side::Client),
            input: Input::Open,
            has_sent_close: false,
            has_read_more: false,
            has_written_more: false,
        }
    }

    /// Writes a binary message, which need not be UTF-8. This is for testing a peer.
    pub async fn write_binary(&mut self, bytes: &[u8]) -> Result<(), Closed> {
        std::future::poll_fn(|cx| self.poll_flush(cx)).await?;
        self.writing.push_binary(bytes);
        std::future::poll_fn(|cx| self.poll_flush(cx)).await
    }

    fn poll_read_more(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Closed>> {
        let read = pin!(self.io.read_buf(self.reading.room())).poll(cx);
        match read {
            Poll::Pending => {
                self.reading.rest();
                Poll::Pending
            }
            Poll::Ready(Ok(0)) => {
                Poll::Ready(Err(Closed::new(Closed::LOST, "the peer has gone without a close")))
            }
            Poll::Ready(Ok(_)) => {
                self.has_read_more = true;
                Poll::Ready(Ok(()))
            }
            Poll::Ready(Err(error)) => Poll::Ready(Err(error.into())),
        }
    }

    /// Reads until a message is there, or the input has ended.
    fn poll_message(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Closed>> {
        loop {
            match &self.input {
                Input::Open => {}
                Input::Broken(cause) | Input::Ended(cause) => {
                    return Poll::Ready(Err(cause.clone()));
                }
            }
            match self.reading.next() {
                Ok(Some(Event::Message)) => return Poll::Ready(Ok(())),
                Ok(Some(Event::Ping(payload))) => {
                    self.writing.owed_pong = Some(payload).filter(|_| !self.has_sent_close);
                }
                Ok(Some(Event::Pong)) => {}
                Ok(Some(Event::Close(cause))) => self.input = Input::Ended(cause),
                Err(cause) => self.input = Input::Broken(cause),
                Ok(None) => {
                    if let Err(cause) = ready!(self.poll_read_more(cx)) {
                        self.input = Input::Ended(cause);
                    }
                }
            }
        }
    }
}

impl Transport for WebSocket {
    fn poll_receive(&mut self, cx: &mut Context<'_>) -> Poll<Result<Received<'_>, Closed>> {
        ready!(self.poll_message(cx))?;
        Poll::Ready(self.reading.message())
    }

    fn send(&mut self, frame: Outgoing) {
        self.writing.push(frame);
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Closed>> {
        if matches!(self.input, Input::Ended(_)) {
            self.writing.forget_messages();
        }
        while let pending @ [_, ..] = self.writing.pending() {
            match ready!(Pin::new(&mut self.io).poll_write(cx, pending))? {
                0 => {
                    return Poll::Ready(Err(
                        std::io::Error::from(std::io::ErrorKind::WriteZero).into()
                    ));
                }
                bytes => self.writing.advance(bytes),
            }
            self.has_written_more = true;
        }
        Pin::new(&mut self.io).poll_flush(cx).map_err(Closed::from)
    }

    /// It reads on until the peer has closed too. A socket that is dropped with unread bytes is
    /// reset, and the peer may then never see the last frames.
    fn poll_close(&mut self, cx: &mut Context<'_>, cause: &Closed) -> Poll<()> {
        if !std::mem::replace(&mut self.has_sent_close, true) {
            self.writing.owed_close = Some(close_payload(cause));
        }
        let flushed = self.poll_flush(cx);
        while let Poll::Ready(Ok(())) = self.poll_message(cx) {}
        while let Input::Broken(_) = self.input {
            self.reading.discard();
            match self.poll_read_more(cx) {
                Poll::Ready(Ok(())) => {}
                Poll::Ready(Err(cause)) => self.input = Input::Ended(cause),
                Poll::Pending => break,
            }
        }
        if ready!(flushed).is_err() {
            return Poll::Ready(());
        }
        // This fails only if the peer has gone, which is the aim.
        let _gone = ready!(Pin::new(&mut self.io).poll_shutdown(cx));
        if matches!(self.input, Input::Ended(_)) { Poll::Ready(()) } else { Poll::Pending }
    }

    fn ping(&mut self) -> bool {
        self.writing.owes_ping = true;
        true
    }

    fn has_read_more(&mut self) -> bool {
        std::mem::take(&mut self.has_read_more)
    }

    fn has_written_more(&mut self) -> bool {
        std::mem::take(&mut self.has_written_more)
    }
}

impl std::fmt::Debug for WebSocket {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("WebSocket").finish_non_exhaustive()
    }
}
