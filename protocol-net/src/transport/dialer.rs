//! Reaches the server at one URL, by WebSocket or by plain HTTP.

use std::io;
use std::time::Duration;

use http::header::{self, HeaderName};
use http::{Request, Response, StatusCode, Uri};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use moltzap_protocol::rpc::Side;
use tokio::net::TcpStream;
use tungstenite::handshake::{client::generate_key, derive_accept_key};

use super::io::{Io, tune};
use super::websocket::WebSocket;
use crate::error::ConnectError;
use crate::settings::Settings;

/// No more of an HTTP response's body is read.
const LARGEST_BODY: usize = 64 << 10;

/// Reaches the server at one `ws://` or `wss://` URL. A [`Client`](crate::Client) does this for you;
/// it is for tools that write frames of their own.
#[derive(Debug, Clone)]
pub struct Dialer {
    url: Uri,
    #[cfg(feature = "rustls")]
    tls: Option<std::sync::Arc<tokio_rustls::rustls::ClientConfig>>,
}

impl Dialer {
    /// Checks that the URL can be used.
    pub fn new(url: &str) -> Result<Self, ConnectError> {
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
            _ => Err(ConnectError::Url("it needs the scheme ws or wss, a host and perhaps a port, as in ws://127.0.0.1:8080/ws".into())),
        }
    }

    #[cfg(feature = "rustls")]
    pub(crate) fn trusting(
        self,
        tls: Option<std::sync::Arc<tokio_rustls::rustls::ClientConfig>>,
    ) -> Self {
        Self { tls, ..self }
    }

    /// Opens a WebSocket, within [`Settings::login_timeout`].
    pub async fn websocket(&self, settings: &Settings) -> Result<WebSocket, ConnectError> {
        let key = generate_key();
        let query = self.url.query().map(|query| format!("?{query}")).unwrap_or_default();
        let request = Request::get(format!("{}{query}", self.url.path()))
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

    /// Posts JSON to a path on the same host and port, or else gets it. Gives the status and the body.
    pub async fn http(
        &self,
        path: &str,
        json: Option<String>,
        timeout: Duration,
    ) -> Result<(u16, String), ConnectError> {
        let request = if json.is_some() { Request::post(path) } else { Request::get(path) };
        let request = request.header(header::CONTENT_TYPE, "application/json");
        self.exchange(request, json.unwrap_or_default(), timeout, read_body).await
    }

    /// Sends one request on a new connection, and has `read` deal with the response.
    async fn exchange<T>(
        &self,
        request: http::request::Builder,
        body: String,
        timeout: Duration,
        read: impl AsyncFnOnce(Response<Incoming>) -> Result<T, ConnectError>,
    ) -> Result<T, ConnectError> {
        let host = self.url.host().unwrap_or_default();
        let authority =
            self.url.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"));
        let request =
            request.header(header::HOST, authority).body(body).map_err(io::Error::other)?;
        let is_secure = self.url.scheme_str() == Some("wss");
        let port = self.url.port_u16().unwrap_or(if is_secure { 443 } else { 80 });
        let connect = async {
            let host = host.trim_matches(['[', ']']);
            let tcp = TcpStream::connect((host, port)).await?;
            tune(&tcp);
            #[cfg(feature = "rustls")]
            if is_secure {
                let config = self.tls.clone().map_or_else(mozilla_roots, Ok)?;
                let name = host.to_owned().try_into().map_err(io::Error::other)?;
                let tls = tokio_rustls::TlsConnector::from(config).connect(name, tcp).await?;
                return exchange_over(tls, request, read).await;
            }
            exchange_over(tcp, request, read).await
        };
        tokio::time::timeout(timeout, Box::pin(connect)).await.map_err(io::Error::from)?
    }
}

async fn exchange_over<T>(
    io: impl Io,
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

async fn read_body(response: Response<Incoming>) -> Result<(u16, String), ConnectError> {
    let status = response.status().as_u16();
    let body = Limited::new(response.into_body(), LARGEST_BODY)
        .collect()
        .await
        .map_err(io::Error::other)?;
    Ok((status, String::from_utf8(body.to_bytes().into()).map_err(io::Error::other)?))
}

#[cfg(feature = "rustls")]
fn mozilla_roots() -> io::Result<std::sync::Arc<tokio_rustls::rustls::ClientConfig>> {
    use tokio_rustls::rustls::{ClientConfig, RootCertStore, crypto::ring};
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
