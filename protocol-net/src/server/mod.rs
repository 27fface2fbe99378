//! Serving a protocol.

mod end;
mod handle;
mod host;
mod listener;
mod origin;
mod peer;
mod registry;
mod turns;
mod upgrade;

pub use end::Routed;
pub use handle::Server;
pub use host::{Connection, Host, Incoming};
pub use origin::{ForeignOrigin, InvalidOrigin, Origins};
pub use peer::Peer;
