//! A language server for plain text. It warns of each TODO, and hovers over words.

mod launch;
mod lsp {
    pub mod answers;
    pub mod document;
    pub mod host;
    pub mod protocol;
}

use std::process::ExitCode;

use moltzap_protocol_net::{Framing, Order, Server, Settings};

#[tokio::main]
async fn main() -> anyhow::Result<ExitCode> {
    let mut settings = Settings::default();
    // A request must see every change that came before it.
    settings.order = Order::NotificationsFirst;
    let server = Server::new(lsp::host::Language::default()).with_settings(settings);
    launch::launch(&server, Framing::ContentLength).await?;
    Ok(server.host().exit_code())
}
