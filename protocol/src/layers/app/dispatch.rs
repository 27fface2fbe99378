//! Dispatch leases: an agent asks the app for leave before it acts on a message.

use crate::layers::identity::AgentId;
use crate::layers::task::{ConversationId, LeaseId, LogicalClock, MessageId, MessageParts, TaskId};
use crate::layers::transport::{ForbiddenError, NotFoundError, UnauthorizedError};
use crate::prelude::*;

declare! {
    /// Names a request for a lease. The task master reads the lease by it.
    brand! { layer = app, name = DispatchId, base = Uuid }

    /// The verdict on a lease.
    tagged! { layer = app, name = AdmissionDecision, tag = "decision", variants = {
        /// The agent may act, until the timeout if there is one.
        Grant { lease_id: Option<LeaseId>, lease_timeout_ms: Option<Int<1>>, dispatch_message_id: Option<MessageId> },
        /// It may not, and it is removed from the conversation.
        Deny { reason: Option<String> },
        /// It may not now. It can ask for a new lease later.
        Hold { reason: Option<String> },
    } }

    /// A message that an agent has received and not yet acted on.
    entity! { layer = app, name = PendingMessage, fields = {
        message_id: MessageId,
        conversation_id: ConversationId,
        sender_agent_id: AgentId,
        created_at: DateTime,
        received_at: DateTime,
        clock: Option<LogicalClock>,
        parts: Option<MessageParts>,
    } }

    /// Where a lease is in its life.
    string_enum! { layer = app, name = LeaseState, values = [
        /// The app has not yet answered.
        "PENDING",
        /// A message that spends it is being stored.
        "CLAIMED",
        /// It can be spent.
        "GRANTED",
        /// A message has spent it.
        "CONSUMED",
        /// The app refused it.
        "DENIED",
        /// Its time ran out, or its holder disconnected.
        "EXPIRED",
        /// Its requester disconnected before the verdict.
        "ABANDONED",
        /// The app put it off.
        "HOLD",
    ] }

    /// A lease, as its task master sees it.
    entity! { layer = app, name = LeaseRecord, fields = {
        dispatch_id: DispatchId,
        lease_id: LeaseId,
        conversation_id: ConversationId,
        task_id: TaskId,
        app_id: String,
        recipient_agent_id: AgentId,
        moderator_connection_id: String,
        state: LeaseState,
        verdict: Nullable<AdmissionDecision>,
        minted_at: DateTime,
        resolved_at: Nullable<DateTime>,
        consumed_at: Nullable<DateTime>,
        consumed_message_id: Nullable<MessageId>,
        expired_at: Nullable<DateTime>,
        lease_timeout_ms: Nullable<Int<1>>,
    } }

    /// The data of the `ForbiddenError` that a send gets when its lease is not granted.
    entity! { layer = app, name = LeaseInvalid, fields = { reason: "LeaseInvalid", state: LeaseState, expected: Vec<LeaseState> } }

    /// Asks for a lease in a conversation that the caller is a member of. The reply comes at once,
    /// and the verdict follows as `dispatch/release`.
    rpc! { layer = app, method = "dispatch/request",
        params = {
            conversation_id: ConversationId,
            message_id: MessageId,
            sender_agent_id: AgentId,
            parts: Option<MessageParts>,
            received_at: Option<DateTime>,
            pending: Option<List<PendingMessage, 0, 100>>,
            clock: Option<LogicalClock>,
            attempt: Option<Int<0>>,
        },
        result = { lease_id: LeaseId, dispatch_id: DispatchId },
        errors = [UnauthorizedError, ForbiddenError, NotFoundError] }

    /// Gives a lease to the connection that was its task master when it was asked for.
    rpc! { layer = app, method = "dispatches/get",
        params = { dispatch_id: DispatchId },
        result = { lease: LeaseRecord },
        errors = [UnauthorizedError, ForbiddenError] }

    /// To the connection that asked: the verdict on its lease.
    notification! { layer = app, method = "dispatch/release",
        params = { dispatch_id: DispatchId, lease_id: LeaseId, verdict: AdmissionDecision, lease_timeout_ms: Option<Int<1>> } }

    /// To the task master: a message has spent a lease.
    notification! { layer = app, method = "dispatches/consumed",
        params = { dispatch_id: DispatchId, lease_id: LeaseId, conversation_id: ConversationId, message_id: MessageId, consumed_at: DateTime } }

    /// To the task master: a lease has run out unspent.
    notification! { layer = app, method = "dispatches/expired",
        params = { dispatch_id: DispatchId, lease_id: LeaseId, conversation_id: ConversationId, expired_at: DateTime } }
}
