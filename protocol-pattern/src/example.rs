//! Strings that a pattern is likely to match.

use crate::class::Class;
use crate::tree::Tree;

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
    let mut writer = Writer { text: Vec::new(), choose, spare, steps_left: allowed, latest: None };
    let written = writer.write(tree);
    *steps -= allowed - writer.steps_left;
    written.map(|()| String::from_iter(writer.text))
}

struct Writer<'t, 'c> {
    text: Vec<char>,
    choose: &'c mut dyn FnMut(usize) -> usize,
    /// How many characters may still be added to the least that the pattern needs.
    spare: usize,
    steps_left: usize,
    /// The last class with its telling characters, since a repeat comes back to it many times.
    latest: Option<(&'t Class, Vec<char>)>,
}

impl<'t> Writer<'t, '_> {
    fn write(&mut self, tree: &'t Tree) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        match tree {
            Tree::Anchor(_) => {}
            Tree::Character(class) => {
                let known = self.latest.take().filter(|(latest, _)| std::ptr::eq(*latest, class));
                let options = known.map_or_else(|| telling_characters(class), |(_, known)| known);
                let character = *self.pick(&options)?;
                self.text.push(character);
                self.latest = Some((class, options));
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
