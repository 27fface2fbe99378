//! One departure from the protocol, in a form that is safe to show.

use std::fmt::{self, Display};
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::moltzap::mask::masked;

/// A line of a story is cut after so many characters.
const LONGEST_LINE: usize = 700;

/// So many lines of what was expected, and of what came, are shown.
const MOST_LINES: usize = 20;

/// As much of `text` as can still be shown once its ids have been shortened.
fn cut(text: &str) -> String {
    let lines = text
        .lines()
        .take(MOST_LINES)
        .map(|line| &line[..line.floor_char_boundary(16 * LONGEST_LINE)]);
    Vec::from_iter(lines).join("\n")
}

/// Where a server departs from the protocol. Agents are `A`, `B` and so on, other ids are numbered,
/// and `A#2` is the connection number 2, which is `A`'s.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Departure {
    /// What was done. The last step is the one that failed.
    pub steps: Vec<String>,
    /// The connection that got the wrong frames, if it was that.
    pub place: String,
    /// What the protocol says, a frame to a line.
    pub expected: String,
    /// What the server did.
    pub got: String,
}

impl Departure {
    pub(super) fn new(expected: impl Display, got: impl Display) -> Self {
        Self {
            steps: Vec::new(),
            place: String::new(),
            expected: cut(&expected.to_string()),
            got: cut(&got.to_string()),
        }
    }

    /// Shortens the ids and the lines, masks secrets, and escapes what could steer a terminal.
    pub(super) fn with_short_names(mut self, agents: &[String]) -> Self {
        static NOISE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|t[0-9a-f]{16}-")
                .expect("this pattern is valid")
        });
        let mut others = Vec::new();
        let mut name = |found: &Captures<'_>| match (
            agents.iter().position(|id| *id == found[0]),
            &found[0],
        ) {
            (Some(index @ ..26), _) => char::from(b'A' + index as u8).to_string(),
            (_, salt) if salt.starts_with('t') => "agent-".to_owned(),
            (_, id) => {
                others.extend((!others.iter().any(|it| it == id)).then(|| id.to_owned()));
                format!("id{}", 1 + others.iter().take_while(|it| *it != id).count())
            }
        };
        for text in
            self.steps.iter_mut().chain([&mut self.place, &mut self.expected, &mut self.got])
        {
            let named = NOISE.replace_all(&masked(text), &mut name).into_owned();
            let line = |line: &str| {
                let shown = line.chars().take(LONGEST_LINE).map(|c| {
                    if c.is_control() || ('\u{fffe}'..='\u{ffff}').contains(&c) {
                        '\u{fffd}'
                    } else {
                        c
                    }
                });
                String::from_iter(shown.chain(line.chars().nth(LONGEST_LINE).map(|_| '…')))
            };
            *text = Vec::from_iter(named.lines().take(MOST_LINES).map(line)).join("\n");
        }
        self
    }
}

impl Display for Departure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, step) in (1..).zip(&self.steps) {
            writeln!(f, "{number:>4}. {}", step.replace('\n', " "))?;
        }
        let at = if self.place.is_empty() { String::new() } else { format!(" at {}", self.place) };
        writeln!(f, "  expected{at}:\n    {}", self.expected.replace('\n', "\n    "))?;
        writeln!(f, "  got:\n    {}", self.got.replace('\n', "\n    "))
    }
}
