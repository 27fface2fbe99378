//! What the commands of `moltzap-rpc` do, as a library.
//!
//! ```
//! use moltzap_protocol::{dsl::*, rpc::Limits};
//! use moltzap_protocol_tools::capture::Checker;
//!
//! layers! { maths }
//! declare! { rpc! { layer = layer::maths, method = "double", params = { n: u8 }, result = u16 } }
//! protocol! { modules = [self], default_caller = user, catalogs = { User = [user] } }
//!
//! fn main() -> std::io::Result<()> {
//!     let capture = r#"{"jsonrpc": "2.0", "id": 1, "method": "double", "params": {"n": 256}}"#;
//!     let mut checker = Checker::<Protocol>::new(capture.as_bytes(), Limits::new())?;
//!     let judgement = checker.next().unwrap()?;
//!     assert!(judgement.to_string().starts_with("line 1, double, at /params/n"));
//!     assert!(!checker.summary().is_clean());
//!     Ok(())
//! }
//! ```

pub mod capture;
pub mod text;
