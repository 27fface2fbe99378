//! The reference model.

mod corrections;
mod properties;
mod scenarios;
mod story;
