//! The text of a module.

mod catalogs;
mod fields;
mod files;
mod layout;
mod lines;

pub use files::files;
