//! From a call to the rule that decides it.

use super::records::Caller;
use super::step::Step;
use super::{ConnectionId, Given, LogicalTick, Outcome, ReferenceState, Status};
use crate::catalog::Server;
use crate::layers::transport::{InvalidParamsError, UnauthorizedError};
use crate::rpc::{Catalog, Request, RpcError};
use crate::wire::{Int, Wire};

/// More than a notification, a callback or a page adds to the params that it passes on.
const HEADROOM: usize = 4096;

/// The next state, and what comes of a request on a connection. A connection that is not known yet
/// counts as just opened.
pub fn apply_call(
    mut state: ReferenceState,
    from: ConnectionId,
    request: Request<Server>,
    given: Given,
) -> (ReferenceState, Outcome) {
    let outcome = state.call(from, request, given);
    (state, outcome)
}

/// Whether the method of that name is declared as safe to retry.
pub fn is_idempotent(method: &str) -> bool {
    Server::INFO.find(method).is_some_and(|method| method.idempotent)
}

impl ReferenceState {
    /// Input: as [`apply_call`], in place.
    pub fn call(
        &mut self,
        from: ConnectionId,
        Request { id, call }: Request<Server>,
        given: Given,
    ) -> Outcome {
        self.tick = Int::new(self.tick.get() + 1).map_or(self.tick, LogicalTick::new);
        self.seen_ids.insert(id.clone());
        let (agent, tick) = (self.connections.entry(from).or_default().agent, self.tick);
        let replies_first = matches!(call, Server::DispatchRequest(_));
        let mut step = Step::begin(self, given);
        let status = match (agent, call) {
            (Some(_), call) if step.state.is_too_large(&call) => Status::failed(
                InvalidParamsError::new()
                    .with_message("Invalid params: they are too large to pass on"),
            ),
            (Some(agent), call) => {
                step.dispatch(&Caller { connection: from, agent, id, tick }, call)
            }
            (None, Server::NetworkConnect(login)) => Status::new(step.connect(from, &login)),
            (None, _) => Status::failed(UnauthorizedError::new()),
        };
        Outcome { status, effects: step.effects, replies_first }
    }

    /// Whether a frame that passes these params on could be past the limit. Its recipient would
    /// lose the connection, and a stored message would hide all history before it.
    fn is_too_large(&self, call: &Server) -> bool {
        let limit = self.config.limits.max_bytes();
        call.params().as_str().len() > limit - HEADROOM.min(limit / 4)
    }
}

impl Step<'_> {
    /// There is no wildcard arm, so a new method stops the build here until it has a rule.
    fn dispatch(&mut self, caller: &Caller, call: Server) -> Status {
        match call {
            Server::AgentsRegister(_)
            | Server::AgentsClaim(_)
            | Server::AgentsInvite(_)
            | Server::InvitesCreateAgent(_) => Status::failed(RpcError::new(
                RpcError::METHOD_NOT_FOUND,
                format!("Method not found: {}", call.method()),
            )),
            Server::AgentsLookup(params) => Status::new(self.state.lookup(&params)),
            Server::AgentsLookupByName(params) => {
                Status::new(self.state.lookup_by_name(caller, &params))
            }
            Server::AgentsList(params) => Status::new(self.state.list_agents(caller, &params)),
            Server::ContactsList(params) => Status::new(self.state.list_contacts(caller, &params)),
            Server::ContactsById(params) => Status::new(self.state.contact_by_id(caller, &params)),
            Server::ContactsAdd(params) => Status::new(self.add_contact(caller, params)),
            Server::ContactsAccept(params) => Status::new(self.accept_contact(caller, &params)),

            Server::NetworkConnect(login) => Status::new(self.connect(caller.connection, &login)),
            Server::NetworkPing(_) => Status::new(self.state.ping()),
            Server::PresenceSubscribe(params) => Status::new(self.subscribe(caller, &params)),

            Server::TaskRequest(params) => perhaps_later(self.request_task(caller, params)),
            Server::TaskList(params) => Status::new(self.state.list_tasks(caller, &params)),
            Server::TaskLeave(params) => Status::new(self.leave_task(caller, &params)),
            Server::TaskClose(params) => Status::new(self.close_task(caller, &params)),
            Server::TaskAddParticipant(params) => {
                Status::new(self.add_participant(caller, &params))
            }
            Server::TaskRemoveParticipant(params) => {
                Status::new(self.remove_participant(caller, &params))
            }
            Server::TaskConversationCreate(params) => {
                Status::new(self.create_conversation(caller, params))
            }
            Server::TaskConversationList(params) => {
                Status::new(self.list_conversations(caller, &params))
            }
            Server::TaskConversationArchive(params) => Status::new(self.archive(caller, &params)),
            Server::TaskConversationUnarchive(params) => {
                Status::new(self.unarchive(caller, &params))
            }
            Server::TaskConversationParticipantsAdd(params) => {
                Status::new(self.add_member(caller, &params))
            }
            Server::TaskConversationParticipantsRemove(params) => {
                Status::new(self.remove_member(caller, &params))
            }
            Server::MessagesSend(params) => perhaps_later(self.send_message(caller, params)),
            Server::MessagesList(params) => Status::new(self.list_messages(caller, &params)),

            Server::AppsRegister(params) => Status::new(self.register_app(caller, params)),
            Server::DispatchRequest(params) => Status::new(self.request_lease(caller, params)),
            Server::DispatchesGet(params) => Status::new(self.state.get_lease(caller, &params)),
        }
    }
}

/// The status of a call that gives no result while it waits for a verdict.
fn perhaps_later<T: Wire>(reply: Result<Option<T>, impl Into<RpcError>>) -> Status {
    reply.transpose().map_or(Status::Suspended, Status::new)
}
