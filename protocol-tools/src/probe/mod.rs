//! Finds where a server departs from its specification.
//!
//! ```
//! use moltzap_protocol::{dsl::*, schema::Bundle};
//! use moltzap_protocol_net::{Server, transport::Dialer};
//! use moltzap_protocol_tools::probe::{Kind, Probe};
//!
//! declare! { rpc! { method = "double", params = [n: u8], result = u8 } }
//! protocol! {}
//!
//! #[tokio::main(flavor = "current_thread")]
//! async fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let server = Server::<Protocol>::default().on::<Double>(async |_, it| Ok(it.n.checked_mul(2).unwrap()));
//!     let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
//!     let dialer = Dialer::new(&format!("ws://{}", listener.local_addr()?))?;
//!     tokio::spawn(server.listen(listener));
//!
//!     let report = Probe::new(&Bundle::of::<Protocol>()?, ["double"]).run(&dialer, |_, _| {}).await?;
//!     let finding = report.findings().next().unwrap();
//!     assert!(finding.kind == Kind::InternalError && finding.frame.ends_with(r#""params":[128]}"#));
//!     Ok(())
//! }
//! ```

mod calls;
mod finding;
mod frames;
mod identifiers;
mod inquiry;
mod options;
mod report;
mod run;
mod session;
mod shrink;
mod verdict;

pub use finding::{Finding, Kind};
pub use options::{Probe, ProbeError};
pub use report::{MethodReport, Report};
