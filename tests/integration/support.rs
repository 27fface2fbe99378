use std::path::Path;

use moltzap_protocol::catalog::Protocol;
use moltzap_protocol::schema::{self, Bundle};
use moltzap_protocol::wire::{DateTime, Uri, Uuid, Wire};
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
