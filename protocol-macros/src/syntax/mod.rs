//! Cuts tokens into pieces. A piece that makes no sense is reported, and the rest are still read.

mod attributes;
mod keys;
mod split;
mod types;
mod wire_options;

pub use attributes::{Attributes, Takes};
pub use keys::{Keys, Value};
pub use split::{Piece, attributes_length, split};
pub use types::Type;
