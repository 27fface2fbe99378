//! A DSL for any JSON-RPC protocol, and the MoltZap agent-messaging protocol declared with it.
//!
//! One line gives a method its types, its validation, its JSON Schema, its place in the catalogs
//! and a compile-time check of the layers that it uses:
//!
//! ```
//! # #[cfg(feature = "moltzap")] mod example {
//! use moltzap_protocol::{layers::task::TaskId, prelude::*};
//!
//! rpc! { layer = task, method = "task/create", params = { title: Text<1, 200> }, result = { id: TaskId } }
//!
//! # pub fn run() {
//! let fault = TaskCreateParams::from_json(r#"{"title": ""}"#).unwrap_err();
//! assert_eq!(fault.to_string(), "/title: expected 1 to 200 characters, found 0");
//! # } }
//! # fn main() { #[cfg(feature = "moltzap")] example::run() }
//! ```
//!
//! | For | See |
//! |---|---|
//! | Declaring methods and protocols | [`dsl`] |
//! | The types of fields | [`wire`] |
//! | Frames, errors and handlers | [`mod@rpc`] |
//! | The schema bundle | [`schema`] |
//! | MoltZap's methods and types | `layers`, `catalog`, `prelude` |
//! | What a MoltZap server must do | `model` |
//!
//! MoltZap's declarations are the default feature `moltzap`. The rest knows nothing of them. The
//! crate has no sockets, clock, randomness or async runtime.

pub mod dsl;
pub mod rpc;
pub mod schema;
mod version;
pub mod wire;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

#[doc(no_inline)]
pub use dsl::{
    allow_upward, brand, declare, entity, error, error_set, int_enum, layers, notification,
    protocol, rpc, string_enum, tagged, union,
};
pub use version::{InvalidProtocolVersion, compare_protocol_version};

#[cfg(feature = "moltzap")]
pub mod layers;
#[cfg(feature = "moltzap")]
mod moltzap;

#[cfg(feature = "moltzap")]
#[doc(inline)]
pub use {layers::layer, layers::prelude, moltzap::*};
