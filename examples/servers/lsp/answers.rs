//! What each method does.

use std::sync::MutexGuard;
use std::time::Duration;

use moltzap_protocol::rpc::{Cx, Reply};
use moltzap_protocol::wire::{Main, Nullable};

use super::document::Document;
use super::host::{Editor, Language, Phase, Workspace};
use super::protocol::handlers::main::{ClientCallHandler, ClientNotificationHandler};
use super::protocol::*;

type Context<'a> = Cx<'a, Main, Editor>;

fn workspace(editor: &Editor) -> MutexGuard<'_, Workspace> {
    editor.state().lock().unwrap()
}

impl ClientCallHandler<Editor> for Language {
    async fn initialize(&self, cx: Context<'_>, _: InitializeParams) -> Reply<Initialize> {
        workspace(&cx).phase = Phase::Running;
        Ok(InitializeResult::new(
            Capabilities::new(NoOptions::new()),
            ServerInfo::new("example".into()),
        ))
    }

    async fn shutdown(&self, cx: Context<'_>, (): ()) -> Reply<Shutdown> {
        workspace(&cx).phase = Phase::ShutDown;
        Ok(())
    }

    async fn example_slow(&self, _: Context<'_>, params: ExampleSlowParams) -> Reply<ExampleSlow> {
        tokio::time::sleep(Duration::from_millis(params.ms.into())).await;
        Ok("done".into())
    }

    async fn hover(&self, cx: Context<'_>, place: Place) -> Reply<Hover> {
        let workspace = workspace(&cx);
        let document = workspace.documents.get(&place.text_document.uri);
        let word = document.and_then(|it| it.word_at(&place.position));
        Ok(word.map(|word| Tooltip::new(PlainText::new(word.into()))).into())
    }

    async fn complete(&self, cx: Context<'_>, _: CompleteParams) -> Reply<Complete> {
        let sections = ConfigurationParams::new(vec![Section::new("example".into())]);
        Ok(match cx.call::<Configuration>(&sections).await.as_deref() {
            Ok([Nullable::Value(vocabulary)]) => {
                vocabulary.words.iter().cloned().map(Suggestion::new).collect()
            }
            _ => Vec::new(),
        })
    }
}

impl ClientNotificationHandler<Editor> for Language {
    async fn exit(&self, cx: Context<'_>, (): ()) {
        *self.phase_at_exit.lock().unwrap() = workspace(&cx).phase;
        cx.close("the editor has said `exit`");
    }

    async fn did_open(&self, cx: Context<'_>, params: DidOpenParams) {
        let Opened { uri, version, text } = params.text_document;
        let document = Document(text);
        let diagnostics =
            PublishParams::new(uri.clone(), document.warnings()).with_version(version);
        workspace(&cx).documents.insert(uri, document);
        publish(cx, &diagnostics).await;
    }

    async fn did_change(&self, cx: Context<'_>, params: DidChangeParams) {
        let Versioned { uri, version } = params.text_document;
        let warnings = workspace(&cx).documents.get_mut(&uri).map(|document| {
            params.content_changes.into_iter().for_each(|change| document.apply(change));
            document.warnings()
        });
        if let Some(warnings) = warnings {
            publish(cx, &PublishParams::new(uri, warnings).with_version(version)).await;
        }
    }

    async fn did_close(&self, cx: Context<'_>, params: DidCloseParams) {
        workspace(&cx).documents.remove(&params.text_document.uri);
        publish(cx, &PublishParams::new(params.text_document.uri, Vec::new())).await;
    }
}

/// Waits for room first, so that an editor which reads slowly still gets the last diagnostics.
async fn publish(cx: Context<'_>, diagnostics: &PublishParams) {
    if cx.ready().await.is_ok()
        && let Err(cause) = cx.notify::<Publish>(diagnostics)
    {
        eprintln!("cannot publish diagnostics: {cause}");
    }
}
