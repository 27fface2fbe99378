//! The graph's validator and generator, held against the `jsonschema` crate.

use fastrand::Rng;
use moltzap_protocol::schema::generate::{Generator, Style};
use moltzap_protocol::schema::{Bundle, Refusal};
use moltzap_protocol::wire::JsonValue;
use serde_json::{Value, json};

use crate::random_schemas::{mutate, pick, schema, value};
use crate::support::{bundle_around, validator_at};

fn judge(bundle: &Bundle, value: &Value) -> Result<(), Refusal> {
    let params = bundle.method("m").unwrap().params;
    bundle.graph().validate(params, &value.to_string().parse().unwrap())
}

/// `first`, joined with further random schemas by a keyword that the DSL never writes.
fn combined(random: &mut Rng, first: &Value) -> Value {
    let [second, third] = [(); 2].map(|()| schema(random, 1));
    match random.u8(..10) {
        0 => json!({ "allOf": [first, second] }),
        1 => json!({ "allOf": [first], "not": second }),
        2 => json!({ "if": first, "then": second, "else": third }),
        3 => json!({ "allOf": [first], "contains": second }),
        4 => json!({ "allOf": [first], "dependencies": { "a": ["b"], "c": second } }),
        5 => json!({ "patternProperties": { "^[ab]": first }, "additionalProperties": second }),
        6 => {
            json!({ "allOf": [first], "propertyNames": { "pattern": pick(random, &["^a", "^.$"]) } })
        }
        _ => first.clone(),
    }
}

#[test]
fn the_validator_and_the_generator_agree_with_an_independent_validator() {
    let rounds = std::env::var("MOLTZAP_ROUNDS").map_or(800, |rounds| rounds.parse().unwrap());
    let (mut taken, mut refused, mut generated) = (0, 0, 0);
    for seed in 0..rounds {
        let random = &mut Rng::with_seed(seed);
        let plain = schema(random, 2);
        let mut neighbour = plain.clone();
        mutate(random, &mut neighbour);
        let root = combined(random, &plain);
        let bundle =
            bundle_around(&json!({ "$ref": "#/definitions/Root" }), &json!({ "Root": root }));
        let oracle = validator_at(&bundle, "/methods/m/params");

        for source in [&plain, &neighbour].repeat(10) {
            let value = value(random, source, source, 0);
            match (judge(&bundle, &value), oracle.is_valid(&value)) {
                (Ok(()), true) => taken += 1,
                (Err(Refusal::Invalid(fault)), false) => {
                    // A missing member is reported at its own path, below an object that is there.
                    let parent = fault.path().rsplit_once('/').map_or("", |(parent, _)| parent);
                    assert!(value.pointer(parent).is_some(), "seed {seed}: {fault} in {value}");
                    refused += 1;
                }
                (ours, theirs) => panic!("seed {seed}: {ours:?} but {theirs} on {value}\n{root}"),
            }
        }
        let params = bundle.method("m").unwrap().params;
        let choose = &mut |options| random.usize(..options);
        if let Some(value) = Generator::new(bundle.graph(), Style::Awkward, choose).value(params) {
            assert!(oracle.is_valid(&value.clone().into()), "seed {seed}: {value}\n{root}");
            generated += 1;
        }
    }
    assert!(taken > 4 * rounds && refused > 4 * rounds && generated > rounds * 3 / 4);
}

#[test]
fn what_the_validator_cannot_check_is_named_and_never_passed() {
    for (schema, cause) in [
        (json!({ "type": "string", "shouting": true }), r#"the keyword "shouting" is unknown"#),
        (json!({ "type": "string", "format": "isbn" }), r#"the format "isbn" is unknown"#),
        (json!({ "type": "string", "not": { "unevaluatedItems": false } }), "unevaluatedItems"),
        (json!({ "type": "string", "pattern": "(?=a)" }), "look-around"),
    ] {
        let bundle = bundle_around(&schema, &json!({}));
        let refusal = judge(&bundle, &json!("a")).unwrap_err();
        assert!(matches!(&refusal, Refusal::Undecided(it) if it.contains(cause)), "{refusal}");
        assert!(matches!(judge(&bundle, &json!(1)), Err(Refusal::Invalid(_))), "{schema}");
    }
}

#[test]
fn overlapping_unions_within_one_another_take_bounded_time_and_stack() {
    let list = json!({ "type": "array", "items": { "$ref": "#/definitions/Either" } });
    let either = json!({ "anyOf": [list, { "allOf": [list], "minItems": 1 }] });
    let bundle = bundle_around(&list, &json!({ "Either": either }));
    let deep: JsonValue = format!("{}0{}", "[".repeat(120), "]".repeat(120)).parse().unwrap();
    let params = bundle.method("m").unwrap().params;
    assert!(bundle.graph().validate(params, &deep).is_err());
}
