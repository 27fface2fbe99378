//! These also run with serde_json's optional features on, against the same bytes.

use moltzap_protocol::catalog::Protocol as MoltZap;
use moltzap_protocol::rpc::{Catalog, Protocol};
use moltzap_protocol::schema::Bundle;
use serde_json::{Value, json};

use crate::support::{assert_current, bundle, bundle_around, edited, validator};

mod sample {
    use moltzap_protocol::prelude::*;

    declare! {
        /// Names a note.
        brand! { layer = task, name = NoteId, base = Uuid }
        /// Reads a note.
        rpc! { layer = task, method = "note/get", params = { id: NoteId, r#type: Option<Text<1, 8>> },
            result = { optional: Option<bool>, nullable: Nullable<bool>, both: Option<Nullable<bool>>, size: Int<0> } }
        notification! { layer = task, method = "note/gone", params = {} }
    }

    protocol! { modules = [self], default_caller = reader, catalogs = { Server = [reader], Notification = notifications } }
}

#[test]
fn each_export_of_a_small_protocol_has_a_snapshot() {
    let bundle = Bundle::of::<sample::Protocol>().unwrap();
    insta::assert_snapshot!("typescript", bundle.to_typescript());
    insta::assert_snapshot!("openrpc", bundle.to_openrpc());
    for member in [
        "optional?: boolean;",
        "nullable: boolean | null;",
        "both?: boolean | null;",
        "size: number;",
        "type?: string;",
    ] {
        assert!(bundle.to_typescript().contains(member), "{member}");
    }
}

#[test]
fn the_committed_reference_is_current() {
    assert_current("docs/moltzap/reference.md", &bundle().to_markdown());
}

#[test]
fn each_example_of_the_reference_decodes() {
    let (page, mut count) = (bundle().to_markdown(), 0);
    for section in page.split("\n### `").filter(|section| section.contains("```json")) {
        let name = section.split('`').next().unwrap();
        let example: Value =
            serde_json::from_str(section.split("```").nth(1).unwrap().trim_start_matches("json"))
                .unwrap();
        let raw = |part: &str| example[part].to_string().parse().unwrap();
        let decoded = [
            <MoltZap as Protocol>::ClientCall::from_parts(name, &raw("params"))
                .map(|it| it.map(drop)),
            <MoltZap as Protocol>::ServerCall::from_parts(name, &raw("params"))
                .map(|it| it.map(drop)),
            <MoltZap as Protocol>::ServerNotification::from_parts(name, &raw("params"))
                .map(|it| it.map(drop)),
        ];
        assert_eq!(decoded.into_iter().flatten().next(), Some(Ok(())), "{name}");
        let method = MoltZap::INFO.find(name).unwrap();
        assert!(method.result.is_none() || method.check_result(&raw("result")).is_ok(), "{name}");
        count += 1;
    }
    assert_eq!(count, 31 + 3 + 15);
}

#[test]
fn openrpc_lists_every_method_with_schemas_that_resolve() {
    let document: Value = bundle().to_openrpc().parse().unwrap();
    let methods = document["methods"].as_array().unwrap();
    let method = |name: &str| methods.iter().find(|it| it["name"] == name).unwrap();
    assert_eq!(methods.len(), 49);
    assert_eq!(
        [
            &method("task/create")["x-sender"],
            &method("task/close")["x-caller"],
            &method("task/closed")["result"]
        ],
        [&json!("server"), &json!("task_master"), &Value::Null]
    );

    let required: Vec<_> = method("network/connect")["params"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["name"], it["required"]]))
        .collect();
    assert_eq!(
        json!(required),
        json!([
            ["minProtocol", true],
            ["maxProtocol", true],
            ["agentKey", false],
            ["sessionToken", false]
        ])
    );
    let result = validator(
        &json!({ "allOf": [method("task/list")["result"]["schema"]], "components": document["components"] }),
    );
    assert!(
        result.is_valid(&json!({ "tasks": [] })) && !result.is_valid(&json!({ "tasks": [{}] }))
    );
}

#[test]
fn the_reference_keeps_each_fact_of_a_schema_and_links_no_address() {
    let ratio = json!({ "type": "number", "exclusiveMinimum": 0, "maximum": 1e18 });
    let about = "See http://x.y/`<b>` or www.x.y";
    let set = json!({ "type": "array", "items": ratio, "uniqueItems": true, "deprecated": true, "description": about });
    let page = bundle_around(&json!({ "$ref": "#/definitions/Set" }), &json!({ "Set": set }))
        .to_markdown();
    for fact in [
        "See http\\://x.y/`<b>` or www\\.x.y\n\n**Deprecated.**",
        "array without repeats (number above 0 up to 1",
    ] {
        assert!(page.contains(fact), "{page}");
    }
}

#[test]
fn users_text_stays_text() {
    const TEXT: &str = "*/ x /* <img src=a> [b](c) | \n# d\n```\n@ts-ignore";
    let bundle = edited(|it| {
        it["name"] = TEXT.into();
        it["methods"]["task/list"]["description"] = TEXT.into();
        it["errors"][0]["message"] = TEXT.into();
        it["definitions"]["Task"]["properties"]["$ref"] =
            json!({ "const": "#/definitions/Task", "description": TEXT });
        it["layers"].as_array_mut().unwrap().push(json!({ "name": "a\"] --> b[\"", "mayUse": [] }));
    });
    let (markdown, typescript) = (bundle.to_markdown(), bundle.to_typescript());
    assert!(
        ["<img", "[b](c)", "\n# d", "--> b["].iter().all(|markup| !markdown
            .split("## Layer `")
            .next()
            .unwrap()
            .contains(markup))
    );
    assert!(["<img", "[b](c)", "\n# d"].iter().all(|markup| !markdown.contains(markup)));
    // Each of the text's two unclosed fences is closed, so that it cannot swallow the page.
    assert_eq!(markdown.matches("\n```").count(), 2 * (50 + 2));
    assert!(!typescript.contains("*/ x") && !typescript.contains(" @ts-ignore"));

    let openrpc: Value = bundle.to_openrpc().parse().unwrap();
    assert_eq!(
        openrpc["components"]["schemas"]["Task"]["properties"]["$ref"],
        json!({ "const": "#/definitions/Task", "description": TEXT })
    );
}

#[test]
fn a_typescript_name_depends_only_on_its_own_clash() {
    let text = json!({ "type": "string" });
    for definitions in
        [json!({ "Notifications": text }), json!({ "A": text, "Notifications": text })]
    {
        let typescript = bundle_around(&json!({}), &definitions).to_typescript();
        assert!(typescript.contains("export type Notifications$ = "), "{typescript}");
    }
}

#[test]
fn each_openrpc_schema_has_its_name_as_its_title() {
    let document: Value = bundle().to_openrpc().parse().unwrap();
    let schemas = document["components"]["schemas"].as_object().unwrap();
    assert!(schemas.len() > 100 && schemas.iter().all(|(name, schema)| schema["title"] == **name));
}
