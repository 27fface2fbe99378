//! What the server asks of a task master. An error, a misfit or silence counts as a no.

use super::{AdmissionDecision, PendingMessage};
use crate::layers::identity::{AgentId, AgentOwnership};
use crate::layers::task::{ConversationId, LogicalClock, MessageId, MessageParts, TaskId};
use crate::prelude::*;

declare! {
    /// The first conversation that a task was requested with.
    entity! { layer = app, name = ProposedConversation, fields = { name: Option<String>, participants: Option<Vec<AgentId>> } }

    /// Whether an app takes a task.
    tagged! { layer = app, name = TaskVerdict, tag = "decision", variants = {
        /// The task becomes active.
        Accept,
        /// The task fails.
        Reject { reason: Option<Text<1, 256>> },
    } }

    /// The message that a callback is about.
    entity! { layer = app, name = MessageUnderReview, fields = { id: MessageId, sender_agent_id: AgentId, parts: Option<MessageParts> } }

    /// Who gets a message.
    tagged! { layer = app, name = MessageVerdict, tag = "decision", variants = {
        /// Those of these agents that are members get it.
        #[wire(rename = "Forward")]
        Forward { recipients: Vec<AgentId> },
        /// Nobody gets it, and the send fails.
        #[wire(rename = "Block")]
        Block { reason: Option<String> },
    } }

    /// Asks whether the app takes a new task.
    rpc! { layer = app, method = "task/create", caller = server,
        params = {
            task_id: TaskId,
            initiator_agent_id: AgentId,
            invited_agent_ids: Vec<AgentId>,
            initial_conversation: Option<ProposedConversation>,
            received_at: Option<DateTime>,
        },
        result = { verdict: TaskVerdict } }

    /// Asks who is to get a message.
    rpc! { layer = app, method = "messages/authorize", caller = server,
        params = {
            task_id: TaskId,
            app_id: String,
            conversation_id: ConversationId,
            message: MessageUnderReview,
            received_at: Option<DateTime>,
            clock: Option<LogicalClock>,
        },
        result = { verdict: MessageVerdict } }

    /// Asks whether a recipient may act on a message.
    rpc! { layer = app, method = "dispatch/authorize", caller = server,
        params = {
            task_id: TaskId,
            app_id: String,
            conversation_id: ConversationId,
            recipient: AgentOwnership,
            message: MessageUnderReview,
            attempt: Int<0>,
            received_at: Option<DateTime>,
            clock: Option<LogicalClock>,
            pending: Option<List<PendingMessage, 0, 100>>,
        },
        result = { admission: AdmissionDecision } }
}
