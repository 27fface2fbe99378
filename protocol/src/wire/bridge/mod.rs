//! serde by way of JSON text, so that there is one decoder and one encoder and they cannot disagree.

mod deserialize;
mod guide;
mod serialize;

pub use self::deserialize::deserialize;
pub use self::serialize::serialize;
