//! What a reader remembers while a union tries one variant after another.

use std::any::TypeId;
use std::collections::HashMap;

use crate::wire::invalid::Invalid;
use crate::wire::sharing::Surroundings;

/// Trying every variant of nested unions anew would take exponential time. So within a trial, the
/// outcome of each inner union that has itself led to trials is kept.
#[derive(Default)]
pub(crate) struct Trials {
    /// How many are under way, one within another.
    pub(crate) open: usize,
    /// How many have been begun.
    pub(crate) begun: usize,
    /// The variant that fits, or why none does.
    pub(crate) outcomes: HashMap<Trial, Result<usize, Invalid>>,
    /// The bytes that have been read for variants which then did not fit.
    pub(crate) wasted_bytes: usize,
}

/// One union, at one place of the text.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Trial {
    pub(crate) union: TypeId,
    pub(crate) offset: usize,
    /// What fits a flattened union also depends on the types around it.
    pub(crate) surroundings: Option<Box<Surroundings>>,
}
