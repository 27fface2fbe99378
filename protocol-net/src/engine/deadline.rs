//! How long a handler may take.

use std::cell::Cell;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;

use futures_util::FutureExt;
use moltzap_protocol::rpc::{CallContext, InternalError, Listening, RpcError};
use tokio::time::{Instant, Sleep, sleep_until};

thread_local! {
    /// The longest timeout of the calls that were made during the current poll of a handler. A call
    /// can go to any peer, which knows nothing of the handler that makes it.
    static LONGEST_CALL: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// A handler that has waited out a call has this long to act on its outcome.
const AFTER_A_CALL: Duration = Duration::from_secs(5);

/// Makes the handler that is being polled, if any, outlast a call with this timeout.
pub(super) fn outlast_call(timeout: Duration) {
    LONGEST_CALL.set(LONGEST_CALL.get().max(timeout.saturating_add(AFTER_A_CALL)));
}

/// Runs `handler`, and drops it if it takes longer than `timeout` without having lifted that.
pub(crate) async fn within_deadline<T>(
    timeout: Duration,
    context: &CallContext,
    handler: impl Future<Output = Result<T, RpcError>>,
) -> Result<T, RpcError> {
    let mut handler = pin!(handler);
    // Most handlers end in their first poll, and need no timer.
    let mut timer: Option<Pin<Box<Sleep>>> = None;
    std::future::poll_fn(|cx| {
        LONGEST_CALL.take();
        if let Poll::Ready(outcome) = handler.as_mut().poll(cx) {
            return Poll::Ready(outcome);
        }
        let timer = timer.get_or_insert_with(|| Box::pin(sleep_until(from_now(timeout))));
        let needed = Some(LONGEST_CALL.take()).filter(|needed| !needed.is_zero()).map(from_now);
        if let Some(needed) = needed.filter(|needed| *needed > timer.deadline()) {
            timer.as_mut().reset(needed);
        }
        // A timer does not fire once the handler has used up the task's budget, so the clock is asked too.
        let mut is_due =
            || timer.as_mut().poll(cx).is_ready() || Instant::now() >= timer.deadline();
        if context.is_deadline_lifted() || !is_due() {
            return Poll::Pending;
        }
        tracing::warn!("a handler has passed its deadline");
        Poll::Ready(Err(InternalError::new(format!(
            "The handler did not answer within {timeout:?}"
        ))
        .into()))
    })
    .await
}

/// As [`within_deadline`], for a notification's handler, whose outcome nobody hears.
pub(crate) async fn listen_within_deadline(
    timeout: Duration,
    context: &CallContext,
    handler: Listening<'_>,
) {
    let _traced = within_deadline(timeout, context, handler.map(Ok)).await;
}

/// The time after `wait`, where a wait of decades stands for one that never ends.
pub(crate) fn from_now(wait: Duration) -> Instant {
    const DECADES: Duration = Duration::from_secs(30 * 365 * 86_400);
    Instant::now() + wait.min(DECADES)
}
