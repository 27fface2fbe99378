//! Any stream of bytes as a transport.

use std::io;
use std::pin::{Pin, pin};
use std::process::Stdio;
use std::task::{Context, Poll, ready};

use bytes::{Buf, Bytes, BytesMut};
use moltzap_protocol::rpc::Limits;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::process::{Child, Command};

use super::framing::{Framing, Splitter};
use super::io::{Reader, Writer};
use super::outgoing::Outgoing;
use super::stdio;
use super::traits::{Received, Transport};
use crate::error::Closed;

/// How much room a read is given.
const READ_BYTES: usize = 8 << 10;

/// Frames over a stream of bytes: stdio, a child process, a socket, or any reader and writer.
pub struct ByteStream {
    reader: Reader,
    /// Dropping it is what tells the other end of a pipe that no more will come.
    writer: Option<Writer>,
    framing: Framing,
    splitter: Splitter,
    input: BytesMut,
    /// The frame that has been lent to the engine.
    received: Bytes,
    output: BytesMut,
    /// Whether a buffer has grown for a large frame, and should be let go when it is empty.
    has_grown: bool,
    has_input_ended: bool,
    /// Why no more frames will come, once that is known.
    end: Option<Closed>,
    has_written_more: bool,
    /// It is killed when this is dropped.
    child: Option<Child>,
}

impl ByteStream {
    /// Frames over `reader` and `writer`. A frame past `limits` ends the input.
    pub fn new(
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
        framing: Framing,
        limits: Limits,
    ) -> Self {
        Self {
            reader: Box::new(reader),
            writer: Some(Box::new(writer)),
            framing,
            splitter: Splitter::new(framing, limits.max_bytes()),
            input: BytesMut::new(),
            received: Bytes::new(),
            output: BytesMut::new(),
            has_grown: false,
            has_input_ended: false,
            end: None,
            has_written_more: false,
            child: None,
        }
    }

    /// Frames over this process's standard input and output. On Unix, whatever else the process prints
    /// goes to standard error from now on, so that nothing but frames reaches the peer.
    pub fn stdio(framing: Framing, limits: Limits) -> io::Result<Self> {
        stdio::take().map(|(reader, writer)| Self::new(reader, writer, framing, limits))
    }

    /// Starts `command`, and speaks over its standard input and output. A close ends its input and
    /// waits for it to exit. If it has not when the transport is dropped, it is killed.
    pub fn child(command: &mut Command, framing: Framing, limits: Limits) -> io::Result<Self> {
        let spawned =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn();
        let program = command.as_std().get_program().display();
        let mut child = spawned
            .map_err(|it| io::Error::new(it.kind(), format!("cannot start {program}: {it}")))?;
        let (reader, writer) =
            child.stdout.take().zip(child.stdin.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { child: Some(child), ..Self::new(reader, writer, framing, limits) })
    }

    fn poll_read_more(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.input.is_empty() && std::mem::take(&mut self.has_grown) {
            self.input = BytesMut::new();
        }
        self.input.reserve(READ_BYTES / 2);
        self.has_grown |= self.input.capacity() > 2 * READ_BYTES;
        self.has_input_ended = ready!(pin!(self.reader.read_buf(&mut self.input)).poll(cx))? == 0;
        Poll::Ready(Ok(()))
    }

    fn poll_frame(&mut self, cx: &mut Context<'_>) -> Poll<Result<Bytes, Closed>> {
        loop {
            if let Some(frame) = self.splitter.next(&mut self.input, self.has_input_ended)? {
                return Poll::Ready(Ok(frame));
            }
            if self.has_input_ended {
                return Poll::Ready(Err(self.end_of_input()));
            }
            ready!(self.poll_read_more(cx))?;
        }
    }

    fn end_of_input(&mut self) -> Closed {
        match self.child.as_mut().map(Child::try_wait) {
            None => Closed::new(Closed::NORMAL, "the input has ended"),
            Some(Ok(Some(status))) => {
                Closed::new(Closed::LOST, format!("the server has ended with {status}"))
            }
            Some(_) => Closed::new(Closed::LOST, "the server has closed its output"),
        }
    }
}

impl Transport for ByteStream {
    fn poll_receive(&mut self, cx: &mut Context<'_>) -> Poll<Result<Received<'_>, Closed>> {
        self.received = Bytes::new();
        self.end.clone().map_or(Ok(()), Err)?;
        self.received =
            ready!(self.poll_frame(cx)).inspect_err(|cause| self.end = Some(cause.clone()))?;
        let text = simdutf8::basic::from_utf8(&self.received);
        Poll::Ready(Ok(text.map_or(Received::Bytes(&self.received), Received::Text)))
    }

    fn send(&mut self, frame: Outgoing) {
        self.framing.encode(&frame, &mut self.output);
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Closed>> {
        let Some(writer) = &mut self.writer else { return Poll::Ready(Ok(())) };
        while !self.output.is_empty() {
            let is_large = self.output.capacity() > 2 * READ_BYTES;
            match ready!(Pin::new(&mut *writer).poll_write(cx, &self.output))? {
                0 => return Poll::Ready(Err(io::Error::from(io::ErrorKind::WriteZero).into())),
                all if is_large && all == self.output.len() => self.output = BytesMut::new(),
                bytes => self.output.advance(bytes),
            }
            self.has_written_more = true;
        }
        Pin::new(writer).poll_flush(cx).map_err(Closed::from)
    }

    fn poll_close(&mut self, cx: &mut Context<'_>, _: &Closed) -> Poll<()> {
        // The peer may be writing too, and a socket that is dropped with unread bytes is reset.
        while !self.has_input_ended
            && let Poll::Ready(read) = self.poll_read_more(cx)
        {
            self.input.clear();
            self.has_input_ended |= read.is_err();
        }
        // These fail only if the peer has gone, which is the aim.
        let _gone = ready!(self.poll_flush(cx));
        if let Some(writer) = &mut self.writer {
            let _gone = ready!(Pin::new(writer).poll_shutdown(cx));
        }
        self.writer = None;
        self.child.as_mut().map_or(Poll::Ready(()), |child| pin!(child.wait()).poll(cx).map(drop))
    }

    fn has_written_more(&mut self) -> bool {
        std::mem::take(&mut self.has_written_more)
    }

    fn writes_after_input_ends(&self) -> bool {
        true
    }
}

impl std::fmt::Debug for ByteStream {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ByteStream").field("framing", &self.framing).finish_non_exhaustive()
    }
}
