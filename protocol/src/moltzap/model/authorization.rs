//! Who may use a conversation.

use super::ReferenceState;
use crate::catalog::Server;
use crate::layers::identity::AgentId;
use crate::layers::task::ConversationId;

/// An agent's standing in a conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// A member that created it.
    Owner,
    /// Any other member.
    Participant,
    /// A former member.
    Denied,
}

/// Whether a call is refused before anything else about it matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Authorization {
    /// It is not refused on these grounds. It may still fail.
    Allow,
    /// The agent is not registered.
    DenyUnauthenticated,
    /// The call needs membership of a conversation in which the agent is [`Access::Denied`].
    DenyForbidden,
}

impl ReferenceState {
    /// The authorization table. An agent that has never been a member has no entry.
    pub fn access(&self, agent: AgentId, conversation: ConversationId) -> Option<Access> {
        let record = self.conversations.get(&conversation)?;
        match record.members.contains(&agent) {
            true if record.conversation.created_by == agent => Some(Access::Owner),
            true => Some(Access::Participant),
            false => record.former_members.contains(&agent).then_some(Access::Denied),
        }
    }
}

/// What the authorization table says of a call by `agent`. Where it denies, the call never succeeds.
pub fn authorization_outcome(
    state: &ReferenceState,
    call: &Server,
    agent: AgentId,
) -> Authorization {
    let conversation = match call {
        Server::NetworkConnect(_) => return Authorization::Allow,
        _ if !state.agents.contains_key(&agent) => return Authorization::DenyUnauthenticated,
        Server::MessagesSend(params) => params.conversation_id,
        Server::MessagesList(params) => params.conversation_id,
        Server::DispatchRequest(params) => params.conversation_id,
        _ => return Authorization::Allow,
    };
    match state.access(agent, conversation) {
        Some(Access::Denied) => Authorization::DenyForbidden,
        _ => Authorization::Allow,
    }
}
