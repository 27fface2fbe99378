//! Serving over stdio and over plain sockets.

use std::io;
use std::pin::pin;
use std::time::Duration;

use moltzap_protocol::rpc::Contract;
use tokio::net::TcpListener;

use super::handle::Server;
use super::host::Host;
use super::peer::Remote;
use crate::error::Closed;
use crate::transport::{ByteStream, Framing, tune};

/// How long to pause when the system has no socket to give.
pub(super) const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

impl<P: Contract, H: Host<P>> Server<P, H> {
    /// Serves one client over standard input and output, as [`ByteStream::stdio`] has them.
    ///
    /// It returns once the input has ended and all that it had has been answered, or once the server
    /// has closed the connection. It is an error if the client broke the framing, or stopped reading.
    pub async fn serve_stdio(&self, framing: Framing) -> io::Result<()> {
        let transport = ByteStream::stdio(framing, self.settings.incoming)?;
        match self.spawn(Box::new(transport), Remote::default()).await {
            Ok(Closed { code: Closed::NORMAL | Closed::GOING_AWAY, .. }) => Ok(()),
            Ok(cause) => Err(io::Error::other(cause)),
            // A shutdown has stopped the handlers that were late.
            Err(task) if task.is_cancelled() => Ok(()),
            Err(task) => Err(task.into()),
        }
    }

    /// Accepts TCP connections that speak no HTTP, until [`Self::shutdown`].
    pub async fn listen_tcp(self, listener: TcpListener, framing: Framing) {
        self.accept_streams(|| async {
            let (socket, address) = listener.accept().await?;
            tune(&socket);
            let (reader, writer) = socket.into_split();
            Ok((ByteStream::new(reader, writer, framing, self.settings.incoming), Some(address)))
        })
        .await;
    }

    /// Accepts connections on a Unix socket, until [`Self::shutdown`].
    #[cfg(unix)]
    pub async fn listen_unix(self, listener: tokio::net::UnixListener, framing: Framing) {
        self.accept_streams(|| async {
            let (reader, writer) = listener.accept().await?.0.into_split();
            Ok((ByteStream::new(reader, writer, framing, self.settings.incoming), None))
        })
        .await;
    }

    async fn accept_streams<F>(&self, accept: impl Fn() -> F)
    where
        F: Future<Output = io::Result<(ByteStream, Option<std::net::SocketAddr>)>>,
    {
        let mut shutdown = pin!(self.registry.shutdown_has_begun());
        loop {
            let accepted = tokio::select! {
                () = &mut shutdown => return,
                accepted = accept() => accepted,
            };
            match accepted {
                Ok((stream, address)) => {
                    drop(self.spawn(Box::new(stream), Remote { address, http: None }));
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(ACCEPT_PAUSE).await;
                }
            }
        }
    }
}
