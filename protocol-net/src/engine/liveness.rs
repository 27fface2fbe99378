//! Whether the peer is still there, and still reads.

use std::time::{Duration, Instant};

use crate::settings::Settings;

pub(super) struct Liveness {
    ping_interval: Duration,
    stall_timeout: Duration,
    /// When the peer was last heard, or else pinged.
    quiet_since: Instant,
    has_pinged: bool,
    /// When a write that is blocked last got anywhere.
    stuck_since: Option<Instant>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Pulse {
    Fine,
    NeedsPing,
    Silent,
    Stalled,
}

impl Liveness {
    pub(super) const fn new(now: Instant, settings: &Settings) -> Self {
        Self {
            ping_interval: settings.ping_interval,
            stall_timeout: settings.stall_timeout,
            quiet_since: now,
            has_pinged: false,
            stuck_since: None,
        }
    }

    pub(super) const fn heard(&mut self, now: Instant) {
        (self.quiet_since, self.has_pinged) = (now, false);
    }

    /// Notes how a write has gone. A peer that makes room for more is alive, even though a ping
    /// cannot reach it before what is queued.
    pub(super) fn wrote(&mut self, now: Instant, has_advanced: bool, is_blocked: bool) {
        if has_advanced && self.stuck_since.take().is_some() {
            self.heard(now);
        }
        self.stuck_since = is_blocked.then(|| self.stuck_since.unwrap_or(now));
    }

    pub(super) fn stall_deadline(&self) -> Option<Instant> {
        self.stuck_since?.checked_add(self.stall_timeout)
    }

    pub(super) fn silence_deadline(&self) -> Option<Instant> {
        self.quiet_since.checked_add(self.ping_interval)
    }

    pub(super) fn check(&mut self, now: Instant) -> Pulse {
        let has_passed =
            |deadline: Option<Instant>| deadline.is_some_and(|deadline| deadline <= now);
        if has_passed(self.stall_deadline()) {
            Pulse::Stalled
        } else if !has_passed(self.silence_deadline()) {
            Pulse::Fine
        } else if self.has_pinged {
            Pulse::Silent
        } else {
            (self.quiet_since, self.has_pinged) = (now, true);
            Pulse::NeedsPing
        }
    }
}
