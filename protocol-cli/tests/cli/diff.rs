use serde_json::Value;

use crate::{assert_in_readme, run};

const BUNDLE: &str = include_str!("../../../protocol.json");

/// The bundle as it would have been before a task could fail.
fn older() -> String {
    BUNDLE.replace("\"failed\",", "")
}

#[test]
fn the_report_is_the_one_that_the_readme_shows() {
    let ran = run(&["diff", "-"], older());
    assert_eq!(ran.code, 1);
    assert_in_readme(&ran.stdout);
}

#[test]
fn the_json_report_has_the_finding_and_its_witness() {
    let report: Value =
        run(&["diff", "--json", "-", "protocol.json"], older()).stdout.parse().unwrap();
    let finding = &report["findings"][0];
    assert_eq!(
        [&report["oldClientsWork"], &report["newClientsWork"], &report["needsHigherVersion"]],
        [false, true, true]
    );
    assert_eq!(
        [&finding["rule"], &finding["place"], &finding["oldClients"]["verdict"]],
        ["enum-value-added", "TaskStatus", "breaks"]
    );
    assert!(finding["oldClients"]["witness"]["value"].to_string().contains("\"failed\""));
}

#[test]
fn no_change_and_a_waived_break_pass() {
    assert_eq!(run(&["diff", "-"], format!("\u{feff}{}", BUNDLE.replace('\n', "\r\n"))).code, 0);
    assert_eq!(run(&["diff", "-", "--waive", "enum-value-added", "TaskStatus"], older()).code, 0);
    let list = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &list,
        r#"{"format":1,"waivers":[{"rule":"enum-value-added","place":"TaskStatus"}]}"#,
    )
    .unwrap();
    assert_eq!(run(&["diff", "-", "--waivers", list.path().to_str().unwrap()], older()).code, 0);
}

#[test]
fn bad_input_gets_its_cause_from_every_command_that_reads_a_bundle() {
    for (text, cause) in [
        (BUNDLE.replacen("\"format\": 1", "\"format\": 3", 1), "format 3 is newer"),
        (BUNDLE.replace("\"TaskId\": {", "\"Other\": {"), "dangling reference"),
        (BUNDLE[..500].to_owned(), "not JSON"),
    ] {
        for arguments in [&["diff", "-"][..], &["schema", "--format", "markdown", "--from", "-"]] {
            let ran = run(arguments, &text);
            assert!(
                ran.code == 2
                    && ran.stderr.starts_with("error: standard input: ")
                    && ran.stderr.contains(cause),
                "{}",
                ran.stderr
            );
        }
    }
}

#[test]
fn an_export_is_the_same_in_every_process_and_from_the_bundle() {
    for format in ["bundle", "openrpc", "typescript", "markdown"] {
        let built_in = run(&["schema", "--format", format], "").stdout;
        assert!(
            built_in.contains("task/list")
                && built_in == run(&["schema", "--format", format, "--from", "-"], BUNDLE).stdout,
            "{format}"
        );
    }
}
