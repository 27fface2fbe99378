//! What tokio and hyper do at the edges: a task's budget, an unread body and a slow request.

use std::time::Duration;

use moltzap_protocol::dsl::*;
use moltzap_protocol::rpc::Limits;
use moltzap_protocol_net::{CallError, Client, Server};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::sleep;

use super::lab::{listener, settings, soon};
use super::raw::tcp;

declare! {
    rpc! { method = "spin", params = (), result = () }
    rpc! { method = "nap", params = [millis: u16], result = () }
}
protocol! {}

fn server() -> Server<Protocol> {
    Server::<Protocol>::default()
        .on::<Spin>(async |_, ()| {
            loop {
                tokio::task::coop::consume_budget().await;
            }
        })
        .on::<Nap>(async |_, it| {
            sleep(Duration::from_millis(it.millis.into())).await;
            Ok(())
        })
}

fn post_head(length: usize) -> String {
    format!(
        "POST / HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: {length}\r\n\r\n"
    )
}

#[tokio::test]
async fn a_handler_that_is_always_ready_holds_up_neither_other_calls_nor_its_deadline() {
    for handler_timeout in [Duration::MAX, Duration::from_millis(50)] {
        let (listener, url) = listener().await;
        let server = server().with_settings(settings(|it| it.handler_timeout = handler_timeout));
        tokio::spawn(server.listen(listener));
        let (client, _) = Client::<ClientCall>::connect(&url).await.unwrap();
        let other_call = async {
            sleep(Duration::from_millis(20)).await;
            client.call::<Nap>(&NapParams::new(0)).await
        };
        if handler_timeout == Duration::MAX {
            tokio::select! {
                outcome = client.call::<Spin>(&()) => panic!("{outcome:?}"),
                outcome = soon(other_call) => assert_eq!(outcome, Ok(())),
            }
        } else {
            let outcome = soon(client.call::<Spin>(&())).await;
            assert!(matches!(&outcome, Err(CallError::Failed(_))), "{outcome:?}");
        }
    }
}

#[tokio::test]
async fn a_client_that_sends_all_before_it_reads_sees_why_it_is_refused() {
    let (listener, url) = listener().await;
    let small = settings(|it| {
        (it.incoming, it.grace) = (Limits::new().with_max_bytes(1000), Duration::MAX);
    });
    tokio::spawn(server().with_settings(small).listen(listener));
    let (mut socket, body, mut status) = (tcp(&url).await, vec![b' '; 16 << 20], [0; 12]);
    socket.write_all(post_head(body.len()).as_bytes()).await.unwrap();
    soon(socket.write_all(&body)).await.unwrap();
    soon(socket.read_exact(&mut status)).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
}

#[tokio::test]
async fn a_slow_response_of_another_route_is_not_cut_off() {
    let (listener, url) = listener().await;
    let hasty =
        settings(|it| (it.login_timeout, it.grace) = (Duration::from_millis(500), Duration::ZERO));
    let slow = axum::routing::get(async || {
        sleep(Duration::from_millis(800)).await;
        "at last"
    });
    tokio::spawn(
        server().with_settings(hasty).listen_with(listener, axum::Router::new().route("/", slow)),
    );
    assert_eq!(super::raw::http(&url, "GET /", "").await, (200, "at last".into()));
}
