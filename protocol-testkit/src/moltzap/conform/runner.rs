//! Runs the chosen checks, a few at a time.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures_util::{FutureExt, StreamExt, stream};
use moltzap_protocol::model::Correction;
use moltzap_protocol_net::transport::Dialer;
use tokio::time::timeout;

use super::check::{Check, Procedure};
use super::checks::{checks, steps_of_script};
use super::options::{CannotRun, Options};
use super::session::Session;
use super::subject::Subject;
use super::target::Target;
use super::{CheckResult, Departure, Outcome, Report};
use super::{script, sequences};

/// How many checks run side by side. Each has agents of its own.
const AT_ONCE: usize = 4;

/// A check, or one generated sequence, may take so many times as long as one frame may.
const TIMEOUTS_PER_CHECK: u32 = 24;

/// Runs the checks against the server at `url`, and tells `progress` of each as it ends.
///
/// It contacts only that host and port, where it registers agents of its own.
pub async fn run(
    url: &str,
    options: &Options,
    mut progress: impl FnMut(&CheckResult),
) -> Result<Report, CannotRun> {
    let all = [checks(), options.checks.clone()].concat();
    if let Some(twice) =
        options.checks.iter().find(|own| all.iter().filter(|it| it.is_called(own.name)).count() > 1)
    {
        return Err(CannotRun(format!("two checks are named {:?}; rename one", twice.name)));
    }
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
        Vec::from_iter(all.into_iter().filter(is_chosen).map(|check| run_one(url, &target, check)));
    let numbered =
        stream::iter(runs).enumerate().map(|(place, run)| run.map(move |result| (place, result)));
    let ended = numbered.buffer_unordered(AT_ONCE).inspect(|(_, result)| progress(result));
    let results: BTreeMap<_, _> = ended.collect().await;
    Ok(Report { seed: options.seed, results: results.into_values().collect() })
}

async fn run_one(url: &str, target: &Target<'_>, check: Check) -> CheckResult {
    let start = Instant::now();
    let outcome = if target.options.skip.iter().any(|name| check.is_called(name)) {
        Outcome::Skipped
    } else {
        let limit = target.options.timeout.saturating_mul(TIMEOUTS_PER_CHECK);
        let ended = match &check.procedure {
            Procedure::Own(run) => {
                let Options { registration_secret, protocol, .. } = target.options.clone();
                let subject = Subject {
                    url: url.to_owned(),
                    registration_secret,
                    version: protocol.version,
                    timeout: target.options.timeout,
                };
                timeout(limit, run(subject)).await.unwrap_or_else(|_| Err(too_slow(limit)))
            }
            Procedure::Script(index) => {
                let session = &mut Session::new(target, target.options.timeout);
                let played = timeout(limit, script::play(session, steps_of_script(*index))).await;
                played.unwrap_or_else(|_| Err(session.tell(too_slow(limit))))
            }
            Procedure::GeneratedSequences => {
                let limit =
                    limit.saturating_mul(target.options.size.max(1).try_into().unwrap_or(u32::MAX));
                timeout(limit, sequences::run(target))
                    .await
                    .unwrap_or_else(|_| Err(too_slow(limit)))
            }
        };
        ended.map_or_else(Outcome::Failed, |()| Outcome::Passed)
    };
    CheckResult { check, outcome, time: start.elapsed() }
}

fn too_slow(limit: Duration) -> Departure {
    Departure::new(
        format!("the check to end within {limit:?}"),
        "a server that is too slow for that",
    )
}
