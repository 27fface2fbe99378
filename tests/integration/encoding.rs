use moltzap_protocol::Codec;
use moltzap_protocol::layers::task::*;
use moltzap_protocol::layers::transport::NotFoundError;
use moltzap_protocol::prelude::*;
use moltzap_protocol::rpc::{EncodeError, Limits, RequestId};

use crate::support::{ID, nested};

#[test]
fn each_kind_of_frame_is_written_in_upstreams_member_order() {
    let (codec, id) = (Codec::new(), RequestId::from("rpc-1"));
    let send = MessagesSendParams::new(
        ID.parse().unwrap(),
        ID.parse().unwrap(),
        [Part::text("hi".parse().unwrap())].into(),
    );
    assert_eq!(
        codec.encode_request::<MessagesSend>(&id, &send).unwrap(),
        format!(
            r#"{{"jsonrpc":"2.0","id":"rpc-1","method":"messages/send","params":{{"taskId":"{ID}","conversationId":"{ID}","parts":[{{"type":"text","text":"hi"}}]}}}}"#
        )
    );
    assert_eq!(
        codec
            .encode_notification::<TaskFailed>(&TaskFailedParams::new(ID.parse().unwrap()))
            .unwrap(),
        format!(r#"{{"jsonrpc":"2.0","method":"task/failed","params":{{"taskId":"{ID}"}}}}"#)
    );
    assert_eq!(
        codec.encode_success::<TaskLeave>(&id, &TaskLeaveResult {}).unwrap(),
        r#"{"jsonrpc":"2.0","id":"rpc-1","result":{}}"#
    );
    assert_eq!(
        codec.encode_error(None, &NotFoundError::new().with_data(&true)).unwrap(),
        r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32002,"message":"Not found","data":true}}"#
    );
}

#[test]
fn a_frame_that_the_peer_would_refuse_is_not_encoded() {
    rpc! { layer = task, method = "task/dump", params = {}, result = JsonValue }
    let (id, deep) =
        (RequestId::from("r"), |levels| JsonValue::from_json(&nested(levels)).unwrap());
    assert!(Codec::new().encode_success::<TaskDump>(&id, &deep(127)).is_ok());
    assert_eq!(
        Codec::new().encode_success::<TaskDump>(&id, &deep(128)),
        Err(EncodeError::TooDeep { limit: 128 })
    );
    let deep_data = NotFoundError::new().with_data(&deep(127));
    assert_eq!(
        Codec::new().encode_error(Some(&id), &deep_data),
        Err(EncodeError::TooDeep { limit: 128 })
    );

    let small = Codec::with_limits(Limits::new().with_max_bytes(37));
    assert_eq!(
        small.encode_success::<TaskDump>(&id, &deep(1)),
        Err(EncodeError::TooLarge { bytes: 38, limit: 37 })
    );
    assert_eq!(
        Codec::new().encode_success::<TaskDump>(&7.into(), &deep(1)),
        Err(EncodeError::NumericId(7.into()))
    );
}

#[test]
fn a_recursive_value_of_any_depth_is_refused_without_overflowing_the_stack() {
    entity! { layer = task, name = Chain, fields = { next: Option<Box<Chain>> } }
    let mut chain =
        (0..100_000).fold(Chain::new(), |inner, _| Chain::new().with_next(inner.into()));
    assert!(chain.to_json().is_err() && serde_json::to_string(&chain).is_err());
    // Dropping it whole would recurse too.
    while let Some(next) = chain.next.take() {
        chain = *next;
    }
}

#[test]
fn every_character_is_written_as_serde_json_writes_it() {
    let text: String = ('\0'..='\u{3000}').chain(['\u{ffff}', '😀']).collect();
    for start in 0..20 {
        let text = text[start..].to_owned();
        assert_eq!(text.to_json().unwrap(), serde_json::to_string(&text).unwrap());
        assert_eq!(String::from_json(&text.to_json().unwrap()).unwrap(), text);
    }
}
