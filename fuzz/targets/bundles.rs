//! Bundles, through the diff and the exports. The input is two halves around a `|`, and each is a
//! bundle, or the schema of one type of a bundle.
#![no_main]

use moltzap_protocol::schema::generate::{Generator, Style};
use moltzap_protocol::schema::{Bundle, Refusal, diff};
use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let bundles = Vec::from_iter(text.splitn(2, '|').filter_map(bundle));
    for bundle in &bundles {
        assert_eq!(&bundle.to_string().parse::<Bundle>().unwrap(), bundle);
        let unchanged = diff(bundle, bundle);
        assert!(unchanged.findings().is_empty(), "{unchanged}");
        serde_json::from_str::<serde::de::IgnoredAny>(&bundle.to_openrpc()).unwrap();
        for (_, id) in bundle.graph().definitions() {
            let choose = &mut |options| text.len() % options;
            let mut generator =
                Generator::new(bundle.graph(), Style::Awkward, choose).with_budget(500);
            if let Some(value) = generator.value(id) {
                let verdict = bundle.graph().validate(id, &value);
                assert!(!matches!(verdict, Err(Refusal::Invalid(_))), "{value}: {verdict:?}");
            }
        }
        assert!(!bundle.to_typescript().is_empty() && !bundle.to_markdown().is_empty());
    }
    if let [old, new] = &bundles[..] {
        let changes = diff(old, new);
        serde_json::from_str::<serde::de::IgnoredAny>(&changes.to_json()).unwrap();
        assert!(!changes.to_string().is_empty());
    }
});

fn bundle(text: &str) -> Option<Bundle> {
    text.parse().ok().or_else(|| around(text.parse().ok()?).to_string().parse().ok())
}

fn around(schema: Value) -> Value {
    let used = json!({ "$ref": "#/definitions/T" });
    json!({
        "format": 1,
        "protocolVersion": "1",
        "layers": [{ "name": "l", "mayUse": [] }],
        "catalogs": { "all": ["m"] },
        "methods": { "m": {
            "layer": "l", "sender": "client", "idempotent": false, "errors": [],
            "params": { "type": "object", "properties": { "p": used } }, "result": used,
        } },
        "notifications": {},
        "errors": [],
        "definitions": { "T": schema, "U": { "type": "array", "items": used } },
    })
}
