//! Tests any MoltZap server against the reference model.
//!
//! Each step goes to both the server and the model, and all that comes back is compared. The named
//! checks are scripts of such steps, and `model-equivalence` makes up its own from a seed.
//!
//! ```
//! use moltzap_protocol_testkit::conform::{Options, run};
//! use moltzap_protocol_testkit::server::ReferenceServer;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let server = ReferenceServer::start().await?;
//! let mut options = Options::default();
//! options.only = vec!["lease-used-once".into()];
//! let report = run(server.url(), &options, |_| {}).await?;
//! assert!(report.conforms(), "{report}");
//! # Ok(()) }
//! ```

mod canon;
mod check;
mod checks;
mod departure;
mod frames;
mod lease;
mod line;
mod options;
mod report;
mod routes;
mod runner;
mod script;
mod sequences;
mod session;
mod story;
mod subject;
mod target;
mod ties;
mod who;

pub use check::{Check, Verdict};
pub use checks::checks;
pub use departure::Departure;
pub use options::{CannotRun, Options};
pub use report::{CheckResult, Outcome, Report};
pub use runner::run;
pub use subject::{Agent, Subject};
