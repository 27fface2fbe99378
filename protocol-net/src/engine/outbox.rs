//! The frames that wait to be written, in order.

use std::collections::VecDeque;

use crate::transport::Outgoing;

/// Each kind has a share of its own, so that a flood of one cannot shut out another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Reply,
    /// An error for a frame that no handler has seen.
    Refusal,
    Notification,
}

#[derive(Debug)]
pub(super) enum Entry {
    Frame(Kind, Outgoing),
    /// The table of calls has the frame, so that a call which is given up takes it away.
    Call(u64),
}

#[derive(Debug, Default)]
pub(super) struct Outbox {
    /// Each entry has a number, which counts up from the first that was ever queued.
    entries: VecDeque<(u64, Entry)>,
    next_number: u64,
    bytes: [usize; 3],
}

/// An empty outbox keeps room for so many entries.
const KEPT_CAPACITY: usize = 128;

impl Outbox {
    pub(super) fn push(&mut self, entry: Entry) {
        if let Entry::Frame(kind, frame) = &entry {
            self.bytes[*kind as usize] += frame.cost();
        }
        self.entries.push_back((self.next_number, entry));
        self.next_number += 1;
    }

    pub(super) fn pop(&mut self) -> Option<Entry> {
        let (_, entry) = self.entries.pop_front()?;
        if let Entry::Frame(kind, frame) = &entry {
            self.bytes[*kind as usize] -= frame.cost();
        }
        if self.entries.is_empty() {
            self.entries.shrink_to(KEPT_CAPACITY);
        }
        Some(entry)
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn bytes_of(&self, kind: Kind) -> usize {
        self.bytes[kind as usize]
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes.iter().sum()
    }

    /// The number that the next entry will get.
    pub(super) const fn end(&self) -> u64 {
        self.next_number
    }

    /// The number of the first entry that has not been taken.
    pub(super) fn start(&self) -> u64 {
        self.entries.front().map_or(self.next_number, |(number, _)| *number)
    }

    pub(super) fn retain_calls(&mut self, is_wanted: impl Fn(u64) -> bool) {
        self.entries.retain(|(_, entry)| !matches!(entry, Entry::Call(call) if !is_wanted(*call)));
    }

    /// Empties it, and gives all but the calls.
    pub(super) fn take_frames(&mut self) -> VecDeque<Outgoing> {
        self.bytes = [0; 3];
        let frame =
            |(_, entry)| if let Entry::Frame(_, frame) = entry { Some(frame) } else { None };
        std::mem::take(&mut self.entries).into_iter().filter_map(frame).collect()
    }
}
