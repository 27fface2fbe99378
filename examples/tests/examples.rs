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
    insta::assert_snapshot!(output(env!("CARGO_BIN_EXE_library"), &["schema"]));
}
