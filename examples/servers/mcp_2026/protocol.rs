//! As much of MCP as this server needs. Each `..` ignores the members that it has no use for.

use moltzap_protocol::dsl::*;

use crate::toolbox::*;

declare! {
    entity! { name = ClientCapabilities, fields = { elicitation: Option<Elicitation>, .. } }
    entity! { name = Elicitation, fields = { form: Option<Nothing>, .. } }
    /// With no session, each request says this about itself.
    entity! { name = Meta, fields = {
        #[wire(rename = "io.modelcontextprotocol/protocolVersion")] version: String,
        #[wire(rename = "io.modelcontextprotocol/clientCapabilities")] capabilities: ClientCapabilities,
        progress_token: Option<Id>,
        ..
    } }
    entity! { name = Signature, fields = { #[wire(rename = "io.modelcontextprotocol/serverInfo")] server: Implementation } }
    entity! { name = Complete, fields = { result_type: "complete", _meta: Signature } }
    entity! { name = Uncached, fields = { ..complete: Complete, ttl_ms: 0, cache_scope: "private" } }

    error! { name = HeaderError, code = -32020, message = "A header differs from the body" }
    error! { name = CapabilityError, code = -32021, message = "The client lacks a capability",
        required_data = { required_capabilities: ClientCapabilities } }
    error! { name = VersionError, code = -32022, message = "This server speaks 2026-07-28 alone",
        required_data = { supported: Vec<String>, requested: String } }

    entity! { name = Capabilities, fields = { tools: Nothing, resources: Subscribable } }
    entity! { name = Subscribable, fields = { subscribe: true } }
    rpc! { method = "server/discover", params = { _meta: Meta, .. },
        result = { ..uncached: Uncached, supported_versions: Vec<String>, capabilities: Capabilities } }
    notification! { method = "notifications/cancelled", name = Cancelled, caller = client, params = { request_id: Id, .. } }

    entity! { name = Answer, fields = { text: String, .. } }
    entity! { name = Reaction, fields = { action: String, content: Option<Answer>, .. } }
    entity! { name = Reactions, fields = { answer: Option<Reaction>, .. } }
    entity! { name = Form, fields = { mode: "form", message: String, requested_schema: JsonValue } }
    entity! { name = Question, fields = { method: "elicitation/create", params: Form } }
    entity! { name = Questions, fields = { answer: Question } }

    tagged! { #[wire(rename_all = "snake_case")] name = ToolCall, tag = "name", variants = {
        Echo { arguments: Echo, .. }, Add { arguments: Add, .. }, Slow { arguments: Slow, .. },
        Ask { arguments: Ask, .. }, CancelledCount { .. },
    } }
    tagged! { name = ToolResult, tag = "resultType", variants = {
        Complete { _meta: Signature, ..outcome: Outcome },
        #[wire(rename = "input_required")] InputRequired { _meta: Signature, input_requests: Questions },
    } }
    rpc! { method = "tools/list", params = { _meta: Meta, cursor: Option<String>, .. }, result = { ..uncached: Uncached, tools: Vec<Tool> } }
    rpc! { method = "tools/call", params = { _meta: Meta, ..call: ToolCall, input_responses: Option<Reactions>, .. },
        result = ToolResult, errors = [CapabilityError] }
    notification! { method = "notifications/progress", name = Progressed, params = Progress }

    rpc! { method = "resources/list", params = { _meta: Meta, cursor: Option<String>, .. }, result = { ..uncached: Uncached, resources: Vec<Resource> } }
    rpc! { method = "resources/read", params = { _meta: Meta, uri: String, .. },
        result = { ..uncached: Uncached, contents: Vec<ResourceText> } }

    entity! { name = Filter, fields = { resource_subscriptions: Option<Vec<String>>, .. } }
    entity! { name = Origin, fields = { #[wire(rename = "io.modelcontextprotocol/subscriptionId")] subscription: Id } }
    rpc! { method = "subscriptions/listen", long_running, params = { _meta: Meta, notifications: Filter, .. }, result = Complete }
    notification! { method = "notifications/subscriptions/acknowledged", name = Acknowledged,
        params = { _meta: Origin, notifications: Filter } }
    notification! { method = "notifications/resources/updated", name = Updated, params = { _meta: Origin, uri: String } }
}

protocol! { name = "MCP", version = "2026-07-28", optional_handlers }

pub const VERSION: &str = <Protocol as moltzap_protocol::rpc::Protocol>::INFO.version();
