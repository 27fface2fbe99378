//! One input at work: the clock, its timers, and the delivery of what it causes.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::records::{Caller, Timer, TimerKey};
use super::{ConnectionId, Correction, Effects, Event, Given, ReferenceState, Sent, Status};
use crate::catalog::Notification;
use crate::layers::identity::AgentId;
use crate::rpc::InternalError;
use crate::wire::{DateTime, Uuid};

/// An open connection, and its agent.
type Login = (ConnectionId, AgentId);

pub(super) struct Step<'s> {
    pub(super) state: &'s mut ReferenceState,
    pub(super) ids: [Uuid; 2],
    pub(super) effects: Effects,
}

impl ReferenceState {
    /// Input: time passes until `now`. Every input that can cause events does this first.
    pub fn advance(&mut self, now: i64) -> Effects {
        Step::begin(self, Given { now, ids: [Uuid::nil(); 2] }).effects
    }

    /// When time alone will next change something.
    pub fn next_deadline(&self) -> Option<i64> {
        self.timers.first_key_value().map(|((due, _), _)| *due)
    }

    pub(super) fn time(&self) -> DateTime {
        DateTime::saturating_from_unix_millis(self.now)
    }

    pub(super) fn set_timer(&mut self, after_millis: i64, timer: Timer) -> TimerKey {
        self.timers_set += 1;
        let key = (self.now.saturating_add(after_millis), self.timers_set);
        self.timers.insert(key, timer);
        key
    }
}

/// The error of an input whose fresh id was not fresh.
pub(super) fn ensure_fresh(is_taken: bool) -> Result<(), InternalError> {
    if is_taken {
        Err(InternalError::new("The id that was given as fresh is taken"))
    } else {
        Ok(())
    }
}

impl<'s> Step<'s> {
    /// Fires the timers that are due, each at its own time.
    pub(super) fn begin(state: &'s mut ReferenceState, Given { now, ids }: Given) -> Self {
        let mut step = Self { state, ids, effects: Effects::default() };
        while let Some(timer) = step.state.timers.first_entry().filter(|timer| timer.key().0 <= now)
        {
            let ((due, _), timer) = timer.remove_entry();
            step.state.now = step.state.now.max(due);
            match timer {
                Timer::CallbackTimeout(callback) => step.time_out(callback),
                Timer::LeaseExpiry(lease) => step.expire(lease),
                Timer::LeaseForgotten(lease) => step.forget(lease),
            }
        }
        step.state.now = step.state.now.max(now);
        step
    }

    /// Records that a rule of ours decided this input, if `applies`.
    pub(super) fn corrected(&mut self, correction: Correction, applies: bool) {
        if applies && !self.effects.corrections.contains(&correction) {
            self.effects.corrections.push(correction);
        }
    }

    /// Sends `sent` to a connection, unless that has closed.
    pub(super) fn send(&mut self, to: ConnectionId, sent: Sent) -> Option<AgentId> {
        let agent = self.state.agent_of(to)?;
        self.effects.events.push(Event { to, agent, sent });
        Some(agent)
    }

    /// Ends a suspended call.
    pub(super) fn reply(&mut self, Caller { connection, id, tick, .. }: Caller, status: Status) {
        let is_heard = self.send(connection, Sent::Reply { id, tick, status }).is_some();
        self.corrected(Correction::CallsOutliveCallers, !is_heard);
    }

    pub(super) fn notify_connections(
        &mut self,
        connections: impl IntoIterator<Item = ConnectionId>,
        notification: Notification,
    ) {
        let open = connections.into_iter().filter_map(|to| Some((to, self.state.agent_of(to)?)));
        self.notify_logins(open.collect(), notification);
    }

    pub(super) fn notify_logins(&mut self, logins: Vec<Login>, notification: Notification) {
        let notification = Arc::new(notification);
        for (to, agent) in logins {
            let sent = Sent::Notification(Arc::clone(&notification));
            self.effects.events.push(Event { to, agent, sent });
            let pending = self.state.pending_events.entry(agent).or_default();
            if !pending.last().is_some_and(|last| Arc::ptr_eq(last, &notification)) {
                pending.push(Arc::clone(&notification));
            }
        }
    }

    /// Notifies each connection of each of `agents`, once.
    pub(super) fn notify(
        &mut self,
        agents: impl IntoIterator<Item = AgentId>,
        notification: Notification,
    ) {
        let logins = self.logins_of(agents);
        self.notify_logins(logins, notification);
    }

    pub(super) fn logins_of(&mut self, agents: impl IntoIterator<Item = AgentId>) -> Vec<Login> {
        let mut listed = 0;
        let distinct: BTreeSet<_> = agents.into_iter().inspect(|_| listed += 1).collect();
        self.corrected(Correction::NotifyOnce, listed > distinct.len());
        let records = distinct.into_iter().filter_map(|id| Some((id, self.state.agents.get(&id)?)));
        records.flat_map(|(id, agent)| agent.connections.iter().map(move |to| (*to, id))).collect()
    }
}
