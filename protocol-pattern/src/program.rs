//! Turns a tree into the steps of an automaton, unless matching it could cost too much.
//!
//! The usual engines write `a{1000}` out as a thousand steps, all of which a text can keep busy at
//! once. Here a class with a count is one step. Only a group with a count is written out.

use crate::PatternError;
use crate::class::Class;
use crate::tree::{Anchor, Count, Tree};

/// The most parts that a pattern may have once its groups are written out.
const MOST_PARTS: usize = 1 << 18;

/// The most positions in the text that the counters may have to remember.
const MOST_REMEMBERED: usize = 1 << 20;

/// A step is busy if a search can be at it at more positions than this.
const MOST_POSITIONS_OF_AN_IDLE_STEP: usize = 256;

/// Every character of a text may visit every busy step, so counts may add only so many of them.
const MOST_BUSY_COPIES: usize = 1 << 15;

/// A search that gets past the last step has found a match.
#[derive(Debug)]
pub struct Program {
    pub steps: Vec<Step>,
    pub counters: usize,
    /// Whether a match can begin only at the start of the text.
    pub is_anchored: bool,
}

/// Each step but a jump leads on to the one after it.
#[derive(Debug)]
pub enum Step {
    Take(Class),
    TakeMany {
        class: Class,
        count: Count,
        counter: usize,
    },
    Check(Anchor),
    /// Leads to this other step as well.
    Fork(usize),
    Jump(usize),
}

/// The positions in the text at which a search can arrive at a step.
#[derive(Clone, Copy)]
struct Reach {
    earliest: usize,
    /// `usize::MAX` if there is no bound.
    latest: usize,
}

impl Reach {
    const START: Self = Self { earliest: 0, latest: 0 };
    const ANYWHERE: Self = Self { earliest: 0, latest: usize::MAX };

    fn after(self, characters: Count) -> Self {
        Self {
            earliest: self.earliest.saturating_add(characters.min),
            latest: self.latest.saturating_add(characters.max),
        }
    }

    fn or(self, other: Self) -> Self {
        Self { earliest: self.earliest.min(other.earliest), latest: self.latest.max(other.latest) }
    }

    fn width(self) -> usize {
        self.latest - self.earliest
    }
}

impl Program {
    pub fn of(tree: &Tree) -> Result<Self, PatternError> {
        let is_anchored = tree.is_anchored();
        let mut compiler = Compiler {
            program: Self { steps: Vec::new(), counters: 0, is_anchored },
            is_in_a_copy: false,
            parts: 0,
            remembered: 0,
            busy_copies: 0,
        };
        compiler.add(tree, if is_anchored { Reach::START } else { Reach::ANYWHERE })?;
        Ok(compiler.program)
    }
}

struct Compiler {
    program: Program,
    /// Whether the steps now being added belong to a group's second or later repetition.
    is_in_a_copy: bool,
    parts: usize,
    remembered: usize,
    busy_copies: usize,
}

impl Compiler {
    /// Adds the steps of `tree`, which begins within `reach`, and returns where it can end.
    fn add(&mut self, tree: &Tree, reach: Reach) -> Result<Reach, PatternError> {
        let end = match tree {
            Tree::Character(class) => {
                self.push(Step::Take(class.clone()), reach);
                reach.after(Count::ONCE)
            }
            Tree::Anchor(anchor) => {
                self.push(Step::Check(*anchor), reach);
                if *anchor == Anchor::Start { Reach::START } else { reach }
            }
            Tree::Sequence(parts) => parts.iter().try_fold(reach, |at, part| self.add(part, at))?,
            Tree::Alternatives(arms) => self.add_alternatives(arms, reach)?,
            Tree::Repeat(inner, count) => match &**inner {
                Tree::Character(class) => self.add_counter(class, *count, reach),
                group => self.add_repetitions(group, *count, reach)?,
            },
        };
        self.parts += 1;
        self.check_limits().map(|()| end)
    }

    fn check_limits(&self) -> Result<(), PatternError> {
        let excess = if self.parts > MOST_PARTS {
            format!("its groups repeat to more than {MOST_PARTS} parts")
        } else if self.busy_copies > MOST_BUSY_COPIES {
            format!(
                "its groups repeat to more than {MOST_BUSY_COPIES} parts with no fixed place in the text"
            )
        } else if self.remembered > MOST_REMEMBERED {
            format!("its counts need more than {MOST_REMEMBERED} positions to be remembered")
        } else {
            return Ok(());
        };
        Err(PatternError(format!(
            "this pattern is too large to match, since {excess}; repeat with `+` or `*`, \
             and bound the length with `Text<MIN, MAX>`"
        )))
    }

    fn add_alternatives(&mut self, arms: &[Tree], reach: Reach) -> Result<Reach, PatternError> {
        let Some((last, others)) = arms.split_last() else { return Ok(reach) };
        let (mut exits, mut ends) = (Vec::new(), Vec::new());
        for arm in others {
            let to_next_arm = self.push(Step::Fork(0), reach);
            let end = self.add(arm, reach)?;
            exits.push(self.push(Step::Jump(0), end));
            ends.push(end);
            self.lead_here([to_next_arm]);
        }
        let end = self.add(last, reach)?;
        self.lead_here(exits);
        Ok(ends.into_iter().fold(end, Reach::or))
    }

    fn add_counter(&mut self, class: &Class, count: Count, reach: Reach) -> Reach {
        let (counter, end) = (self.program.counters, reach.after(count));
        self.program.counters += 1;
        self.remembered = self.remembered.saturating_add(count.min.min(reach.width()));
        self.push(Step::TakeMany { class: class.clone(), count, counter }, reach.or(end));
        end
    }

    fn add_repetitions(
        &mut self,
        group: &Tree,
        count: Count,
        start: Reach,
    ) -> Result<Reach, PatternError> {
        // Without an upper bound, the last copy leads back to its own first step.
        let is_endless = count.max == usize::MAX;
        let copies = if is_endless { count.min.max(1) } else { count.max };
        let was_in_a_copy = self.is_in_a_copy;
        let (mut reach, mut exits, mut exit_reach) = (start, Vec::new(), None);
        for copy in 0..copies {
            self.is_in_a_copy |= copy > 0;
            if copy >= count.min {
                exits.push(self.push(Step::Fork(0), reach));
                exit_reach.get_or_insert(reach);
            }
            if is_endless && copy == copies - 1 {
                let first_step = self.program.steps.len();
                reach = self.add(group, Reach { latest: usize::MAX, ..reach })?;
                self.push(Step::Fork(first_step), reach);
            } else {
                reach = self.add(group, reach)?;
            }
        }
        self.is_in_a_copy = was_in_a_copy;
        self.lead_here(exits);
        Ok(exit_reach.map_or(reach, |it| it.or(reach)))
    }

    /// Returns the index of the new step.
    fn push(&mut self, step: Step, reach: Reach) -> usize {
        if self.is_in_a_copy && reach.width() > MOST_POSITIONS_OF_AN_IDLE_STEP {
            self.busy_copies += 1;
        }
        self.program.steps.push(step);
        self.program.steps.len() - 1
    }

    /// Points earlier forks and jumps at the step that will be added next.
    fn lead_here(&mut self, sources: impl IntoIterator<Item = usize>) {
        let here = self.program.steps.len();
        for source in sources {
            if let Step::Fork(target) | Step::Jump(target) = &mut self.program.steps[source] {
                *target = here;
            }
        }
    }
}
