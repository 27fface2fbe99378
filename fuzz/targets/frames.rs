//! Frames of both directions: serde_json agrees on what is JSON, and what decodes survives a round trip.
#![no_main]

use moltzap_protocol::Codec;
use moltzap_protocol::catalog::Protocol as MoltZap;
use moltzap_protocol::rpc::{Catalog, Frame, MalformedKind, Protocol};
use moltzap_protocol::wire::{JsonValue, Wire};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    decode::<<MoltZap as Protocol>::ClientCall>(text, is_json);
    decode::<<MoltZap as Protocol>::ServerCall>(text, is_json);
    if let (Ok(ours), Ok(theirs)) = (JsonValue::from_json(text), text.parse::<Value>()) {
        let ours = ours.to_json().unwrap().parse().unwrap();
        assert!(same(&ours, &theirs), "{ours} is not {theirs}");
    }
});

fn decode<C: Catalog + PartialEq>(text: &str, is_json: bool) {
    let codec = Codec::new();
    let frame = match codec.decode::<C>(text) {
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
    let again = codec.decode::<C>(&written).unwrap();
    assert!(again == frame && codec.encode(&again).unwrap() == written, "{written}");
    // A `Value` has its keys sorted, which takes other paths through the decoder.
    if let Ok(value) = text.parse::<Value>() {
        codec.decode::<C>(&value.to_string()).unwrap();
    }
    if let Frame::Success(success) = frame {
        for method in <MoltZap as Protocol>::ClientCall::INFO.methods() {
            let _verdict = method.check_result(&success.result);
        }
    }
}

/// Equality, with numbers read as JavaScript reads them.
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}
