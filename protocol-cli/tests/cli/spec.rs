//! The commands, on a specification that is not built in.

use crate::{assert_in_readme, run};

const NOTES: &str = "examples/notes.openrpc.json";

#[test]
fn check_takes_a_specification() {
    let ran = run(&["check", "--spec", NOTES, "examples/captures/notes.jsonl"], "");
    assert_eq!(ran.code, 1);
    assert_in_readme(&ran.stdout);
}

#[test]
fn schema_and_diff_take_one_from_a_file_or_from_standard_input() {
    let bundle = run(&["schema", "--spec", NOTES], "").stdout;
    assert_eq!(
        run(&["schema", "--from", "-"], include_str!("../../../examples/notes.openrpc.json"))
            .stdout,
        bundle
    );
    assert_eq!(run(&["diff", NOTES, "-"], &bundle).code, 0);
    let changed =
        run(&["diff", NOTES, "-"], bundle.replace(r#""minLength": 1"#, r#""minLength": 2"#));
    assert!(changed.code == 1 && changed.stdout.contains(r#"{"text":"t"}"#), "{}", changed.stdout);
}

#[test]
fn import_writes_a_module_and_checks_it() {
    let folder = tempfile::tempdir().unwrap();
    let import = |rest: &[&str]| {
        run(&[&["import", NOTES, "--out", folder.path().to_str().unwrap()], rest].concat(), "")
    };
    assert_eq!(
        [&["--check"][..], &[], &["--check"], &["--check", "--only", "notes/add"]]
            .map(|it| import(it).code),
        [1, 0, 0, 1]
    );
    let written = std::fs::read_to_string(folder.path().join("notes.rs")).unwrap();
    written
        .lines()
        .filter(|line| line.contains("rpc!"))
        .for_each(|line| assert_in_readme(line.trim()));
    let misspelt = import(&["--only", "notes/ad"]);
    assert!(misspelt.code == 2 && misspelt.stderr.contains("the nearest is notes/add"));
}

#[test]
fn a_saved_reply_to_discovery_is_a_specification() {
    let document = include_str!("../../../examples/notes.openrpc.json");
    let reply = format!(r#"{{"jsonrpc":"2.0","id":1,"result":{document}}}"#);
    let [bare, within] = [document, &reply].map(|text| run(&["schema", "--spec", "-"], text));
    assert_eq!((within.code, within.stdout), (0, bare.stdout));
}

#[test]
fn whoever_has_no_specification_is_told_how_to_fetch_one() {
    for arguments in [
        &["call", "stdio", "zones/create"][..],
        &["schema", "--spec", "https://example.com/openrpc.json"],
    ] {
        let ran = run(arguments, "");
        assert!(ran.code == 2 && ran.stderr.contains("rpc.discover"), "{}", ran.stderr);
    }
}
