//! Hands a tree to `regex-lite`, spelt so that it can be read in only one way.

use regex_lite::{Regex, RegexBuilder};

use crate::PatternError;
use crate::tree::{Anchor, Count, Tree};

/// The most bytes that an automaton may have. Each repetition is a copy of what it repeats.
const LARGEST_AUTOMATON: usize = 10 << 20;

/// `regex-lite` loops once for each repetition, even of something that adds nothing to the size.
const MOST_COPIES: usize = 1 << 20;

/// Each of the user's groups becomes several levels, and the parser has bounded their number.
const MOST_LEVELS: u32 = 256;

pub fn compile(tree: &Tree) -> Result<Regex, PatternError> {
    let too_large = || {
        let message = "this pattern is too large to match; repeat with `+` or `*`, \
                       and bound the length with `Text<MIN, MAX>`";
        PatternError(message.to_owned())
    };
    if copies(tree) > MOST_COPIES {
        return Err(too_large());
    }
    let mut builder = RegexBuilder::new(&spell(tree));
    builder.size_limit(LARGEST_AUTOMATON).nest_limit(MOST_LEVELS).build().map_err(|_| too_large())
}

/// How many parts `tree` has once its counted repetitions are written out.
fn copies(tree: &Tree) -> usize {
    match tree {
        Tree::Character(_) | Tree::Anchor(_) => 1,
        Tree::Sequence(parts) | Tree::Alternatives(parts) => {
            parts.iter().map(copies).fold(1, usize::saturating_add)
        }
        Tree::Repeat(inner, Count { min, max }) => {
            let times = if *max == usize::MAX { *min } else { *max };
            copies(inner).saturating_mul(times.max(1))
        }
    }
}

fn spell(tree: &Tree) -> String {
    match tree {
        Tree::Character(class) => {
            let hex = |character: &char| format!(r"\x{{{:X}}}", u32::from(*character));
            let ranges: String = class
                .char_ranges()
                .map(|range| format!("{}-{}", hex(range.start()), hex(range.end())))
                .collect();
            // There is no way to write an empty class, so this is a position that cannot exist.
            if ranges.is_empty() { r"(?:\b\B)".to_owned() } else { format!("[{ranges}]") }
        }
        Tree::Anchor(Anchor::Start) => "^".to_owned(),
        Tree::Anchor(Anchor::End) => "$".to_owned(),
        Tree::Anchor(Anchor::WordBoundary) => r"\b".to_owned(),
        Tree::Anchor(Anchor::NoWordBoundary) => r"\B".to_owned(),
        Tree::Sequence(parts) => parts.iter().map(spell).collect(),
        Tree::Alternatives(arms) => {
            format!("(?:{})", Vec::from_iter(arms.iter().map(spell)).join("|"))
        }
        Tree::Repeat(inner, Count { min, max: usize::MAX }) => {
            format!("(?:{}){{{min},}}", spell(inner))
        }
        Tree::Repeat(inner, Count { min, max }) => format!("(?:{}){{{min},{max}}}", spell(inner)),
    }
}
