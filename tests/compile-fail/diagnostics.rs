//! Each case is named for its mistake, and its `.stderr` is what the user reads.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The compiler whose words the `.stderr` files hold.
const RECORDED_WITH: &str = "rustc 1.95.";

fn files(extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir("cases").unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

fn is_recorded_compiler() -> bool {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let version = Command::new(rustc).arg("--version").output().unwrap();
    version.stdout.starts_with(RECORDED_WITH.as_bytes())
}

#[test]
fn each_mistake_gets_its_message() {
    if is_recorded_compiler() {
        return trybuild::TestCases::new().compile_fail("cases/*.rs");
    }
    // Another compiler words its own part differently. Its text is written beside a copy of each
    // case, which only the environment can ask trybuild for, and then searched for our part.
    let copies = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cases");
    if env::var("TRYBUILD").is_ok_and(|mode| mode == "overwrite") {
        fs::create_dir_all(&copies).unwrap();
        for case in files("rs") {
            fs::copy(&case, copies.join(case.file_name().unwrap())).unwrap();
        }
        return trybuild::TestCases::new().compile_fail(copies.join("*.rs"));
    }
    let mut again = Command::new(env::current_exe().unwrap());
    let output = again.arg("each_mistake").env("TRYBUILD", "overwrite").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    for recorded in files("stderr") {
        let actual = fs::read_to_string(copies.join(recorded.file_name().unwrap())).unwrap();
        let missing = missing_parts(&fs::read_to_string(&recorded).unwrap(), &actual);
        assert!(missing.is_empty(), "{} lacks {missing:?}:\n{actual}", recorded.display());
    }
}

/// What `actual` lacks of the parts of `recorded` that no compiler may change: our own words, and
/// the codes of the errors that are wholly the compiler's.
fn missing_parts(recorded: &str, actual: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for line in recorded.lines() {
        let Some((label, message)) = line.split_once(": ") else { continue };
        match label {
            "error" => parts.push(message),
            "error[E0080]" => parts.push(message.trim_start_matches("evaluation panicked: ")),
            // Ours is what stands around the names of types, which compilers print differently.
            "error[E0277]" if !message.starts_with("the trait bound") => {
                parts.extend(message.split('`').step_by(2));
            }
            _ if label.starts_with("error[") => parts.push(label),
            _ => {}
        }
    }
    assert!(!parts.is_empty(), "no error is recorded in:\n{recorded}");
    parts.into_iter().filter(|part| !actual.contains(part)).map(str::to_owned).collect()
}

#[test]
fn on_another_compiler_an_error_that_is_not_ours_does_not_pass() {
    let reworded = "error[E0080]: evaluation of constant value failed\n  | panicked at 'layer `a` may not use `B`'";
    let recorded = "error[E0080]: evaluation panicked: layer `a` may not use `B`";
    assert!(missing_parts(recorded, reworded).is_empty());
    for path in files("stderr") {
        let recorded = fs::read_to_string(&path).unwrap();
        let unrelated = "error[E0463]: can't find crate for `moltzap_protocol`";
        assert!(!missing_parts(&recorded, unrelated).is_empty(), "{}", path.display());
    }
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
