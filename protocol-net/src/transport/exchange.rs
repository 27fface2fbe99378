//! A server's end of one HTTP request: its body is the only input, and its response takes the output.
//!
//! The frames pass through a queue of our own, since setting up a channel costs as much as a whole call.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use bytes::Bytes;

use super::outgoing::Outgoing;
use super::traits::{Received, Transport};
use crate::error::Closed;
use crate::lock::lock;

pub(crate) struct Exchange {
    /// A request that only opens an event stream has none, and its input never ends.
    body: Option<Bytes>,
    is_read: bool,
    output: End,
}

/// Where the frames of an [`Exchange`] come out.
pub(crate) struct Frames(End);

/// One of the two ends of the queue. Dropping it tells the other.
struct End(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    frames: VecDeque<Outgoing>,
    has_given_more: bool,
    has_lost_an_end: bool,
    /// The engine waits for room, and the response for a frame.
    engine: Option<Waker>,
    response: Option<Waker>,
}

impl Drop for End {
    fn drop(&mut self) {
        let mut queue = lock(&self.0);
        queue.has_lost_an_end = true;
        queue.engine.take().into_iter().chain(queue.response.take()).for_each(Waker::wake);
    }
}

impl Exchange {
    pub(crate) fn new(body: Option<Bytes>) -> (Self, Frames) {
        let queue = Arc::default();
        (Self { body, is_read: false, output: End(Arc::clone(&queue)) }, Frames(End(queue)))
    }
}

impl Frames {
    /// The next frame. There is none once the engine has ended and all have been taken.
    pub(crate) fn poll_next(&self, cx: &Context<'_>) -> Poll<Option<Outgoing>> {
        let mut queue = lock(&self.0.0);
        let frame = queue.frames.pop_front();
        if frame.is_none() && !queue.has_lost_an_end {
            queue.response = Some(cx.waker().clone());
            return Poll::Pending;
        }
        queue.has_given_more = true;
        if let Some(engine) = queue.engine.take() {
            engine.wake();
        }
        Poll::Ready(frame)
    }
}

/// So many frames may wait for the response to take them, before the engine must wait too.
const FRAMES_IN_FLIGHT: usize = 4;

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
        let mut queue = lock(&self.output.0);
        queue.frames.push_back(frame);
        if let Some(response) = queue.response.take() {
            response.wake();
        }
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Closed>> {
        let mut queue = lock(&self.output.0);
        if queue.has_lost_an_end && !queue.frames.is_empty() {
            Poll::Ready(Err(Closed::disconnected()))
        } else if queue.frames.len() > FRAMES_IN_FLIGHT {
            queue.engine = Some(cx.waker().clone());
            Poll::Pending
        } else {
            Poll::Ready(Ok(()))
        }
    }

    fn poll_close(&mut self, _: &mut Context<'_>, _: &Closed) -> Poll<()> {
        Poll::Ready(())
    }

    fn has_written_more(&mut self) -> bool {
        std::mem::take(&mut lock(&self.output.0).has_given_more)
    }

    fn writes_after_input_ends(&self) -> bool {
        true
    }
}
