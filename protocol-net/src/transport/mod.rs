//! What carries frames. Implement [`Transport`] to carry them over anything else, and hand it to
//! [`Server::serve`](crate::Server::serve) or [`ClientBuilder::connect_over`](crate::ClientBuilder::connect_over).

mod dialer;
mod io;
mod outgoing;
mod traits;
mod websocket;

pub use dialer::Dialer;
pub(crate) use io::tune;
pub use outgoing::Outgoing;
pub(crate) use traits::BATCH_BYTES;
pub use traits::{Received, Transport};
pub use websocket::WebSocket;
