//! The logic of a connection. It is the same for clients and servers, for every transport, and for
//! compiled and loaded protocols.
//!
//! `state` holds what the handles share: our `calls`, the `outbox`, and how much work is running. With
//! `intake` and `liveness` it makes every decision, and none of them has I/O, a clock or a lock.
//! `link` puts the state behind a lock and wakes whoever waits, and `calling` makes calls through it. `driver` moves frames to and from a
//! transport, `dispatcher` acts on those that come in, `handlers` runs them, `batch` gathers the replies to an array of
//! them, and `farewell` ends the connection.

mod batch;
mod budget;
mod calling;
mod calls;
mod deadline;
mod dispatcher;
mod driver;
mod endpoint;
mod farewell;
mod handlers;
mod intake;
mod link;
mod liveness;
mod outbox;
mod responder;
mod state;
mod switchboard;
#[cfg(test)]
mod tests;

pub(crate) use calling::Encode;
pub use calling::PendingCall;
pub(crate) use deadline::{from_now, listen_within_deadline, within_deadline};
pub(crate) use driver::Driver;
pub(crate) use endpoint::Endpoint;
pub(crate) use link::{Carrier, Commons, Link, Outcome, Waiter};
pub use responder::Responder;
