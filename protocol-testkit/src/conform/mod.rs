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
mod checks;
mod frames;
mod lease;
mod line;
mod report;
mod routes;
mod script;
mod sequences;
mod session;
mod story;
mod target;

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use moltzap_protocol::layers::identity::InviteCode;
use moltzap_protocol::model::Correction;
use moltzap_protocol_net::__private::Dialer;

pub use checks::{Check, checks};
pub use report::{CheckResult, Departure, Outcome, Report};

use self::session::Session;
use self::target::Target;

/// How many checks run side by side. Each has agents of its own.
const AT_ONCE: usize = 4;

/// What to run. Start from the default, and set the fields.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// The server's registration secret.
    pub registration_secret: Option<InviteCode>,
    /// The checks to run, by name. With none, all are run.
    pub only: Vec<String>,
    /// Checks to leave out, by their own name or by that of a correction. A correction is left out
    /// of the generated sequences too.
    pub skip: Vec<String>,
    /// What the generated inputs follow from.
    pub seed: u64,
    /// How many sequences of 120 steps are generated: 6.
    pub size: usize,
    /// How long a frame that is due may take: 5 s.
    pub timeout: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            registration_secret: None,
            only: Vec::new(),
            skip: Vec::new(),
            seed: 0,
            size: 6,
            timeout: Duration::from_secs(5),
        }
    }
}

impl Options {
    fn skips(&self, correction: Correction) -> bool {
        self.skip.iter().any(|name| name == correction.as_str())
    }
}

/// Why a run could not begin.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CannotRun(String);

/// Runs the checks against the server at `url`, and tells `progress` of each as it ends.
///
/// It contacts only that host and port, where it registers agents of its own.
pub async fn run(
    url: &str,
    options: &Options,
    mut progress: impl FnMut(&CheckResult),
) -> Result<Report, CannotRun> {
    let all = checks();
    let is_known = |name: &&String| {
        all.iter().any(|check| check.is_called(name)) || name.parse::<Correction>().is_ok()
    };
    if let Some(unknown) = options.only.iter().chain(&options.skip).find(|name| !is_known(name)) {
        return Err(CannotRun(format!("there is no check or correction named {unknown:?}")));
    }
    let target =
        Target { dialer: Dialer::new(url).map_err(|error| CannotRun(error.to_string()))?, options };
    target.probe().await?;

    let is_chosen = |check: &Check| {
        options.only.is_empty() || options.only.iter().any(|name| check.is_called(name))
    };
    let runs =
        Vec::from_iter(all.into_iter().filter(is_chosen).map(|check| run_one(&target, check)));
    let results =
        stream::iter(runs).buffered(AT_ONCE).inspect(|result| progress(result)).collect().await;
    Ok(Report { seed: options.seed, results })
}

async fn run_one(target: &Target<'_>, check: Check) -> CheckResult {
    let start = Instant::now();
    let outcome = if target.options.skip.iter().any(|name| check.is_called(name)) {
        Outcome::Skipped
    } else {
        let ended = match check.steps {
            Some(steps) => {
                script::play(&mut Session::new(target, target.options.timeout), steps).await
            }
            None => sequences::run(target).await,
        };
        ended.map_or_else(Outcome::Failed, |()| Outcome::Passed)
    };
    CheckResult { check, outcome, time: start.elapsed() }
}
