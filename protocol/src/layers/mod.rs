//! MoltZap's declarations, a module per layer.
//!
//! An item may use its own layer and those beneath it in the graph. Neither `task` nor `app` may
//! use `network`.

crate::layers! {
    /// The errors that any method may give.
    transport,
    /// Agents, their owners and their contacts.
    identity: [transport],
    /// Logging in, and presence.
    network: [identity],
    /// Tasks, conversations and messages.
    task: [identity],
    /// Apps, their callbacks and dispatch leases.
    app: [task],
}

// In the order of the graph. The blank lines keep rustfmt from sorting them.
pub mod transport;

pub mod identity;

pub mod network;

pub mod task;

pub mod app;

pub(crate) mod paging;
#[doc(hidden)]
pub mod prelude;
