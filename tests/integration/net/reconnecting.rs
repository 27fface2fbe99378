//! A client that connects again.

use std::sync::atomic::Ordering;
use std::time::Duration;

use moltzap_protocol_net::{Backoff, CallError, Client, ConnectError, Interruption, Notifications};

use super::lab::*;

async fn persistent(
    url: &str,
    attempts: u32,
) -> Result<(Client<User>, Notifications<Protocol>), ConnectError> {
    let mut backoff = Backoff::default();
    (backoff.first, backoff.attempts) = (Duration::from_millis(1), attempts);
    let login = async |client: Client<User>| client.call::<Login>(&LoginParams::new()).await;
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
async fn a_refused_login_ends_it() {
    let (server, url) = serve(|_| {}).await;
    let (client, mut notifications) = persistent(&url, u32::MAX).await.unwrap();
    server.host().refuses_login.store(true, Ordering::SeqCst);
    server.host().peer(0).close("");
    assert!(soon(client.closed()).await.reason.starts_with("cannot log in again: Denied"));
    assert_eq!(notifications.recv().await, None);
    assert!(matches!(persistent(&url, 1).await, Err(ConnectError::Login(CallError::Failed(_)))));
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
