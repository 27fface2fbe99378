//! Follows every way through a program at once, so that each character of a text is read once.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use crate::program::{Program, Step};
use crate::tree::{Anchor, Count};

#[derive(Debug)]
pub struct Automaton {
    program: Program,
    /// A search is as large as the program, so a short text should not pay for a new one.
    idle_searches: Mutex<Vec<Search>>,
}

impl Automaton {
    pub fn new(program: Program) -> Self {
        Self { program, idle_searches: Mutex::default() }
    }

    pub fn is_match(&self, text: &str) -> bool {
        let idle_searches = || self.idle_searches.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = idle_searches().pop();
        let mut search = idle.unwrap_or_else(|| Search::new(&self.program));
        let is_match = search.run(&self.program, text);
        search.clear(&self.program);
        idle_searches().push(search);
        is_match
    }
}

#[derive(Debug)]
struct Search {
    /// Counts characters. It runs on from one text to the next, so `visited_at` needs no clearing.
    position: u64,
    /// For each step, the last position at which the search came to it.
    visited_at: Vec<u64>,
    /// The steps that are still to be followed at this position.
    to_visit: Vec<usize>,
    /// The steps that wait for the next character.
    waiting: Vec<usize>,
    counters: Vec<Counter>,
}

impl Search {
    fn new(program: &Program) -> Self {
        Self {
            position: 0,
            visited_at: vec![0; program.steps.len()],
            to_visit: Vec::new(),
            waiting: Vec::new(),
            counters: vec![Counter::default(); program.counters],
        }
    }

    fn run(&mut self, program: &Program, text: &str) -> bool {
        let (mut characters, mut before) = (text.chars(), None);
        self.position += 1;
        self.to_visit.push(0);
        loop {
            let after = characters.next();
            if self.reaches_the_end(program, before, after) {
                return true;
            }
            let Some(character) = after else { return false };
            self.take(program, character);
            before = after;
            if !program.is_anchored {
                self.to_visit.push(0);
            } else if self.to_visit.is_empty() && self.waiting.is_empty() {
                return false;
            }
        }
    }

    /// Follows the steps that take no character, between the characters `before` and `after`.
    fn reaches_the_end(
        &mut self,
        program: &Program,
        before: Option<char>,
        after: Option<char>,
    ) -> bool {
        while let Some(index) = self.to_visit.pop() {
            let Some(step) = program.steps.get(index) else { return true };
            if std::mem::replace(&mut self.visited_at[index], self.position) == self.position {
                continue;
            }
            match *step {
                Step::Take(_) => self.waiting.push(index),
                Step::TakeMany { count, counter, .. } => {
                    let beginnings = &mut self.counters[counter].beginnings;
                    if beginnings.is_empty() {
                        self.waiting.push(index);
                    }
                    beginnings.push_back(self.position);
                    if count.min == 0 {
                        self.to_visit.push(index + 1);
                    }
                }
                Step::Check(anchor) if holds(anchor, before, after) => {
                    self.to_visit.push(index + 1);
                }
                Step::Check(_) => {}
                Step::Fork(other) => self.to_visit.extend([other, index + 1]),
                Step::Jump(target) => self.to_visit.push(target),
            }
        }
        false
    }

    fn take(&mut self, program: &Program, character: char) {
        self.position += 1;
        self.waiting.retain(|&index| {
            let (leads_on, waits_again) = match &program.steps[index] {
                Step::Take(class) => (class.contains(character), false),
                Step::TakeMany { class, count, counter } => {
                    let counter = &mut self.counters[*counter];
                    if !class.contains(character) {
                        counter.beginnings.clear();
                    }
                    (counter.advance_to(self.position, *count), !counter.beginnings.is_empty())
                }
                Step::Check(_) | Step::Fork(_) | Step::Jump(_) => (false, false),
            };
            if leads_on {
                self.to_visit.push(index + 1);
            }
            waits_again
        });
    }

    fn clear(&mut self, program: &Program) {
        self.to_visit.clear();
        for index in self.waiting.drain(..) {
            if let Step::TakeMany { counter, .. } = program.steps[index] {
                self.counters[counter].beginnings.clear();
            }
        }
    }
}

/// The runs of one class that are under way. They grow together, so only their beginnings are kept.
#[derive(Debug, Clone, Default)]
struct Counter {
    /// The longest run comes first.
    beginnings: VecDeque<u64>,
}

impl Counter {
    /// Drops the runs that are of no more use, and says whether one now fits `count`.
    fn advance_to(&mut self, position: u64, count: Count) -> bool {
        let is_long_enough = |beginning: &u64| position - beginning >= count.min as u64;
        let is_too_long = |beginning: &u64| position - beginning > count.max as u64;
        // Of two runs that are long enough, the shorter can do all that the longer can.
        while self.beginnings.get(1).is_some_and(is_long_enough)
            || self.beginnings.front().is_some_and(is_too_long)
        {
            self.beginnings.pop_front();
        }
        self.beginnings.front().is_some_and(is_long_enough)
    }
}

fn holds(anchor: Anchor, before: Option<char>, after: Option<char>) -> bool {
    let is_in_word =
        |side: Option<char>| side.is_some_and(|c| c.is_ascii_alphanumeric() || c == '_');
    match anchor {
        Anchor::Start => before.is_none(),
        Anchor::End => after.is_none(),
        Anchor::WordBoundary => is_in_word(before) != is_in_word(after),
        Anchor::NoWordBoundary => is_in_word(before) == is_in_word(after),
    }
}
