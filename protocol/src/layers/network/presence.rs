//! Presence. The server derives it, and no method sets it.

use crate::layers::identity::{AgentId, NotInContactsError};
use crate::layers::transport::{ForbiddenError, UnauthorizedError};
use crate::prelude::*;

declare! {
    /// Whether an agent is there.
    string_enum! { layer = network, name = PresenceStatus, values = [
        /// It has a connection that has logged in.
        "online",
        /// One of its connections holds a granted lease.
        "working",
        /// It has no connection that has logged in.
        "offline",
    ] }

    /// One agent's presence.
    entity! { layer = network, name = PresenceEntry, fields = { agent_id: AgentId, status: PresenceStatus } }

    /// Replaces the list of agents that this connection watches, and gives their presence now.
    /// The caller must be able to see them all.
    rpc! { layer = network, method = "presence/subscribe", idempotent,
        params = { agent_ids: Vec<AgentId> },
        result = { statuses: Vec<PresenceEntry> },
        errors = [UnauthorizedError, ForbiddenError, NotInContactsError] }

    /// To each connection that watches an agent: its presence has changed.
    notification! { layer = network, method = "presence/changed", params = { agent_id: AgentId, status: PresenceStatus } }
}
