//! A connection's logic, with no I/O and no clock: pending calls, deadlines and limits.

mod liveness;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

pub(crate) use liveness::{Liveness, Pulse};

use crate::{CallError, Closed, Settings};

/// What a queued frame costs besides its bytes, so that many empty ones are bounded too.
pub(crate) const FRAME_OVERHEAD: usize = 64;

/// `W` is whatever waits for a reply.
pub(crate) struct Link<W> {
    settings: Settings,
    calls: BTreeMap<u64, (Option<Instant>, W)>,
    /// No call's deadline is before this.
    earliest: Option<Instant>,
    outbox: Vec<String>,
    /// Of the frames that are queued, and of those that are taken but not yet written.
    outgoing_bytes: usize,
    handlers: usize,
    /// Set once no new call is admitted.
    draining: Option<Closed>,
    closed: Option<Closed>,
}

/// `start` plus `wait`, or `None` for a wait that never ends.
pub(crate) fn after(start: Instant, wait: Duration) -> Option<Instant> {
    start.checked_add(wait)
}

pub(crate) fn sooner(a: Option<Instant>, b: Option<Instant>) -> Option<Instant> {
    a.into_iter().chain(b).min()
}

pub(crate) fn too_slow() -> Closed {
    Closed::new(Closed::POLICY, "too slow a reader")
}

impl<W> Link<W> {
    pub(crate) fn new(settings: Settings) -> Self {
        Self {
            settings,
            calls: BTreeMap::new(),
            earliest: None,
            outbox: Vec::new(),
            outgoing_bytes: 0,
            handlers: 0,
            draining: None,
            closed: None,
        }
    }

    /// Queues a request, and keeps `waiter` for its reply.
    pub(crate) fn start_call(
        &mut self,
        number: u64,
        frame: String,
        deadline: Option<Instant>,
        waiter: W,
    ) -> Result<(), (CallError, W)> {
        if let Some(closed) = &self.closed {
            return Err((closed.clone().into(), waiter));
        }
        if self.calls.len() >= self.settings.max_calls || !self.enqueue(frame) {
            return Err((CallError::Overloaded, waiter));
        }
        self.calls.insert(number, (deadline, waiter));
        self.earliest = sooner(self.earliest, deadline);
        Ok(())
    }

    /// Takes a call's waiter, for its reply or because it is given up. A late reply finds none.
    pub(crate) fn end_call(&mut self, number: u64) -> Option<W> {
        self.calls.remove(&number).map(|(_, waiter)| waiter)
    }

    pub(crate) fn calls(&self) -> usize {
        self.calls.len()
    }

    pub(crate) fn next_deadline(&self) -> Option<Instant> {
        self.earliest
    }

    pub(crate) fn overdue(&mut self, now: Instant) -> Vec<W> {
        let overdue =
            self.calls.extract_if(.., |_, (deadline, _)| deadline.is_some_and(|it| it <= now));
        let waiters = overdue.map(|(_, (_, waiter))| waiter).collect();
        self.earliest = self.calls.values().filter_map(|(deadline, _)| *deadline).min();
        waiters
    }

    /// Queues a reply or a notification. One that does not fit closes the link, since to drop it
    /// would be silence and to wait would let one slow reader stall its sender.
    pub(crate) fn send(&mut self, frame: String) -> Result<(), Closed> {
        if self.closed.is_none() && !self.enqueue(frame) {
            self.outbox = Vec::new();
            self.close(too_slow());
        }
        self.closed.clone().map_or(Ok(()), Err)
    }

    fn enqueue(&mut self, mut frame: String) -> bool {
        let bytes = self.outgoing_bytes + frame.len() + FRAME_OVERHEAD;
        let fits = bytes <= self.settings.max_outgoing_bytes;
        if fits {
            // A backlog holds no more than it is counted for.
            if self.outgoing_bytes > 1 << 16 {
                frame.shrink_to_fit();
            }
            self.outgoing_bytes = bytes;
            self.outbox.push(frame);
        }
        fits
    }

    pub(crate) fn has_outgoing(&self) -> bool {
        !self.outbox.is_empty()
    }

    /// The queued frames. They count against the limit until [`Self::written`].
    pub(crate) fn take_outgoing(&mut self) -> Vec<String> {
        std::mem::take(&mut self.outbox)
    }

    pub(crate) fn written(&mut self, frames: usize, bytes: usize) {
        self.outgoing_bytes = self.outgoing_bytes.saturating_sub(bytes + frames * FRAME_OVERHEAD);
    }

    /// Takes a handler's slot, or says why there is none.
    pub(crate) fn admit(&mut self) -> Result<(), &'static str> {
        match self.draining {
            Some(_) => Err("Shutting down"),
            None if self.handlers >= self.settings.max_handlers => Err("Too many calls in flight"),
            // A burst of calls with large results must not fill the queue, and so close the link.
            None if self.outgoing_bytes > self.settings.max_outgoing_bytes / 2 => {
                Err("Too many bytes are waiting")
            }
            None => {
                self.handlers += 1;
                Ok(())
            }
        }
    }

    pub(crate) fn release(&mut self) {
        self.handlers -= 1;
        self.close_if_drained();
    }

    /// Closes once the running handlers have replied.
    pub(crate) fn drain(&mut self, then: Closed) {
        self.draining.get_or_insert(then);
        self.close_if_drained();
    }

    fn close_if_drained(&mut self) {
        if let Some(then) = self.draining.clone().filter(|_| self.handlers == 0) {
            self.close(then);
        }
    }

    /// The first cause stands.
    pub(crate) fn close(&mut self, cause: Closed) {
        self.closed.get_or_insert(cause);
    }

    pub(crate) const fn closed(&self) -> Option<&Closed> {
        self.closed.as_ref()
    }

    pub(crate) fn abandon_calls(&mut self) -> Vec<W> {
        std::mem::take(&mut self.calls).into_values().map(|(_, waiter)| waiter).collect()
    }
}
