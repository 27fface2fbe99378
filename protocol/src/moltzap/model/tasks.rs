//! Tasks: waiting, then active or failed, then closed.

use std::collections::BTreeSet;

use super::apps::Judge;
use super::callbacks::{UNREACHABLE, rejection};
use super::conversations::OutOfReach;
use super::paging::{Order, key};
use super::records::{Caller, Question, TaskRecord};
use super::step::{Step, ensure_fresh};
use super::{Correction, ReferenceState};
use crate::catalog::Notification;
use crate::catalog::TaskCallback;
use crate::layers::app::{ProposedConversation, TaskCreateParams, TaskVerdict};
use crate::layers::identity::AgentId;
use crate::layers::task::*;
use crate::layers::transport::{ForbiddenError, NotFoundError};
use crate::rpc::Reply;
use crate::wire::Nullable;

impl TaskRecord {
    pub(super) fn require_open(&self) -> Result<(), TaskClosedError> {
        match self.task.status {
            TaskStatus::Waiting | TaskStatus::Active => Ok(()),
            status => {
                Err(TaskClosedError::new()
                    .with_data(&TaskClosedErrorData::new(self.task.id, status)))
            }
        }
    }
}

fn no_such_task() -> NotFoundError {
    NotFoundError::new().with_message("There is no such task")
}

/// The members of a task's first conversation, besides the caller, if it is to have one.
fn first_members(params: &TaskRequestParams) -> Option<&[AgentId]> {
    Some(
        params
            .initial_conversation
            .as_ref()?
            .participants
            .as_deref()
            .unwrap_or(&params.invited_agent_ids),
    )
}

impl ReferenceState {
    pub(super) fn list_tasks(&self, caller: &Caller, params: &TaskListParams) -> Reply<TaskList> {
        let own = self.agents.get(&caller.agent).map(|agent| &agent.tasks);
        let page =
            Order::Creation.page(own, params.limit, params.cursor.as_ref().map(AsRef::as_ref))?;
        let tasks = page
            .ids
            .into_iter()
            .filter_map(|id| self.tasks.get(&id.into()))
            .map(|it| it.task.clone())
            .collect();
        Ok(TaskListResult { tasks, next_cursor: page.next_cursor.map(Into::into) })
    }

    pub(super) fn task(&self, id: TaskId) -> Result<&TaskRecord, NotFoundError> {
        self.tasks.get(&id).ok_or_else(no_such_task)
    }

    pub(super) fn task_mut(&mut self, id: TaskId) -> Result<&mut TaskRecord, NotFoundError> {
        self.tasks.get_mut(&id).ok_or_else(no_such_task)
    }

    /// The task must be open, and the calling connection must serve its app.
    pub(super) fn require_master(
        &self,
        caller: &Caller,
        id: TaskId,
    ) -> Result<&TaskRecord, OutOfReach> {
        let record = self.task(id)?;
        record
            .require_open()
            .map_err(|_| ForbiddenError::new().with_message("The task has ended"))?;
        if self.task_master(&record.task.app_id) != Some(caller.connection) {
            Err(ForbiddenError::new().with_message("This connection is not the task's master"))?;
        }
        Ok(record)
    }

    /// Gives whether that changed anything.
    fn set_participant(&mut self, task: TaskId, agent: AgentId, takes_part: bool) -> bool {
        let (Some(task), Some(record)) = (self.tasks.get_mut(&task), self.agents.get_mut(&agent))
        else {
            return false;
        };
        if takes_part {
            record.tasks.insert(task.place) & task.participants.insert(agent)
        } else {
            record.tasks.remove(&task.place) & task.participants.remove(&agent)
        }
    }

    fn end_task(&mut self, id: TaskId) -> Result<Task, NotFoundError> {
        let now = self.time();
        let task = &mut self.task_mut(id)?.task;
        (task.status, task.ended_at) = (TaskStatus::Closed, now.into());
        Ok(task.clone())
    }
}

impl Step<'_> {
    pub(super) fn request_task(
        &mut self,
        caller: &Caller,
        params: TaskRequestParams,
    ) -> Result<Option<TaskRequestResult>, TaskRequestErrors> {
        self.state.require_reachable(caller, &params.invited_agent_ids)?;
        self.state.require_active(caller)?;
        let participants: BTreeSet<_> =
            params.invited_agent_ids.iter().copied().chain([caller.agent]).collect();
        if let Some(members) = first_members(&params) {
            let checked =
                self.state.require_roster(caller, members).map_err(TaskRequestErrors::from);
            let checked = checked
                .and_then(|()| Ok(super::conversations::require_admitted(&participants, members)?));
            self.corrected(Correction::ConversationCheckedFirst, checked.is_err());
            checked?;
        }
        let id = TaskId::new(self.ids[0]);
        ensure_fresh(self.state.tasks.contains_key(&id))?;
        let task = Task::new(
            id,
            params.app_id.to_string(),
            caller.agent,
            TaskStatus::Waiting,
            Nullable::Null,
            Nullable::Null,
            self.state.time(),
        );
        let record = TaskRecord {
            task,
            app: params.app_id,
            place: key(self.state.now, id),
            participants: BTreeSet::new(),
            conversations: Vec::new(),
        };
        self.state.tasks.insert(id, record);
        for agent in participants {
            self.state.set_participant(id, agent, true);
        }

        let verdict = match self.state.judge(params.app_id, |hooks| &hooks.task_create) {
            Judge::Builtin => TaskVerdict::Accept,
            Judge::Absent => rejection(UNREACHABLE),
            Judge::Master(master) => {
                let mut call =
                    TaskCreateParams::new(id, caller.agent, params.invited_agent_ids.clone());
                call.initial_conversation =
                    params.initial_conversation.clone().map(|it| ProposedConversation {
                        name: it.name.map(String::from),
                        participants: it.participants.map(Vec::from),
                    });
                self.ask(
                    master,
                    TaskCallback::TaskCreate(call),
                    Question::Task(caller.clone(), id, params),
                );
                return Ok(None);
            }
        };
        self.decide_task(caller, id, params, verdict).map(Some)
    }

    pub(super) fn decide_task(
        &mut self,
        caller: &Caller,
        id: TaskId,
        params: TaskRequestParams,
        verdict: TaskVerdict,
    ) -> Reply<TaskRequest> {
        let open = self.state.task(id)?.require_open();
        self.corrected(Correction::TypedErrors, open.is_err());
        open?;
        let task = &mut self.state.task_mut(id)?.task;
        let told = params.invited_agent_ids.iter().copied().chain([caller.agent]);
        if let TaskVerdict::Reject { reason } = verdict {
            task.status = TaskStatus::Failed;
            self.notify(
                told,
                Notification::TaskFailed(TaskFailedParams { task_id: id, reason: reason.clone() }),
            );
            let data = TaskRejectedErrorData { task_id: id, reason: reason.map(String::from) };
            return Err(TaskRejectedError::new().with_data(&data).into());
        }
        task.status = TaskStatus::Active;
        let task = task.clone();
        self.notify(told, Notification::TaskCreated(TaskCreatedParams::new(task.clone())));
        let members = first_members(&params).map(<[_]>::to_vec);
        let name = params.initial_conversation.and_then(|conversation| conversation.name);
        let conversation = members
            .map(|members| self.open_conversation(id, caller.agent, name, members))
            .transpose()?;
        Ok(TaskRequestResult::new(task, conversation.into()))
    }

    pub(super) fn leave_task(
        &mut self,
        caller: &Caller,
        &TaskLeaveParams { task_id }: &TaskLeaveParams,
    ) -> Reply<TaskLeave> {
        self.state.require_active(caller)?;
        let conversations = self.state.task(task_id)?.conversations.clone();
        if !self.state.set_participant(task_id, caller.agent, false) {
            return Ok(TaskLeaveResult {});
        }
        for conversation in conversations {
            self.expel(conversation, caller.agent, RemovalReason::TaskLeave);
        }
        let record = self.state.task(task_id)?;
        match (record.participants.is_empty(), record.require_open()) {
            (true, Ok(())) => {
                let task = self.state.end_task(task_id)?;
                self.notify([caller.agent], Notification::TaskClosed(TaskClosedParams::new(task)));
            }
            (is_empty, _) => self.corrected(Correction::FinalStates, is_empty),
        }
        Ok(TaskLeaveResult {})
    }

    pub(super) fn close_task(
        &mut self,
        caller: &Caller,
        &TaskCloseParams { task_id }: &TaskCloseParams,
    ) -> Reply<TaskClose> {
        let TaskRecord { conversations, participants, .. } =
            self.state.require_master(caller, task_id)?.clone();
        for id in conversations {
            if self.state.conversation(id)?.conversation.archived_at.is_none() {
                self.set_archived(id, true)?;
            }
        }
        let task = self.state.end_task(task_id)?;
        self.notify(participants, Notification::TaskClosed(TaskClosedParams::new(task.clone())));
        Ok(TaskCloseResult::new(task))
    }

    pub(super) fn add_participant(
        &mut self,
        caller: &Caller,
        params: &TaskAddParticipantParams,
    ) -> Reply<TaskAddParticipant> {
        self.state.require_master(caller, params.task_id)?;
        if self.state.agent(params.agent_id).is_none() {
            self.corrected(Correction::TypedErrors, true);
            Err(NotFoundError::new().with_message("There is no such agent"))?;
        }
        self.state.set_participant(params.task_id, params.agent_id, true);
        Ok(TaskAddParticipantResult::new(TaskParticipant::new(
            params.task_id,
            params.agent_id,
            self.state.time().into(),
        )))
    }

    pub(super) fn remove_participant(
        &mut self,
        caller: &Caller,
        params: &TaskRemoveParticipantParams,
    ) -> Reply<TaskRemoveParticipant> {
        self.state.require_master(caller, params.task_id)?;
        self.state.set_participant(params.task_id, params.agent_id, false);
        Ok(TaskRemoveParticipantResult {})
    }
}
