//! What a move means: mostly something that can succeed, and now and then something that cannot.

use moltzap_protocol::catalog::{Server, TaskCallback};
use moltzap_protocol::layers::app::*;
use moltzap_protocol::layers::identity::*;
use moltzap_protocol::layers::network::Login;
use moltzap_protocol::layers::task::*;
use moltzap_protocol::model::{ConnectionId, Status};
use moltzap_protocol::rpc::RpcError;
use moltzap_protocol::wire::{Int, RawJson, Uuid, Wire};

use super::{Action, Move, World};
use crate::generate::tape::Tape;

const MOST_AGENTS: usize = 6;

/// A timeout that a remote run waits out. Any other is too long to pass by accident.
pub(crate) const BRIEF_MILLIS: i64 = 25;
pub(crate) const PATIENT_MILLIS: i64 = 600_000;

/// What clients have been told, oldest first. Plans use only this and not the state's own order,
/// which follows the ids, so that a sequence means the same whichever ids it is given.
#[derive(Debug, Clone, Default)]
pub(crate) struct Known {
    pub(crate) tasks: Vec<(TaskId, String)>,
    pub(crate) conversations: Vec<ConversationId>,
    pub(crate) contacts: Vec<Contact>,
    pub(crate) leases: Vec<(ConnectionId, DispatchRequestResult)>,
    /// Each with the connection that was given it, and the method that gave it.
    pub(crate) cursors: Vec<(ConnectionId, &'static str, String)>,
}

impl Known {
    pub(super) fn learn(&mut self, told: ConnectionId, status: &Status) {
        let Status::Ok(answer) = status else { return };
        if let Some(result) = answer.of::<TaskRequest>() {
            self.tasks.push((result.task.id, result.task.app_id.clone()));
            self.conversations.extend(result.conversation.as_option().map(|it| it.id));
        }
        self.conversations
            .extend(answer.of::<TaskConversationCreate>().map(|it| it.conversation.id));
        self.contacts.extend(answer.of::<ContactsAdd>().map(|it| it.contact.clone()));
        self.leases.extend(answer.of::<DispatchRequest>().map(|it| (told, it.clone())));
        let cursors = [
            ("agents/list", answer.of::<AgentsList>().and_then(|it| it.next_cursor.as_deref())),
            ("contacts/list", answer.of::<ContactsList>().and_then(|it| it.next_cursor.as_deref())),
            ("task/list", answer.of::<TaskList>().and_then(|it| it.next_cursor.as_deref())),
            (
                "task/conversation/list",
                answer.of::<TaskConversationList>().and_then(|it| it.next_cursor.as_ref()),
            ),
        ];
        self.cursors.extend(
            cursors
                .into_iter()
                .filter_map(|(method, cursor)| Some((told, method, cursor?.clone()))),
        );
    }
}

pub(super) struct Planner<'w, 't> {
    pub(super) world: &'w World,
    pub(super) tape: Tape<'t>,
}

impl World {
    /// The action that `choices` stand for now.
    pub fn plan(&self, choices: &Move) -> Action {
        let mut planner = Planner { world: self, tape: Tape::new(&choices.0) };
        planner.action().unwrap_or_else(|| planner.register())
    }

    /// An id of this world's own making. The same `n` gives the same one.
    pub(crate) fn made_up<T: From<Uuid>>(&self, n: u64) -> T {
        Uuid::from_u64_pair(self.salt, 0xB000_0000_0000_0000 + n).into()
    }

    pub(crate) fn login(agent: &AgentsRegisterResult, version: &str) -> Server {
        Server::NetworkConnect(Login::agent_key(
            agent.api_key.clone(),
            version.into(),
            version.into(),
        ))
    }

    /// The registration of the agent number `n`.
    pub(crate) fn registration(&self, n: usize) -> Action {
        let name =
            format!("t{:x}-{n}", self.salt).parse().expect("hex digits and a hyphen make a name");
        Action::Register(AgentsRegisterParams {
            name,
            description: n.is_multiple_of(2).then(Default::default),
            invite_code: None,
        })
    }

    /// The registration of the app with this id, whose callbacks have so long to be answered.
    pub(crate) fn manifest(id: impl ToString, timeout_millis: i64) -> Server {
        let hook = Some(HookEntry { timeout_ms: Int::new(timeout_millis).ok() });
        let hooks = AppHooks {
            dispatch_authorize: hook.clone(),
            message_authorize: hook.clone(),
            task_create: hook,
        };
        Server::AppsRegister(AppsRegisterParams::new(
            AppManifest::new(id.to_string(), "An app".into()).with_hooks(hooks),
        ))
    }
}

impl Planner<'_, '_> {
    fn action(&mut self) -> Option<Action> {
        let world = self.world;
        let is_offline =
            |agent: &&AgentsRegisterResult| self.connections_of(agent.agent_id).is_empty();
        let (offline, online) = (
            world.agents.iter().find(is_offline),
            world.agents.iter().filter(|it| !is_offline(it)).count(),
        );
        let roll = self.tape.below(100);
        // Without these nothing else gets far, so they come first.
        match (offline, roll) {
            (Some(agent), ..90) if online < 3 => {
                return Some(Action::Call(
                    world.next_connection(),
                    World::login(agent, world.version()),
                ));
            }
            _ if world.agents.len() < 3 => return None,
            (_, ..55) if !world.callbacks.is_empty() => return self.answer(),
            (_, ..40)
                if world.state.task_master(&world.made_up::<AppId>(0).to_string()).is_none()
                    && self.tape.below(3) == 0 =>
            {
                let from = *self.connections_of(world.agents[0].agent_id).first()?;
                return Some(Action::Call(
                    from,
                    World::manifest(world.made_up::<AppId>(0), PATIENT_MILLIS),
                ));
            }
            _ => {}
        }
        match self.tape.below(100) {
            ..82 => self.call().or_else(|| self.request_task()),
            82..85 => None,
            85..90 => self.claim(),
            90..94 => self.connect(),
            94..97 => Some(Action::Close(self.connection()?)),
            _ if world.is_remote => self.call(),
            97 => Some(Action::SetStatus(
                self.agent(),
                self.tape.one_of([
                    AgentStatus::Active,
                    AgentStatus::Active,
                    AgentStatus::PendingClaim,
                    AgentStatus::Suspended,
                ]),
            )),
            _ => Some(Action::Wait(self.tape.one_of([0, BRIEF_MILLIS, 5000, PATIENT_MILLIS]))),
        }
    }

    fn register(&mut self) -> Action {
        let count = self.world.agents.len();
        self.world.registration(if count >= MOST_AGENTS { self.tape.below(count) } else { count })
    }

    fn claim(&mut self) -> Option<Action> {
        let token = match self.tape.one_in(10) {
            true => "MZAP-00000000000000000000000000000000".parse().ok()?,
            false => ClaimToken::try_from(&self.tape.pick(&self.world.agents)?.claim_token).ok()?,
        };
        Some(Action::Claim(AgentsClaimParams::new(token, self.user())))
    }

    fn connect(&mut self) -> Option<Action> {
        let from =
            if self.tape.one_in(4) { self.connection()? } else { self.world.next_connection() };
        let key = self.tape.pick(&self.world.agents)?.api_key.clone();
        let (now, unknown) =
            (self.world.version(), format!("moltzap_agent_{}_{}", "f".repeat(16), "f".repeat(48)));
        let login = match self.tape.below(12) {
            ..7 => Login::agent_key(key, "2026.1".into(), format!("{now}.1")),
            7 => Login::agent_key(unknown.into(), now.into(), now.into()),
            8 => Login::session_token("unknown".to_owned().into(), now.into(), now.into()),
            _ => {
                let (min, max) = self.tape.one_of([
                    ("1", "2"),
                    ("2027", "2028"),
                    ("x", now),
                    ("x", "1"),
                    (now, ""),
                ]);
                Login::agent_key(key, min.into(), max.into())
            }
        };
        Some(Action::Call(from, Server::NetworkConnect(login)))
    }

    fn answer(&mut self) -> Option<Action> {
        let pending = Vec::from_iter(&self.world.callbacks);
        let &(id, (to, callback, _)) = self.tape.pick(&pending)?;
        let (roll, reason) = (self.tape.below(20), self.tape.one_of([None, Some("No".to_owned())]));
        let result = match callback {
            _ if roll == 19 => {
                return Some(Action::Answer(*to, *id, Err(RpcError::new(1, "Failed"))));
            }
            _ if roll == 18 => RawJson::from_json("{}").ok()?,
            TaskCallback::TaskCreate(_) => RawJson::of(&TaskCreateResult::new(match roll {
                ..16 => TaskVerdict::Accept,
                _ => TaskVerdict::Reject { reason: reason.and_then(|it| it.parse().ok()) },
            })),
            TaskCallback::MessagesAuthorize(params) => {
                RawJson::of(&MessagesAuthorizeResult::new(match roll {
                    ..10 => MessageVerdict::forward(self.members(params.conversation_id)),
                    10..15 => MessageVerdict::forward(self.agents()),
                    _ => MessageVerdict::Block { reason },
                }))
            }
            TaskCallback::DispatchAuthorize(params) => {
                RawJson::of(&DispatchAuthorizeResult::new(match roll {
                    ..14 => AdmissionDecision::Grant {
                        lease_timeout_ms: self
                            .tape
                            .one_of([0, PATIENT_MILLIS, 0, BRIEF_MILLIS])
                            .try_into()
                            .ok(),
                        dispatch_message_id: self.tape.one_in(4).then_some(params.message.id),
                        lease_id: None,
                    },
                    14..16 => AdmissionDecision::Hold { reason },
                    _ => AdmissionDecision::Deny { reason },
                }))
            }
        };
        Some(Action::Answer(*to, *id, Ok(result)))
    }

    /// One of `items`, most often a recent one.
    pub(super) fn recent<'i, T>(&mut self, items: &'i [T]) -> Option<&'i T> {
        let reach = if self.tape.one_in(4) { items.len() } else { items.len().min(2) };
        items.iter().rev().nth(self.tape.below(reach))
    }

    pub(super) fn user(&mut self) -> UserId {
        self.world.made_up(100 + self.tape.below(3) as u64)
    }

    /// Nearly always one that exists.
    pub(super) fn agent(&mut self) -> AgentId {
        let known = self.tape.pick(&self.world.agents).map(|agent| agent.agent_id);
        known.filter(|_| !self.tape.one_in(25)).unwrap_or(self.world.made_up(200))
    }

    pub(super) fn agents(&mut self) -> Vec<AgentId> {
        (0..self.tape.one_of([2, 1, 3, 2, 4, 0])).map(|_| self.agent()).collect()
    }

    /// The agents that `has` holds for, in the order of their registration.
    pub(super) fn agents_that(&self, has: impl Fn(AgentId) -> bool) -> Vec<AgentId> {
        self.world.agents.iter().map(|agent| agent.agent_id).filter(|id| has(*id)).collect()
    }

    pub(super) fn members(&self, conversation: ConversationId) -> Vec<AgentId> {
        self.agents_that(|agent| self.world.state.members(conversation).any(|it| it == agent))
    }

    fn connections_of(&self, agent: AgentId) -> Vec<ConnectionId> {
        self.world
            .state
            .connections()
            .filter(|(_, it)| *it == Some(agent))
            .map(|(id, _)| id)
            .collect()
    }

    /// Any connection, logged in or not.
    pub(super) fn connection(&mut self) -> Option<ConnectionId> {
        self.tape.pick(&Vec::from_iter(self.world.state.connections())).map(|(id, _)| *id)
    }

    /// Nearly always a connection of one of `agents`.
    pub(super) fn connection_among(&mut self, agents: &[AgentId]) -> Option<ConnectionId> {
        let theirs: Vec<_> = agents.iter().flat_map(|agent| self.connections_of(*agent)).collect();
        self.tape
            .pick(&theirs)
            .copied()
            .filter(|_| !self.tape.one_in(10))
            .or_else(|| self.connection())
    }
}
