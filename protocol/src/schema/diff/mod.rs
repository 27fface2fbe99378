//! Whom a change to a protocol breaks.
//!
//! `walk` goes through the old and the new schemas in pairs and notes each change, with `unions`,
//! `scalars`, `brands` and `containers` for each kind of schema. `judge` finds who writes and who reads each
//! changed value, and `witness` a value that proves a break. `methods` compares everything else.

mod brands;
mod compare;
mod comparison;
mod containers;
mod equal;
mod errors;
mod findings;
mod gate;
mod judge;
mod methods;
mod open_unions;
mod partners;
mod report;
mod scalars;
mod unions;
mod unreached;
mod uses;
mod versions;
mod waiver;
mod walk;
mod witness;

pub use compare::diff;
pub use findings::{Diff, Finding, Impact, Verdict, Witness};
pub use gate::assert_compatible;
pub use waiver::Waiver;
