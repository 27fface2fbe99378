//! The bytes beneath a transport.

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

pub(crate) trait Io: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Io for T {}

pub(super) type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub(super) type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// A socket of our HTTP server, which gives up on a peer that does not read its response.
pub(crate) type AcceptedSocket = std::pin::Pin<Box<tokio_io_timeout::TimeoutWriter<TcpStream>>>;

/// Sets a socket up for small frames and for slow readers. A socket that refuses only works less well.
pub(crate) fn tune(tcp: &TcpStream) {
    let _only_slower = tcp.set_nodelay(true);
    // Linux would hold megabytes of unsent data, and report room only when much of that has gone. A
    // slow reader would then look like one that has stopped.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    let _only_coarser = socket2::SockRef::from(tcp).set_tcp_notsent_lowat(256 << 10);
}
