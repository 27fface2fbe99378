//! Picks a case, and keeps a value's size in bounds.

use crate::schema::graph::{Case, Count, Graph, NodeId, Rules};
use crate::wire::JsonValue;

/// How many values a generator makes in all, unless it is given another budget.
const BUDGET: u64 = 200_000;

/// No value has more levels. It leaves room for the frame around it.
pub(super) const MOST_LEVELS: usize = 120;

/// How many values of a case are tried for one that also fits what the case's rules do not say.
pub(super) const TRIES: usize = 8;

/// An upper bound past these is not aimed at, nor exceeded on purpose.
pub(super) const REACHABLE_ITEMS: usize = 1000;
pub(super) const REACHABLE_CHARACTERS: usize = 100_000;

/// What kind of values to make.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// Small ones that a person would write, for examples and witnesses.
    Ordinary,
    /// Ones at their bounds and in rare spellings, for tests.
    Awkward,
}

/// Makes values of one graph's schemas.
pub struct Generator<'a> {
    pub(super) graph: &'a Graph,
    pub(super) style: Style,
    choose: &'a mut dyn FnMut(usize) -> usize,
    /// Values that are made with different variants differ, as far as the schema has that many.
    pub(super) variant: usize,
    budget: u64,
    /// How many values the one in the making has so far.
    made: u64,
    /// How many arrays and objects are being filled in.
    pub(super) levels: usize,
}

impl<'a> Generator<'a> {
    /// `choose(n)` picks one of `n` options. The option 0 is always the simplest, so a value
    /// shrinks as its choices do.
    pub fn new(graph: &'a Graph, style: Style, choose: &'a mut dyn FnMut(usize) -> usize) -> Self {
        Self { graph, style, choose, variant: 0, budget: BUDGET, made: 0, levels: 0 }
    }

    /// Sets how many values it may make from now on, counting those within others.
    #[must_use]
    pub fn with_budget(self, budget: u64) -> Self {
        Self { budget, ..self }
    }

    /// What is left of its budget.
    pub const fn budget(&self) -> u64 {
        self.budget
    }

    /// A value that the schema `id` does not refuse. There is none if the schema takes no value, if
    /// none was found, or if the budget is too small.
    pub fn value(&mut self, id: NodeId) -> Option<JsonValue> {
        let mut cases = Vec::from_iter(self.graph.cases(id));
        if self.is_crowded() {
            cases.sort_by_key(|case| case.least_size);
        } else if !cases.is_empty() {
            // To a test null is the simplest value, but as an example it shows nothing.
            let is_null = |case: &&Case| matches!(case.rules.listed(), [only] if only.is_null());
            cases.sort_by_key(|case| is_null(case) == (self.style == Style::Ordinary));
            let first = self.pick(cases.len());
            cases.rotate_left(first);
        }
        cases.into_iter().find_map(|case| self.of_case(case))
    }

    /// A value of one case.
    pub fn of_case(&mut self, case: &Case) -> Option<JsonValue> {
        if case.least_size > self.budget {
            return None;
        }
        let tries = if case.residue.is_empty() { 1 } else { TRIES };
        (0..tries).find_map(|attempt| {
            let value = self.varied(attempt, |generator| generator.of_rules(&case.rules))?;
            case.residue
                .iter()
                .all(|it| self.graph.meets(it, &value) != Some(false))
                .then_some(value)
        })
    }

    fn of_rules(&mut self, rules: &Rules) -> Option<JsonValue> {
        self.spend(1)?;
        match rules {
            Rules::Values(values) => {
                values.as_slice().get(self.pick(values.as_slice().len())).cloned()
            }
            Rules::Number(number) => self.number(number),
            Rules::Text(text) => self.string(text),
            Rules::Array(array) => {
                let length = self.size(array.count, 1, REACHABLE_ITEMS);
                let shortest = Some(array.count.min).filter(|shortest| *shortest < length);
                self.array(array, length, None).or_else(|| self.array(array, shortest?, None))
            }
            Rules::Object(object) => self.object(object, 0, None),
        }
    }

    /// A value of so many characters or items, or of at least so many members.
    pub(in crate::schema) fn sized(&mut self, rules: &Rules, size: usize) -> Option<JsonValue> {
        match rules {
            Rules::Values(_) | Rules::Number(_) => None,
            Rules::Text(text) => self.string_of_length(text, size),
            Rules::Array(array) => self.array(array, size, None),
            Rules::Object(object) => self.object(object, size, None),
        }
    }

    /// Runs `make` with a variant that is further on by `offset`.
    pub(in crate::schema) fn varied<T>(
        &mut self,
        offset: usize,
        make: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.variant += offset;
        let made = make(self);
        self.variant -= offset;
        made
    }

    /// Takes `values` off the budget, unless it has too few.
    pub(in crate::schema) fn spend(&mut self, values: u64) -> Option<()> {
        self.budget = self.budget.checked_sub(values)?;
        self.made = if self.levels == 0 { 0 } else { self.made + values };
        Some(())
    }

    /// From here on only the smallest values are made, which ends any recursion.
    pub(super) fn is_crowded(&self) -> bool {
        let (roomy_values, roomy_levels) = match self.style {
            Style::Ordinary => (64, 6),
            Style::Awkward => (1500, 12),
        };
        self.levels > 0 && (self.made > roomy_values || self.levels > roomy_levels)
    }

    /// One of `options`, as the user of the generator chooses it.
    pub(super) fn choose(&mut self, options: usize) -> usize {
        if options < 2 { 0 } else { (self.choose)(options).min(options - 1) }
    }

    /// As [`Self::choose`], but another for each variant.
    pub(super) fn pick(&mut self, options: usize) -> usize {
        (self.choose(options) + self.variant).checked_rem(options).unwrap_or(0)
    }

    /// A size within `bounds`: mostly a small one, and for a test now and then the greatest, unless
    /// that is past `reachable`.
    pub(super) fn size(&mut self, bounds: Count, usual: usize, reachable: usize) -> usize {
        const ABOVE_LEAST: [usize; 12] = [0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 7];
        if self.is_crowded() {
            return bounds.min;
        }
        match self.style {
            Style::Ordinary => bounds.nearest(usual + self.choose(3)),
            Style::Awkward => match self.choose(ABOVE_LEAST.len()) {
                11 if bounds.max <= reachable => bounds.max,
                choice => bounds.nearest(bounds.min.saturating_add(ABOVE_LEAST[choice])),
            },
        }
    }
}

impl std::fmt::Debug for Generator<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Generator")
            .field("style", &self.style)
            .field("budget", &self.budget)
            .finish_non_exhaustive()
    }
}
