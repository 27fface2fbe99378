//! Strings that a pattern is likely to match. The caller checks them.

use regex_syntax::hir::{Class, Hir, HirKind};

use crate::wire::value::pattern::portable_pattern;

/// No string grows past this, whatever its pattern repeats.
const MOST_STEPS: usize = 2_000_000;

/// The string number `variant` of about `length` characters. The first is the most ordinary.
pub fn matching(pattern: &str, variant: usize, length: usize) -> Option<String> {
    let tree = regex_syntax::parse(&portable_pattern(pattern)).ok()?;
    let write = |spare| {
        let mut writer = Writer { text: Vec::new(), variant, choices: 0, spare, steps: 0 };
        writer.write(&tree).map(|()| writer.text)
    };
    let mut text = write(length.saturating_sub(write(0)?.len()))?;
    // An unanchored pattern can be padded.
    text.resize(text.len().max(length), 'a');
    Some(String::from_iter(text))
}

struct Writer {
    text: Vec<char>,
    variant: usize,
    choices: usize,
    /// How many characters repetitions may still add to the least that they need.
    spare: usize,
    steps: usize,
}

impl Writer {
    /// Small variants take the same option everywhere, and larger ones mix them.
    fn choose<'o, T>(&mut self, options: &'o [T]) -> Option<&'o T> {
        self.choices += 1;
        options.get((self.variant + self.choices * (self.variant / 8)).checked_rem(options.len())?)
    }

    fn write(&mut self, tree: &Hir) -> Option<()> {
        self.steps = Some(self.steps + 1).filter(|steps| *steps < MOST_STEPS)?;
        match tree.kind() {
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
            HirKind::Literal(literal) => {
                self.text.extend(std::str::from_utf8(&literal.0).ok()?.chars());
            }
            HirKind::Class(Class::Unicode(class)) => {
                let has =
                    |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
                let ends = class.iter().flat_map(|range| [range.start(), range.end()]);
                let options: Vec<_> = ['a', 'A', '1'].into_iter().filter(has).chain(ends).collect();
                let chosen = *self.choose(&options)?;
                self.text.push(chosen);
            }
            HirKind::Capture(capture) => self.write(&capture.sub)?,
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.write(part))?,
            HirKind::Alternation(arms) => {
                let arm = self.choose(arms)?;
                self.write(arm)?;
            }
            HirKind::Repetition(repetition) => {
                (0..repetition.min).try_for_each(|_| self.write(&repetition.sub))?;
                for _ in repetition.min..repetition.max.unwrap_or(u32::MAX) {
                    let (before, spare) = (self.text.len(), self.spare);
                    if spare == 0 {
                        break;
                    }
                    self.write(&repetition.sub)?;
                    self.spare = spare.saturating_sub((self.text.len() - before).max(1));
                }
            }
        }
        Some(())
    }
}
