//! The command line that the five servers share.

use clap::Parser;
use moltzap_protocol::rpc::Protocol;
use moltzap_protocol_net::{Framing, Host, Server};

#[derive(Parser)]
struct Arguments {
    /// Serve one client over standard input and output
    #[arg(long, conflicts_with = "listen")]
    stdio: bool,
    /// The address to serve HTTP and WebSocket on
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    listen: String,
}

/// Runs `server` where the command line says. `framing` is for standard input and output.
///
/// It answers `rpc.discover` too, so the tools can have its specification from itself.
pub async fn launch<P: Protocol>(
    server: &Server<P, impl Host<P>>,
    framing: Framing,
) -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let server = server.clone().with_discovery()?;
    if arguments.stdio {
        return Ok(server.serve_stdio(framing).await?);
    }
    let listener = tokio::net::TcpListener::bind(arguments.listen).await?;
    println!("listening on http://{}/", listener.local_addr()?);
    server.listen(listener).await;
    Ok(())
}
