//! The tools that are for MoltZap alone. The crate's root exports them.

pub mod conform;
mod mask;
pub mod server;
mod tree;
pub mod world;
