//! A protocol with every form of the DSL: its decoder and its loaded bundle agree on each frame and
//! each result, and what decodes survives a round trip.
#![no_main]

use std::sync::LazyLock;

use every_form::Protocol as EveryForm;
use moltzap_protocol::rpc::{Codec, Contract, Frame, Limits, Protocol};
use moltzap_protocol::schema::Bundle;
use moltzap_protocol::wire::{Invalid, JsonValue};

static BUNDLE: LazyLock<Bundle> = LazyLock::new(|| Bundle::of::<EveryForm>().unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Codec::<EveryForm>::new().split_batch(text) {
        None => frame(text),
        Some(Ok(frames)) => frames.into_iter().for_each(frame),
        Some(Err(malformed)) => assert!(malformed.needs_reply()),
    }
});

fn frame(text: &str) {
    let codec = Codec::<EveryForm>::new();
    let loaded = Bundle::decode_from_client(&BUNDLE, Limits::new(), text).frame;
    match (codec.decode_client_inbound(text), loaded) {
        (Ok(frame), Ok(_)) => {
            let written = codec.encode(&frame).unwrap();
            assert_eq!(codec.decode_client_inbound(&written).unwrap(), frame, "{written}");
            if let Frame::Success(success) = frame {
                results(&success.result);
            }
        }
        (Err(ours), Err(_)) => drop(codec.encode_response(&ours.reply()).unwrap()),
        (Err(refusal), Ok(_)) | (Ok(_), Err(refusal)) => {
            assert!(may_differ(refusal.fault()), "{refusal}")
        }
    }
}

fn results(result: &moltzap_protocol::wire::RawJson) {
    let Ok(value) = result.parse::<JsonValue>() else { return };
    for method in EveryForm::INFO.methods().into_iter().filter(|it| it.result.is_some()) {
        let schema = BUNDLE.method(method.name).and_then(|it| it.result).unwrap();
        match (method.check_result(result), BUNDLE.graph().takes(schema, &value)) {
            (Ok(()), taken) => assert_ne!(taken, Some(false), "{}", method.name),
            (Err(fault), taken) => {
                assert!(taken != Some(true) || may_differ(&fault), "{}: {fault}", method.name)
            }
        }
    }
}

/// Each of the two has a limit of its own on the work that nested unions may take.
fn may_differ(fault: &Invalid) -> bool {
    ["readings of the text", "of stack", "can be checked"]
        .iter()
        .any(|limit| fault.expected().contains(limit))
}
