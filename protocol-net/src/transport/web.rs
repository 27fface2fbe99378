//! Reaches one host by TCP or TLS.

use std::io;

use http::header::{self, HeaderMap};
use moltzap_protocol::rpc::Side;
use tokio::net::TcpStream;

use super::address::Site;
use super::io::{Io, tune};
use super::websocket::{WebSocket, handshake};
use crate::error::ConnectError;
use crate::settings::Settings;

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
            let mut config = self.tls.clone().map_or_else(super::tls::default_config, Ok)?;
            // A configuration that is shared with another client may offer HTTP/2, which we do not speak.
            if !config.alpn_protocols.is_empty() {
                std::sync::Arc::make_mut(&mut config).alpn_protocols = vec![b"http/1.1".to_vec()];
            }
            let name = self.site.socket().0.to_owned().try_into().map_err(io::Error::other)?;
            return Ok(Box::new(
                tokio_rustls::TlsConnector::from(config).connect(name, tcp).await?,
            ));
        }
        Ok(Box::new(tcp))
    }

    /// The headers of every request. The user's own replace those that follow from the URL.
    pub(super) fn headers(&self) -> HeaderMap {
        let mut headers = HeaderMap::new();
        headers
            .extend(self.site.authority.as_str().try_into().map(|host| (header::HOST, host)).ok());
        headers.extend(self.site.credentials.clone().map(|it| (header::AUTHORIZATION, it)));
        headers.extend(self.headers.clone());
        headers
    }

    pub(super) async fn websocket(&self, settings: &Settings) -> Result<WebSocket, ConnectError> {
        let open = async {
            let mut io = self.connect().await?;
            let early = handshake(&mut io, self.site.path.as_str(), self.headers()).await?;
            Ok(WebSocket::with_early_bytes(io, &early, Side::Client, settings.incoming))
        };
        tokio::time::timeout(settings.login_timeout, Box::pin(open))
            .await
            .map_err(io::Error::from)?
    }
}
