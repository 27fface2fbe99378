//! Strings that a pattern is likely to match.

use std::collections::HashMap;

use crate::class::Class;
use crate::tree::{Count, Tree};

/// No example takes more steps than this, whatever its pattern repeats.
const MOST_STEPS: usize = 2_000_000;

/// Takes the steps that it uses off `steps`, whether or not it succeeds.
pub fn write(
    tree: &Tree,
    length: usize,
    steps: &mut usize,
    choose: &mut dyn FnMut(usize) -> usize,
) -> Option<String> {
    let (least, allowed) = (tree.least_length(), MOST_STEPS.min(*steps));
    // Each character takes a step, so this attempt could only waste them.
    if least > allowed {
        return None;
    }
    let spare = length.saturating_sub(least);
    let mut writer = Writer {
        text: Vec::new(),
        choose,
        spare,
        steps_left: allowed,
        least_lengths: HashMap::new(),
        characters: HashMap::new(),
    };
    let written = writer.write(tree);
    *steps -= allowed - writer.steps_left;
    written.map(|()| String::from_iter(writer.text))
}

struct Writer<'c> {
    text: Vec<char>,
    choose: &'c mut dyn FnMut(usize) -> usize,
    /// How many characters may still be added to the least that the pattern needs.
    spare: usize,
    steps_left: usize,
    // A repeat comes back to the same parts many times, so what is known of each is kept.
    least_lengths: HashMap<*const Tree, usize>,
    characters: HashMap<*const Class, Vec<char>>,
}

impl Writer<'_> {
    fn write(&mut self, tree: &Tree) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        match tree {
            Tree::Anchor(_) => {}
            Tree::Character(class) => {
                let options =
                    self.characters.entry(class).or_insert_with(|| telling_characters(class));
                self.text.push(*pick(options, self.choose)?);
            }
            Tree::Sequence(parts) => parts.iter().try_for_each(|part| self.write(part))?,
            Tree::Alternatives(arms) => {
                let arm = pick(arms, self.choose)?;
                let extra = self.least_length(arm) - self.least_length(tree);
                self.spare = self.spare.saturating_sub(extra);
                self.write(arm)?;
            }
            Tree::Repeat(inner, count) => {
                // What lies within a group would take all the spare characters for its first copies.
                let is_group = !matches!(**inner, Tree::Character(_));
                if is_group && count.max > count.min.max(1) && (self.choose)(2) == 1 {
                    self.write_many_short(inner, *count)?;
                } else {
                    self.write_few_long(inner, *count)?;
                }
            }
        }
        Some(())
    }

    fn write_few_long(&mut self, inner: &Tree, count: Count) -> Option<()> {
        (0..count.min).try_for_each(|_| self.write(inner))?;
        let cost = self.least_length(inner).max(1);
        for _ in count.min..count.max {
            let Some(spare) = self.spare.checked_sub(cost) else { break };
            self.spare = spare;
            self.write(inner)?;
        }
        Some(())
    }

    fn write_many_short(&mut self, inner: &Tree, count: Count) -> Option<()> {
        let cost = self.least_length(inner).max(1);
        let extra_copies = (self.spare / cost).min(count.max - count.min);
        self.spare -= extra_copies * cost;
        (0..count.min + extra_copies).try_for_each(|_| self.write(inner))
    }

    fn least_length(&mut self, tree: &Tree) -> usize {
        *self.least_lengths.entry(tree).or_insert_with(|| tree.least_length())
    }
}

fn pick<'o, T>(options: &'o [T], choose: &mut dyn FnMut(usize) -> usize) -> Option<&'o T> {
    match options {
        [] | [_] => options.first(),
        _ => options.get(choose(options.len())),
    }
}

/// Some ordinary characters of `class`, and then the ends of its ranges.
fn telling_characters(class: &Class) -> Vec<char> {
    let mut characters = Vec::from_iter(['a', 'A', '1'].into_iter().filter(|c| class.contains(*c)));
    characters.extend(class.char_ranges().flat_map(|range| [*range.start(), *range.end()]));
    characters.dedup();
    characters
}
