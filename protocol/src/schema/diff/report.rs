//! A diff as text and as JSON.

use std::fmt;

use serde_json::{Value, json};

use super::{Diff, Finding, Impact, NEW, OLD, Verdict, Witness};
use crate::rpc::Side;
use crate::schema::print::{compact, pretty};
use crate::schema::render::keywords;
use crate::wire::invalid::{printable, shorten};

/// The report for people shows this much of a witness.
const LONGEST_WITNESS: usize = 400;

impl Diff {
    /// The report as indented JSON. `docs/diff.md` has its members.
    pub fn to_json(&self) -> String {
        let finding = |it: &Finding| {
            json!({
                "rule": it.rule, "place": it.place, "summary": it.summary, "methods": it.methods, "waived": it.waived,
                "oldClients": impact_json(&it.old_clients), "newClients": impact_json(&it.new_clients),
            })
        };
        let unused =
            self.unused_waivers.iter().map(|it| json!({ "rule": it.rule, "place": it.place }));
        let report = json!({
            "oldVersion": self.versions[OLD],
            "newVersion": self.versions[NEW],
            "oldClientsWork": self.old_clients_work(),
            "newClientsWork": self.new_clients_work(),
            "needsHigherVersion": self.needs_higher_version(),
            "findings": Value::from_iter(self.findings.iter().map(finding)),
            "unusedWaivers": Value::from_iter(unused),
        });
        pretty(
            &report,
            &["oldVersion", "newVersion", "oldClientsWork", "newClientsWork", "needsHigherVersion"],
        )
    }
}

fn impact_json(impact: &Impact) -> Value {
    let witness = |it: &Witness| json!({ "role": it.role, "writer": it.writer.name(), "oldSchema": it.old_schema, "newSchema": it.new_schema, "value": it.value });
    keywords([
        ("verdict", Some(impact.verdict.name().into())),
        ("callers", Some(impact.callers.clone().into())),
        ("witness", impact.witness.as_ref().map(witness)),
    ])
}

/// The lines of one finding.
fn describe(finding: &Finding) -> Vec<String> {
    let label = if finding.waived { "waived" } else { finding.old_clients.verdict.name() };
    let mut lines = vec![
        format!("{label}: {} at {}", finding.rule, finding.place),
        format!("  {}", finding.summary),
    ];
    if !finding.methods.is_empty() {
        lines.push(format!("  reached by {}", finding.methods.join(", ")));
    }
    for (impact, client, server) in
        [(&finding.old_clients, "old", "new"), (&finding.new_clients, "new", "old")]
    {
        let hurt = if impact.callers.is_empty() {
            String::new()
        } else {
            format!(" for {}", impact.callers.join(", "))
        };
        lines.push(format!("  {client} client, {server} server: {}{hurt}", impact.verdict.name()));
        if let Some(Witness { role, writer, value, .. }) = &impact.witness {
            let (ours, theirs) =
                if *writer == Side::Client { (client, server) } else { (server, client) };
            lines.push(format!(
                "    the {ours} {writer} writes, and the {theirs} {} refuses, as the {role}:",
                writer.other()
            ));
            lines.push(format!("    {}", shorten(&compact(value), LONGEST_WITNESS)));
        }
    }
    lines.push(String::new());
    lines
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines: Vec<_> = self.findings.iter().flat_map(describe).collect();
        lines.extend(
            self.unused_waivers
                .iter()
                .map(|it| format!("The waiver of {} at {} matches nothing.", it.rule, it.place)),
        );
        let outcome = |verdicts: &mut dyn Iterator<Item = Verdict>| match verdicts.max() {
            Some(Verdict::Breaks) => "break",
            Some(Verdict::Unknown) => "may break",
            _ => "work",
        };
        if self.findings.is_empty() {
            lines.push("Nothing has changed on the wire.".to_owned());
        } else {
            let old = outcome(
                &mut self.findings.iter().filter(|it| !it.waived).map(|it| it.old_clients.verdict),
            );
            let new = outcome(&mut self.findings.iter().map(|it| it.new_clients.verdict));
            let aside = if self.findings.iter().any(|it| it.waived) {
                ", waived changes aside"
            } else {
                ""
            };
            lines.push(format!(
                "Old clients {old} with a new server{aside}. New clients {new} with an old server."
            ));
        }
        if self.needs_higher_version() {
            let [old, new] = &self.versions;
            lines.push(format!("This needs a higher protocolVersion: it was {old} and is {new}."));
        }
        lines.iter().try_for_each(|line| writeln!(f, "{}", printable(line)))
    }
}
