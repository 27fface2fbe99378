//! The peer's calls and notifications that wait for a handler, in wire order.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use moltzap_protocol::rpc::{Request, RequestId};

use super::batch::Batch;
use super::state::Load;

pub(super) enum Work<C, N> {
    Call { request: Request<C>, batch: Option<Arc<Batch>> },
    Notification(N),
}

/// A call that will get no handler, and is still owed a reply.
pub(super) struct Unanswered {
    pub(super) id: RequestId,
    pub(super) batch: Option<Arc<Batch>>,
}

pub(super) struct Waiting<C, N> {
    pub(super) work: Work<C, N>,
    /// The memory that it takes.
    pub(super) bytes: usize,
}

impl<C, N> Waiting<C, N> {
    pub(super) const fn is_call(&self) -> bool {
        matches!(self.work, Work::Call { .. })
    }

    pub(super) const fn load(&self) -> Load {
        Load { is_call: self.is_call(), bytes: self.bytes }
    }

    fn unanswered(self) -> Option<Unanswered> {
        match self.work {
            Work::Call { request, batch } => Some(Unanswered { id: request.id, batch }),
            Work::Notification(_) => None,
        }
    }
}

pub(super) struct Intake<C, N> {
    /// A call has the time by which its caller has probably given up. A notification has none.
    queue: VecDeque<(Waiting<C, N>, Option<Instant>)>,
    calls: usize,
    bytes: usize,
    max_bytes: usize,
    /// No deadline in the queue is before this.
    earliest: Option<Instant>,
}

impl<C, N> Intake<C, N> {
    pub(super) const fn new(max_bytes: usize) -> Self {
        Self { queue: VecDeque::new(), calls: 0, bytes: 0, max_bytes, earliest: None }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub(super) const fn is_full(&self) -> bool {
        self.bytes > self.max_bytes
    }

    pub(super) const fn has_calls(&self) -> bool {
        self.calls > 0
    }

    /// What is next in turn.
    pub(super) fn front(&self) -> Option<&Waiting<C, N>> {
        self.queue.front().map(|(waiting, _)| waiting)
    }

    /// Deadlines come in their order, since each is the same time after its frame.
    pub(super) fn push(&mut self, waiting: Waiting<C, N>, deadline: Option<Instant>) {
        self.calls += usize::from(waiting.is_call());
        self.bytes += waiting.bytes;
        self.earliest = self.earliest.or(deadline);
        self.queue.push_back((waiting, deadline));
    }

    pub(super) fn pop(&mut self) -> Option<Waiting<C, N>> {
        self.remove(0)
    }

    pub(super) fn pop_newest_call(&mut self) -> Option<Unanswered> {
        let place = self.queue.iter().rposition(|(waiting, _)| waiting.is_call())?;
        self.remove(place)?.unanswered()
    }

    pub(super) fn remove_call(&mut self, id: &RequestId) -> Option<Unanswered> {
        let has_it = |(waiting, _): &(Waiting<C, N>, _)| matches!(&waiting.work, Work::Call { request, .. } if request.id == *id);
        self.remove(self.queue.iter().position(has_it)?)?.unanswered()
    }

    pub(super) const fn next_deadline(&self) -> Option<Instant> {
        self.earliest
    }

    pub(super) fn pop_overdue_call(&mut self, now: Instant) -> Option<Unanswered> {
        let place = self.queue.iter().position(|(waiting, _)| waiting.is_call());
        self.earliest = place.and_then(|place| self.queue[place].1);
        self.remove(place.filter(|_| self.earliest.is_some_and(|deadline| deadline <= now))?)?
            .unanswered()
    }

    fn remove(&mut self, place: usize) -> Option<Waiting<C, N>> {
        let (waiting, _) = self.queue.remove(place)?;
        self.calls -= usize::from(waiting.is_call());
        self.bytes -= waiting.bytes;
        if self.queue.is_empty() {
            *self = Self::new(self.max_bytes);
        }
        Some(waiting)
    }
}
