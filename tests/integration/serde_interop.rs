//! These also run with serde_json's optional features on.

use moltzap_protocol::layers::task::{Part, TaskListParams};
use moltzap_protocol::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::support::nested;

tagged! { layer = task, name = Sample, tag = "kind", variants = { Weighted { weight: Float, payload: JsonValue }, Empty } }

const SAMPLE: &str = r#"{"kind":"weighted","weight":0.5,"payload":{"a":[1,0.1,1e+300,null]}}"#;

#[test]
fn floats_and_free_payloads_in_a_union_agree_on_every_route() {
    let sample = Sample::from_json(SAMPLE).unwrap();
    assert!(matches!(&sample, Sample::Weighted { weight, .. } if weight.get() == 0.5));
    assert_eq!(serde_json::from_str::<Sample>(SAMPLE).unwrap(), sample);
    assert_eq!(
        serde_json::from_value::<Sample>(serde_json::to_value(&sample).unwrap()).unwrap(),
        sample
    );
    assert_eq!(serde_json::to_string(&sample).unwrap(), SAMPLE);
    assert_eq!(sample.to_json().unwrap(), SAMPLE);
    assert!(serde_json::from_str::<Sample>(&SAMPLE.replace("0.5", "1e400")).is_err());
}

#[test]
fn serde_refuses_what_the_decoder_refuses_with_the_same_words() {
    for json in
        [r#"{"limit":0}"#, r#"{"limit":null}"#, r#"{"limit":1,"limit":1}"#, r#"{"x":1}"#, "[1]"]
    {
        let ours = TaskListParams::from_json(json).unwrap_err().to_string();
        assert_eq!(serde_json::from_str::<TaskListParams>(json).unwrap_err().to_string(), ours);
    }
    assert_eq!(
        serde_json::from_str::<TaskListParams>(r#"{"limit":1.0}"#).unwrap().limit,
        Some(Int::of::<1>())
    );
    let deep = (0..200).fold(json!([]), |inner, _| json!([inner]));
    assert!(
        serde_json::from_value::<JsonValue>(deep).is_err()
            && serde_json::from_str::<JsonValue>(&nested(100)).is_ok()
    );
}

#[test]
fn our_types_nest_in_a_users_derives() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Stored {
        Sample(Sample),
        Flat {
            n: u8,
            #[serde(flatten)]
            part: Part,
        },
    }
    for json in [SAMPLE, r#"{"n":1,"type":"file","url":"a:b","name":"f","size":12}"#] {
        let stored: Stored = serde_json::from_str(json).unwrap();
        assert_eq!(
            serde_json::to_value(&stored).unwrap(),
            serde_json::from_str::<Value>(json).unwrap()
        );
    }
    assert!(
        serde_json::from_str::<Stored>(r#"{"n":1,"type":"text","text":"a","stray":1}"#).is_err()
    );
}
