//! A toy Ethereum node, over HTTP POST and WebSocket on one URL. Its blocks are empty.

mod launch;
mod ethereum {
    pub mod chain;
    pub mod node;
    pub mod protocol;
}

use moltzap_protocol_net::{Framing, Server, Settings};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut settings = Settings::default();
    settings.incoming = settings.incoming.with_max_bytes(1 << 20);
    let server = Server::new(ethereum::node::Node::default()).with_settings(settings);
    launch::launch(&server, Framing::Lines).await
}
