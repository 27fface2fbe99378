//! Reaches one host by TCP or TLS, and makes single HTTP requests of it, such as a WebSocket's handshake.

use std::io;
use std::time::Duration;

use http::header::{self, HeaderMap, HeaderName};
use http::{Request, Response, StatusCode};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use moltzap_protocol::rpc::Side;
use tokio::net::TcpStream;
use tungstenite::handshake::{client::generate_key, derive_accept_key};

use super::address::Site;
use super::io::{Io, tune};
use super::websocket::WebSocket;
use crate::error::ConnectError;
use crate::settings::Settings;

/// No more of a response that is not JSON-RPC is read.
const LARGEST_BODY: usize = 64 << 10;

#[derive(Clone)]
pub(super) struct Web {
    pub(super) site: Site,
    /// What goes with every request.
    pub(super) headers: HeaderMap,
    #[cfg(feature = "rustls")]
    pub(super) tls: Option<std::sync::Arc<tokio_rustls::rustls::ClientConfig>>,
}

impl Web {
    pub(super) async fn connect(&self) -> io::Result<Box<dyn Io>> {
        let tcp = TcpStream::connect(self.site.socket()).await?;
        tune(&tcp);
        #[cfg(feature = "rustls")]
        if self.site.is_secure {
            let config = self.tls.clone().map_or_else(super::tls::default_config, Ok)?;
            let name = self.site.socket().0.to_owned().try_into().map_err(io::Error::other)?;
            return Ok(Box::new(
                tokio_rustls::TlsConnector::from(config).connect(name, tcp).await?,
            ));
        }
        Ok(Box::new(tcp))
    }

    /// Adds our headers to `request`, in place of any that it has under their names.
    pub(super) fn complete<B>(&self, request: &mut Request<B>) {
        let headers = request.headers_mut();
        headers
            .extend(self.site.authority.as_str().try_into().map(|host| (header::HOST, host)).ok());
        headers.extend(self.site.credentials.clone().map(|it| (header::AUTHORIZATION, it)));
        headers.extend(self.headers.clone());
    }

    pub(super) async fn websocket(&self, settings: &Settings) -> Result<WebSocket, ConnectError> {
        let key = generate_key();
        let request = Request::get(self.site.path.as_str())
            .header(header::CONNECTION, "Upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, "13")
            .header(header::SEC_WEBSOCKET_KEY, &key);
        let upgrade = async |response: Response<Incoming>| {
            if response.status() != StatusCode::SWITCHING_PROTOCOLS {
                let (status, body) = read_body(response).await?;
                return Err(ConnectError::Refused { status, body });
            }
            let value =
                |name: HeaderName| response.headers().get(name).map(|value| value.as_bytes());
            if value(header::SEC_WEBSOCKET_ACCEPT)
                != Some(derive_accept_key(key.as_bytes()).as_bytes())
            {
                return Err(io::Error::other("its answer is no WebSocket handshake").into());
            }
            let upgraded = hyper::upgrade::on(response).await.map_err(io::Error::other)?;
            Ok(WebSocket::upgraded(upgraded, Side::Client, settings.incoming))
        };
        self.exchange(request, String::new(), settings.login_timeout, upgrade).await
    }

    /// Sends one request on a new connection, and has `read` deal with the response.
    pub(super) async fn exchange<T>(
        &self,
        request: http::request::Builder,
        body: String,
        timeout: Duration,
        read: impl AsyncFnOnce(Response<Incoming>) -> Result<T, ConnectError>,
    ) -> Result<T, ConnectError> {
        let mut request = request.body(body).map_err(io::Error::other)?;
        self.complete(&mut request);
        let exchange = async { exchange_over(self.connect().await?, request, read).await };
        tokio::time::timeout(timeout, Box::pin(exchange)).await.map_err(io::Error::from)?
    }
}

async fn exchange_over<T>(
    io: Box<dyn Io>,
    request: Request<String>,
    read: impl AsyncFnOnce(Response<Incoming>) -> Result<T, ConnectError>,
) -> Result<T, ConnectError> {
    let mut options = hyper::client::conn::http1::Builder::new();
    // Some small servers look for a header only in its usual spelling.
    let handshake = options.title_case_headers(true).handshake(TokioIo::new(io));
    let (mut sender, connection) = handshake.await.map_err(io::Error::other)?;
    let exchange =
        async move { read(sender.send_request(request).await.map_err(io::Error::other)?).await };
    // The connection's own error reaches the exchange too.
    let drive = async {
        let _reported = connection.with_upgrades().await;
        std::future::pending().await
    };
    tokio::select! {
        output = exchange => output,
        never = drive => never,
    }
}

/// The status, and the start of the body. An error page may have any size and any encoding.
pub(super) async fn read_body(response: Response<Incoming>) -> Result<(u16, String), ConnectError> {
    let (status, mut body, mut start) =
        (response.status().as_u16(), response.into_body(), Vec::new());
    while start.len() < LARGEST_BODY
        && let Some(piece) = body.frame().await
    {
        start.extend(piece.map_err(io::Error::other)?.into_data().unwrap_or_default());
    }
    start.truncate(LARGEST_BODY);
    Ok((status, String::from_utf8_lossy(&start).into_owned()))
}
