//! Strings that a pattern is likely to match.

use crate::class::Class;
use crate::tree::Tree;

/// No example takes more steps than this, whatever its pattern repeats.
const MOST_STEPS: usize = 2_000_000;

pub fn write(tree: &Tree, length: usize, choose: &mut dyn FnMut(usize) -> usize) -> Option<String> {
    let spare = length.saturating_sub(tree.least_length());
    let mut writer = Writer { text: Vec::new(), choose, spare, steps: 0 };
    writer.write(tree)?;
    Some(String::from_iter(writer.text))
}

struct Writer<'c> {
    text: Vec<char>,
    choose: &'c mut dyn FnMut(usize) -> usize,
    /// How many characters may still be added to the least that the pattern needs.
    spare: usize,
    steps: usize,
}

impl Writer<'_> {
    fn write(&mut self, tree: &Tree) -> Option<()> {
        self.steps = Some(self.steps + 1).filter(|steps| *steps < MOST_STEPS)?;
        match tree {
            Tree::Anchor(_) => {}
            Tree::Character(class) => {
                let character = *self.pick(&telling_characters(class))?;
                self.text.push(character);
            }
            Tree::Sequence(parts) => parts.iter().try_for_each(|part| self.write(part))?,
            Tree::Alternatives(arms) => {
                let arm = self.pick(arms)?;
                self.spare = self.spare.saturating_sub(arm.least_length() - tree.least_length());
                self.write(arm)?;
            }
            Tree::Repeat(inner, count) => {
                (0..count.min).try_for_each(|_| self.write(inner))?;
                let cost = inner.least_length().max(1);
                for _ in count.min..count.max {
                    let Some(spare) = self.spare.checked_sub(cost) else { break };
                    self.spare = spare;
                    self.write(inner)?;
                }
            }
        }
        Some(())
    }

    fn pick<'o, T>(&mut self, options: &'o [T]) -> Option<&'o T> {
        match options {
            [] | [_] => options.first(),
            _ => options.get((self.choose)(options.len())),
        }
    }
}

/// Some ordinary characters of `class`, and then the ends of its ranges.
fn telling_characters(class: &Class) -> Vec<char> {
    let mut characters = Vec::from_iter(['a', 'A', '1'].into_iter().filter(|c| class.contains(*c)));
    characters.extend(class.char_ranges().flat_map(|range| [*range.start(), *range.end()]));
    characters.dedup();
    characters
}
