//! Starting and stopping the reference server.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use futures_util::future::{BoxFuture, FutureExt};
use moltzap_protocol::catalog::Protocol;
use moltzap_protocol::model::Config;
use moltzap_protocol_net::{Origins, Server, Settings};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::front::{Extension, Front};
use super::hub::Hub;
use super::shared::explained;
use super::{capture, routes};

/// How a [`ReferenceServer`] is set up. Start from the default, and set the fields.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// Where it listens: by default on loopback, at a free port.
    pub listen: SocketAddr,
    /// The model's settings.
    pub config: Config,
    /// The limits of its connections.
    pub settings: Settings,
    /// The sites whose pages may use it, besides those on loopback.
    pub origins: Origins,
    /// The file in which it records each frame, with secrets masked, in the form that `check` reads.
    pub capture: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        let mut settings = Settings::default();
        // Only a call that waits for a verdict can be running, and that may take minutes.
        settings.grace = Duration::from_secs(1);
        // One task master is asked about the calls of many connections.
        settings.max_calls = 1 << 16;
        Self {
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            config: Config::default(),
            settings,
            origins: Origins::default(),
            capture: None,
        }
    }
}

/// A running server. Dropping it stops it too, but only [`Self::stop`] waits.
pub struct ReferenceServer {
    url: String,
    hub: Hub,
    /// The server's type names its extension, and this type does not.
    shut_down: Box<dyn Fn() -> BoxFuture<'static, ()> + Send + Sync>,
    tasks: JoinSet<()>,
}

impl ReferenceServer {
    /// Starts one with the default options.
    pub async fn start() -> io::Result<Self> {
        Self::start_with(Options::default()).await
    }

    /// Starts one. It is ready when this returns.
    pub async fn start_with(options: Options) -> io::Result<Self> {
        Self::start_extended::<Protocol, ()>(options, ()).await
    }

    /// Starts one for the extension `P`, whose own calls go to `handlers` once their connection has
    /// logged in. Their handler traits take a [`Session`](super::Session) as the connection.
    pub async fn start_extended<P: Extension<H>, H: Send + Sync + 'static>(
        mut options: Options,
        handlers: H,
    ) -> io::Result<Self> {
        options.config.protocol_version = P::VERSION;
        let listener = TcpListener::bind(options.listen).await;
        let listener =
            listener.map_err(explained(format!("cannot listen on {}", options.listen)))?;
        let address = listener.local_addr()?;
        // Only now, so that a server that cannot start leaves an earlier capture alone.
        let recorder = options.capture.as_deref().map(capture::Recorder::create).transpose()?;
        let hub = Hub::new(options.config, recorder, options.settings.max_handlers);
        let server = Server::with_router(
            Front::<P, H> { hub: hub.clone(), handlers, peers: Default::default() },
            Front::route,
        )
        .with_settings(options.settings)
        .with_origins(options.origins.clone());
        let router = routes::router(server.route(), hub.clone(), address, options.origins);

        let mut tasks = JoinSet::new();
        tasks.spawn(hub.clone().keep_time());
        tasks.spawn(server.clone().listen_with(listener, router));
        let shut_down = Box::new(move || {
            let server = server.clone();
            async move { server.shutdown().await }.boxed()
        });
        Ok(Self { url: format!("ws://{address}/ws"), hub, shut_down, tasks })
    }

    /// Its WebSocket's URL. The HTTP routes are on the same host and port.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Closes every connection. It fails if the capture could not be written.
    pub async fn stop(mut self) -> io::Result<()> {
        (self.shut_down)().await;
        self.tasks.shutdown().await;
        match self.hub.recorder() {
            Some(recorder) => recorder.finish().await,
            None => Ok(()),
        }
    }
}

impl Drop for ReferenceServer {
    fn drop(&mut self) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn((self.shut_down)());
        }
    }
}

impl std::fmt::Debug for ReferenceServer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ReferenceServer").field(&self.url).finish()
    }
}
