//! What each method does.

use moltzap_protocol::rpc::{Cx, InternalError, InvalidParams, OrInternal, Reply};
use moltzap_protocol::wire::Main;

use super::host::{Client, Mcp};
use super::protocol::handlers::main::{ClientCallHandler, ClientNotificationHandler};
use super::protocol::*;
use crate::toolbox::*;

type Context<'a> = Cx<'a, Main, Client>;

fn signature() -> Signature {
    Signature::new(Implementation::new("example".into(), "1.0".into()))
}

fn uncached() -> Uncached {
    Uncached::new(Complete::new(signature()))
}

impl ClientCallHandler<Client> for Mcp {
    async fn server_discover(
        &self,
        _: Context<'_>,
        _: ServerDiscoverParams,
    ) -> Reply<ServerDiscover> {
        let capabilities = Capabilities::new(Nothing::new(), Subscribable::new());
        Ok(ServerDiscoverResult::new(uncached(), vec![VERSION.into()], capabilities))
    }

    async fn tools_list(&self, _: Context<'_>, _: ToolsListParams) -> Reply<ToolsList> {
        Ok(ToolsListResult::new(uncached(), Toolbox::tools()?))
    }

    async fn tools_call(&self, cx: Context<'_>, params: ToolsCallParams) -> Reply<ToolsCall> {
        let outcome = match params.call {
            ToolCall::Echo { arguments } => self.toolbox.echo(arguments),
            ToolCall::Add { arguments } => Toolbox::add(arguments),
            ToolCall::Slow { arguments } => {
                let report = |step| drop(cx.notify::<Progressed>(&step));
                self.toolbox.slow(arguments, params._meta.progress_token, report).await
            }
            ToolCall::CancelledCount {} => self.toolbox.cancelled_count(),
            ToolCall::Ask { arguments } => match params.input_responses.and_then(|it| it.answer) {
                None => return ask(&params._meta.capabilities, arguments),
                Some(Reaction { action, content: Some(answer) }) if action == "accept" => {
                    Outcome::text(answer.text)
                }
                Some(_) => Outcome::failure("The user has not answered."),
            },
        };
        Ok(ToolResult::complete(signature(), outcome))
    }

    async fn resources_list(&self, _: Context<'_>, _: ResourcesListParams) -> Reply<ResourcesList> {
        Ok(ResourcesListResult::new(uncached(), Toolbox::resources()))
    }

    async fn resources_read(
        &self,
        _: Context<'_>,
        params: ResourcesReadParams,
    ) -> Reply<ResourcesRead> {
        let text = self
            .toolbox
            .read(params.uri)
            .ok_or_else(|| InvalidParams::at("/uri", "no such resource"))?;
        Ok(ResourcesReadResult::new(uncached(), vec![text]))
    }

    async fn subscriptions_listen(
        &self,
        cx: Context<'_>,
        params: SubscriptionsListenParams,
    ) -> Reply<SubscriptionsListen> {
        let id = cx.request_id().ok_or_else(InternalError::default)?;
        let (origin, mut memo) =
            (Origin::new(id.parse().or_internal()?), self.toolbox.memo.subscribe());
        let wants_memo =
            params.notifications.resource_subscriptions.iter().flatten().any(|uri| uri == MEMO);
        cx.notify::<Acknowledged>(&AcknowledgedParams::new(origin.clone(), params.notifications))?;
        loop {
            tokio::select! {
                _ = memo.changed(), if wants_memo => cx.notify::<Updated>(&UpdatedParams::new(origin.clone(), MEMO.into()))?,
                _ = cx.closed() => return Ok(Complete::new(signature())),
            }
        }
    }
}

/// A cancellation has had its effect in `Host::cancellation`.
impl ClientNotificationHandler<Client> for Mcp {}

/// The client is to call again, with its answer.
fn ask(capabilities: &ClientCapabilities, Ask { question }: Ask) -> Reply<ToolsCall> {
    if capabilities.elicitation.is_none() {
        let needed = ClientCapabilities::new()
            .with_elicitation(Elicitation::new().with_form(Nothing::new()));
        return Err(CapabilityError::new(&CapabilityErrorData::new(needed)).into());
    }
    let form = Form::new(question, schema_of::<Answer>()?);
    Ok(ToolResult::input_required(signature(), Questions::new(Question::new(form))))
}
