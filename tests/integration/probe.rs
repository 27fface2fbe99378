//! `probe` against a small store of notes, in which each test plants one fault.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use moltzap_protocol::schema::Bundle;
use moltzap_protocol_net::transport::Dialer;
use moltzap_protocol_tools::mock::Mock;
use moltzap_protocol_tools::probe::{Kind, Probe, ProbeError, Report};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

mod api {
    use moltzap_protocol::dsl::*;

    declare! {
        entity! { name = Note, fields = { id: Uuid, text: Text<1, 40> } }
        error! { name = NoNoteError, code = 404, message = "No such note", data = { id: Uuid } }
        rpc! { method = "notes/add", params = { text: Text<1, 40>, rank: Option<Int<0, 900>> }, result = Note }
        rpc! { method = "notes/get", params = [note_id: Uuid], result = Note, errors = [NoNoteError] }
        notification! { method = "notes/touch", caller = client, params = { times: u8 } }
        notification! { method = "notes/added", params = Note }
    }
    protocol! {}
}

/// Given the request and the frames of a sound server, it changes those. `None` ends the connection.
type Plant = fn(&Value, &mut Vec<Value>) -> Option<()>;

fn answer(notes: &mut Vec<Value>, line: &str) -> Vec<Value> {
    use moltzap_protocol::rpc::Frame;

    let request: Value = line.parse().unwrap_or_default();
    if let Some(batch) = request.as_array().filter(|it| !it.is_empty()) {
        return vec![batch.iter().flat_map(|it| answer(notes, &it.to_string())).collect()];
    }
    let reply =
        |key: &str, value: Value| json!({ "jsonrpc": "2.0", "id": request["id"], key: value });
    match api::decode_client_inbound(line) {
        Ok(Frame::Request(_)) if request["method"] == "notes/add" => {
            let id = format!("7e57ed00-0000-4000-8000-{:012}", notes.len());
            let note = json!({ "id": id, "text": request["params"]["text"] });
            notes.push(note.clone());
            vec![
                reply("result", note.clone()),
                json!({ "jsonrpc": "2.0", "method": "notes/added", "params": note }),
            ]
        }
        Ok(Frame::Request(_)) => {
            vec![match notes.iter().find(|it| it["id"] == request["params"][0]) {
                Some(note) => reply("result", note.clone()),
                None => reply(
                    "error",
                    json!({ "code": 404, "message": "No", "data": { "id": request["params"][0] } }),
                ),
            }]
        }
        Err(malformed) if malformed.needs_reply() => {
            vec![reply(
                "error",
                serde_json::to_value(malformed.reply().outcome.unwrap_err()).unwrap(),
            )]
        }
        _ => Vec::new(),
    }
}

async fn serve(plant: Plant) -> Dialer {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let dialer = Dialer::new(&format!("tcp://{}", listener.local_addr().unwrap())).unwrap();
    let notes = Arc::new(Mutex::new(Vec::new()));
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let (notes, mut socket) = (notes.clone(), BufReader::new(socket).lines());
            tokio::spawn(async move {
                while let Some(line) = socket.next_line().await.ok()? {
                    let mut frames = answer(&mut notes.lock().unwrap(), &line);
                    plant(&line.parse().unwrap_or_default(), &mut frames)?;
                    let text = String::from_iter(frames.iter().map(|frame| format!("{frame}\n")));
                    socket.get_mut().write_all(text.as_bytes()).await.ok()?;
                }
                Some(())
            });
        }
    });
    dialer
}

fn probe() -> Probe {
    let bundle = Bundle::of::<api::Protocol>().unwrap();
    let mut probe = Probe::new(&bundle, ["notes/add", "notes/get", "notes/touch"]);
    probe.timeout = Duration::from_secs(2);
    probe
}

async fn run(probe: &Probe, dialer: &Dialer) -> Report {
    probe.run(dialer, |_, _| {}).await.unwrap()
}

/// Gives a call that would have succeeded this error instead.
fn fail(frames: &mut Vec<Value>, code: i32) {
    if frames.first().is_some_and(|it| it.get("result").is_some()) {
        *frames = vec![
            json!({ "jsonrpc": "2.0", "id": frames[0]["id"], "error": { "code": code, "message": "No" } }),
        ];
    }
}

fn has_succeeded(frames: &[Value]) -> bool {
    frames.first().is_some_and(|it| it.get("result").is_some())
}

fn code(frames: &[Value]) -> Option<i64> {
    frames.first()?["error"]["code"].as_i64()
}

macro_rules! planted {
    ($($name:ident: $kind:ident, $shown:literal, |$request:pat_param, $frames:ident| if $when:expr => $then:expr;)*) => {$(
        #[tokio::test]
        async fn $name() {
            assert_finds(Kind::$kind, $shown, |$request, $frames| {
                if $when {
                    $then;
                }
                Some(())
            })
            .await;
        }
    )*};
}

/// The run finds that kind of fault and no other, in a frame that has `shown` and that repeats it.
async fn assert_finds(kind: Kind, shown: &str, plant: Plant) {
    let dialer = serve(plant).await;
    let report = run(&probe(), &dialer).await;
    assert!(report.findings().all(|it| it.kind == kind), "{report:#?}");
    let finding = report.findings().find(|it| it.frame.contains(shown) && it.stands_alone);
    let finding = finding.unwrap_or_else(|| panic!("{report:#?}"));
    let again = probe().replay(&dialer, &finding.frame).await.unwrap();
    assert_eq!(Vec::from_iter(again.findings().map(|it| it.kind)), [kind]);
}

planted! {
    a_bad_result_behind_an_id: InvalidResult, "7e57ed00",
        |request, frames| if request["method"] == "notes/get" && has_succeeded(frames) => frames[0]["result"]["text"] = 7.into();
    a_bad_notification_after_the_reply: InvalidNotification, r#"{"text":"a"}"#,
        |_, frames| if frames.len() == 2 => frames[1]["params"]["id"] = "x".into();
    bad_data_in_an_error: InvalidErrorData, "notes/get",
        |_, frames| if code(frames) == Some(404) => frames[0]["error"]["data"] = json!({});
    an_internal_error_past_a_threshold: InternalError, r#"{"rank":731,"text":"a"}"#,
        |request, frames| if request["params"]["rank"].as_i64() > Some(730) => fail(frames, -32603);
    a_crash_on_a_rare_character: Crash, r#"{"text":"😀"}"#,
        |request, frames| if has_succeeded(frames) && request.to_string().contains('😀') => None?;
    a_hang_at_a_bound: Hang, r#""rank":900"#,
        |request, frames| if request["params"]["rank"] == 900 && has_succeeded(frames) => frames.clear();
    a_bound_that_is_one_too_tight: ValidRefused, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
        |request, frames| if request["params"]["text"].as_str().is_some_and(|it| it.chars().count() == 40) => fail(frames, -32602);
    a_bound_that_is_not_checked: InvalidAccepted, r#""rank":901"#,
        |request, frames| if request["params"]["rank"] == 901 && request["params"]["text"].is_string()
            => *frames = vec![json!({ "jsonrpc": "2.0", "id": request["id"], "result": {} })];
    a_method_that_is_missing: MethodNotFound, "notes/get",
        |request, frames| if request["method"] == "notes/get" && !frames.is_empty()
            => frames[0] = json!({ "jsonrpc": "2.0", "id": request["id"], "error": { "code": -32601, "message": "No" } });
    a_number_that_comes_back_as_a_string: WrongId, "notes/",
        |request, frames| if request["id"].is_number() => frames[0]["id"] = request["id"].to_string().into();
    a_reply_that_comes_twice: WrongId, "notes/add",
        |_, frames| if frames.len() == 2 => frames[1] = frames[0].clone();
    a_reply_to_a_notification: ReplyToNotification, "notes/touch",
        |request, frames| if request["method"] == "notes/touch" => frames.push(json!({ "jsonrpc": "2.0", "id": null, "result": null }));
    a_result_beside_an_error: InvalidFrame, "notes/get",
        |_, frames| if code(frames) == Some(404) => frames[0]["result"] = Value::Null;
    a_log_line_among_the_frames: InvalidFrame, "notes/add",
        |_, frames| if frames.len() == 2 => frames.insert(0, "adding a note".into());
    silence_after_broken_json: BadRequestMishandled, "method",
        |_, frames| if code(frames) == Some(-32700) => frames.clear();
    another_code_for_an_unknown_method: BadRequestMishandled, "noSuchMethod",
        |_, frames| if code(frames) == Some(-32601) => frames[0]["error"]["code"] = (-32603).into();
    an_apostrophe_that_makes_a_request_invalid: ValidRefused, r#"{"text":"'"}"#,
        |request, frames| if request.to_string().contains('\'') => fail(frames, -32600);
    zero_taken_for_no_id: Hang, r#""id":0"#,
        |request, frames| if request["id"] == 0 => frames.clear();
    an_empty_batch_that_is_echoed: BadRequestMishandled, "[]",
        |request, frames| if *request == json!([]) => frames[0] = json!([]);
    half_of_a_batch: BatchMishandled, "[",
        |request, frames| if request.get(0).is_some() => frames[0].as_array_mut()?.pop();
}

#[tokio::test]
async fn a_sound_server_has_no_finding_with_any_seed() {
    for seed in 0..3 {
        let mut probe = probe();
        probe.seed = seed;
        let report = run(&probe, &serve(|_, _| Some(())).await).await;
        assert_eq!(report.findings().count(), 0, "{report:#?}");
        assert!(report.methods[..2].iter().all(|it| it.results > 10), "{report:#?}");
    }
}

#[tokio::test]
async fn a_kind_can_be_switched_off() {
    let mut probe = probe();
    probe.ignored.push(Kind::InternalError);
    let dialer = serve(|_, frames| {
        fail(frames, -32603);
        Some(())
    });
    assert_eq!(run(&probe, &dialer.await).await.findings().count(), 0);
}

#[tokio::test]
async fn a_server_that_never_answers_is_no_finding_but_an_error() {
    let outcome = probe().run(&serve(|_, _| None).await, |_, _| {}).await;
    assert!(matches!(outcome, Err(ProbeError::Silent(_))), "{outcome:?}");
}

#[tokio::test]
async fn the_mock_of_every_form_has_no_finding_over_http() {
    let bundle = Bundle::of::<every_form::Protocol>().unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let dialer = Dialer::new(&format!("http://{}", listener.local_addr().unwrap())).unwrap();
    tokio::spawn(Mock::new(&bundle).into_server().listen(listener));
    let methods = bundle.methods().filter(|it| it.is_sent_by(moltzap_protocol::rpc::Side::Client));
    let mut probe = Probe::new(&bundle, methods.map(|it| &it.name));
    probe.size = 20;
    let report = run(&probe, &dialer).await;
    assert_eq!(report.findings().count(), 0, "{report:#?}");
    assert!(report.methods.iter().any(|it| it.results > 0));
}

#[tokio::test]
async fn a_secret_of_the_servers_is_used_and_never_shown() {
    let mut bundle = Bundle::of::<api::Protocol>().unwrap().as_value().clone();
    bundle["definitions"]["Note"]["properties"]["id"]["x-secret"] = true.into();
    let probe = Probe::new(&bundle.to_string().parse().unwrap(), ["notes/add", "notes/get"]);
    let dialer = serve(|request, frames| {
        (request["method"] == "notes/get").then(|| fail(frames, -32603));
        Some(())
    });
    let report = run(&probe, &dialer.await).await;
    let finding = report.findings().next().unwrap();
    assert!(
        finding.frame.contains("masked")
            && !finding.stands_alone
            && !format!("{report:?}").contains("7e57ed00")
    );
}
