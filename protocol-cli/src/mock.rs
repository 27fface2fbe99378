//! `mock`: serves made-up answers.

use std::path::PathBuf;

use moltzap_protocol::rpc::Protocol;
use moltzap_protocol_tools::mock::Mock;
use tokio::net::TcpListener;

use crate::input::Input;
use crate::outcome::{Outcome, Stop, Verdict, print, warn};
use crate::runtime::{block_on, interrupted};
use crate::{spec, target};

/// Serve a protocol with its examples, and with generated results
///
/// It stops on SIGINT or SIGTERM, or at the end of its input.
#[derive(clap::Args)]
#[command(
    after_help = "mock --spec openrpc.json --listen 127.0.0.1:8080\nmock --spec mcp.json --stdio --replies replies.json"
)]
pub struct Arguments {
    #[command(flatten)]
    protocol: spec::Choice,
    /// Serve HTTP and WebSocket at this address; port 0 takes a free one
    #[arg(long, value_name = "ADDR", required_unless_present = "stdio")]
    listen: Option<String>,
    /// Serve one client over standard input and output
    #[arg(long, conflicts_with = "listen")]
    stdio: bool,
    #[arg(long, value_enum, conflicts_with = "listen", help = target::FRAMING_HELP)]
    framing: Option<target::Framing>,
    /// Canned replies, as a JSON array of {"method", "params"?, "result" or "error"}
    #[arg(long, value_name = "FILE")]
    replies: Option<PathBuf>,
    /// What the generated results follow from
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Let this site's pages call, as those on loopback always may; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
}

impl Arguments {
    pub fn run<P: Protocol>(self) -> Outcome {
        let bundle = self.protocol.bundle::<P>()?;
        let mut mock = Mock::new(&bundle).with_seed(self.seed);
        mock.warnings().iter().for_each(warn);
        if let Some(path) = &self.replies {
            mock = Input::new(path).parse(|text| mock.with_replies(text))?;
        }
        let server = self
            .allow_origin
            .iter()
            .try_fold(mock.into_server(), |server, it| server.allow_origin(it));
        let server = server.map_err(Stop::because)?;
        block_on(async {
            let stop = interrupted()?;
            let serve = async {
                let Some(address) = &self.listen else {
                    return server
                        .serve_stdio(target::framing(self.framing, &bundle))
                        .await
                        .map_err(Stop::because);
                };
                let cannot_listen =
                    |error| Stop::because(format!("cannot listen on {address}: {error}"));
                let listener = TcpListener::bind(address).await.map_err(cannot_listen)?;
                print(format!(
                    "listening on http://{}/\n",
                    listener.local_addr().map_err(cannot_listen)?
                ))?;
                server.clone().listen(listener).await;
                Ok(())
            };
            tokio::select! { served = serve => served?, () = stop => {} }
            Ok(Verdict::Good)
        })
    }
}
