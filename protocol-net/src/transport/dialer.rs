//! Opens a transport to a server, of whichever kind its URL names.

use std::sync::{Arc, Mutex};

use http::header::{HeaderMap, HeaderName, HeaderValue};
use tokio::process::Command;

use super::address::{Address, Site};
use super::framing::Framing;
use super::raw::RawClient;
use super::stream::ByteStream;
use super::traits::Transport;
use super::web::Web;
use super::websocket::WebSocket;
use crate::error::ConnectError;
use crate::lock::lock;
use crate::settings::Settings;

/// Reaches one server. A [`Client`](crate::Client) makes one from a URL by itself, and tools that
/// write frames of their own use it directly. `Debug` shows no URL and no header, which may be secrets.
#[derive(Clone)]
pub struct Dialer {
    target: Arc<Target>,
    options: Dialing,
}

enum Target {
    Url(Address),
    Child(Mutex<Command>),
}

/// The options that are known before the target is.
#[derive(Clone, Default)]
pub(crate) struct Dialing {
    headers: HeaderMap,
    /// The name of a header that cannot be sent. That is reported when a connection is opened.
    bad_header: Option<String>,
    pub(crate) framing: Framing,
    #[cfg(feature = "rustls")]
    pub(crate) tls: Option<Arc<tokio_rustls::rustls::ClientConfig>>,
}

impl Dialing {
    pub(crate) fn add_header(&mut self, name: &str, value: &str) {
        match (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            (Ok(name), Ok(mut value)) => {
                value.set_sensitive(true);
                self.headers.append(name, value);
            }
            // A name with a colon or a space may have its value in it.
            _ => self.bad_header = name.split([':', ' ']).next().map(str::to_owned),
        }
    }
}

impl Dialer {
    /// A dialer of `http://`, `https://`, `ws://`, `wss://`, `tcp://HOST:PORT` or `unix:PATH`.
    pub fn new(url: &str) -> Result<Self, ConnectError> {
        Ok(Self { target: Target::Url(Address::parse(url)?).into(), options: Dialing::default() })
    }

    /// A dialer that starts `command` for each connection, as [`ByteStream::child`] does.
    pub fn child(command: impl Into<Command>) -> Self {
        Self {
            target: Target::Child(Mutex::new(command.into())).into(),
            options: Dialing::default(),
        }
    }

    /// Adds a header to each HTTP request and each WebSocket handshake.
    #[must_use]
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.options.add_header(name, value);
        self
    }

    /// Sets how a child process or a plain socket tells frames apart. By default that is by lines.
    #[must_use]
    pub fn framing(mut self, framing: Framing) -> Self {
        self.options.framing = framing;
        self
    }

    pub(crate) fn with_options(self, options: Dialing) -> Self {
        Self { options, ..self }
    }

    /// Opens a connection, within [`Settings::login_timeout`]. Over HTTP nothing is sent until the first frame.
    pub async fn open(&self, settings: &Settings) -> Result<Box<dyn Transport>, ConnectError> {
        let (framing, limits) = (self.options.framing, settings.incoming);
        let open = async {
            Ok::<Box<dyn Transport>, _>(match &*self.target {
                Target::Child(command) => {
                    Box::new(ByteStream::child(&mut lock(command), framing, limits)?)
                }
                Target::Url(Address::WebSocket(site)) => {
                    Box::new(self.web(site)?.websocket(settings).await?)
                }
                Target::Url(Address::Tcp(site)) => {
                    let (reader, writer) = tokio::io::split(self.web(site)?.connect().await?);
                    Box::new(ByteStream::new(reader, writer, framing, limits))
                }
                #[cfg(unix)]
                Target::Url(Address::Unix(path)) => {
                    let (reader, writer) =
                        tokio::net::UnixStream::connect(path).await?.into_split();
                    Box::new(ByteStream::new(reader, writer, framing, limits))
                }
                #[cfg(feature = "http-client")]
                Target::Url(Address::Http(site)) => {
                    Box::new(super::http_client::Posts::new(self.web(site)?, settings))
                }
                #[cfg(not(all(unix, feature = "http-client")))]
                Target::Url(_) => {
                    return Err(ConnectError::Url("this build has no such transport".into()));
                }
            })
        };
        tokio::time::timeout(settings.login_timeout, open).await.map_err(std::io::Error::from)?
    }

    /// Opens a connection for frames that are written by hand. It fails if the server cannot be reached, also over HTTP.
    pub async fn raw(&self, settings: &Settings) -> Result<RawClient, ConnectError> {
        if let Target::Url(Address::Http(site)) = &*self.target {
            let web = self.web(site)?;
            tokio::time::timeout(settings.login_timeout, web.connect())
                .await
                .map_err(std::io::Error::from)??;
        }
        self.open(settings).await.map(RawClient::new)
    }

    /// Opens a WebSocket at a URL of the web, whatever its scheme.
    pub async fn websocket(&self, settings: &Settings) -> Result<WebSocket, ConnectError> {
        self.on_the_web()?.websocket(settings).await
    }

    /// Posts JSON to a path on the same host and port, or else gets it. Gives the status and the body.
    #[cfg(feature = "http-client")]
    pub async fn http(
        &self,
        path: &str,
        json: Option<String>,
        timeout: std::time::Duration,
    ) -> Result<(u16, String), ConnectError> {
        let request =
            if json.is_some() { http::Request::post(path) } else { http::Request::get(path) };
        let request = request.header(http::header::CONTENT_TYPE, "application/json");
        let request = request.body(json.unwrap_or_default()).map_err(std::io::Error::other)?;
        let web = self.on_the_web()?;
        let exchange = Box::pin(super::http_client::single::request(&web, request));
        tokio::time::timeout(timeout, exchange).await.map_err(std::io::Error::from)?
    }

    fn on_the_web(&self) -> Result<Web, ConnectError> {
        match &*self.target {
            Target::Url(Address::WebSocket(site) | Address::Http(site)) => self.web(site),
            _ => Err(ConnectError::Url("it needs the scheme ws, wss, http or https".into())),
        }
    }

    fn web(&self, site: &Site) -> Result<Web, ConnectError> {
        self.options.bad_header.clone().map_or(Ok(()), |name| Err(ConnectError::Header(name)))?;
        Ok(Web {
            site: site.clone(),
            headers: self.options.headers.clone(),
            #[cfg(feature = "rustls")]
            tls: self.options.tls.clone(),
        })
    }
}

impl std::fmt::Debug for Dialer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dialer").finish_non_exhaustive()
    }
}
