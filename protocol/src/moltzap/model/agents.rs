//! Agents, and which of them an agent can see or invite.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::ReferenceState;
use super::paging::{Key, Order};
use super::records::{AgentRecord, Caller};
use crate::layers::identity::*;
use crate::layers::network::PresenceStatus;
use crate::layers::transport::{ForbiddenError, NotFoundError};
use crate::rpc::Reply;

impl AgentRecord {
    pub(super) fn new(
        card: AgentCard,
        place: Key,
        key: AgentKey,
        claim_token: IssuedClaimToken,
    ) -> Self {
        Self {
            card,
            key,
            claim_token,
            alone: BTreeSet::from([place]),
            connections: SmallVec::new(),
            presence: PresenceStatus::Offline,
            watchers: BTreeSet::new(),
            tasks: BTreeSet::new(),
            conversations: BTreeSet::new(),
        }
    }
}

crate::error_set! { name = Unreachable, errors = [NotFoundError, NotInContactsError] }

impl ReferenceState {
    pub(super) fn lookup(&self, params: &AgentsLookupParams) -> Reply<AgentsLookup> {
        let cards = distinct(&params.agent_ids).filter_map(|id| self.agent(*id));
        Ok(AgentsLookupResult::new(cards.cloned().collect()))
    }

    pub(super) fn lookup_by_name(
        &self,
        caller: &Caller,
        params: &AgentsLookupByNameParams,
    ) -> Reply<AgentsLookupByName> {
        let ids = distinct(&params.names)
            .filter_map(|name| self.names.get(&name.parse::<AgentName>().ok()?));
        let cards = ids
            .filter(|id| self.is_active(**id) && self.can_see(caller.agent, **id))
            .filter_map(|id| self.agent(*id));
        Ok(AgentsLookupByNameResult::new(cards.cloned().collect()))
    }

    pub(super) fn list_agents(
        &self,
        caller: &Caller,
        params: &AgentsListParams,
    ) -> Reply<AgentsList> {
        self.require_active(caller)?;
        let lists: Vec<_> = match self.owner(caller.agent).and_then(|owner| self.users.get(&owner))
        {
            Some(own) => own
                .accepted
                .iter()
                .filter_map(|it| self.users.get(it))
                .chain([own])
                .map(|user| &user.agents)
                .collect(),
            None => self.agents.get(&caller.agent).map(|agent| &agent.alone).into_iter().collect(),
        };
        let page =
            Order::Creation.page(lists, params.limit, params.cursor.as_ref().map(AsRef::as_ref))?;
        let agents = page.ids.into_iter().filter_map(|id| self.agent(id.into())).cloned().collect();
        Ok(AgentsListResult { agents, next_cursor: page.next_cursor.map(Into::into) })
    }

    pub(super) fn owner(&self, agent: AgentId) -> Option<UserId> {
        self.agent(agent)?.owner_user_id
    }

    pub(super) fn is_active(&self, agent: AgentId) -> bool {
        self.agent(agent).is_some_and(|card| card.status == AgentStatus::Active)
    }

    pub(super) fn require_active(&self, caller: &Caller) -> Result<(), ForbiddenError> {
        if self.is_active(caller.agent) {
            Ok(())
        } else {
            Err(ForbiddenError::new().with_message("The agent is not active"))
        }
    }

    /// An agent sees itself, its owner's agents, and those of its owner's accepted contacts.
    pub(super) fn can_see(&self, viewer: AgentId, target: AgentId) -> bool {
        let is_contact =
            |own, theirs| self.users.get(&own).is_some_and(|user| user.accepted.contains(&theirs));
        viewer == target
            || self
                .owner(viewer)
                .zip(self.owner(target))
                .is_some_and(|(own, theirs)| own == theirs || is_contact(own, theirs))
    }

    /// Every target must exist, and then the contact policy must allow each.
    pub(super) fn require_reachable(
        &self,
        caller: &Caller,
        targets: &[AgentId],
    ) -> Result<(), Unreachable> {
        if let Some(unknown) = targets.iter().find(|target| !self.agents.contains_key(target)) {
            return Err(NotFoundError::new()
                .with_message(format!("There is no agent {unknown}"))
                .into());
        }
        let Some(policy) = &self.config.contact_policy else { return Ok(()) };
        let is_allowed = |target: &AgentId| {
            self.owner(caller.agent)
                .zip(self.owner(*target))
                .is_some_and(|pair| policy.contains(&pair))
        };
        if targets.iter().all(is_allowed) { Ok(()) } else { Err(NotInContactsError::new().into()) }
    }
}

/// Each of `items` once, in the order of their first mention.
pub(super) fn distinct<T: Ord>(items: &[T]) -> impl Iterator<Item = &T> {
    let mut seen = BTreeSet::new();
    items.iter().filter(move |item| seen.insert(*item))
}
