//! The reference model behind real sockets, in memory. It is for development and tests: it keeps
//! nothing across a restart, and has no TLS and no rate limits.
//!
//! ```
//! use moltzap_protocol::{catalog::AgentClient, layers::identity::AgentsRegisterParams};
//! use moltzap_protocol_net::{Client, moltzap};
//! use moltzap_protocol_testkit::server::ReferenceServer;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let server = ReferenceServer::start().await?;
//! let agent = moltzap::register(server.url(), &AgentsRegisterParams::new("alice".parse()?)).await?;
//! let (client, _) = Client::<AgentClient>::builder().agent_key(agent.api_key).connect(server.url()).await?;
//! client.close().await;
//! # Ok(()) }
//! ```

mod capture;
mod front;
mod hub;
mod reference;
pub(crate) mod routes;
mod session;
mod shared;

pub use front::Extension;
pub use reference::{Options, ReferenceServer};
pub use session::Session;
