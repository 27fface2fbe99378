//! Sending messages, and reading them back.

use super::Correction;
use super::agents::distinct;
use super::apps::Judge;
use super::callbacks::{UNREACHABLE, block};
use super::paging::page_size;
use super::records::{Caller, Posted, Question, StoredMessage};
use super::step::{Step, ensure_fresh};
use crate::Codec;
use crate::catalog::Notification;
use crate::catalog::TaskCallback;
use crate::layers::app::{MessageUnderReview, MessageVerdict, MessagesAuthorizeParams};
use crate::layers::task::*;
use crate::layers::transport::{ForbiddenError, InvalidParamsError, NotFoundError};
use crate::rpc::Reply;
use crate::wire::RawJson;

/// A sequence number is the time in milliseconds times this, plus a counter.
const SEQUENCES_PER_MILLI: i64 = 1024;

impl Step<'_> {
    pub(super) fn send_message(
        &mut self,
        caller: &Caller,
        params: MessagesSendParams,
    ) -> Result<Option<MessagesSendResult>, MessagesSendErrors> {
        let MessagesSendParams { task_id, conversation_id, parts, reply_to_id, dispatch_lease_id } =
            params;
        let record = self.state.conversation_in(task_id, conversation_id)?;
        record.require_member(caller)?;
        let task = self.state.task(task_id)?;
        task.require_open()?;
        if record.conversation.archived_at.is_some() {
            Err(ConversationArchivedError::new())?;
        }
        if reply_to_id.is_some_and(|id| self.state.message_homes.get(&id) != Some(&conversation_id))
        {
            Err(NotFoundError::new().with_message("There is no such message in the conversation"))?;
        }
        self.state.require_active(caller)?;
        let (app, id) = (task.app, MessageId::new(self.ids[0]));
        if let Some(lease) = dispatch_lease_id {
            self.require_spendable(lease, caller, conversation_id)?;
        }
        ensure_fresh(self.state.message_homes.contains_key(&id))?;

        let message = Message {
            reply_to_id,
            ..Message::new(id, conversation_id, caller.agent, parts, self.state.time())
        };
        let posted = self.store(message)?;
        if let Some(lease) = dispatch_lease_id {
            self.consume(lease, id);
        }
        let verdict = match self.state.judge(app, |hooks| &hooks.message_authorize) {
            Judge::Builtin => MessageVerdict::forward(
                self.state.members(conversation_id).filter(|it| *it != caller.agent).collect(),
            ),
            Judge::Absent => block(UNREACHABLE),
            Judge::Master(master) => {
                let parts = self
                    .state
                    .messages(conversation_id)
                    .last()
                    .map(|stored| stored.message.parts.clone());
                let review = MessageUnderReview { id, sender_agent_id: caller.agent, parts };
                let call =
                    MessagesAuthorizeParams::new(task_id, app.to_string(), conversation_id, review);
                self.ask(
                    master,
                    TaskCallback::MessagesAuthorize(call),
                    Question::Message(caller.clone(), posted),
                );
                return Ok(None);
            }
        };
        self.decide_message(caller, posted, verdict).map(Some)
    }

    fn store(&mut self, message: Message) -> Result<Posted, NotFoundError> {
        let (state, conversation) = (&mut *self.state, message.conversation_id);
        let sequence = state
            .now
            .saturating_mul(SEQUENCES_PER_MILLI)
            .max(state.last_sequence.saturating_add(1));
        state.last_sequence = sequence;
        state.message_homes.insert(message.id, conversation);
        state.bump(conversation);

        let record = state.conversation_mut(conversation)?;
        let (index, bytes) = (record.messages.len(), RawJson::of(&message).as_str().len());
        record.conversation.last_message_timestamp = Some(message.created_at.clone());
        record.readable.entry(message.sender_id).or_default().push(index);
        record.messages.push(StoredMessage {
            message,
            decision: TmDecision::Pending,
            sequence,
            bytes,
        });
        Ok(Posted { conversation, index })
    }

    pub(super) fn decide_message(
        &mut self,
        caller: &Caller,
        Posted { conversation, index }: Posted,
        verdict: MessageVerdict,
    ) -> Reply<MessagesSend> {
        let record = self.state.conversation_mut(conversation)?;
        let stored = record.messages.get_mut(index).ok_or_else(NotFoundError::new)?;
        let named = match verdict {
            MessageVerdict::Forward { recipients } => recipients,
            MessageVerdict::Block { reason } => {
                stored.decision = TmDecision::Block { reason: reason.clone() };
                let data = HookBlockedErrorData::new(
                    reason.unwrap_or_else(|| "blocked".into()),
                    stored.message.id,
                );
                return Err(HookBlockedError::new().with_data(&data).into());
            }
        };
        let is_member = |agent: &_| record.members.contains(agent);
        let mut told: Vec<_> = distinct(&named).copied().filter(is_member).collect();
        stored.decision = TmDecision::forward(told.clone());
        for reader in &told {
            // Verdicts can come in another order than their messages did.
            let readable = record.readable.entry(*reader).or_default();
            if let Err(place) = readable.binary_search(&index) {
                readable.insert(place, index);
            }
        }
        if is_member(&caller.agent) && !told.contains(&caller.agent) {
            told.push(caller.agent);
        }
        let is_ours = named
            .iter()
            .chain([&caller.agent])
            .any(|it| !is_member(it) || record.latecomers.contains(it));
        let (task, message) = (record.task, stored.message.clone());
        self.corrected(Correction::CurrentMembers, is_ours);
        let mut others = self.logins_of(told);
        others.retain(|(connection, _)| *connection != caller.connection);
        self.notify_logins(
            others,
            Notification::MessagesReceived(MessagesReceivedParams::new(task, message.clone())),
        );
        Ok(MessagesSendResult::new(message))
    }

    pub(super) fn list_messages(
        &mut self,
        caller: &Caller,
        params: &MessagesListParams,
    ) -> Reply<MessagesList> {
        let task = self.state.task(params.task_id)?;
        if task.task.initiator_agent_id != caller.agent
            && !task.participants.contains(&caller.agent)
        {
            Err(ForbiddenError::new().with_message("The agent is not a participant of the task"))?;
        }
        let sees_all = self.state.task_master(&task.task.app_id) == Some(caller.connection);
        let record = self.state.conversation_in(params.task_id, params.conversation_id)?;
        self.state.require_active(caller)?;
        record.require_member(caller)?;
        let since = self.sequence(params.since_seq.as_deref())?;

        let record = self.state.conversation(params.conversation_id)?;
        let readable = record
            .readable
            .get(&caller.agent)
            .into_iter()
            .flatten()
            .rev()
            .filter_map(|index| record.messages.get(*index));
        let newest_first: &mut dyn Iterator<Item = &StoredMessage> =
            if sees_all { &mut record.messages.iter().rev() } else { &mut { readable } };
        let mut newest_first = newest_first.take_while(|stored| stored.sequence > since).peekable();

        let empty = Codec::new().encode_success::<MessagesList>(
            &caller.id,
            &MessagesListResult::new(Vec::new(), false),
        );
        // One byte more than there is, since the first message needs no comma.
        let mut room = self
            .state
            .config
            .limits
            .max_bytes()
            .saturating_add(1)
            .saturating_sub(empty.map_or(0, |frame| frame.len()));
        let mut messages = Vec::new();
        while let Some(stored) =
            newest_first.next_if(|it| messages.len() < page_size(params.limit) && it.bytes < room)
        {
            room -= stored.bytes + 1;
            messages.push(stored.message.clone());
        }
        messages.reverse();
        Ok(MessagesListResult::new(messages, newest_first.peek().is_some()))
    }

    /// A `sinceSeq` of any length. One past every sequence number is as good as the greatest.
    fn sequence(&mut self, digits: Option<&str>) -> Result<i64, InvalidParamsError> {
        let Some(digits) = digits else { return Ok(i64::MIN) };
        let is_number = !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
        self.corrected(Correction::TypedErrors, !is_number || digits.parse::<i64>().is_err());
        if !is_number {
            return Err(InvalidParamsError::new()
                .with_message("Invalid params: /params/sinceSeq: expected digits"));
        }
        Ok(digits.parse().unwrap_or(i64::MAX))
    }
}
