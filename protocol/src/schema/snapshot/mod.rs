//! A protocol as many small texts, so that a change to one thing changes one file.

mod files;
mod pages;

pub use files::assert_snapshots_in;
