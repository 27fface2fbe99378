//! How a client connects.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use moltzap_protocol::rpc::{Caller, Protocol, RpcError, Serve};
use moltzap_protocol::wire::RawJson;
use tokio_tungstenite::tungstenite::protocol::Role;

use super::session::{self, Backoff};
use super::{Client, Connected};
use crate::socket::{self, Dialer};
use crate::{ConnectError, Host, LoginError, Server, Settings};

/// How many bytes an in-memory connection holds in each direction.
const PIPE_BYTES: usize = 1 << 16;

pub(super) type Callbacks<K> = <<K as Caller>::Protocol as Protocol>::ServerCall;
pub(super) type Handler<K> = Arc<
    dyn Fn(Callbacks<K>, Client<K>) -> BoxFuture<'static, Result<RawJson, RpcError>> + Send + Sync,
>;
type Login<K> = Box<dyn Fn(Client<K>) -> BoxFuture<'static, Result<(), LoginError>> + Send + Sync>;

/// The options of a [`Client`].
pub struct ClientBuilder<K: Caller> {
    pub(super) settings: Settings,
    pub(super) handler: Option<Handler<K>>,
    pub(crate) logins: Vec<Login<K>>,
    pub(super) backoff: Option<Backoff>,
    #[cfg(feature = "rustls")]
    tls: Option<Arc<crate::rustls::ClientConfig>>,
}

impl<K: Caller> Default for ClientBuilder<K> {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            handler: None,
            logins: Vec::new(),
            backoff: None,
            #[cfg(feature = "rustls")]
            tls: None,
        }
    }
}

impl<K: Caller> ClientBuilder<K> {
    /// Sets the limits.
    #[must_use]
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Answers the server's calls with the handler traits that `handler` implements. Without one
    /// they get "method not found".
    #[must_use]
    pub fn handler<H: Send + Sync + 'static>(self, handler: H) -> Self
    where
        Callbacks<K>: Serve<H, Client<K>>,
    {
        let handler = Arc::new(handler);
        let serve = move |call: Callbacks<K>, client| {
            let handler = Arc::clone(&handler);
            async move { call.serve(&*handler, &client).await }.boxed()
        };
        Self { handler: Some(Arc::new(serve)), ..self }
    }

    /// Adds a step that runs on each new connection before any other call, such as a login or a
    /// subscription. The steps run in the order in which they were added.
    ///
    /// ```
    /// # #[cfg(feature = "moltzap")] {
    /// use moltzap_protocol::catalog::AgentClient;
    /// use moltzap_protocol::layers::network::{Login, NetworkConnect};
    ///
    /// moltzap_protocol_net::Client::<AgentClient>::builder().on_connect(|client| async move {
    ///     let token = std::fs::read_to_string("token")?.parse()?;
    ///     client.call::<NetworkConnect>(&Login::session_token(token, "2026".into(), "2027".into())).await?;
    ///     Ok(())
    /// });
    /// # }
    /// ```
    #[must_use]
    pub fn on_connect<F>(mut self, step: impl Fn(Client<K>) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), LoginError>> + Send + 'static,
    {
        self.logins.push(Box::new(move |client| step(client).boxed()));
        self
    }

    /// Connects again whenever the connection is lost, until a [`LoginError`] says to give up. The
    /// first connection is not retried.
    #[must_use]
    pub fn reconnect(self, backoff: Backoff) -> Self {
        Self { backoff: Some(backoff), ..self }
    }

    /// Trusts what `config` says, in place of Mozilla's root certificates.
    #[cfg(feature = "rustls")]
    #[must_use]
    pub fn tls(self, config: Arc<crate::rustls::ClientConfig>) -> Self {
        Self { tls: Some(config), ..self }
    }

    /// Connects to a `ws://` or `wss://` URL. This first attempt is made only once.
    pub async fn connect(self, url: &str) -> Result<Connected<K>, ConnectError> {
        let (dialer, settings) = (Dialer::new(url)?, self.settings);
        #[cfg(feature = "rustls")]
        let dialer = dialer.trusting(self.tls.clone());
        let dialer = Arc::new(dialer);
        session::start(
            self,
            Box::new(move || {
                let dialer = Arc::clone(&dialer);
                async move { dialer.websocket(&settings).await }.boxed()
            }),
        )
        .await
    }

    /// Connects to a server in this process, with no socket. All else is as over a network.
    pub async fn connect_in_memory<P: Protocol, H: Host<P>>(
        self,
        server: &Server<P, H>,
    ) -> Result<Connected<K>, ConnectError> {
        let (server, settings) = (server.clone(), self.settings);
        session::start(
            self,
            Box::new(move || {
                let (server, (near, far)) = (server.clone(), tokio::io::duplex(PIPE_BYTES));
                let connect = async move {
                    server.adopt(
                        socket::without_handshake(far, Role::Server, &server.settings).await,
                    );
                    Ok(socket::without_handshake(near, Role::Client, &settings).await)
                };
                connect.boxed()
            }),
        )
        .await
    }
}

impl<K: Caller> std::fmt::Debug for ClientBuilder<K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ClientBuilder")
            .field("settings", &self.settings)
            .field("backoff", &self.backoff)
            .finish_non_exhaustive()
    }
}
