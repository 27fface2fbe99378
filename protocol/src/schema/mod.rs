//! JSON Schema for a type, and the [`Bundle`] that describes a whole protocol.

mod build;
mod bundle;
pub(crate) mod interop;
mod load;
mod print;
mod render;

pub use build::of;
pub use bundle::{Bundle, BundleError};
