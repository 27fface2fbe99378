//! Three versions, against a comparison of zero-padded text.
#![no_main]

use moltzap_protocol::{check_protocol_range, compare_protocol_version};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut versions = text.splitn(3, ' ');
    let [min, max, server] = std::array::from_fn(|_| versions.next().unwrap_or("1"));
    let segments = 1 + text.matches('.').count();
    let order =
        |a, b| Some(padded(a, segments, text.len())?.cmp(&padded(b, segments, text.len())?));

    assert_eq!(compare_protocol_version(min, max).ok(), order(min, max));
    let is_within = order(min, server).is_some_and(|it| it.is_le())
        && order(server, max).is_some_and(|it| it.is_le());
    assert_eq!(check_protocol_range(min, max, server).is_ok(), is_within);
});

fn padded(version: &str, segments: usize, width: usize) -> Option<String> {
    let pad = |segment: &str| {
        let is_number = !segment.is_empty() && segment.chars().all(|c| c.is_ascii_digit());
        is_number.then(|| format!("{segment:0>width$}", width = width + 1))
    };
    version.split('.').chain(std::iter::repeat("0")).take(segments).map(pad).collect()
}
