//! The rows of the state's tables. The rules that change each are in the file of its subject.

use std::collections::{BTreeMap, BTreeSet};

use smallvec::SmallVec;

use super::paging::Key;
use super::{CallbackId, ConnectionId, LogicalTick};
use crate::layers::app::{AppHooks, LeaseRecord};
use crate::layers::identity::*;
use crate::layers::network::PresenceStatus;
use crate::layers::task::*;
use crate::rpc::RequestId;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct AgentRecord {
    pub(super) card: AgentCard,
    pub(super) key: AgentKey,
    pub(super) claim_token: IssuedClaimToken,
    /// The list of agents that has only this one.
    pub(super) alone: BTreeSet<Key>,
    /// Those that have logged in, in order. Every message reads them, so the usual few are inline.
    pub(super) connections: SmallVec<[ConnectionId; 2]>,
    /// What its watchers last heard.
    pub(super) presence: PresenceStatus,
    pub(super) watchers: BTreeSet<ConnectionId>,
    pub(super) tasks: BTreeSet<Key>,
    pub(super) conversations: BTreeSet<Key>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct UserRecord {
    pub(super) agents: BTreeSet<Key>,
    pub(super) contacts: BTreeSet<Key>,
    pub(super) contact_with: BTreeMap<UserId, ContactId>,
    pub(super) accepted: BTreeSet<UserId>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct ContactRecord {
    pub(super) contact: Contact,
    pub(super) owner: UserId,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Connection {
    pub(super) agent: Option<AgentId>,
    pub(super) watched: Vec<AgentId>,
    pub(super) apps: Vec<String>,
    /// The callbacks that it has not answered.
    pub(super) callbacks: BTreeSet<CallbackId>,
    /// The leases that it asked for and that have not ended.
    pub(super) leases: BTreeSet<LeaseId>,
    /// Those of them that are granted.
    pub(super) granted: BTreeSet<LeaseId>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct TaskRecord {
    pub(super) task: Task,
    pub(super) app: AppId,
    pub(super) place: Key,
    pub(super) participants: BTreeSet<AgentId>,
    pub(super) conversations: Vec<ConversationId>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct ConversationRecord {
    pub(super) conversation: Conversation,
    pub(super) task: TaskId,
    /// By the time of its last message, or else of its last update.
    pub(super) place: Key,
    pub(super) members: BTreeSet<AgentId>,
    pub(super) former_members: BTreeSet<AgentId>,
    /// Those that were added later. Upstream sends them no messages until they connect again.
    pub(super) latecomers: BTreeSet<AgentId>,
    pub(super) messages: Vec<StoredMessage>,
    /// For each agent, the indices of the messages that it may read, in order.
    pub(super) readable: BTreeMap<AgentId, Vec<usize>>,
}

/// A message as the server keeps it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct StoredMessage {
    /// The message.
    pub message: Message,
    /// Its verdict.
    pub decision: TmDecision,
    /// What `sinceSeq` is compared with. No result shows it.
    pub sequence: i64,
    /// Its size on the wire.
    pub(super) bytes: usize,
}

/// Where a message is stored.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Posted {
    pub(super) conversation: ConversationId,
    pub(super) index: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct AppRecord {
    pub(super) owner: AgentId,
    pub(super) hooks: AppHooks,
    pub(super) master: Option<ConnectionId>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Pending {
    pub(super) master: ConnectionId,
    pub(super) timer: TimerKey,
    pub(super) question: Question,
}

/// What a callback decides.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Question {
    Task(Caller, TaskId, TaskRequestParams),
    Message(Caller, Posted),
    Lease(LeaseId),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Lease {
    pub(super) record: LeaseRecord,
    pub(super) requester: ConnectionId,
    /// The task master that was asked, if one was.
    pub(super) master: Option<ConnectionId>,
    pub(super) expiry: Option<TimerKey>,
}

/// Who made a call, and what its reply must carry.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Caller {
    pub(super) connection: ConnectionId,
    pub(super) agent: AgentId,
    pub(super) id: RequestId,
    pub(super) tick: LogicalTick,
}

/// When a timer is due, and its number, which orders those that are due together.
pub(super) type TimerKey = (i64, u64);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Timer {
    CallbackTimeout(CallbackId),
    LeaseExpiry(LeaseId),
    LeaseForgotten(LeaseId),
}
