//! Choices, read one after another.

/// Once it has run out, every choice is the first option.
pub(crate) struct Tape<'a>(std::slice::Iter<'a, u16>);

impl<'a> Tape<'a> {
    pub(crate) fn new(choices: &'a [u16]) -> Self {
        Self(choices.iter())
    }

    /// A number below `count`, which falls as the choice does. It is 0 if `count` is.
    pub(crate) fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next().copied().unwrap_or(0)) * count as u128) >> 16) as usize
    }
}

#[cfg(feature = "moltzap")]
impl Tape<'_> {
    /// True about once in `times`.
    pub(crate) fn one_in(&mut self, times: usize) -> bool {
        self.below(times) + 1 == times
    }

    pub(crate) fn pick<'o, T>(&mut self, options: &'o [T]) -> Option<&'o T> {
        options.get(self.below(options.len()))
    }

    pub(crate) fn one_of<T: Clone, const N: usize>(&mut self, options: [T; N]) -> T {
        options[self.below(N)].clone()
    }
}
