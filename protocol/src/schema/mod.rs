//! JSON Schema for a type, the [`Bundle`] that describes a whole protocol, its exports to other
//! tools, and the [`diff`] that says whom a change breaks.

mod build;
mod bundle;
mod diff;
pub(crate) mod draft07;
mod export;
mod file;
pub(crate) mod interop;
mod load;
mod print;
mod render;

pub use build::of;
pub use bundle::{Bundle, BundleError};
pub use diff::{Diff, Finding, Impact, Verdict, Waiver, Witness, assert_compatible, diff};
