//! A protocol with every form of the DSL, and one with a wide and recursive type. The decoder and the
//! loaded bundle agree on each frame and each result, and what decodes survives a round trip.
#![no_main]

use std::sync::LazyLock;

use every_form::Protocol as EveryForm;
use moltzap_protocol::rpc::{Codec, Contract, Frame, Limits, Protocol};
use moltzap_protocol::schema::Bundle;
use moltzap_protocol::wire::{Invalid, JsonValue, RawJson};

/// A record of over 24 members is read by other code than a narrow one, and lives on the heap meanwhile.
mod wide {
    use moltzap_protocol::dsl::*;

    macro_rules! with_fields {
        ($($field:ident)*) => {
            declare! {
                entity! { name = Wide, fields = {
                    n: u8, $($field: Option<Text<1, 40>>,)* next: Option<Box<Self>>, more: Option<Vec<Tree>>, ..
                } }
                tagged! { name = Tree, tag = "type", variants = { Leaf, Wide(Wide), Fork { inner: Vec<Tree> } } }
                rpc! { method = "wide", name = Take, params = Wide, result = Tree }
            }
        };
    }
    with_fields!(a b c d e f g h i j k l m o p q r s t u v w x y z aa ab ba bb abc);
    protocol! {}
}

static EVERY_FORM: LazyLock<Bundle> = LazyLock::new(|| Bundle::of::<EveryForm>().unwrap());
static WIDE: LazyLock<Bundle> = LazyLock::new(|| Bundle::of::<wide::Protocol>().unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    frame::<wide::Protocol>(&WIDE, text);
    match Codec::<EveryForm>::new().split_batch(text) {
        None => frame::<EveryForm>(&EVERY_FORM, text),
        Some(Ok(frames)) => frames.into_iter().for_each(|it| frame::<EveryForm>(&EVERY_FORM, it)),
        Some(Err(malformed)) => assert!(malformed.needs_reply()),
    }
});

fn frame<P: Protocol>(bundle: &Bundle, text: &str) {
    let codec = Codec::<P>::new();
    let loaded = Bundle::decode_from_client(bundle, Limits::new(), text).frame;
    match (codec.decode_client_inbound(text), loaded) {
        (Ok(frame), Ok(_)) => {
            let written = codec.encode(&frame).unwrap();
            assert_eq!(codec.decode_client_inbound(&written).unwrap(), frame, "{written}");
            if let Frame::Success(success) = frame {
                results::<P>(bundle, &success.result);
            }
        }
        (Err(ours), Err(_)) => drop(codec.encode_response(&ours.reply()).unwrap()),
        // A loaded bundle holds the params whole, and so sees into members that the decoder ignores.
        (Ok(_), Err(_)) if cannot_be_held(text) => {}
        (Err(refusal), Ok(_)) | (Ok(_), Err(refusal)) => {
            assert!(may_differ(refusal.fault()), "{refusal}")
        }
    }
}

fn results<P: Protocol>(bundle: &Bundle, result: &RawJson) {
    let Ok(value) = result.parse::<JsonValue>() else { return };
    for method in P::INFO.methods().into_iter().filter(|it| it.result.is_some()) {
        let schema = bundle.method(method.name).and_then(|it| it.result).unwrap();
        match (method.check_result(result), bundle.graph().takes(schema, &value)) {
            (Ok(()), taken) => assert_ne!(taken, Some(false), "{}", method.name),
            (Err(fault), taken) => {
                assert!(taken != Some(true) || may_differ(&fault), "{}: {fault}", method.name)
            }
        }
    }
}

/// Whether it has a key twice, or a number past the range of a float.
fn cannot_be_held(text: &str) -> bool {
    text.parse::<JsonValue>().is_err()
}

/// Each of the two has a limit of its own on the work that nested unions may take.
fn may_differ(fault: &Invalid) -> bool {
    ["readings of the text", "of stack", "can be checked"]
        .iter()
        .any(|limit| fault.expected().contains(limit))
}
