//! Serving a protocol.

mod end;
mod functions;
mod handle;
mod host;
mod http;
mod middleware;
mod origin;
mod peer;
mod registry;
mod request;
mod streams;
mod subscriptions;
mod turns;

pub use end::Routed;
pub use functions::{Function, Functions};
pub use handle::Server;
pub use host::{Connection, Host, Incoming};
pub use middleware::{CallInfo, Middleware};
pub use origin::{ForeignOrigin, InvalidOrigin, Origins};
pub use peer::Peer;
pub use request::{Admission, HttpRequest};
