//! For the commands that use the network.

use crate::outcome::{Outcome, Stop};

pub fn block_on(command: impl Future<Output = Outcome>) -> Outcome {
    tokio::runtime::Runtime::new().map_err(Stop::because)?.block_on(command)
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
