//! As much of MCP as this server needs. Each `..` ignores the members that it has no use for.

use moltzap_protocol::dsl::*;

use crate::toolbox::*;

declare! {
    entity! { name = Meta, fields = { progress_token: Option<Id>, .. } }
    entity! { name = Page, fields = { cursor: Option<String>, _meta: Option<Meta>, .. } }
    entity! { name = Address, fields = { uri: String, _meta: Option<Meta>, .. } }

    entity! { name = Capabilities, fields = { tools: Nothing, logging: Nothing, resources: Subscribable } }
    entity! { name = Subscribable, fields = { subscribe: true } }
    rpc! { method = "initialize", params = { protocol_version: String, client_info: Implementation, .. },
        result = { protocol_version: "2025-11-25", capabilities: Capabilities, server_info: Implementation } }
    rpc! { method = "ping", caller = [client, server], params = { _meta: Option<Meta>, .. }, result = { .. } }
    notification! { method = "notifications/cancelled", name = Cancelled, caller = client, params = { request_id: Id, .. } }

    tagged! { #[wire(rename_all = "snake_case")] name = ToolCall, tag = "name", variants = {
        Echo { arguments: Echo, .. }, Add { arguments: Add, .. }, Slow { arguments: Slow, .. },
        Ask { arguments: Ask, .. }, CancelledCount { .. }, Fail { .. },
    } }
    rpc! { method = "tools/list", params = Page, result = { tools: Vec<Tool> } }
    rpc! { method = "tools/call", params = { ..call: ToolCall, _meta: Option<Meta>, .. }, result = Outcome }
    notification! { method = "notifications/progress", name = Progressed, params = Progress }

    error! { name = NoResourceError, code = -32002, message = "No such resource" }
    rpc! { method = "resources/list", params = Page, result = { resources: Vec<Resource> } }
    rpc! { method = "resources/read", params = Address, result = { contents: Vec<ResourceText> },
        errors = [NoResourceError] }
    rpc! { method = "resources/subscribe", params = Address, result = {} }
    rpc! { method = "resources/unsubscribe", params = Address, result = {} }
    notification! { method = "notifications/resources/updated", name = Updated, params = { uri: String } }

    string_enum! { name = Level, values = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"] }
    rpc! { method = "logging/setLevel", params = { level: Level, _meta: Option<Meta>, .. }, result = {} }
    notification! { method = "notifications/message", name = Log, params = { level: Level, data: String } }

    entity! { name = UserMessage, fields = { role: "user", content: TextContent } }
    rpc! { method = "sampling/createMessage", name = Sample, caller = server,
        params = { messages: Vec<UserMessage>, max_tokens: u32 }, result = { content: TextContent, .. } }
}

protocol! { name = "MCP", version = "2025-11-25" }
