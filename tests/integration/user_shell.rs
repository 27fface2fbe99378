//! A shell like that of a new user, who has this repository's URL. What it installs is on its path.

use std::fs;
use std::path::Path;
use std::process::Command;

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

pub fn shell(folder: &Path, line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(folder);
    command.env("REPO", format!("file://{}", fs::canonicalize(ROOT).unwrap().display()));
    // The workspace's own target folder already has most of the dependencies.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    command.env("CARGO_TARGET_DIR", target);
    let installed = concat!(env!("CARGO_TARGET_TMPDIR"), "/installed");
    command.env("CARGO_INSTALL_ROOT", installed);
    command.env("PATH", format!("{installed}/bin:{}", std::env::var("PATH").unwrap()));
    command
}

/// Whether it succeeded, and all that it printed.
pub fn attempt(folder: &Path, line: &str) -> (bool, String) {
    let output = shell(folder, line).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

pub fn run(folder: &Path, line: &str) -> String {
    let (is_success, output) = attempt(folder, line);
    assert!(is_success, "{line}\n{output}");
    output
}
