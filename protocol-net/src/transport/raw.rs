//! A client with no rules of its own.

use std::future::poll_fn;
use std::task::Poll;

use super::outgoing::{Outgoing, Role};
use super::traits::Transport;
use crate::error::{CallError, Closed};

/// Sends any text as a frame, and gives each frame as it comes. It is for tools that test a server,
/// and [`Dialer::raw`](super::Dialer::raw) makes one.
pub struct RawClient {
    transport: Box<dyn Transport>,
    /// How many frames have been sent.
    sent: u64,
}

impl RawClient {
    pub(super) fn new(transport: Box<dyn Transport>) -> Self {
        Self { transport, sent: 0 }
    }

    /// Queues a frame. It is written while [`Self::receive`] is awaited.
    pub fn send(&mut self, frame: String) {
        self.sent += 1;
        self.transport.send(Outgoing::from(frame).in_role(Role::Calls(self.sent..self.sent + 1)));
    }

    /// Queues the answer to a call of the server's.
    pub fn answer(&mut self, frame: String) {
        self.transport.send(frame.into());
    }

    /// The next frame. Over HTTP, [`CallError::Refused`] says that the response to the frame that was
    /// sent last has ended, with whatever status.
    pub async fn receive(&mut self) -> Result<Vec<u8>, CallError> {
        poll_fn(|cx| {
            // A server that has gone may have said why, so reading is what reports its end.
            let _written = self.transport.poll_flush(cx);
            let received = self.transport.poll_receive(cx).map_ok(|it| it.as_bytes().to_vec());
            if received.is_pending() {
                let mut ended = std::iter::from_fn(|| self.transport.next_ended_exchange());
                if let Some((_, end)) = ended.find(|(calls, _)| calls.contains(&self.sent)) {
                    return Poll::Ready(Err(end));
                }
            }
            received.map_err(CallError::from)
        })
        .await
    }

    /// Closes the connection, and waits for a child process to exit. Dropping this kills that process.
    pub async fn close(mut self) {
        let cause = Closed::new(Closed::NORMAL, "");
        poll_fn(|cx| self.transport.poll_close(cx, &cause)).await;
    }
}

impl std::fmt::Debug for RawClient {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RawClient").field("sent", &self.sent).finish_non_exhaustive()
    }
}
