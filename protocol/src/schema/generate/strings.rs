//! Strings.

use std::sync::Arc;

use super::generator::{Generator, REACHABLE_CHARACTERS, Style, TRIES};
use crate::schema::graph::{CHARACTERS_PER_VALUE, PatternRule, Rules, TextRules};
use crate::wire::{Format, JsonValue, Uuid};

const AWKWARD_ALPHABETS: [&str; 5] =
    ["abc", "'<a> & %s;", "\"\\\n\t/", "é😀\u{301}中", "\0\u{1f}\u{2028}\u{feff}"];

const AWKWARD_TIMES: [&str; 5] = [
    "2026-05-29T10:00:00.000Z",
    "2024-02-29t23:59:60z",
    "0000-01-01 00:00:00+05",
    "9999-12-31T23:59:59.123456789-0530",
    "2026-05-29T10:00:00+23:59",
];

const AWKWARD_URIS: [&str; 5] = [
    "https://example.com/a",
    "a:b",
    "https://u:p@[2001:db8::1]:80/%20?q=1#f",
    "data:image/png;base64,AAAA",
    "file:///a",
];

impl Generator<'_> {
    pub(super) fn string(&mut self, rules: &Arc<TextRules>) -> Option<JsonValue> {
        if least_matching_length(rules) > rules.length.max {
            return None;
        }
        if let Some(formatted) = self.formatted(rules).and_then(|text| self.if_it_fits(rules, text))
        {
            return Some(formatted);
        }
        let mut length = self.size(rules.length, 4, REACHABLE_CHARACTERS);
        if self.style == Style::Awkward && !rules.patterns.is_empty() {
            length = rules.length.nearest(length + self.choose(40));
        }
        // A pattern decides the length itself, as far as the bounds let it.
        let patterned = |generator: &mut Self, offset| {
            let text =
                generator.varied(offset, |it| it.matching(rules.patterns.first()?, length))?;
            generator.if_it_fits(rules, text)
        };
        let lengths = [length, rules.length.min, rules.length.nearest(12)];
        (0..TRIES)
            .find_map(|offset| patterned(self, offset))
            .or_else(|| lengths.into_iter().find_map(|length| self.string_of_length(rules, length)))
    }

    pub(super) fn string_of_length(
        &mut self,
        rules: &Arc<TextRules>,
        length: usize,
    ) -> Option<JsonValue> {
        if least_matching_length(rules) > length {
            return None;
        }
        self.spend((length / CHARACTERS_PER_VALUE) as u64)?;
        let padded = |start: &str, filling: &str| {
            String::from_iter(start.chars().chain(filling.chars().cycle()).take(length))
        };
        for (pattern, offset) in
            rules.patterns.iter().flat_map(|it| (0..TRIES).map(move |offset| (it, offset)))
        {
            // An unanchored pattern can be padded.
            let text = self
                .varied(offset, |it| it.matching(pattern, length))
                .map(|text| padded(&text, "a"));
            if let Some(fitting) = text.and_then(|text| self.if_it_fits(rules, text)) {
                return Some(fitting);
            }
        }
        let number = if self.variant == 0 { String::new() } else { self.variant.to_string() };
        let filling = match self.style {
            Style::Ordinary => "text",
            Style::Awkward => AWKWARD_ALPHABETS[self.choose(AWKWARD_ALPHABETS.len())],
        };
        let formatted = self.formatted(rules).filter(|text| text.chars().count() == length);
        let starts = [(number.as_str(), filling), ("https://example.com/", "a"), ("a:", "a")];
        let plain = starts.into_iter().map(|(start, filling)| padded(start, filling));
        formatted.into_iter().chain(plain).find_map(|text| self.if_it_fits(rules, text))
    }

    fn if_it_fits(&self, rules: &Arc<TextRules>, text: String) -> Option<JsonValue> {
        Some(JsonValue::from(text))
            .filter(|text| self.graph.follows(&Rules::Text(Arc::clone(rules)), text) != Some(false))
    }

    /// A string of about `length` characters that is likely to match `pattern`.
    pub(super) fn matching(&mut self, pattern: &PatternRule, length: usize) -> Option<String> {
        // Small variants take the same option everywhere, and larger ones mix them.
        let (variant, mut choices) = (self.variant + self.choose(64), 0);
        let choose = &mut |options| {
            choices += 1;
            (variant + choices * (variant / 8)) % options
        };
        // An attempt that fails is paid for too, or a long repeat could be tried without end.
        let affordable = usize::try_from(self.budget().saturating_add(1)).unwrap_or(usize::MAX);
        let allowed = affordable.saturating_mul(CHARACTERS_PER_VALUE) - 1;
        let mut steps = allowed;
        let text = pattern.compiled().as_ref().ok()?.example(length, &mut steps, choose);
        self.spend(((allowed - steps) / CHARACTERS_PER_VALUE) as u64).and(text)
    }

    fn formatted(&mut self, rules: &TextRules) -> Option<String> {
        let format = rules.formats.iter().find_map(|name| Format::named(name))?;
        let number =
            self.variant + if self.style == Style::Ordinary { self.choose(1000) } else { 0 };
        Some(match (format, self.style) {
            (Format::Uuid, Style::Ordinary) => {
                format!("00000000-0000-4000-8000-{:012x}", number + 1)
            }
            (Format::DateTime, Style::Ordinary) => {
                format!("{}-05-{}T10:00:00Z", 2026 + number / 20 % 7000, 29 - number % 20)
            }
            (Format::Uri, Style::Ordinary) => format!("https://example.com/{number}"),
            (Format::Uuid, Style::Awkward) => {
                let seed = (self.choose(1 << 16) + number) as u128;
                let id =
                    Uuid::from_u128(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835));
                match self.choose(4) {
                    0 | 1 => id.to_string(),
                    2 => id.to_string().to_uppercase(),
                    _ => id.urn().to_string(),
                }
            }
            (Format::DateTime, Style::Awkward) => {
                AWKWARD_TIMES[self.pick(AWKWARD_TIMES.len())].to_owned()
            }
            (Format::Uri, Style::Awkward) => AWKWARD_URIS[self.pick(AWKWARD_URIS.len())].to_owned(),
        })
    }
}

/// No shorter string matches all the patterns of `rules`.
fn least_matching_length(rules: &TextRules) -> usize {
    let compiled = rules.patterns.iter().filter_map(|pattern| pattern.compiled().as_ref().ok());
    compiled.map(|pattern| pattern.least_length()).max().unwrap_or(0)
}
