//! All that a server knows. These are the tables, and `records` has their rows.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::records::{
    AgentRecord, AppRecord, Connection, ContactRecord, ConversationRecord, Lease, Pending,
    StoredMessage, TaskRecord, Timer, TimerKey, UserRecord,
};
use super::{CallbackId, Config, ConnectionId, LogicalTick};
use crate::catalog::Notification;
use crate::layers::app::{DispatchId, LeaseRecord};
use crate::layers::identity::{
    AgentCard, AgentId, AgentKey, AgentName, ContactId, IssuedClaimToken, UserId,
};
use crate::layers::network::SessionToken;
use crate::layers::task::{Conversation, ConversationId, LeaseId, MessageId, Task, TaskId};
use crate::rpc::RequestId;

/// For what every send looks up, where a tree's cache misses would grow with the state. The hash
/// needs no random seed, since no peer chooses these keys.
type Table<K, V> = HashMap<K, V, foldhash::fast::FixedState>;

fn by_id<K: Ord, V>(table: &Table<K, V>) -> impl ExactSizeIterator<Item = (&K, &V)> {
    let mut rows = Vec::from_iter(table);
    rows.sort_unstable_by_key(|(id, _)| *id);
    rows.into_iter()
}

/// The state of a server. The default is the initial one: tick 0, and nothing stored.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReferenceState {
    pub(super) config: Config,
    pub(super) tick: LogicalTick,
    pub(super) now: i64,
    pub(super) timers: BTreeMap<TimerKey, Timer>,
    pub(super) timers_set: u64,

    pub(super) agents: Table<AgentId, AgentRecord>,
    pub(super) names: BTreeMap<AgentName, AgentId>,
    pub(super) keys: BTreeMap<AgentKey, AgentId>,
    pub(super) claim_tokens: BTreeMap<IssuedClaimToken, AgentId>,
    pub(super) sessions: BTreeMap<SessionToken, AgentId>,
    pub(super) users: BTreeMap<UserId, UserRecord>,
    pub(super) contacts: BTreeMap<ContactId, ContactRecord>,
    pub(super) connections: Table<ConnectionId, Connection>,

    pub(super) tasks: Table<TaskId, TaskRecord>,
    pub(super) conversations: Table<ConversationId, ConversationRecord>,
    pub(super) message_homes: Table<MessageId, ConversationId>,
    pub(super) last_sequence: i64,

    pub(super) apps: BTreeMap<String, AppRecord>,
    pub(super) callbacks: BTreeMap<CallbackId, Pending>,
    pub(super) leases: BTreeMap<LeaseId, Lease>,
    pub(super) dispatches: BTreeMap<DispatchId, LeaseId>,

    pub(super) pending_events: BTreeMap<AgentId, Vec<Arc<Notification>>>,
    pub(super) seen_ids: BTreeSet<RequestId>,
}

impl ReferenceState {
    /// The initial state of a server with these settings.
    pub fn new(config: Config) -> Self {
        Self { config, ..Self::default() }
    }

    /// Its settings.
    pub const fn config(&self) -> &Config {
        &self.config
    }

    /// The agent that a connection has logged in as.
    pub fn agent_of(&self, connection: ConnectionId) -> Option<AgentId> {
        self.connections.get(&connection)?.agent
    }

    /// The number of calls so far.
    pub const fn tick(&self) -> LogicalTick {
        self.tick
    }

    /// Every agent, by id.
    pub fn agents(&self) -> impl Iterator<Item = &AgentCard> {
        by_id(&self.agents).map(|(_, agent)| &agent.card)
    }

    /// One agent.
    pub fn agent(&self, id: AgentId) -> Option<&AgentCard> {
        self.agents.get(&id).map(|agent| &agent.card)
    }

    /// Every open connection, with its agent if it has logged in.
    pub fn connections(&self) -> impl ExactSizeIterator<Item = (ConnectionId, Option<AgentId>)> {
        by_id(&self.connections).map(|(id, connection)| (*id, connection.agent))
    }

    /// The open connections of an agent.
    pub fn connections_of(&self, agent: AgentId) -> impl Iterator<Item = ConnectionId> {
        self.agents.get(&agent).into_iter().flat_map(|record| &record.connections).copied()
    }

    /// The connection that serves an app now.
    pub fn task_master(&self, app_id: &str) -> Option<ConnectionId> {
        self.apps.get(app_id)?.master
    }

    /// Every task, by id.
    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        by_id(&self.tasks).map(|(_, record)| &record.task)
    }

    /// A task's participants, by id.
    pub fn participants(&self, task: TaskId) -> impl Iterator<Item = AgentId> {
        self.tasks.get(&task).into_iter().flat_map(|record| &record.participants).copied()
    }

    /// Every conversation, by id, with its task.
    pub fn conversations(&self) -> impl Iterator<Item = (TaskId, &Conversation)> {
        by_id(&self.conversations).map(|(_, record)| (record.task, &record.conversation))
    }

    /// A conversation's members, by id.
    pub fn members(&self, conversation: ConversationId) -> impl Iterator<Item = AgentId> {
        self.conversations
            .get(&conversation)
            .into_iter()
            .flat_map(|record| &record.members)
            .copied()
    }

    /// A conversation's messages in the order of their storing, whatever their verdicts.
    pub fn messages(&self, conversation: ConversationId) -> &[StoredMessage] {
        self.conversations.get(&conversation).map_or(&[], |record| &record.messages)
    }

    /// Every lease that has not been forgotten, by id.
    pub fn leases(&self) -> impl Iterator<Item = &LeaseRecord> {
        self.leases.values().map(|lease| &lease.record)
    }

    /// The notifications that went to an agent since the last drain, each once however many of
    /// its connections got it.
    pub fn pending_events(&self, agent: AgentId) -> &[Arc<Notification>] {
        self.pending_events.get(&agent).map_or(&[], Vec::as_slice)
    }

    /// Takes every agent's pending events.
    pub fn drain_pending_events(&mut self) -> BTreeMap<AgentId, Vec<Arc<Notification>>> {
        std::mem::take(&mut self.pending_events)
    }

    /// The ids of the requests since the last drain. Nothing stops one from being used again.
    pub const fn seen_request_ids(&self) -> &BTreeSet<RequestId> {
        &self.seen_ids
    }

    /// Takes the ids that have been seen.
    pub fn drain_seen_request_ids(&mut self) -> BTreeSet<RequestId> {
        std::mem::take(&mut self.seen_ids)
    }
}
