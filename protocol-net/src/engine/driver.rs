//! Moves frames between a transport and the rest of the engine.
//!
//! Each turn does a bounded share of everything: timers, handlers, reading and writing. It ends by
//! looking at the state once more under its lock, and sleeps only if nothing is left to do, so no
//! change can slip in unnoticed.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::FutureExt;
use moltzap_protocol::rpc::{Response, RpcError, Side};
use tokio::time::{Instant, Sleep, sleep_until};

use super::deadline::from_now;
use super::dispatcher::Dispatcher;
use super::endpoint::Endpoint;
use super::farewell::Farewell;
use super::link::{Carrier, Link};
use super::liveness::{Liveness, Pulse};
use super::state::{Errands, State};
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
    /// Whether this turn reads before it polls any handler.
    reads_first: bool,
    /// Why the peer will send no more, while we still answer what it has sent.
    input_end: Option<Closed>,
    /// When we stop waiting for the handlers of a peer that has hung up.
    hangup_deadline: Option<std::time::Instant>,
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
            reads_first: false,
            input_end: None,
            hangup_deadline: None,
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
        self.run_errands(self.link.driver_wakes());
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
                || state.has_errands()
                || self.input_end.is_some() && self.dispatcher.is_done(state)
                || self.is_paused && !self.dispatcher.must_pause(state)
        });
        Poll::Pending
    }

    fn run_errands(&mut self, Errands { cancels, abandoned }: Errands) {
        cancels.into_iter().for_each(|cancel| self.dispatcher.cancel(cancel));
        for number in abandoned {
            self.transport.give_up(number);
            let (regret, id) = (self.dispatcher.endpoint.regret(), self.link.id_of(number));
            if let Some(frame) = regret.and_then(|it| guarded(|| it(self.link.encoder(), &id))?) {
                let _only_a_courtesy = self.link.notify(frame);
            }
        }
    }

    fn work(&mut self, cx: &mut Context<'_>) -> Result<(), Closed> {
        let now = Instant::now();
        // The runtime gives a task a budget of I/O for each turn. The reading or the handlers could
        // use it all on every turn, so whenever it runs out they take turns at going first.
        if self.is_blocked {
            self.write(now, cx)?;
        }
        if !self.reads_first {
            self.dispatcher.poll_handlers(cx);
        }
        self.dispatcher.start_waiting(FRAMES_PER_TURN, cx);
        self.read(now, cx)?;
        self.dispatcher.poll_handlers(cx);
        self.reads_first = !self.reads_first && !tokio::task::coop::has_budget_remaining();
        if let Some(cause) = &self.input_end
            && self.link.inspect(|state| self.dispatcher.is_done(state))
        {
            return Err(cause.clone());
        }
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
        while self.input_end.is_none() {
            self.is_paused = self.dispatcher.must_pause_now();
            if self.is_paused {
                break;
            }
            if frames == FRAMES_PER_TURN || bytes >= BYTES_PER_TURN {
                cx.waker().wake_by_ref();
                break;
            }
            match self.transport.poll_receive(cx) {
                Poll::Pending => break,
                Poll::Ready(Ok(received)) => {
                    (frames, bytes) = (frames + 1, bytes + received.as_bytes().len());
                    self.dispatcher.receive(received, now, cx);
                }
                Poll::Ready(Err(cause)) => self.end_input(cause, now)?,
            }
        }
        while let Some((calls, error)) = self.transport.next_ended_exchange() {
            calls.clone().for_each(|number| self.link.end_call(number, || Err(error.clone())));
            if calls.is_empty() {
                self.dispatcher.endpoint.undelivered(error);
            }
        }
        if self.transport.has_read_more() || frames > 0 {
            self.liveness.heard(now.into_std());
        }
        Ok(())
    }

    /// Closes, unless we are a server whose client may still be reading.
    fn end_input(&mut self, cause: Closed, now: Instant) -> Result<(), Closed> {
        let is_heard = self.transport.writes_after_input_ends() && cause.code != Closed::LOST;
        if !is_heard || self.link.side() == Side::Client {
            return Err(cause);
        }
        // Such a transport has no close codes, so this is the only way to say what was wrong.
        if cause.code != Closed::NORMAL {
            let error = RpcError::new(
                RpcError::INVALID_REQUEST,
                format!("Invalid request frame: {}", cause.reason),
            );
            self.link.refuse(Response { id: None, outcome: Err(error) });
        }
        // The body of an HTTP request always ends, which does not mean that its client is leaving.
        if self.link.carrier() == Carrier::Duplex {
            self.link.hang_up(&cause);
            self.hangup_deadline = now.into_std().checked_add(self.link.settings().handler_timeout);
        }
        self.input_end = Some(cause);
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
        if let Some(cause) =
            self.input_end.take_if(|_| self.hangup_deadline.is_some_and(|it| it <= now))
        {
            return Err(cause);
        }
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
            self.hangup_deadline,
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
