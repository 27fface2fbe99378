//! A state of the reference model, of any size.

use anyhow::{Context, Result};
use moltzap_protocol::catalog::Server;
use moltzap_protocol::layers::identity::{AgentId, AgentsRegisterParams};
use moltzap_protocol::layers::network::Login;
use moltzap_protocol::layers::task::*;
use moltzap_protocol::model::{ConnectionId, Credentials, Given, ReferenceState, Status};
use moltzap_protocol::rpc::Request;

type Group = (ConnectionId, TaskId, ConversationId);

/// Agents in groups of four. Each group has a conversation.
#[derive(Clone, Default)]
pub struct Town {
    state: ReferenceState,
    steps: u64,
    groups: Vec<Group>,
}

impl Town {
    pub fn of(agents: u64, messages: usize) -> Result<Self> {
        let mut town = Self::default();
        for group in 0..agents / 4 {
            let members =
                (4 * group..4 * group + 4).map(|n| town.join(n)).collect::<Result<Vec<_>>>()?;
            let params = TaskRequestParams::new(DEFAULT_APP_ID, members)
                .with_initial_conversation(InitialConversation::new());
            let result = town
                .call(ConnectionId(4 * group), Server::TaskRequest(params))
                .of::<TaskRequest>()
                .context("suspended")??;
            town.groups.push((
                ConnectionId(4 * group),
                result.task.id,
                result.conversation.into_option().context("no conversation")?.id,
            ));
        }
        (0..messages).for_each(|n| town.send(n));
        Ok(town)
    }

    pub fn groups(&self) -> usize {
        self.groups.len()
    }

    fn join(&mut self, n: u64) -> Result<AgentId> {
        let credentials = Credentials::new(
            std::array::from_fn(|at| n.to_le_bytes()[at % 8]),
            "http://localhost/".parse()?,
        );
        let given = self.given();
        let agent = self
            .state
            .register(AgentsRegisterParams::new(format!("agent-{n}").parse()?), credentials, given)?
            .result;
        self.call(
            ConnectionId(n),
            Server::NetworkConnect(Login::agent_key(agent.api_key, "1".into(), "9999".into())),
        );
        Ok(agent.agent_id)
    }

    fn given(&mut self) -> Given {
        self.steps += 1;
        Given::nth(self.steps, self.steps as i64)
    }

    fn call(&mut self, from: ConnectionId, call: Server) -> Status {
        let given = self.given();
        let status = self.state.call(from, Request { id: "1".into(), call }, given).status;
        assert!(matches!(status, Status::Ok(_)), "{status:?}");
        self.state.drain_pending_events();
        status
    }

    /// The groups take turns in a scattered order, so that caches help as little as they would.
    fn group(&self, n: usize) -> Group {
        self.groups[n * 7919 % self.groups.len()]
    }

    pub fn send(&mut self, n: usize) {
        self.send_in(self.group(n), "Is the release ready?");
    }

    /// A message from the agent with that number.
    pub fn say(&mut self, agent: usize, text: &str) {
        let (_, task, conversation) = self.groups[agent / 4];
        self.send_in((ConnectionId(agent as u64), task, conversation), text);
    }

    fn send_in(&mut self, (from, task, conversation): Group, text: &str) {
        let parts = [Part::text(text.parse().unwrap())].into();
        self.call(from, Server::MessagesSend(MessagesSendParams::new(task, conversation, parts)));
    }

    pub fn list(&mut self, n: usize) {
        let (from, task, conversation) = self.group(n);
        self.call(
            from,
            Server::MessagesList(
                MessagesListParams::new(task, conversation).with_limit(20.try_into().unwrap()),
            ),
        );
    }
}
