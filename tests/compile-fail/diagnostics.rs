//! Each case is named for its mistake, and its `.stderr` is what the user reads.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// The compiler whose words the `.stderr` files hold.
const RECORDED_WITH: &str = "rustc 1.95.";

fn files(extension: &str) -> Vec<std::path::PathBuf> {
    let paths = fs::read_dir("cases").unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

#[test]
fn each_mistake_gets_its_message() {
    let version = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .arg("--version")
        .output()
        .unwrap();
    if version.stdout.starts_with(RECORDED_WITH.as_bytes()) {
        return trybuild::TestCases::new().compile_fail("cases/*.rs");
    }
    // Another compiler words things differently. Each case must still fail, but its text is
    // written beside a copy of it and not compared. Only the environment tells trybuild that.
    let copies = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cases");
    if env::var("TRYBUILD").is_ok_and(|mode| mode == "overwrite") {
        fs::create_dir_all(&copies).unwrap();
        for case in files("rs") {
            fs::copy(&case, copies.join(case.file_name().unwrap())).unwrap();
        }
        return trybuild::TestCases::new().compile_fail(copies.join("*.rs"));
    }
    let again = Command::new(env::current_exe().unwrap())
        .arg("each_mistake")
        .env("TRYBUILD", "overwrite")
        .output()
        .unwrap();
    assert!(again.status.success(), "{}", String::from_utf8_lossy(&again.stderr));
}

#[test]
fn no_message_depends_on_the_standard_librarys_source_or_points_into_ours() {
    let recorded = files("stderr");
    assert_eq!(recorded.len(), files("rs").len());
    for path in recorded {
        let text = fs::read_to_string(&path).unwrap();
        assert!(!text.contains("$RUST"), "{} changes with the rust-src component", path.display());
        let is_ours =
            |pair: &[&str]| pair[0].starts_with("error") && pair[1].contains("$WORKSPACE");
        assert!(
            !text.lines().collect::<Vec<_>>().windows(2).any(is_ours),
            "{} blames our code",
            path.display()
        );
    }
}
