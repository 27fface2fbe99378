//! The errors that any method may give. Frames are the same for every protocol: see [`mod@crate::rpc`].

pub(crate) mod errors;

pub use errors::*;
