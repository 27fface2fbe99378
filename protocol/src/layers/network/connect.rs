//! Logging in and staying alive.

use crate::layers::identity::{AgentId, AgentKey};
use crate::layers::transport::{InvalidParamsError, UnauthorizedError};
use crate::prelude::*;

declare! {
    /// A credential that the operator's own login system issued.
    brand! { layer = network, name = SessionToken, base = String, secret }

    /// A credential, and the range of protocol versions that the client speaks.
    union! { layer = network, name = Login, variants = {
        /// With the key from registration.
        AgentKey { agent_key: AgentKey, min_protocol: String, max_protocol: String },
        /// With a token that the operator vouches for.
        SessionToken { session_token: SessionToken, min_protocol: String, max_protocol: String },
    } }

    /// How often a client should call, at most.
    entity! { layer = network, name = RateLimits, fields = { messages_per_minute: Int, requests_per_minute: Int } }

    /// The limits that a server advertises.
    entity! { layer = network, name = Policy, fields = {
        max_message_bytes: Int,
        max_parts_per_message: Int,
        max_text_length: Int,
        max_group_participants: Int,
        heartbeat_interval_ms: Int,
        rate_limits: RateLimits,
    } }

    /// The server's greeting: its version, who the connection now is, and its limits.
    entity! { layer = network, name = HelloOk, fields = { protocol_version: String, agent_id: AgentId, policy: Policy } }

    /// On which side of the client's range the server's version lies.
    string_enum! { layer = network, name = MismatchReason, values = ["server-above-client-max", "server-below-client-min"] }

    /// The server's version lies outside the client's range.
    error! { layer = network, name = ProtocolMismatchError, code = -32006, message = "Client protocol version not supported",
        data = { client_min_protocol: String, client_max_protocol: String, server_version: String, reason: MismatchReason } }

    /// Agrees on a version and then logs in. It comes before any other call. On a connection that
    /// has logged in, it gives that agent again and ignores the credential.
    rpc! { layer = network, method = "network/connect",
        params = Login,
        result = HelloOk,
        errors = [UnauthorizedError, ProtocolMismatchError, InvalidParamsError] }

    /// Gives the server's time, which shows that it is alive.
    rpc! { layer = network, method = "network/ping",
        params = {},
        result = { ts: DateTime },
        errors = [UnauthorizedError] }
}
