//! How connections and servers end.

use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{FutureExt, StreamExt};
use moltzap_protocol_net::{CallError, Client, OVERLOADED};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::{Instant, sleep};

use super::calls::code;
use super::lab::*;
use super::raw::{Raw, tcp};

#[tokio::test]
async fn close_waits_until_the_server_has_every_notification() {
    let (server, url) = serve(|_| {}).await;
    let (client, _) = connect(&url).await;
    (0..100).for_each(|_| client.notify::<Hint>(&HintParams::new("a".into())).unwrap());
    client.close().await;
    assert_eq!(server.host().times(r#"{"text":"a"}"#), 100);
}

#[tokio::test(start_paused = true)]
async fn flush_waits_until_all_has_been_written() {
    let server = server();
    let mut raw = Raw::in_memory(&server).await;
    server.host().sees(1, "open").await;
    let peer = server.host().peer(0);
    peer.notify::<Tick>(&TickParams::new(0, "a".repeat(1 << 20))).unwrap();
    assert!(tokio::time::timeout(Duration::from_secs(5), peer.flush()).await.is_err());
    assert!(matches!(tokio::join!(peer.flush(), raw.next()), (Ok(()), Ok(_))));
}

#[tokio::test(start_paused = true)]
async fn a_close_behind_much_data_reaches_a_steady_reader_after_all_of_it() {
    let server = server();
    let mut raw = Raw::in_memory(&server).await;
    server.host().sees(1, "open").await;
    let peer = server.host().peer(0);
    (0..40).for_each(|n| peer.notify::<Tick>(&TickParams::new(n, "a".repeat(100_000))).unwrap());
    peer.close("bye");
    for n in 0..40 {
        sleep(Duration::from_secs(2)).await;
        assert_eq!(raw.next().await.unwrap()["params"]["n"], n);
    }
    assert_eq!(raw.next().await, Err((1000, "bye".into())));
}

#[tokio::test(start_paused = true)]
async fn a_silent_peer_is_pinged_after_15_seconds_and_dropped_after_30() {
    let server = server();
    let mut raw = Raw::in_memory(&server).await;
    sleep(Duration::from_secs(7)).await;
    raw.ask(crate::support::request("login", "{}")).await;
    let (began, mut ping) = (Instant::now(), [0; 2]);
    raw.0.get_mut().read_exact(&mut ping).await.unwrap();
    assert_eq!((ping, began.elapsed().as_secs()), ([0x89, 0], 15));
    assert_eq!((server.host().peer(0).closed().await.code, began.elapsed().as_secs()), (1006, 30));
}

#[tokio::test(start_paused = true)]
async fn a_close_is_reported_with_the_code_that_it_had() {
    for (payload, code, reason) in [
        (&b""[..], 1005, ""),
        (b"\x03\xF6gateway", 1014, "gateway"),
        (b"\x03\xED", 1002, "1005 is no close code"),
    ] {
        let server = server();
        let mut raw = Raw::in_memory(&server).await;
        let frame = [&[0x88, 0x80 | payload.len() as u8, 0, 0, 0, 0], payload].concat();
        raw.0.get_mut().write_all(&frame).await.unwrap();
        server.host().sees(1, "open").await;
        let closed = server.host().peer(0).closed().await;
        assert!(closed.code == code && closed.reason.ends_with(reason), "{closed}");
        assert!(raw.0.next().await.unwrap().unwrap().is_close());
    }
}

#[tokio::test(start_paused = true)]
async fn a_peer_whose_opening_panics_is_closed() {
    let server = server();
    server.host().fails_to_open.store(true, Ordering::SeqCst);
    assert_eq!(Raw::in_memory(&server).await.next().await.unwrap_err().0, 1011);
    let callback = server.host().peer(0).call::<Double>(&DoubleParams::new(1)).await;
    assert!(matches!(callback, Err(CallError::Closed(it)) if it.code == 1011));
}

#[tokio::test]
async fn sockets_that_say_nothing_keep_nobody_out_and_end_with_the_server() {
    let (server, url) = serve(|_| {}).await;
    let mut silent = Vec::new();
    // Both ends of each are in this process, which may not be allowed so many files.
    while let Ok(socket) = tokio::net::TcpStream::connect(url.split('/').nth(2).unwrap()).await
        && silent.len() < 1100
    {
        silent.push(socket);
        tokio::task::yield_now().await;
    }
    silent.truncate(silent.len() - 4);
    assert_works(&soon(connect(&url)).await.0).await;
    let mut last = tcp(&url).await;
    server.shutdown().await;
    assert!(matches!(soon(last.read(&mut [0])).await, Ok(0) | Err(_)));
}

#[tokio::test]
async fn a_shutdown_closes_no_peer_before_the_running_calls_have_ended() {
    let (server, url) = serve(|it| it.grace = Duration::from_secs(60)).await;
    let (client, _) = connect(&url).await;
    let (idle, _) = connect(&url).await;
    assert_works(&idle).await;
    let meanwhile = async {
        server.host().sees(1, "write").await;
        while client.call::<Echo>(&EchoParams::new("".into())).await.is_ok() {}
        assert_eq!(code(idle.call::<Echo>(&EchoParams::new("".into())).await), OVERLOADED);
        assert_eq!(server.host().peer(1).call::<Double>(&DoubleParams::new(2)).await, Ok(4));
        server.host().gate.add_permits(1);
    };
    let shutdown = server.host().sees(1, "write").then(|()| server.shutdown());
    let params = WriteParams::new();
    assert!(
        soon(async { tokio::join!(client.call::<Write>(&params), shutdown, meanwhile) })
            .await
            .0
            .is_ok()
    );
    assert_eq!(
        (client.closed().await.code, idle.closed().await.code, server.connections()),
        (1001, 1001, 0)
    );
    assert!(Client::<User>::connect(&url).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn handlers_that_hang_hold_a_shutdown_up_for_one_grace() {
    let server = server();
    let (client, _) = client().connect_in_memory(&server).await.unwrap();
    let (hang, began) = (NapParams::new(1000, true), Instant::now());
    let calls = join_all((0..256).map(|_| client.call::<Nap>(&hang)));
    let (ends, ()) =
        tokio::join!(calls, sleep(Duration::from_secs(1)).then(|()| server.shutdown()));
    assert!(ends.iter().all(|end| matches!(end, Err(CallError::Closed(it)) if it.code == 1001)));
    assert_eq!((began.elapsed().as_secs(), server.connections()), (1 + 5, 0));
}
