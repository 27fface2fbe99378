//! The inputs that come over HTTP, and those of an operator.

use super::paging::key;
use super::records::AgentRecord;
use super::{Credentials, Given, ReferenceState};
use crate::layers::identity::{
    AgentCard, AgentId, AgentName, AgentStatus, AgentsClaimParams, AgentsClaimResult,
    AgentsRegisterParams, AgentsRegisterResult, InviteCode, IssuedClaimToken, UserId,
};
use crate::layers::network::SessionToken;

/// A registration or a claim that went through.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Admitted<T> {
    /// The result.
    pub result: T,
    /// Whether it was the first of its kind, and not a repeat.
    pub is_new: bool,
}

/// Why a registration or a claim was refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The server has a registration secret, and this was not it.
    #[error("The invite code is missing or wrong")]
    BadInvite,
    /// Only a server with a registration secret has an administrator.
    #[error("Not found")]
    NoAdministrator,
    /// Another agent has the name.
    #[error("The name is taken")]
    NameTaken,
    /// No agent has the claim token.
    #[error("No agent has this claim token")]
    ClaimNotFound,
    /// The agent has another owner.
    #[error("The agent has another owner")]
    OwnerMismatch,
    /// The id or the credentials were given before.
    #[error("The id or the key that was given as fresh is taken")]
    NotFresh,
}

type Registration = Result<Admitted<AgentsRegisterResult>, Refusal>;

impl ReferenceState {
    /// Input: an agent registers. It is active at once.
    pub fn register(
        &mut self,
        params: AgentsRegisterParams,
        credentials: Credentials,
        given: Given,
    ) -> Registration {
        self.check_invite(params.invite_code.as_ref())?;
        self.create_agent(params, self.config.development_user, credentials, given)
    }

    /// Input: an administrator registers an agent, perhaps for an owner. If that owner already
    /// has an agent of that name, it gets the new key in place of its old one.
    pub fn register_as_admin(
        &mut self,
        params: AgentsRegisterParams,
        owner: Option<UserId>,
        credentials: Credentials,
        given: Given,
    ) -> Registration {
        self.config.registration_secret.as_ref().ok_or(Refusal::NoAdministrator)?;
        self.check_invite(params.invite_code.as_ref())?;
        let owner = owner.or(self.config.development_user);
        let existing = params
            .name
            .parse()
            .ok()
            .and_then(|name: AgentName| self.agents.get_mut(self.names.get(&name)?));
        let Some(agent) = existing.filter(|it| {
            it.card.owner_user_id == owner && it.card.status != AgentStatus::Suspended
        }) else {
            return self.create_agent(params, owner, credentials, given);
        };
        if self.keys.contains_key(&credentials.key) {
            return Err(Refusal::NotFresh);
        }
        self.keys.remove(&std::mem::replace(&mut agent.key, credentials.key.clone()));
        self.keys.insert(credentials.key.clone(), agent.card.id);
        let result = AgentsRegisterResult::new(
            agent.card.id,
            credentials.key,
            credentials.claim_url,
            agent.claim_token.clone(),
        );
        Ok(Admitted { result, is_new: false })
    }

    /// Input: a user claims an agent. It takes effect on the agent's open connections too.
    pub fn claim(
        &mut self,
        params: &AgentsClaimParams,
    ) -> Result<Admitted<AgentsClaimResult>, Refusal> {
        self.check_invite(params.invite_code.as_ref())?;
        let token = IssuedClaimToken::new(params.claim_token.expose().to_string());
        let agent = self
            .claim_tokens
            .get(&token)
            .and_then(|id| self.agents.get_mut(id))
            .ok_or(Refusal::ClaimNotFound)?;
        let (owner, is_new) = (params.owner_user_id, agent.card.owner_user_id.is_none());
        if *agent.card.owner_user_id.get_or_insert(owner) != owner {
            return Err(Refusal::OwnerMismatch);
        }
        self.users.entry(owner).or_default().agents.extend(agent.alone.iter().copied());
        Ok(Admitted { result: AgentsClaimResult::new(agent.card.id, owner), is_new })
    }

    /// Input: an operator sets an agent's status, which no route or method does.
    pub fn set_status(&mut self, agent: AgentId, status: AgentStatus) {
        if let Some(agent) = self.agents.get_mut(&agent) {
            agent.card.status = status;
        }
    }

    /// Input: the operator's login system vouches that `token` stands for `agent`.
    pub fn allow_session(&mut self, token: SessionToken, agent: AgentId) {
        self.sessions.insert(token, agent);
    }

    fn check_invite(&self, given: Option<&InviteCode>) -> Result<(), Refusal> {
        match &self.config.registration_secret {
            Some(secret) if given != Some(secret) => Err(Refusal::BadInvite),
            _ => Ok(()),
        }
    }

    fn create_agent(
        &mut self,
        params: AgentsRegisterParams,
        owner: Option<UserId>,
        credentials: Credentials,
        given: Given,
    ) -> Registration {
        let Credentials { key: api_key, claim_token, claim_url } = credentials;
        let id = AgentId::new(given.ids[0]);
        let name = params
            .name
            .parse()
            .ok()
            .filter(|name: &AgentName| !self.names.contains_key(name))
            .ok_or(Refusal::NameTaken)?;
        if self.agents.contains_key(&id)
            || self.keys.contains_key(&api_key)
            || self.claim_tokens.contains_key(&claim_token)
        {
            return Err(Refusal::NotFresh);
        }
        let place = key(self.now.max(given.now), id);
        if let Some(owner) = owner {
            self.users.entry(owner).or_default().agents.insert(place);
        }
        self.names.insert(name.clone(), id);
        self.keys.insert(api_key.clone(), id);
        self.claim_tokens.insert(claim_token.clone(), id);
        let description = params.description.map(String::from);
        let card = AgentCard {
            owner_user_id: owner,
            description,
            ..AgentCard::new(id, name, AgentStatus::Active)
        };
        self.agents.insert(id, AgentRecord::new(card, place, api_key.clone(), claim_token.clone()));
        Ok(Admitted {
            result: AgentsRegisterResult::new(id, api_key, claim_url, claim_token),
            is_new: true,
        })
    }
}
