//! Under load, work waits for room, and only a peer that makes no progress is closed.

use std::time::Duration;

use futures_util::future::{join, join_all};
use futures_util::{FutureExt, SinkExt};
use moltzap_protocol::rpc::RpcError;
use moltzap_protocol_net::{CallError, Interruption, OVERLOADED, SendError};
use tokio::time::{Instant, sleep};
use tokio_tungstenite::tungstenite::Message;

use super::calls::code;
use super::lab::*;
use super::raw::Raw;
use crate::support::request;

const SECOND: Duration = Duration::from_secs(1);

fn tick(n: u32, bytes: usize) -> TickParams {
    TickParams::new(n, "a".repeat(bytes))
}

#[tokio::test]
async fn replies_wait_for_room() {
    let (_server, url) = serve(|it| it.max_outgoing_bytes = 1 << 20).await;
    let (client, _) = connect(&url).await;
    let params = GrowParams::new(100_000);
    let ends = join_all((0..70).map(|_| client.call::<Grow>(&params))).await;
    assert!(ends.iter().all(|it| it.as_ref().is_ok_and(|text| text.len() == 100_000)));
}

#[tokio::test(start_paused = true)]
async fn calls_past_either_sides_limit_wait_their_turn() {
    let (client, _) = client().connect_in_memory(&server()).await.unwrap();
    let (params, began) = (NapParams::new(1, false), Instant::now());
    assert!(
        join_all((0..1100).map(|_| client.call::<Nap>(&params))).await.iter().all(Result::is_ok)
    );
    assert_eq!(began.elapsed().as_secs(), 1100_u64.div_ceil(256));
}

#[tokio::test(start_paused = true)]
async fn a_call_whose_turn_does_not_come_is_refused_and_never_runs() {
    let server = server().with_settings(settings(|it| it.max_handlers = 1));
    let (client, _) = client().connect_in_memory(&server).await.unwrap();
    let (client, nap) = (client.with_timeout(100 * SECOND), NapParams::new(60, false));
    let (first, second) =
        join(client.call::<Nap>(&nap), client.call::<Echo>(&EchoParams::new("late".into()))).await;
    assert!(
        first.is_ok()
            && code(second) == OVERLOADED
            && server.host().echoed.lock().unwrap().is_empty()
    );
}

#[tokio::test(start_paused = true)]
async fn a_flood_of_calls_is_not_read_faster_than_it_is_handled() {
    let server = server()
        .with_settings(settings(|it| (it.max_handlers, it.max_waiting_bytes) = (1, 10_000)));
    let mut raw = Raw::in_memory(&server).await;
    raw.send(request("nap", r#"{"seconds":20,"lifts":false}"#)).await;
    let (call, mut sent) = (request("echo", &format!(r#"{{"text":"{}"}}"#, "a".repeat(1000))), 0);
    while tokio::time::timeout(SECOND, raw.send(&call)).await.is_ok() {
        sent += 1;
        assert!(sent < 200, "the pipe, the read buffer and the queue hold less than this");
    }
    for _ in 0..=sent {
        assert!(raw.next().await.unwrap().get("result").is_some());
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_reader_holds_its_sender_back_and_is_never_closed() {
    let server = server().with_settings(settings(|it| it.max_outgoing_bytes = 100_000));
    let mut slow = Raw::in_memory(&server).await;
    server.host().sees(1, "open").await;
    let peer = server.host().peer(0);
    let write = async {
        for n in 0..40 {
            peer.ready().await.unwrap();
            peer.notify::<Tick>(&tick(n, 50_000)).unwrap();
        }
        peer.close("done");
    };
    let read = async {
        for n in 0..40 {
            assert_eq!(slow.next().await.unwrap()["params"]["n"], n);
            sleep(if n < 36 { 10 * SECOND } else { SECOND }).await;
        }
        assert_eq!(slow.next().await, Err((1000, "done".into())));
    };
    join(write, read).await;
}

#[tokio::test(start_paused = true)]
async fn a_peer_that_reads_nothing_is_closed_however_much_it_pings() {
    let server = server().with_settings(settings(|it| it.max_outgoing_bytes = 1 << 20));
    let mut stuck = Raw::in_memory(&server).await;
    server.host().sees(1, "open").await;
    let (peer, began) = (server.host().peer(0), Instant::now());
    let refusal = (0..).find_map(|n| peer.notify::<Tick>(&tick(n, 1 << 16)).err());
    assert_eq!(refusal, Some(SendError::Full));
    while peer.closed().now_or_never().is_none() {
        stuck.0.send(Message::Ping(vec![0; 125].into())).await.unwrap();
        sleep(SECOND / 10).await;
    }
    assert_eq!((peer.closed().await.code, began.elapsed().as_secs()), (1008, 30));

    // What it does get has no gap, and ends in the reason.
    for n in 0.. {
        match stuck.next().await {
            Ok(tick) => assert_eq!(tick["params"]["n"], n),
            Err(close) => return assert_eq!(close, (1008, "the peer does not read".into())),
        }
    }
}

#[tokio::test(start_paused = true)]
async fn one_message_to_many_slow_readers_is_held_once_and_their_sum_is_bounded() {
    let server = server().with_settings(settings(|it| it.max_total_outgoing_bytes = 1 << 20));
    let _stuck = join_all((0..20).map(|_| Raw::in_memory(&server))).await;
    server.host().sees(20, "open").await;
    let peers = server.host().peers.lock().unwrap().clone();
    let reaches_all =
        |n: &u32| peers.iter().all(|peer| peer.notify::<Tick>(&tick(*n, 100_000)).is_ok());
    assert_eq!((0..100).take_while(reaches_all).count(), 10);

    let (healthy, _) = client().connect_in_memory(&server).await.unwrap();
    assert_eq!(healthy.call::<Grow>(&GrowParams::new(200_000)).await.unwrap().len(), 200_000);
}

#[tokio::test(start_paused = true)]
async fn a_closed_peer_that_is_kept_holds_none_of_its_queue() {
    let server = server().with_settings(settings(|it| it.max_total_outgoing_bytes = 1 << 20));
    for index in 0..3 {
        let stuck = Raw::in_memory(&server).await;
        server.host().sees(index + 1, "open").await;
        let peer = server.host().peer(index);
        let fits = |n: &u32| peer.notify::<Tick>(&tick(*n, 100_000)).is_ok();
        assert_eq!((0..100).take_while(fits).count(), 10);
        drop(stuck);
        server.host().sees(index + 1, "closed 1006").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_that_is_given_up_before_it_is_written_is_never_sent() {
    let server = server();
    let (client, _) = client().connect_in_memory(&server).await.unwrap();
    let params = EchoParams::new("dropped".into());
    assert_eq!(client.call::<Echo>(&params).now_or_never(), None);
    assert_works(&client).await;

    let mut raw = Raw::in_memory(&server).await;
    server.host().sees(2, "open").await;
    let peer = server.host().peer(1).with_timeout(SECOND);
    peer.notify::<Tick>(&tick(0, 1 << 20)).unwrap();
    let double = DoubleParams::new(1);
    let ends = join_all((0..66).map(|_| peer.call::<Double>(&double))).await;
    assert!(ends.iter().all(|end| *end == Err(CallError::Timeout)));
    peer.notify::<Tick>(&tick(1, 0)).unwrap();
    for n in 0..2 {
        assert_eq!(
            raw.next().await.unwrap()["params"],
            serde_json::json!(tick(n, (1 - n as usize) << 20))
        );
    }
    assert_eq!(*server.host().echoed.lock().unwrap(), ["hi"]);
}

#[tokio::test]
async fn a_peer_that_never_pauses_still_gets_its_replies() {
    let (server, url) = serve(|_| {}).await;
    let (mut sink, mut replies) = futures_util::StreamExt::split(Raw::connect(&url).await.0);
    let call = Message::text(request("echo", &format!(r#"{{"text":"{}"}}"#, "a".repeat(19_000))));
    let flood = async { while sink.send(call.clone()).await.is_ok() {} };
    tokio::select! {
        () = flood => panic!("the connection has closed"),
        reply = futures_util::StreamExt::next(&mut replies) => assert!(reply.unwrap().unwrap().is_text()),
    }
    assert!(server.host().echoed.lock().unwrap().len() < 100);
}

#[tokio::test(start_paused = true)]
async fn a_handler_has_a_deadline_unless_it_or_its_method_lifts_that() {
    let (client, _) = client().connect_in_memory(&server()).await.unwrap();
    let (patient, began, hang) =
        (client.with_timeout(Duration::MAX), Instant::now(), NapParams::new(1000, false));
    for end in join_all((0..256).map(|_| patient.call::<Nap>(&hang))).await {
        assert_eq!(code(end), RpcError::INTERNAL_ERROR);
    }
    assert_eq!(began.elapsed().as_secs(), 300);
    assert_works(&client).await;
    assert!(patient.call::<Nap>(&NapParams::new(1000, true)).await.is_ok());
    assert!(patient.call::<Hibernate>(&HibernateParams::new(1000)).await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn a_handler_that_waits_for_a_callback_keeps_that_callbacks_timeout() {
    let server = server().with_settings(settings(|it| it.handler_timeout = SECOND));
    let (client, _) = client().connect_in_memory(&server).await.unwrap();
    let never_answered = client.with_timeout(Duration::MAX).call::<Ask>(&AskParams::new(0)).await;
    assert_eq!(never_answered.unwrap_err().to_string(), "the call timed out (-32603)");
}

#[tokio::test(start_paused = true)]
async fn unread_notifications_are_counted_by_their_memory_and_not_their_text() {
    let server = server();
    let builder = client().settings(settings(|it| it.max_notification_bytes = 1 << 20));
    let (client, mut notifications) = builder.connect_in_memory(&server).await.unwrap();
    assert_works(&client).await;
    let zeros = BagParams::new(serde_json::json!(vec![0; 4000]).try_into().unwrap());
    (0..100).for_each(|_| server.host().peer(0).notify::<Bag>(&zeros).unwrap());
    assert_works(&client).await;
    let mut kept = 0;
    while notifications.recv().await != Some(Err(Interruption::Overflow(100 - kept))) {
        kept += 1;
    }
    assert!((5..12).contains(&kept), "{kept} of 8 kB each");
}
