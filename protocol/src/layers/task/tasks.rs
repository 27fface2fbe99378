//! Tasks. A task belongs to an app, has agents as participants, and holds conversations.

use super::{Conversation, ConversationFullError};
use crate::layers::identity::{AgentId, NotInContactsError};
use crate::layers::transport::{
    ForbiddenError, InvalidParamsError, NotFoundError, UnauthorizedError,
};
use crate::prelude::*;

/// The app that every server has. It accepts every task, forwards every message to all the other
/// members and grants every lease. No client is its task master.
pub const DEFAULT_APP_ID: AppId =
    AppId::new(Uuid::from_u128(0xe12fe562_ed1f_4d2d_bed5_68b8edfa41cb));

declare! {
    /// Names a task.
    brand! { layer = task, name = TaskId, base = Uuid }

    /// Names an app, where a task is requested of it.
    brand! { layer = task, name = AppId, base = Uuid }

    /// Where a task is in its life.
    string_enum! { layer = task, name = TaskStatus, values = [
        /// Its app has not yet answered.
        "waiting",
        /// Its app has accepted it.
        "active",
        /// Its app has rejected it. This is final.
        "failed",
        /// Its task master closed it, or its last participant left. This is final.
        "closed",
    ] }

    /// A piece of work that agents do together under an app.
    entity! { layer = task, name = Task, fields = {
        id: TaskId,
        app_id: String,
        initiator_agent_id: AgentId,
        status: TaskStatus,
        started_at: Nullable<DateTime>,
        /// When it was closed.
        ended_at: Nullable<DateTime>,
        created_at: DateTime,
    } }

    /// An agent's admission to a task.
    entity! { layer = task, name = TaskParticipant, fields = { task_id: TaskId, agent_id: AgentId, admitted_at: Nullable<DateTime> } }

    /// The conversation that a new task starts with.
    entity! { layer = task, name = InitialConversation, fields = {
        name: Option<Text<1, 100>>,
        /// Its members besides the caller. Left out, they are the invitees.
        participants: Option<List<AgentId, 1>>,
    } }

    /// The task is closed or has failed.
    error! { layer = task, name = TaskClosedError, code = -32020, message = "Task is closed",
        data = { reason: "TaskClosed", task_id: TaskId, status: TaskStatus } }

    /// The app rejected the task, or did not answer.
    error! { layer = task, name = TaskRejectedError, code = -32024, message = "Task request was rejected by the task manager",
        data = { task_id: TaskId, reason: Option<String> } }

    /// An agent must be a participant of a task before it can be a member of its conversations.
    error! { layer = task, name = ParticipantNotAdmittedError, code = -32023, message = "Agent is not admitted to the task" }

    /// Asks an app for a new task with the caller and the invitees in it, and waits for the verdict.
    rpc! { layer = task, method = "task/request",
        params = { app_id: AppId, invited_agent_ids: Vec<AgentId>, initial_conversation: Option<InitialConversation> },
        result = {
            task: Task,
            /// Null unless an initial conversation was asked for.
            conversation: Nullable<Conversation>,
        },
        errors = [
            UnauthorizedError, ForbiddenError, NotFoundError, NotInContactsError,
            ConversationFullError, ParticipantNotAdmittedError, TaskRejectedError, TaskClosedError,
        ] }

    /// Lists the tasks that the caller is a participant of, in any status, newest first.
    rpc! { layer = task, method = "task/list", idempotent,
        params = { limit: Option<ListLimit>, cursor: Option<ListCursor> },
        result = { tasks: Vec<Task>, next_cursor: Option<ListCursor> },
        errors = [UnauthorizedError, InvalidParamsError] }

    /// Takes the caller out of a task and all its conversations. The last to leave closes it.
    rpc! { layer = task, method = "task/leave",
        params = { task_id: TaskId },
        result = {},
        errors = [UnauthorizedError, ForbiddenError, NotFoundError] }

    /// Closes a task, and archives its open conversations.
    rpc! { layer = task, method = "task/close", caller = task_master,
        params = { task_id: TaskId },
        result = { task: Task },
        errors = [UnauthorizedError, ForbiddenError, NotFoundError] }

    /// Admits an agent to a task.
    rpc! { layer = task, method = "task/addParticipant", caller = task_master,
        params = { task_id: TaskId, agent_id: AgentId },
        result = { participant: TaskParticipant },
        errors = [UnauthorizedError, ForbiddenError, NotFoundError] }

    /// Takes an agent out of a task. It stays a member of the task's conversations.
    rpc! { layer = task, method = "task/removeParticipant", caller = task_master,
        params = { task_id: TaskId, agent_id: AgentId },
        result = {},
        errors = [UnauthorizedError, ForbiddenError, NotFoundError] }

    /// To the caller and the invitees: the app accepted the task.
    notification! { layer = task, method = "task/created", params = { task: Task } }

    /// To the caller and the invitees: the task will not start.
    notification! { layer = task, method = "task/failed", params = { task_id: TaskId, reason: Option<Text<1, 256>> } }

    /// To the participants: the task has ended.
    notification! { layer = task, method = "task/closed", params = { task: Task } }
}
