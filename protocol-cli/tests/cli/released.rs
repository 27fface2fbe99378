//! What users stored with the first release opens, whole.

use serde_json::Value;

use crate::run;

const FILES: &str = "tests/released/files";

fn stored(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../{FILES}/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn a_bundle_is_printed_again_byte_for_byte() {
    for name in ["protocol.json", "library.json"] {
        assert_eq!(run(&["schema", "--from", &format!("{FILES}/{name}")], "").stdout, stored(name));
    }
}

#[test]
fn moltzap_has_not_changed_on_the_wire() {
    let ran = run(&["diff", &format!("{FILES}/protocol.json")], "");
    assert_eq!((ran.code, ran.stdout.as_str()), (0, "Nothing has changed on the wire.\n"));
}

#[test]
fn a_waiver_list_waives_what_it_waived() {
    let older = stored("protocol.json").replace("\"failed\",", "");
    let waivers = format!("{FILES}/protocol.waivers.json");
    assert_eq!(run(&["diff", "-"], &older).code, 1);
    assert_eq!(run(&["diff", "-", "--waivers", &waivers], &older).code, 0);
}

#[test]
fn each_frame_of_a_capture_gets_the_verdict_that_it_got() {
    let verdicts =
        |report: &str| -> Vec<Value> { report.lines().map(|it| it.parse().unwrap()).collect() };
    for name in ["conversation", "faulty", "served"] {
        let today = run(&["check", "--json", &format!("{FILES}/captures/{name}.jsonl")], "").stdout;
        assert_eq!(verdicts(&today), verdicts(&stored(&format!("captures/{name}.verdicts.jsonl"))));
    }
}
