//! Calls, callbacks and notifications, when the other side is slow, faulty or gone.

use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use moltzap_protocol::rpc::RpcError;
use moltzap_protocol_net::{CallError, Client, Interruption};
use serde_json::{Value, json};

use super::lab::*;
use super::raw::Raw;
use crate::support::request;

pub fn code<T: std::fmt::Debug, E: Into<RpcError>>(outcome: Result<T, CallError<E>>) -> i32 {
    match outcome.map_err(|error| error.map(Into::into)) {
        Err(CallError::Failed(error)) => error.code().try_into().unwrap(),
        other => panic!("{other:?} is no error reply"),
    }
}

#[tokio::test]
async fn handlers_that_await_callbacks_cannot_deadlock_on_their_slots() {
    let (_server, url) = serve(|it| it.max_handlers = 2).await;
    let (client, _) = connect(&url).await;
    let ask = async |n| (n, client.call::<Ask>(&AskParams::new(n)).await);
    for (n, doubled) in soon(join_all((1..=200).map(ask))).await {
        assert_eq!(doubled, Ok(2 * u16::from(n)));
    }
}

#[tokio::test]
async fn notifications_keep_wire_order_behind_a_slow_one() {
    let (_server, url) = serve(|_| {}).await;
    let (client, mut notifications) = connect(&url).await;
    let count = CountParams::new(1000.try_into().unwrap());
    let read = async {
        for n in 0..1000 {
            assert_eq!(
                notifications.recv().await,
                Some(Ok(Notification::Tick(TickParams::new(n, "".into()))))
            );
            if n == 0 {
                assert_works(&client).await;
            }
        }
    };
    soon(async { tokio::join!(client.call::<Count>(&count), read) }).await.0.unwrap();
}

#[tokio::test]
async fn a_handlers_notification_is_on_the_wire_before_its_response() {
    let (_server, url) = serve(|_| {}).await;
    let mut raw = Raw::connect(&url).await;
    assert_eq!(raw.ask(request("count", r#"{"to":1}"#)).await["method"], "tick");
    assert_eq!(raw.next().await.unwrap()["result"], json!({}));
}

#[tokio::test]
async fn a_reply_that_is_cut_off_or_does_not_fit_fails_only_its_own_call() {
    let (listener, url) = listener().await;
    let (mut raw, (client, mut notifications)) =
        tokio::join!(Raw::accept(&listener), connect(&url));
    let answer = async {
        for end in [r#""a"}"#, r#""cut of"#, r#""c"}"#, "4}"] {
            let id = raw.next().await.unwrap()["id"].clone();
            raw.send(format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{end}"#)).await;
        }
    };
    let hasty = client.with_timeout(Duration::from_millis(50));
    let params = EchoParams::new("".into());
    let calls = [&client, &hasty, &client, &client].map(|it| it.call::<Echo>(&params));
    let (ends, ()) = tokio::join!(join_all(calls), answer);

    assert_eq!(ends[..3], [Ok("a".into()), Err(CallError::Timeout), Ok("c".into())]);
    let misfit = ends[3].as_ref().unwrap_err().to_string();
    assert_eq!(misfit, "invalid reply: /result: expected a string, found a number");
    assert!(matches!(notifications.recv().await, Some(Err(Interruption::Malformed(_)))));
}

#[tokio::test]
async fn a_dropped_socket_fails_all_calls_at_once_and_tells_the_handlers() {
    let ((server, url), (relay, relayed)) = (serve(|_| {}).await, listener().await);
    let relay = tokio::spawn(async move {
        let (mut near, mut far) = (relay.accept().await?.0, super::raw::tcp(&url).await);
        tokio::io::copy_bidirectional(&mut near, &mut far).await
    });
    let (client, mut notifications) = connect(&relayed).await;
    let lab = server.host();
    lab.sees(1, "open").await;
    let (peer, write, never) = (lab.peer(0), WriteParams::new(), DoubleParams::new(0));
    let cut = lab.sees(1, "write").map(|()| relay.abort());
    let pending =
        async { tokio::join!(client.call::<Write>(&write), peer.call::<Double>(&never), cut) };

    let (call, callback, ()) = soon(pending).await;
    assert!(matches!(call, Err(CallError::Closed(it)) if it.code == 1006));
    assert!(matches!(callback, Err(CallError::Closed(it)) if it.code == 1006));
    assert!(matches!(soon(client.call::<Write>(&write)).await, Err(CallError::Closed(_))));
    assert_eq!(soon(notifications.recv()).await, None);
    lab.sees(1, "told of the close").await;
}

#[tokio::test]
async fn calls_that_are_dropped_or_time_out_leave_nothing_behind() {
    let (server, url) = serve(|it| it.max_handlers = 2000).await;
    let (client, _) = connect(&url).await;
    let (hasty, params) = (client.with_timeout(Duration::from_millis(1)), WriteParams::new());
    for _ in 0..500 {
        assert_eq!(client.call::<Write>(&params).now_or_never(), None);
    }
    for end in join_all((0..500).map(|_| hasty.call::<Write>(&params))).await {
        assert_eq!(end, Err(CallError::Timeout));
    }
    assert_eq!(client.calls_in_flight(), 0);

    server.host().gate.add_permits(700);
    assert_works(&client).await;
    assert_works(&client).await;
    assert_eq!(client.calls_in_flight(), 0);
}

#[tokio::test]
async fn each_form_of_id_is_echoed_as_it_came() {
    let (_server, url) = serve(|_| {}).await;
    let mut raw = Raw::connect(&url).await;
    let frame =
        |id: &Value, method| json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": {} });
    for id in [json!(""), json!("0"), json!(0), json!(-7), json!(null), json!(0.5)] {
        assert_eq!(
            raw.ask(frame(&id, "login")).await,
            json!({ "jsonrpc": "2.0", "id": id, "result": {} })
        );
        assert_eq!(raw.ask(frame(&id, "unknown")).await["id"], id);
    }
    for id in [json!([]), json!(true)] {
        let reply = raw.ask(frame(&id, "login")).await;
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&Value::Null, &json!(-32600)));
    }
}

#[tokio::test]
async fn a_bad_frame_gets_an_error_before_any_handler_and_the_connection_goes_on() {
    let (server, url) = serve(|_| {}).await;
    let mut raw = Raw::connect(&url).await;
    for (frame, code) in [
        ("{".to_owned(), -32700),
        ("[]".to_owned(), -32600),
        (request("double", r#"{"n":1}"#), -32601),
        (request("count", r#"{"to":0}"#), -32602),
        (request("count", r#"{"to":1001}"#), -32602),
        (request("count", "null"), -32602),
    ] {
        assert_eq!(raw.ask(&frame).await["error"]["code"], code, "{frame}");
    }
    assert_eq!(server.host().times("count"), 0);
    for params in ["", r#","params":{}"#, r#","params":null"#] {
        let frame = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"login"{params}}}"#);
        assert_eq!(raw.ask(frame).await["result"], json!({}));
    }
}

#[tokio::test]
async fn a_handler_that_panics_fails_only_its_own_call() {
    let (server, url) = serve(|it| it.max_handlers = 2).await;
    let (client, _) = connect(&url).await;
    let crashes = async {
        server.host().sees(1, "write").await;
        for late in [false, true, false] {
            let crash = client.call::<Crash>(&CrashParams::new(late)).await;
            assert!(!format!("{crash:?}").contains("secret"));
            assert_eq!(code(crash), RpcError::INTERNAL_ERROR);
        }
        server.host().gate.add_permits(1);
    };
    let params = WriteParams::new();
    assert!(tokio::join!(client.call::<Write>(&params), crashes).0.is_ok());
}

#[tokio::test]
async fn nothing_reaches_a_handler_before_the_login() {
    let (server, url) = serve(|_| {}).await;
    server.host().needs_login.store(true, Ordering::SeqCst);
    let (client, _) = connect(&url).await;
    client.notify::<Hint>(&HintParams::new("early".into())).unwrap();
    assert_eq!(code(client.call::<Count>(&CountParams::new(1.try_into().unwrap())).await), 1);

    client.call::<Login>(&LoginParams::new()).await.unwrap();
    client.notify::<Hint>(&HintParams::new("late".into())).unwrap();
    server.host().sees(1, r#"{"text":"late"}"#).await;
    assert_eq!(server.host().times("count") + server.host().times(r#"{"text":"early"}"#), 0);
}

#[tokio::test]
async fn a_client_without_handlers_refuses_callbacks() {
    let (server, url) = serve(|_| {}).await;
    let _connected = Client::<User>::connect(&url).await.unwrap();
    server.host().sees(1, "open").await;
    let refusal = server.host().peer(0).call::<Double>(&DoubleParams::new(1)).await;
    assert_eq!(code(refusal), RpcError::METHOD_NOT_FOUND);
}

#[tokio::test]
async fn dropping_the_last_handle_closes_the_connection() {
    let (server, url) = serve(|_| {}).await;
    let (client, notifications) = connect(&url).await;
    drop(notifications);
    assert_works(&client).await;
    drop(client);
    server.host().sees(1, "closed 1000").await;
}
