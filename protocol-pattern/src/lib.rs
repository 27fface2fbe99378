//! A JSON Schema `pattern`, read as JavaScript reads it with the flag `u`.
//!
//! ```
//! use moltzap_protocol_pattern::Pattern;
//!
//! let pattern = Pattern::new(r"^\S{1,65535}$")?;
//! assert!(pattern.is_match("abc") && !pattern.is_match("a\u{a0}c"));
//! assert!(Pattern::new("^*a").is_err());
//! # Ok::<(), moltzap_protocol_pattern::PatternError>(())
//! ```
//!
//! The source is parsed once into a tree, and matching and examples both read only that tree. No
//! other engine sees the user's own text, so none can give it another meaning.

mod automaton;
mod class;
mod example;
mod parse;
mod program;
mod runs;
mod tree;

pub use parse::PatternError;

use self::automaton::Automaton;
use self::program::Program;
use self::runs::Runs;
use self::tree::Tree;

/// A pattern that can be matched in time linear in the text.
#[derive(Debug)]
pub struct Pattern {
    tree: Tree,
    matcher: Matcher,
}

#[derive(Debug)]
enum Matcher {
    Runs(Runs),
    Automaton(Automaton),
}

/// Two patterns are equal if they differ only in their spelling, as `\d` and `[0-9]` do.
impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.tree == other.tree
    }
}

impl Pattern {
    /// Compiles `source`. This fails if JavaScript refuses it, if it needs backtracking or
    /// Unicode's tables, or if it is too large.
    pub fn new(source: &str) -> Result<Self, PatternError> {
        let tree = parse::parse(source)?;
        let matcher = match Runs::of(&tree) {
            Some(runs) => Matcher::Runs(runs),
            None => Matcher::Automaton(Automaton::new(Program::of(&tree)?)),
        };
        Ok(Self { tree, matcher })
    }

    /// Whether the pattern matches somewhere in `text`.
    #[inline]
    pub fn is_match(&self, text: &str) -> bool {
        match &self.matcher {
            Matcher::Runs(runs) => runs.is_match(text),
            Matcher::Automaton(automaton) => automaton.is_match(text),
        }
    }

    /// A string of about `length` characters that is likely to match. The caller checks it, since
    /// anchors and word boundaries are not taken into account.
    ///
    /// `choose(n)` picks one of `n` options, and 0 is always the most ordinary one.
    ///
    /// It uses at most `steps` steps, of which a character takes at least one. Those that it uses are
    /// taken off, even if it finds no example.
    pub fn example(
        &self,
        length: usize,
        steps: &mut usize,
        choose: &mut dyn FnMut(usize) -> usize,
    ) -> Option<String> {
        example::write(&self.tree, length, steps, choose)
    }

    /// No string with fewer characters matches.
    pub fn least_length(&self) -> usize {
        self.tree.least_length()
    }
}
