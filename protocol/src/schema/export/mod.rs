//! A bundle for other tools. Each export is deterministic, and keeps users' text as text.

mod markdown;
mod markup;
mod names;
mod openrpc;
mod phrases;
mod typescript;

pub use markup::doc_comment;
