//! MoltZap's client against the reference server.

use moltzap_protocol::catalog::{AgentClient, TaskMaster};
use moltzap_protocol::layers::app::AppManifest;
use moltzap_protocol::layers::identity::*;
use moltzap_protocol::layers::network::{NetworkPing, NetworkPingParams};
use moltzap_protocol_net::{Client, ConnectError, LoginError, OVERLOADED, moltzap};
use moltzap_protocol_testkit::server::{Options, ReferenceServer};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::raw::{Raw, tcp};
use crate::support::{ID, request};

fn alice() -> AgentsRegisterParams {
    AgentsRegisterParams::new("alice".parse().unwrap())
}

async fn http(url: &str, request: &str, body: &str) -> (u16, Value) {
    let (mut tcp, mut response) = (tcp(url).await, String::new());
    let request = format!("{request} HTTP/1.0\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    tcp.write_all(request.as_bytes()).await.unwrap();
    tcp.read_to_string(&mut response).await.unwrap();
    (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.parse().unwrap())
}

#[tokio::test]
async fn an_agent_registers_is_claimed_and_logs_in() {
    let server = ReferenceServer::start().await.unwrap();
    let agent = moltzap::register(server.url(), &alice()).await.unwrap();
    let again = moltzap::register(server.url(), &alice()).await;
    assert!(matches!(again, Err(ConnectError::Refused { status: 409, .. })));
    let claim =
        AgentsClaimParams::new((&agent.claim_token).try_into().unwrap(), ID.parse().unwrap());
    assert_eq!(moltzap::claim(server.url(), &claim).await.unwrap().agent_id, agent.agent_id);

    let connect = |key| Client::<AgentClient>::builder().agent_key(key).connect(server.url());
    let wrong = connect("wrong".parse().unwrap()).await;
    assert!(matches!(wrong, Err(ConnectError::Login(LoginError::Refused(it))) if it.is(-32000)));
    let (client, _) = connect(agent.api_key).await.unwrap();
    client.call::<NetworkPing>(&NetworkPingParams::new()).await.unwrap();
    server.stop().await.unwrap();
    assert_eq!(client.closed().await.code, 1001);
}

#[tokio::test]
async fn a_numeric_id_is_refused_openly() {
    let server = ReferenceServer::start().await.unwrap();
    let mut raw = Raw::connect(server.url()).await;
    let ping = |id| json!({ "jsonrpc": "2.0", "id": id, "method": "network/ping", "params": {} });
    for id in [json!(""), json!("0")] {
        assert_eq!(raw.ask(ping(id.clone())).await["id"], id);
    }
    let refusal = raw.ask(ping(json!(0))).await;
    assert_eq!((&refusal["id"], &refusal["error"]["code"]), (&Value::Null, &json!(-32600)));
    assert!(refusal["error"]["message"].as_str().unwrap().ends_with("found a number"), "{refusal}");
}

#[tokio::test]
async fn every_route_answers_in_json() {
    let server = ReferenceServer::start().await.unwrap();
    let url = server.url();
    assert_eq!(
        http(url, "GET /health", "").await,
        (200, json!({ "status": "ok", "connections": 0 }))
    );
    for (request, body, status) in [
        ("GET /ws", "", 400),
        ("GET /nowhere", "", 404),
        ("GET /api/v1/auth/register", "", 404),
        ("POST /api/v1/auth/register", "{", 400),
        ("POST /api/v1/auth/register", r#"{"name":"A"}"#, 400),
        (
            "POST /api/v1/auth/claim",
            &json!({ "claimToken": "x", "ownerUserId": ID }).to_string(),
            401,
        ),
        ("POST /api/v1/admin/register-agent", r#"{"name":"alice"}"#, 404),
    ] {
        let (got, body) = http(url, request, body).await;
        assert!(got == status && body["error"].is_string(), "{request}: {got} {body}");
    }
}

#[tokio::test]
async fn a_secret_guards_registration_and_opens_the_administrators_route() {
    let mut options = Options::default();
    options.config.registration_secret = Some("sesame".parse().unwrap());
    let server = ReferenceServer::start_with(options).await.unwrap();
    let uninvited = moltzap::register(server.url(), &alice()).await;
    assert!(matches!(uninvited, Err(ConnectError::Refused { status: 403, .. })));

    let body = json!({ "name": "alice", "ownerUserId": ID, "inviteCode": "sesame" }).to_string();
    let register = || http(server.url(), "POST /api/v1/admin/register-agent", &body);
    let ((created, first), (renewed, second)) = (register().await, register().await);
    assert_eq!((created, renewed), (201, 200));
    assert!(first["agentId"] == second["agentId"] && first["apiKey"] != second["apiKey"]);
}

#[tokio::test]
async fn a_request_that_never_ends_is_dropped() {
    let mut options = Options::default();
    let brief = std::time::Duration::from_millis(20);
    (options.settings.login_timeout, options.settings.grace) = (brief, brief);
    let server = ReferenceServer::start_with(options).await.unwrap();
    let mut tcp = tcp(server.url()).await;
    tcp.write_all(b"GET /health HTTP/1.1\r\n").await.unwrap();
    assert_eq!(super::lab::soon(tcp.read(&mut [0])).await.unwrap_or(0), 0);
}

#[tokio::test]
async fn a_capture_masks_a_secret_however_it_is_spelt() {
    let (capture, mut options) = (tempfile::NamedTempFile::new().unwrap(), Options::default());
    options.capture = Some(capture.path().into());
    let server = ReferenceServer::start_with(options).await.unwrap();
    let mut raw = Raw::connect(server.url()).await;
    for params in [
        r#"{"session\u0054oken":"c0ffee"}"#,
        r#"{"key":"moltzap\u005fagent\u005fc0ffee"}"#,
        r#"{"sessionToken":["c0ffee"]}"#,
        r#""{\"sessionToken\": \"c0ffee\"}""#,
    ] {
        raw.ask(request("network/connect", params)).await;
    }
    server.stop().await.unwrap();
    let recorded = std::fs::read_to_string(capture).unwrap();
    assert!(recorded.matches("masked").count() == 4 && !recorded.contains("c0ffee"), "{recorded}");
}

#[cfg(unix)]
#[tokio::test]
async fn a_capture_that_nobody_reads_holds_up_neither_a_connection_nor_the_stop() {
    use std::os::fd::AsRawFd;
    let ((_unread, pipe), mut options) = (std::io::pipe().unwrap(), Options::default());
    options.capture = Some(format!("/dev/fd/{}", pipe.as_raw_fd()).into());
    let server = ReferenceServer::start_with(options).await.unwrap();
    let mut raw = Raw::connect(server.url()).await;
    for _ in 0..4 {
        let padded = request("network/ping", &format!("{{{}}}", " ".repeat(100_000)));
        assert!(raw.ask(padded).await["error"].is_object());
    }
    drop(raw);
    let cause = server.stop().await.unwrap_err().to_string();
    assert_eq!(cause, "the capture is incomplete: its file is not being read");
}

#[tokio::test]
async fn one_connection_cannot_take_up_all_of_a_task_masters_room() {
    let mut options = Options::default();
    options.settings.max_handlers = 2;
    let server = ReferenceServer::start_with(options).await.unwrap();
    let agent = moltzap::register(server.url(), &alice()).await.unwrap();
    let call = |method, params: Value| request(method, &params.to_string());
    let login =
        json!({ "agentKey": agent.api_key.expose(), "minProtocol": "1", "maxProtocol": "9999" });
    let (mut master, mut eager) =
        (Raw::connect(server.url()).await, Raw::connect(server.url()).await);
    master.ask(call("network/connect", login.clone())).await;
    eager.ask(call("network/connect", login)).await;

    let hooks = json!({ "dispatch_authorize": { "timeout_ms": 600_000 } });
    master
        .ask(call(
            "apps/register",
            json!({ "manifest": { "appId": ID, "name": "", "hooks": hooks } }),
        ))
        .await;
    eager
        .send(call(
            "task/request",
            json!({ "appId": ID, "invitedAgentIds": [], "initialConversation": {} }),
        ))
        .await;
    let asked = master.next().await.unwrap();
    master.send(json!({ "jsonrpc": "2.0", "id": asked["id"], "result": { "verdict": { "decision": "accept" } } })).await;
    let conversation = loop {
        if let Some(id) = eager.next().await.unwrap().pointer("/result/conversation/id") {
            break id.clone();
        }
    };
    let ask = call(
        "dispatch/request",
        json!({ "conversationId": conversation, "messageId": ID, "senderAgentId": ID }),
    );
    for code in [Value::Null, Value::Null, OVERLOADED.into()] {
        assert_eq!(eager.ask(&ask).await["error"]["code"], code);
    }
}

#[tokio::test]
async fn an_app_that_an_earlier_connection_still_holds_is_worth_another_try() {
    let server = ReferenceServer::start().await.unwrap();
    let agent = moltzap::register(server.url(), &alice()).await.unwrap();
    let connect = || {
        let builder = Client::<TaskMaster>::builder().app(AppManifest::new(ID.into(), "".into()));
        builder.agent_key(agent.api_key.clone()).connect(server.url())
    };
    let _earlier = connect().await.unwrap();
    assert!(matches!(connect().await, Err(ConnectError::Login(LoginError::Temporary(_)))));
}
