//! Runs each example, and compares what it prints.

use std::process::Command;

fn output(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn one_line() {
    insta::assert_snapshot!(output(env!("CARGO_BIN_EXE_one-line"), &[]));
}

#[test]
fn extension() {
    insta::assert_snapshot!(output(env!("CARGO_BIN_EXE_extension"), &[]));
}

#[test]
fn library_schema() {
    moltzap_protocol::schema::assert_compatible::<moltzap_examples::Protocol>("library.json");
}

#[test]
fn library_has_the_commands() {
    let library = env!("CARGO_BIN_EXE_library");
    assert_eq!(output(library, &["schema"]), include_str!("../library.json"));
    assert_eq!(output(library, &["diff", "library.json"]), "Nothing has changed on the wire.\n");
}
