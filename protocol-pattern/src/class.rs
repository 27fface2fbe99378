//! Sets of characters.

use std::ops::RangeInclusive;
use std::sync::Arc;

/// Code points rather than `char`s, since a pattern can name half a surrogate pair.
pub type Range = RangeInclusive<u32>;

const LAST: u32 = char::MAX as u32;

/// A set of characters, as sorted ranges that do not touch. The copies of a group share them.
#[derive(Debug, Clone, PartialEq)]
pub struct Class(Arc<[Range]>);

impl Class {
    pub fn new(ranges: impl IntoIterator<Item = Range>) -> Self {
        let mut sorted = Vec::from_iter(ranges);
        sorted.sort_unstable_by_key(|range| *range.start());
        let mut merged: Vec<Range> = Vec::with_capacity(sorted.len());
        for range in sorted {
            match merged.last_mut() {
                Some(last) if *range.start() <= last.end() + 1 => {
                    *last = *last.start()..=*last.end().max(range.end());
                }
                _ => merged.push(range),
            }
        }
        Self(merged.into())
    }

    pub fn single(code_point: u32) -> Self {
        Self::new([code_point..=code_point])
    }

    /// `\d`.
    pub fn digits() -> Self {
        Self::new([0x30..=0x39])
    }

    /// `\w`.
    pub fn word_characters() -> Self {
        Self::new([0x30..=0x39, 0x41..=0x5A, 0x5F..=0x5F, 0x61..=0x7A])
    }

    /// `\s`, which in JavaScript is wider than ASCII's white space.
    pub fn spaces() -> Self {
        let singles = [0x20, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000, 0xFEFF];
        Self::new(singles.map(|space| space..=space).into_iter().chain([9..=13, 0x2000..=0x200A]))
    }

    /// `.`.
    pub fn all_but_line_breaks() -> Self {
        Self::new([0x0A..=0x0A, 0x0D..=0x0D, 0x2028..=0x2029]).negated()
    }

    pub fn negated(&self) -> Self {
        let mut gaps = Vec::new();
        let mut next = 0;
        for range in self.ranges() {
            if next < *range.start() {
                gaps.push(next..=range.start() - 1);
            }
            next = range.end() + 1;
        }
        if next <= LAST {
            gaps.push(next..=LAST);
        }
        Self(gaps.into())
    }

    pub fn ranges(&self) -> &[Range] {
        &self.0
    }

    /// The ranges without the surrogates, which no Rust string holds.
    pub fn char_ranges(&self) -> impl Iterator<Item = RangeInclusive<char>> {
        let to_chars = |range: &Range| {
            let first = char::from_u32(*range.start()).unwrap_or('\u{E000}');
            let last = char::from_u32(*range.end()).unwrap_or('\u{D7FF}');
            first..=last
        };
        self.0.iter().map(to_chars).filter(|range| !range.is_empty())
    }

    pub fn contains(&self, character: char) -> bool {
        let code_point = u32::from(character);
        let index = self.0.partition_point(|range| *range.end() < code_point);
        self.0.get(index).is_some_and(|range| range.contains(&code_point))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().any(|ours| {
            let index = other.0.partition_point(|theirs| theirs.end() < ours.start());
            other.0.get(index).is_some_and(|theirs| theirs.start() <= ours.end())
        })
    }
}
