//! What a test of a server has found, for people and for CI.

use std::fmt::{self, Display};
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value, json};

/// The results of a run. `Display` gives the failures and a summary.
#[derive(Debug, Clone)]
pub struct Sheet {
    /// The tool's name. It is always the same, so that CI can follow a suite's history.
    pub suite: &'static str,
    /// The seed that replays the run.
    pub seed: u64,
    /// A row for each check.
    pub rows: Vec<Row>,
}

/// The result of one check.
#[derive(Debug, Clone)]
pub struct Row {
    /// Its name.
    pub name: String,
    /// How it went.
    pub status: Status,
    /// How long it took.
    pub time: Duration,
    /// An object with whatever else its entry in the JSON report has.
    pub more: Value,
}

/// How a check went.
#[derive(Debug, Clone)]
pub enum Status {
    /// It found nothing wrong.
    Passed,
    /// It was left out.
    Skipped,
    /// It found a fault.
    Failed {
        /// One line about that.
        headline: String,
        /// All the rest.
        detail: String,
    },
}

impl Status {
    const fn name(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Skipped => "skipped",
            Self::Failed { .. } => "failed",
        }
    }
}

impl Sheet {
    /// Whether something was checked, and nothing failed.
    pub fn conforms(&self) -> bool {
        self.count("passed") > 0 && self.count("failed") == 0
    }

    fn count(&self, status: &str) -> usize {
        self.rows.iter().filter(|row| row.status.name() == status).count()
    }

    /// `{conforms, seed, passed, failed, skipped, checks: [{name, outcome, seconds, ..}]}`.
    pub fn to_json(&self) -> String {
        let check = |row: &Row| {
            let mut entry = row.more.clone();
            entry["name"] = row.name.as_str().into();
            entry["outcome"] = row.status.name().into();
            entry["seconds"] = row.time.as_secs_f64().into();
            entry
        };
        let mut report = json!({
            "conforms": self.conforms(), "seed": self.seed,
            "passed": self.count("passed"), "failed": self.count("failed"), "skipped": self.count("skipped"),
            "checks": Value::from_iter(self.rows.iter().map(check)),
        });
        report.sort_all_objects();
        format!("{report:#}\n")
    }

    /// A JUnit XML report.
    pub fn to_junit(&self) -> String {
        let mut suite = TestSuite::new(self.suite);
        suite.add_property(("seed", self.seed.to_string().as_str()));
        for Row { name, status, time, .. } in &self.rows {
            let status = match status {
                Status::Passed => TestCaseStatus::success(),
                Status::Skipped => TestCaseStatus::skipped(),
                Status::Failed { headline, detail } => {
                    let mut failure = TestCaseStatus::non_success(NonSuccessKind::Failure);
                    failure.set_message(headline.as_str()).set_description(detail.as_str());
                    failure
                }
            };
            let mut case = TestCase::new(name.as_str(), status);
            case.set_classname(self.suite).set_time(*time);
            suite.add_test_case(case);
        }
        let mut report = quick_junit::Report::new(self.suite);
        report.add_test_suite(suite).to_string().expect("writing to a string cannot fail")
    }
}

impl Display for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Row { name, status, .. } in &self.rows {
            if let Status::Failed { headline, detail } = status {
                writeln!(f, "FAILED {name}: {headline}\n{detail}")?;
            }
        }
        let [passed, failed, skipped] = ["passed", "failed", "skipped"].map(|it| self.count(it));
        let aside = if passed + failed == 0 { "; nothing was checked" } else { "" };
        writeln!(
            f,
            "{passed} passed, {failed} failed, {skipped} skipped (seed {}){aside}",
            self.seed
        )
    }
}
