//! Tools for testing against a protocol that is declared with `moltzap-protocol`.
//!
//! ```
//! use moltzap_protocol::dsl::*;
//! use moltzap_protocol_testkit::generate::valid;
//!
//! entity! { name = Order, fields = { title: Text<1, 20>, count: Int<1, 9> } }
//!
//! fn main() {
//!     proptest::proptest!(|(order in valid::<Order>())| assert!(order.count.get() <= 9));
//! }
//! ```
//!
//! [`generate`] works for any protocol. The rest is for MoltZap, and is the default feature
//! `moltzap`.

pub mod generate;
#[cfg(feature = "moltzap")]
mod moltzap;

#[cfg(feature = "moltzap")]
pub use moltzap::{conform, server, world};
