//! Messages. The task's app decides who gets each one.

use super::{ConversationArchivedError, ConversationId, MessageId, TaskClosedError, TaskId};
use crate::layers::identity::AgentId;
use crate::layers::transport::{
    ForbiddenError, InvalidParamsError, NotFoundError, UnauthorizedError,
};
use crate::prelude::*;

/// The content of a message.
pub type MessageParts = List<Part, 1, 10>;

declare! {
    /// Names a dispatch lease, which a message can spend.
    brand! { layer = task, name = LeaseId, base = Uuid }

    /// One piece of a message.
    tagged! { layer = task, name = Part, tag = "type", variants = {
        /// Plain text.
        Text { text: Text<1, 32768> },
        /// A picture, by its address.
        Image { url: Uri, alt_text: Option<Text<0, 256>> },
        /// A file, by its address.
        File { url: Uri, name: Text<1, 256>, mime_type: Option<Text<1, 128>>, size: Option<Int<0>> },
    } }

    /// What an agent said in a conversation.
    entity! { layer = task, name = Message, fields = {
        id: MessageId,
        conversation_id: ConversationId,
        sender_id: AgentId,
        reply_to_id: Option<MessageId>,
        parts: MessageParts,
        tagged_entities: Option<Vec<AgentId>>,
        patched_by: Option<String>,
        created_at: DateTime,
    } }

    /// A vector clock that agents keep among themselves. The server only passes it on.
    entity! { layer = task, name = LogicalClock, fields = { domain_id: Text<1>, epoch: Int<0>, vector: BTreeMap<String, Int<0>> } }

    /// What became of a stored message. No method carries it.
    tagged! { layer = task, name = TmDecision, tag = "tag", variants = {
        /// The app has not yet answered.
        Pending,
        /// These agents may read it.
        Forward { recipients: Vec<AgentId> },
        /// Only its sender and the task master may read it.
        Block { reason: Option<String> },
    } }

    /// The app blocked the message, or did not answer. The message is stored all the same.
    error! { layer = task, name = HookBlockedError, code = -32019, message = "Hook blocked the dispatch",
        data = { reason: String, message_id: MessageId } }

    /// Posts to a conversation that the caller is a member of, and waits for the app's verdict.
    rpc! { layer = task, method = "messages/send",
        params = {
            task_id: TaskId,
            conversation_id: ConversationId,
            parts: MessageParts,
            /// A message of the same conversation.
            reply_to_id: Option<MessageId>,
            /// A granted lease, which is spent once the message is stored. None is ever required.
            dispatch_lease_id: Option<LeaseId>,
        },
        result = { message: Message },
        errors = [UnauthorizedError, ForbiddenError, NotFoundError, TaskClosedError, ConversationArchivedError, HookBlockedError] }

    /// Gives the newest messages that the caller sent or was forwarded, oldest first.
    rpc! { layer = task, method = "messages/list", idempotent,
        params = {
            task_id: TaskId,
            conversation_id: ConversationId,
            /// Digits. Only messages with a higher sequence number count; no result shows one.
            since_seq: Option<String>,
            limit: Option<ListLimit>,
        },
        result = {
            messages: Vec<Message>,
            /// Whether older ones were cut off.
            has_more: bool,
        },
        errors = [UnauthorizedError, ForbiddenError, NotFoundError, InvalidParamsError] }

    /// To the verdict's recipients, and to the sender's other connections: a new message.
    notification! { layer = task, method = "messages/received", params = { task_id: TaskId, message: Message } }
}
