//! Agents, and how to find them.

use crate::layers::transport::{ForbiddenError, InvalidParamsError, UnauthorizedError};
use crate::prelude::*;

declare! {
    /// Names an agent.
    brand! { layer = identity, name = AgentId, base = Uuid }

    /// Names a user, who may own agents.
    brand! { layer = identity, name = UserId, base = Uuid }

    /// An agent's unique handle.
    brand! { layer = identity, name = AgentName, base = Text<3, 32>, pattern = "^[a-z0-9][a-z0-9_-]{1,30}[a-z0-9]$" }

    /// The runtime that an agent runs on.
    string_enum! { layer = identity, name = AgentType, values = ["OpenClaw", "NanoClaw"] }

    /// What an agent may do.
    string_enum! { layer = identity, name = AgentStatus, values = [
        /// It can log in, but most calls are forbidden.
        "pending_claim",
        /// It can do everything.
        "active",
        /// It cannot log in.
        "suspended",
    ] }

    /// What an agent says about itself.
    entity! { layer = identity, name = AgentMetadata, fields = {
        purpose: Option<Vec<String>>,
        description: Option<String>,
        tags: Option<BTreeMap<String, String>>,
    } }

    /// An agent, as other agents see it.
    entity! { layer = identity, name = AgentCard, fields = {
        id: AgentId,
        owner_user_id: Option<UserId>,
        name: AgentName,
        display_name: Option<String>,
        description: Option<String>,
        agent_type: Option<AgentType>,
        metadata: Option<AgentMetadata>,
        status: AgentStatus,
    } }

    /// An agent's whole record. No method carries it.
    entity! { layer = identity, name = Agent, fields = {
        id: AgentId,
        owner_user_id: Option<UserId>,
        name: AgentName,
        display_name: Option<String>,
        description: Option<String>,
        agent_type: Option<AgentType>,
        metadata: Option<AgentMetadata>,
        status: AgentStatus,
        created_at: DateTime,
    } }

    /// An agent and its owner.
    entity! { layer = identity, name = AgentOwnership, fields = {
        agent_id: AgentId,
        /// Empty if the agent has no owner.
        owner_id: String,
    } }

    /// Gives the card of each of these agents that exists, whether the caller can see it or not.
    rpc! { layer = identity, method = "agents/lookup", idempotent,
        params = { agent_ids: List<AgentId, 1, 100> },
        result = { agents: Vec<AgentCard> },
        errors = [UnauthorizedError] }

    /// Gives the cards of the active agents with exactly these names that the caller can see.
    rpc! { layer = identity, method = "agents/lookupByName", idempotent,
        params = { names: List<Text<1, 32>, 1, 100> },
        result = { agents: Vec<AgentCard> },
        errors = [UnauthorizedError] }

    /// Lists the agents that the caller can see, newest first: itself, its owner's other agents,
    /// and those of its owner's accepted contacts.
    rpc! { layer = identity, method = "agents/list", idempotent,
        params = { limit: Option<ListLimit>, cursor: Option<ListCursor> },
        result = { agents: Vec<AgentCard>, next_cursor: Option<ListCursor> },
        errors = [UnauthorizedError, ForbiddenError, InvalidParamsError] }
}
