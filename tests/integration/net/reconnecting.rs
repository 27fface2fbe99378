//! A client that connects again.

use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::{StreamExt, future::join};
use moltzap_protocol::rpc::Limits;
use moltzap_protocol_net::{
    Backoff, CallError, Client, ConnectError, Interruption, LoginError, Notifications,
};

use super::lab::*;

async fn persistent(
    url: &str,
    attempts: u32,
) -> Result<(Client<User>, Notifications<Protocol>), ConnectError> {
    let mut backoff = Backoff::default();
    (backoff.first, backoff.attempts) = (Duration::from_millis(1), attempts);
    let login = async |client: Client<User>| {
        Ok(client.call::<Login>(&LoginParams::new()).await.map(drop)?)
    };
    client().on_connect(login).reconnect(backoff).connect(url).await
}

#[tokio::test]
async fn it_logs_in_again_repeats_only_idempotent_calls_and_tells_of_the_gap() {
    let (server, url) = serve(|_| {}).await;
    let lab = server.host();
    lab.needs_login.store(true, Ordering::SeqCst);
    let (client, mut notifications) = persistent(&url, u32::MAX).await.unwrap();
    let interrupt = async {
        tokio::join!(lab.sees(1, "read"), lab.sees(1, "write"));
        lab.peer(0).close("maintenance");
        lab.sees(2, "read").await;
        lab.gate.add_permits(1);
    };
    let (read, write) = (ReadParams::new(), WriteParams::new());
    let (read, write, ()) =
        tokio::join!(client.call::<Read>(&read), client.call::<Write>(&write), interrupt);

    assert!(read.is_ok());
    assert!(matches!(write, Err(CallError::Closed(it)) if it.reason == "maintenance"));
    assert_eq!([lab.times("login"), lab.times("write")], [2, 1]);
    assert_eq!(notifications.recv().await, Some(Err(Interruption::Reconnected)));
    assert_eq!(client.call::<Ask>(&AskParams::new(4)).await, Ok(8));
}

#[tokio::test]
async fn the_gap_stands_before_what_a_login_causes_even_in_a_full_queue() {
    let (server, url) = serve(|_| {}).await;
    let many = CountParams::new(100.try_into().unwrap());
    let builder = client().settings(settings(|it| it.max_notification_bytes = 2000)).on_connect(
        move |client| {
            let many = many.clone();
            async move { Ok(client.call::<Count>(&many).await.map(drop)?) }
        },
    );
    let (client, notifications) =
        builder.reconnect(Backoff::default()).connect(&url).await.unwrap();
    server.host().peer(0).close("");
    server.host().sees(2, "count").await;
    assert_works(&client).await;
    client.close().await;
    let gaps: Vec<_> = notifications.filter_map(async |it| it.err()).collect().await;
    assert!(
        matches!(
            gaps[..],
            [Interruption::Overflow(..100), Interruption::Reconnected, Interruption::Overflow(100)]
        ),
        "{gaps:?}"
    );
}

#[tokio::test]
async fn a_full_server_uses_up_the_attempts() {
    let (_server, url) = serve(|it| it.max_connections = 0).await;
    let mut backoff = Backoff::default();
    (backoff.first, backoff.attempts) = (Duration::from_millis(1), 3);
    let (client, _) = client().reconnect(backoff).connect(&url).await.unwrap();
    assert_eq!(soon(client.closed()).await.code, 1013);
}

#[tokio::test]
async fn a_call_that_may_have_been_too_large_is_not_repeated() {
    let (server, url) = serve(|it| it.incoming = Limits::new().with_max_bytes(1000)).await;
    let (client, _) = persistent(&url, u32::MAX).await.unwrap();
    let (read, large) = (ReadParams::new(), EchoParams::new("a".repeat(1000)));
    let (read, _) = soon(join(client.call::<Read>(&read), client.call::<Echo>(&large))).await;
    assert!(matches!(read, Err(CallError::Closed(it)) if it.code == 1009));
    assert_works(&client).await;
    assert_eq!(server.host().times("read"), 1);
}

#[tokio::test]
async fn a_refused_login_ends_it() {
    let (server, url) = serve(|_| {}).await;
    let (client, mut notifications) = persistent(&url, u32::MAX).await.unwrap();
    server.host().refuses_login.store(true, Ordering::SeqCst);
    server.host().peer(0).close("");
    assert!(soon(client.closed()).await.reason.starts_with("cannot log in again: Denied"));
    assert_eq!(notifications.recv().await, None);
    assert!(matches!(persistent(&url, 1).await, Err(ConnectError::Login(LoginError::Refused(_)))));
}

#[tokio::test]
async fn it_gives_up_after_its_attempts() {
    let (server, url) = serve(|it| it.max_connections = 1).await;
    let (client, _) = persistent(&url, 3).await.unwrap();
    server.shutdown().await;
    assert!(matches!(
        soon(client.call::<Read>(&ReadParams::new())).await,
        Err(CallError::Closed(_))
    ));
}

#[tokio::test]
async fn a_url_that_cannot_work_is_refused_at_once() {
    for url in [
        "",
        "127.0.0.1:1",
        "ftp://127.0.0.1:1/ws",
        "ws://",
        "ws://127.0.0.1:99999/ws",
        "ws://127.0.0.1:x/",
    ] {
        assert!(matches!(persistent(url, 1).await, Err(ConnectError::Url(_))), "{url}");
    }
}

#[tokio::test(start_paused = true)]
async fn calls_during_a_reconnection_keep_their_order_and_their_timeouts() {
    let server = server();
    let mut backoff = Backoff::default();
    backoff.first = Duration::from_secs(8);
    let (client, _) = client().reconnect(backoff).connect_in_memory(&server).await.unwrap();
    assert_works(&client).await;
    server.host().peer(0).close("");
    tokio::time::sleep(Duration::from_millis(10)).await;

    let texts = Vec::from_iter((0..40).map(|n| n.to_string()));
    let calls = Vec::from_iter(texts.iter().map(|text| {
        let (client, params) = (client.clone(), EchoParams::new(text.clone()));
        tokio::spawn(async move { client.call::<Echo>(&params).await })
    }));
    let (hasty, began) = (client.with_timeout(Duration::from_secs(1)), tokio::time::Instant::now());
    assert_eq!(hasty.call::<Echo>(&EchoParams::new("late".into())).await, Err(CallError::Timeout));
    assert_eq!(began.elapsed().as_secs(), 1);
    assert!(
        futures_util::future::join_all(calls).await.into_iter().all(|end| end.unwrap().is_ok())
    );
    assert_eq!(server.host().echoed.lock().unwrap()[1..], texts);
}

#[tokio::test(start_paused = true)]
async fn a_step_that_panics_hangs_or_closes_the_client_fails_with_its_cause() {
    for (fault, cause) in [
        (0, "step 1 of `on_connect` panicked: no token"),
        (1, "did not end within 30s"),
        (2, "has closed the client"),
    ] {
        for failing_attempt in [0, 1] {
            let (server, attempts) = (server(), std::sync::atomic::AtomicU8::new(0));
            let step = move |client: Client<User>| {
                let fails = attempts.fetch_add(1, Ordering::SeqCst) >= failing_attempt;
                async move {
                    match fault {
                        _ if !fails => {}
                        0 => panic!("no token"),
                        1 => std::future::pending().await,
                        _ => client.close().await,
                    }
                    Ok(())
                }
            };
            let mut backoff = Backoff::default();
            backoff.attempts = 1;
            let message =
                match client().on_connect(step).reconnect(backoff).connect_in_memory(&server).await
                {
                    Err(error) => error.to_string(),
                    Ok((client, mut notifications)) => {
                        server.host().sees(1, "open").await;
                        server.host().peer(0).close("");
                        assert_eq!(notifications.recv().await, None);
                        client.closed().await.reason
                    }
                };
            assert!(message.contains(cause), "{message}");
        }
    }
}
