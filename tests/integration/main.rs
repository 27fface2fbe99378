//! The libraries, used from outside as a user would.

mod ceilings;
mod decoding;
mod encoding;
mod formats;
mod schema;
mod serde_interop;
mod support;
mod values;
mod vectors;
