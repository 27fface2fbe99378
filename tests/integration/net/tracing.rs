//! What is traced.

use std::io::{Read as _, Seek};
use std::sync::Arc;

use tracing_subscriber::{filter::LevelFilter, fmt::format::FmtSpan};

use super::lab::*;
use super::raw::Raw;
use crate::support::request;

#[tokio::test]
async fn spans_name_the_method_and_hold_no_message() {
    let mut log = Arc::new(tempfile::tempfile().unwrap());
    let subscriber = tracing_subscriber::fmt().with_max_level(LevelFilter::TRACE);
    // Global, since a subscriber of one thread can miss a span that another thread meets first.
    subscriber.with_span_events(FmtSpan::NEW).with_writer(Arc::clone(&log)).init();

    let (_server, url) = serve(|_| {}).await;
    let mut raw = Raw::connect(&url).await;
    for frame in [
        request("echo", r#"{"text":"hunter2"}"#),
        request("hunter2", "{}"),
        request("echo", r#"{"hunter2":1}"#),
    ] {
        raw.ask(frame).await;
    }
    let mut text = String::new();
    log.rewind().and_then(|()| log.read_to_string(&mut text)).unwrap();
    assert!(text.contains(r#"connection{id=1}:call{method="echo"}"#) && !text.contains("hunter2"));
}
