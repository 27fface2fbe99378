//! For the commands that use the network.

use crate::outcome::{Outcome, Stop};

pub fn block_on(command: impl Future<Output = Outcome>) -> Outcome {
    let runtime = tokio::runtime::Runtime::new().map_err(Stop::because)?;
    let outcome = runtime.block_on(command);
    // Dropping the runtime would wait for any name lookup that has outlived its timeout.
    runtime.shutdown_background();
    outcome
}

/// Ends at SIGINT or SIGTERM. From this call on, neither kills the process.
#[cfg(unix)]
pub fn interrupted() -> Result<impl Future<Output = ()>, Stop> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt()).map_err(Stop::because)?;
    let mut terminate = signal(SignalKind::terminate()).map_err(Stop::because)?;
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

/// Ends at Ctrl-C.
#[cfg(not(unix))]
pub fn interrupted() -> Result<impl Future<Output = ()>, Stop> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use crate::outcome::Verdict;

    #[test]
    fn a_command_ends_while_a_blocking_lookup_still_runs() {
        let (release, lookup) = mpsc::channel();
        let (started, has_started) = tokio::sync::oneshot::channel();
        let outcome = super::block_on(async {
            tokio::task::spawn_blocking(move || {
                (started.send(()), lookup.recv_timeout(Duration::from_secs(20)))
            });
            has_started.await.unwrap();
            Ok(Verdict::Good)
        });
        assert!(outcome.is_ok() && release.send(()).is_ok(), "the command waited for the lookup");
    }
}
