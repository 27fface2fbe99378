//! JSON Schema for a type, the [`Bundle`] that describes a whole protocol, its exports to other
//! tools, and the [`diff`] that says whom a change breaks.

mod build;
mod bundle;
mod diff;
mod document;
mod dynamic;
mod excerpt;
mod export;
mod file;
pub mod generate;
pub mod graph;
mod load;
mod print;
mod reference;
mod snapshot;
mod validate;

pub use build::of;
pub use bundle::{Bundle, ErrorEntry, Example, LayerEntry, MethodEntry};
pub use diff::{Diff, Finding, Impact, Verdict, Waiver, Witness, assert_compatible, diff};
pub use document::BundleError;
pub use dynamic::DynamicCall;
pub use excerpt::Excerpt;
#[doc(hidden)]
pub use export::doc_comment;
#[doc(hidden)]
pub use file::parse_json;
pub use snapshot::assert_snapshots_in;
pub use validate::Refusal;
