//! Our client, and a server that others wrote. `.ci/clients` installs that, and runs this.

use moltzap_protocol::dsl::*;
use moltzap_protocol::rpc::{Cx, Reply};
use moltzap_protocol_net::{CallError, Client};

declare! {
    entity! { name = Program, fields = { name: String, version: String, .. } }
    entity! { name = Content, fields = { text: String, .. } }
    rpc! { method = "initialize", result = { server_info: Program, .. },
        params = { protocol_version: "2025-11-25", capabilities: JsonObject, client_info: Program } }
    notification! { method = "notifications/initialized", name = Initialized, caller = client, params = () }
    rpc! { method = "tools/call", params = { name: String, arguments: JsonObject }, result = { content: Vec<Content>, .. } }
    rpc! { method = "prompts/list", params = (), result = JsonValue }
    rpc! { method = "ping", caller = server, params = (), result = {} }
    notification! { method = "notifications/message", name = Log, params = { data: String, .. } }
}
protocol! {}

struct Pong;

impl<C: Sync> handlers::main::ServerCallHandler<C> for Pong {
    async fn ping(&self, _: Cx<'_, Main, C>, (): ()) -> Reply<Ping> {
        Ok(PingResult::new())
    }
}

#[tokio::test]
#[ignore = "needs Node and the MCP SDK"]
async fn the_mcp_sdks_server_answers_notifies_and_calls_back_over_stdio() {
    let mut node = std::process::Command::new("node");
    node.arg(std::env::var_os("MCP_SDK_SERVER").unwrap());
    let builder = Client::<ClientCall>::builder().handler(Pong);
    let (client, mut notifications) = builder.connect_to_child(node).await.unwrap();

    let hello = InitializeParams::new(JsonObject::new(), Program::new("test".into(), "1".into()));
    assert_eq!(client.call::<Initialize>(&hello).await.unwrap().server_info.name, "shouter");
    client.notify::<Initialized>(&()).unwrap();

    let shout = ToolsCallParams::new("shout".into(), [("text".into(), "größe".into())].into());
    assert_eq!(client.call::<ToolsCall>(&shout).await.unwrap().content[0].text, "GRÖSSE");
    let log = ServerNotification::Log(LogParams::new("shouting".into()));
    assert_eq!(notifications.recv().await, Some(Ok(log)));

    let unknown = client.call::<PromptsList>(&()).await.unwrap_err();
    assert!(
        matches!(&unknown, CallError::Failed(error) if error.to_string().contains("-32601")),
        "{unknown}"
    );
    client.close().await;
}
