//! A session's steps, in words.

use moltzap_protocol::model::ConnectionId;
use moltzap_protocol::rpc::Catalog;
use moltzap_protocol::wire::RawJson;

use super::Departure;
use super::session::Session;
use crate::moltzap::tree::json;
use crate::world::Action;

impl Session<'_> {
    /// "A#2" for the second connection of the run, if it is the first agent's.
    pub(super) fn name(&self, id: ConnectionId) -> String {
        let agent = self.world.state().agent_of(id).map(|agent| agent.to_string());
        format!("{}#{}", agent.unwrap_or_default(), id.0)
    }

    pub(super) fn describe(&self, action: &Action) -> String {
        let shown = |raw: &RawJson| self.canon.for_server(&json(raw));
        match action {
            Action::Register(params) => format!("register {}", params.name),
            Action::Claim(params) => {
                let agent = self
                    .world
                    .agents
                    .iter()
                    .find(|it| it.claim_token.expose() == params.claim_token.expose().as_str());
                format!(
                    "{} claims {}",
                    params.owner_user_id,
                    agent.map_or("with an unknown token".into(), |it| it.agent_id.to_string())
                )
            }
            Action::Call(from, call) => {
                format!("{} calls {} {}", self.name(*from), call.method(), shown(&call.params()))
            }
            Action::Answer(from, _, Ok(result)) => {
                format!("{} answers {}", self.name(*from), shown(result))
            }
            Action::Answer(from, _, Err(_)) => {
                format!("{} answers with an error", self.name(*from))
            }
            Action::Close(id) => format!("{} disconnects", self.name(*id)),
            other => format!("{other:?}"),
        }
    }

    pub(super) fn logins(&self) -> usize {
        self.world.state().connections().filter(|(_, agent)| agent.is_some()).count()
    }

    /// A registration or a login that went well needs few words.
    pub(super) fn retell(&mut self, action: &Action, (agents, logins): (usize, usize)) {
        let short = match (action, self.world.agents.get(agents)) {
            (Action::Register(params), Some(new)) => {
                format!("{} registers as {}", new.agent_id, params.name)
            }
            (Action::Call(from, _), _) if self.logins() > logins => {
                format!("{} logs in", self.name(*from))
            }
            _ => return,
        };
        self.story.pop();
        self.story.push(short);
    }

    /// `departure` with the steps that led to it.
    pub(super) fn tell(&self, departure: Departure) -> Departure {
        let agents =
            Vec::from_iter(self.world.agents.iter().map(|agent| agent.agent_id.to_string()));
        Departure { steps: self.story.clone(), ..departure }.with_short_names(&agents)
    }
}
