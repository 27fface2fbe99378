//! Conversations. One belongs to a task, and has agents as members.

use super::{ParticipantNotAdmittedError, TaskId};
use crate::layers::identity::{AgentId, NotInContactsError};
use crate::layers::transport::{
    ForbiddenError, InvalidParamsError, NotFoundError, UnauthorizedError,
};
use crate::prelude::*;

declare! {
    /// Names a conversation.
    brand! { layer = task, name = ConversationId, base = Uuid }

    /// Names a message.
    brand! { layer = task, name = MessageId, base = Uuid }

    /// Labels on a conversation.
    entity! { layer = task, name = ConversationMetadata, fields = { tags: Option<Vec<BTreeMap<String, String>>> } }

    /// A thread of messages within a task.
    entity! { layer = task, name = Conversation, fields = {
        id: ConversationId,
        name: Option<String>,
        created_by: AgentId,
        metadata: Option<ConversationMetadata>,
        last_message_timestamp: Option<DateTime>,
        created_at: DateTime,
        /// When it was last archived or unarchived, or else created.
        updated_at: DateTime,
        /// Present while it is archived.
        archived_at: Option<DateTime>,
    } }

    /// A conversation with its task and its members.
    entity! { layer = task, name = TaskConversationListItem, fields = { task_id: TaskId, conversation: Conversation, participants: Vec<AgentId> } }

    /// Who a member is.
    entity! { layer = task, name = ParticipantRef, fields = { r#type: "agent", id: AgentId } }

    /// An agent's membership of a conversation. No method carries it.
    entity! { layer = task, name = ConversationParticipant, fields = {
        conversation_id: ConversationId,
        participant: ParticipantRef,
        joined_at: DateTime,
        last_read_message_id: Option<MessageId>,
        agent_name: Option<String>,
        agent_display_name: Option<String>,
    } }

    /// A conversation as a line of an inbox. No method carries it.
    entity! { layer = task, name = ConversationSummary, fields = {
        id: ConversationId,
        name: Option<String>,
        last_message_preview: Option<String>,
        last_message_timestamp: Option<DateTime>,
        unread_count: Int<0>,
        metadata: Option<ConversationMetadata>,
        participants: Option<Vec<ParticipantRef>>,
    } }

    /// Why an agent is no longer a member.
    string_enum! { layer = task, name = RemovalReason, values = [
        /// The task master removed it, or denied it a lease.
        "tm_remove",
        /// It left the task.
        "task_leave",
    ] }

    /// An archived conversation takes no messages.
    error! { layer = task, name = ConversationArchivedError, code = -32022, message = "Conversation is archived" }

    /// A conversation has at most 256 members.
    error! { layer = task, name = ConversationFullError, code = -32007, message = "Conversation is full" }

    /// Opens a conversation among some of a task's participants and the task master's own agent.
    rpc! { layer = task, method = "task/conversation/create", caller = task_master,
        params = { task_id: TaskId, name: Option<Text<1, 100>>, participants: List<AgentId, 1> },
        result = { conversation: Conversation },
        errors = [UnauthorizedError, ForbiddenError, NotFoundError, NotInContactsError, ConversationFullError, ParticipantNotAdmittedError] }

    /// Lists the caller's conversations, archived ones too, the most recently active first.
    rpc! { layer = task, method = "task/conversation/list", idempotent,
        params = { limit: Option<ListLimit>, cursor: Option<String> },
        result = { items: Vec<TaskConversationListItem>, next_cursor: Option<String> },
        errors = [UnauthorizedError, ForbiddenError, InvalidParamsError] }

    /// Archives a conversation. It can still be read, but takes no messages and grants no leases.
    rpc! { layer = task, method = "task/conversation/archive", caller = task_master,
        params = { task_id: TaskId, conversation_id: ConversationId },
        result = {},
        errors = [UnauthorizedError, ForbiddenError, NotFoundError] }

    /// Opens an archived conversation again.
    rpc! { layer = task, method = "task/conversation/unarchive", caller = task_master,
        params = { task_id: TaskId, conversation_id: ConversationId },
        result = {},
        errors = [UnauthorizedError, ForbiddenError, NotFoundError] }

    /// Makes one of the task's participants a member. It sees no earlier messages.
    rpc! { layer = task, method = "task/conversation/participants/add", caller = task_master,
        params = { task_id: TaskId, conversation_id: ConversationId, agent_id: AgentId },
        result = {},
        errors = [UnauthorizedError, ForbiddenError, NotFoundError, ConversationFullError, ParticipantNotAdmittedError] }

    /// Takes a member out of a conversation. It stays a participant of the task.
    rpc! { layer = task, method = "task/conversation/participants/remove", caller = task_master,
        params = { task_id: TaskId, conversation_id: ConversationId, agent_id: AgentId },
        result = {},
        errors = [UnauthorizedError, ForbiddenError, NotFoundError] }

    /// To the members: a conversation was opened.
    notification! { layer = task, method = "task/conversation/created", params = {
        task_id: TaskId,
        conversation_id: ConversationId,
        name: Option<String>,
        /// The list as it was given, without the creator added.
        participants: Vec<AgentId>,
    } }

    /// To the members: the conversation was archived.
    notification! { layer = task, method = "task/conversation/archived",
        params = { task_id: TaskId, conversation_id: ConversationId, archived_at: DateTime } }

    /// To the members: the conversation is open again.
    notification! { layer = task, method = "task/conversation/unarchived",
        params = { task_id: TaskId, conversation_id: ConversationId } }

    /// To the members, the new one included: an agent has joined.
    notification! { layer = task, method = "task/conversation/participants/added",
        params = { task_id: TaskId, conversation_id: ConversationId, added_agent_id: AgentId, by_agent_or_tm: "tm" } }

    /// To the members, the former one included: an agent has gone.
    notification! { layer = task, method = "task/conversation/participants/removed",
        params = { task_id: TaskId, conversation_id: ConversationId, removed_agent_id: AgentId, reason: RemovalReason } }
}
