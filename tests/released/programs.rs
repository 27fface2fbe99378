//! The released examples still print what they printed.

use std::process::Command;

use moltzap_protocol::schema::{Bundle, diff};

fn output(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn each_example_prints_what_it_printed() {
    for (program, printed) in [
        (env!("CARGO_BIN_EXE_released-one-line"), include_str!("programs/printed/one_line.txt")),
        (env!("CARGO_BIN_EXE_released-extension"), include_str!("programs/printed/extension.txt")),
        (env!("CARGO_BIN_EXE_released-lending"), include_str!("programs/printed/lending.txt")),
        (env!("CARGO_BIN_EXE_released-moderated"), include_str!("programs/printed/moderated.txt")),
    ] {
        assert_eq!(output(program, &[]), printed, "{program}");
    }
}

#[test]
fn the_librarys_declarations_still_mean_what_its_stored_bundle_says() {
    let stored: Bundle = include_str!("files/library.json").parse().unwrap();
    let today: Bundle =
        output(env!("CARGO_BIN_EXE_released-library"), &["schema"]).parse().unwrap();
    assert_eq!(diff(&stored, &today).findings(), []);
}
