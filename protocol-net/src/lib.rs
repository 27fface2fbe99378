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
//!     Ok(())
//! }
//! ```

mod client;
mod driver;
mod error;
mod host;
mod link;
#[cfg(feature = "moltzap")]
pub mod moltzap;
mod origin;
mod peer;
#[cfg(feature = "axum")]
mod route;
mod server;
mod settings;
mod socket;
mod stream;

pub use client::{Backoff, Client, ClientBuilder, Interruption, Notifications};
pub use error::{CallError, Closed, ConnectError, LoginError, OVERLOADED, SendError};
pub use host::{Connection, Host, Incoming};
pub use origin::{ForeignOrigin, InvalidOrigin, Origins};
pub use peer::{Peer, PendingCall, Responder};
pub use server::Server;
pub use settings::Settings;
#[cfg(feature = "rustls")]
pub use tokio_rustls::rustls;

/// What our own test tools need. None of it is public API.
#[doc(hidden)]
pub mod __private {
    pub use tokio_tungstenite::tungstenite::Message;

    pub use crate::socket::{Dialer, Socket};
}

/// No lock here is held across code that can panic, so a poisoned one is still sound.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
