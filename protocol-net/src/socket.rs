//! WebSockets over TCP, TLS or memory.

use std::io;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::http::Uri;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};

use crate::stream::{Io, Stream};
use crate::{Closed, ConnectError, Settings};

/// The library's default of 128 KiB would be most of an idle connection's memory.
const READ_BUFFER: usize = 4096;
pub(crate) const WRITE_BUFFER: usize = 32 << 10;

/// A close frame has room for so many bytes of reason.
const LONGEST_REASON: usize = 123;

/// A WebSocket after its handshake.
pub type Socket = WebSocketStream<Stream>;

pub(crate) fn config(settings: &Settings) -> Option<WebSocketConfig> {
    let most = Some(settings.incoming.max_bytes());
    Some(
        WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER)
            .write_buffer_size(WRITE_BUFFER)
            .max_message_size(most)
            .max_frame_size(most),
    )
}

pub(crate) async fn without_handshake(io: impl Io, role: Role, settings: &Settings) -> Socket {
    WebSocketStream::from_raw_socket(Stream::new(io), role, config(settings)).await
}

/// Says why, and reads on until the peer has gone: a socket that is dropped with unread bytes is
/// reset, and the peer may then never see the reason.
pub(crate) async fn close(socket: &mut Socket, cause: &Closed) {
    let reason = cause.reason[..cause.reason.floor_char_boundary(LONGEST_REASON)].into();
    // Each of these fails only if the peer has gone, which is the aim.
    let _ = socket.close(Some(CloseFrame { code: cause.code.into(), reason })).await;
    let _ = futures_util::SinkExt::flush(socket).await;
    let _ = socket.get_mut().shutdown().await;
    let _ = tokio::io::copy(socket.get_mut(), &mut tokio::io::sink()).await;
}

/// Reaches the server at one URL.
#[derive(Debug, Clone)]
pub struct Dialer {
    url: Uri,
    #[cfg(feature = "rustls")]
    tls: Option<std::sync::Arc<crate::rustls::ClientConfig>>,
}

impl Dialer {
    /// Checks that the URL can be used.
    pub fn new(url: &str) -> Result<Self, ConnectError> {
        let refuse =
            |why: &str| Err(ConnectError::Url(format!("{why}, as in ws://127.0.0.1:8080/ws")));
        // `Uri` takes a port that is no number, and then says that there is none.
        let has_address = |url: &Uri| {
            url.authority()
                .is_some_and(|it| it.port().is_some() || it.as_str().ends_with(it.host()))
        };
        match url.parse::<Uri>().ok().filter(has_address) {
            Some(url) if url.scheme_str() == Some("wss") && !cfg!(feature = "rustls") => {
                Err(ConnectError::Url("wss:// needs the feature `rustls`".into()))
            }
            Some(url) if matches!(url.scheme_str(), Some("ws" | "wss")) => Ok(Self {
                url,
                #[cfg(feature = "rustls")]
                tls: None,
            }),
            _ => refuse("it needs the scheme ws or wss, a host and perhaps a port"),
        }
    }

    #[cfg(feature = "rustls")]
    pub(crate) fn trusting(self, tls: Option<std::sync::Arc<crate::rustls::ClientConfig>>) -> Self {
        Self { tls, ..self }
    }

    /// Opens a WebSocket.
    pub async fn websocket(&self, settings: &Settings) -> Result<Socket, ConnectError> {
        within(settings.login_timeout, async {
            let handshake = tokio_tungstenite::client_async_with_config(
                &self.url,
                self.stream().await?,
                config(settings),
            );
            Ok(handshake.await.map_err(io::Error::other)?.0)
        })
        .await
    }

    /// Posts JSON to a path on the same host and port, or else gets it. Gives the status and the body.
    #[cfg(feature = "moltzap")]
    pub async fn http(
        &self,
        path: &str,
        json: Option<String>,
        timeout: Duration,
    ) -> Result<(u16, String), ConnectError> {
        use http_body_util::{BodyExt, Limited};
        const LARGEST_BODY: usize = 1 << 16;

        within(timeout, async {
            let io = hyper_util::rt::TokioIo::new(self.stream().await?);
            let (mut sender, connection) =
                hyper::client::conn::http1::handshake(io).await.map_err(io::Error::other)?;
            let host = self.url.authority().map_or("", |it| it.as_str());
            let request = json
                .as_ref()
                .map_or(hyper::Request::get(path), |_| hyper::Request::post(path))
                .header("host", host)
                .header("content-type", "application/json");
            let exchange = async move {
                let response = sender
                    .send_request(request.body(json.unwrap_or_default()).map_err(io::Error::other)?)
                    .await
                    .map_err(io::Error::other)?;
                let status = response.status().as_u16();
                let body = Limited::new(response.into_body(), LARGEST_BODY)
                    .collect()
                    .await
                    .map_err(io::Error::other)?;
                Ok((status, String::from_utf8(body.to_bytes().into()).map_err(io::Error::other)?))
            };
            futures_util::future::join(exchange, connection).await.0
        })
        .await
    }

    async fn stream(&self) -> io::Result<Stream> {
        let (host, is_secure) = (
            self.url.host().unwrap_or_default().trim_matches(['[', ']']),
            self.url.scheme_str() == Some("wss"),
        );
        let tcp = TcpStream::connect((
            host,
            self.url.port_u16().unwrap_or(if is_secure { 443 } else { 80 }),
        ))
        .await?;
        tcp.set_nodelay(true)?;
        #[cfg(feature = "rustls")]
        if is_secure {
            let config = self.tls.clone().map_or_else(mozilla_roots, Ok)?;
            let name = host.to_owned().try_into().map_err(io::Error::other)?;
            return Ok(Stream::new(
                tokio_rustls::TlsConnector::from(config).connect(name, tcp).await?,
            ));
        }
        Ok(Stream::new(tcp))
    }
}

#[cfg(feature = "rustls")]
fn mozilla_roots() -> io::Result<std::sync::Arc<crate::rustls::ClientConfig>> {
    use crate::rustls::{ClientConfig, RootCertStore, crypto::ring};
    #[allow(deprecated, reason = "ring is the lighter build; `ClientBuilder::tls` takes any other")]
    let builder = ClientConfig::builder_with_provider(ring::default_provider().into())
        .with_safe_default_protocol_versions();
    let roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
    Ok(builder
        .map_err(io::Error::other)?
        .with_root_certificates(roots)
        .with_no_client_auth()
        .into())
}

async fn within<T>(
    timeout: Duration,
    work: impl Future<Output = io::Result<T>>,
) -> Result<T, ConnectError> {
    Ok(tokio::time::timeout(timeout, Box::pin(work)).await.map_err(io::Error::from)??)
}
