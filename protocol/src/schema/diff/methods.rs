//! Changes to methods, catalogs and the rules of frames.

use std::collections::{BTreeMap, BTreeSet};

use super::comparison::{Comparison, for_both, only_for, where_any};
use super::findings::Finding;
use super::findings::Verdict::{Breaks, Safe, Warning};
use super::versions::{Version, Versions};
use crate::rpc::{Departure, Side};
use crate::schema::bundle::{Bundle, MethodEntry, MethodKey};

pub(super) fn compare(bundles: Versions<&Bundle>) -> Vec<Finding> {
    let mut comparison = Comparison { bundles, findings: Vec::new() };
    let moves = Moves { codes: comparison.errors(), catalogs: renamed_catalogs(bundles) };
    for key in BTreeSet::from_iter(
        bundles.old.methods().chain(bundles.new.methods()).map(MethodEntry::key),
    ) {
        let other_kind = MethodKey { is_notification: !key.is_notification, ..key };
        let (same, other) = (bundles.map(|it| it.find(key)), bundles.map(|it| it.find(other_kind)));
        match (same.old, same.new, other.old, other.new) {
            (Some(old), Some(new), ..) | (Some(old), None, None, Some(new)) => {
                comparison.method(Versions { old, new }, &moves);
            }
            // It has changed its kind, which is reported under its old key.
            (None, Some(_), Some(_), None) | (None, None, ..) => {}
            (Some(only), None, ..) => comparison.lone_method(only, Version::Old),
            (None, Some(only), ..) => comparison.lone_method(only, Version::New),
        }
    }
    comparison.dialects();
    comparison.findings
}

/// What is reported elsewhere or is no change, and so is not reported for each method.
struct Moves<'a> {
    /// The codes that an error has moved from or to.
    codes: BTreeSet<i64>,
    /// The new names of catalogs, by their old ones.
    catalogs: BTreeMap<&'a String, &'a String>,
}

/// A catalog's name does not travel. One that is gone lives on in a new one that has all of its
/// remaining methods.
fn renamed_catalogs(Versions { old, new }: Versions<&Bundle>) -> BTreeMap<&String, &String> {
    let fresh = Vec::from_iter(
        new.catalogs().iter().filter(|(name, _)| !old.catalogs().contains_key(*name)),
    );
    let gone = old.catalogs().iter().filter(|(name, _)| !new.catalogs().contains_key(*name));
    gone.filter_map(|(name, _)| {
        let remaining = || old.members_of(name).filter_map(|member| new.find(member.key()));
        let heirs = fresh
            .iter()
            .filter(|(heir, _)| remaining().all(|method| method.catalogs.contains(heir)));
        let (smallest_heir, _) = heirs.min_by_key(|(_, members)| members.len())?;
        Some((name, *smallest_heir))
    })
    .collect()
}

impl Comparison<'_> {
    /// A bundle that lacks a setting says nothing about it.
    fn dialects(&mut self) {
        let bundles = self.bundles;
        let calls = bundles.old.methods().filter(|method| method.result.is_some());
        let calls = Vec::from_iter(calls.map(|method| method.name.as_str()));
        if let Versions { old: Some(old), new: Some(new) } = bundles.map(|it| it.0.numeric_ids)
            && let Some(taking) = (Versions { old, new }).only()
        {
            let summary = format!("request ids can {} be numbers", taking.pick("no longer", "now"));
            self.add(
                "request-ids-changed",
                "requestIds",
                summary,
                &calls,
                only_for(taking, Breaks),
            );
        }
        let are_known = bundles.old.0.departures.is_some() && bundles.new.0.departures.is_some();
        for departure in Departure::ALL.into_iter().filter(|_| are_known) {
            let Some(departing) = bundles.map(|it| it.dialect().has(departure)).only() else {
                continue;
            };
            let verdicts = match departure {
                Departure::NoBatches | Departure::NoNullIds => only_for(departing.other(), Breaks),
                Departure::AnswerEveryBadFrame | Departure::DecodeNotificationsOfBothSides => {
                    for_both(Warning)
                }
            };
            let summary =
                format!("this departure from JSON-RPC is {}", departing.pick("gone", "new"));
            self.add(
                "departure-changed",
                &format!("departures:{departure}"),
                summary,
                &calls,
                verdicts,
            );
        }
    }

    /// A method that only `version` has breaks where its sender has that version.
    fn lone_method(&mut self, entry: &MethodEntry, version: Version) {
        let (rule, kind) = match (&entry.result, entry.sender) {
            (None, _) => {
                (version.pick("notification-removed", "notification-added"), "notification")
            }
            (_, Side::Server) => (version.pick("callback-removed", "callback-added"), "callback"),
            (_, Side::Client) => (version.pick("method-removed", "method-added"), "method"),
        };
        let is_ignored = entry.result.is_none() && self.bundles[version.other()].origin().is_some();
        let unknown = if is_ignored { version.pick(Warning, Safe) } else { Breaks };
        let mut verdicts = where_any(entry.senders(), version, unknown);
        if !entry.is_sent_by(Side::Client) {
            // The client still decodes everything, but may wait for what never comes.
            verdicts[version] = Warning;
        }
        let summary = format!("this {kind} is {}", version.pick("gone", "new"));
        self.add(rule, &entry.name, summary, &[&entry.name], verdicts);
    }

    fn method(&mut self, entries: Versions<&MethodEntry>, moves: &Moves<'_>) {
        let name = entries.new.name.as_str();
        let senders =
            Vec::from_iter(entries.old.senders().filter(|it| entries.new.is_sent_by(*it)));
        if senders.is_empty() || entries.old.key() != entries.new.key() {
            let Versions { old, new } = entries.map(|it| {
                let kind = if it.result.is_some() { "call" } else { "notification" };
                format!("a {kind} of {}", it.described_sender())
            });
            self.add(
                "kind-changed",
                name,
                format!("was {old} and is {new}"),
                &[name],
                for_both(Breaks),
            );
            return;
        }
        let two_way = entries.map(|it| it.is_two_way).only();
        if let Some(version) = two_way {
            let side = senders[0].other();
            let (rule, now) =
                version.pick(("sender-removed", "no longer"), ("sender-added", "now"));
            let verdicts = where_any([side].into_iter(), version, Breaks);
            self.add(rule, name, format!("the {side} may {now} send it"), &[name], verdicts);
        }
        if entries.old.layer != entries.new.layer {
            let Versions { old, new } = entries.map(|it| &it.layer);
            let summary =
                format!("moved from the layer {old} to {new}, which may break source code");
            self.add("layer-changed", name, summary, &[name], for_both(Safe));
        }
        if let Some(version) = entries.map(|it| it.is_idempotent).only() {
            let (rule, now) =
                version.pick(("idempotence-removed", "no longer"), ("idempotence-added", "now"));
            let verdicts = where_any(senders.iter().copied(), version, Breaks);
            self.add(rule, name, format!("is {now} safe to retry"), &[name], verdicts);
        }
        let codes = Versions::from_fn(|it| {
            BTreeSet::from_iter(self.bundles[it].errors_of(entries[it]).map(|error| error.code))
        });
        for version in Version::BOTH {
            // A side that begins or ceases to send it takes its catalogs along.
            if two_way != Some(version) {
                self.lone_catalogs(entries, version, moves);
            }
            let lone = codes[version].difference(&codes[version.other()]);
            for code in lone.filter(|code| !moves.codes.contains(code)) {
                let (rule, now) = version
                    .pick(("method-error-removed", "no longer"), ("method-error-added", "now"));
                let verdicts = where_any(senders.iter().map(|it| it.other()), version, Warning);
                self.add(
                    rule,
                    name,
                    format!("can {now} fail with the code {code}"),
                    &[name],
                    verdicts,
                );
            }
        }
    }

    /// The catalogs that have the method only in `version`.
    fn lone_catalogs(
        &mut self,
        entries: Versions<&MethodEntry>,
        version: Version,
        moves: &Moves<'_>,
    ) {
        let name = entries.new.name.as_str();
        let is_same =
            |a, b| moves.catalogs.get(&a).unwrap_or(&a) == moves.catalogs.get(&b).unwrap_or(&b);
        let is_lone = |catalog: &_| {
            !entries[version.other()].catalogs.iter().any(|other| is_same(other, *catalog))
        };
        for catalog in Vec::from_iter(entries[version].catalogs.iter().filter(is_lone)) {
            let (rule, summary) = version.pick(
                ("catalog-left", "has left this catalog"),
                ("catalog-joined", "has joined this catalog"),
            );
            let finding = self.add(
                rule,
                &format!("{catalog}:{name}"),
                summary.to_owned(),
                &[name],
                only_for(version, Breaks),
            );
            let mut impacts =
                Versions { old: &mut finding.old_clients, new: &mut finding.new_clients };
            impacts[version].callers = vec![catalog.clone()];
        }
    }
}
