//! Typed clients and servers over WebSockets, for any protocol declared with `moltzap-protocol`.
//!
//! ```
//! use moltzap_protocol::rpc::{Cx, Reply};
//! use moltzap_protocol_net::{Client, Connection, Host, Peer, Server};
//!
//! moltzap_protocol::layers! { maths }
//! mod maths {
//!     use {super::layer::*, moltzap_protocol::dsl::*};
//!     declare! { rpc! { layer = maths, method = "double", params = { n: u8 }, result = u16 } }
//! }
//! moltzap_protocol::protocol! { modules = [maths], default_caller = user, catalogs = { User = [user] } }
//!
//! struct Calculator;
//!
//! impl Host<Protocol> for Calculator {
//!     type State = ();
//!     fn open(&self, _: &Peer<Protocol>) {}
//! }
//!
//! type Conn = Connection<Protocol, ()>;
//!
//! impl handlers::maths::UserHandler<Conn> for Calculator {
//!     async fn double(&self, _: Cx<'_, layer::maths, Conn>, params: maths::DoubleParams) -> Reply<maths::Double> {
//!         Ok(2 * u16::from(params.n))
//!     }
//! }
//!
//! #[tokio::main]
//! async fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let server = Server::new(Calculator);
//!     let (client, _) = Client::<User>::builder().connect_in_memory(&server).await?;
//!     assert_eq!(client.call::<maths::Double>(&maths::DoubleParams::new(21)).await?, 42);
//!     client.close().await;
//!     Ok(())
//! }
//! ```

mod client;
mod engine;
mod error;
mod lock;
#[cfg(feature = "moltzap")]
pub mod moltzap;
mod replies;
mod server;
mod settings;
pub mod transport;

pub use client::{Backoff, Client, ClientBuilder, Interruption, Notifications};
pub use engine::{PendingCall, Responder};
pub use error::{CallError, Closed, ConnectError, LoginError, OVERLOADED, SendError};
pub use server::{
    Connection, ForeignOrigin, Host, Incoming, InvalidOrigin, Origins, Peer, Routed, Server,
};
pub use settings::Settings;
#[cfg(feature = "rustls")]
pub use tokio_rustls::rustls;
