//! Frames of both directions: serde_json agrees on what is JSON, and what decodes survives a round trip.
#![no_main]

use moltzap_protocol::Codec;
use moltzap_protocol::catalog::Protocol as MoltZap;
use moltzap_protocol::rpc::{Catalog, Frame, MalformedFrame, MalformedKind, Protocol};
use moltzap_protocol::wire::{JsonValue, Wire};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    decode(Codec::decode_client_inbound, text, is_json);
    decode(Codec::decode_server_inbound, text, is_json);
    if let (Ok(ours), Ok(theirs)) = (JsonValue::from_json(text), text.parse::<Value>()) {
        let written = ours.to_json().unwrap();
        assert_eq!(JsonValue::from_json(&written).unwrap(), ours);
        assert_eq!(written.parse::<Value>().unwrap(), theirs, "{written}");
    }
});

fn decode<C: Catalog, N: Catalog>(
    decode: impl Fn(&Codec, &str) -> Result<Frame<C, N>, MalformedFrame>,
    text: &str,
    is_json: bool,
) {
    let codec = Codec::new();
    let frame = match decode(&codec, text) {
        Ok(frame) => frame,
        Err(malformed) => {
            // Reading stops at too deep a value, whatever follows it.
            let kind = malformed.kind();
            assert!(
                kind == MalformedKind::TooDeep || (kind != MalformedKind::NotJson) == is_json,
                "{malformed}"
            );
            codec.encode_response(&malformed.reply()).unwrap().parse::<Value>().unwrap();
            return;
        }
    };
    assert!(is_json);
    let written = codec.encode(&frame).unwrap();
    let again = decode(&codec, &written).unwrap();
    assert!(again == frame && codec.encode(&again).unwrap() == written, "{written}");
    // A `Value` has its keys sorted, which takes other paths through the decoder.
    if let Ok(value) = text.parse::<Value>() {
        decode(&codec, &value.to_string()).unwrap();
    }
    if let Frame::Success(success) = frame {
        for method in <MoltZap as Protocol>::ClientCall::INFO.methods() {
            let _verdict = method.check_result(&success.result);
        }
    }
}
