//! What carries frames. Implement [`Transport`] to carry them over anything else, and hand it to
//! [`Server::serve`](crate::Server::serve) or [`ClientBuilder::connect_over`](crate::ClientBuilder::connect_over).
//! The source of [`InMemory`] is a whole transport in a hundred lines.

mod address;
mod dialer;
mod exchange;
mod framing;
#[cfg(feature = "http-client")]
mod http_client;
mod io;
mod memory;
mod outgoing;
mod raw;
mod stdio;
mod stream;
#[cfg(feature = "rustls")]
mod tls;
mod traits;
mod web;
mod websocket;

pub use dialer::Dialer;
pub(crate) use dialer::Dialing;
pub(crate) use exchange::{Exchange, Frames};
pub use framing::Framing;
pub(crate) use io::{LONGEST_TIMEOUT, tune, with_write_timeout};
pub use memory::InMemory;
pub use outgoing::Outgoing;
pub(crate) use outgoing::Role;
pub use raw::RawClient;
pub use stream::ByteStream;
pub(crate) use traits::BATCH_BYTES;
pub use traits::{Received, Transport};
pub use websocket::WebSocket;
