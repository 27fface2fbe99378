//! Calling a server.

mod backoff;
mod batch;
mod builder;
mod end;
mod handle;
mod notifications;
mod owner;
mod session;

pub use backoff::Backoff;
pub use batch::Batch;
pub use builder::ClientBuilder;
pub use handle::Client;
pub use notifications::{Interruption, Notifications};
