//! `probe` raises no false alarm on the example servers, each of which describes itself.

use std::io::Write;
use std::process::{Command, Stdio};

fn assert_sound(server: &str, framing: &str, options: &[&str]) {
    let discover = r#"{"jsonrpc":"2.0","id":1,"method":"rpc.discover"}"#;
    let head = if framing == "lines" {
        String::new()
    } else {
        format!("Content-Length: {}\r\n\r\n", discover.len())
    };
    let mut child = Command::new(server)
        .arg("--stdio")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    write!(child.stdin.take().unwrap(), "{head}{discover}").unwrap();
    let reply = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    let mut spec = tempfile::NamedTempFile::new().unwrap();
    let document =
        reply.split_once(r#""result":"#).unwrap().1.trim_end().strip_suffix('}').unwrap();
    spec.write_all(document.as_bytes()).unwrap();

    let mut probe = Command::new(env!("CARGO_BIN_EXE_library"));
    probe
        .args(["probe", "stdio", "--all", "--size", "24", "--framing", framing, "--spec"])
        .arg(spec.path());
    let output = probe.args(options).args(["--", server, "--stdio"]).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    );
}

#[test]
fn standard() {
    assert_sound(env!("CARGO_BIN_EXE_standard"), "lines", &[]);
}

#[test]
fn ethereum() {
    assert_sound(env!("CARGO_BIN_EXE_ethereum"), "lines", &[]);
}

#[test]
fn mcp() {
    assert_sound(env!("CARGO_BIN_EXE_mcp"), "lines", &["--skip", "tools/call"]);
}

#[test]
fn mcp_2026() {
    let skipped = ["--skip", "tools/call", "resources/read", "subscriptions/listen"];
    assert_sound(env!("CARGO_BIN_EXE_mcp-2026"), "lines", &skipped);
}

#[test]
fn lsp() {
    let options = ["--first", "initialize", "{}", "--skip", "example/slow", "shutdown", "exit"];
    assert_sound(env!("CARGO_BIN_EXE_lsp"), "content-length", &options);
}
