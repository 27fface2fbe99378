//! Presence, which follows from an agent's connections and their leases.

use super::agents::distinct;
use super::records::Caller;
use super::step::Step;
use super::{ConnectionId, ReferenceState};
use crate::catalog::Notification;
use crate::layers::identity::{AgentId, NotInContactsError, NotInContactsErrorData};
use crate::layers::network::*;
use crate::rpc::Reply;

impl ReferenceState {
    pub(super) fn unwatch(&mut self, watcher: ConnectionId, watched: &[AgentId]) {
        for agent in watched {
            self.agents.entry(*agent).and_modify(|agent| _ = agent.watchers.remove(&watcher));
        }
    }
}

impl Step<'_> {
    /// Visibility is checked only here, not when presence changes.
    pub(super) fn subscribe(
        &mut self,
        caller: &Caller,
        params: &PresenceSubscribeParams,
    ) -> Reply<PresenceSubscribe> {
        let state = &mut *self.state;
        state.require_active(caller)?;
        let (watched, unseen): (Vec<_>, Vec<_>) =
            distinct(&params.agent_ids).partition(|id| state.can_see(caller.agent, **id));
        if !unseen.is_empty() {
            Err(NotInContactsError::new().with_data(&NotInContactsErrorData::new(unseen)))?;
        }
        let before = std::mem::replace(
            &mut state.connections.entry(caller.connection).or_default().watched,
            watched.clone(),
        );
        state.unwatch(caller.connection, &before);
        let watch = |id| {
            let agent = state.agents.get_mut(&id)?;
            agent.watchers.insert(caller.connection);
            Some(PresenceEntry::new(id, agent.presence))
        };
        Ok(PresenceSubscribeResult::new(watched.into_iter().filter_map(watch).collect()))
    }

    /// Tells the agent's watchers if its presence has changed.
    pub(super) fn update_presence(&mut self, id: AgentId) {
        let Some(agent) = self.state.agents.get_mut(&id) else { return };
        let mut connections =
            agent.connections.iter().filter_map(|it| self.state.connections.get(it));
        let status = match connections.any(|connection| !connection.granted.is_empty()) {
            _ if agent.connections.is_empty() => PresenceStatus::Offline,
            true => PresenceStatus::Working,
            false => PresenceStatus::Online,
        };
        if std::mem::replace(&mut agent.presence, status) != status {
            let watchers = agent.watchers.clone();
            self.notify_connections(
                watchers,
                Notification::PresenceChanged(PresenceChangedParams::new(id, status)),
            );
        }
    }
}
