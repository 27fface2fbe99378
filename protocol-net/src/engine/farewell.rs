//! The end of a connection: what was queued is written, and the handlers get time to end.

use std::collections::VecDeque;
use std::pin::pin;
use std::task::{Context, Poll, ready};

use tokio::time::{Instant, sleep_until, timeout_at};

use super::deadline::from_now;
use super::dispatcher::Dispatcher;
use super::endpoint::Endpoint;
use super::handlers::Handlers;
use super::link::{Carrier, Link};
use crate::error::Closed;
use crate::lock::guarded;
use crate::transport::{BATCH_BYTES, Outgoing, Transport};

/// So many frames are read and discarded in one turn.
const DISCARDED_PER_TURN: usize = 128;

pub(crate) struct Farewell<E: Endpoint> {
    transport: Box<dyn Transport>,
    link: Link,
    dispatcher: Dispatcher<E>,
    frames: VecDeque<Outgoing>,
    cause: Closed,
}

impl<E: Endpoint> Farewell<E> {
    pub(super) fn new(
        transport: Box<dyn Transport>,
        link: &Link,
        dispatcher: Dispatcher<E>,
        frames: VecDeque<Outgoing>,
        cause: Closed,
    ) -> Self {
        Self { transport, link: link.clone(), dispatcher, frames, cause }
    }

    pub(crate) const fn cause(&self) -> &Closed {
        &self.cause
    }

    /// Ends an HTTP request if that needs no waiting, which it seldom does. It says whether
    /// all is done, and [`Self::finish`] is needed only if it is not.
    pub(crate) fn try_finish(&mut self, cx: &mut Context<'_>) -> bool {
        self.link.carrier() != Carrier::Duplex
            && self.cause.code == Closed::NORMAL
            && self.dispatcher.handlers.poll(cx).is_ready()
            && self.poll_write(cx).is_ready()
            && self.transport.poll_close(cx, &self.cause).is_ready()
    }

    /// `delivered` is called when the transport is done with, which may be before the handlers are.
    pub(crate) async fn finish(mut self, delivered: impl FnOnce()) {
        let grace = self.link.settings().grace;
        let mut handlers =
            std::mem::replace(&mut self.dispatcher.handlers, Handlers::new(self.link.clone()));
        // Over HTTP, to disconnect is how a client gives up its call.
        if self.link.carrier() != Carrier::Duplex && self.cause.code == Closed::LOST {
            handlers.stop_all_calls();
        }
        let end_handlers = async move {
            let _dropped_if_late =
                timeout_at(from_now(grace), std::future::poll_fn(|cx| handlers.poll(cx))).await;
        };
        let say_goodbye = async move {
            if self.cause.code != Closed::LOST {
                if self.cause != Closed::stalled() {
                    self.write_frames().await;
                }
                self.frames = VecDeque::new();
                let close = std::future::poll_fn(|cx| self.transport.poll_close(cx, &self.cause));
                let _dropped_if_late = timeout_at(from_now(grace), close).await;
            }
            drop(self);
            delivered();
        };
        futures_util::future::join(end_handlers, say_goodbye).await;
    }

    /// Writes for as long as the peer keeps reading.
    async fn write_frames(&mut self) {
        let stall_timeout = self.link.settings().stall_timeout;
        let mut stall = pin!(sleep_until(from_now(stall_timeout)));
        std::future::poll_fn(|cx| {
            let before = self.frames.len();
            if self.poll_write(cx).is_ready() {
                return Poll::Ready(());
            }
            self.discard_input(cx);
            if self.transport.has_written_more() || self.frames.len() < before {
                stall.as_mut().reset(from_now(stall_timeout));
            }
            // A timer does not fire once the discarding has used up the task's budget.
            if Instant::now() >= stall.deadline() {
                Poll::Ready(())
            } else {
                stall.as_mut().poll(cx)
            }
        })
        .await;
    }

    fn poll_write(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        while ready!(self.transport.poll_flush(cx)).is_ok() && !self.frames.is_empty() {
            let mut bytes = 0;
            while bytes < BATCH_BYTES
                && let Some(frame) = self.frames.pop_front()
            {
                bytes += frame.cost();
                guarded(|| self.dispatcher.endpoint.observe(self.link.side(), &frame));
                self.transport.send(frame);
            }
        }
        Poll::Ready(())
    }

    /// The peer may be writing too, and may not read until it has finished.
    fn discard_input(&mut self, cx: &mut Context<'_>) {
        if (0..DISCARDED_PER_TURN)
            .all(|_| matches!(self.transport.poll_receive(cx), Poll::Ready(Ok(_))))
        {
            cx.waker().wake_by_ref();
        }
    }
}
