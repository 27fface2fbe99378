//! Tools for testing against a protocol that is declared with `moltzap-protocol`.
//!
//! [`generate`] works for any protocol. The rest is for MoltZap, and is the default feature
//! `moltzap`.

#[cfg(feature = "moltzap")]
pub mod conform;
pub mod generate;
#[cfg(feature = "moltzap")]
mod mask;
#[cfg(feature = "moltzap")]
pub mod server;
#[cfg(feature = "moltzap")]
pub mod world;

/// What we wrote ourselves, as a tree.
#[cfg(feature = "moltzap")]
fn json(raw: &moltzap_protocol::wire::RawJson) -> serde_json::Value {
    raw.as_str().parse().unwrap_or_default()
}
