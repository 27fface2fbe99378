//! A server over its standard input and output.

use std::io::{Seek, Write};
use std::process::{Command, Output, Stdio};

const SUM: &str = r#"{"jsonrpc":"2.0","id":1,"method":"sum","params":[1,2]}"#;
const THREE: &str = "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":3}\n";

fn standard() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_standard"));
    command.arg("--stdio").stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn from_a_file(input: &str) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).and_then(|()| file.rewind()).unwrap();
    standard().stdin(file).output().unwrap()
}

#[test]
fn all_that_has_been_read_is_answered_before_the_exit() {
    let output = from_a_file(&format!("{}\n{SUM}", format!("{SUM}\r\n").repeat(5000)));
    assert!(output.status.success() && output.stdout == THREE.repeat(5001).as_bytes());
}

#[test]
fn a_huge_frame_ends_the_server_with_its_cause() {
    let output = from_a_file(&format!("{SUM}\n{}", "a".repeat(17 << 20)));
    assert!(!output.status.success() && output.stdout.starts_with(THREE.as_bytes()));
    assert!(String::from_utf8(output.stderr).unwrap().contains("more than the limit"));
}

#[test]
fn a_client_that_dies_ends_the_server() {
    let mut server = standard().stdin(Stdio::piped()).spawn().unwrap();
    drop(server.stdout.take());
    let mut input = server.stdin.take().unwrap();
    writeln!(input, "{SUM}").unwrap();
    assert_eq!(server.wait().unwrap().code(), Some(1));
}

#[test]
fn call_starts_a_server_of_a_specification() {
    let mut spec = tempfile::NamedTempFile::new().unwrap();
    let method = r#"{"name":"sum","params":[{"name":"a","schema":{}}],"result":{"name":"r","schema":{"maximum":5}}}"#;
    write!(
        spec,
        r#"{{"openrpc":"1.2.6","info":{{"title":"S","version":"1"}},"methods":[{method}]}}"#
    )
    .unwrap();
    let call = |params| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_library"));
        command.args(["call", "--spec"]).arg(spec.path()).args(["stdio", "sum", params, "--"]);
        command.args([env!("CARGO_BIN_EXE_standard"), "--stdio"]).output().unwrap()
    };
    assert_eq!(call("[4]").stdout, b"4\n");
    let past_the_bound = call("[6]");
    assert_eq!(past_the_bound.status.code(), Some(2));
    assert!(String::from_utf8(past_the_bound.stderr).unwrap().contains("invalid reply"));
}
