//! `assert_compatible`, run as a user's test runs it: in a process with an environment of its own.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use moltzap_protocol::catalog::Protocol;
use moltzap_protocol::schema::{Waiver, assert_compatible};

use crate::support::bundle;

const WAIVER: &str =
    r#"{"format":1,"waivers":[{"rule":"enum-value-added","place":"TaskStatus","reason":"Why"}]}"#;

/// The other tests run this one again, on a file of theirs.
#[test]
fn a_bundle_that_says_nothing_of_departures_is_not_stale() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let lacking =
        crate::support::edited(|it| drop(it.as_object_mut().unwrap().remove("departures")));
    std::fs::write(&file, lacking.to_string()).unwrap();
    moltzap_protocol::schema::assert_compatible::<moltzap_protocol::catalog::Protocol>(&file);
}

#[test]
fn the_committed_bundle_is_current() {
    assert_compatible::<Protocol>(env::var("GATED_BUNDLE").unwrap_or("../protocol.json".into()));
}

fn gate(path: &Path, update: &str) -> Result<(), String> {
    let mut test = Command::new(env::current_exe().unwrap());
    test.args(["--exact", "gate::the_committed_bundle_is_current"]);
    let output = test.env("GATED_BUNDLE", path).env("MOLTZAP_UPDATE", update).output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stdout).unwrap()) }
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_bundle_is_written_only_on_request_and_a_waiver_serves_once() {
    let folder = tempfile::tempdir().unwrap();
    let (path, waivers) = (folder.path().join("p.json"), folder.path().join("p.waivers.json"));
    for update in ["", "0"] {
        assert!(gate(&path, update).unwrap_err().contains("does not exist"));
    }
    let older = bundle().to_string().replace("\"failed\",", "");
    fs::write(&path, utf16(&older)).unwrap();
    assert!(gate(&path, "1").unwrap_err().contains("would break"));

    fs::write(&waivers, utf16(WAIVER)).unwrap();
    assert!(gate(&path, "").unwrap_err().contains("is stale"));
    assert_eq!((gate(&path, "1"), gate(&path, "")), (Ok(()), Ok(())));
    assert_eq!(fs::read_to_string(&path).unwrap(), bundle().to_string());

    fs::write(&path, older).unwrap();
    assert!(gate(&path, "1").unwrap_err().contains("would break"));
    let spent = fs::read_to_string(waivers).unwrap();
    assert!(spent.contains("Why") && Waiver::parse_list(&spent) == Waiver::parse_list(WAIVER));
}

#[test]
fn a_fault_in_a_waiver_lists_syntax_has_its_line() {
    let list = "{\n\"format\": 1,\n\"waivers\": [\n{\"rule\": \"a\", \"place\": \"b\"},\n]\n}";
    let message = Waiver::parse_list(list).unwrap_err().to_string();
    assert!(message.starts_with("not JSON, on line 5: expected a JSON value"), "{message}");
}
