//! The user's source files, for the mistakes that a macro's own tokens cannot show.
//!
//! What is read here only ever adds an error. It never decides what a program that builds does.
//!
//! `tokens` reads a file, `pieces` cuts it into items and statements, and `names` lists what those
//! define and import. `scope` joins the files into a tree of modules, `resolve` follows a path
//! through that tree, and `paths` finds every path that a module's code has.

mod imports;
mod names;
mod paths;
mod pieces;
mod resolve;
mod scope;
mod tokens;

pub use paths::{Mention, visit_mentions};
pub use resolve::{Passage, Resolution, Resolver, Target};
pub use scope::{Lost, Scope};
