//! Reading other kinds of specification. `.ci/specs` holds the readers against the real ones.

use moltzap_protocol::rpc::Side;
use moltzap_protocol::schema::{Bundle, Verdict, diff};
use moltzap_protocol_tools::capture::{Checker, Judge};
use moltzap_protocol_tools::spec::Spec;
use serde_json::{Value, json};

use crate::support::{bundle, checked_diff};

/// An OpenRPC document whose one method, `m`, has one param, `p`.
pub fn openrpc(schema: Value, schemas: Value) -> Value {
    json!({
        "openrpc": "1.2.6", "info": { "title": "T", "version": "1" },
        "methods": [{
            "name": "m", "params": [{ "name": "p", "required": true, "schema": schema }],
            "result": { "name": "r", "schema": true },
        }],
        "components": { "schemas": schemas },
    })
}

/// An ACP schema in draft 2020-12, whose one method, `m`, has the member `p`.
fn acp(schema: Value) -> Value {
    json!({ "$schema": "https://json-schema.org/draft/2020-12/schema", "$defs": {
        "MRequest": { "x-method": "m", "x-side": "agent", "properties": { "p": schema } },
        "MResponse": { "x-method": "m" },
        "Short": { "maxLength": 2 },
    } })
}

pub fn read(document: &Value) -> Spec {
    document.to_string().parse().unwrap()
}

fn fault(document: &Value) -> String {
    document.to_string().parse::<Spec>().unwrap_err().to_string()
}

fn takes(spec: &Spec, params: Value) -> bool {
    spec.bundle().parse_call("m", &params.to_string()).unwrap().is_ok()
}

fn senders(spec: &Spec, method: &str) -> Vec<Side> {
    spec.bundle().method(method).unwrap().senders().collect()
}

#[test]
fn openrpc_params_go_by_position_and_by_name_unless_the_method_says_which() {
    let mut document = openrpc(json!({ "type": "integer" }), json!({}));
    let forms = |spec: &Spec| {
        [json!([1]), json!({ "p": 1 }), json!([1, 2]), json!([])].map(|it| takes(spec, it))
    };
    assert_eq!(forms(&read(&document)), [true, true, false, false]);
    document["methods"][0]["paramStructure"] = "by-name".into();
    assert_eq!(forms(&read(&document)), [false, true, false, false]);
}

#[test]
fn an_mcp_result_is_found_by_its_name() {
    let request = |name: &str| json!({ "properties": { "method": { "const": name } } });
    let spec = read(&json!({ "definitions": {
        "ClientRequest": { "anyOf": [{ "$ref": "#/definitions/PingRequest" }, { "$ref": "#/definitions/CountRequest" }] },
        "ServerRequest": { "$ref": "#/definitions/PingRequest" },
        "PingRequest": request("ping"), "CountRequest": request("count"),
        "CountResult": { "required": ["n"] }, "EmptyResult": { "type": "object" },
    } }));
    assert_eq!(senders(&spec, "ping"), [Side::Client, Side::Server]);
    let takes_empty = |name| {
        spec.bundle().check_result(spec.bundle().method(name).unwrap(), &"{}".parse().unwrap())
    };
    assert_eq!(["ping", "count"].map(|name| takes_empty(name).is_ok()), [true, false]);
}

fn lsp(parent: &str) -> Value {
    let property =
        |name: &str, ty: &str| json!({ "name": name, "type": { "kind": "base", "name": ty } });
    json!({
        "requests": [{ "method": "m", "messageDirection": "clientToServer",
            "params": { "kind": "reference", "name": "Child" }, "result": { "kind": "base", "name": "null" } }],
        "structures": [
            { "name": "Parent", "properties": [property("a", "string"), property("b", "uinteger")] },
            { "name": "Child", "extends": [{ "kind": "reference", "name": parent }], "properties": [property("a", "boolean")] },
        ],
    })
}

#[test]
fn an_lsp_structure_has_its_parents_members_and_its_own_win() {
    let spec = read(&lsp("Parent"));
    let params =
        [json!({ "a": true, "b": 0 }), json!({ "a": "", "b": 0 }), json!({ "a": true, "b": -1 })];
    assert_eq!(params.map(|it| takes(&spec, it)), [true, false, false]);
}

#[test]
fn later_drafts_mean_what_they_say() {
    for (schema, good, bad) in [
        (
            json!({ "prefixItems": [{ "type": "string" }], "items": false }),
            json!(["a"]),
            json!(["a", 1]),
        ),
        (
            json!({ "dependentRequired": { "a": ["b"] } }),
            json!({ "a": 1, "b": 1 }),
            json!({ "a": 1 }),
        ),
        (json!({ "$ref": "#/$defs/Short", "minLength": 2 }), json!("ab"), json!("a")),
        (
            json!({ "properties": { "a": true }, "unevaluatedProperties": false }),
            json!({ "a": 1 }),
            json!({ "b": 1 }),
        ),
        (json!({ "minimum": 1, "exclusiveMinimum": true }), json!(2), json!(1)),
    ] {
        let spec = read(&acp(schema.clone()));
        assert!(spec.warnings().is_empty(), "{schema}");
        assert_eq!(
            [good, bad].map(|it| takes(&spec, json!({ "p": it }))),
            [true, false],
            "{schema}"
        );
    }
}

#[test]
fn a_keyword_that_is_not_enforced_is_named_with_its_place() {
    for (schema, keyword) in [
        (json!({ "allOf": [true], "unevaluatedProperties": false }), "unevaluatedProperties"),
        (json!({ "contains": true, "maxContains": 1 }), "maxContains"),
        (json!({ "minLenght": 1 }), "minLenght"),
        (json!({ "format": "email" }), "format"),
        (json!({ "pattern": "(?=a)" }), "pattern"),
    ] {
        let spec = read(&acp(schema));
        let [warning] = spec.warnings() else { panic!("{keyword}") };
        assert!(warning.cause.contains(keyword), "{warning}");
        assert_eq!(warning.places, [format!("#/$defs/MRequest/properties/p/{keyword}")]);
        assert!(takes(&spec, json!({ "p": "b" })), "{keyword}");
    }
    let beside = read(&openrpc(
        json!({ "$ref": "#/components/schemas/A", "maxLength": 0 }),
        json!({ "A": {} }),
    ));
    assert_eq!(beside.warnings()[0].places, ["#/methods/0/params/0/schema/maxLength"]);
}

#[test]
fn a_broken_specification_is_refused_at_its_place() {
    let schema = |schema| openrpc(schema, json!({}));
    let refer = |to: &str| json!({ "$ref": format!("#/components/schemas/{to}") });
    let mut twice = schema(json!(true));
    twice["methods"] = json!([twice["methods"][0], twice["methods"][0]]);
    for (document, expected) in [
        (
            schema(json!({ "type": ["string", "text"] })),
            "/methods/0/params/0/schema/type/1: expected the name of a JSON type",
        ),
        (
            schema(json!({ "items": { "minimum": "1" } })),
            "/methods/0/params/0/schema/items/minimum: expected a number",
        ),
        (schema(refer("Gone")), "/methods/0/params/0/schema/$ref: dangling reference"),
        (
            schema(json!({ "$ref": "https://example.com/a.json" })),
            "/methods/0/params/0/schema/$ref: \"https://example.com/a.json\" is not followed",
        ),
        (
            openrpc(refer("A"), json!({ "A": refer("A") })),
            "/components/schemas/A: its references form a cycle",
        ),
        (
            openrpc(refer("A"), json!({ "A": { "allOf": [refer("A")] } })),
            "/components/schemas/A: its references form a cycle",
        ),
        (twice, "/methods/1: another method has the name \"m\""),
        (lsp("Child"), "/structures/1/extends/0: it extends itself"),
        (json!({ "openapi": "3.1.0" }), "this is not a bundle, an OpenRPC document"),
    ] {
        assert!(fault(&document).starts_with(expected), "{}", fault(&document));
    }
}

#[test]
fn references_to_local_files_are_followed_and_a_fault_names_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, value: Value| {
        std::fs::write(folder.path().join(name), value.to_string()).unwrap();
    };
    std::fs::create_dir(folder.path().join("my types")).unwrap();
    write(
        "api.json",
        openrpc(json!({ "$ref": "my%20types/user.json" }), json!({ "Id": { "type": "integer" } })),
    );
    write(
        "my types/user.json",
        json!({ "properties": { "id": { "$ref": "../api.json#/components/schemas/Id" }, "boss": { "$ref": "#" } } }),
    );
    let spec = Spec::read(folder.path().join("api.json")).unwrap();
    assert_eq!(
        [json!(1), json!("1")].map(|id| takes(&spec, json!([{ "boss": { "id": id } }]))),
        [true, false]
    );

    write("my types/user.json", json!({ "properties": { "id": 1 } }));
    let error = Spec::read(folder.path().join("api.json")).unwrap_err();
    assert!(error.file.ends_with("user.json") && error.pointer == "/properties/id", "{error}");
}

#[test]
fn our_own_openrpc_export_comes_back_whole() {
    for original in [bundle(), Bundle::of::<every_form::Protocol>().unwrap()] {
        let spec: Spec = original.to_openrpc().parse().unwrap();
        let back = spec.bundle();
        assert_eq!(diff(&original, back).findings(), []);
        assert_eq!((back.layers(), back.catalogs()), (original.layers(), original.catalogs()));
        assert_eq!((back.dialect(), back.origin()), (original.dialect(), None));
    }
}

#[test]
fn the_peers_of_a_foreign_protocol_ignore_a_new_notification_and_have_no_brands() {
    let with = |used: &str, has_notification: bool| {
        let mut document = acp(json!({ "$ref": format!("#/$defs/{used}") }));
        for name in ["A", "B"] {
            document["$defs"][name] = json!({ "type": "string" });
            document["$defs"]["MResponse"]["properties"][name] =
                json!({ "$ref": format!("#/$defs/{name}") });
        }
        if has_notification {
            document["$defs"]["NNotification"] = json!({ "x-method": "n", "x-side": "client" });
        }
        read(&document).bundle().clone()
    };
    let changes = checked_diff(&with("A", false), &with("B", true));
    let findings =
        Vec::from_iter(changes.findings().iter().map(|it| (it.rule, it.new_clients.verdict)));
    assert!(
        changes.old_clients_work() && findings == [("notification-added", Verdict::Warning)],
        "{changes}"
    );
}

#[test]
fn a_bundle_judges_every_vector_as_its_compiled_protocol_does() {
    let judgements = |judge| {
        let capture = include_str!("../fixtures/frames.jsonl").as_bytes();
        Checker::new(judge, capture)
            .unwrap()
            .map(Result::unwrap)
            .map(|it| (it.is_rejected(), it.method))
    };
    let compiled = judgements(Judge::of::<moltzap_protocol::catalog::Protocol>());
    assert!(compiled.eq(judgements(Judge::for_bundle(&bundle()))));
}

#[test]
fn errors_of_one_name_are_told_apart_by_their_codes() {
    let with_codes = |codes: &[i64]| {
        let errors =
            codes.iter().map(|code| serde_json::json!({ "code": code, "message": "Other" }));
        let method = serde_json::json!({ "name": "m", "result": { "name": "r", "schema": {} }, "params": [], "errors": Vec::from_iter(errors) });
        let text = serde_json::json!({ "openrpc": "1.3.2", "info": { "version": "1" }, "methods": [method] });
        let mut bundle = text.to_string().parse::<Spec>().unwrap().bundle().as_value().clone();
        bundle["errors"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|it| it["name"] = "Same".into());
        bundle["methods"]["m"]["errors"] = codes.into();
        bundle.to_string().parse::<moltzap_protocol::schema::Bundle>().unwrap()
    };
    let is_safe = |old, new| {
        moltzap_protocol::schema::diff(&with_codes(old), &with_codes(new)).old_clients_work()
    };
    assert!(is_safe(&[1, 2], &[1, 2]) && is_safe(&[1, 2], &[2]) && is_safe(&[1], &[1, 2]));
    assert!(!is_safe(&[1], &[2]) && !is_safe(&[1, 5], &[2, 5]) && !is_safe(&[1, 5], &[1, 6]));
}
