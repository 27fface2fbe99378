//! `serve`: runs the reference server.

use std::net::ToSocketAddrs;
use std::path::PathBuf;

use moltzap_protocol::layers::identity::UserId;
use moltzap_protocol_testkit::server::{Extension, Options, ReferenceServer};
use tracing_subscriber::filter::LevelFilter;

use super::secret::REGISTRATION_SECRET;
use crate::outcome::{Outcome, Stop, Verdict, print};
use crate::runtime::{block_on, interrupted};

/// Run the reference server, for development and tests
///
/// It is the reference model behind real sockets. It keeps everything in memory, has no TLS and no
/// rate limits, and is not for production. It stops on SIGINT or SIGTERM.
#[derive(clap::Args)]
#[command(after_help = "serve --listen 127.0.0.1:0 --capture capture.jsonl")]
pub struct Arguments {
    /// The address of the WebSocket and the HTTP routes; port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    #[arg(long, value_name = "SECRET")]
    #[arg(help = REGISTRATION_SECRET.help("What each registration and claim must give as its inviteCode"))]
    registration_secret: Option<String>,
    /// Let this site's pages connect, as those on loopback always may; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// The user who owns every new agent
    #[arg(long, value_name = "UUID")]
    development_user: Option<UserId>,
    /// Record every frame here, with secrets masked, for `check`. The file is replaced.
    #[arg(long, value_name = "FILE")]
    capture: Option<PathBuf>,
}

impl Arguments {
    pub fn run<P: Extension<H>, H: Send + Sync + 'static>(self, handlers: H) -> Outcome {
        let cannot_listen = |cause: &dyn std::fmt::Display| {
            Stop::because(format!("cannot listen on {}: {cause}", self.listen))
        };
        let mut options = Options::default();
        options.listen = self
            .listen
            .to_socket_addrs()
            .map_err(|it| cannot_listen(&it))?
            .next()
            .ok_or_else(|| cannot_listen(&"it has no address"))?;
        options.config.registration_secret = REGISTRATION_SECRET.read(self.registration_secret)?;
        options.config.development_user = self.development_user;
        for origin in &self.allow_origin {
            options.origins.allow(origin).map_err(Stop::because)?;
        }
        options.capture = self.capture;
        // The cause of a handler's failure is traced, and would else be seen by nobody.
        let warnings = tracing_subscriber::fmt()
            .with_writer(std::io::stderr)
            .with_max_level(LevelFilter::WARN);
        let _an_extension_may_have_its_own = warnings.try_init();
        block_on(async {
            let stop = interrupted()?;
            let server = ReferenceServer::start_extended::<P, H>(options, handlers)
                .await
                .map_err(Stop::because)?;
            print(format!("listening on {}\n", server.url()))?;
            stop.await;
            server.stop().await.map(|()| Verdict::Good).map_err(Stop::because)
        })
    }
}
