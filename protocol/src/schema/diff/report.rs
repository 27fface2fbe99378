//! A diff as text and as JSON.

use std::fmt;

use super::findings::{Diff, Finding, Impact, Verdict, Witness};
use super::versions::Versions;
use crate::rpc::Side;
use crate::schema::print::{array, object, pretty_with_items};
use crate::wire::JsonValue;
use crate::wire::invalid::{printable, shorten};

/// The report for people shows this much of a witness.
const LONGEST_WITNESS: usize = 400;

/// How deep a witness's value lies in the JSON report. It stands on one line there, since
/// indentation would multiply its size.
const WITNESS_LEVEL: usize = 5;

impl Diff {
    /// The report as indented JSON. `docs/diff.md` has its members.
    pub fn to_json(&self) -> String {
        let unused = self.unused_waivers.iter().map(|it| {
            object([("rule", Some((&it.rule).into())), ("place", Some((&it.place).into()))])
        });
        let members: [(_, JsonValue); _] = [
            ("oldVersion", (&self.versions.old).into()),
            ("newVersion", (&self.versions.new).into()),
            ("oldClientsWork", self.old_clients_work().into()),
            ("newClientsWork", self.new_clients_work().into()),
            ("needsHigherVersion", self.needs_higher_version().into()),
            ("findings", array([""; 0])),
            ("unusedWaivers", array(unused)),
        ];
        let order = members.each_ref().map(|(key, _)| *key);
        let outline = object(members.map(|(key, value)| (key, Some(value))));
        pretty_with_items(
            &outline,
            &order,
            "findings",
            self.findings.iter().map(finding_json),
            WITNESS_LEVEL,
        )
    }
}

fn finding_json(finding: &Finding) -> JsonValue {
    object([
        ("rule", Some(finding.rule.into())),
        ("place", Some((&finding.place).into())),
        ("summary", Some((&finding.summary).into())),
        ("methods", Some(array(&finding.methods))),
        ("waived", Some(finding.waived.into())),
        ("oldClients", Some(impact_json(&finding.old_clients))),
        ("newClients", Some(impact_json(&finding.new_clients))),
    ])
}

fn impact_json(impact: &Impact) -> JsonValue {
    let witness = |witness: &Witness| {
        object([
            ("role", Some((&witness.role).into())),
            ("writer", Some(witness.writer.name().into())),
            ("oldSchema", Some((&witness.old_schema).into())),
            ("newSchema", Some((&witness.new_schema).into())),
            ("value", witness.value.parse().ok()),
        ])
    };
    object([
        ("verdict", Some(impact.verdict.name().into())),
        ("callers", Some(array(&impact.callers))),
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
            lines.push(format!("    {}", shorten(value.as_str(), LONGEST_WITNESS)));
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
            let Versions { old, new } = &self.versions;
            lines.push(format!("This needs a higher protocolVersion: it was {old} and is {new}."));
        }
        lines.iter().try_for_each(|line| writeln!(f, "{}", printable(line)))
    }
}
