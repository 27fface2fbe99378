//! Cuts tokens into pieces. A piece that makes no sense is reported, and the rest are still read.

mod attributes;
mod keys;
mod scalar;
mod split;
mod types;
mod wire_options;

pub use attributes::{Attributes, DefaultValue, Takes};
pub use keys::{Keys, Value};
pub use scalar::json_of;
pub use split::{Piece, attributes_length, split, starts_with_dots};
pub use types::Type;
