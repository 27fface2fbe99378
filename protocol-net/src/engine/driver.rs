//! Moves frames between a transport and the rest of the engine.
//!
//! Each turn does a bounded share of everything: timers, handlers, reading and writing. It ends by
//! looking at the state once more under its lock, and sleeps only if nothing is left to do, so no
//! change can slip in unnoticed.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::{Instant, Sleep, sleep_until};

use super::deadline::from_now;
use super::dispatcher::Dispatcher;
use super::endpoint::Endpoint;
use super::farewell::Farewell;
use super::link::Link;
use super::liveness::{Liveness, Pulse};
use super::state::State;
use crate::error::Closed;
use crate::lock::guarded;
use crate::transport::{BATCH_BYTES, Outgoing, Transport};

/// A turn reads at most so much, so that one busy peer holds up neither its own replies nor its thread.
const FRAMES_PER_TURN: usize = 128;
const BYTES_PER_TURN: usize = 256 << 10;

/// A turn writes at most so many batches, for the same reason.
const BATCHES_PER_TURN: usize = 8;

pub(crate) struct Driver<E: Endpoint> {
    transport: Box<dyn Transport>,
    link: Link,
    dispatcher: Dispatcher<E>,
    liveness: Liveness,
    login_deadline: Option<std::time::Instant>,
    timer: Pin<Box<Sleep>>,
    batch: Vec<Outgoing>,
    /// Whether the transport has not taken all that it was given. It will wake us when it can.
    is_blocked: bool,
    /// Whether reading has stopped until there is room for more.
    is_paused: bool,
    /// Whether the last turn left its frames for this one to write.
    has_put_off_writing: bool,
}

impl<E: Endpoint> Driver<E> {
    pub(crate) fn new(transport: Box<dyn Transport>, link: Link, endpoint: E) -> Self {
        let now = Instant::now();
        Self {
            transport,
            dispatcher: Dispatcher::new(link.clone(), endpoint),
            liveness: Liveness::new(now.into_std(), link.settings()),
            login_deadline: now.into_std().checked_add(link.settings().login_timeout),
            timer: Box::pin(sleep_until(now)),
            batch: Vec::new(),
            is_blocked: false,
            is_paused: false,
            has_put_off_writing: false,
            link,
        }
    }

    /// Runs the connection until it closes, and gives what is then left to do.
    pub(crate) async fn run(mut self) -> Farewell<E> {
        let cause = std::future::poll_fn(|cx| self.turn(cx)).await;
        tracing::debug!(code = cause.code, "closed");
        let frames = self.link.wind_up(cause.clone());
        guarded(|| self.dispatcher.endpoint.closed(&cause));
        Farewell::new(self.transport, &self.link, self.dispatcher, frames, cause)
    }

    fn turn(&mut self, cx: &mut Context<'_>) -> Poll<Closed> {
        self.link.driver_wakes();
        if let Some(cause) = self.link.close_cause().or_else(|| self.work(cx).err()) {
            self.dispatcher.start_remaining_notifications(cx);
            self.link.close(cause.clone());
            return Poll::Ready(self.link.close_cause().unwrap_or(cause));
        }
        let timer = self.timer.deadline().into_std();
        self.link.driver_sleeps(cx, |state| {
            state.close_cause(self.link.scope()).is_some()
                || state.has_outgoing() && !self.is_blocked
                || state.next_deadline().is_some_and(|deadline| deadline < timer)
                || self.dispatcher.has_work(state)
                || self.is_paused && !self.dispatcher.must_pause(state)
        });
        Poll::Pending
    }

    fn work(&mut self, cx: &mut Context<'_>) -> Result<(), Closed> {
        let now = Instant::now();
        // The runtime gives a task a budget of I/O for each turn, and reading could use it all.
        if self.is_blocked {
            self.write(now, cx)?;
        }
        self.dispatcher.poll_handlers(cx);
        self.dispatcher.start_waiting(FRAMES_PER_TURN, cx);
        self.read(now, cx)?;
        self.dispatcher.poll_handlers(cx);
        if now >= self.timer.deadline() {
            self.act_on_deadlines(now)?;
        }
        // With several calls open, more callers are probably about to run. Letting them first
        // turns many writes into one.
        let is_busy = self.link.inspect(|state| state.calls() > 1 && state.has_outgoing());
        self.has_put_off_writing = is_busy && !self.has_put_off_writing && !self.is_blocked;
        if !self.has_put_off_writing {
            self.write(now, cx)?;
        }
        self.set_timer(now, cx);
        Ok(())
    }

    fn read(&mut self, now: Instant, cx: &mut Context<'_>) -> Result<(), Closed> {
        let (mut frames, mut bytes) = (0, 0);
        loop {
            self.is_paused = self.dispatcher.must_pause_now();
            if self.is_paused {
                break;
            }
            if frames == FRAMES_PER_TURN || bytes >= BYTES_PER_TURN {
                cx.waker().wake_by_ref();
                break;
            }
            let Poll::Ready(received) = self.transport.poll_receive(cx)? else { break };
            (frames, bytes) = (frames + 1, bytes + received.as_bytes().len());
            self.dispatcher.receive(received, now, cx);
        }
        if self.transport.has_read_more() || frames > 0 {
            self.liveness.heard(now.into_std());
        }
        Ok(())
    }

    fn write(&mut self, now: Instant, cx: &mut Context<'_>) -> Result<(), Closed> {
        let mut has_advanced = false;
        for batches in 0.. {
            self.is_blocked = self.transport.poll_flush(cx)?.is_pending();
            has_advanced |= !self.is_blocked;
            if self.is_blocked {
                break;
            }
            let bytes = if batches < BATCHES_PER_TURN { BATCH_BYTES } else { 0 };
            self.link.change(|state| state.take_batch(bytes, &mut self.batch));
            if self.batch.is_empty() {
                break;
            }
            for frame in self.batch.drain(..) {
                guarded(|| self.dispatcher.endpoint.observe(self.link.side(), &frame));
                self.transport.send(frame);
            }
        }
        self.batch.shrink_to(FRAMES_PER_TURN);
        has_advanced |= self.transport.has_written_more();
        self.liveness.wrote(now.into_std(), has_advanced, self.is_blocked);
        Ok(())
    }

    fn act_on_deadlines(&mut self, now: Instant) -> Result<(), Closed> {
        self.link.time_out_calls(now);
        self.dispatcher.refuse_overdue(now);
        let now = now.into_std();
        if self.login_deadline.take_if(|deadline| *deadline <= now).is_some()
            && guarded(|| self.dispatcher.endpoint.has_logged_in()) != Some(true)
        {
            return Err(Closed::new(Closed::POLICY, "no login in time"));
        }
        match self.liveness.check(now) {
            Pulse::Fine => {}
            // Silence says nothing if the transport cannot ping, or if we are not listening.
            Pulse::NeedsPing if !self.transport.ping() || self.is_paused => {
                self.liveness.heard(now);
            }
            Pulse::NeedsPing => {}
            Pulse::Silent if self.is_paused => self.liveness.heard(now),
            Pulse::Silent => {
                return Err(Closed::new(Closed::LOST, "the peer does not answer pings"));
            }
            Pulse::Stalled => return Err(Closed::stalled()),
        }
        Ok(())
    }

    /// The timer is moved only when it must be, and may well fire with nothing to do.
    fn set_timer(&mut self, now: Instant, cx: &mut Context<'_>) {
        let deadlines = [
            self.link.inspect(State::next_deadline),
            self.dispatcher.next_deadline(),
            self.liveness.silence_deadline(),
            self.liveness.stall_deadline(),
            self.login_deadline,
        ];
        let next = deadlines.into_iter().flatten().min().map(Instant::from_std);
        if now >= self.timer.deadline() || next.is_some_and(|next| next < self.timer.deadline()) {
            let never = from_now(Duration::MAX);
            self.timer.as_mut().reset(next.map_or(never, |next| next.min(never)));
        }
        if self.timer.poll_unpin(cx).is_ready() {
            cx.waker().wake_by_ref();
        }
    }
}
