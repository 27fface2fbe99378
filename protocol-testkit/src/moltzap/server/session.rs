//! What the handlers of an extension can reach.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock};

use moltzap_protocol::layers::identity::AgentId;
use moltzap_protocol::model::{ConnectionId, ReferenceState};
use moltzap_protocol::rpc::{NotificationMethod, Notifies, Protocol};
use moltzap_protocol_net::{Peer, SendError};

use super::hub::Hub;
use super::shared::lock;

pub(super) type Peers<P> = Arc<Mutex<HashMap<ConnectionId, Peer<P>>>>;

/// A connection of the reference server, as a handler of the extension `P` sees it.
pub struct Session<P> {
    pub(super) peer: Peer<P>,
    pub(super) agent: OnceLock<AgentId>,
    pub(super) hub: Hub,
    pub(super) peers: Peers<P>,
}

impl<P: Protocol> Session<P> {
    /// The agent that has made the call.
    pub fn agent(&self) -> AgentId {
        *self.agent.get().expect("no handler runs before the login")
    }

    /// Its connection, for a callback.
    pub const fn peer(&self) -> &Peer<P> {
        &self.peer
    }

    /// Reads the model's state. The whole server waits meanwhile, so `read` must not use this session.
    pub fn model<T>(&self, read: impl FnOnce(&ReferenceState) -> T) -> T {
        self.hub.quietly(|state| read(state))
    }

    /// Notifies each connection of each of `agents`, once. One that has fallen too far behind is
    /// closed, as for MoltZap's own notifications. This fails only if the frame is past a limit.
    pub fn notify<M: NotificationMethod>(
        &self,
        agents: impl IntoIterator<Item = AgentId>,
        params: &M::Params,
    ) -> Result<(), SendError>
    where
        P: Notifies<M>,
    {
        let agents = BTreeSet::from_iter(agents);
        let connections = self
            .model(|state| Vec::from_iter(agents.iter().flat_map(|it| state.connections_of(*it))));
        let peers = lock(&self.peers);
        for peer in connections.iter().filter_map(|connection| peers.get(connection)) {
            match peer.notify::<M>(params) {
                Ok(()) => {}
                Err(cause @ SendError::Encode(_)) => return Err(cause),
                Err(cause) => peer.close(&cause.to_string()),
            }
        }
        Ok(())
    }
}

impl<P> std::fmt::Debug for Session<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Session")
            .field("peer", &self.peer)
            .field("agent", &self.agent.get())
            .finish()
    }
}
