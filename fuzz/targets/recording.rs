//! What `record` makes of any bytes: it passes them all on, and `check` reads its capture.
//! `check` also ends on those bytes themselves, whatever they are.
#![no_main]

use std::sync::LazyLock;

use moltzap_protocol::rpc::Side;
use moltzap_protocol::schema::Bundle;
use moltzap_protocol_tools::capture::{Checker, Judge};
use moltzap_protocol_tools::record::Recorder;

static BUNDLE: LazyLock<Bundle> =
    LazyLock::new(|| Bundle::of::<moltzap_protocol::catalog::Protocol>().unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(checker) = Checker::new(Judge::for_bundle(&BUNDLE), input) {
        assert!(checker.map_while(Result::ok).count() <= input.len());
    }

    let path = std::env::temp_dir().join(format!("fuzz-recording-{}", std::process::id()));
    let recorder =
        Recorder::new(&path).unwrap().masking(&BUNDLE).judged_by(Judge::for_bundle(&BUNDLE));
    let (report, reports) = std::sync::mpsc::channel::<()>();
    let recording = recorder.start(move |_| report.send(()).unwrap());
    let mut passed = Vec::new();
    recording.tap(Side::Client).pass(input, &mut passed).unwrap();
    recording.finish();
    assert_eq!(passed, input);

    // `check` reads the capture, and rejects a frame of it only if the recorder has.
    let capture = std::fs::read(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let mut judgements = Checker::new(Judge::for_bundle(&BUNDLE), &capture[..]).unwrap();
    assert!(!judgements.any(|it| it.unwrap().is_rejected()) || reports.iter().count() > 0);
});
