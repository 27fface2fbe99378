//! Two ends of a connection within one process. It is also the example of a [`Transport`].

use std::collections::VecDeque;
use std::task::{Context, Poll, ready};

use moltzap_protocol::rpc::Limits;
use tokio::sync::mpsc;
use tokio_util::sync::PollSender;

use super::outgoing::Outgoing;
use super::traits::{Received, Transport};
use crate::error::Closed;

/// How many frames each direction holds before its writer must wait.
const FRAMES_IN_FLIGHT: usize = 16;

/// A frame, or why no more will come.
type Message = Result<Outgoing, Closed>;

/// One end of a connection that has no socket.
#[derive(Debug)]
pub struct InMemory {
    input: mpsc::Receiver<Message>,
    output: PollSender<Message>,
    /// The frame that has been lent to the engine.
    received: Outgoing,
    unflushed: VecDeque<Message>,
    max_bytes: usize,
    has_closed: bool,
    has_written_more: bool,
}

impl InMemory {
    /// Two ends, each of which receives what the other sends, within the limits at its own index.
    pub fn pair(limits: [Limits; 2]) -> [Self; 2] {
        let end = |output, input, limits: Limits| Self {
            input,
            output: PollSender::new(output),
            received: Outgoing::default(),
            unflushed: VecDeque::new(),
            max_bytes: limits.max_bytes(),
            has_closed: false,
            has_written_more: false,
        };
        let ((to_far, far_input), (to_near, near_input)) =
            (mpsc::channel(FRAMES_IN_FLIGHT), mpsc::channel(FRAMES_IN_FLIGHT));
        [end(to_far, near_input, limits[0]), end(to_near, far_input, limits[1])]
    }
}

fn gone() -> Closed {
    Closed::new(Closed::LOST, "the peer has gone without a close")
}

impl Transport for InMemory {
    fn poll_receive(&mut self, cx: &mut Context<'_>) -> Poll<Result<Received<'_>, Closed>> {
        self.received = Outgoing::default();
        self.received = ready!(self.input.poll_recv(cx))
            .ok_or_else(gone)?
            .inspect_err(|_| self.input.close())?;
        Poll::Ready(match self.received.len() <= self.max_bytes {
            true => Ok(Received::Text(&self.received)),
            false => Err(Closed::too_big(self.max_bytes)),
        })
    }

    fn send(&mut self, frame: Outgoing) {
        self.unflushed.push_back(Ok(frame));
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Closed>> {
        while !self.unflushed.is_empty() {
            ready!(self.output.poll_reserve(cx)).map_err(|_| gone())?;
            self.unflushed.pop_front().map(|message| self.output.send_item(message));
            self.has_written_more = true;
        }
        Poll::Ready(Ok(()))
    }

    /// It waits for the peer's own close, which shows that the peer has read all before ours.
    fn poll_close(&mut self, cx: &mut Context<'_>, cause: &Closed) -> Poll<()> {
        if !std::mem::replace(&mut self.has_closed, true) {
            self.unflushed.push_back(Err(cause.clone()));
        }
        let flushed = self.poll_flush(cx);
        while let Some(Ok(_discarded)) = ready!(self.input.poll_recv(cx)) {}
        self.input.close();
        flushed.map(drop)
    }

    fn has_written_more(&mut self) -> bool {
        std::mem::take(&mut self.has_written_more)
    }
}
