//! Turns a bundle into a module of DSL lines.
//!
//! `lower` finds a declaration for each schema, `recursion` and `placement` make them fit together,
//! `print` writes their text, and `module` puts it on disk.

mod literals;
mod lower;
mod model;
mod module;
mod names;
mod options;
mod placement;
mod print;
mod recursion;

pub use module::Module;
pub use options::{Import, UnknownMethod};
