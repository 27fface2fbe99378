//! Dispatch leases. Storing a message is atomic here, so none is ever seen as claimed.

use super::apps::Judge;
use super::callbacks::denial;
use super::conversations::OutOfReach;
use super::records::{Caller, Lease, Question, Timer};
use super::step::{Step, ensure_fresh};
use super::{Correction, ReferenceState};
use crate::catalog::Notification;
use crate::catalog::TaskCallback;
use crate::layers::app::*;
use crate::layers::identity::AgentOwnership;
use crate::layers::task::{ConversationId, LeaseId, MessageId, RemovalReason};
use crate::layers::transport::{ForbiddenError, NotFoundError};
use crate::rpc::Reply;
use crate::wire::{Int, Nullable::Null};

/// How long a lease that has ended can still be read.
const KEPT_MILLIS: i64 = 5 * 60 * 1000;

impl ReferenceState {
    pub(super) fn get_lease(
        &self,
        caller: &Caller,
        params: &DispatchesGetParams,
    ) -> Reply<DispatchesGet> {
        self.require_active(caller)?;
        let lease = self.dispatches.get(&params.dispatch_id).and_then(|id| self.leases.get(id));
        let lease = lease.filter(|lease| lease.master == Some(caller.connection));
        let lease = lease.ok_or_else(|| {
            ForbiddenError::new().with_message("This connection moderates no such lease")
        })?;
        Ok(DispatchesGetResult::new(lease.record.clone()))
    }

    /// Moves a lease to `state`, after `edit`, and gives it as it is then.
    fn move_lease(
        &mut self,
        id: LeaseId,
        state: LeaseState,
        edit: impl FnOnce(&mut LeaseRecord),
    ) -> Option<Lease> {
        let mut lease = self.leases.remove(&id)?;
        lease.record.state = state;
        edit(&mut lease.record);
        if let Some(expiry) = lease.expiry.take() {
            self.timers.remove(&expiry);
        }
        let (is_granted, has_ended) = (
            state == LeaseState::Granted,
            !matches!(state, LeaseState::Granted | LeaseState::Hold),
        );
        if let Some(timeout) = lease.record.lease_timeout_ms.into_option().filter(|_| is_granted) {
            lease.expiry = Some(self.set_timer(timeout.get(), Timer::LeaseExpiry(id)));
        }
        if has_ended {
            self.set_timer(KEPT_MILLIS, Timer::LeaseForgotten(id));
        }
        if let Some(requester) = self.connections.get_mut(&lease.requester) {
            _ = if is_granted {
                requester.granted.insert(id)
            } else {
                requester.granted.remove(&id)
            };
            _ = has_ended && requester.leases.remove(&id);
        }
        self.leases.insert(id, lease.clone());
        Some(lease)
    }
}

impl Step<'_> {
    pub(super) fn request_lease(
        &mut self,
        caller: &Caller,
        params: DispatchRequestParams,
    ) -> Reply<DispatchRequest> {
        self.state.require_active(caller)?;
        let home =
            self.state.conversation(params.conversation_id).map_err(OutOfReach::from).and_then(
                |record| {
                    record.require_member(caller)?;
                    Ok((record.task, record.conversation.archived_at.is_some()))
                },
            );
        self.corrected(Correction::BoundLeases, home.is_err());
        let (task_id, is_archived) = home?;
        let (id, dispatch_id, app) = (
            LeaseId::new(self.ids[0]),
            DispatchId::new(self.ids[1]),
            self.state.task(task_id)?.app,
        );
        ensure_fresh(
            self.state.leases.contains_key(&id) || self.state.dispatches.contains_key(&dispatch_id),
        )?;

        let verdict = match self.state.judge(app, |hooks| &hooks.dispatch_authorize) {
            _ if is_archived => Ok(denial("conversation_archived")),
            Judge::Builtin => Ok(AdmissionDecision::grant()),
            Judge::Absent => {
                Ok(AdmissionDecision::Hold { reason: Some("moderator_unavailable".into()) })
            }
            Judge::Master(master) => Err(master),
        };
        let master = verdict.as_ref().err().map(|master| master.connection);
        let record = LeaseRecord {
            dispatch_id,
            lease_id: id,
            conversation_id: params.conversation_id,
            task_id,
            app_id: app.to_string(),
            recipient_agent_id: caller.agent,
            moderator_connection_id: master
                .map(|it| format!("connection-{}", it.0))
                .unwrap_or_default(),
            state: LeaseState::Pending,
            verdict: Null,
            minted_at: self.state.time(),
            resolved_at: Null,
            consumed_at: Null,
            consumed_message_id: Null,
            expired_at: Null,
            lease_timeout_ms: Null,
        };
        self.state
            .leases
            .insert(id, Lease { record, requester: caller.connection, master, expiry: None });
        self.state.dispatches.insert(dispatch_id, id);
        self.state.connections.entry(caller.connection).or_default().leases.insert(id);

        match verdict {
            Ok(verdict) => self.decide_lease(id, verdict),
            Err(master) => {
                let owner = self
                    .state
                    .owner(caller.agent)
                    .map(|owner| owner.to_string())
                    .unwrap_or_default();
                let call = DispatchAuthorizeParams {
                    task_id,
                    app_id: app.to_string(),
                    conversation_id: params.conversation_id,
                    recipient: AgentOwnership::new(caller.agent, owner),
                    message: MessageUnderReview {
                        id: params.message_id,
                        sender_agent_id: params.sender_agent_id,
                        parts: params.parts,
                    },
                    attempt: params.attempt.unwrap_or(Int::of::<0>()),
                    received_at: params.received_at,
                    clock: params.clock,
                    pending: params.pending,
                };
                self.ask(master, TaskCallback::DispatchAuthorize(call), Question::Lease(id));
            }
        }
        Ok(DispatchRequestResult::new(id, dispatch_id))
    }

    /// A verdict on a lease that has been abandoned is ignored.
    pub(super) fn decide_lease(&mut self, id: LeaseId, verdict: AdmissionDecision) {
        if self.lease_state(id) != Some(LeaseState::Pending) {
            return;
        }
        let (state, lease_timeout_ms, verdict) = match verdict {
            AdmissionDecision::Grant { lease_timeout_ms, .. } => (
                LeaseState::Granted,
                lease_timeout_ms,
                AdmissionDecision::Grant {
                    lease_timeout_ms,
                    lease_id: None,
                    dispatch_message_id: None,
                },
            ),
            AdmissionDecision::Deny { .. } => (LeaseState::Denied, None, verdict),
            AdmissionDecision::Hold { .. } => (LeaseState::Hold, None, verdict),
        };
        let now = self.state.time();
        let decided = self.state.move_lease(id, state, |record| {
            (record.verdict, record.resolved_at, record.lease_timeout_ms) =
                (verdict.clone().into(), now.into(), lease_timeout_ms.into());
        });
        let Some(Lease { record, requester, master, .. }) = decided else { return };
        self.update_presence(record.recipient_agent_id);
        let release = DispatchReleaseParams {
            dispatch_id: record.dispatch_id,
            lease_id: id,
            verdict,
            lease_timeout_ms,
        };
        self.notify_connections([requester], Notification::DispatchRelease(release));
        if state == LeaseState::Denied
            && master.is_some_and(|master| self.state.connections.contains_key(&master))
        {
            self.expel(record.conversation_id, record.recipient_agent_id, RemovalReason::TmRemove);
        }
    }

    pub(super) fn require_spendable(
        &mut self,
        id: LeaseId,
        caller: &Caller,
        conversation: ConversationId,
    ) -> Result<(), OutOfReach> {
        let found = self.state.leases.get(&id).map(|Lease { record, .. }| {
            (record.recipient_agent_id == caller.agent && record.conversation_id == conversation)
                .then_some(record.state)
        });
        self.corrected(Correction::BoundLeases, found == Some(None));
        match found.flatten() {
            None => Err(NotFoundError::new()
                .with_message("The agent has no such lease in the conversation")
                .into()),
            Some(LeaseState::Granted) => Ok(()),
            Some(state) => {
                let error = ForbiddenError::new().with_message(format!("The lease is {state}"));
                Err(error.with_data(&LeaseInvalid::new(state, vec![LeaseState::Granted])).into())
            }
        }
    }

    pub(super) fn consume(&mut self, id: LeaseId, message: MessageId) {
        let now = self.state.time();
        let consumed = self.state.move_lease(id, LeaseState::Consumed, |record| {
            (record.consumed_at, record.consumed_message_id) = (now.clone().into(), message.into());
        });
        let Some(Lease { record, master, .. }) = consumed else { return };
        self.notify_connections(
            master,
            Notification::DispatchesConsumed(DispatchesConsumedParams::new(
                record.dispatch_id,
                id,
                record.conversation_id,
                message,
                now,
            )),
        );
        self.update_presence(record.recipient_agent_id);
    }

    pub(super) fn expire(&mut self, id: LeaseId) {
        let now = self.state.time();
        let expired = self
            .state
            .move_lease(id, LeaseState::Expired, |record| record.expired_at = now.clone().into());
        let Some(Lease { record, master, .. }) = expired else { return };
        self.notify_connections(
            master,
            Notification::DispatchesExpired(DispatchesExpiredParams::new(
                record.dispatch_id,
                id,
                record.conversation_id,
                now,
            )),
        );
        self.update_presence(record.recipient_agent_id);
    }

    /// Ends a lease whose requester has gone.
    pub(super) fn let_go(&mut self, id: LeaseId) {
        if self.lease_state(id) == Some(LeaseState::Pending) {
            let now = self.state.time();
            self.state
                .move_lease(id, LeaseState::Abandoned, |record| record.resolved_at = now.into());
        } else {
            self.expire(id);
        }
    }

    pub(super) fn forget(&mut self, id: LeaseId) {
        if let Some(lease) = self.state.leases.remove(&id) {
            self.state.dispatches.remove(&lease.record.dispatch_id);
        }
    }

    fn lease_state(&self, id: LeaseId) -> Option<LeaseState> {
        self.state.leases.get(&id).map(|lease| lease.record.state)
    }
}
