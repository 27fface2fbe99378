//! Judges each frame of a capture. `docs/cli.md` has the forms that a capture may have.

mod array;
mod checker;
mod entries;
mod judge;
mod judgement;
mod lines;
mod nesting;
mod pending;
mod summary;

pub use checker::Checker;
pub use judgement::{Judgement, Verdict};
pub use summary::Summary;
