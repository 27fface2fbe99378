//! Matching without an automaton, for the patterns that most schemas have.
//!
//! `^0x[0-9a-f]{64}$` is a row of runs, each a class with a count. Where no run can take a
//! character that the next one needs, each simply takes as many as it can. A count then costs
//! nothing, however large it is.

use crate::class::Class;
use crate::tree::{Anchor, Count, Tree};

/// A pattern with more alternatives than this is left to the automaton.
const MOST_ROWS: usize = 16;

/// So is one with more parts in a row, since the check for overlaps compares them in pairs.
const MOST_PARTS: usize = 128;

/// The alternatives of a pattern that is anchored at the start.
#[derive(Debug)]
pub struct Runs(Vec<Row>);

#[derive(Debug)]
struct Row {
    runs: Vec<Run>,
    must_reach_end: bool,
}

#[derive(Debug)]
struct Run {
    class: Class,
    /// For each byte, whether it is an ASCII character of the class.
    ascii: Box<[bool; 256]>,
    /// Its first ranges within ASCII. A block of bytes can be compared with these all at once.
    spans: [Span; SPANS],
    count: Count,
}

/// Hex in either case has three ranges, and a word's characters four.
const SPANS: usize = 4;
const BLOCK: usize = 16;

/// A range of bytes. Each number is there once for each byte of a block, as a vector instruction needs it.
#[derive(Debug, Clone, Copy, Default)]
struct Span {
    first: [u8; BLOCK],
    length: [u8; BLOCK],
}

#[derive(Clone, Copy)]
enum Part<'a> {
    Anchor(Anchor),
    Run(&'a Class, Count),
}

impl Runs {
    pub fn of(tree: &Tree) -> Option<Self> {
        rows(tree)?.iter().map(|parts| Row::of(parts)).collect::<Option<_>>().map(Self)
    }

    #[inline]
    pub fn is_match(&self, text: &str) -> bool {
        self.0.iter().any(|row| {
            let rest = row.runs.iter().try_fold(text, |rest, run| run.take(rest));
            rest.is_some_and(|rest| rest.is_empty() || !row.must_reach_end)
        })
    }
}

/// Every way through `tree`, unless it repeats something other than a class.
fn rows(tree: &Tree) -> Option<Vec<Vec<Part<'_>>>> {
    let all = match tree {
        Tree::Character(class) => vec![vec![Part::Run(class, Count::ONCE)]],
        Tree::Anchor(anchor) => vec![vec![Part::Anchor(*anchor)]],
        Tree::Repeat(inner, count) => match &**inner {
            Tree::Character(class) => vec![vec![Part::Run(class, *count)]],
            _ if (count.min, count.max) == (0, 1) => [rows(inner)?, vec![Vec::new()]].concat(),
            _ => return None,
        },
        Tree::Alternatives(arms) => arms.iter().map(rows).collect::<Option<Vec<_>>>()?.concat(),
        Tree::Sequence(parts) => parts.iter().try_fold(vec![Vec::new()], |starts, part| {
            let ends = rows(part)?;
            let joined =
                starts.iter().flat_map(|start| ends.iter().map(|end| [&start[..], end].concat()));
            within_limits(joined.collect())
        })?,
    };
    within_limits(all)
}

fn within_limits(rows: Vec<Vec<Part<'_>>>) -> Option<Vec<Vec<Part<'_>>>> {
    (rows.len() <= MOST_ROWS && rows.iter().all(|row| row.len() <= MOST_PARTS)).then_some(rows)
}

impl Row {
    fn of(parts: &[Part<'_>]) -> Option<Self> {
        let (parts, must_reach_end) = match parts {
            [Part::Anchor(Anchor::Start), parts @ .., Part::Anchor(Anchor::End)] => (parts, true),
            [Part::Anchor(Anchor::Start), parts @ ..] => (parts, false),
            _ => return None,
        };
        let to_run = |part: &Part<'_>| match *part {
            Part::Run(class, count) => Some(Run::new(class, count)),
            Part::Anchor(_) => None,
        };
        let mut runs: Vec<Run> = parts.iter().map(to_run).collect::<Option<_>>()?;
        for at in 1..runs.len() {
            // In `[1-9]+[0-9]*` the second run can take all that the first need not.
            let takes_any_number = runs[at].count.min == 0 && runs[at].count.max == usize::MAX;
            if takes_any_number && !runs[at - 1].class.overlaps(&runs[at].class.negated()) {
                runs[at - 1].count.max = runs[at - 1].count.min;
            }
        }
        let is_unambiguous = (0..runs.len()).all(|at| !runs[at].competes_with(&runs[at + 1..]));
        is_unambiguous.then_some(Self { runs, must_reach_end })
    }
}

impl Run {
    fn new(class: &Class, count: Count) -> Self {
        let has = |byte: usize| byte < 128 && class.contains(char::from(byte as u8));
        let mut spans = class.char_ranges().filter(|it| it.start().is_ascii()).map(|range| {
            let (first, last) = (*range.start() as u8, *range.end().min(&'\x7f') as u8);
            Span { first: [first; BLOCK], length: [last - first + 1; BLOCK] }
        });
        let spans = std::array::from_fn(|_| spans.next().unwrap_or_default());
        Self { class: class.clone(), ascii: Box::new(std::array::from_fn(has)), spans, count }
    }

    /// This has no branch, so the compiler does it with vector instructions.
    #[inline]
    fn spans_all(&self, block: &[u8; BLOCK]) -> bool {
        let mut outside = [u8::MAX; BLOCK];
        for span in &self.spans {
            for lane in 0..BLOCK {
                let is_outside = block[lane].wrapping_sub(span.first[lane]) >= span.length[lane];
                outside[lane] &= u8::from(is_outside).wrapping_neg();
            }
        }
        outside == [0; BLOCK]
    }

    /// Whether this run could take a character with which the `later` runs could begin.
    fn competes_with(&self, later: &[Self]) -> bool {
        let optional = later.iter().take_while(|run| run.count.min == 0).count();
        self.count.min < self.count.max
            && later.iter().take(optional + 1).any(|run| run.class.overlaps(&self.class))
    }

    /// What is left of `text` after the longest run, unless that is too short.
    #[inline]
    fn take<'t>(&self, text: &'t str) -> Option<&'t str> {
        if self.count == Count::ONCE
            && let Some(first @ ..0x80) = text.bytes().next()
        {
            return self.ascii[usize::from(first)].then(|| &text[1..]);
        }
        let bytes = &text.as_bytes()[..text.len().min(self.count.max)];
        let mut taken =
            BLOCK * bytes.as_chunks().0.iter().take_while(|it| self.spans_all(it)).count();
        // The last block may overlap those before it.
        if (1..BLOCK).contains(&(bytes.len() - taken))
            && bytes.last_chunk().is_some_and(|it| self.spans_all(it))
        {
            taken = bytes.len();
        }
        taken += bytes[taken..].iter().take_while(|byte| self.ascii[usize::from(**byte)]).count();
        let mut rest = &text[taken..];
        while taken < self.count.max
            && !rest.is_empty()
            && let Some(after) = rest.strip_prefix(|c| self.class.contains(c))
        {
            (rest, taken) = (after, taken + 1);
        }
        (taken >= self.count.min).then_some(rest)
    }
}
