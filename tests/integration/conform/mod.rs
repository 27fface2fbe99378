//! `conform`, against the reference server and against servers that differ from it.

mod broken;
mod proxy;

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use moltzap_protocol::model::Correction;
use moltzap_protocol_testkit::conform::{Departure, Options, Outcome, Report, checks, run};
use moltzap_protocol_testkit::server::ReferenceServer;
use serde_json::Value;
use tokio_tungstenite::tungstenite::Message;

use self::broken::{BROKEN, FORGETS_A_NAME, rows};
use self::proxy::Change;

fn only(names: &[&str]) -> Options {
    let mut options = Options::default();
    options.only = names.iter().map(|name| name.to_string()).collect();
    options
}

async fn judge(changes: &[Change], options: &Options) -> Report {
    run(&proxy::start(changes).await, options, |_| {}).await.unwrap()
}

fn departure<'r>(report: &'r Report, name: &str) -> Option<&'r Departure> {
    match &report.results.iter().find(|result| result.check.name == name)?.outcome {
        Outcome::Failed(departure) => Some(departure),
        _ => None,
    }
}

/// The broken servers that their checks let pass.
async fn uncaught(options: fn(&str) -> Options, at_once: usize) -> Vec<&'static str> {
    let try_one = |&(check, flaw, change): &(&str, &'static str, Change)| {
        let (check, options) = (check.to_owned(), options(check));
        async move { departure(&judge(&[change], &options).await, &check).is_none().then_some(flaw) }
    };
    stream::iter(BROKEN)
        .map(try_one)
        .buffer_unordered(at_once)
        .filter_map(std::future::ready)
        .collect()
        .await
}

#[tokio::test]
#[ignore = "takes long, so only CI runs it"]
async fn each_check_catches_a_broken_server() {
    let tried = BTreeSet::from_iter(BROKEN.iter().map(|(check, ..)| *check));
    assert_eq!(tried, checks().iter().map(|check| check.name).collect());
    assert_eq!(uncaught(|check| only(&[check]), 16).await, [""; 0]);
}

#[tokio::test]
#[ignore = "takes minutes; the checks are independent, so the test above implies it"]
async fn a_whole_default_run_catches_each_broken_server() {
    assert_eq!(uncaught(|_| Options::default(), 6).await, [""; 0]);
}

/// This also shows that the proxy alone fails no check.
#[tokio::test]
#[ignore = "takes long, so only CI runs it"]
async fn a_server_that_differs_only_in_what_is_left_open_conforms() {
    let changes = [
        Change::Edit(|frame, _| {
            if let Some(Value::String(cursor)) = frame.pointer_mut("/result/nextCursor") {
                *cursor = cursor.chars().rev().collect();
            }
            frame.pointer_mut("/error/message").into_iter().for_each(|it| *it = "No".into());
            rows(frame, "/result/statuses", |rows| rows.reverse());
        }),
        Change::Read(|frame, _| {
            if let Some(Value::String(cursor)) = frame.pointer_mut("/params/cursor") {
                *cursor = cursor.chars().rev().collect();
            }
        }),
        Change::Reply("agents/lookup", |it, _, _| {
            rows(it, "/result/agents", |rows| rows.reverse());
        }),
    ];
    let report = judge(&changes, &Options::default()).await;
    assert!(report.conforms(), "{report}");
}

#[tokio::test]
#[ignore = "takes long, so only CI runs it"]
async fn the_reference_server_conforms_on_twenty_seeds() {
    let server = ReferenceServer::start().await.unwrap();
    for seed in 1..=20 {
        let mut options = only(&["frames-near-misses", "frames-valid-calls", "model-equivalence"]);
        (options.seed, options.size) = (seed, 1);
        let report = run(server.url(), &options, |_| {}).await.unwrap();
        assert!(report.conforms(), "{report}");
    }
}

#[tokio::test]
async fn a_failing_sequence_is_shrunk_to_a_short_story() {
    let report = judge(&[FORGETS_A_NAME], &only(&["model-equivalence"])).await;
    let story = departure(&report, "model-equivalence").unwrap();
    assert!(story.steps.len() <= 12, "{story}");
    assert!(story.steps.last().unwrap().contains("task/conversation/create"), "{story}");
    assert!(story.expected.contains("\"name\"") && !story.got.contains("\"name\""), "{story}");
}

#[tokio::test]
async fn a_failure_is_reported_for_people_and_for_ci() {
    let mut options = only(&["task-close", "login", "claim"]);
    options.skip = vec!["claim".into()];
    let mut report = judge(&[Change::Recode(-32020, -32022)], &options).await;
    report.results.iter_mut().for_each(|result| result.time = Duration::ZERO);
    let manual = include_str!("../../../docs/moltzap/conform.md");
    assert!(manual.contains(&report.to_string()), "the manual should show:\n{report}");
    insta::assert_snapshot!("json", report.to_json());
    insta::assert_snapshot!("junit", report.to_junit());
}

#[tokio::test]
async fn a_skipped_correction_is_not_held_against_a_server() {
    let no_messages = Change::Edit(|it, _| {
        it.pointer_mut("/error/message").into_iter().for_each(|it| *it = "".into());
    });
    let upstream_like = [no_messages, Change::Status(409, 500)];
    let mut options = only(&["frames-error-messages", "name-taken", "model-equivalence"]);
    options.size = 2;
    options.skip = Correction::ALL.iter().map(ToString::to_string).collect();
    let report = judge(&upstream_like, &options).await;
    assert_eq!(report.to_string(), "1 passed, 0 failed, 2 skipped (seed 0)\n");

    options.only.pop();
    assert!(!judge(&[], &options).await.conforms(), "nothing was checked");
}

#[tokio::test]
async fn a_server_that_hangs_closes_or_babbles_gives_a_finding() {
    type Output = fn() -> Vec<Message>;
    fn large_reply() -> String {
        format!(r#"{{"jsonrpc":"2.0","id":"x","result":"{}"}}"#, "x".repeat(1 << 20))
    }
    let hostile: [(Output, &str); 6] = [
        (Vec::new, "none in"),
        (|| vec![Message::Close(None)], "a close"),
        (|| vec!["\u{1b}[2J<html>".into()], "\u{fffd}[2J<html>"),
        (|| vec!["[".repeat(100_000).into()], "recursion limit"),
        (|| vec![r#"{"jsonrpc":"2.0","id":"x","result":{}}"#.into(); 3000], "2000 other frames"),
        (|| vec![large_reply().into(); 9], "over 8 MiB"),
    ];
    let mut options = only(&["delivery"]);
    options.timeout = Duration::from_secs(2);
    let options = &options;
    let try_one = |(messages, sign)| async move {
        let report = judge(&[Change::Babble(messages)], options).await;
        assert!(departure(&report, "delivery").unwrap().got.contains::<&str>(sign), "{report}");
    };
    futures_util::future::join_all(hostile.map(try_one)).await;
}

#[tokio::test]
async fn a_server_that_answers_each_frame_just_in_time_meets_the_deadline_of_the_check() {
    let mut options = only(&["paging"]);
    // A busy machine can make one frame late, which is another finding.
    for millis in [60, 240, 960] {
        options.timeout = Duration::from_millis(millis);
        let report = judge(&[Change::Delay(options.timeout / 3)], &options).await;
        if departure(&report, "paging").is_some_and(|it| it.got.contains("too slow for that")) {
            return;
        }
    }
    panic!("no run met its deadline");
}

#[tokio::test]
async fn a_port_that_says_nothing_cannot_be_tested() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut options = Options::default();
    options.timeout = Duration::from_millis(100);
    let url = format!("ws://{}/ws", listener.local_addr().unwrap());
    let refusal = run(&url, &options, |_| {}).await.unwrap_err();
    assert!(refusal.to_string().starts_with("cannot register an agent"), "{refusal}");
}

#[tokio::test]
async fn a_wrong_path_cannot_be_tested() {
    let server = ReferenceServer::start().await.unwrap();
    let refusal = run(server.url().trim_end_matches("ws"), &Options::default(), |_| {}).await;
    assert!(refusal.unwrap_err().to_string().starts_with("cannot open a WebSocket"));
}

#[tokio::test]
async fn a_secret_that_the_server_ignores_is_found_and_not_shown() {
    let mut options = only(&["routes"]);
    options.registration_secret = Some("sesame".parse().unwrap());
    let report = judge(&[], &options).await;
    let found = departure(&report, "routes").unwrap();
    assert!(found.expected == "403" && found.got.contains(r#""apiKey":"masked""#), "{report}");
}
