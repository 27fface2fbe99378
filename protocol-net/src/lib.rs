//! Typed clients and servers for any protocol declared with `moltzap-protocol`, over stdio, HTTP,
//! WebSocket and plain sockets.
//!
//! ```
//! use moltzap_protocol::dsl::*;
//! use moltzap_protocol_net::{Client, Server};
//!
//! declare! { rpc! { method = "double", params = [n: u8], result = u16 } }
//! protocol! {}
//!
//! #[tokio::main]
//! async fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let server = Server::<Protocol>::default().on::<Double>(async |_, it| Ok(2 * u16::from(it.n)));
//!     let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
//!     let url = format!("ws://{}", listener.local_addr()?);
//!     tokio::spawn(server.listen(listener));
//!
//!     let (client, _) = Client::<ClientCall>::connect(&url).await?;
//!     assert_eq!(client.call::<Double>(&DoubleParams::new(21)).await?, 42);
//!     client.close().await;
//!     Ok(())
//! }
//! ```
//!
//! A larger server implements [`Host`] and the handler traits that `protocol!` generates.

mod cancel;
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

pub use cancel::Cancel;
pub use client::{Backoff, Batch, Client, ClientBuilder, Interruption, Notifications};
pub use engine::{PendingCall, Responder};
pub use error::{CallError, Closed, ConnectError, LoginError, OVERLOADED, SendError};
pub use http;
pub use server::{
    Admission, CallInfo, Connection, ForeignOrigin, Function, Functions, Host, HttpRequest,
    Incoming, InvalidOrigin, Middleware, Origins, Peer, Routed, Server,
};
pub use settings::{Order, Settings};
#[cfg(feature = "rustls")]
pub use tokio_rustls::rustls;
pub use transport::Framing;
