//! What the handles of a connection share, and every decision about room.
//!
//! Nothing is refused or closed for being slow. Our calls wait for room until their deadlines, and
//! the peer's calls are not started while our output is backed up. Only a notification, whose sender
//! does not wait, can find its share of the outbox full.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use moltzap_protocol::rpc::{RequestId, RpcError};

use super::budget::Budget;
use super::calls::{Call, Calls, Scope};
use super::outbox::{Entry, Kind, Outbox};
use crate::cancel::Cancel;
use crate::error::{CallError, Closed, SendError};
use crate::settings::{Order, Settings};
use crate::transport::Outgoing;

/// So many calls may await a reply or their turn. Each has a caller who waits, so few programs have more.
const MOST_CALLS: usize = 1 << 20;

/// A connection may queue this much even when its server's budget is spent, so that slow readers
/// do not silence the others. Only what is queued beyond it counts against that budget.
const ALLOWANCE: usize = 64 << 10;

/// `W` is whatever waits for a reply.
pub(super) struct State<W> {
    settings: Settings,
    budget: Arc<Budget>,
    calls: Calls<W>,
    outbox: Outbox,
    /// The outbox's entries before this number have been written.
    written: u64,
    /// How many calls have been given up since their entries were last cleared out of the outbox.
    given_up: usize,
    /// The number of our latest call.
    latest_call: u64,
    /// The latest call before our latest notification, until the answer to a later call shows that the
    /// peer has read past that notification.
    notified_after: Option<u64>,
    running: Running,
    /// What other tasks have asked the driver to stop.
    cancels: Vec<Cancel>,
    /// The reply, if any, of each call whose handler is being stopped.
    pub(super) stopping: HashMap<RequestId, Option<RpcError>>,
    /// Why the peer will send no more, if it has said so and may still be reading.
    hangup: Option<Closed>,
    /// The number of the connection. A client that reconnects has one after another.
    connection: u64,
    phase: Phase,
    /// Why the latest connection to end did so.
    last_cause: Closed,
    /// Whether another connection will follow this one, or the first is yet to come.
    is_renewed: bool,
    reconnects: bool,
}

/// The peer's calls and notifications that are being handled.
#[derive(Default)]
struct Running {
    calls: usize,
    notifications: usize,
    bytes: usize,
}

impl Running {
    const fn count_of(&mut self, load: Load) -> &mut usize {
        if load.is_call { &mut self.calls } else { &mut self.notifications }
    }
}

/// What the driver is to do on behalf of other tasks.
pub(super) struct Errands {
    pub(super) cancels: Vec<Cancel>,
    /// The numbers of our calls that were sent and then given up.
    pub(super) abandoned: Vec<u64>,
}

/// What one call or notification of the peer's takes while it is handled.
#[derive(Clone, Copy)]
pub(super) struct Load {
    pub(super) is_call: bool,
    pub(super) bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Only the calls of this very connection are sent, and those of the session wait.
    LoggingIn,
    Open,
    /// The peer's new calls are refused.
    Draining,
    Closed,
}

impl<W> State<W> {
    /// A state whose first connection is yet to be opened.
    pub(super) fn new(settings: Settings, budget: Arc<Budget>, reconnects: bool) -> Self {
        Self {
            settings,
            budget,
            calls: Calls::new(),
            outbox: Outbox::default(),
            written: 0,
            given_up: 0,
            latest_call: 0,
            notified_after: None,
            running: Running::default(),
            cancels: Vec::new(),
            stopping: HashMap::new(),
            hangup: None,
            connection: 0,
            phase: Phase::Closed,
            last_cause: Closed::new(Closed::LOST, "it has not been opened"),
            is_renewed: true,
            reconnects,
        }
    }

    /// Begins the next connection.
    pub(super) fn open(&mut self, phase: Phase) -> Scope {
        self.connection += 1;
        self.running = Running::default();
        self.notified_after = None;
        // A session that has been ended meanwhile stays so.
        if self.is_renewed {
            (self.phase, self.is_renewed) = (phase, self.reconnects);
        }
        Scope::Connection(self.connection)
    }

    /// Moves on to `phase`, unless the connection has closed.
    pub(super) fn enter(&mut self, phase: Phase) {
        if self.phase != Phase::Closed {
            self.phase = phase;
            self.admit_calls();
        }
    }

    pub(super) fn is_draining(&self) -> bool {
        self.phase == Phase::Draining
    }

    /// Closes what `scope` stands for. The first cause stands.
    pub(super) fn close(&mut self, scope: Scope, cause: Closed) {
        if self.close_cause(scope).is_none() {
            self.is_renewed &= scope != Scope::Session;
            (self.phase, self.last_cause) = (Phase::Closed, cause);
        }
    }

    pub(super) fn close_cause(&self, scope: Scope) -> Option<&Closed> {
        let is_closed = match scope {
            Scope::Connection(number) => number != self.connection || self.phase == Phase::Closed,
            Scope::Session => self.phase == Phase::Closed && !self.is_renewed,
        };
        is_closed.then_some(&self.last_cause)
    }

    /// Notes that the peer will send no more, and gives the waiters of the calls that it has not answered.
    pub(super) fn hang_up(&mut self, cause: Closed) -> Vec<W> {
        self.hangup = Some(cause);
        self.calls.lose_connection(|_, _| false)
    }

    /// Why nothing more will come from the peer, if that is so.
    pub(super) fn end_of_input(&self, scope: Scope) -> Option<&Closed> {
        self.close_cause(scope).or(self.hangup.as_ref())
    }

    pub(super) fn cancel(&mut self, cancel: Cancel) {
        self.cancels.extend((self.phase != Phase::Closed).then_some(cancel));
    }

    pub(super) const fn has_errands(&self) -> bool {
        !self.cancels.is_empty() || !self.calls.abandoned.is_empty()
    }

    pub(super) fn take_errands(&mut self) -> Errands {
        Errands {
            cancels: std::mem::take(&mut self.cancels),
            abandoned: std::mem::take(&mut self.calls.abandoned),
        }
    }

    /// After a close: the waiters of the calls that it has ended, and the frames that are still to be written.
    pub(super) fn take_remains(&mut self) -> (Vec<W>, VecDeque<Outgoing>) {
        if self.phase != Phase::Closed {
            return (Vec::new(), VecDeque::new());
        }
        // It may be this very call that was too large, and it would only close the next connection.
        let (is_renewed, may_repeat) = (self.is_renewed, self.last_cause.code != Closed::TOO_BIG);
        let failed = self.calls.lose_connection(|call, was_sent| {
            is_renewed
                && call.scope == Scope::Session
                && (!was_sent || call.is_repeatable && may_repeat)
        });
        (failed, self.outbox.take_frames())
    }

    /// How many bytes each kind of frame may have in the outbox.
    fn room(&self) -> usize {
        let is_spent = self.budget.bytes() >= self.settings.max_total_outgoing_bytes;
        self.settings.max_outgoing_bytes.min(if is_spent { ALLOWANCE } else { usize::MAX })
    }

    /// Adds a call, which is sent when its turn comes. A refused one is given back, since its waiter
    /// must not be dropped under the lock.
    pub(super) fn start_call(
        &mut self,
        number: u64,
        mut call: Call<W>,
    ) -> Result<(), (CallError, W)> {
        if let Some(cause) = self.end_of_input(call.scope) {
            return Err((cause.clone().into(), call.waiter));
        }
        if self.calls.len() >= MOST_CALLS {
            return Err((CallError::Overloaded, call.waiter));
        }
        call.is_repeatable &= self.is_renewed && call.scope == Scope::Session;
        self.latest_call = self.latest_call.max(number);
        self.calls.add(number, call);
        self.admit_calls();
        Ok(())
    }

    /// Queues the one `frame` of a batch of `calls`. Like a notification, it must find room at once.
    pub(super) fn start_batch(
        &mut self,
        scope: Scope,
        frame: Outgoing,
        calls: &mut Vec<(u64, Call<W>)>,
    ) -> Result<(), SendError> {
        self.notify(scope, frame)?;
        for (number, call) in calls.drain(..) {
            self.latest_call = self.latest_call.max(number);
            self.calls.add_sent(number, call);
        }
        Ok(())
    }

    fn admit_calls(&mut self) {
        while let Some(scope) = self.calls.next_waiting()
            && self.is_writable(scope)
            && self.calls.in_flight() < self.settings.max_calls.max(1)
            && self.calls.bytes_in_outbox() <= self.room()
            && let Some(number) = self.calls.admit_next()
        {
            self.outbox.push(Entry::Call(number));
        }
    }

    fn is_writable(&self, scope: Scope) -> bool {
        match scope {
            Scope::Connection(_) => self.close_cause(scope).is_none(),
            Scope::Session => matches!(self.phase, Phase::Open | Phase::Draining),
        }
    }

    pub(super) fn answer_call(&mut self, number: u64) -> Option<W> {
        let waiter = self.calls.answer(number);
        self.notified_after.take_if(|earlier| waiter.is_some() && *earlier < number);
        self.admit_calls();
        waiter
    }

    /// Answers the one call that is in flight, unless the peer may have meant another frame of ours.
    pub(super) fn answer_only_call(&mut self) -> Option<W> {
        let number = self.calls.only_sent().filter(|_| self.notified_after.is_none())?;
        self.answer_call(number)
    }

    /// A call that has not been written yet never will be.
    pub(super) fn give_up_call(&mut self, number: u64) -> Option<W> {
        let waiter = self.calls.give_up(number);
        self.forget_calls(1);
        waiter
    }

    pub(super) fn remove_overdue_calls(&mut self, now: Instant) -> Vec<W> {
        let waiters = self.calls.remove_overdue(now);
        self.forget_calls(waiters.len());
        waiters
    }

    fn forget_calls(&mut self, count: usize) {
        self.given_up += count;
        if self.given_up > self.outbox.len() / 2 {
            self.given_up = 0;
            self.outbox.retain_calls(|number| self.calls.contains(number));
        }
        self.admit_calls();
    }

    pub(super) fn next_deadline(&self) -> Option<Instant> {
        self.calls.next_deadline()
    }

    pub(super) fn calls(&self) -> usize {
        self.calls.len()
    }

    /// Whether a frame that we wait for may lie behind those that we have not read.
    pub(super) const fn awaits_reply(&self) -> bool {
        self.calls.sent() > 0
    }

    pub(super) fn can_notify(&self, scope: Scope) -> bool {
        self.is_writable(scope) && self.outbox.bytes_of(Kind::Notification) <= self.room()
    }

    /// Whether so few notifications wait that one more holds nothing else up.
    pub(super) fn has_few_notifications(&self) -> bool {
        self.outbox.bytes_of(Kind::Notification) <= ALLOWANCE.min(self.room() / 4)
    }

    pub(super) fn notify(&mut self, scope: Scope, frame: Outgoing) -> Result<(), SendError> {
        if !self.is_writable(scope) {
            return Err(self.last_cause.clone().into());
        }
        if !self.can_notify(scope) {
            return Err(SendError::Full);
        }
        self.notified_after = Some(self.latest_call);
        self.queue(Kind::Notification, frame);
        Ok(())
    }

    /// A reply always has room, since its handler was only started when there was some.
    pub(super) fn reply(&mut self, scope: Scope, kind: Kind, frame: Outgoing) {
        if self.is_writable(scope) {
            self.queue(kind, frame);
        }
    }

    fn queue(&mut self, kind: Kind, frame: Outgoing) {
        let frame = if self.outbox.bytes() > ALLOWANCE { self.budget.charge(frame) } else { frame };
        self.outbox.push(Entry::Frame(kind, frame));
    }

    /// Whether the peer has been refused so often that it must read before we read any more.
    pub(super) fn has_too_many_refusals(&self) -> bool {
        self.outbox.bytes_of(Kind::Refusal) > self.room().max(ALLOWANCE)
    }

    /// Whether one more of the peer's calls or notifications may be handled now.
    ///
    /// Half of the outbox is kept free for what running handlers will notify. A notification waits
    /// for no call, since a call may wait for a reply that lies behind it.
    pub(super) fn can_start_handler(&self, load: Load) -> bool {
        let (most, running) = (self.settings.max_handlers.max(1), &self.running);
        let has_memory = running.bytes <= self.settings.incoming.max_memory();
        let is_its_turn = match self.settings.order {
            Order::SideBySide => true,
            Order::NotificationsFirst => running.notifications == 0,
            Order::OneAtATime => self.is_idle(),
        };
        if !is_its_turn {
            return false;
        }
        if !load.is_call {
            return running.notifications == 0 || running.notifications < most && has_memory;
        }
        let output = self.outbox.bytes_of(Kind::Reply) + self.outbox.bytes_of(Kind::Notification);
        running.calls < most && has_memory && output <= self.room() / 2
    }

    /// Counts a handler among the running ones, if it may start.
    pub(super) fn try_start_handler(&mut self, load: Load) -> bool {
        let can_start = self.can_start_handler(load);
        if can_start {
            *self.running.count_of(load) += 1;
            self.running.bytes += load.bytes;
        }
        can_start
    }

    pub(super) fn end_handler(&mut self, scope: Scope, load: Load) {
        if scope == Scope::Connection(self.connection) {
            *self.running.count_of(load) -= 1;
            self.running.bytes -= load.bytes;
        }
    }

    pub(super) const fn is_idle(&self) -> bool {
        self.running.calls == 0 && self.running.notifications == 0
    }

    pub(super) fn has_outgoing(&self) -> bool {
        self.outbox.len() > 0
    }

    /// Moves frames into `batch` until it has about `bytes`. All that were taken before have been written.
    pub(super) fn take_batch(&mut self, bytes: usize, batch: &mut Vec<Outgoing>) {
        self.written = self.outbox.start();
        let mut taken = 0;
        while taken < bytes
            && self.phase != Phase::Closed
            && let Some(entry) = self.outbox.pop()
        {
            let frame = match entry {
                Entry::Frame(_, frame) => Some(frame),
                Entry::Call(number) => self.calls.send(number),
            };
            taken += frame.as_ref().map_or(0, Outgoing::cost);
            batch.extend(frame);
        }
        self.admit_calls();
    }

    /// A mark after all that has been queued so far.
    pub(super) const fn mark(&self) -> Mark {
        Mark { connection: self.connection, entry: self.outbox.end() }
    }

    /// Whether all before `mark` has been written. It is an error if that can no longer be told.
    pub(super) fn has_written(&self, mark: Mark) -> Result<bool, Closed> {
        let has_written = mark.connection == self.connection && self.written >= mark.entry;
        match self.close_cause(Scope::Connection(mark.connection)) {
            Some(cause) if !has_written => Err(cause.clone()),
            _ => Ok(has_written),
        }
    }

    #[cfg(test)]
    pub(super) fn assert_within_bounds(&self, largest_frame: usize, most_running: usize) {
        let room = self.settings.max_outgoing_bytes;
        assert!(self.calls.in_flight() <= self.settings.max_calls);
        assert!(self.calls.bytes_in_outbox() <= room + largest_frame);
        assert!(self.outbox.bytes_of(Kind::Notification) <= room + largest_frame);
        assert!(self.outbox.bytes_of(Kind::Refusal) <= room.max(ALLOWANCE) + largest_frame);
        assert!(self.outbox.bytes_of(Kind::Reply) <= room / 2 + most_running * largest_frame);
        assert!(self.running.calls.max(self.running.notifications) <= most_running);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    connection: u64,
    entry: u64,
}
