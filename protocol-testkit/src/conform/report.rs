//! What a run found, for people and for CI.

use std::fmt::{self, Display};
use std::sync::LazyLock;
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use regex_lite::{Captures, Regex};
use serde_json::{Value, json};

use super::Check;
use crate::mask::masked;

const SUITE: &str = "conform";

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

/// The results of a run. `Display` gives the failures and a summary.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Report {
    /// The seed that replays it.
    pub seed: u64,
    /// A result for each check that was chosen.
    pub results: Vec<CheckResult>,
}

/// The result of one check.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CheckResult {
    /// The check.
    pub check: Check,
    /// How it went.
    pub outcome: Outcome,
    /// How long it took.
    pub time: Duration,
}

/// How a check went.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The server conforms in this.
    Passed,
    /// It was left out.
    Skipped,
    /// The server departs from the protocol.
    Failed(Departure),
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

impl Outcome {
    /// `passed`, `skipped` or `failed`.
    pub const fn name(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Skipped => "skipped",
            Self::Failed(_) => "failed",
        }
    }
}

impl Report {
    /// Whether something was checked, and nothing failed.
    pub fn conforms(&self) -> bool {
        self.count("passed") > 0 && self.count("failed") == 0
    }

    fn count(&self, outcome: &str) -> usize {
        self.results.iter().filter(|result| result.outcome.name() == outcome).count()
    }

    /// `{conforms, seed, passed, failed, skipped, checks: [{name, outcome, corrections, seconds, departure?}]}`.
    pub fn to_json(&self) -> String {
        let check = |result: &CheckResult| {
            let mut entry = json!({ "name": result.check.name, "outcome": result.outcome.name(), "corrections": result.check.corrections, "seconds": result.time.as_secs_f64() });
            if let Outcome::Failed(it) = &result.outcome {
                entry["departure"] = json!({ "steps": it.steps, "place": it.place, "expected": it.expected, "got": it.got });
            }
            entry
        };
        let mut report = json!({
            "conforms": self.conforms(), "seed": self.seed,
            "passed": self.count("passed"), "failed": self.count("failed"), "skipped": self.count("skipped"),
            "checks": Value::from_iter(self.results.iter().map(check)),
        });
        report.sort_all_objects();
        format!("{report:#}\n")
    }

    /// A JUnit XML report. The suite's name is always the same, so that CI can follow its history.
    pub fn to_junit(&self) -> String {
        let mut suite = TestSuite::new(SUITE);
        suite.add_property(("seed", self.seed.to_string().as_str()));
        for CheckResult { check, outcome, time } in &self.results {
            let status = match outcome {
                Outcome::Passed => TestCaseStatus::success(),
                Outcome::Skipped => TestCaseStatus::skipped(),
                Outcome::Failed(departure) => {
                    let mut failure = TestCaseStatus::non_success(NonSuccessKind::Failure);
                    failure.set_message(check.about).set_description(departure.to_string());
                    failure
                }
            };
            let mut case = TestCase::new(check.name, status);
            case.set_classname(SUITE).set_time(*time);
            suite.add_test_case(case);
        }
        let mut report = quick_junit::Report::new(SUITE);
        report.add_test_suite(suite).to_string().expect("writing to a string cannot fail")
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for CheckResult { check, outcome, .. } in &self.results {
            if let Outcome::Failed(departure) = outcome {
                let corrections =
                    String::from_iter(check.corrections.iter().map(|it| format!(" [{it}]")));
                writeln!(f, "FAILED {}{corrections}: {}\n{departure}", check.name, check.about)?;
            }
        }
        let [passed, failed, skipped] =
            ["passed", "failed", "skipped"].map(|outcome| self.count(outcome));
        let aside = if passed + failed == 0 { "; nothing was checked" } else { "" };
        writeln!(
            f,
            "{passed} passed, {failed} failed, {skipped} skipped (seed {}){aside}",
            self.seed
        )
    }
}
