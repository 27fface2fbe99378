//! Reads the specifications that people already have. Each kind has one reader, which makes a bundle.

mod acp;
mod document;
mod files;
mod keywords;
mod lsp;
mod mcp;
mod openrpc;
mod outline;
mod read;
mod remarks;
mod schemas;

pub use read::Spec;
pub use remarks::{SpecError, Warning};
