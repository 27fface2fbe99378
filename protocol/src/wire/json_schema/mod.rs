//! A shape as JSON Schema, for bundles and for schemars.

pub(crate) mod docs;
pub(crate) mod interop;
pub(crate) mod render;
