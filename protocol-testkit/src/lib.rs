//! Tools for testing against a protocol that is declared with `moltzap-protocol`.
//!
//! [`generate`] works for any protocol. The rest is for MoltZap, and is the default feature
//! `moltzap`.

pub mod generate;
#[cfg(feature = "moltzap")]
mod moltzap;

#[cfg(feature = "moltzap")]
pub use moltzap::{conform, server, world};
