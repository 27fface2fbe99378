//! The params and the results of LSP, against `lsp-types`. That crate has no frames, so neither side reads one.

use lsp_types::notification::Notification;
use lsp_types::request::Request;
use lsp_types::{lsp_notification, lsp_request};
use moltzap_protocol::rpc::{Call, Method};

use crate::compare::{Kind, Part, payload};
use crate::imported::lsp;

macro_rules! kinds {
    (calls { $($Call:ident $call:tt)* } notifications { $($Notice:ident $notice:tt)* }) => {
        pub fn kinds() -> Vec<Kind> {
            vec![
                $(payload::<<lsp::$Call as Method>::Params, <lsp_request!($call) as Request>::Params>($call, Part::Params),)*
                $(payload::<<lsp::$Call as Call>::Result, <lsp_request!($call) as Request>::Result>($call, Part::Result),)*
                $(payload::<<lsp::$Notice as Method>::Params, <lsp_notification!($notice) as Notification>::Params>($notice, Part::Params),)*
            ]
        }
    };
}

kinds! {
    calls {
        Initialize "initialize"
        Shutdown "shutdown"
        TextDocumentHover "textDocument/hover"
        TextDocumentDefinition "textDocument/definition"
        TextDocumentDeclaration "textDocument/declaration"
        TextDocumentTypeDefinition "textDocument/typeDefinition"
        TextDocumentImplementation "textDocument/implementation"
        TextDocumentDocumentHighlight "textDocument/documentHighlight"
        TextDocumentPrepareRename "textDocument/prepareRename"
        WindowWorkDoneProgressCreate "window/workDoneProgress/create"
        TextDocumentReferences "textDocument/references"
        TextDocumentDocumentSymbol "textDocument/documentSymbol"
        WorkspaceConfiguration "workspace/configuration"
        ClientRegisterCapability "client/registerCapability"
        ClientUnregisterCapability "client/unregisterCapability"
        TextDocumentRename "textDocument/rename"
        TextDocumentSignatureHelp "textDocument/signatureHelp"
        TextDocumentCompletion "textDocument/completion"
        CompletionItemResolve "completionItem/resolve"
        WorkspaceSymbolRequest "workspace/symbol"
        TextDocumentPrepareCallHierarchy "textDocument/prepareCallHierarchy"
        CallHierarchyIncomingCalls "callHierarchy/incomingCalls"
        CallHierarchyOutgoingCalls "callHierarchy/outgoingCalls"
        TextDocumentCodeAction "textDocument/codeAction"
        TextDocumentFormatting "textDocument/formatting"
        TextDocumentRangeFormatting "textDocument/rangeFormatting"
        TextDocumentFoldingRange "textDocument/foldingRange"
        TextDocumentSelectionRange "textDocument/selectionRange"
        TextDocumentSemanticTokensFull "textDocument/semanticTokens/full"
        TextDocumentSemanticTokensRange "textDocument/semanticTokens/range"
        TextDocumentInlayHint "textDocument/inlayHint"
        TextDocumentCodeLens "textDocument/codeLens"
        TextDocumentDiagnostic "textDocument/diagnostic"
        WorkspaceWillRenameFiles "workspace/willRenameFiles"
        WorkspaceExecuteCommand "workspace/executeCommand"
        WorkspaceApplyEdit "workspace/applyEdit"
    }
    notifications {
        WindowLogMessage "window/logMessage"
        Progress "$/progress"
        TextDocumentPublishDiagnostics "textDocument/publishDiagnostics"
        TextDocumentDidOpen "textDocument/didOpen"
        Initialized "initialized"
        Exit "exit"
        SetTrace "$/setTrace"
        WorkspaceDidChangeConfiguration "workspace/didChangeConfiguration"
        CancelRequest "$/cancelRequest"
        TextDocumentDidChange "textDocument/didChange"
        TextDocumentDidSave "textDocument/didSave"
        WorkspaceDidChangeWatchedFiles "workspace/didChangeWatchedFiles"
        TextDocumentDidClose "textDocument/didClose"
    }
}
