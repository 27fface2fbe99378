//! Patterns, against an engine that follows JavaScript. The input is a pattern, a line break and a text.
#![no_main]

use moltzap_protocol_pattern::Pattern;

const LONGEST_FOR_ORACLE: usize = 24;

/// Matching may take the pattern's size times the text's, so the largest patterns need short texts.
const LONGEST_TEXT: usize = 1000;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (source, text) = input.split_once('\n').unwrap_or((input, ""));
    let Ok(ours) = Pattern::new(source) else { return };
    let example = ours.example(4, &mut { LONGEST_TEXT }, &mut |_| 0).unwrap_or_default();
    for text in [&text[..text.floor_char_boundary(LONGEST_TEXT)], &example] {
        let is_match = ours.is_match(text);
        if suits_the_oracle(source, text) {
            let theirs = regress::Regex::with_flags(source, "u").unwrap();
            assert_eq!(is_match, theirs.find(text).is_some(), "{source:?} on {text:?}");
        }
    }
});

/// The other engine backtracks, so it is given only short work.
fn suits_the_oracle(source: &str, text: &str) -> bool {
    let repeats = source.matches(['*', '+', '{', '?']).count();
    let repeated_groups = source.split(')').skip(1).filter(|it| it.starts_with(['*', '+', '{']));
    let has_large_count = source.split(|c: char| !c.is_ascii_digit()).any(|it| it.len() > 1);
    // Unlike JavaScript, it finds no match where half a surrogate pair is optional.
    let has_surrogate = source.to_ascii_lowercase().contains("\\ud");
    text.len() <= LONGEST_FOR_ORACLE / (1 + repeats)
        && repeats < 5
        && repeated_groups.count() < 2
        && source.matches('|').count() < 10
        && !has_large_count
        && !has_surrogate
}
