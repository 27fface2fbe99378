//! The calls that we have made, from when they wait for room until they are answered.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap};
use std::time::Instant;

use foldhash::fast::FixedState;

use crate::transport::Outgoing;

/// What a handle, and each call through it, belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    /// The connection with this number. Such calls go first, since logins are among them.
    Connection(u64),
    /// Whichever connection a client has, once that has logged in.
    Session,
}

/// `W` is whatever waits for the reply.
pub(super) struct Call<W> {
    pub(super) waiter: W,
    pub(super) frame: Outgoing,
    pub(super) deadline: Option<Instant>,
    pub(super) scope: Scope,
    /// Whether it is sent again on the next connection, if this one is lost before the reply.
    pub(super) is_repeatable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Waiting,
    InOutbox,
    Sent,
}

/// The tables keep room for so many calls more than they hold.
const SPARE: usize = 128;

pub(super) struct Calls<W> {
    /// The numbers are our own, so no peer can choose ones that collide.
    by_number: HashMap<u64, (Stage, Call<W>), FixedState>,
    /// The deadlines of calls that have ended are cleared out in bulk, which is quicker than one by one.
    deadlines: BinaryHeap<Reverse<(Instant, u64)>>,
    waiting: BTreeSet<(Scope, u64)>,
    sent: usize,
    bytes_in_outbox: usize,
    /// The calls that were sent and then given up, until the peer has been told.
    pub(super) abandoned: Vec<u64>,
}

impl<W> Calls<W> {
    pub(super) fn new() -> Self {
        Self {
            by_number: HashMap::default(),
            deadlines: BinaryHeap::new(),
            waiting: BTreeSet::new(),
            sent: 0,
            bytes_in_outbox: 0,
            abandoned: Vec::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.by_number.len()
    }

    pub(super) fn contains(&self, number: u64) -> bool {
        self.by_number.contains_key(&number)
    }

    /// How many are in the outbox or have been sent.
    pub(super) fn in_flight(&self) -> usize {
        self.by_number.len() - self.waiting.len()
    }

    pub(super) const fn sent(&self) -> usize {
        self.sent
    }

    /// The number of the call that has been sent, if there is just one.
    pub(super) fn only_sent(&self) -> Option<u64> {
        let mut sent = self.by_number.iter().filter(|(_, (stage, _))| *stage == Stage::Sent);
        (self.sent == 1).then(|| sent.next().map(|(number, _)| *number))?
    }

    pub(super) const fn bytes_in_outbox(&self) -> usize {
        self.bytes_in_outbox
    }

    pub(super) fn add(&mut self, number: u64, call: Call<W>) {
        self.deadlines.extend(call.deadline.map(|deadline| Reverse((deadline, number))));
        self.waiting.insert((call.scope, number));
        self.by_number.insert(number, (Stage::Waiting, call));
    }

    /// Adds a call whose frame travels in a batch, which is queued by itself.
    pub(super) fn add_sent(&mut self, number: u64, call: Call<W>) {
        self.deadlines.extend(call.deadline.map(|deadline| Reverse((deadline, number))));
        self.sent += 1;
        self.by_number.insert(number, (Stage::Sent, call));
    }

    /// The scope of the call whose turn is next.
    pub(super) fn next_waiting(&self) -> Option<Scope> {
        self.waiting.first().map(|(scope, _)| *scope)
    }

    /// Gives that call its turn, and gives its number for the outbox.
    pub(super) fn admit_next(&mut self) -> Option<u64> {
        let (_, number) = self.waiting.pop_first()?;
        let (stage, call) = self.by_number.get_mut(&number)?;
        *stage = Stage::InOutbox;
        self.bytes_in_outbox += call.frame.cost();
        Some(number)
    }

    /// The frame of a call that has reached the front of the outbox, unless it has been given up.
    pub(super) fn send(&mut self, number: u64) -> Option<Outgoing> {
        let (stage, call) = self.by_number.get_mut(&number)?;
        *stage = Stage::Sent;
        self.sent += 1;
        self.bytes_in_outbox -= call.frame.cost();
        Some(if call.is_repeatable { call.frame.clone() } else { std::mem::take(&mut call.frame) })
    }

    /// Takes the waiter of a call that a reply has come for. No peer can answer what it has not been sent.
    pub(super) fn answer(&mut self, number: u64) -> Option<W> {
        self.by_number.get(&number).filter(|(stage, _)| *stage == Stage::Sent)?;
        self.remove(number)
    }

    /// Takes the waiter of a call that nobody waits for any more.
    pub(super) fn give_up(&mut self, number: u64) -> Option<W> {
        let is_sent = self.by_number.get(&number).is_some_and(|(stage, _)| *stage == Stage::Sent);
        self.abandoned.extend(is_sent.then_some(number));
        self.remove(number)
    }

    fn remove(&mut self, number: u64) -> Option<W> {
        let (stage, call) = self.by_number.remove(&number)?;
        match stage {
            Stage::Waiting => _ = self.waiting.remove(&(call.scope, number)),
            Stage::InOutbox => self.bytes_in_outbox -= call.frame.cost(),
            Stage::Sent => self.sent -= 1,
        }
        let room = 2 * self.len() + SPARE;
        if self.deadlines.len() > room {
            self.deadlines.retain(|Reverse((_, number))| self.by_number.contains_key(number));
            self.deadlines.shrink_to(2 * room);
        }
        if self.by_number.capacity() > 4 * room {
            self.by_number.shrink_to(room);
        }
        Some(call.waiter)
    }

    /// No call's deadline is before this.
    pub(super) fn next_deadline(&self) -> Option<Instant> {
        self.deadlines.peek().map(|Reverse((deadline, _))| *deadline)
    }

    pub(super) fn remove_overdue(&mut self, now: Instant) -> Vec<W> {
        let mut waiters = Vec::new();
        while let Some(&Reverse((deadline, number))) = self.deadlines.peek()
            && (deadline <= now || !self.contains(number))
        {
            self.deadlines.pop();
            waiters.extend(self.give_up(number));
        }
        waiters
    }

    /// Removes the calls that end with their connection. The others wait again, in their order.
    /// `survives` is given each call, and whether it has been sent.
    pub(super) fn lose_connection(&mut self, survives: impl Fn(&Call<W>, bool) -> bool) -> Vec<W> {
        let mut failed = Vec::new();
        // Most of a server's connections never make a call.
        if self.by_number.capacity() == 0 {
            return failed;
        }
        let mut calls = Vec::from_iter(std::mem::replace(self, Self::new()).by_number);
        calls.sort_unstable_by_key(|(number, _)| *number);
        for (number, (stage, call)) in calls {
            if survives(&call, stage == Stage::Sent) {
                self.add(number, call);
            } else {
                failed.push(call.waiter);
            }
        }
        failed
    }
}
