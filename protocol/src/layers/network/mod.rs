//! Logging in, staying alive, and seeing who else is there.

pub(crate) mod connect;
pub(crate) mod presence;

pub use connect::*;
pub use presence::*;
