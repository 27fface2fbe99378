//! Starting and stopping the reference server.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use moltzap_protocol::catalog::Protocol;
use moltzap_protocol::model::Config;
use moltzap_protocol_net::{Origins, Server, Settings};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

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
#[derive(Debug)]
pub struct ReferenceServer {
    url: String,
    server: Server<Protocol, Hub>,
    tasks: JoinSet<()>,
}

impl ReferenceServer {
    /// Starts one with the default options.
    pub async fn start() -> io::Result<Self> {
        Self::start_with(Options::default()).await
    }

    /// Starts one. It is ready when this returns.
    pub async fn start_with(options: Options) -> io::Result<Self> {
        let listener = TcpListener::bind(options.listen).await;
        let listener =
            listener.map_err(explained(format!("cannot listen on {}", options.listen)))?;
        let address = listener.local_addr()?;
        // Only now, so that a server that cannot start leaves an earlier capture alone.
        let recorder = options.capture.as_deref().map(capture::Recorder::create).transpose()?;
        let hub = Hub::new(options.config, recorder, options.settings.max_handlers);
        let server = Server::with_dispatch(hub.clone(), Hub::call)
            .with_settings(options.settings)
            .with_origins(options.origins.clone());
        let router = routes::router(server.clone(), address, options.origins);

        let mut tasks = JoinSet::new();
        tasks.spawn(hub.keep_time());
        tasks.spawn(server.clone().listen_with(listener, router));
        Ok(Self { url: format!("ws://{address}/ws"), server, tasks })
    }

    /// Its WebSocket's URL. The HTTP routes are on the same host and port.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Closes every connection. It fails if the capture could not be written.
    pub async fn stop(mut self) -> io::Result<()> {
        self.server.shutdown().await;
        self.tasks.shutdown().await;
        match self.server.host().recorder() {
            Some(recorder) => recorder.finish().await,
            None => Ok(()),
        }
    }
}

impl Drop for ReferenceServer {
    fn drop(&mut self) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            let server = self.server.clone();
            runtime.spawn(async move { server.shutdown().await });
        }
    }
}
