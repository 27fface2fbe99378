//! What the commands of `moltzap-rpc` do, as a library.
//!
//! ```
//! use moltzap_protocol_tools::capture::{Checker, Judge};
//! use moltzap_protocol_tools::{import::Import, spec::Spec};
//!
//! let spec: Spec = r#"{
//!     "openrpc": "1.3.2", "info": {"title": "Maths", "version": "1.0"},
//!     "methods": [{
//!         "name": "double", "paramStructure": "by-position",
//!         "params": [{"name": "n", "required": true, "schema": {"type": "integer"}}],
//!         "result": {"name": "twice", "schema": {"type": "integer"}}
//!     }]
//! }"#.parse()?;
//!
//! let capture = r#"{"jsonrpc": "2.0", "id": 1, "method": "double", "params": ["2"]}"#;
//! let mut checker = Checker::new(Judge::for_bundle(spec.bundle()), capture.as_bytes())?;
//! assert!(checker.next().unwrap()?.to_string().starts_with("line 1, double, at /params/0"));
//!
//! let module = Import::new(spec.bundle()).to_module()?;
//! let line = r#"rpc! { method = "double", params = [n: i64], result = i64 }"#;
//! assert!(module.files().any(|(_, text)| text.contains(line)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod capture;
#[cfg(feature = "net")]
mod examples;
pub mod import;
mod json;
#[cfg(feature = "net")]
pub mod mock;
#[cfg(feature = "net")]
mod plausible;
#[cfg(feature = "net")]
pub mod probe;
pub mod record;
#[doc(hidden)]
pub mod report;
pub mod spec;
#[doc(hidden)]
pub mod text;
#[cfg(feature = "net")]
mod values;
