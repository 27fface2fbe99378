//! A text, and positions in it.

use super::protocol::{Change, Position, Range, Warning};

pub struct Document(pub String);

impl Document {
    pub fn apply(&mut self, Change { range, text }: Change) {
        let Some(Range { start, end }) = range else { return self.0 = text };
        let (start, end) = (self.offset(&start), self.offset(&end));
        self.0.replace_range(start..end.max(start), &text);
    }

    /// The word that holds the character at `position`.
    pub fn word_at(&self, position: &Position) -> Option<&str> {
        let is_of_word = |it: char| it.is_alphanumeric() || it == '_';
        let (before, rest) = self.0.split_at(self.offset(position));
        let start = before.trim_end_matches(is_of_word).len();
        let end = self.0.len() - rest.trim_start_matches(is_of_word).len();
        rest.starts_with(is_of_word).then(|| &self.0[start..end])
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for (line, text) in (0..).zip(self.0.split('\n')) {
            let at = |character: i64| {
                Some(Position::new(i64::try_into(line).ok()?, character.try_into().ok()?))
            };
            let mut end = 0;
            for piece in text.split_inclusive("TODO").filter(|piece| piece.ends_with("TODO")) {
                end += piece.encode_utf16().count() as i64;
                let range = at(end - 4).zip(at(end)).map(|(start, end)| Range::new(start, end));
                warnings.extend(
                    range.map(|range| Warning::new(range, "Something is left to do.".into())),
                );
            }
        }
        warnings
    }

    /// The byte at which `position` is. One past the end of a line, or of the text, is at that end.
    fn offset(&self, position: &Position) -> usize {
        let start: usize =
            self.0.split_inclusive('\n').take(position.line.get() as usize).map(str::len).sum();
        let mut units = 0;
        let before = self.0[start..].chars().take_while(|it| {
            units += it.len_utf16();
            *it != '\n' && units <= position.character.get() as usize
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }
}
