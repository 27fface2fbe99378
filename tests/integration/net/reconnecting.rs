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
        "http://127.0.0.1:1/ws",
        "ws://",
        "ws://127.0.0.1:99999/ws",
        "ws://127.0.0.1:x/",
    ] {
        assert!(matches!(persistent(url, 1).await, Err(ConnectError::Url(_))), "{url}");
    }
}
