//! Whether the peer is still there.

use std::time::{Duration, Instant};

use super::after;

pub(crate) struct Liveness {
    interval: Duration,
    next: Option<Instant>,
    /// How many checks in a row have found silence. Counting spares a look at the clock per frame.
    silences: u8,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Pulse {
    Fine,
    Ping,
    Dead,
}

impl Liveness {
    pub(crate) fn new(now: Instant, interval: Duration) -> Self {
        Self { interval, next: after(now, interval), silences: 1 }
    }

    pub(crate) fn heard(&mut self) {
        self.silences = 0;
    }

    pub(crate) fn next_deadline(&self) -> Option<Instant> {
        self.next
    }

    pub(crate) fn check(&mut self, now: Instant) -> Pulse {
        if self.next.is_none_or(|next| now < next) {
            return Pulse::Fine;
        }
        self.next = after(now, self.interval);
        self.silences = self.silences.saturating_add(1);
        match self.silences {
            ..2 => Pulse::Fine,
            2 => Pulse::Ping,
            _ => Pulse::Dead,
        }
    }
}
