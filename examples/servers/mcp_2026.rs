//! A server of the stateless Model Context Protocol, version 2026-07-28, over stdio and HTTP.

mod launch;
mod toolbox;
mod mcp_2026 {
    pub mod answers;
    pub mod host;
    pub mod protocol;
}

use moltzap_protocol_net::{Framing, Server};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    launch::launch(&Server::new(mcp_2026::host::Mcp::default()), Framing::Lines).await
}
