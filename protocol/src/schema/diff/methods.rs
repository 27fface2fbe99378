//! Changes to methods, catalogs, errors and settings: everything but values.

use std::collections::{BTreeMap, BTreeSet};

use super::Verdict::{Breaks, Safe, Warning};
use super::{Finding, Impact, NEW, OLD, Verdict};
use crate::rpc::Side;
use crate::schema::Bundle;
use crate::schema::bundle::{ErrorEntry, MethodEntry};

/// Whether two entries of one name are the same kind of thing, sent by the same side.
pub(super) fn is_comparable(old: &MethodEntry, new: &MethodEntry) -> bool {
    old.sender == new.sender && old.result.is_some() == new.result.is_some()
}

pub(super) fn compare(bundles: [&Bundle; 2]) -> Vec<Finding> {
    let mut found = Found { bundles, renamed: renamed_catalogs(bundles), findings: Vec::new() };
    let moved_codes = found.errors();
    for name in BTreeSet::from_iter(bundles.iter().flat_map(|bundle| bundle.methods.keys())) {
        match bundles.map(|bundle| bundle.methods.get(name)) {
            [Some(old), Some(new)] => found.method(name, [old, new], &moved_codes),
            [Some(only), None] => found.lone_method(name, only, OLD),
            [None, only] => only.into_iter().for_each(|only| found.lone_method(name, only, NEW)),
        }
    }
    if let [Some(old), Some(new)] = bundles.map(|bundle| bundle.numeric_ids)
        && old != new
    {
        let every: Vec<_> = bundles[OLD]
            .methods
            .iter()
            .filter(|(_, it)| it.result.is_some())
            .map(|(name, _)| name.as_str())
            .collect();
        let summary =
            format!("request ids can {} be numbers", if new { "now" } else { "no longer" });
        found.add(
            "request-ids-changed",
            "requestIds",
            summary,
            &every,
            only_for(usize::from(new), Breaks),
        );
    }
    found.findings
}

/// A catalog's name does not travel. One that is gone lives on in a new one that has all of its
/// remaining methods.
fn renamed_catalogs([old, new]: [&Bundle; 2]) -> BTreeMap<&String, &String> {
    let fresh = Vec::from_iter(new.catalogs.iter().filter(|it| !old.catalogs.contains_key(it.0)));
    let gone = old.catalogs.iter().filter(|(name, _)| !new.catalogs.contains_key(*name));
    gone.filter_map(|(name, members)| {
        let remaining = || members.iter().filter_map(|it| new.methods.get(it));
        let heirs =
            fresh.iter().filter(|(heir, _)| remaining().all(|it| it.catalogs.contains(heir)));
        Some((name, heirs.min_by_key(|(_, members)| members.len())?.0))
    })
    .collect()
}

/// The verdicts by the client's version, where only clients of `version` are concerned.
fn only_for(version: usize, verdict: Verdict) -> [Verdict; 2] {
    if version == OLD { [verdict, Safe] } else { [Safe, verdict] }
}

/// The client's version in the pairing where `side` has `version`.
fn client_when(side: Side, version: usize) -> usize {
    if side == Side::Client { version } else { 1 - version }
}

struct Found<'a> {
    bundles: [&'a Bundle; 2],
    renamed: BTreeMap<&'a String, &'a String>,
    findings: Vec<Finding>,
}

impl Found<'_> {
    fn add(
        &mut self,
        rule: &'static str,
        place: &str,
        summary: String,
        methods: &[&str],
        verdicts: [Verdict; 2],
    ) -> &mut Finding {
        let impact = |client: usize| {
            let entry = |name: &&str| {
                self.bundles[client]
                    .methods
                    .get(*name)
                    .or(self.bundles[1 - client].methods.get(*name))
            };
            let hurt = methods
                .iter()
                .filter(|_| verdicts[client].fails())
                .filter_map(entry)
                .flat_map(|it| &it.catalogs);
            Impact {
                verdict: verdicts[client],
                callers: BTreeSet::from_iter(hurt).into_iter().cloned().collect(),
                witness: None,
            }
        };
        let (old_clients, new_clients) = (impact(OLD), impact(NEW));
        let methods = methods.iter().map(|name| (*name).to_owned()).collect();
        self.findings.push_mut(Finding {
            rule,
            place: place.to_owned(),
            summary,
            methods,
            old_clients,
            new_clients,
            waived: false,
        })
    }

    /// A method that only `version` has breaks where its sender has that version.
    fn lone_method(&mut self, name: &str, entry: &MethodEntry, version: usize) {
        let (rules, kind) = match (&entry.result, entry.sender) {
            (None, _) => (["notification-removed", "notification-added"], "notification"),
            (_, Side::Server) => (["callback-removed", "callback-added"], "callback"),
            (_, Side::Client) => (["method-removed", "method-added"], "method"),
        };
        let mut verdicts = only_for(client_when(entry.sender, version), Breaks);
        if entry.sender == Side::Server {
            // The client still decodes everything, but may wait for what never comes.
            verdicts[version] = Warning;
        }
        self.add(
            rules[version],
            name,
            format!("this {kind} is {}", ["gone", "new"][version]),
            &[name],
            verdicts,
        );
    }

    fn method(&mut self, name: &str, entries: [&MethodEntry; 2], moved_codes: &BTreeSet<i64>) {
        let [old, new] = entries;
        if !is_comparable(old, new) {
            let [old, new] = entries.map(|it| {
                format!(
                    "a {} of the {}",
                    if it.result.is_some() { "call" } else { "notification" },
                    it.sender
                )
            });
            self.add("kind-changed", name, format!("was {old} and is {new}"), &[name], [Breaks; 2]);
            return;
        }
        if old.layer != new.layer {
            let summary = format!(
                "moved from the layer {} to {}, which may break source code",
                old.layer, new.layer
            );
            self.add("layer-changed", name, summary, &[name], [Safe; 2]);
        }
        for version in [OLD, NEW] {
            let (ours, theirs) = (entries[version], entries[1 - version]);
            if ours.idempotent && !theirs.idempotent {
                let summary = format!("is {} safe to retry", ["no longer", "now"][version]);
                let verdicts = only_for(client_when(ours.sender, version), Breaks);
                self.add(
                    ["idempotence-removed", "idempotence-added"][version],
                    name,
                    summary,
                    &[name],
                    verdicts,
                );
            }
            let is_same =
                |a, b| self.renamed.get(&a).unwrap_or(&a) == self.renamed.get(&b).unwrap_or(&b);
            let is_lone = |catalog: &_| !theirs.catalogs.iter().any(|it| is_same(it, *catalog));
            for catalog in Vec::from_iter(ours.catalogs.iter().filter(is_lone)) {
                let (place, summary) = (
                    format!("{catalog}:{name}"),
                    format!("{} this catalog", ["has left", "has joined"][version]),
                );
                let finding = self.add(
                    ["catalog-left", "catalog-joined"][version],
                    &place,
                    summary,
                    &[name],
                    only_for(version, Breaks),
                );
                [&mut finding.old_clients, &mut finding.new_clients][version].callers =
                    vec![catalog.clone()];
            }
            for code in ours
                .errors
                .iter()
                .filter(|it| !theirs.errors.contains(it) && !moved_codes.contains(it))
            {
                let summary =
                    format!("can {} fail with the code {code}", ["no longer", "now"][version]);
                let verdicts = only_for(client_when(ours.sender.other(), version), Warning);
                self.add(
                    ["method-error-removed", "method-error-added"][version],
                    name,
                    summary,
                    &[name],
                    verdicts,
                );
            }
        }
    }

    /// Gives the codes that an error has moved from or to.
    fn errors(&mut self) -> BTreeSet<i64> {
        let by_code = self
            .bundles
            .map(|it| BTreeMap::from_iter(it.errors.iter().map(|error| (error.code, error))));
        let by_name = self
            .bundles
            .map(|it| BTreeMap::from_iter(it.errors.iter().map(|error| (&error.name, error))));
        let mut listing: BTreeMap<i64, BTreeSet<&str>> = BTreeMap::new();
        for (name, entry) in self.bundles.iter().flat_map(|bundle| &bundle.methods) {
            for code in &entry.errors {
                listing.entry(*code).or_default().insert(name);
            }
        }
        let is_lone = |version: usize, it: &ErrorEntry| {
            !by_name[1 - version].contains_key(&it.name)
                && !by_code[1 - version].contains_key(&it.code)
        };
        let lone_by_message = [OLD, NEW].map(|version| {
            let lone = self.bundles[version].errors.iter().filter(|it| is_lone(version, it));
            BTreeMap::from_iter(lone.map(|error| (&error.message, error)))
        });
        let mut moved = BTreeSet::new();
        for version in [OLD, NEW] {
            for error @ ErrorEntry { name, code, message, .. } in &self.bundles[version].errors {
                let methods = Vec::from_iter(listing.get(code).into_iter().flatten().copied());
                // Names do not travel, so an error that keeps its message has merely been renamed.
                let namesake = by_name[1 - version].get(name).or_else(|| {
                    lone_by_message[1 - version].get(message).filter(|_| is_lone(version, error))
                });
                let (rule, summary, verdicts) = match (namesake, by_code[1 - version].get(code)) {
                    (Some(_), _) | (_, Some(_)) if version == NEW => continue,
                    (Some(new), _) if new.code != *code => {
                        moved.extend([*code, new.code]);
                        let summary = format!("the code was {code} and is {}", new.code);
                        ("error-code-changed", summary, [Breaks; 2])
                    }
                    (None, Some(new))
                        if new.message != *message || by_name[OLD].contains_key(&new.name) =>
                    {
                        let summary = format!("the code {code} now stands for {}", new.name);
                        ("error-code-reused", summary, [Breaks; 2])
                    }
                    (_, Some(new)) => {
                        self.error_data([error, new], &methods);
                        continue;
                    }
                    (_, None) => (
                        ["error-removed", "error-added"][version],
                        format!("the code {code} is {}", ["gone", "new"][version]),
                        [Safe; 2],
                    ),
                };
                self.add(rule, name, summary, &methods, verdicts);
            }
        }
        moved
    }

    /// An error that declares no data may carry anything or nothing, which breaks a reader of it.
    fn error_data(&mut self, errors: [&ErrorEntry; 2], methods: &[&str]) {
        if errors[OLD].data.is_some() != errors[NEW].data.is_some() {
            let with = usize::from(errors[NEW].data.is_some());
            let summary = format!("{} declares its data", ["no longer", "now"][with]);
            let mut verdicts = only_for(with, Breaks);
            let is_callback = |name: &&str| {
                self.bundles[with].methods.get(*name).is_some_and(|it| it.sender == Side::Server)
            };
            if methods.iter().any(is_callback) {
                verdicts[1 - with] = Breaks;
            }
            let rule = ["error-data-removed", "error-data-added"][with];
            self.add(rule, &format!("{}:data", errors[NEW].name), summary, methods, verdicts);
        }
    }
}
