//! From a bundle's schemas to declarations.
//!
//! `arms` and `views` look at how a schema is written. The other files each turn one kind of
//! value into Rust, and note wherever that takes other values than the schema does.

mod arms;
mod arrays;
mod enums;
mod errors;
mod lowering;
mod methods;
mod objects;
mod scalars;
mod unions;
mod views;

pub use methods::lower;
