//! The binary, run as a user runs it.

mod check;
mod diff;
mod serve;

use std::io::{Seek, Write};
use std::process::Command;

struct Ran {
    code: i32,
    stdout: String,
    stderr: String,
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_moltzap-rpc"));
    command.args(arguments).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    command
}

fn run(arguments: &[&str], stdin: impl AsRef<[u8]>) -> Ran {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(stdin.as_ref()).and_then(|()| input.rewind()).unwrap();
    let output = command(arguments).stdin(input).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        code: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Fails unless the README shows `output`, word for word.
#[track_caller]
fn assert_in_readme(output: &str) {
    assert!(
        include_str!("../../../README.md").contains(output),
        "README.md should show:\n{output}"
    );
}

#[test]
fn schema_prints_the_same_bundle_on_every_run() {
    let first = run(&["schema"], "");
    assert!(first.code == 0 && first.stdout.starts_with("{\n  \"format\": 1,"));
    assert_eq!(first.stdout, run(&["schema"], "").stdout);
}

#[test]
fn each_command_has_an_example_and_a_completion() {
    let (help, script) = (run(&["--help"], "").stdout, run(&["completions", "bash"], "").stdout);
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|it| it.split_whitespace().next());
    let names: Vec<_> = listed.filter(|name| *name != "help").collect();
    assert!(names.contains(&"check"));
    for name in names {
        assert!(
            run(&[name, "--help"], "").stdout.contains(&format!("  moltzap-rpc {name}")),
            "{name}"
        );
        assert!(script.contains(name), "{name}");
    }
}
