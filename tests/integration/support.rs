use std::path::Path;

use moltzap_protocol::catalog::Protocol;
use moltzap_protocol::schema::{self, Bundle};
use moltzap_protocol::wire::{DateTime, Uri, Uuid, Wire};
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::Value;

pub const ID: &str = "577aed9d-e39c-4c67-8471-632d65bb279f";

pub fn request(method: &str, params: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":"r1","method":"{method}","params":{params}}}"#)
}

pub fn success(result: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":"r1","result":{result}}}"#)
}

pub fn nested(levels: usize) -> String {
    "[".repeat(levels) + &"]".repeat(levels)
}

/// Why `T` refuses `json`.
#[track_caller]
pub fn fault<T: Wire>(json: &str) -> String {
    T::from_json(json).expect_err(json).to_string()
}

pub fn bundle() -> Bundle {
    Bundle::of::<Protocol>().unwrap()
}

/// An independent validator. It checks formats with ours, whose grammars have tests of their own.
pub fn validator(schema: &Value) -> jsonschema::Validator {
    fn accepts<T: Wire>(text: &str) -> bool {
        T::from_json(&Value::from(text).to_string()).is_ok()
    }
    jsonschema::draft7::options()
        .should_validate_formats(true)
        .with_format("uuid", accepts::<Uuid>)
        .with_format("date-time", accepts::<DateTime>)
        .with_format("uri", accepts::<Uri>)
        .build(schema)
        .unwrap()
}

/// Whether `T` takes `json`, having checked that its schema says the same.
#[track_caller]
pub fn accepts<T: Wire>(json: &str) -> bool {
    let by_schema =
        validator(&schema::of::<T>().unwrap()).is_valid(&serde_json::from_str(json).unwrap());
    assert_eq!(
        T::from_json(json).is_ok(),
        by_schema,
        "the decoder and the schema differ on {json}"
    );
    by_schema
}

/// Fails unless the committed file at `path`, from the workspace's root, holds `generated`.
#[track_caller]
pub fn assert_current(path: &str, generated: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
    if std::env::var_os("MOLTZAP_UPDATE").is_some() {
        std::fs::write(&file, generated).unwrap();
    }
    let committed = std::fs::read_to_string(file).unwrap_or_default();
    assert!(committed == generated, "{path} is stale; run the tests with MOLTZAP_UPDATE=1");
}

/// A bundle whose one method, `m`, has `schema` as its params.
pub fn bundle_around(schema: &Value, definitions: &Value) -> Bundle {
    let document = serde_json::json!({
        "format": 1, "protocolVersion": "1", "layers": [{ "name": "only", "mayUse": [] }],
        "catalogs": { "server": ["m"] }, "notifications": {}, "errors": [], "definitions": definitions,
        "methods": { "m": { "layer": "only", "sender": "client", "params": schema, "result": {} } },
    });
    document.to_string().parse().unwrap()
}

/// MoltZap's bundle after `edit`.
pub fn edited(edit: impl FnOnce(&mut Value)) -> Bundle {
    let mut document = bundle().as_value().clone();
    edit(&mut document);
    document.to_string().parse().unwrap()
}

/// A validator of the schema at `pointer` in `bundle`.
pub fn validator_at(bundle: &Bundle, pointer: &str) -> jsonschema::Validator {
    let schema = bundle.as_value().pointer(pointer).unwrap();
    validator(
        &serde_json::json!({ "allOf": [schema], "definitions": bundle.as_value()["definitions"] }),
    )
}

/// The diff, with each witness checked by the independent validator.
pub fn checked_diff(old: &Bundle, new: &Bundle) -> schema::Diff {
    let diff = schema::diff(old, new);
    for finding in diff.findings() {
        for (impact, client) in [(&finding.old_clients, 0), (&finding.new_clients, 1)] {
            let Some(witness) = &impact.witness else { continue };
            let takes = |version: usize| {
                validator_at(
                    [old, new][version],
                    [&witness.old_schema, &witness.new_schema][version],
                )
                .is_valid(&witness.value.as_str().parse().unwrap())
            };
            let writer = if witness.writer == moltzap_protocol::rpc::Side::Client {
                client
            } else {
                1 - client
            };
            assert!(
                takes(writer) && !takes(1 - writer),
                "a false witness: {finding:#?}\n{old}\n{new}"
            );
        }
    }
    diff
}

/// A seeded runner, so that every run tries the same cases.
pub fn runner(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::XorShift))
}

#[track_caller]
pub fn for_all<S: Strategy>(cases: u32, strategy: S, check: impl Fn(S::Value)) {
    let outcome = runner(cases).run(&strategy, |value| {
        check(value);
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{:.3000}", failure.to_string());
    }
}
