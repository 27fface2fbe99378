//! What is traced.

use std::cell::RefCell;
use std::io::{Read as _, Seek};
use std::sync::Arc;

use tracing_subscriber::{filter::LevelFilter, fmt::format::FmtSpan};

use super::lab::*;
use super::raw::Raw;
use crate::support::request;

#[tokio::test]
async fn spans_name_the_method_and_a_private_cause_and_hold_no_message() {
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
    let reply = raw.ask(request("grow", &format!(r#"{{"bytes":{}}}"#, u32::MAX))).await;
    assert_eq!(reply["error"], serde_json::json!({ "code": -32603, "message": "Internal error" }));
    let mut text = String::new();
    log.rewind().and_then(|()| log.read_to_string(&mut text)).unwrap();
    assert!(text.contains(r#"connection{id=1}:call{method="echo"}"#) && !text.contains("hunter2"));
    assert!(text.contains("lab.rs") && text.contains("cannot grow") && text.contains("sda9"));
}

thread_local!(static LOGGED: RefCell<Option<String>> = const { RefCell::new(None) });

/// Keeps what the `log` crate gets on a thread that has asked for it.
struct ThreadLog;

impl log::Log for ThreadLog {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        LOGGED.with_borrow(Option::is_some)
    }

    fn log(&self, record: &log::Record<'_>) {
        LOGGED.with_borrow_mut(|text| text.as_mut().map(|it| *it += &record.args().to_string()));
    }

    fn flush(&self) {}
}

#[tokio::test]
async fn no_level_of_our_dependencies_logging_shows_params() {
    log::set_logger(&ThreadLog).unwrap();
    log::set_max_level(log::LevelFilter::Trace);
    LOGGED.set(Some(String::new()));
    let (_server, url) = serve(|_| {}).await;
    let (client, _) = client().connect(&url).await.unwrap();
    client.call::<Echo>(&EchoParams::new("hunter2".into())).await.unwrap();
    client.close().await;

    let text = LOGGED.take().unwrap();
    assert!(text.contains("Opcode"), "the frames' headers are logged: {text}");
    for spelling in ["hunter2", "68756e74657232", "104, 117, 110"] {
        assert!(!text.contains(spelling), "{text}");
    }
}
