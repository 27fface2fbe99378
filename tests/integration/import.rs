//! The text that `import` writes, and how it treats a folder. `.ci/specs` compiles and runs that text.

use std::fs;

use moltzap_protocol::schema::Bundle;
use moltzap_protocol_tools::import::{Import, Module};
use moltzap_protocol_tools::spec::Spec;
use serde_json::json;

use crate::specs::{openrpc, read};

fn awkward() -> Bundle {
    Spec::read("fixtures/awkward/openrpc.json").unwrap().bundle().clone()
}

fn import(bundle: &Bundle) -> Module {
    Import::new(bundle).to_module().unwrap()
}

fn text(module: &Module) -> String {
    module.files().map(|(name, text)| format!("==> {name}\n{text}\n")).collect()
}

#[test]
fn awkward_names_and_descriptions_stay_text() {
    insta::assert_snapshot!(text(&import(&awkward())));
}

#[test]
fn our_own_bundle_and_its_export_come_back_as_the_same_lines() {
    let original = Bundle::of::<every_form::Protocol>().unwrap();
    let (direct, exported) =
        (import(&original), import(original.to_openrpc().parse::<Spec>().unwrap().bundle()));
    assert_eq!(direct.differences(), []);
    let lines = |module| text(module).lines().map(str::len).sum::<usize>();
    assert_eq!(lines(&direct), lines(&exported));
}

#[test]
fn it_says_where_the_rust_takes_more() {
    for (schema, cause) in [
        (
            json!({ "oneOf": [{ "type": "string" }, { "type": "string", "minLength": 1 }] }),
            "`oneOf`",
        ),
        (json!({ "type": "string", "not": { "const": "a" } }), "`not`"),
        (json!({ "type": "array", "contains": { "const": 1 } }), "`contains`"),
        (
            json!({ "type": "object", "if": { "required": ["a"] }, "then": { "required": ["b"] } }),
            "`if`",
        ),
        (json!({ "type": "string", "pattern": "(?=a)" }), "`pattern`"),
        (json!({ "enum": [0.5, 1.5] }), "listed values"),
    ] {
        let module = import(read(&openrpc(schema, json!({}))).bundle());
        let [difference] = module.differences() else {
            panic!("{cause}: {:?}", module.differences())
        };
        assert!(
            difference.cause.contains("takes more") && difference.cause.contains(cause),
            "{difference}"
        );
        assert!(difference.places[0].starts_with("MP"), "{difference}");
    }
}

#[test]
fn only_takes_what_those_methods_reach_under_the_same_names() {
    let (bundle, whole) = (awkward(), text(&import(&awkward())));
    let part = text(&Import::new(&bundle).only(["edit"]).to_module().unwrap());
    assert!(part.contains("name = NotedEdit") && !part.contains("name = Tree"), "{part}");
    assert!(part.lines().filter(|line| line.contains("! { ")).all(|line| whole.contains(line)));
    assert!(Import::new(&bundle).only(["nothing"]).to_module().is_err());
}

#[test]
fn a_new_member_changes_one_line() {
    let before = fs::read_to_string("fixtures/awkward/openrpc.json").unwrap();
    let after = before.replace(
        r#""properties": {"size""#,
        r#""properties": {"added": {"type": "boolean"}, "size""#,
    );
    let [before, after] =
        [before, after].map(|it| text(&import(it.parse::<Spec>().unwrap().bundle())));
    assert_eq!(after.replace("        added: Option<bool>,\n", ""), before);
    assert_ne!(after, before);
}

#[test]
fn it_replaces_and_removes_only_files_that_it_wrote() {
    let (folder, bundle) = (tempfile::tempdir().unwrap(), awkward());
    let (whole, part) = (import(&bundle), Import::new(&bundle).only(["edit"]).to_module().unwrap());
    let path = |name| folder.path().join(name);
    fs::write(path("shared.rs"), "mine").unwrap();
    assert!(
        whole
            .write(&folder)
            .unwrap_err()
            .to_string()
            .contains("shared.rs: no import wrote this file")
    );
    assert!(!path("mod.rs").exists());

    fs::rename(path("shared.rs"), path("mine.rs")).unwrap();
    whole.write(&folder).unwrap();
    fs::write(path("mod.rs"), fs::read_to_string(path("mod.rs")).unwrap().replace('\n', "\r\n"))
        .unwrap();
    assert!(whole.stale_files(&folder).unwrap().is_empty());
    assert!(part.stale_files(&folder).unwrap().contains(&path("shared.rs")));

    part.write(&folder).unwrap();
    assert!(!path("shared.rs").exists() && fs::read_to_string(path("mine.rs")).unwrap() == "mine");
}
