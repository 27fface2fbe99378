//! The user's source files, for the mistakes that a macro's own tokens cannot show.
//!
//! What is read here only ever adds an error. It never decides what a program that builds does.

mod imports;
mod module;
mod tokens;

pub use module::Module;
