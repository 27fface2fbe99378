use serde_json::{Value, json};

use crate::{assert_in_readme, run};

const PING: &str = r#"{"jsonrpc":"2.0","id":"1","method":"network/ping","params":{}}"#;
const PONG: &str = r#"{"jsonrpc":"2.0","id":"1","result":{"ts":"2026-05-29T14:00:00Z"}}"#;
const LIST: &str = r#"{"jsonrpc":"2.0","id":"1","method":"task/list","params":{}}"#;
const LISTED: &str = r#"{"jsonrpc":"2.0","id":"1","result":{"tasks":[]}}"#;

/// Each entry as "line verdict", with the path of a reject.
fn verdicts(capture: impl AsRef<[u8]>) -> Vec<String> {
    let brief = |line: &str| {
        let answer: Value = serde_json::from_str(line).unwrap();
        assert_eq!(
            answer["verdict"] == "reject",
            answer["path"].is_string() && answer["message"].is_string()
        );
        format!(
            "{} {}{}",
            answer["line"],
            answer["verdict"].as_str().unwrap(),
            answer["path"].as_str().unwrap_or_default()
        )
    };
    run(&["check", "--json", "-"], capture).stdout.lines().map(brief).collect()
}

#[test]
fn the_shipped_captures_are_judged_as_the_readme_says() {
    for (file, code) in
        [("examples/captures/conversation.jsonl", 0), ("examples/captures/faulty.jsonl", 1)]
    {
        let ran = run(&["check", file], "");
        assert_eq!(ran.code, code);
        assert_in_readme(&ran.stdout);
    }
}

#[test]
fn a_response_is_checked_against_its_request_and_only_once() {
    assert_eq!(
        verdicts([PING, LISTED, LIST, LISTED].join("\n")),
        ["1 request", "2 reject/result/tasks", "3 request", "4 success"]
    );
    let ran = run(&["check", "-"], [PING, PONG, LISTED].join("\n"));
    assert_eq!(
        (ran.code, ran.stdout.as_str()),
        (0, "3 frames: 2 valid, 0 rejected, 1 unchecked (a response with no known request)\n")
    );
}

#[test]
fn labelled_lines_pair_within_their_connection_and_direction() {
    let lines = [
        json!({ "as": "client-inbound", "text": PING, "connection": "a" }),
        json!({ "as": "client-inbound", "text": LIST, "connection": 2 }),
        json!({ "as": "client-inbound", "text": LISTED, "connection": "a" }),
        json!({ "as": "server-inbound", "text": LISTED, "connection": "a" }),
        json!({ "as": "server-inbound", "text": LISTED, "connection": 2 }),
        json!({ "as": "client-inbound", "text": PING }),
        json!({ "as": "server-inbound", "text": LISTED }),
        json!({ "as": "server-inbound", "text": PING }),
        json!({ "as": "result:task/list", "text": "{\"tasks\":[]}" }),
        json!({ "as": "result:nope", "text": "{}" }),
        json!({ "as": "client-inbound" }),
    ];
    assert_eq!(
        verdicts(lines.map(|line| line.to_string()).join("\n")).join(", "),
        "1 request, 2 request, 3 success, 4 reject/result/tasks, 5 success, 6 request, 7 success, 8 reject/method, 9 valid, 10 reject, 11 reject"
    );
}

#[test]
fn files_are_taken_as_people_save_them() {
    assert_eq!(
        verdicts(format!("\u{feff}{PING}\r\n\r\n  \t\r\n{PONG}  \r\n")),
        ["1 request", "4 success"]
    );
    assert_eq!(verdicts(format!("{PING}\r{PONG}\r")), ["1 request", "2 success"]);
    let pretty = |text: &str| format!("{:#}", text.parse::<Value>().unwrap());
    assert_eq!(verdicts(pretty(PING)), ["1 request"]);
    assert_eq!(
        verdicts(format!("{}\n{}", pretty(PING), pretty(LISTED))),
        ["1 request", "7 reject/result/tasks"]
    );
    assert_eq!(
        verdicts(PONG.replace("{\"ts\"", "[\n  {\"text\":\"as\",\"ts\"").replace("}}", "}\n]}")),
        ["1 success"]
    );
    let with_items = r#"{"jsonrpc":"2.0","id":"1","result":{"a":[{"b":"}"},[1],2]}}"#;
    assert_eq!(verdicts(pretty(with_items).replace("  ", "")), ["1 success"]);
}

#[test]
fn a_bad_line_spoils_no_other() {
    let cut = [&PING[..17], PING, &PING[..20], "not json", &PING[..17], PONG].join("\n");
    assert_eq!(
        verdicts(cut),
        ["1 reject", "2 request", "3 reject", "4 reject", "5 reject", "6 success"]
    );
    assert_eq!(
        verdicts([b"{\"id\":\"\xFF\"}\n", PING.as_bytes()].concat()),
        ["1 reject", "2 request"]
    );

    let ran = run(&["check", "--max-bytes", "70", "-"], format!("{}\n{PING}", "x".repeat(100_000)));
    assert!(
        ran.stdout.contains("found 100000") && ran.stdout.contains("1 valid, 1 rejected"),
        "{}",
        ran.stdout
    );
}

#[test]
fn a_line_that_is_too_long_for_a_frame_is_refused_by_its_length() {
    let line = format!(r#"{{"as":"server-inbound","frame":[{}0]}}"#, "0,".repeat(100_000));
    let ran = run(&["check", "--max-bytes", "100000", "-"], &line);
    assert!(ran.stdout.contains(&format!("100000 bytes, found {}", line.len())), "{}", ran.stdout);
}

#[test]
fn a_file_that_cannot_be_taken_gets_its_cause() {
    let ran = run(&["check", "-"], [0x1F, 0x8B, 8, 0]);
    assert!(
        ran.code == 1 && ran.stdout.contains("expected UTF-8, found the byte 0x8B"),
        "{}",
        ran.stdout
    );
    for file in ["missing.jsonl", "docs"] {
        let ran = run(&["check", file], "");
        assert!(
            ran.code == 2 && ran.stderr.contains(&format!("cannot read {file}")),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn unanswered_requests_are_kept_up_to_a_limit() {
    let requests: String =
        (1..=100_001).map(|id| PING.replace("\"1\"", &format!("\"{id}\"")) + "\n").collect();
    let summary = run(&["check", "-"], requests + LISTED).stdout;
    assert!(
        summary.contains("0 rejected, 1 unchecked") && summary.contains("\n1 unanswered"),
        "{summary}"
    );
}

#[test]
fn a_senders_text_cannot_steer_the_terminal() {
    let ran = run(&["check", "-"], PING.replace("{}", r#"{"\u001b[2J\n":1}"#));
    assert!(
        ran.code == 1 && !ran.stdout.contains('\u{1b}') && ran.stdout.lines().count() == 3,
        "{}",
        ran.stdout
    );
}

#[test]
fn utf16_with_a_byte_order_mark_gives_the_same_result_in_every_command() {
    let capture =
        include_str!("../../../examples/captures/faulty.jsonl").replace("yesterday", "hiér");
    let bundle = include_str!("../../../protocol.json");
    for (arguments, text) in [
        (&["check", "-"][..], &*capture),
        (&["diff", "-"], bundle),
        (&["schema", "--from", "-"], bundle),
    ] {
        let units =
            Vec::from_iter(format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16());
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let saved = Vec::from_iter(units.iter().copied().flat_map(to_bytes));
            assert_eq!(run(arguments, saved).stdout, run(arguments, text).stdout);
        }
    }
}

#[test]
fn one_array_of_the_lines_gives_the_result_of_the_lines() {
    let labelled =
        json!({ "as": "client-inbound", "text": PING.replace("{}", r#"{"],\"":1}"#) }).to_string();
    let lines = [PING, LISTED, &labelled, LIST, LISTED];
    let values = Value::from_iter(lines.map(|line| line.parse::<Value>().unwrap()));
    let expected = run(&["check", "-"], lines.join("\n"));
    assert!(expected.stdout.contains("3 valid, 2 rejected"), "{}", expected.stdout);
    for array in [values.to_string(), format!("\u{feff}\n{values:#}\r\n"), json!(lines).to_string()]
    {
        let ran = run(&["check", "-"], &array);
        assert_eq!((ran.code, &ran.stdout), (expected.code, &expected.stdout), "{array}");
    }
    assert_eq!(verdicts(format!("[{PING},{PONG}")), ["1 request", "2 reject"]);
    assert_eq!(verdicts(format!("[{PING}]\n{PING}")), ["1 reject", "2 request"]);
}

#[test]
fn a_line_with_more_than_a_frame_is_told_so() {
    for line in [
        "> FRAME",
        "[08:00:01] FRAME",
        "2026-05-29T10:00:00Z FRAME",
        "FRAME // sent",
        "FRAME,",
        "FRAMEFRAME",
    ] {
        let ran = run(&["check", "-"], line.replace("FRAME", PING));
        assert!(
            ran.stdout.contains("a line must be one JSON frame and nothing else"),
            "{line}: {}",
            ran.stdout
        );
    }
}

#[test]
fn a_capture_in_which_nothing_can_be_checked_does_not_pass() {
    for capture in ["", " \n\n", "[]", PONG, &[PONG, LISTED].join("\n")] {
        for arguments in [&["check", "-"][..], &["check", "--json", "-"]] {
            let ran = run(arguments, capture);
            assert!(
                ran.code == 1 && ran.stderr.contains("nothing was checked"),
                "{capture}: {}",
                ran.stderr
            );
        }
    }
}

#[test]
fn a_declared_errors_data_is_checked() {
    let id = "577aed9d-e39c-4c67-8471-632d65bb279f";
    let params =
        json!({ "taskId": id, "conversationId": id, "parts": [{ "type": "text", "text": "a" }] });
    let send = json!({ "jsonrpc": "2.0", "id": "1", "method": "messages/send", "params": params });
    for (code, data, verdict) in [
        (-32020, r#","data":{"status":7}"#, "2 reject/error/data/status"),
        (
            -32020,
            &format!(r#","data":{{"reason":"TaskClosed","status":"closed","taskId":"{id}"}}"#),
            "2 error",
        ),
        (-32020, "", "2 error"),
        (7, r#","data":{"status":7}"#, "2 error"),
    ] {
        let reply = format!(
            r#"{{"jsonrpc":"2.0","id":"1","error":{{"code":{code},"message":"No"{data}}}}}"#
        );
        assert_eq!(verdicts(format!("{send}\n{reply}"))[1], verdict);
    }
}
