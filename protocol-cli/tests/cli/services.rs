//! `mock`, `probe` and `record`.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::{command, run};

const NOTES: &str = "examples/notes.openrpc.json";
const BINARY: &str = env!("CARGO_BIN_EXE_moltzap-rpc");

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    fn write(&self, name: &str, text: impl ToString) -> String {
        fs::write(self.path(name), text.to_string()).unwrap();
        self.path(name)
    }

    /// The specification of notes, after `edit`.
    fn notes(&self, edit: impl FnOnce(&mut Value)) -> String {
        let mut spec = include_str!("../../../examples/notes.openrpc.json").parse().unwrap();
        edit(&mut spec);
        self.write("it's a spec.json", spec)
    }
}

fn request(method: &str, params: Value) -> String {
    format!("{}\n", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
}

fn mocked(options: &[&str], method: &str, params: Value) -> Value {
    run(&[&["mock", "--stdio"], options].concat(), request(method, params)).stdout.parse().unwrap()
}

#[test]
fn mock_gives_the_example_or_a_result_that_follows_from_the_call_and_the_seed() {
    let add = |seed, text| {
        mocked(&["--spec", NOTES, "--seed", seed], "notes/add", json!({ "text": text }))
    };
    assert_eq!(add("5", "Buy milk")["result"], json!({ "id": 1, "text": "Buy milk" }));
    assert_eq!(add("0", "Other")["result"]["text"], "Other");
    assert_eq!(add("0", "Other"), add("0", "Other"));
    assert!(["1", "2", "3"].iter().any(|seed| add(seed, "Other") != add("0", "Other")));

    let error = &add("0", "")["error"];
    assert!(error["code"] == -32602 && error.to_string().contains("/params/text"), "{error}");
}

#[test]
fn mock_reports_an_example_that_breaks_its_schema_and_leaves_it_out() {
    let folder = Folder::new();
    let spec =
        folder.notes(|it| it["methods"][0]["examples"][0]["result"]["value"]["id"] = "one".into());
    let ran = run(
        &["mock", "--stdio", "--spec", &spec],
        request("notes/add", json!({ "text": "Buy milk" })),
    );
    assert!(
        ran.stderr.contains(r#""a first note" of notes/add"#) && ran.stderr.contains("/result/id")
    );
    assert!(ran.stdout.parse::<Value>().unwrap()["result"]["id"].is_number());
}

#[test]
fn canned_replies_go_first_and_are_checked() {
    let (folder, note) = (Folder::new(), json!({ "id": 2, "text": "Canned" }));
    let gone = json!({ "code": 404, "message": "Gone" });
    let replies = json!([{ "method": "notes/get", "params": [7], "error": gone }, { "method": "notes/get", "result": note }]);
    let options = ["--spec", NOTES, "--replies", &folder.write("replies.json", replies)];
    assert_eq!(mocked(&options, "notes/get", json!([7]))["error"], gone);
    assert_eq!(mocked(&options, "notes/get", json!([8]))["result"], note);

    for (entry, place) in [
        (json!({ "method": "notes/got", "result": note }), "/0/method"),
        (json!({ "method": "notes/get", "params": ["7"], "result": note }), "/0/params/0"),
        (json!({ "method": "notes/get", "result": { "id": 2 } }), "/0/result/text"),
        (json!({ "method": "notes/get", "reslut": note }), "/0/reslut"),
        (json!({ "method": "notes/get" }), "neither"),
    ] {
        let ran = run(
            &[
                "mock",
                "--stdio",
                "--spec",
                NOTES,
                "--replies",
                &folder.write("replies.json", json!([entry])),
            ],
            "",
        );
        assert!(
            ran.code == 2 && ran.stderr.contains("replies.json") && ran.stderr.contains(place),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn mock_serves_http_websocket_and_pages_on_loopback() {
    let mut mock = command(&["mock", "--spec", NOTES, "--listen", "127.0.0.1:0"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let line = BufReader::new(mock.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let url = line.strip_prefix("listening on ").unwrap();
    let probed = [url, &url.replace("http", "ws")]
        .map(|url| run(&["probe", "--spec", NOTES, url, "--all"], "").stdout);
    let preflights = ["http://localhost:5173", "https://other.example"].map(|origin| {
        let (mut socket, mut response) = (std::net::TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap(), String::new());
        write!(socket, "OPTIONS / HTTP/1.0\r\nOrigin: {origin}\r\nAccess-Control-Request-Headers: content-type\r\n\r\n").unwrap();
        socket.read_to_string(&mut response).unwrap();
        response.contains(&format!("access-control-allow-origin: {origin}"))
    });
    mock.kill().and_then(|()| mock.wait()).unwrap();
    assert_eq!(probed, ["3 passed, 0 failed, 0 skipped (seed 0)\n"; 2]);
    assert_eq!(preflights, [true, false]);
}

#[test]
fn probe_must_be_told_what_it_may_call() {
    let ran = run(&["probe", "--spec", NOTES, "stdio", "--", "false"], "");
    assert!(ran.code == 2 && ran.stderr.contains("can change or delete"), "{}", ran.stderr);
    let ran =
        run(&["probe", "--spec", NOTES, "stdio", "--all", "--skip", "notes/ad", "--", "false"], "");
    assert!(ran.code == 2 && ran.stderr.contains("the nearest is notes/add"), "{}", ran.stderr);
    assert_eq!(run(&["probe", "--spec", NOTES, "stdio", "--all", "--", "false"], "").code, 2);
}

#[test]
fn a_finding_has_a_command_that_repeats_it_and_shows_no_header() {
    let folder = Folder::new();
    let stricter =
        folder.notes(|it| it["methods"][0]["params"][0]["schema"]["pattern"] = "^[^\"'$]*$".into());
    let options = [
        "probe",
        "--spec",
        NOTES,
        "stdio",
        "--only",
        "notes/add",
        "--header",
        "X-Key: hush",
        "--json",
    ];
    let junit = folder.path("report.xml");
    let ran = run(
        &[&options[..], &["--junit", &junit, "--", BINARY, "mock", "--stdio", "--spec", &stricter]]
            .concat(),
        "",
    );
    let finding = &ran.stdout.parse::<Value>().unwrap()["checks"][0]["findings"][0];
    assert_eq!((ran.code, &finding["kind"]), (1, &json!("valid-refused")));
    assert!(finding["frame"].as_str().unwrap().ends_with(r#"{"text":"'"}}"#), "{finding}");

    let junit = fs::read_to_string(junit).unwrap();
    assert!(
        junit.contains("valid-refused") && !(junit + &ran.stdout + &ran.stderr).contains("hush")
    );
    let mut shell = Command::new("sh");
    shell
        .args(["-c", finding["command"].as_str().unwrap()])
        .current_dir(command(&[]).get_current_dir().unwrap());
    let again = shell.output().unwrap();
    assert!(
        again.status.code() == Some(1)
            && String::from_utf8(again.stdout).unwrap().contains("valid-refused")
    );
}

fn texts(capture: &str) -> Vec<String> {
    let entries = fs::read_to_string(capture).unwrap();
    let entries = entries.lines().map(|line| line.parse::<Value>().unwrap());
    entries
        .filter(|it| it["as"] == "client-inbound")
        .map(|it| it["text"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn record_passes_every_byte_and_the_exit_code_in_either_framing() {
    let folder = Folder::new();
    let capture = folder.write("capture.jsonl", "something else");
    let large = json!({ "text": "é".repeat(100_000) }).to_string();
    let input = format!(
        "{{}}\r\n\nContent-Length: 9\nno frame\nContent-Type: a\r\ncontent-length: 4\r\n\r\n[\n1]strayContent-Length: {}\r\n\r\n{large}{{\"cut",
        large.len()
    );
    for runs in 1..=2 {
        let ran = run(
            &["record", "--capture", &capture, "--", "sh", "-c", "cat; echo bye >&2; exit 7"],
            &input,
        );
        assert!(ran.stdout == input && (ran.code, ran.stderr.as_str()) == (7, "bye\n"));
        assert!(
            texts(&capture)
                == ["{}", "Content-Length: 9", "no frame", "[\n1]", "stray", &large, "{\"cut"]
                    .repeat(runs)
        );
        assert_eq!(fs::metadata(&capture).unwrap().permissions().mode() & 0o777, 0o600);
        fs::set_permissions(&capture, fs::Permissions::from_mode(0o644)).unwrap();
    }
    assert_eq!(fs::read_to_string(capture + ".old").unwrap(), "something else");
}

#[test]
fn record_reports_a_faulty_frame_as_check_does() {
    let capture = Folder::new();
    let (capture, input) = (capture.path("capture.jsonl"), request("notes/get", json!(["7"])));
    let ran = run(
        &[
            "record",
            "--capture",
            &capture,
            "--spec",
            NOTES,
            "--",
            BINARY,
            "mock",
            "--stdio",
            "--spec",
            NOTES,
        ],
        input,
    );
    let report = ran.stderr.strip_prefix("warning: ").unwrap();
    assert!(report.starts_with("line 1, notes/get, at /params/0"), "{report}");
    assert_eq!(
        run(&["check", "--spec", NOTES, &capture], "").stdout,
        format!("{report}2 frames: 1 valid, 1 rejected, 0 unchecked\n")
    );
}

#[test]
fn record_masks_a_secret_wherever_it_shows_and_keeps_each_verdict() {
    let folder = Folder::new();
    let secret = json!({ "type": "string", "pattern": "^key-[a-z]+$", "x-secret": true });
    let spec = folder.notes(|it| {
        it["methods"][0]["params"][0]["schema"] = secret.clone();
        it["methods"][1]["result"]["schema"] = secret;
    });
    let input = [
        request("notes/add", json!({ "text": "key-hushone" })),
        request("notes/add", json!({ "text": ["hushtwo"] })),
        request("notes/add", json!(["key-hushthree"])),
        request("notes/ad", json!({ "text": "key-hushfour" })),
        request("notes/add", json!({ "text": "key-hushfive" })).replace('}', ""),
        format!("[{}]\n", request("notes/add", json!({ "text": "key-hushsix" })).trim()),
        format!("{}\n", json!({ "jsonrpc": "2.0", "id": 8, "result": "key-hushseven" })),
        format!(
            "{}\n",
            json!({ "jsonrpc": "2.0", "id": 9, "error": { "code": 1, "message": "Bad key-hushone" } })
        ),
    ];
    let capture = folder.path("capture.jsonl");
    let ran = run(
        &["record", "--capture", &capture, "--spec", &spec, "--", "sh", "-c", "cat >&2"],
        input.concat(),
    );
    assert_eq!(
        (ran.stderr.matches("hush").count(), ran.stderr.matches("warning: ").count()),
        (8, 4),
        "{}",
        ran.stderr
    );
    assert!(!texts(&capture).concat().contains("hush"), "{:#?}", texts(&capture));
    assert!(run(&["check", "--spec", &spec, &capture], "").stdout.contains("4 rejected"));
}

#[test]
fn record_passes_a_signal_on_and_keeps_the_last_words() {
    for (trap, expected) in
        [("trap 'echo bye; exit 3' TERM", (Some(3), None)), ("echo bye", (None, Some(15)))]
    {
        let folder = Folder::new();
        let (capture, script) = (
            folder.path("capture.jsonl"),
            format!("{trap}; echo ready; while :; do sleep 0.05; done"),
        );
        let mut record = command(&["record", "--capture", &capture, "--", "sh", "-c", &script]);
        let mut record = record.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (_input, mut output) =
            (record.stdin.take(), BufReader::new(record.stdout.take().unwrap()).lines());
        assert!(output.any(|line| line.unwrap() == "ready"));
        Command::new("sh").args(["-c", &format!("kill {}", record.id())]).status().unwrap();
        let status = record.wait().unwrap();
        assert_eq!((status.code(), status.signal()), expected);
        assert!(fs::read_to_string(capture).unwrap().contains("bye"));
    }
}

#[test]
fn a_capture_that_is_not_read_holds_up_no_traffic_and_loses_nothing() {
    let folder = Folder::new();
    let capture = folder.path("pipe");
    Command::new("mkfifo").arg(&capture).status().unwrap();
    let (input, script) = (format!("{}\n", "a".repeat(999)).repeat(2000), "cat; echo end");
    let mut record = command(&["record", "--capture", &capture, "--", "sh", "-c", script]);
    let mut record = record
        .stdin(fs::File::open(folder.write("input", &input)).unwrap())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let pipe = BufReader::new(fs::File::open(&capture).unwrap());
    assert!(
        BufReader::new(record.stdout.take().unwrap()).lines().any(|line| line.unwrap() == "end")
    );
    assert_eq!(pipe.lines().count(), 4001);
    assert!(record.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn masking_makes_no_fault_of_a_number_that_is_too_large_to_hold() {
    let folder = tempfile::tempdir().unwrap();
    let capture = folder.path().join("capture.jsonl");
    let capture = capture.to_str().unwrap();
    let frame = r#"{"jsonrpc":"2.0","id":"1","result":1e400}"#;
    run(&["record", "--spec", "protocol.json", "--capture", capture, "--", "cat"], frame);
    assert!(run(&["check", capture], "").stdout.contains("0 rejected"));
}

#[cfg(unix)]
#[test]
fn standard_input_that_cannot_be_read_is_a_failure() {
    let mut mock = crate::command(&["mock", "--spec", "examples/notes.openrpc.json", "--stdio"]);
    let output = mock.stdin(std::fs::File::open(".").unwrap()).output().unwrap();
    assert!(!output.status.success());
}
