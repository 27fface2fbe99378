//! The reference model: its speed, and that a call's cost does not grow with the state.

use std::time::Instant;

use anyhow::{Context, Result};
use moltzap_protocol::catalog::Server;
use moltzap_protocol::layers::identity::{AgentId, AgentsRegisterParams};
use moltzap_protocol::layers::network::Login;
use moltzap_protocol::layers::task::*;
use moltzap_protocol::model::{ConnectionId, Credentials, Given, ReferenceState, Status};
use moltzap_protocol::rpc::Request;
use moltzap_protocol_testkit::world::{World, moves};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::timing::{median, print};

/// Agents in groups of four. Each group has a conversation with 40 messages.
#[derive(Clone, Default)]
struct Town {
    state: ReferenceState,
    steps: u64,
    groups: Vec<(ConnectionId, TaskId, ConversationId)>,
}

impl Town {
    fn of(agents: u64) -> Result<Self> {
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
        (0..agents as usize * 10).for_each(|n| town.send(n));
        Ok(town)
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
    fn group(&self, n: usize) -> (ConnectionId, TaskId, ConversationId) {
        self.groups[n * 7919 % self.groups.len()]
    }

    fn send(&mut self, n: usize) {
        let (from, task, conversation) = self.group(n);
        let parts = [Part::text("Is the release ready?".parse().unwrap())].into();
        self.call(from, Server::MessagesSend(MessagesSendParams::new(task, conversation, parts)));
    }

    fn list(&mut self, n: usize) {
        let (from, task, conversation) = self.group(n);
        self.call(
            from,
            Server::MessagesList(
                MessagesListParams::new(task, conversation).with_limit(20.try_into().unwrap()),
            ),
        );
    }
}

pub fn run() -> Result<()> {
    const CALLS: usize = 1000;
    let towns = [
        ("10,000 messages, 1,000 agents", Town::of(1000)?),
        ("100,000 messages, 10,000 agents", Town::of(10_000)?),
    ];
    for (title, call) in
        [("A send", Town::send as fn(&mut Town, usize)), ("A page of 20 messages", Town::list)]
    {
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..15 {
            for ((_, town), samples) in towns.iter().zip(&mut samples) {
                let mut town = town.clone();
                // A clone has no spare room, so its first sends would each move a whole history.
                (0..town.groups.len()).for_each(|n| town.send(n));
                let start = Instant::now();
                (0..CALLS).for_each(|n| call(&mut town, n));
                samples.push(start.elapsed().as_nanos() as f64 / CALLS as f64);
            }
        }
        print(title, &Vec::from_iter(towns.iter().map(|(name, _)| *name).zip(samples.map(median))));
    }

    let mut runner = TestRunner::deterministic();
    let (mut steps, mut seconds) = (0, 0.0);
    for _ in 0..200 {
        let mut world = World::default();
        let sequence = moves(500).new_tree(&mut runner).map_err(anyhow::Error::msg)?.current();
        let actions = Vec::from_iter(sequence.iter().map(|choice| {
            let action = world.plan(choice);
            world.apply(&action);
            action
        }));
        let (mut world, start) = (World::default(), Instant::now());
        actions.iter().for_each(|action| drop(world.apply(action)));
        (steps, seconds) = (steps + actions.len(), seconds + start.elapsed().as_secs_f64());
    }
    println!("\nGenerated sequences of all inputs: {:.0} steps a second", steps as f64 / seconds);
    Ok(())
}
