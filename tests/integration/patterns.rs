//! A pattern means what it means in JavaScript, in a brand and in a bundle.

use moltzap_protocol::prelude::*;
use moltzap_protocol::schema::Verdict;
use moltzap_protocol::schema::generate::{Generator, Style};
use moltzap_protocol_pattern::Pattern;
use serde_json::json;

use crate::support::bundle_around;

#[test]
fn dots_and_spaces_are_javascripts() {
    brand! { layer = task, name = Dotted, base = String, pattern = r"^.[.]\s\S$" }
    assert!("é.\u{a0}x".parse::<Dotted>().is_ok());
    for other in ["\r. x", "\u{2028}. x", "ab x", "a. \u{feff}", "a. x\n"] {
        assert!(other.parse::<Dotted>().is_err(), "{other:?}");
    }
}

#[test]
fn a_large_count_matches_up_to_its_bound() {
    brand! { layer = task, name = Token, base = String, pattern = r"^\S{1,65535}$" }
    for (text, is_taken) in
        [("abc".into(), true), ("é".repeat(65535), true), ("a".repeat(65536), false)]
    {
        assert_eq!(text.parse::<Token>().is_ok(), is_taken);
    }
}

/// An engine that makes a step of each repetition needs tens of billions of steps for these texts.
#[test]
fn the_count_of_a_class_does_not_multiply_the_work() {
    let run = "a".repeat(200_000);
    for (source, ending, is_match) in [
        ("a{200000}^e+", "e", false),
        ("a{200000}e", "e", true),
        ("a{200001}e", "e", false),
        (r"\S{1,200000}\s", "", false),
        ("^.*a{100000,150000}(e|f)+$", "ef", true),
        ("^(a{100000})+e", "e", true),
        ("^(a{100001})+e", "e", false),
    ] {
        let pattern = Pattern::new(source).unwrap();
        assert_eq!(pattern.is_match(&format!("{run}{ending}")), is_match, "{source}");
    }
}

#[test]
fn groups_may_have_the_counts_that_people_write() {
    for (source, part, most) in [
        ("^(0x)?([0-9a-f]{2}){1,32768}$", "0f", 32768),
        ("^([0-9a-f]{2}){1,32768}$|none", "0f", 32768),
        ("^([a-z]|%[0-9A-F]{2}){1,4096}$", "%2F", 4096),
        (r#"^("([ !#-\[\]-~]|\\["\\]){0,255}" ?){1,16}$"#, r#""a\"b" "#, 16),
        (r"^(.|\n){0,10000}$", "\n", 10000),
        (r"^([a-z]{1,63}\.){1,127}$", "ab.", 127),
        (r"^(\S+\s+){1,2000}$", "word ", 2000),
    ] {
        let pattern = Pattern::new(source).unwrap();
        assert!(pattern.is_match(&part.repeat(most)), "{source}");
        assert!(!pattern.is_match(&part.repeat(most + 1)), "{source}");
    }
}

#[test]
fn nested_counts_get_the_verdicts_of_a_javascript_engine() {
    fn generate(random: &mut fastrand::Rng, depth: usize) -> String {
        let counts = ["", "", "?", "*", "+", "{0}", "{2}", "{3}", "{0,2}", "{2,4}", "{2,}"];
        let part = |random: &mut fastrand::Rng| {
            let atom = match random.usize(..if depth == 0 { 5 } else { 7 }) {
                0 => return random.choice(["^", "$", r"\b", r"\B"]).unwrap().to_owned(),
                5 => format!("(?:{})", generate(random, depth - 1)),
                6 => format!("(?:{}|{})", generate(random, depth - 1), generate(random, 0)),
                _ => random.choice(["a", "a", "é", "[aé]", "."]).unwrap().to_owned(),
            };
            atom + random.choice(counts).unwrap()
        };
        (0..random.usize(1..4)).map(|_| part(random)).collect()
    }
    let (mut random, mut verdicts) = (fastrand::Rng::with_seed(2), [0, 0]);
    for _ in 0..3000 {
        let body = generate(&mut random, 1);
        let source = if random.bool() { format!("^{body}$") } else { body };
        let ours = Pattern::new(&source).unwrap();
        let theirs = regress::Regex::with_flags(&source, "u").unwrap();
        for length in 0..8 {
            let text: String = (0..length).filter_map(|_| random.choice(['a', 'a', 'é'])).collect();
            let is_match = theirs.find(&text).is_some();
            assert_eq!(ours.is_match(&text), is_match, "{source} on {text:?}");
            verdicts[usize::from(is_match)] += 1;
        }
    }
    assert!(verdicts.iter().all(|count| *count > 5000), "{verdicts:?}");
}

#[test]
fn a_dash_can_begin_a_range() {
    brand! { layer = task, name = Mark, base = String, pattern = "^[--/]$" }
    assert!(".".parse::<Mark>().is_ok() && ",".parse::<Mark>().is_err());
}

#[test]
fn what_cannot_be_matched_is_refused_with_its_cause() {
    for (source, cause) in [
        ("^*a", "`*` at character 2 follows nothing"),
        (r"[\d-x]", r"`\d-x` at character 2 is no range"),
        ("a{2,1}", "out of order"),
        ("(?=a)", "look-around"),
        (r"(a)\1", "back-reference"),
        (r"\p{L}", "list the characters"),
        (r"(\S\s?){1,65535}", "too large"),
        ("((){99999}){99999}", "more than 262144 parts"),
        ("(ab){30000}c", "more than 32768 parts with no fixed place"),
        ("^(a?){40000}b", "too large"),
        ("^a*(aa){30000}b", "too large"),
        ("a{2000000}b", "more than 1048576 positions"),
        (&"(".repeat(100_000), "more than 65536 bytes"),
        (&"(".repeat(1000), "at most 32 groups"),
    ] {
        let message = Pattern::new(source).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(Pattern::new(&format!("{}a{}", "(b|c".repeat(32), ")+".repeat(32))).is_ok());
}

#[test]
fn the_diff_never_calls_a_value_safe_that_javascript_refuses() {
    for (value, pattern) in [
        (".", "^[^--/]$"),
        ("\u{a0}", r"^[\S]$"),
        ("a", "^[[:alpha:]]$"),
        ("a", r"\Aa\z"),
        ("A", "(?i)a"),
    ] {
        let old = bundle_around(&json!({ "enum": [value] }), &json!({}));
        let new = bundle_around(&json!({ "type": "string", "pattern": pattern }), &json!({}));
        let changes = moltzap_protocol::schema::diff(&old, &new);
        assert!(!changes.old_clients_work(), "{pattern}\n{changes}");
    }
}

#[test]
fn the_diff_finds_a_witness_for_a_negated_class() {
    let [old, new] = [r"^[^\W_]+$", "^[a-z]+$"]
        .map(|pattern| bundle_around(&json!({ "type": "string", "pattern": pattern }), &json!({})));
    let changes = crate::support::checked_diff(&old, &new);
    assert_eq!(changes.findings()[0].old_clients.verdict, Verdict::Breaks);
}

#[test]
fn the_diff_finds_a_witness_for_fewer_repetitions_of_a_group() {
    let host_names = |most_labels: usize| {
        let pattern =
            format!(r"^([a-z0-9]([a-z0-9-]{{0,61}}[a-z0-9])?\.){{1,{most_labels}}}[a-z]{{2,63}}$");
        bundle_around(
            &json!({ "type": "string", "maxLength": 253, "pattern": pattern }),
            &json!({}),
        )
    };
    for most_labels in [1, 4, 10, 124] {
        let changes = crate::support::checked_diff(&host_names(126), &host_names(most_labels));
        assert_eq!(changes.findings()[0].old_clients.verdict, Verdict::Breaks, "{most_labels}");
    }
}

#[test]
fn a_pattern_that_is_only_spelt_in_another_way_has_not_changed() {
    let findings = |old: &str, new: &str| {
        let [old, new] = [old, new].map(|pattern| {
            let text = json!({ "type": "string", "pattern": pattern });
            bundle_around(&json!({ "patternProperties": { pattern: text } }), &json!({}))
        });
        moltzap_protocol::schema::diff(&old, &new).findings().len()
    };
    assert_eq!(findings(r"^(\d\.)+[a-fA-F]?$", "^(?:[0-9][.]){1,}[A-Fa-f]{0,1}$"), 0);
    assert_ne!(findings(r"^\d+$", "^[0-8]+$"), 0);
    // Both are refused for the same reason.
    assert_ne!(findings("(?=a)", "(?=b)"), 0);
}

#[test]
fn generated_patterns_get_the_verdicts_of_a_javascript_engine() {
    const PIECES: &str = r"a a b b 0 - é 😀 . ^ $ | ( ( ) ) (?: (?<n> [ [ [^ ] ] * + ? {2} {0,2} {1,} { } , / & ~
        \d \D \w \W \s \S \b \B \- \. \\ \n \0 \cA \x61 \u0062 \u{e9} \ud83d\ude00 \a [:alpha:] [a-b] [^a]";
    const LETTERS: [char; 12] = ['a', 'a', 'b', 'b', '0', '-', '.', 'é', '😀', '\n', '\u{a0}', '_'];
    let (pieces, mut random) =
        (Vec::from_iter(PIECES.split_whitespace()), fastrand::Rng::with_seed(1));
    let (mut compiled, mut matched) = (0, 0);
    for _ in 0..12_000 {
        let body: String =
            (0..random.usize(..7)).filter_map(|_| random.choice(pieces.iter().copied())).collect();
        let source = if random.bool() { format!("^{body}$") } else { body };
        let (ours, theirs) = match (Pattern::new(&source), regress::Regex::with_flags(&source, "u"))
        {
            (Ok(ours), Ok(theirs)) => (ours, theirs),
            (Ok(_), Err(error)) => panic!("JavaScript refuses {source}: {error}"),
            (Err(error), Ok(_)) => {
                // The oracle lets a word boundary be repeated, which JavaScript does not.
                let repeats_boundary = source.to_lowercase().contains(r"\b")
                    && error.to_string().contains("follows nothing");
                assert!(
                    repeats_boundary || error.to_string().contains("not supported"),
                    "{source}: {error}"
                );
                continue;
            }
            (Err(_), Err(_)) => continue,
        };
        compiled += 1;
        let example =
            ours.example(random.usize(..5), &mut 1000, &mut |options| random.usize(..options));
        let others =
            (0..6).map(|_| (0..random.usize(..4)).filter_map(|_| random.choice(LETTERS)).collect());
        for text in others.chain(example).collect::<Vec<String>>() {
            let is_match = theirs.find(&text).is_some();
            assert_eq!(ours.is_match(&text), is_match, "{source} on {text:?}");
            matched += usize::from(is_match);
        }
    }
    assert!(compiled > 3000 && matched > 3000, "{compiled} patterns, {matched} matches");
}

#[test]
fn half_a_surrogate_pair_can_be_left_out() {
    assert!(moltzap_protocol_pattern::Pattern::new(r"\udeA1*").unwrap().is_match(""));
}

#[test]
fn an_example_pays_for_its_steps_even_if_it_fails() {
    let attempt = |source, mut steps| {
        let example = Pattern::new(source).unwrap().example(0, &mut steps, &mut |_| 0);
        (example.map(|text| text.len()), steps)
    };
    assert_eq!(attempt("a{50}", 100).0, Some(50));
    assert_eq!(attempt("(?:ab){50}", 100), (None, 0));
    // This one is hopeless from the start.
    assert_eq!(attempt("a{500}", 100), (None, 100));
}

#[test]
fn a_pattern_that_is_too_long_for_its_string_is_not_tried() {
    let schema = json!({ "type": "string", "maxLength": 28, "pattern": "^[a-z]{1430}$" });
    let (bundle, choose) = (bundle_around(&schema, &json!({})), &mut |_| 0);
    let mut generator = Generator::new(bundle.graph(), Style::Ordinary, choose).with_budget(5000);
    assert_eq!(generator.value(bundle.methods().next().unwrap().params), None);
    assert!(generator.budget() > 4990, "{} is left", generator.budget());
}
