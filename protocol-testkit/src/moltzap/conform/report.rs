//! What a run found, for people and for CI.

use std::fmt::{self, Display};
use std::time::Duration;

use moltzap_protocol_tools::report::{Row, Sheet, Status};
use serde_json::json;

use super::{Check, Departure};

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
        self.to_sheet().conforms()
    }

    /// `{conforms, seed, passed, failed, skipped, checks: [{name, outcome, corrections, seconds, departure?}]}`.
    pub fn to_json(&self) -> String {
        self.to_sheet().to_json()
    }

    /// A JUnit XML report.
    pub fn to_junit(&self) -> String {
        self.to_sheet().to_junit()
    }

    /// The report in the form that it shares with `probe`'s.
    pub fn to_sheet(&self) -> Sheet {
        Sheet {
            suite: "conform",
            seed: self.seed,
            rows: self.results.iter().map(CheckResult::row).collect(),
        }
    }
}

impl CheckResult {
    fn row(&self) -> Row {
        let Self { check, outcome, time } = self;
        let mut more = json!({ "corrections": check.corrections });
        let status = match outcome {
            Outcome::Passed => Status::Passed,
            Outcome::Skipped => Status::Skipped,
            Outcome::Failed(it) => {
                more["departure"] = json!({ "steps": it.steps, "place": it.place, "expected": it.expected, "got": it.got });
                let corrections =
                    String::from_iter(check.corrections.iter().map(|it| format!(" [{it}]")));
                Status::Failed {
                    headline: format!("{}{corrections}", check.about),
                    detail: it.to_string(),
                }
            }
        };
        Row { name: check.name.into(), status, time: *time, more }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_sheet().fmt(f)
    }
}
