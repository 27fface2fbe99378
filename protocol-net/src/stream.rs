//! The bytes beneath a WebSocket.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

pub(crate) trait Io: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Io for T {}

/// A stream that notes its peer's signs of life. In the middle of a long message there can be no
/// pong, in either direction, so the bytes must count.
pub struct Stream {
    io: Box<dyn Io>,
    has_stirred: bool,
    is_full: bool,
}

impl Stream {
    pub(crate) fn new(io: impl Io) -> Self {
        Self { io: Box::new(io), has_stirred: false, is_full: false }
    }

    /// Whether the peer has sent something, or made room, since this was last asked.
    pub(crate) fn has_stirred(&mut self) -> bool {
        std::mem::take(&mut self.has_stirred)
    }
}

impl AsyncRead for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let read = Pin::new(&mut self.io).poll_read(cx, buffer);
        self.has_stirred |= read.is_ready();
        read
    }
}

impl AsyncWrite for Stream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.io).poll_write(cx, bytes);
        self.has_stirred |= self.is_full && written.is_ready();
        self.is_full = written.is_pending();
        written
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}
