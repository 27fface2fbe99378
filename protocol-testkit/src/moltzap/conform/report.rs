//! What a run found, for people and for CI.

use std::fmt::{self, Display};
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value, json};

use super::{Check, Departure};

const SUITE: &str = "conform";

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
