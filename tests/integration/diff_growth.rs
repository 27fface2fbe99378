//! Small bundles whose witnesses or exports could be far larger than they are.

use moltzap_protocol::schema::{Bundle, Verdict, diff};
use serde_json::{Value, json};

use crate::support::bundle_around;

fn to(name: impl std::fmt::Display) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn record(members: impl IntoIterator<Item = (String, Value)>) -> Value {
    let members = serde_json::Map::from_iter(members);
    let required = Vec::from_iter(members.keys().cloned());
    json!({ "type": "object", "additionalProperties": false, "properties": members, "required": required })
}

fn text(version: u32) -> Value {
    json!({ "type": "string", "maxLength": 10 - version })
}

/// Checks that old clients are told of a break, in a report of bounded size.
#[track_caller]
fn assert_report_is_small(findings: usize, definitions: impl Fn(u32) -> Value) {
    let [old, new] = [0, 1].map(|version| bundle_around(&to("Root"), &definitions(version)));
    let diff = diff(&old, &new);
    assert_eq!(diff.findings().len(), findings);
    assert!(diff.findings().iter().all(|it| it.old_clients.verdict >= Verdict::Unknown));
    assert!(diff.to_json().len() < 1 << 20, "{} bytes", diff.to_json().len());
}

#[test]
fn a_long_lists_witness_is_as_long_as_its_bound_and_takes_one_line() {
    assert_report_is_small(5, |version| {
        let item = record([("x".to_owned(), json!({ "type": "integer" }))]);
        let list = json!({ "type": "array", "items": item, "maxItems": 20_000 / (1 + version) });
        json!({ "Root": record((0..5).map(|n| (format!("list{n}"), list.clone()))) })
    });
}

#[test]
fn each_member_of_a_wide_object_has_a_witness_of_that_width() {
    assert_report_is_small(
        200,
        |version| json!({ "Root": record((0..200).map(|n| (format!("f{n}"), text(version)))) }),
    );
}

#[test]
fn a_witness_that_doubles_at_each_level_is_not_built() {
    assert_report_is_small(1, |version| {
        let level = |n: u32| record(["l", "r"].map(|side| (side.to_owned(), to(n + 1))));
        let mut definitions = Value::from_iter((0..30).map(|n| (n.to_string(), level(n))));
        definitions["30"] = text(version);
        definitions["Root"] = to(0);
        definitions
    });
}

#[test]
fn params_that_many_methods_share_are_repeated_only_where_the_format_asks() {
    let params = record((0..100).map(|n| (format!("f{n}"), text(0))));
    let mut document = bundle_around(&to("Root"), &json!({ "Root": params })).as_value().clone();
    let method = document["methods"]["m"].clone();
    document["methods"] = Value::from_iter((0..100).map(|n| (format!("m{n}"), method.clone())));
    document["catalogs"] = json!({});
    let bundle: Bundle = document.to_string().parse().unwrap();
    // OpenRPC asks each method to list its own params, so there they are repeated, and no more.
    assert_eq!(bundle.to_openrpc().matches("maxLength").count(), 100 + 100 * 100);
    assert_eq!(bundle.to_typescript().matches("f99").count(), 1);
    assert!(bundle.to_markdown().matches("| `f99` |").count() <= 2);
}
