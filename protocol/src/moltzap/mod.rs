//! What MoltZap has besides its declarations, which are in `layers`. The crate's root exports it all.

pub mod catalog;
mod handshake;
pub mod model;

pub use catalog::{PROTOCOL_VERSION, decode_client_inbound, decode_server_inbound};
pub use handshake::{ProtocolRangeError, check_protocol_range};

pub use crate::layers::paging::{DEFAULT_PAGE_LIMIT, ListCursor, ListLimit, MAX_PAGE_LIMIT};

/// MoltZap's decoder and encoder, with settable limits.
pub type Codec = crate::rpc::Codec<catalog::Protocol>;
