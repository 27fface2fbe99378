//! What the diff sees of changes that keep the JSON's form.

use moltzap_protocol::schema::{Bundle, Verdict, Waiver, diff};
use serde_json::{Value, json};

fn to(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

/// A bundle whose one method has these params, and whose definitions are `brands`, all of one form.
fn bundle(brands: &[&str], fields: Value) -> Bundle {
    let definition = |name: &&str| {
        (
            name.trim_end_matches('!').to_owned(),
            json!({ "type": "string", "x-secret": name.ends_with('!') }),
        )
    };
    let params = json!({ "type": "object", "properties": fields, "additionalProperties": false });
    let document = json!({
        "format": 1, "protocolVersion": "1", "layers": [{ "name": "l", "mayUse": [] }], "catalogs": { "user": ["pay"] },
        "methods": { "pay": { "layer": "l", "sender": "client", "params": params, "result": {} } },
        "notifications": {}, "errors": [], "definitions": Value::from_iter(brands.iter().map(definition)),
    });
    document.to_string().parse().unwrap()
}

fn found(old: &Bundle, new: &Bundle) -> Vec<String> {
    diff(old, new).findings().iter().map(|it| format!("{} at {}", it.rule, it.place)).collect()
}

#[test]
fn a_field_that_moves_to_another_brand_fails_until_it_is_waived() {
    type Form = fn(Value) -> Value;
    let forms: [(Form, &str); 4] = [
        (|it| it, ""),
        (|it| json!({ "allOf": [it], "description": "An id." }), ""),
        (|it| json!({ "anyOf": [it, { "type": "null" }] }), ""),
        (|it| json!({ "type": "array", "items": it }), "[]"),
    ];
    for (form, suffix) in forms {
        let [old, new] = ["PaymentId", "InvoiceId"]
            .map(|it| bundle(&["PaymentId", "InvoiceId"], json!({ "id": form(to(it)) })));
        let place = format!("pay:params.id{suffix}");
        assert_eq!(found(&old, &new), [format!("brand-changed at {place}")]);
        assert!(!diff(&old, &new).old_clients_work());
        assert!(diff(&old, &new).waive(&[Waiver::new("brand-changed", &place)]).old_clients_work());
    }
}

#[test]
fn renaming_introducing_or_dropping_a_brand_is_free() {
    let old = bundle(&["A", "B"], json!({ "a": to("A"), "b": to("B"), "c": { "type": "string" } }));
    let new = bundle(&["X", "Y"], json!({ "a": to("X"), "b": { "type": "string" }, "c": to("Y") }));
    assert_eq!(found(&old, &new), [""; 0]);
}

#[test]
fn a_move_is_seen_among_renames_splits_and_merges() {
    let fields =
        |[a, b, c, d]: [&str; 4]| json!({ "a": to(a), "b": to(b), "c": to(c), "d": to(d) });
    let old = bundle(&["A", "B"], fields(["A", "A", "A", "B"]));
    for (brands, new, place) in [
        (&["X", "Y"][..], ["X", "X", "Y", "Y"], "c"),
        (&["A", "B", "Fresh"], ["A", "Fresh", "A", "B"], "b"),
        (&["A"], ["A", "A", "A", "A"], "d"),
    ] {
        assert_eq!(
            found(&old, &bundle(brands, fields(new))),
            [format!("brand-changed at pay:params.{place}")]
        );
    }
}

#[test]
fn a_secret_that_is_one_no_more_is_a_finding_and_a_new_one_is_none() {
    let fields = json!({ "a": to("Key"), "b": to("Key") });
    let (secret, plain) = (bundle(&["Key!"], fields.clone()), bundle(&["Key"], fields));
    assert_eq!(found(&secret, &plain), ["secret-removed at Key"]);
    assert_eq!(diff(&secret, &plain).findings()[0].old_clients.verdict, Verdict::Warning);
    assert_eq!(found(&plain, &secret), [""; 0]);
    let unbranded = bundle(&["Key!"], json!({ "a": to("Key"), "b": { "type": "string" } }));
    assert_eq!(found(&secret, &unbranded), ["secret-removed at pay:params.b"]);
    assert_eq!(crate::support::bundle().as_value()["definitions"]["AgentKey"]["x-secret"], true);
}
