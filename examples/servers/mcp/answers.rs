//! What each method does.

use moltzap_protocol::rpc::{Cx, Reply, RequestId};
use moltzap_protocol::wire::Main;
use moltzap_protocol_net::Cancel;

use super::host::{Client, Mcp};
use super::protocol::handlers::main::{ClientCallHandler, ClientNotificationHandler};
use super::protocol::*;
use crate::toolbox::*;

type Context<'a> = Cx<'a, Main, Client>;

impl ClientCallHandler<Client> for Mcp {
    async fn initialize(&self, cx: Context<'_>, _: InitializeParams) -> Reply<Initialize> {
        self.sessions.add(cx.state().clone());
        let capabilities = Capabilities::new(Nothing::new(), Nothing::new(), Subscribable::new());
        Ok(InitializeResult::new(capabilities, Implementation::new("example".into(), "1.0".into())))
    }

    async fn ping(&self, _: Context<'_>, _: PingParams) -> Reply<Ping> {
        Ok(PingResult::new())
    }

    async fn tools_list(&self, _: Context<'_>, _: ToolsListParams) -> Reply<ToolsList> {
        let mut tools = Toolbox::tools()?;
        tools.push(tool::<Nothing>("fail", "Fails, and logs that")?);
        Ok(ToolsListResult::new(tools))
    }

    async fn tools_call(&self, cx: Context<'_>, params: ToolsCallParams) -> Reply<ToolsCall> {
        Ok(match params.call {
            ToolCall::Echo { arguments } => {
                let outcome = self.toolbox.echo(arguments);
                self.announce_update();
                outcome
            }
            ToolCall::Add { arguments } => Toolbox::add(arguments),
            ToolCall::Slow { arguments } => {
                let token = params._meta.and_then(|meta| meta.progress_token);
                self.toolbox
                    .slow(arguments, token, |step| drop(cx.notify::<Progressed>(&step)))
                    .await
            }
            ToolCall::CancelledCount {} => self.toolbox.cancelled_count(),
            ToolCall::Ask { arguments } => {
                ask(cx, arguments).await.unwrap_or_else(|error| Outcome::failure(error.to_string()))
            }
            ToolCall::Fail {} => {
                let text = "failed on purpose";
                if cx.state().state().level <= Level::Error {
                    cx.notify::<Log>(&LogParams::new(Level::Error, text.into()))?;
                }
                Outcome::failure(text)
            }
        })
    }

    async fn resources_list(&self, _: Context<'_>, _: ResourcesListParams) -> Reply<ResourcesList> {
        Ok(ResourcesListResult::new(Toolbox::resources()))
    }

    async fn resources_read(
        &self,
        _: Context<'_>,
        params: ResourcesReadParams,
    ) -> Reply<ResourcesRead> {
        let text = self.toolbox.read(params.uri).ok_or_else(NoResourceError::new)?;
        Ok(ResourcesReadResult::new(vec![text]))
    }

    async fn resources_subscribe(
        &self,
        cx: Context<'_>,
        params: ResourcesSubscribeParams,
    ) -> Reply<ResourcesSubscribe> {
        cx.state().state().is_subscribed |= params.uri == MEMO;
        Ok(ResourcesSubscribeResult::new())
    }

    async fn resources_unsubscribe(
        &self,
        cx: Context<'_>,
        params: ResourcesUnsubscribeParams,
    ) -> Reply<ResourcesUnsubscribe> {
        cx.state().state().is_subscribed &= params.uri != MEMO;
        Ok(ResourcesUnsubscribeResult::new())
    }

    async fn logging_set_level(
        &self,
        cx: Context<'_>,
        params: LoggingSetLevelParams,
    ) -> Reply<LoggingSetLevel> {
        cx.state().state().level = params.level;
        Ok(LoggingSetLevelResult::new())
    }
}

impl ClientNotificationHandler<Client> for Mcp {
    /// Over HTTP, the call that is cancelled has come in another request of the session.
    async fn cancelled(&self, cx: Context<'_>, params: CancelledParams) {
        let Ok(id) = RequestId::of(&params.request_id) else { return };
        for other in cx.state().state().peers.values().filter(|peer| peer.id() != cx.id()) {
            other.cancel(Cancel::silently(id.clone()));
        }
    }
}

impl Mcp {
    fn announce_update(&self) {
        for session in self.sessions.all() {
            let session = session.state();
            if let Some(stream) = session.stream.as_ref().filter(|_| session.is_subscribed) {
                // A client that has gone is no fault of the one whose call this is.
                let _ = stream.notify::<Updated>(&UpdatedParams::new(MEMO.into()));
            }
        }
    }
}

async fn ask(
    cx: Context<'_>,
    Ask { question }: Ask,
) -> Result<Outcome, Box<dyn std::error::Error>> {
    cx.call::<Ping>(&PingParams::new()).await?;
    let messages = vec![UserMessage::new(TextContent::new(question))];
    let answer = cx.call::<Sample>(&SampleParams::new(messages, 100)).await?;
    Ok(Outcome::text(answer.content.text))
}
