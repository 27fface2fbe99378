//! The libraries, used from outside as a user would.

mod ceilings;
mod conform;
mod decoding;
mod diff;
mod diff_growth;
mod diff_property;
mod doc_comments;
mod encoding;
mod exports;
mod formats;
mod gate;
mod generators;
mod install;
mod model;
mod net;
mod patterns;
mod random_schemas;
mod schema;
mod secrets;
mod serde_formats;
mod serde_interop;
mod support;
mod validator;
mod values;
mod vectors;
mod wide;
