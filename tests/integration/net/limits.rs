//! Past each limit comes a typed error or a close with a reason.

use std::sync::atomic::Ordering;
use std::time::Duration;

use moltzap_protocol::rpc::{EncodeError, Limits, RpcError};
use moltzap_protocol_net::{CallError, ConnectError, Interruption};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::calls::code;
use super::lab::*;
use super::raw::{Raw, tcp};
use crate::support::{nested, request};

const SMALL: Limits = Limits::new().with_max_bytes(1000).with_max_depth(8);
const BRIEF: Duration = Duration::from_millis(50);

#[tokio::test]
async fn a_peer_in_the_middle_of_a_slow_message_is_alive() {
    let (_server, url) = serve(|it| it.ping_interval = 8 * BRIEF).await;
    let (mut raw, frame) = (Raw::connect(&url).await, request("echo", r#"{"text":"hi"}"#));
    // A whole text message, masked with zeros.
    let header = [0x81, 0x80 | frame.len() as u8, 0, 0, 0, 0];
    raw.0.get_ref().set_nodelay(true).unwrap();
    for byte in header.into_iter().chain(frame.bytes()) {
        raw.0.get_mut().write_u8(byte).await.unwrap();
        tokio::time::sleep(BRIEF / 2).await;
    }
    assert_eq!(raw.next().await.unwrap()["result"], "hi");
}

#[tokio::test]
async fn notifications_that_are_not_taken_are_counted_where_they_were_dropped() {
    let (_server, url) = serve(|_| {}).await;
    let builder = client().settings(settings(|it| it.max_notification_bytes = 2000));
    let (client, mut notifications) = builder.connect(&url).await.unwrap();
    client.call::<Count>(&CountParams::new(100.try_into().unwrap())).await.unwrap();
    for taken in 0.. {
        if let Err(interruption) = notifications.recv().await.unwrap() {
            assert!(taken > 0);
            assert_eq!(interruption, Interruption::Overflow(100 - taken));
            break;
        }
    }
    client.call::<Count>(&CountParams::new(1.try_into().unwrap())).await.unwrap();
    assert!(notifications.recv().await.unwrap().is_ok());
}

#[tokio::test]
async fn a_frame_that_is_too_deep_is_refused_and_one_that_is_too_large_closes() {
    let (_server, url) = serve(|it| it.incoming = SMALL).await;
    let mut raw = Raw::connect(&url).await;
    let deep = |levels| request("echo", &format!(r#"{{"text":"","any":{}}}"#, nested(levels)));
    assert_eq!(raw.ask(deep(6)).await["result"], "");
    assert!(raw.ask(deep(7)).await["error"]["message"].as_str().unwrap().contains("8 levels"));
    raw.send(" ".repeat(1001)).await;
    assert_eq!(raw.next().await.unwrap_err().0, 1009);
}

#[tokio::test]
async fn a_frame_that_is_too_large_is_not_sent_by_either_side() {
    let (_server, url) = serve(|it| it.outgoing = SMALL).await;
    let (client, _) =
        client().settings(settings(|it| it.outgoing = SMALL)).connect(&url).await.unwrap();
    let request = client.call::<Echo>(&EchoParams::new("a".repeat(1000))).await;
    assert!(matches!(request, Err(CallError::Encode(EncodeError::TooLarge { limit: 1000, .. }))));
    assert_eq!(code(client.call::<Grow>(&GrowParams::new(1000)).await), RpcError::INTERNAL_ERROR);
    assert_works(&client).await;
}

#[tokio::test]
async fn a_connection_past_the_limit_is_told_to_try_later() {
    let (server, url) = serve(|it| it.max_connections = 1).await;
    let (first, _) = connect(&url).await;
    assert_works(&first).await;
    assert_eq!(Raw::connect(&url).await.next().await, Err((1013, "too many connections".into())));
    first.close().await;
    while server.connections() > 0 {
        tokio::task::yield_now().await;
    }
    assert_works(&connect(&url).await.0).await;
}

#[tokio::test]
async fn a_connection_that_does_not_log_in_is_closed() {
    let (server, url) = serve(|it| it.login_timeout = 10 * BRIEF).await;
    let (logged_in, _) = connect(&url).await;
    assert_works(&logged_in).await;
    server.host().needs_login.store(true, Ordering::SeqCst);
    let mut without_handshake = tcp(&url).await;
    assert_eq!(Raw::connect(&url).await.next().await, Err((1008, "no login in time".into())));
    assert_eq!(soon(without_handshake.read(&mut [0])).await.unwrap(), 0);
    assert_works(&logged_in).await;
}

#[tokio::test]
async fn a_server_that_never_shakes_hands_is_given_up() {
    let (_listener, url) = listener().await;
    let attempt = client().settings(settings(|it| it.login_timeout = BRIEF)).connect(&url);
    assert!(matches!(soon(attempt).await, Err(ConnectError::Unreachable(_))));
}

#[tokio::test]
async fn pings_find_a_dead_peer_on_either_side() {
    let (server, url) = serve(|it| it.ping_interval = BRIEF).await;
    let _never_read = Raw::connect(&url).await;
    server.host().sees(1, "closed 1006").await;

    let (listener, url) = listener().await;
    let builder = client().settings(settings(|it| it.ping_interval = BRIEF));
    let (_never_read, connected) = tokio::join!(Raw::accept(&listener), builder.connect(&url));
    assert_eq!(soon(connected.unwrap().0.closed()).await.reason, "the peer does not answer pings");
}

#[tokio::test(start_paused = true)]
async fn a_quiet_peer_that_answers_pings_stays() {
    let (client, _) = client().connect_in_memory(&server()).await.unwrap();
    tokio::time::sleep(Duration::from_secs(3600)).await;
    assert_works(&client).await;
}

#[tokio::test]
async fn no_setting_is_too_large() {
    let unlimited = |it: &mut moltzap_protocol_net::Settings| {
        [it.call_timeout, it.login_timeout, it.ping_interval, it.grace] = [Duration::MAX; 4];
        [it.handler_timeout, it.stall_timeout] = [Duration::MAX; 2];
        [it.max_waiting_bytes, it.max_total_outgoing_bytes] = [usize::MAX; 2];
        [it.max_calls, it.max_handlers, it.max_connections] = [usize::MAX; 3];
        [it.max_outgoing_bytes, it.max_notification_bytes] = [usize::MAX; 2];
        [it.incoming, it.outgoing] = [Limits::new().with_max_bytes(usize::MAX); 2];
    };
    let (server, url) = serve(unlimited).await;
    let (client, _) = client().settings(settings(unlimited)).connect(&url).await.unwrap();
    assert_eq!(client.call::<Ask>(&AskParams::new(2)).await, Ok(4));
    soon(server.shutdown()).await;
}

#[tokio::test]
async fn a_head_of_64_kib_is_read_and_one_of_256_kib_is_not() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let (_server, url) = serve(|_| {}).await;
    let cookie = |bytes| format!("cookie: {}\r\n", "a".repeat(bytes));
    assert_eq!(super::raw::http(&url, "GET /", &cookie(65_000)).await.0, 400);

    let (mut tcp, mut response) = (super::raw::tcp(&url).await, String::new());
    let _may_be_reset =
        tcp.write_all(format!("GET / HTTP/1.0\r\n{}\r\n", cookie(256 << 10)).as_bytes()).await;
    let ended = soon(tcp.read_to_string(&mut response)).await;
    assert!(ended.is_err() || response.contains(" 431 "), "{response}");
}
