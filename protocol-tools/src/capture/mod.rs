//! Judges each frame of a capture. `docs/cli.md` has the forms that a capture may have.

mod array;
mod checker;
mod entries;
mod judge;
mod judgement;
mod lines;
mod nesting;
mod pending;
mod rules;
mod summary;

pub use checker::Checker;
pub use judge::Judge;
pub use judgement::{Judgement, Verdict};
pub use summary::Summary;
