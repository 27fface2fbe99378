//! JSON-RPC 2.0 over a connection: batches, errors with no id, and handlers of notifications.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use moltzap_protocol::dsl::Main;
use moltzap_protocol::rpc::{CallContext, Cx, Frame, InvalidParams, Limits, Listen, Reply};
use moltzap_protocol_net::{
    CallError, Client, Connection, Host, Interruption, Peer, Server, Settings,
};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use self::api::*;
use super::lab::soon;
use super::raw::Raw;

mod api {
    use moltzap_protocol::dsl::*;

    declare! {
        rpc! { method = "nap", params = [seconds: u8], result = u8 }
        rpc! { method = "grow", params = [bytes: u32], result = String }
        rpc! { method = "ping", caller = [client, server], params = (), result = String }
        notification! { method = "note", caller = client, params = [n: u8] }
        notification! { method = "noted", params = [n: u8] }
    }
    protocol! {}
}

#[derive(Default)]
struct Desk {
    notes: Arc<Mutex<Vec<u8>>>,
}

type Context<'a> = Cx<'a, Main, Connection<Protocol, ()>>;

impl Host<Protocol> for Desk {
    type State = ();

    fn open(&self, _: &Peer<Protocol>) {}
}

impl handlers::main::ClientCallHandler<Connection<Protocol, ()>> for Desk {
    async fn nap(&self, _: Context<'_>, params: NapParams) -> Reply<Nap> {
        if params.seconds == 13 {
            return Err(InvalidParams::at("/0", "that is unlucky").into());
        }
        tokio::time::sleep(Duration::from_secs(params.seconds.into())).await;
        Ok(params.seconds)
    }

    async fn grow(&self, _: Context<'_>, params: GrowParams) -> Reply<Grow> {
        Ok("x".repeat(params.bytes as usize))
    }

    async fn ping(&self, cx: Context<'_>, (): ()) -> Reply<Ping> {
        Ok(format!("the server, after {}", cx.call::<Ping>(&()).await?))
    }
}

impl handlers::main::ClientNotificationHandler<Connection<Protocol, ()>> for Desk {
    async fn note(&self, cx: Context<'_>, params: NoteParams) {
        self.notes.lock().unwrap().push(params.n);
        if params.n >= 100 {
            cx.notify::<Noted>(&NotedParams::new(params.n)).unwrap();
        }
    }
}

struct Visitor(mpsc::UnboundedSender<u8>);

impl<C: Sync> handlers::main::ServerCallHandler<C> for Visitor {
    async fn ping(&self, _: Cx<'_, Main, C>, (): ()) -> Reply<Ping> {
        Ok("the client".into())
    }
}

impl<C: Sync> handlers::main::ServerNotificationHandler<C> for Visitor {
    async fn noted(&self, _: Cx<'_, Main, C>, params: NotedParams) {
        self.0.send(params.n).unwrap();
    }
}

fn call(id: u32, method: &str, param: u32) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": [param] })
}

fn note(n: impl Into<Value>) -> Value {
    json!({ "jsonrpc": "2.0", "method": "note", "params": [n.into()] })
}

/// Each reply's id, and its error's code or else `"ok"`.
fn outcomes(replies: &Value) -> Value {
    let outcome = |it: &Value| json!([it["id"], it.pointer("/error/code").unwrap_or(&json!("ok"))]);
    replies.as_array().unwrap().iter().map(outcome).collect()
}

#[tokio::test(start_paused = true)]
async fn a_batch_is_answered_as_one_array_when_its_last_call_ends() {
    let notes = Arc::default();
    let server = Server::new(Desk { notes: Arc::clone(&notes) });
    let mut raw = Raw::in_memory(&server).await;
    raw.send(json!([
        call(1, "nap", 2),
        note(1),
        call(2, "nap", 1),
        7,
        call(3, "other", 0),
        note("bad")
    ]))
    .await;
    assert_eq!(raw.ask(call(9, "nap", 0)).await["id"], 9, "a batch holds up no later call");
    assert_eq!(
        outcomes(&raw.next().await.unwrap()),
        json!([[null, -32600], [3, -32601], [2, "ok"], [1, "ok"]])
    );

    raw.send(json!([note(2), note(3)])).await;
    raw.send(json!({ "jsonrpc": "2.0", "id": null, "error": { "code": -32700, "message": "Parse error" } })).await;
    assert_eq!(raw.ask("[]").await["error"]["code"], -32600, "nothing before it was answered");
    assert_eq!(*notes.lock().unwrap(), [1, 2, 3]);
}

#[tokio::test(start_paused = true)]
async fn a_batch_of_more_calls_than_may_run_at_once_is_answered_whole() {
    let mut settings = Settings::default();
    (settings.max_handlers, settings.max_waiting_bytes) = (100, 1000);
    let mut raw = Raw::in_memory(&Server::new(Desk::default()).with_settings(settings)).await;
    let replies = raw.ask(Value::from_iter((0..300).map(|id| call(id, "nap", 1)))).await;
    assert!(replies.as_array().unwrap().iter().map(|it| &it["result"]).eq([&json!(1); 300]));
}

#[tokio::test]
async fn a_batch_and_its_replies_are_bounded() {
    let mut settings = Settings::default();
    settings.incoming = Limits::new().with_max_batch(3);
    settings.outgoing = Limits::new().with_max_bytes(10_000);
    let mut raw = Raw::in_memory(&Server::new(Desk::default()).with_settings(settings)).await;
    let refusal = raw.ask(Value::from_iter((0..4).map(|id| call(id, "grow", 1)))).await;
    assert_eq!(
        refusal["error"]["message"],
        "Invalid request frame: expected 1 to 3 frames, found 4"
    );
    let replies =
        raw.ask(json!([call(1, "grow", 6000), call(2, "grow", 6000), call(3, "grow", 10)])).await;
    assert_eq!(outcomes(&replies), json!([[1, "ok"], [2, -32603], [3, "ok"]]));
}

#[tokio::test]
async fn both_sides_answer_one_method_and_handle_their_notifications_in_order() {
    let (server, (sender, mut heard)) = (Server::new(Desk::default()), mpsc::unbounded_channel());
    let builder =
        Client::<ClientCall>::builder().handler(Visitor(sender.clone())).listener(Visitor(sender));
    let (client, _) = builder.connect_in_memory(&server).await.unwrap();
    assert_eq!(client.call::<Ping>(&()).await.unwrap(), "the server, after the client");
    (100..110).for_each(|n| client.notify::<Note>(&NoteParams::new(n)).unwrap());
    for n in 100..110 {
        assert_eq!(soon(heard.recv()).await, Some(n));
    }
    let refusal = client.call::<Nap>(&NapParams::new(13)).await.unwrap_err();
    assert_eq!(refusal.to_string(), "Invalid params: /params/0: that is unlucky (-32602)");
}

#[tokio::test]
async fn an_error_with_no_id_ends_the_only_call_and_is_otherwise_in_the_stream() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("ws://{}", listener.local_addr().unwrap());
    let (connected, mut raw) =
        tokio::join!(Client::<ClientCall>::connect(&url), Raw::accept(&listener));
    let (client, mut stream) = connected.unwrap();
    let error =
        json!({ "jsonrpc": "2.0", "id": null, "error": { "code": -32600, "message": "No" } });

    let refuse = async {
        raw.next().await.unwrap();
        raw.send(&error).await;
    };
    let (outcome, ()) = tokio::join!(client.call::<Ping>(&()), refuse);
    assert!(matches!(outcome, Err(CallError::Failed(it)) if it.to_string() == "No (-32600)"));

    // This error may be about the notification, so the call waits for its own reply.
    client.notify::<Note>(&NoteParams::new(1)).unwrap();
    let refuse_and_answer = async {
        raw.next().await.unwrap();
        let id = raw.next().await.unwrap()["id"].clone();
        raw.send(json!([error, { "jsonrpc": "2.0", "id": id, "result": "late" }])).await;
    };
    assert_eq!(tokio::join!(client.call::<Ping>(&()), refuse_and_answer).0.unwrap(), "late");
    assert!(
        matches!(soon(stream.recv()).await, Some(Err(Interruption::Refused(it))) if it.is(-32600))
    );
}

/// An extension that adds to one side's notifications, and keeps the base's handler traits.
mod more {
    use moltzap_protocol::dsl::*;

    declare! { notification! { method = "erase", caller = client, params = () } }
    protocol! { extends = super::api }
}

#[tokio::test]
async fn an_extensions_notifications_reach_its_own_handlers_and_its_bases() {
    #[derive(Default)]
    struct Board(Mutex<Vec<u8>>);

    impl<C: Sync> handlers::main::ClientNotificationHandler<C> for Board {
        async fn note(&self, _: Cx<'_, Main, C>, params: NoteParams) {
            self.0.lock().unwrap().push(params.n);
        }
    }

    impl<C: Sync> more::handlers::main::ClientNotificationHandler<C> for Board {
        async fn erase(&self, _: Cx<'_, Main, C>, (): ()) {
            self.0.lock().unwrap().clear();
        }
    }

    let board = Board::default();
    for frame in [note(1), json!({ "jsonrpc": "2.0", "method": "erase" }), note(2)] {
        let Ok(Frame::Notification(it)) = more::decode_client_inbound(&frame.to_string()) else {
            panic!()
        };
        it.listen(&board, &(), &CallContext::default()).unwrap().await;
    }
    assert_eq!(*board.0.lock().unwrap(), [2]);
}
