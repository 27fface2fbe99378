//! `probe` raises no false alarm on the example servers, each of which describes itself.

use std::process::Command;

fn assert_sound(server: &str, framing: &str, options: &[&str]) {
    let spec = tempfile::NamedTempFile::new().unwrap();
    let mut discover = Command::new(env!("CARGO_BIN_EXE_library"));
    discover.args(["call", "stdio", "rpc.discover", "--framing", framing, "--", server, "--stdio"]);
    assert!(discover.stdout(spec.reopen().unwrap()).status().unwrap().success());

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
