//! On every form of the DSL, the decoder, our validator and the `jsonschema` crate agree.

use every_form::*;
use fastrand::Rng;
use moltzap_protocol::rpc::{Call, Codec, Method};
use moltzap_protocol::schema::generate::{Generator, Style};
use moltzap_protocol::schema::graph::Graph;
use moltzap_protocol::schema::{self, Bundle};
use moltzap_protocol::wire::{JsonValue, Wire};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::random_schemas::pick;
use crate::support::{assert_current, validator};

/// Changes one place of `value`, without regard to any schema. `donor` gives parts that fit elsewhere.
fn spoil(random: &mut Rng, value: &mut Value, donor: &Value) {
    let within = match value {
        Value::Array(items) => Vec::from_iter(items),
        Value::Object(members) => members.values_mut().collect(),
        _ => Vec::new(),
    };
    let inner = random.choice(within).filter(|_| random.u8(..3) > 0);
    if let Some(inner) = inner {
        return spoil(random, inner, donor);
    }
    let odd = [
        json!(null),
        json!(true),
        json!(0),
        json!(-1),
        json!(2.5),
        json!(256),
        json!(""),
        json!("text"),
        json!([]),
        json!({}),
    ];
    let other = if random.u8(..4) == 0 { donor.clone() } else { pick(random, &odd) };
    match (value, random.u8(..4)) {
        (Value::Array(items), 0) => _ = items.pop(),
        (Value::Array(items), 1) => items.push(items.first().cloned().unwrap_or(other)),
        (Value::Array(items), 2) => items.reverse(),
        (Value::Object(members), 0) => members.retain(|_, _| random.u8(..3) > 0),
        (Value::Object(members), 1) => {
            members.insert(
                pick(random, &["x", "tip", "blob", "type", "mark", "also", "note"]).to_owned(),
                other,
            );
        }
        (Value::Object(members), 2) => {
            members.extend(donor.as_object().cloned().unwrap_or_default());
        }
        (value, _) => *value = other,
    }
}

/// Holds `T` against its schemas, and gives how many values were taken and how many refused.
fn agree<T: Wire + Serialize + DeserializeOwned>() -> [usize; 2] {
    let (graph, root) = Graph::of_shape(T::SHAPE);
    let oracle = validator(&schema::of::<T>().unwrap());
    let name = std::any::type_name::<T>();
    let rounds = std::env::var("MOLTZAP_ROUNDS").map_or(120, |rounds| rounds.parse().unwrap());
    let mut counts = [0, 0];
    for seed in 0..rounds {
        let (mut choices, random) = (Rng::with_seed(seed), &mut Rng::with_seed(seed));
        let choose = &mut |options| choices.usize(..options);
        let mut generator = Generator::new(&graph, Style::Awkward, choose);
        let [valid, donor] =
            [(); 2].map(|()| generator.value(root).unwrap_or_else(|| panic!("no value of {name}")));
        assert!(T::from_json(&valid.to_string()).is_ok(), "seed {seed}: {name} refuses {valid}");
        let near_miss = generator.near_miss(root, &valid).map(|miss| miss.json);
        let spoilt = [(); 6].map(|()| {
            let mut value = Value::from(&valid);
            spoil(random, &mut value, &Value::from(&donor));
            JsonValue::try_from(&value).unwrap()
        });
        for value in near_miss.into_iter().chain(spoilt).chain([valid]) {
            // The oracle sees a value as serde_json holds it, and so must the others.
            let held = Value::from(&value);
            let text = held.to_string();
            // It compares such a number as the float that it is, and we compare its digits.
            if text.contains("e+1") {
                continue;
            }
            let decoded = T::from_json(&text);
            let others = [
                graph.validate(root, &text.parse().unwrap()).is_ok(),
                oracle.is_valid(&held),
                serde_json::from_str::<T>(&text).is_ok(),
            ];
            assert_eq!(others, [decoded.is_ok(); 3], "seed {seed}: {name} on {text}: {decoded:?}");
            counts[usize::from(decoded.is_err())] += 1;
            let Ok(decoded) = decoded else { continue };
            for written in [decoded.to_json().unwrap(), serde_json::to_string(&decoded).unwrap()] {
                assert_eq!(
                    T::from_json(&written).as_ref(),
                    Ok(&decoded),
                    "seed {seed}: {text} as {written}"
                );
                assert!(
                    oracle.is_valid(&written.parse().unwrap()),
                    "seed {seed}: {name} wrote {written}"
                );
            }
        }
    }
    counts
}

fn agree_on_call<M>() -> Vec<[usize; 2]>
where
    M: Call<Params: Serialize + DeserializeOwned, Result: Serialize + DeserializeOwned>,
{
    vec![agree::<M::Params>(), agree::<M::Result>()]
}

#[test]
fn the_decoder_and_two_validators_agree_and_every_value_decodes_to_itself() {
    let counts = [
        agree_on_call::<BalanceGet>(),
        agree_on_call::<Subtract>(),
        agree_on_call::<Sum>(),
        agree_on_call::<Shutdown>(),
        agree_on_call::<Say>(),
        agree_on_call::<Objects>(),
        agree_on_call::<Unions>(),
        agree_on_call::<Configure>(),
        agree_on_call::<Ping>(),
        vec![
            agree::<<Progress as Method>::Params>(),
            agree::<Price>(),
            agree::<Chain>(),
            agree::<Nest>(),
        ],
    ];
    assert!(
        counts.concat().iter().all(|[taken, refused]| *taken >= 100 && *refused >= 50),
        "{counts:?}"
    );
}

#[test]
fn schemars_describes_each_form_as_the_bundle_does() {
    fn takes<T: schemars::JsonSchema>(value: Value) -> bool {
        jsonschema::is_valid(schemars::schema_for!(T).as_value(), &value)
    }
    assert!(
        takes::<BalanceGetParams>(json!(["0xff", null, true]))
            && !takes::<BalanceGetParams>(json!([1]))
    );
    assert!(
        takes::<Sundry>(json!({ "pair": [1, "a"] }))
            && !takes::<Sundry>(json!({ "pair": ["a", 1] }))
    );
    assert!(
        takes::<Content>(json!({ "type": "video" }))
            && !takes::<Content>(json!({ "type": "text" }))
    );
    assert!(
        takes::<Transaction>(json!({ "hash": "" }))
            && !takes::<Transaction>(json!({ "hash": "", "blob": 1 }))
    );
}

#[test]
fn the_bundle_and_its_exports_are_those_that_have_been_read() {
    let bundle = Bundle::of::<Protocol>().unwrap();
    assert_current("tests/every-form/protocol.json", &bundle.to_string());
    assert_current("tests/every-form/protocol.md", &bundle.to_markdown());
    assert_eq!(bundle.to_string().parse::<Bundle>().unwrap(), bundle);
    assert!(
        bundle.to_typescript().contains("signed?: number /* JavaScript rounds it beyond 2^53 */;")
    );

    let openrpc: Value = bundle.to_openrpc().parse().unwrap();
    let method = |name: &str| {
        openrpc["methods"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
    };
    let params = method("balance_get")["params"].as_array().unwrap().iter();
    assert_eq!(
        Value::from_iter(params.map(|it| json!([it["name"], it["required"]]))),
        json!([["address", true], ["block", false], ["full", false]])
    );
    let structures =
        ["balance_get", "subtract", "ping"].map(|name| method(name)["paramStructure"].clone());
    assert_eq!(structures, ["by-position", "either", "by-name"]);
    assert_eq!(openrpc["x-notifications"][0]["name"], "message");
}

#[test]
fn the_fuzzers_seeds_are_valid_frames() {
    let codec = Codec::<Protocol>::new();
    for line in include_str!("../every-form/frames.jsonl").lines() {
        for frame in codec.split_batch(line).map_or(vec![line], Result::unwrap) {
            codec.decode_client_inbound(frame).unwrap_or_else(|fault| panic!("{frame}: {fault}"));
        }
    }
}
