//! Each library's client calls a tool of its own server, which is a child process.

use anyhow::Result;
use moltzap_bench::load::compare;
use moltzap_protocol::wire::JsonObject;
use moltzap_protocol_net::{Client, Framing, Server};
use rmcp::service::RequestContext;
use rmcp::transport::TokioChildProcess;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, model};
use tokio::process::Command;

use crate::imported::mcp_2025::*;

const TEXT: &str = "Is the release ready? The build has been green since this morning.";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Library {
    Ours,
    Rmcp,
}

struct Echo;

impl ServerHandler for Echo {
    async fn call_tool(
        &self,
        call: model::CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<model::CallToolResponse, ErrorData> {
        let text =
            call.arguments.as_ref().and_then(|it| it.get("text")?.as_str()).unwrap_or_default();
        Ok(model::CallToolResult::success(vec![model::ContentBlock::text(text)]).into())
    }
}

pub async fn serve(library: Library) -> Result<()> {
    match library {
        Library::Ours => {
            let server = Server::<Protocol>::default().on::<ToolsCall>(async |_, call| {
                let text = call
                    .arguments
                    .as_ref()
                    .and_then(|it| it.get("text")?.as_str())
                    .unwrap_or_default();
                let content = ContentBlock::Text(TextContent::new(text.into()));
                Ok(ToolsCallResult::CallToolResult(CallToolResult::new(vec![content])))
            });
            server.serve_stdio(Framing::Lines).await?;
        }
        Library::Rmcp => drop(Echo.serve(rmcp::transport::stdio()).await?.waiting().await?),
    }
    Ok(())
}

pub async fn run() -> Result<()> {
    let server = |library| {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["server", library]);
        anyhow::Ok(command)
    };
    let (ours, _) = Client::<ClientCall>::builder().connect_to_child(server("ours")?).await?;
    let theirs = ().serve(TokioChildProcess::new(server("rmcp")?)?).await?;
    // Each task borrows the one client, so that no call pays for a clone.
    let (ours, theirs) = (&*Box::leak(Box::new(ours)), &*Box::leak(Box::new(theirs)));
    let call_ours = move || async move {
        let arguments = JsonObject::from([("text".into(), TEXT.into())]);
        let params = CallToolRequestParams::new("echo".into()).with_arguments(arguments);
        Ok(ours.call::<ToolsCall>(&params).await.map(drop)?)
    };
    let call_theirs = move || async move {
        let arguments = model::JsonObject::from_iter([("text".into(), TEXT.into())]);
        Ok(theirs
            .call_tool(model::CallToolRequestParams::new("echo").with_arguments(arguments))
            .await
            .map(drop)?)
    };
    compare(call_ours, call_theirs).await
}
