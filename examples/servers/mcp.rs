//! A server of the Model Context Protocol, version 2025-11-25, over stdio and Streamable HTTP.

mod launch;
mod toolbox;
mod mcp {
    pub mod answers;
    pub mod host;
    pub mod protocol;
    pub mod sessions;
}

use moltzap_protocol_net::{Framing, Server};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    launch::launch(&Server::new(mcp::host::Mcp::default()), Framing::Lines).await
}
