//! A server's end of one HTTP request: its body is the only input, and its response takes the output.

use std::collections::VecDeque;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use tokio::sync::mpsc;
use tokio_util::sync::PollSender;

use super::outgoing::Outgoing;
use super::traits::{Received, Transport};
use crate::error::Closed;

/// How many frames wait for the response to take them, before the engine must.
const FRAMES_IN_FLIGHT: usize = 4;

pub(crate) struct Exchange {
    /// A request that only opens an event stream has none, and its input never ends.
    body: Option<Bytes>,
    is_read: bool,
    output: PollSender<Outgoing>,
    unflushed: VecDeque<Outgoing>,
    has_written_more: bool,
}

impl Exchange {
    /// The transport, and where its frames come out.
    pub(crate) fn new(body: Option<Bytes>) -> (Self, mpsc::Receiver<Outgoing>) {
        let (sender, frames) = mpsc::channel(FRAMES_IN_FLIGHT);
        let output = PollSender::new(sender);
        (
            Self {
                body,
                is_read: false,
                output,
                unflushed: VecDeque::new(),
                has_written_more: false,
            },
            frames,
        )
    }
}

impl Transport for Exchange {
    fn poll_receive(&mut self, _: &mut Context<'_>) -> Poll<Result<Received<'_>, Closed>> {
        match (&mut self.body, std::mem::replace(&mut self.is_read, true)) {
            (None, _) => Poll::Pending,
            (Some(body), false) => Poll::Ready(Ok(
                simdutf8::basic::from_utf8(body).map_or(Received::Bytes(body), Received::Text)
            )),
            (Some(body), true) => {
                *body = Bytes::new();
                Poll::Ready(Err(Closed::new(Closed::NORMAL, "")))
            }
        }
    }

    fn send(&mut self, frame: Outgoing) {
        self.unflushed.push_back(frame);
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Closed>> {
        while !self.unflushed.is_empty() {
            ready!(self.output.poll_reserve(cx)).map_err(|_| Closed::disconnected())?;
            self.unflushed.pop_front().map(|frame| self.output.send_item(frame));
            self.has_written_more = true;
        }
        Poll::Ready(Ok(()))
    }

    fn poll_close(&mut self, _: &mut Context<'_>, _: &Closed) -> Poll<()> {
        Poll::Ready(())
    }

    fn has_written_more(&mut self) -> bool {
        std::mem::take(&mut self.has_written_more)
    }

    fn writes_after_input_ends(&self) -> bool {
        true
    }
}
