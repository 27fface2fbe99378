//! Opening, logging in and closing.

use super::conversations::MOST_MEMBERS;
use super::records::Connection;
use super::step::Step;
use super::{ConnectionId, Effects, Given, ReferenceState};
use crate::check_protocol_range;
use crate::layers::identity::AgentStatus;
use crate::layers::network::*;
use crate::layers::transport::UnauthorizedError;
use crate::rpc::Reply;
use crate::wire::{Int, Uuid};

/// Only the bounds on parts, text and members are enforced. The rest is advice to clients.
const POLICY: Policy = Policy {
    max_message_bytes: Int::of::<65_536>(),
    max_parts_per_message: Int::of::<10>(),
    max_text_length: Int::of::<32_768>(),
    max_group_participants: Int::of::<{ MOST_MEMBERS as i64 }>(),
    heartbeat_interval_ms: Int::of::<30_000>(),
    rate_limits: RateLimits {
        messages_per_minute: Int::of::<60>(),
        requests_per_minute: Int::of::<120>(),
    },
};

impl ReferenceState {
    /// Input: a connection opens.
    pub fn open(&mut self, connection: ConnectionId) {
        self.connections.entry(connection).or_default();
    }

    /// Input: a connection closes. Its agent's tasks, memberships and messages stay.
    pub fn close(&mut self, id: ConnectionId, now: i64) -> Effects {
        let mut step = Step::begin(self, Given { now, ids: [Uuid::nil(); 2] });
        if let Some(connection @ Connection { agent: Some(agent), .. }) =
            step.state.connections.remove(&id)
        {
            step.state
                .agents
                .entry(agent)
                .and_modify(|agent| agent.connections.retain(|it| *it != id));
            step.update_presence(agent);
            connection.leases.iter().for_each(|lease| step.let_go(*lease));
            step.state.unwatch(id, &connection.watched);
            for app in connection.apps {
                step.state.apps.entry(app).and_modify(|app| app.master = None);
            }
            connection.callbacks.iter().for_each(|callback| step.fail(*callback));
        }
        step.effects
    }

    pub(super) fn ping(&self) -> Reply<NetworkPing> {
        Ok(NetworkPingResult::new(self.time()))
    }
}

impl Step<'_> {
    pub(super) fn connect(&mut self, id: ConnectionId, login: &Login) -> Reply<NetworkConnect> {
        let (claimed, min, max) = match login {
            Login::AgentKey { agent_key, min_protocol, max_protocol } => {
                (self.state.keys.get(agent_key), min_protocol, max_protocol)
            }
            Login::SessionToken { session_token, min_protocol, max_protocol } => {
                (self.state.sessions.get(session_token), min_protocol, max_protocol)
            }
        };
        let version = self.state.config.protocol_version;
        check_protocol_range(min, max, version)?;
        let hello = |agent| HelloOk::new(version.into(), agent, POLICY);
        let connection = self.state.connections.entry(id).or_default();
        if let Some(existing) = connection.agent {
            return Ok(hello(existing));
        }
        let agent = claimed
            .and_then(|id| self.state.agents.get_mut(id))
            .filter(|it| it.card.status != AgentStatus::Suspended);
        let agent = agent
            .ok_or_else(|| UnauthorizedError::new().with_message("The credential was refused"))?;
        agent.connections.insert(agent.connections.partition_point(|it| *it < id), id);
        let agent = *connection.agent.insert(agent.card.id);
        self.update_presence(agent);
        Ok(hello(agent))
    }
}
