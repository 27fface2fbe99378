use moltzap_protocol::catalog::{AgentClient, AnyError, Server};
use moltzap_protocol::layers::app::TaskVerdict;
use moltzap_protocol::layers::network::Login;
use moltzap_protocol::layers::task::{Part, TaskClose, TaskLeave, TaskList, TaskListParams};
use moltzap_protocol::prelude::*;
use moltzap_protocol::rpc::{Errors, Frame, Limits, MalformedFrame, MalformedKind as Kind};
use moltzap_protocol::{Codec, decode_client_inbound, decode_server_inbound};

use crate::support::{ID, accepts, fault, nested, request, success};

entity! { layer = task, name = Item, fields = { limit: Int<1, 200> } }
entity! { layer = task, name = Batch, fields = { items: Vec<Item>, extra: Option<JsonValue>, tags: Option<BTreeMap<Uuid, bool>> } }
tagged! { layer = task, name = Tree, tag = "type", variants = { Leaf { text: String }, Left { inner: Box<Tree> }, Right { inner: Box<Tree> } } }

#[track_caller]
fn refusal(text: &str) -> MalformedFrame {
    decode_client_inbound(text).expect_err(text)
}

#[test]
fn a_stray_key_is_refused_with_its_path_even_in_a_variant_with_no_fields() {
    assert_eq!(
        fault::<TaskVerdict>(r#"{"decision":"accept","x":1}"#),
        r#"/x: expected "decision", found the unknown member "x""#
    );
    assert_eq!(
        Batch::from_json(r#"{"items":[{"limit":1,"a/b~":1}]}"#).unwrap_err().path(),
        "/items/0/a~1b~0"
    );
}

#[test]
fn an_array_never_stands_for_an_object() {
    assert_eq!(fault::<Item>("[2]"), "expected an object, found an array");
    assert_eq!(fault::<Vec<Part>>(r#"[["text","hi"]]"#), "/0: expected an object, found an array");
    assert_eq!(refusal(&request("task/list", "[]")).path(), "/params");
    assert_eq!(refusal(r#"["2.0","r1","task/list",{}]"#).kind(), Kind::InvalidEnvelope);
}

#[test]
fn a_duplicate_key_is_refused_by_name_wherever_it_stands() {
    let twice =
        r#"{"jsonrpc":"2.0","id":"r1","method":"task/list","params":{},"method":"task/list"}"#;
    assert_eq!(
        refusal(twice).to_string(),
        r#"invalid envelope: /method: expected each key once, found the duplicate key "method""#
    );
    assert_eq!(
        refusal(&request("task/list", r#"{"limit":1,"l\u0069mit":1}"#)).path(),
        "/params/limit"
    );
    assert_eq!(refusal(&success(r#"{"a":[{"b":1,"c":1,"b":1}]}"#)).path(), "/result/a/0/b");
    assert_eq!(
        refusal(
            r#"{"jsonrpc":"2.0","id":"r","error":{"code":1,"message":"","data":{"a":1,"a":1}}}"#
        )
        .path(),
        "/error/data/a"
    );
    assert!(
        fault::<Batch>(r#"{"items":[],"extra":{"a":1,"a":1}}"#)
            .starts_with("/extra/a: expected each key once")
    );
    let two_spellings = format!(r#"{{"items":[],"tags":{{"{ID}":true,"urn:uuid:{ID}":true}}}}"#);
    assert!(fault::<Batch>(&two_spellings).contains("duplicate key"));
}

#[test]
fn optional_and_nullable_are_different_things() {
    entity! { layer = task, name = Optional, fields = { a: Option<bool> } }
    entity! { layer = task, name = MayBeNull, fields = { a: Nullable<bool> } }
    entity! { layer = task, name = Both, fields = { a: Option<Nullable<bool>> } }
    let (absent, null) = ("{}", r#"{"a":null}"#);
    assert!(accepts::<Optional>(absent) && !accepts::<Optional>(null));
    assert!(!accepts::<MayBeNull>(absent) && accepts::<MayBeNull>(null));
    for (json, value) in [(absent, None), (null, Some(Nullable::Null))] {
        assert!(accepts::<Both>(json));
        assert_eq!(Both::from_json(json).unwrap().a, value);
        assert_eq!(Both { a: value }.to_json().unwrap(), json);
    }
}

#[test]
fn an_error_gives_the_kind_the_path_and_what_was_expected() {
    let misplaced = refusal(r#"{"jsonrpc":"2.0","id":"r1","params":{"method":"task/list"}}"#);
    assert_eq!(
        misplaced.to_string(),
        r#"invalid envelope: /method: expected the required member "method", found nothing"#
    );
    assert_eq!(
        fault::<Batch>(r#"{"items":[{"limit":1},{"limit":2},{"limit":"3"}]}"#),
        "/items/2/limit: expected an integer, found a string"
    );
    let bad = refusal(&request("task/list", r#"{"limit":201}"#));
    assert_eq!(
        bad.to_string(),
        "invalid params: /params/limit: expected an integer from 1 to 200, found 201"
    );
    assert_eq!((bad.id().unwrap().as_str(), bad.method()), (Some("r1"), Some("task/list")));
}

#[test]
fn the_earliest_kind_of_fault_wins_in_any_key_order() {
    for (text, kind, code, has_id) in [
        (
            r#"{"method":"task/list","params":{"limit":0},"id":"r1","jsonrpc":"2.0""#,
            Kind::NotJson,
            -32700,
            false,
        ),
        (
            r#"{"method":"task/list","params":{"limit":0},"id":"r1","jsonrpc":"1.0"}"#,
            Kind::InvalidEnvelope,
            -32600,
            false,
        ),
        (
            r#"{"params":{"limit":0},"method":"task/nope","id":"r1","jsonrpc":"2.0"}"#,
            Kind::UnknownMethod,
            -32601,
            true,
        ),
        (
            r#"{"params":{},"method":"task/closed","id":"r1","jsonrpc":"2.0"}"#,
            Kind::UnknownMethod,
            -32601,
            true,
        ),
        (
            r#"{"params":{"limit":0},"method":"task/list","id":"r1","jsonrpc":"2.0"}"#,
            Kind::InvalidParams,
            -32602,
            true,
        ),
        (
            r#"{"method":"task/list","params":{},"jsonrpc":"2.0"}"#,
            Kind::UnknownMethod,
            -32600,
            false,
        ),
        (r#"{"method":"task/list","id":7,"jsonrpc":"2.0"}"#, Kind::InvalidEnvelope, -32600, false),
        ("null", Kind::InvalidEnvelope, -32600, false),
    ] {
        let (malformed, reply) = (refusal(text), refusal(text).reply());
        assert_eq!(
            (malformed.kind(), reply.outcome.unwrap_err().code(), reply.id.is_some()),
            (kind, code, has_id),
            "{text}"
        );
    }
}

#[test]
fn a_result_has_the_type_of_the_method_that_was_called_whatever_its_shape() {
    let Ok(Frame::Success(reply)) = decode_server_inbound(&success("{}")) else { panic!() };
    assert!(reply.result_of::<TaskLeave>().is_ok());
    assert_eq!(reply.result_of::<TaskClose>().unwrap_err().path(), "/result/task");
    assert_eq!(reply.result_of::<TaskList>().unwrap_err().path(), "/result/tasks");
}

#[test]
fn a_response_has_exactly_one_of_result_and_error() {
    rpc! { layer = task, method = "task/peek", params = {}, result = Nullable<bool> }
    let Ok(Frame::Success(null)) = decode_server_inbound(&success("null")) else { panic!() };
    assert_eq!(null.result_of::<TaskPeek>(), Ok(Nullable::Null));
    assert_eq!(Codec::new().encode_response(&null.into_frame()).unwrap(), success("null"));
    for text in [
        success(r#"1,"error":{"code":1,"message":"x"}"#),
        r#"{"jsonrpc":"2.0","id":"r1"}"#.to_owned(),
    ] {
        assert_eq!(refusal(&text).kind(), Kind::InvalidEnvelope);
    }
}

#[test]
fn absent_and_null_params_are_an_empty_object() {
    for text in [
        request("task/list", "{}"),
        request("task/list", "null"),
        r#"{"jsonrpc":"2.0","id":"r1","method":"task/list"}"#.into(),
    ] {
        let frame = decode_client_inbound(&text).unwrap();
        assert!(
            matches!(&frame, Frame::Request(it) if it.call == Server::TaskList(TaskListParams::new()))
        );
        assert_eq!(Codec::new().encode(&frame).unwrap(), request("task/list", "{}"));
    }
    assert_eq!(refusal(&request("task/leave", "null")).path(), "/params/taskId");
}

#[test]
fn depth_is_limited_and_the_limit_can_be_set() {
    assert!(decode_client_inbound(&success(&nested(127))).is_ok());
    for levels in [128, 100_000] {
        assert_eq!(refusal(&success(&nested(levels))).kind(), Kind::TooDeep);
    }
    assert!(fault::<JsonValue>(&nested(100_000)).contains("at most 128 levels"));

    let deepest = Codec::with_limits(Limits::new().with_max_depth(usize::MAX));
    let Ok(Frame::Success(reply)) = deepest.decode_client_inbound(&success(&nested(511))) else {
        panic!()
    };
    let value: JsonValue = reply.result.parse().unwrap();
    assert_eq!(value.clone().to_string(), nested(511));
    assert_eq!(
        deepest.decode_client_inbound(&success(&nested(512))).unwrap_err().kind(),
        Kind::TooDeep
    );

    let parsed = (0..300).fold(serde_json::json!([]), |inner, _| serde_json::json!([inner]));
    let parsed = serde_json::json!({ "jsonrpc": "2.0", "id": "r1", "result": parsed });
    assert_eq!(Codec::new().decode_client_value(&parsed).unwrap_err().kind(), Kind::TooDeep);
    assert!(deepest.decode_server_value(&parsed).is_ok());
}

#[test]
fn size_is_limited_and_the_limit_can_be_set() {
    let text = request("task/list", "{}");
    let limited = |bytes| {
        Codec::with_limits(Limits::new().with_max_bytes(bytes)).decode_client_inbound(&text)
    };
    assert!(limited(text.len()).is_ok());
    assert_eq!(limited(text.len() - 1).unwrap_err().kind(), Kind::TooLarge);
    assert_eq!(refusal(&success(&format!("\"{}\"", "a".repeat(16 << 20)))).kind(), Kind::TooLarge);
}

#[test]
fn a_late_tag_picks_the_arm_and_the_error_speaks_of_that_arm() {
    assert_eq!(
        Part::from_json(r#"{"text":"hi","type":"text"}"#),
        Ok(Part::text("hi".parse().unwrap()))
    );
    assert_eq!(Part::from_json(r#"{"text":"hi","type":"image"}"#).unwrap_err().path(), "/text");
    assert_eq!(
        fault::<Part>(r#"{"text":"hi"}"#),
        r#"/type: expected the required member "type", found nothing"#
    );
    assert_eq!(
        fault::<Part>(r#"{"text":"hi","type":"gif"}"#),
        r#"/type: expected one of "text", "image", "file", found "gif""#
    );

    let leaf = format!(r#"{{"text":"{}","type":"leaf"}}"#, "x".repeat(5000));
    let text = (0..100).fold(leaf, |inner, _| format!(r#"{{"inner":{inner},"type":"right"}}"#));
    let expected =
        (0..100).fold(Tree::leaf("x".repeat(5000)), |inner, _| Tree::right(inner.into()));
    assert_eq!(Tree::from_json(&text), Ok(expected));
}

#[test]
fn keys_pick_the_arm_of_an_untagged_union() {
    assert!(accepts::<Login>(r#"{"minProtocol":"1","maxProtocol":"2","sessionToken":"t"}"#));
    assert!(!accepts::<Login>(
        r#"{"minProtocol":"1","maxProtocol":"2","sessionToken":"t","agentKey":"k"}"#
    ));
    assert_eq!(
        fault::<Login>(r#"{"minProtocol":"1","maxProtocol":"2"}"#),
        r#"expected a further member, one of "agentKey", "sessionToken", found none of them"#
    );
    union! { layer = task, name = Span, variants = { Point { from: u8 }, Range { from: u8, to: u8 }, Whole } }
    assert_eq!(Span::from_json(r#"{"from":1}"#), Ok(Span::point(1)));
    assert_eq!(Span::from_json(r#"{"from":1,"to":2}"#), Ok(Span::range(1, 2)));
    assert_eq!(Span::from_json("{}"), Ok(Span::Whole));
    assert!(!accepts::<Span>(r#"{"to":2}"#));
}

#[test]
fn a_narrower_catalog_refuses_the_other_callers_methods() {
    let close = request("task/close", &format!(r#"{{"taskId":"{ID}"}}"#));
    assert!(decode_client_inbound(&close).is_ok());
    assert_eq!(Codec::new().decode::<AgentClient>(&close).unwrap_err().kind(), Kind::UnknownMethod);
    assert_eq!(decode_server_inbound(&close).unwrap_err().kind(), Kind::UnknownMethod);
}

#[test]
fn an_error_gets_its_type_from_its_code_alone() {
    let received = |error: &str| match decode_server_inbound(&format!(
        r#"{{"jsonrpc":"2.0","id":"r1","error":{error}}}"#
    )) {
        Ok(Frame::Error(failure)) => AnyError::from_wire(failure.error),
        other => panic!("{other:?}"),
    };
    assert_eq!(AnyError::DECLARED.len(), 13);

    let AnyError::HookBlocked(blocked) = received(r#"{"code":-32019,"message":"","data":7}"#)
    else {
        panic!()
    };
    assert_eq!(blocked.message(), "Hook blocked the dispatch");
    assert!(blocked.data().unwrap().is_err());

    let AnyError::Other(unknown) = received(r#"{"code":42,"message":"Odd","data":{"a":1e400}}"#)
    else {
        panic!()
    };
    assert_eq!(
        (unknown.code(), unknown.message(), unknown.raw_data().unwrap().as_str()),
        (42, "Odd", r#"{"a":1e400}"#)
    );
}

#[test]
fn secrets_show_neither_in_debug_nor_in_errors() {
    const KEY: &str =
        "moltzap_agent_0123456789abcdef_0123456789abcdef0123456789abcdef0123456789abcdef";
    let shown = |text: String| format!("{:?}", decode_client_inbound(&text));
    for text in [
        request(
            "network/connect",
            &format!(r#"{{"agentKey":"{KEY}","minProtocol":"1","maxProtocol":"2"}}"#),
        ),
        request(
            "network/connect",
            &format!(r#"{{"agentKey":["{KEY}"],"minProtocol":"1","maxProtocol":"2"}}"#),
        ),
        request(
            "agents/claim",
            &format!(r#"{{"claimToken":"{KEY}","ownerUserId":"{ID}","inviteCode":"{KEY}"}}"#),
        ),
        request("task/leave", &format!(r#"{{"taskId":"{KEY}"}}"#)),
        success(&format!(r#"{{"apiKey":"{KEY}"}}"#)),
    ] {
        assert!(!shown(text.clone()).contains("0123456789"), "{}", shown(text));
    }
    brand! { layer = task, name = Pin, base = String, pattern = "^[0-9]{4}$", secret }
    assert_eq!(fault::<Pin>(r#""12345""#), "expected a match of ^[0-9]{4}$, found <redacted>");
    assert_eq!(format!("{:?}", "1234".parse::<Pin>().unwrap()), "Pin(<redacted>)");
}

#[test]
fn no_prefix_of_a_frame_panics_or_passes() {
    let parts = r#"[{"text":"é\n\ud83d\ude00","type":"text"},{"type":"file","url":"a:b","name":"n","size":1.5e1}]"#;
    let text = request(
        "messages/send",
        &format!(r#"{{"taskId":"{ID}","conversationId":"{ID}","parts":{parts}}}"#),
    );
    assert!(decode_client_inbound(&text).is_ok());
    for (end, _) in text.char_indices() {
        assert_eq!(refusal(&text[..end]).kind(), Kind::NotJson);
    }
}
