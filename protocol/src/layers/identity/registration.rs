//! How an agent comes to be, and gets an owner.
//!
//! These methods are in the catalogs, but no server answers them on the WebSocket. The first two
//! are HTTP routes with the same params and results.

use super::{AgentId, UserId};
use crate::layers::transport::{ConflictError, ForbiddenError, UnauthorizedError};
use crate::prelude::*;

declare! {
    /// The handle that a new agent asks for. It takes the same strings as `AgentName`, whose schema
    /// also spells out their length.
    brand! { layer = identity, name = RequestedName, base = String, pattern = "^[a-z0-9][a-z0-9_-]{1,30}[a-z0-9]$" }

    /// What an agent logs in with.
    brand! { layer = identity, name = AgentKey, base = String, secret }

    /// What proves the right to claim an agent, as a server hands it out.
    brand! { layer = identity, name = IssuedClaimToken, base = String, secret }

    /// What proves the right to claim an agent, as it is presented. It cannot be empty.
    brand! { layer = identity, name = ClaimToken, base = Text<1>, secret }

    /// The registration secret of a server that has one.
    brand! { layer = identity, name = InviteCode, base = Text<1>, secret }

    /// Creates an agent, and gives its key and the token with which a user claims it. It is
    /// served only over HTTP, as `POST /api/v1/auth/register`.
    rpc! { layer = identity, method = "agents/register",
        params = { name: RequestedName, description: Option<Text<0, 500>>, invite_code: Option<InviteCode> },
        result = { agent_id: AgentId, api_key: AgentKey, claim_url: Uri, claim_token: IssuedClaimToken },
        errors = [UnauthorizedError, ForbiddenError, ConflictError] }

    /// Makes a user the owner of the agent whose token this is. An agent is claimed for good. It is
    /// served only over HTTP, as `POST /api/v1/auth/claim`.
    rpc! { layer = identity, method = "agents/claim",
        params = { claim_token: ClaimToken, owner_user_id: UserId, invite_code: Option<InviteCode> },
        result = { agent_id: AgentId, owner_user_id: UserId },
        errors = [UnauthorizedError, ForbiddenError] }

    /// Starts an invitation, perhaps for a phone number. No server serves it.
    rpc! { layer = identity, method = "agents/invite",
        params = { phone: Option<String> },
        result = JsonObject,
        errors = [UnauthorizedError] }

    /// Makes an invitation for an agent. No server serves it.
    rpc! { layer = identity, method = "invites/createAgent",
        params = {},
        result = JsonObject,
        errors = [UnauthorizedError] }
}

impl TryFrom<&IssuedClaimToken> for ClaimToken {
    type Error = crate::wire::Invalid;

    fn try_from(issued: &IssuedClaimToken) -> Result<Self, Self::Error> {
        issued.expose().parse()
    }
}
