//! As much of the Language Server Protocol as this server needs.

use moltzap_protocol::dsl::*;

/// LSP's unsigned integers have 31 bits.
pub type Count = Int<0, { i32::MAX as i64 }>;

declare! {
    error! { name = TooEarlyError, code = -32002, message = "The server has not been initialized" }
    error! { name = CancelledError, code = -32800, message = "The request was cancelled" }

    entity! { name = NoOptions, fields = {} }
    entity! { name = Capabilities, fields = { text_document_sync: 2, hover_provider: true, completion_provider: NoOptions } }
    entity! { name = ServerInfo, fields = { name: String } }
    rpc! { method = "initialize", params = { .. }, result = { capabilities: Capabilities, server_info: ServerInfo } }
    rpc! { method = "shutdown", params = (), result = () }
    notification! { method = "exit", caller = client, params = () }

    union! { name = Id, variants = { Number(i32), Text(String) } }
    notification! { method = "$/cancelRequest", caller = client, params = { id: Id, .. } }
    rpc! { method = "example/slow", params = { ms: u32, .. }, result = String }

    /// `character` counts UTF-16 units.
    entity! { name = Position, fields = { line: Count, character: Count, .. } }
    entity! { name = Range, fields = { start: Position, end: Position, .. } }
    entity! { name = Named, fields = { uri: String, .. } }
    entity! { name = Versioned, fields = { uri: String, version: i32, .. } }
    entity! { name = Opened, fields = { uri: String, version: i32, text: String, .. } }
    entity! { name = Change, fields = { range: Option<Range>, text: String, .. } }
    notification! { method = "textDocument/didOpen", name = DidOpen, caller = client, params = { text_document: Opened, .. } }
    notification! { method = "textDocument/didChange", name = DidChange, caller = client,
        params = { text_document: Versioned, content_changes: Vec<Change>, .. } }
    notification! { method = "textDocument/didClose", name = DidClose, caller = client, params = { text_document: Named, .. } }

    entity! { name = Warning, fields = { range: Range, severity: 2, message: String } }
    notification! { method = "textDocument/publishDiagnostics", name = Publish,
        params = { uri: String, version: Option<i32>, diagnostics: Vec<Warning> } }

    entity! { name = Place, fields = { text_document: Named, position: Position, work_done_token: Option<Id>, .. } }
    entity! { name = PlainText, fields = { kind: "plaintext", value: String } }
    entity! { name = Tooltip, fields = { contents: PlainText } }
    rpc! { method = "textDocument/hover", name = Hover, params = Place, result = Nullable<Tooltip> }

    entity! { name = Trigger, fields = { trigger_kind: Int<1, 3>, trigger_character: Option<String>, .. } }
    entity! { name = Suggestion, fields = { label: String } }
    entity! { name = Section, fields = { section: String } }
    entity! { name = Vocabulary, fields = { words: Vec<String>, .. } }
    rpc! { method = "textDocument/completion", name = Complete,
        params = { ..place: Place, context: Option<Trigger>, partial_result_token: Option<Id> }, result = Vec<Suggestion> }
    rpc! { method = "workspace/configuration", name = Configuration, caller = server,
        params = { items: Vec<Section> }, result = Vec<Nullable<Vocabulary>> }
}

protocol! { name = "LSP", version = "3.17", optional_handlers }
