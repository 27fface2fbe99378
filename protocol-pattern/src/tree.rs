//! What a pattern means, with its spelling left behind.

use crate::class::Class;

#[derive(Debug, PartialEq)]
pub enum Tree {
    /// One character of a class. A literal is a class of one.
    Character(Class),
    Anchor(Anchor),
    Sequence(Vec<Tree>),
    Alternatives(Vec<Tree>),
    Repeat(Box<Tree>, Count),
}

/// A condition on a position, which takes no character.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Anchor {
    Start,
    End,
    WordBoundary,
    NoWordBoundary,
}

/// How often something is repeated.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Count {
    pub min: usize,
    /// `usize::MAX` if there is no bound.
    pub max: usize,
}

impl Count {
    pub const ONCE: Self = Self { min: 1, max: 1 };
}

impl Tree {
    /// Whether every way through it has a `^`, so that a match must begin where the text does.
    pub fn is_anchored(&self) -> bool {
        match self {
            Self::Character(_) => false,
            Self::Anchor(anchor) => *anchor == Anchor::Start,
            Self::Sequence(parts) => parts.iter().any(Self::is_anchored),
            Self::Alternatives(arms) => arms.iter().all(Self::is_anchored),
            Self::Repeat(inner, count) => count.min > 0 && inner.is_anchored(),
        }
    }

    /// The fewest characters that a match can have.
    pub fn least_length(&self) -> usize {
        match self {
            Self::Character(_) => 1,
            Self::Anchor(_) => 0,
            Self::Sequence(parts) => {
                parts.iter().map(Self::least_length).fold(0, usize::saturating_add)
            }
            Self::Alternatives(arms) => arms.iter().map(Self::least_length).min().unwrap_or(0),
            Self::Repeat(inner, count) => inner.least_length().saturating_mul(count.min),
        }
    }
}
