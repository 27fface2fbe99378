//! Frames and versions with upstream's verdicts, and where ours differ on purpose.

use moltzap_protocol::catalog::Protocol as MoltZap;
use moltzap_protocol::rpc::{Catalog, Frame, MalformedFrame, Protocol};
use moltzap_protocol::{Codec, ProtocolRangeError, check_protocol_range, compare_protocol_version};
use serde_json::{Value, json};

fn lines(fixture: &str) -> impl Iterator<Item = Value> {
    fixture.lines().map(|line| serde_json::from_str(line).unwrap())
}

fn text<'a>(case: &'a Value, key: &str) -> &'a str {
    case[key].as_str().unwrap_or_default()
}

/// The verdict and the method. An accepted frame must also survive a round trip.
fn verdict<C: Catalog>(
    decode: impl Fn(&str) -> Result<Frame<C, <MoltZap as Protocol>::ServerNotification>, MalformedFrame>,
    text: &str,
) -> (&'static str, &'static str) {
    let Ok(frame) = decode(text) else { return ("reject", "") };
    assert_eq!(decode(&Codec::new().encode(&frame).unwrap()).unwrap(), frame);
    match frame {
        Frame::Request(request) => ("request", request.call.method()),
        Frame::Notification(notification) => ("notification", notification.method()),
        Frame::Success(_) => ("success", ""),
        Frame::Error(_) => ("error", ""),
    }
}

/// Whether we refuse a case that upstream accepts.
fn we_refuse(case: &Value) -> bool {
    let name = text(case, "name");
    match text(case, "quirk") {
        "duplicate-key" | "map-key-line-break" | "deep-nesting" => true,
        "date-time-grammar" => !name.contains("+05"),
        "number-range" => {
            ["file size", "limit written", "error code"].iter().any(|it| name.contains(it))
        }
        _ => false,
    }
}

#[test]
fn every_frame_gets_its_verdict() {
    let (codec, mut count) = (Codec::new(), 0);
    for case in lines(include_str!("../fixtures/frames.jsonl")) {
        let frame = text(&case, "text");
        let got = match text(&case, "as") {
            "client-inbound" => verdict(|it| codec.decode_client_inbound(it), frame),
            "server-inbound" => verdict(|it| codec.decode_server_inbound(it), frame),
            role => {
                let method = MoltZap::INFO.find(role.strip_prefix("result:").unwrap()).unwrap();
                let is_valid =
                    codec.decode_result(frame).and_then(|it| method.check_result(&it)).is_ok();
                (if is_valid { "valid" } else { "reject" }, "")
            }
        };
        let expected = if we_refuse(&case) {
            ("reject", "")
        } else {
            (text(&case, "verdict"), text(&case, "method"))
        };
        assert_eq!(got, expected, "{}", case["name"]);
        count += 1;
    }
    assert_eq!(count, 2377);
}

#[test]
fn a_parsed_frame_decodes_as_its_text_does() {
    let codec = Codec::new();
    let cases = lines(include_str!("../fixtures/frames.jsonl"));
    for case in cases.filter(|case| case["as"] == "client-inbound" && case["quirk"].is_null()) {
        let Ok(value) = serde_json::from_str::<Value>(text(&case, "text")) else { continue };
        match (codec.decode_client_value(&value), codec.decode_client_inbound(text(&case, "text")))
        {
            (Ok(Frame::Request(a)), Ok(Frame::Request(b))) => assert_eq!(a, b),
            (a, b) => assert_eq!(a.is_ok(), b.is_ok(), "{}", case["name"]),
        }
    }
}

#[test]
fn every_version_gets_its_result() {
    let invalid =
        |it: moltzap_protocol::InvalidProtocolVersion| json!(["invalid", it.version, it.segment]);
    for case in
        lines(include_str!("../fixtures/versions.jsonl")).filter(|case| case["quirk"].is_null())
    {
        let field = |key| text(&case, key);
        let got = match field("op") {
            "compare" => compare_protocol_version(field("a"), field("b"))
                .map_or_else(invalid, |it| json!(it as i8)),
            _ => match check_protocol_range(
                field("minProtocol"),
                field("maxProtocol"),
                field("server"),
            ) {
                Ok(()) => json!("ok"),
                Err(ProtocolRangeError::Mismatch(data)) => json!(data.reason),
                Err(ProtocolRangeError::InvalidVersion(version)) => invalid(version),
            },
        };
        let expected = match field("result") {
            "invalid" => json!(["invalid", case["version"], case["segment"]]),
            _ => case["result"].clone(),
        };
        assert_eq!(got, expected, "{}", case["name"]);
    }
}

#[test]
fn version_segments_compare_exactly_at_any_length() {
    let huge = "9".repeat(400);
    for (greater, less) in [
        ("9007199254740993", "9007199254740992"),
        ("18446744073709551616", "18446744073709551615"),
        ("9007199254740993.1", "9007199254740992.2"),
        (&format!("1{huge}"), &format!("000{huge}")),
    ] {
        assert!(compare_protocol_version(greater, less).unwrap().is_gt(), "{greater} > {less}");
    }
}

#[test]
fn a_failed_range_check_becomes_the_error_that_a_server_sends() {
    use moltzap_protocol::layers::network::NetworkConnectErrors as Errors;

    let sent = |min, max| Errors::from(check_protocol_range(min, max, "5").unwrap_err());
    let Errors::ProtocolMismatch(mismatch) = sent("6", "7") else { panic!() };
    assert_eq!(
        mismatch.raw_data().unwrap().as_str(),
        r#"{"clientMinProtocol":"6","clientMaxProtocol":"7","serverVersion":"5","reason":"server-below-client-min"}"#
    );
    let Errors::InvalidParams(invalid) = sent("1", "7.0-rc") else { panic!() };
    assert_eq!(
        invalid.message(),
        r#"invalid protocol version "7.0-rc": the segment "0-rc" is not a number"#
    );
}
