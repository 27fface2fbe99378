//! For the commands that use the network.

use std::time::Duration;

use crate::outcome::{Outcome, Stop};

/// How long the end of a command waits for its tasks to be dropped, which is what kills a child
/// process. With no limit it would also wait for a name lookup that has outlived its timeout.
const CLEAN_UP: Duration = Duration::from_secs(1);

pub fn block_on(command: impl Future<Output = Outcome>) -> Outcome {
    let runtime = tokio::runtime::Runtime::new().map_err(Stop::because)?;
    let outcome = runtime.block_on(command);
    runtime.shutdown_timeout(CLEAN_UP);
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
    fn what_a_task_holds_is_dropped_before_the_command_ends() {
        let (held, other_end) = mpsc::channel::<()>();
        let (started, has_started) = tokio::sync::oneshot::channel();
        let outcome = super::block_on(async {
            tokio::spawn(async move {
                let _held = (held, started.send(()));
                // The task is still running when the command ends.
                std::thread::sleep(Duration::from_millis(50));
                std::future::pending::<()>().await;
            });
            has_started.await.unwrap();
            Ok(Verdict::Good)
        });
        assert!(outcome.is_ok());
        assert_eq!(other_end.try_recv(), Err(mpsc::TryRecvError::Disconnected));
    }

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
