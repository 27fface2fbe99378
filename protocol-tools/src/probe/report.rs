//! What a run has found.

use std::time::Duration;

use serde_json::{Value, json};

use super::finding::Finding;
use crate::report::{Row, Sheet, Status};
use crate::text::printable;

/// The results of a run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Report {
    /// The seed that replays it.
    pub seed: u64,
    /// An entry for each method, and a last one named `JSON-RPC` for the rules of all frames.
    pub methods: Vec<MethodReport>,
    /// Why the run has ended early, if the server could no longer be reached.
    pub interruption: Option<String>,
}

/// What a run has found of one method.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct MethodReport {
    /// Its name.
    pub name: String,
    /// How many frames were sent, without those that shrank a finding.
    pub sent: usize,
    /// How many calls got a result. With none, the method's results have not been checked.
    pub results: usize,
    /// How long it took.
    pub time: Duration,
    /// Its faults.
    pub findings: Vec<Finding>,
}

impl Report {
    /// Every finding.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.methods.iter().flat_map(|method| &method.findings)
    }

    /// The report as text, JSON or JUnit. `command` gives the command that repeats a finding.
    pub fn to_sheet(&self, command: impl Fn(&Finding) -> String) -> Sheet {
        Sheet {
            suite: "probe",
            seed: self.seed,
            rows: self.methods.iter().map(|it| it.row(&command)).collect(),
        }
    }
}

impl MethodReport {
    fn row(&self, command: impl Fn(&Finding) -> String) -> Row {
        let paragraph = |it: &Finding| {
            let cut = if it.frame.chars().count() > 300 { "…" } else { "" };
            let frame = printable(&format!("{:.300}", it.frame));
            format!(
                "  {}: {}\n    sent: {frame}{cut}\n    repeat: {}\n",
                it.kind.name(),
                it.detail,
                command(it)
            )
        };
        let entry = |it: &Finding| json!({ "kind": it.kind.name(), "detail": it.detail, "frame": it.frame, "command": command(it) });
        let mut kinds = Vec::from_iter(self.findings.iter().map(|it| it.kind.name()));
        kinds.sort_unstable();
        kinds.dedup();
        let status = match (self.sent, &self.findings[..]) {
            (0, []) => Status::Skipped,
            (_, []) => Status::Passed,
            (_, findings) => Status::Failed {
                headline: kinds.join(", "),
                detail: findings.iter().map(paragraph).collect(),
            },
        };
        let findings = Value::from_iter(self.findings.iter().map(entry));
        let more = json!({ "sent": self.sent, "results": self.results, "findings": findings });
        Row { name: printable(&self.name), status, time: self.time, more }
    }
}
