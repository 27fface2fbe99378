//! The bytes beneath a transport.

use std::pin::Pin;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_io_timeout::TimeoutWriter;

pub(crate) trait Io: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Io for T {}

pub(super) type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub(super) type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// hyper and tokio-io-timeout add a timeout to the time, which must not overflow.
pub(crate) const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 86_400);

/// A socket that gives up on a peer which does not read.
pub(crate) type Impatient<Socket> = Pin<Box<TimeoutWriter<Socket>>>;

/// A write to this fails when the peer has taken no byte for `timeout`.
pub(crate) fn with_write_timeout<Socket: AsyncWrite>(
    socket: Socket,
    timeout: Duration,
) -> Impatient<Socket> {
    let mut socket = TimeoutWriter::new(socket);
    socket.set_timeout(Some(timeout.min(LONGEST_TIMEOUT)));
    Box::pin(socket)
}

/// Sets a socket up for small frames and for slow readers. A socket that refuses only works less well.
pub(crate) fn tune(tcp: &TcpStream) {
    let _only_slower = tcp.set_nodelay(true);
    // Linux would hold megabytes of unsent data, and report room only when much of that has gone. A
    // slow reader would then look like one that has stopped.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    let _only_coarser = socket2::SockRef::from(tcp).set_tcp_notsent_lowat(256 << 10);
}
