//! Sequences of inputs for the reference model that use the ids which exist, and so get deep.
//!
//! A [`Move`] is a handful of choices. What it means depends on the [`World`] that it is played
//! in, so any sequence of moves makes sense, and so does whatever it shrinks to.
//!
//! ```
//! use moltzap_protocol_testkit::world::{World, moves};
//!
//! proptest::proptest!(|(moves in moves(0..40))| {
//!     let mut world = World::default();
//!     for choice in &moves {
//!         let before = world.state().tick();
//!         world.apply(&world.plan(choice));
//!         assert!(world.state().tick() >= before);
//!     }
//! });
//! ```

mod calls;
pub(crate) mod plan;

use std::collections::BTreeMap;

use moltzap_protocol::catalog::{Server, TaskCallback};
use moltzap_protocol::layers::identity::{
    AgentId, AgentStatus, AgentsClaimParams, AgentsClaimResult, AgentsRegisterParams,
    AgentsRegisterResult,
};
use moltzap_protocol::model::{
    Admitted, CallbackId, Config, ConnectionId, Credentials, Effects, Given, ReferenceState,
    Refusal, Sent, Status,
};
use moltzap_protocol::rpc::{Request, RpcError};
use moltzap_protocol::wire::{RawJson, Uri, Uuid};
use proptest::collection::{SizeRange, vec};
use proptest::prelude::{Strategy, any};

/// When a world begins: 2026-05-29, in milliseconds.
const START: i64 = 1_780_012_800_000;

/// The choices of one step.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move(pub(crate) [u16; 24]);

/// Sequences of so many moves.
pub fn moves(length: impl Into<SizeRange>) -> impl Strategy<Value = Vec<Move>> {
    vec(any::<[u16; 24]>().prop_map(Move), length)
}

/// One input to the model.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// An agent registers.
    Register(AgentsRegisterParams),
    /// A user claims an agent.
    Claim(AgentsClaimParams),
    /// An operator sets an agent's status.
    SetStatus(AgentId, AgentStatus),
    /// A call. A connection opens with its first.
    Call(ConnectionId, Server),
    /// A connection answers a callback.
    Answer(ConnectionId, CallbackId, Result<RawJson, RpcError>),
    /// A connection closes.
    Close(ConnectionId),
    /// So many milliseconds pass.
    Wait(i64),
}

/// What came of an [`Action`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Played {
    /// What its actor is told.
    pub told: Told,
    /// All else that it caused.
    pub effects: Effects,
}

/// What the actor of an [`Action`] is told.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Told {
    /// Nothing: it was no request.
    Nothing,
    /// The outcome of a registration.
    Registration(Result<Admitted<AgentsRegisterResult>, Refusal>),
    /// The outcome of a claim.
    Claim(Result<Admitted<AgentsClaimResult>, Refusal>),
    /// The status of a call.
    Status(Status),
}

/// The model, a clock that gains a millisecond with each action, and what its clients have learnt.
#[derive(Debug, Clone, Default)]
pub struct World {
    state: ReferenceState,
    steps: u64,
    elapsed: i64,
    /// Mixed into the names, users and apps that it makes up, so that two worlds share none.
    pub(crate) salt: u64,
    /// Whether it plans only what a client can do without control of the server or its clock.
    pub(crate) is_remote: bool,
    pub(crate) agents: Vec<AgentsRegisterResult>,
    pub(crate) connections_opened: u64,
    /// Each open callback, with its connection and the step that made it.
    pub(crate) callbacks: BTreeMap<CallbackId, (ConnectionId, TaskCallback, u64)>,
    pub(crate) known: plan::Known,
}

impl World {
    /// A world whose server has these settings.
    pub fn new(config: Config) -> Self {
        Self { state: ReferenceState::new(config), ..Self::default() }
    }

    /// A world that stands for a server elsewhere, which others may be using too.
    pub(crate) fn remote(salt: u64, version: &'static str) -> Self {
        let mut config = Config::default();
        config.protocol_version = version;
        Self { salt, is_remote: true, ..Self::new(config) }
    }

    pub(crate) const fn version(&self) -> &'static str {
        self.state.config().protocol_version
    }

    /// The model's state.
    pub const fn state(&self) -> &ReferenceState {
        &self.state
    }

    /// The time, in milliseconds since 1970.
    pub const fn now(&self) -> i64 {
        START + self.elapsed
    }

    /// A connection that has not been used.
    pub const fn next_connection(&self) -> ConnectionId {
        ConnectionId(self.connections_opened + 1)
    }

    /// Gives `action` to the model.
    pub fn apply(&mut self, action: &Action) -> Played {
        self.apply_with(action, self.fresh_ids())
    }

    /// Takes `other`'s count of steps, so that its next step is given the same ids and secrets.
    pub(crate) fn follow(&mut self, other: &Self) {
        (self.steps, self.elapsed) = (other.steps, other.elapsed);
    }

    pub(crate) fn fresh_ids(&self) -> [Uuid; 2] {
        Given::nth(self.steps + 1, 0).ids
    }

    pub(crate) fn apply_with(&mut self, action: &Action, ids: [Uuid; 2]) -> Played {
        self.steps += 1;
        self.elapsed += if let Action::Wait(millis) = action { *millis } else { 1 };
        let given = Given { now: self.now(), ids };
        let quiet = |told| (told, Effects::default());
        let (told, effects) = match action.clone() {
            Action::Register(params) => {
                let registration = self.state.register(params, self.credentials(), given);
                self.agents.extend(registration.iter().map(|it| it.result.clone()));
                quiet(Told::Registration(registration))
            }
            Action::Claim(params) => quiet(Told::Claim(self.state.claim(&params))),
            Action::SetStatus(agent, status) => {
                self.state.set_status(agent, status);
                quiet(Told::Nothing)
            }
            Action::Call(from, call) => {
                self.connections_opened = self.connections_opened.max(from.0);
                let outcome = self.state.call(
                    from,
                    Request { id: format!("rpc-{}", self.steps).into(), call },
                    given,
                );
                self.known.learn(from, &outcome.status);
                (Told::Status(outcome.status), outcome.effects)
            }
            Action::Answer(from, callback, answer) => {
                (Told::Nothing, self.state.answer(from, callback, answer.as_ref(), given))
            }
            Action::Close(connection) => (Told::Nothing, self.state.close(connection, given.now)),
            Action::Wait(_) => (Told::Nothing, self.state.advance(given.now)),
        };
        for event in &effects.events {
            match &event.sent {
                Sent::Callback(id, call) => {
                    drop(self.callbacks.insert(*id, (event.to, (**call).clone(), self.steps)));
                }
                Sent::Reply { status, .. } => self.known.learn(event.to, status),
                Sent::Notification(_) => {}
            }
        }
        self.callbacks.retain(|id, _| self.state.awaits(*id));
        Played { told, effects }
    }

    fn credentials(&self) -> Credentials {
        let bytes = self.steps.to_le_bytes();
        let claim_url =
            Uri::new("http://localhost/api/v1/auth/claim").expect("this literal is a URI");
        Credentials::new(std::array::from_fn(|index| bytes[index % bytes.len()]), claim_url)
    }
}
