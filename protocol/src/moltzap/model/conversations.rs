//! Conversations and their members.

use std::collections::{BTreeMap, BTreeSet};

use super::paging::{Order, key};
use super::records::{Caller, ConversationRecord, StoredMessage};
use super::step::{Step, ensure_fresh};
use super::{Correction, ReferenceState};
use crate::catalog::Notification;
use crate::layers::identity::{AgentId, NotInContactsError};
use crate::layers::task::*;
use crate::layers::transport::{ForbiddenError, NotFoundError};
use crate::rpc::{InternalError, Reply};
use crate::wire::Text;

pub(super) const MOST_MEMBERS: usize = 256;

crate::error_set! { name = OutOfReach, errors = [NotFoundError, ForbiddenError] }
crate::error_set! { name = BadRoster, errors = [NotFoundError, NotInContactsError, ConversationFullError] }

pub(super) fn require_admitted(
    participants: &BTreeSet<AgentId>,
    listed: &[AgentId],
) -> Result<(), ParticipantNotAdmittedError> {
    if listed.iter().all(|agent| participants.contains(agent)) {
        Ok(())
    } else {
        Err(ParticipantNotAdmittedError::new())
    }
}

fn no_such_conversation() -> NotFoundError {
    NotFoundError::new().with_message("There is no such conversation")
}

impl ConversationRecord {
    pub(super) fn require_member(&self, caller: &Caller) -> Result<(), ForbiddenError> {
        let is_member = self.members.contains(&caller.agent);
        if is_member {
            Ok(())
        } else {
            Err(ForbiddenError::new().with_message("The agent is not a member of the conversation"))
        }
    }
}

impl ReferenceState {
    pub(super) fn conversation(
        &self,
        id: ConversationId,
    ) -> Result<&ConversationRecord, NotFoundError> {
        self.conversations.get(&id).ok_or_else(no_such_conversation)
    }

    pub(super) fn conversation_mut(
        &mut self,
        id: ConversationId,
    ) -> Result<&mut ConversationRecord, NotFoundError> {
        self.conversations.get_mut(&id).ok_or_else(no_such_conversation)
    }

    pub(super) fn conversation_in(
        &self,
        task: TaskId,
        id: ConversationId,
    ) -> Result<&ConversationRecord, OutOfReach> {
        let record = self.conversation(id)?;
        if record.task != task {
            Err(ForbiddenError::new().with_message("The conversation belongs to another task"))?;
        }
        Ok(record)
    }

    /// The list is counted as given, and must leave room for the creator.
    pub(super) fn require_roster(
        &self,
        caller: &Caller,
        listed: &[AgentId],
    ) -> Result<(), BadRoster> {
        self.require_reachable(caller, listed).map_err(|error| error.widen::<BadRoster>())?;
        if listed.len() < MOST_MEMBERS { Ok(()) } else { Err(ConversationFullError::new().into()) }
    }

    /// The checks of each call by which a task master changes a conversation.
    fn require_control(
        &self,
        caller: &Caller,
        task: TaskId,
        id: ConversationId,
    ) -> Result<(), OutOfReach> {
        self.require_master(caller, task)?;
        self.conversation_in(task, id)?;
        Ok(self.require_active(caller)?)
    }

    /// Moves a conversation to the front of its members' lists.
    pub(super) fn bump(&mut self, id: ConversationId) {
        let Some(record) = self.conversations.get_mut(&id) else { return };
        let before = std::mem::replace(&mut record.place, key(self.now, id));
        for member in &record.members {
            self.agents.entry(*member).and_modify(|agent| {
                agent.conversations.remove(&before);
                agent.conversations.insert(record.place);
            });
        }
    }

    /// Gives whether the agent is a new member.
    fn join(&mut self, id: ConversationId, agent: AgentId) -> bool {
        let (Some(record), Some(joiner)) =
            (self.conversations.get_mut(&id), self.agents.get_mut(&agent))
        else {
            return false;
        };
        joiner.conversations.insert(record.place);
        record.members.insert(agent)
    }
}

impl Step<'_> {
    pub(super) fn list_conversations(
        &mut self,
        caller: &Caller,
        params: &TaskConversationListParams,
    ) -> Reply<TaskConversationList> {
        self.state.require_active(caller)?;
        self.corrected(Correction::ConversationPaging, params.cursor.is_some());
        let own = self.state.agents.get(&caller.agent).map(|agent| &agent.conversations);
        let page = Order::Activity.page(own, params.limit, params.cursor.as_deref())?;
        let records = page.ids.iter().filter_map(|id| self.state.conversations.get(&(*id).into()));
        let item = |it: &ConversationRecord| {
            TaskConversationListItem::new(
                it.task,
                it.conversation.clone(),
                it.members.iter().copied().collect(),
            )
        };
        let items = records.clone().map(item).collect();

        let places: Vec<_> = records.clone().map(|record| record.place.0).collect();
        let is_withheld = |it: &StoredMessage| !matches!(it.decision, TmDecision::Forward { .. });
        let is_ours = places.windows(2).any(|pair| pair[0] == pair[1])
            || records.filter_map(|it| it.messages.last()).any(is_withheld);
        self.corrected(Correction::ConversationPaging, is_ours || page.next_cursor.is_some());
        Ok(TaskConversationListResult { items, next_cursor: page.next_cursor })
    }

    pub(super) fn create_conversation(
        &mut self,
        caller: &Caller,
        params: TaskConversationCreateParams,
    ) -> Reply<TaskConversationCreate> {
        let task = self.state.require_master(caller, params.task_id)?;
        self.state.require_roster(caller, &params.participants)?;
        self.state.require_active(caller)?;
        require_admitted(&task.participants, &params.participants)?;
        let conversation = self.open_conversation(
            params.task_id,
            caller.agent,
            params.name,
            params.participants.into(),
        )?;
        Ok(TaskConversationCreateResult::new(conversation))
    }

    pub(super) fn open_conversation(
        &mut self,
        task: TaskId,
        creator: AgentId,
        name: Option<Text<1, 100>>,
        listed: Vec<AgentId>,
    ) -> Result<Conversation, InternalError> {
        let (id, name, now) =
            (ConversationId::new(self.ids[1]), name.map(String::from), self.state.time());
        ensure_fresh(self.state.conversations.contains_key(&id))?;
        let conversation =
            Conversation { name: name.clone(), ..Conversation::new(id, creator, now.clone(), now) };
        let record = ConversationRecord {
            conversation: conversation.clone(),
            task,
            place: key(self.state.now, id),
            members: BTreeSet::new(),
            former_members: BTreeSet::new(),
            latecomers: BTreeSet::new(),
            messages: Vec::new(),
            readable: BTreeMap::new(),
        };
        self.state.conversations.insert(id, record);
        self.state.tasks.entry(task).and_modify(|task| task.conversations.push(id));
        let members = [&listed[..], &[creator]].concat();
        for member in &members {
            self.state.join(id, *member);
        }
        self.notify(
            members,
            Notification::TaskConversationCreated(TaskConversationCreatedParams {
                task_id: task,
                conversation_id: id,
                name,
                participants: listed,
            }),
        );
        Ok(conversation)
    }

    pub(super) fn archive(
        &mut self,
        caller: &Caller,
        params: &TaskConversationArchiveParams,
    ) -> Reply<TaskConversationArchive> {
        self.state.require_control(caller, params.task_id, params.conversation_id)?;
        self.set_archived(params.conversation_id, true)?;
        Ok(TaskConversationArchiveResult {})
    }

    pub(super) fn unarchive(
        &mut self,
        caller: &Caller,
        params: &TaskConversationUnarchiveParams,
    ) -> Reply<TaskConversationUnarchive> {
        self.state.require_control(caller, params.task_id, params.conversation_id)?;
        self.set_archived(params.conversation_id, false)?;
        Ok(TaskConversationUnarchiveResult {})
    }

    /// A repeat is announced again. A second archiving keeps the first one's time.
    pub(super) fn set_archived(
        &mut self,
        id: ConversationId,
        is_archived: bool,
    ) -> Result<(), NotFoundError> {
        let now = self.state.time();
        let record = self.state.conversation_mut(id)?;
        let is_update = !is_archived || record.conversation.archived_at.is_none();
        if is_update {
            record.conversation.archived_at = is_archived.then(|| now.clone());
            record.conversation.updated_at = now;
        }
        let (task, members, archived_at) =
            (record.task, record.members.clone(), record.conversation.archived_at.clone());
        let has_latecomers = !record.latecomers.is_disjoint(&members);
        if is_update && record.messages.is_empty() {
            self.state.bump(id);
        }
        self.corrected(Correction::CurrentMembers, has_latecomers);
        match archived_at {
            Some(at) => self.notify(
                members,
                Notification::TaskConversationArchived(TaskConversationArchivedParams::new(
                    task, id, at,
                )),
            ),
            None => self.notify(
                members,
                Notification::TaskConversationUnarchived(TaskConversationUnarchivedParams::new(
                    task, id,
                )),
            ),
        }
        Ok(())
    }

    pub(super) fn add_member(
        &mut self,
        caller: &Caller,
        params: &TaskConversationParticipantsAddParams,
    ) -> Reply<TaskConversationParticipantsAdd> {
        let &TaskConversationParticipantsAddParams { task_id, conversation_id: id, agent_id } =
            params;
        self.state.require_control(caller, task_id, id)?;
        require_admitted(&self.state.task(task_id)?.participants, &[agent_id])?;
        let members = &self.state.conversation(id)?.members;
        if members.len() >= MOST_MEMBERS && !members.contains(&agent_id) {
            self.corrected(Correction::MemberLimit, true);
            Err(ConversationFullError::new())?;
        }
        if self.state.join(id, agent_id) {
            self.state.conversation_mut(id)?.latecomers.insert(agent_id);
        }
        let members = Vec::from_iter(self.state.members(id));
        self.notify(
            members,
            Notification::TaskConversationParticipantsAdded(
                TaskConversationParticipantsAddedParams::new(task_id, id, agent_id),
            ),
        );
        Ok(TaskConversationParticipantsAddResult {})
    }

    pub(super) fn remove_member(
        &mut self,
        caller: &Caller,
        params: &TaskConversationParticipantsRemoveParams,
    ) -> Reply<TaskConversationParticipantsRemove> {
        self.state.require_control(caller, params.task_id, params.conversation_id)?;
        self.expel(params.conversation_id, params.agent_id, RemovalReason::TmRemove);
        Ok(TaskConversationParticipantsRemoveResult {})
    }

    /// Removes a member, and tells all who were members. For anyone else it does nothing.
    pub(super) fn expel(&mut self, id: ConversationId, agent: AgentId, reason: RemovalReason) {
        let Some(record) =
            self.state.conversations.get_mut(&id).filter(|it| it.members.contains(&agent))
        else {
            return;
        };
        let (task, told) = (record.task, record.members.clone());
        record.members.remove(&agent);
        record.former_members.insert(agent);
        self.state
            .agents
            .entry(agent)
            .and_modify(|agent| _ = agent.conversations.remove(&record.place));
        self.notify(
            told,
            Notification::TaskConversationParticipantsRemoved(
                TaskConversationParticipantsRemovedParams::new(task, id, agent, reason),
            ),
        );
    }
}
