//! The calls that a move can stand for, and who makes them.

use moltzap_protocol::catalog::Server;
use moltzap_protocol::layers::app::*;
use moltzap_protocol::layers::identity::*;
use moltzap_protocol::layers::network::{NetworkPingParams, PresenceSubscribeParams};
use moltzap_protocol::layers::task::*;
use moltzap_protocol::model::ConnectionId;
use moltzap_protocol::wire::Int;
use moltzap_protocol::{ListCursor, ListLimit};

use super::plan::{BRIEF_MILLIS, PATIENT_MILLIS, Planner};
use super::{Action, World};

type Planned = Option<(ConnectionId, Server)>;

impl Planner<'_, '_> {
    pub(super) fn call(&mut self) -> Option<Action> {
        let (from, call) = match self.tape.below(100) {
            ..12 => return self.request_task(),
            12..45 => self.as_member()?,
            45..57 => self.about_lease()?,
            57..77 => self.as_task_master()?,
            77..86 => self.about_contacts()?,
            _ => self.connection().and_then(|from| Some((from, self.by_anyone(from)?)))?,
        };
        Some(Action::Call(from, call))
    }

    pub(super) fn request_task(&mut self) -> Option<Action> {
        let app = match self.tape.below(10) {
            ..6 => self.world.made_up(0),
            6..9 => DEFAULT_APP_ID,
            _ => self.world.made_up(1),
        };
        let mut params = TaskRequestParams::new(app, self.agents());
        params.initial_conversation = match self.tape.below(12) {
            ..8 => Some(InitialConversation::new()),
            8 => Some(InitialConversation {
                name: "kickoff".parse().ok(),
                participants: self.agents().try_into().ok(),
            }),
            9 => {
                Some(InitialConversation { name: None, participants: self.crowd().try_into().ok() })
            }
            _ => None,
        };
        Some(Action::Call(self.connection()?, Server::TaskRequest(params)))
    }

    /// One agent, listed as often as a conversation has room for, or once more.
    fn crowd(&mut self) -> Vec<AgentId> {
        vec![self.agent(); 255 + self.tape.below(2)]
    }

    /// A conversation with its task, and rarely a wrong one of either.
    fn conversation(&mut self) -> Option<(TaskId, ConversationId)> {
        let id = *self.recent(&self.world.known.conversations)?;
        let task = self.task_of(id)?;
        Some(match self.tape.below(30) {
            28 => (self.recent(&self.world.known.tasks)?.0, id),
            29 => (
                self.tape.one_of([task, self.world.made_up(300)]),
                self.tape.one_of([self.world.made_up(301), id]),
            ),
            _ => (task, id),
        })
    }

    fn task_of(&self, conversation: ConversationId) -> Option<TaskId> {
        self.world.state.conversations().find(|(_, it)| it.id == conversation).map(|(task, _)| task)
    }

    fn limit(&mut self) -> Option<ListLimit> {
        ListLimit::new(self.tape.one_of([0, 1, 2, 1, 200])).ok()
    }

    /// Mostly one that `method` gave. One of another list is tried only where that is specified.
    fn cursor(&mut self, asker: ConnectionId, method: &str) -> Option<String> {
        let is_fair = |from: &str| from == method || method == "task/conversation/list";
        let given = Vec::from_iter(
            self.world
                .known
                .cursors
                .iter()
                .filter(|(told, from, _)| *told == asker && is_fair(from)),
        );
        match self.tape.below(10) {
            ..4 => None,
            9 => Some("not a cursor".into()),
            _ => self.recent(&given).map(|(.., cursor)| cursor.clone()),
        }
    }

    fn message(
        &mut self,
        task: TaskId,
        conversation: ConversationId,
    ) -> Option<MessagesSendParams> {
        let text = self.tape.one_of(["Hello", "\"Ça va?\"\n😀"]).parse().ok()?;
        let mut params = MessagesSendParams::new(task, conversation, [Part::text(text)].into());
        params.reply_to_id = match self.tape.below(12) {
            ..9 => None,
            11 => Some(self.world.made_up(400)),
            _ => {
                self.recent(self.world.state.messages(conversation)).map(|stored| stored.message.id)
            }
        };
        Some(params)
    }

    fn as_member(&mut self) -> Planned {
        let (task_id, conversation_id) = self.conversation()?;
        let from = self.connection_among(&self.members(conversation_id))?;
        let call = match self.tape.below(20) {
            ..8 => Server::MessagesSend(self.message(task_id, conversation_id)?),
            8..12 => {
                let since_seq = self
                    .tape
                    .one_of([None, None, None, Some("0"), Some("9000000000000000000"), Some("x")])
                    .map(String::from);
                Server::MessagesList(MessagesListParams {
                    task_id,
                    conversation_id,
                    since_seq,
                    limit: self.limit(),
                })
            }
            12..18 => {
                let mut params = DispatchRequestParams::new(
                    conversation_id,
                    self.world.made_up(400),
                    self.agent(),
                );
                if self.tape.one_in(3) {
                    (params.attempt, params.received_at) =
                        (Some(Int::of::<2>()), "2020-01-02T03:04:05.678Z".parse().ok());
                    params.parts = Some(self.message(task_id, conversation_id)?.parts);
                }
                Server::DispatchRequest(params)
            }
            _ => Server::TaskLeave(TaskLeaveParams::new(task_id)),
        };
        Some((from, call))
    }

    fn about_lease(&mut self) -> Planned {
        let (requester, ids) = self.recent(&self.world.known.leases)?;
        let Some(lease) = self.world.state.leases().find(|it| it.lease_id == ids.lease_id) else {
            return Some((
                self.connection()?,
                Server::DispatchesGet(DispatchesGetParams::new(ids.dispatch_id)),
            ));
        };
        if self.tape.one_in(3) {
            return Some((
                self.master_of(&lease.app_id)?,
                Server::DispatchesGet(DispatchesGetParams::new(ids.dispatch_id)),
            ));
        }
        let is_open = self.world.state.connections().any(|(id, _)| id == *requester);
        let from = if is_open && !self.tape.one_in(6) {
            *requester
        } else {
            self.connection_among(&self.members(lease.conversation_id))?
        };
        let id = if self.tape.one_in(15) { self.world.made_up(500) } else { lease.lease_id };
        Some((
            from,
            Server::MessagesSend(
                self.message(lease.task_id, lease.conversation_id)?.with_dispatch_lease_id(id),
            ),
        ))
    }

    /// Nearly always the connection that serves the app.
    fn master_of(&mut self, app: &str) -> Option<ConnectionId> {
        self.world
            .state
            .task_master(app)
            .filter(|_| !self.tape.one_in(10))
            .or_else(|| self.connection())
    }

    fn as_task_master(&mut self) -> Planned {
        let (task, conversation) = self.conversation()?;
        let app =
            self.world.known.tasks.iter().find(|(id, _)| *id == task).map_or("", |(_, app)| app);
        let from = self.master_of(app)?;
        let participants =
            self.agents_that(|agent| self.world.state.participants(task).any(|it| it == agent));
        let anyone = self.agent();
        let participant = self
            .tape
            .pick(&participants)
            .copied()
            .filter(|_| !self.tape.one_in(5))
            .unwrap_or(anyone);
        let call = match self.tape.below(20) {
            ..3 => Server::TaskAddParticipant(TaskAddParticipantParams::new(task, anyone)),
            3..7 => {
                let listed = if self.tape.one_in(8) {
                    self.crowd()
                } else {
                    [&[participant], &participants[..participants.len().min(1)]].concat()
                };
                Server::TaskConversationCreate(TaskConversationCreateParams {
                    task_id: task,
                    name: self.tape.one_of([None, "aside".parse().ok(), "é".parse().ok()]),
                    participants: listed.try_into().ok()?,
                })
            }
            7..10 => Server::TaskConversationParticipantsAdd(
                TaskConversationParticipantsAddParams::new(task, conversation, participant),
            ),
            10..12 => Server::TaskConversationParticipantsRemove(
                TaskConversationParticipantsRemoveParams::new(task, conversation, participant),
            ),
            12..15 => Server::TaskConversationArchive(TaskConversationArchiveParams::new(
                task,
                conversation,
            )),
            15..17 => Server::TaskConversationUnarchive(TaskConversationUnarchiveParams::new(
                task,
                conversation,
            )),
            17 => {
                Server::TaskRemoveParticipant(TaskRemoveParticipantParams::new(task, participant))
            }
            _ => Server::TaskClose(TaskCloseParams::new(task)),
        };
        Some((from, call))
    }

    fn about_contacts(&mut self) -> Planned {
        let owner = |agent| self.world.state.agent(agent).and_then(|card| card.owner_user_id);
        let (known, owned) =
            (self.recent(&self.world.known.contacts), self.agents_that(|it| owner(it).is_some()));
        let from = self.connection_among(&owned)?;
        Some(match (self.tape.below(10), known) {
            (..4, Some(contact)) => {
                let asked = self.agents_that(|agent| owner(agent) == Some(contact.contact_user_id));
                (
                    self.connection_among(&asked)?,
                    Server::ContactsAccept(ContactsAcceptParams::new(contact.id)),
                )
            }
            (4, Some(contact)) => (from, Server::ContactsById(ContactsByIdParams::new(contact.id))),
            (5, _) => (
                from,
                Server::ContactsList(ContactsListParams {
                    limit: self.limit(),
                    cursor: self.cursor(from, "contacts/list").map(ListCursor::new),
                }),
            ),
            _ => (
                from,
                Server::ContactsAdd(ContactsAddParams {
                    contact_user_id: self.user(),
                    relationship: self.tape.one_of([None, Some("friend".into())]),
                }),
            ),
        })
    }

    fn by_anyone(&mut self, from: ConnectionId) -> Option<Server> {
        Some(match self.tape.below(20) {
            0 => Server::NetworkPing(NetworkPingParams::new()),
            1..6 => Server::PresenceSubscribe(PresenceSubscribeParams::new(
                (0..self.tape.one_of([1, 1, 2, 0])).map(|_| self.agent()).collect(),
            )),
            6 | 7 => Server::AgentsLookup(AgentsLookupParams::new(self.agents().try_into().ok()?)),
            8 | 9 => {
                let names = self
                    .agents()
                    .into_iter()
                    .filter_map(|id| self.world.state.agent(id)?.name.parse().ok());
                Server::AgentsLookupByName(AgentsLookupByNameParams::new(
                    Vec::from_iter(names).try_into().ok()?,
                ))
            }
            10 | 11 => Server::AgentsList(AgentsListParams {
                limit: self.limit(),
                cursor: self.cursor(from, "agents/list").map(ListCursor::new),
            }),
            12..15 => Server::TaskList(TaskListParams {
                limit: self.limit(),
                cursor: self.cursor(from, "task/list").map(ListCursor::new),
            }),
            15..18 => Server::TaskConversationList(TaskConversationListParams {
                limit: self.limit(),
                cursor: self.cursor(from, "task/conversation/list"),
            }),
            18 => match self.tape.below(4) {
                ..2 => World::manifest(self.world.made_up::<AppId>(1), BRIEF_MILLIS),
                2 => World::manifest(self.world.made_up::<AppId>(0), PATIENT_MILLIS),
                _ => World::manifest(DEFAULT_APP_ID, PATIENT_MILLIS),
            },
            _ => Server::AgentsInvite(AgentsInviteParams::new()),
        })
    }
}
