//! The frames of a protocol that does not depart from JSON-RPC 2.0, compiled and loaded.

use every_form::*;
use moltzap_protocol::rpc::{
    Catalog, Codec, Contract, Errors, Frame, Limits, MalformedKind, RpcError,
};
use moltzap_protocol::schema::Bundle;
use moltzap_protocol_tools::capture::{Checker, Judge, Verdict};
use serde_json::{Value, json};

const CODEC: Codec<Protocol> = Codec::new();

fn frame(members: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0",{members}}}"#)
}

/// What a client's frame is written as again. A loaded bundle must take it too.
fn rewritten(text: &str) -> String {
    let bundle = Bundle::of::<Protocol>().unwrap();
    Bundle::decode_from_client(&bundle, Limits::new(), text).frame.unwrap();
    CODEC.encode(&decode_client_inbound(text).unwrap()).unwrap()
}

/// The id and the code of the reply to a client's bad frame, if it gets one.
fn refusal(text: &str) -> Option<Value> {
    let loaded =
        Bundle::decode_from_client(&Bundle::of::<Protocol>().unwrap(), Limits::new(), text).frame;
    let [compiled, loaded] =
        [decode_client_inbound(text).unwrap_err(), loaded.unwrap_err()].map(|malformed| {
            let reply: Value = CODEC.encode_response(&malformed.reply()).unwrap().parse().unwrap();
            malformed.needs_reply().then(|| json!([reply["id"], reply["error"]["code"]]))
        });
    assert_eq!(compiled, loaded, "{text}");
    compiled
}

#[test]
fn an_id_comes_back_as_it_was_written() {
    for id in [
        "null",
        "0",
        "-0",
        "2.5",
        "1.0",
        "1e3",
        "18446744073709551615",
        "-9223372036854775808",
        r#""7""#,
    ] {
        let text = frame(&format!(r#""id":{id},"method":"sum","params":[]"#));
        assert_eq!(rewritten(&text), text);
    }
    assert_eq!(refusal(&frame(r#""id":{},"method":"sum""#)), Some(json!([null, -32600])));
}

#[test]
fn a_method_with_no_params_takes_none_and_empty_ones_and_writes_none() {
    let bare = frame(r#""id":1,"method":"shutdown""#);
    for params in ["", r#","params":[ ]"#, r#","params":{}"#, r#","params":null"#] {
        assert_eq!(rewritten(&frame(&format!(r#""id":1,"method":"shutdown"{params}"#))), bare);
    }
    for params in ["[1]", r#"{"a":1}"#, "7"] {
        let text = frame(&format!(r#""id":1,"method":"shutdown","params":{params}"#));
        assert_eq!(refusal(&text), Some(json!([1, -32602])));
    }
    assert_eq!(CODEC.encode_request::<Shutdown>(&1.into(), &()).unwrap(), bare);
    let call = ClientCall::Shutdown(());
    assert_eq!(ClientCall::from_parts("shutdown", &call.params()), Some(Ok(call)));
}

#[test]
fn params_that_are_left_out_are_empty_in_the_methods_own_way() {
    assert_eq!(
        rewritten(&frame(r#""id":1,"method":"sum""#)),
        frame(r#""id":1,"method":"sum","params":[]"#)
    );
    let fault = |method| {
        decode_client_inbound(&frame(&format!(r#""id":1,"method":"{method}""#)))
            .unwrap_err()
            .fault()
            .to_string()
    };
    assert_eq!(fault("balance_get"), "/params: expected 1 to 3 items, found 0");
    assert!(fault("message").starts_with("/params/text: expected the required member"));
}

#[test]
fn a_methods_name_is_escaped() {
    let text = CODEC.encode_request::<Say>(&1.into(), &SayParams::new("a".into())).unwrap();
    assert_eq!(text, frame(r#""id":1,"method":"say \"é\"","params":{"text":"a"}"#));
}

#[test]
fn one_name_is_a_call_or_a_notification_by_its_id_wherever_that_stands() {
    let call = frame(r#""id":1,"method":"message","params":{"text":"a"}"#);
    assert_eq!(rewritten(&frame(r#""method":"message","params":{"text":"a"},"id":1"#)), call);
    let notification = frame(r#""method":"message","params":{"volume":1}"#);
    assert_eq!(rewritten(&notification), notification);
    assert_eq!(
        refusal(&frame(r#""method":"message","params":{"volume":1},"id":1"#)),
        Some(json!([1, -32602]))
    );
}

#[test]
fn each_side_is_sent_only_the_other_sides_methods() {
    let ping = frame(r#""id":1,"method":"ping""#);
    assert!(decode_client_inbound(&ping).is_ok() && decode_server_inbound(&ping).is_ok());
    let progress = frame(r#""method":"progress","params":[5]"#);
    assert!(matches!(
        decode_server_inbound(&progress),
        Ok(Frame::Notification(ServerNotification::Progress(_)))
    ));
    assert!(
        decode_client_inbound(&progress)
            .unwrap_err()
            .to_string()
            .ends_with("which only the server sends")
    );
    assert_eq!(refusal(&progress), None);
}

#[test]
fn no_notification_and_no_response_is_answered() {
    for members in [
        r#""method":"unknown""#,
        r#""method":"""#,
        r#""method":"sum","params":[2]"#,
        r#""method":"message","params":{"volume":"loud"}"#,
        r#""id":1,"result":1,"error":{}"#,
        r#""id":[],"error":{"code":1,"message":"m"}"#,
    ] {
        assert_eq!(refusal(&frame(members)), None, "{members}");
    }
}

#[test]
fn a_bad_request_is_answered_with_its_id_wherever_that_can_be_read() {
    assert_eq!(refusal(&frame(r#""stray":1,"id":"4","method":"sum""#)), Some(json!(["4", -32600])));
    assert_eq!(refusal(r#"{"id":"4","method":"sum"}"#), Some(json!(["4", -32600])));
    assert_eq!(refusal(&frame(r#""id":4,"method":8"#)), Some(json!([4, -32600])));
    assert_eq!(refusal(&frame(r#""method":8"#)), Some(json!([null, -32600])));
    assert_eq!(refusal(&frame(r#""id":4,"id":5,"method":"sum""#)), Some(json!([null, -32600])));
    assert_eq!(refusal(r#"{"id":4,"result":"#), Some(json!([null, -32700])));
}

#[test]
fn a_bad_request_answers_no_call() {
    let answered =
        |members| decode_client_inbound(&frame(members)).unwrap_err().answered_id().cloned();
    assert_eq!(
        [r#""id":1,"method":5"#, r#""id":1,"error":5"#].map(answered),
        [None, Some(1.into())]
    );
}

#[test]
fn an_error_with_no_id_decodes_in_both_directions_and_moltzap_tells_of_it() {
    let text = frame(r#""id":null,"error":{"code":-32700,"message":"Parse error"}"#);
    assert_eq!(rewritten(&text), text);
    assert!(matches!(decode_server_inbound(&text), Ok(Frame::Error(it)) if it.id.is_null()));
    let refused = moltzap_protocol::decode_server_inbound(&text).unwrap_err();
    assert!(
        refused.to_string().ends_with("the frame has the error Parse error (-32700)"),
        "{refused}"
    );
}

#[test]
fn a_batch_is_split_within_its_limit() {
    assert_eq!(
        CODEC.split_batch(" [ 1 , [2], {\"a\":\"]\"} ] "),
        Some(Ok(vec!["1", "[2]", r#"{"a":"]"}"#]))
    );
    assert_eq!(
        (CODEC.split_batch("{}"), moltzap_protocol::Codec::new().split_batch("[1]")),
        (None, None)
    );
    let small = Codec::<Protocol>::with_limits(Limits::new().with_max_batch(2).with_max_depth(2));
    let kind = |text: &str| small.split_batch(text).unwrap().err().map(|it| it.kind());
    use MalformedKind::{InvalidEnvelope, NotJson, TooDeep, TooLarge};
    assert_eq!(
        ["[[[[[]]]],2]", "[1,2,3]", "[]", "[1,", "[1] x", &crate::support::nested(600)].map(kind),
        [None, Some(TooLarge), Some(InvalidEnvelope), Some(NotJson), Some(NotJson), Some(TooDeep)]
    );
}

#[test]
fn errors_that_share_a_code_are_told_apart_by_their_data_and_then_their_message() {
    let pick = |message: &str, data: Option<&str>| {
        let error = RpcError::new(-32000, message);
        let data = data.map(|it| it.parse::<moltzap_protocol::wire::JsonValue>().unwrap());
        let error = data.iter().fold(error, RpcError::with_data);
        format!("{:?}", PingErrors::from_wire(error)).split('(').next().unwrap().to_owned()
    };
    assert_eq!(pick("No funds", None), "NoFundsError");
    assert_eq!(pick("Nonce too low", None), "NonceError");
    assert_eq!(pick("other words", Some(r#"{"missing":1}"#)), "NoFundsError");
    assert_eq!(pick("No funds", Some("7")), "NonceError");
    assert_eq!(pick("Nonce too low", Some(r#"{"missing":1}"#)), "NoFundsError");
    assert!(matches!(
        PingErrors::from(NonceError::new().with_message("No funds")),
        PingErrors::Nonce(_)
    ));
}

#[test]
fn required_data_is_part_of_the_error() {
    let hash: Hash = "0xff".parse().unwrap();
    assert_eq!(RevertedError::new(&hash).data(), Ok(hash));
    let PingErrors::Reverted(bare) = PingErrors::from_wire(RpcError::new(3, "Reverted")) else {
        panic!()
    };
    assert!(bare.data().is_err());
}

#[test]
fn check_judges_each_frame_of_a_batch_and_knows_who_sends_what() {
    let label =
        |role: &str, text: String| json!({ "as": role, "connection": 1, "text": text }).to_string();
    let (ping, progress) =
        (frame(r#""id":1,"method":"ping""#), frame(r#""method":"progress","params":[5]"#));
    let capture = [
        format!("[{ping},{progress},{}]", frame(r#""id":2,"method":"sum","params":[1]"#)),
        frame(r#""id":1,"error":{"code":3,"message":"Reverted"}"#),
        frame(r#""id":null,"error":{"code":-32600,"message":"Invalid"}"#),
        label("client-inbound", progress),
    ];
    let text = capture.join("\n");
    let shown = Checker::new(Judge::of::<Protocol>(), text.as_bytes())
        .unwrap()
        .map(Result::unwrap)
        .map(|it| match it.verdict {
            Verdict::Reject { path, .. } => format!("{} {path}", it.line),
            verdict => format!("{} {verdict:?}", it.line),
        });
    assert_eq!(
        Vec::from_iter(shown),
        ["1 Request", "1 Notification", "1 /2/params/0", "2 /error/data", "3 Error", "4 /method"]
    );
}

#[test]
fn a_bundle_has_format_2_only_if_it_needs_that() {
    assert_eq!(Bundle::of::<Protocol>().unwrap().as_value()["format"], 2);
    assert_eq!(crate::support::bundle().as_value()["format"], 1);
    let moltzap: Bundle = crate::support::bundle().to_string().parse().unwrap();
    assert_eq!(
        moltzap.dialect(),
        <moltzap_protocol::catalog::Protocol as moltzap_protocol::rpc::Protocol>::INFO.dialect()
    );
}
