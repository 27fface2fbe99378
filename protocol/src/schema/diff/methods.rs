//! Changes to methods, catalogs, errors and settings: everything but values.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::Verdict::{Breaks, Safe, Warning};
use super::findings::{Finding, Impact, Verdict};
use super::versions::{Version, Versions};
use crate::rpc::Side;
use crate::schema::bundle::{Bundle, ErrorEntry, MethodEntry};

/// Whether two entries of one name are the same kind of thing, sent by the same side.
pub(super) fn is_comparable(old: &MethodEntry, new: &MethodEntry) -> bool {
    old.sender == new.sender && old.result.is_some() == new.result.is_some()
}

pub(super) fn compare(bundles: Versions<&Bundle>) -> Vec<Finding> {
    let mut comparison =
        Comparison { bundles, renamed_catalogs: renamed_catalogs(bundles), findings: Vec::new() };
    let moved_codes = comparison.errors();
    for name in BTreeSet::from_iter(
        bundles.old.methods().chain(bundles.new.methods()).map(|method| &method.name),
    ) {
        match (bundles.old.method(name), bundles.new.method(name)) {
            (Some(old), Some(new)) => comparison.method(Versions { old, new }, &moved_codes),
            (Some(only), None) => comparison.lone_method(only, Version::Old),
            (None, Some(only)) => comparison.lone_method(only, Version::New),
            (None, None) => {}
        }
    }
    if let Versions { old: Some(old), new: Some(new) } = bundles.map(|bundle| bundle.0.numeric_ids)
        && let Some(taking_numbers) = (Versions { old, new }).only()
    {
        let calls = bundles.old.methods().filter(|method| method.result.is_some());
        let summary =
            format!("request ids can {} be numbers", taking_numbers.pick("no longer", "now"));
        let calls = Vec::from_iter(calls.map(|method| method.name.as_str()));
        comparison.add(
            "request-ids-changed",
            "requestIds",
            summary,
            &calls,
            only_for(taking_numbers, Breaks),
        );
    }
    comparison.findings
}

/// A catalog's name does not travel. One that is gone lives on in a new one that has all of its
/// remaining methods.
fn renamed_catalogs(Versions { old, new }: Versions<&Bundle>) -> BTreeMap<&String, &String> {
    let fresh = Vec::from_iter(
        new.catalogs().iter().filter(|(name, _)| !old.catalogs().contains_key(*name)),
    );
    let gone = old.catalogs().iter().filter(|(name, _)| !new.catalogs().contains_key(*name));
    gone.filter_map(|(name, members)| {
        let remaining = || members.iter().filter_map(|member| new.method(member));
        let heirs = fresh
            .iter()
            .filter(|(heir, _)| remaining().all(|method| method.catalogs.contains(heir)));
        let (smallest_heir, _) = heirs.min_by_key(|(_, members)| members.len())?;
        Some((name, *smallest_heir))
    })
    .collect()
}

/// The verdicts by the client's version, where only clients of the version `client` are concerned.
fn only_for(client: Version, verdict: Verdict) -> Versions<Verdict> {
    Versions::with(client, verdict, Safe)
}

const fn for_both(verdict: Verdict) -> Versions<Verdict> {
    Versions { old: verdict, new: verdict }
}

/// The client's version in the pairing where `side` has `version`.
fn client_when(side: Side, version: Version) -> Version {
    if side == Side::Client { version } else { version.other() }
}

struct Comparison<'a> {
    bundles: Versions<&'a Bundle>,
    renamed_catalogs: BTreeMap<&'a String, &'a String>,
    findings: Vec<Finding>,
}

impl Comparison<'_> {
    fn add(
        &mut self,
        rule: &'static str,
        place: &str,
        summary: String,
        methods: &[&str],
        verdicts: Versions<Verdict>,
    ) -> &mut Finding {
        let impacts = Versions::from_fn(|client| {
            let entry = |name: &&str| {
                self.bundles[client].method(name).or(self.bundles[client.other()].method(name))
            };
            let hurt = methods.iter().filter(|_| verdicts[client].fails()).filter_map(entry);
            let callers = BTreeSet::from_iter(hurt.flat_map(|method| &method.catalogs));
            Impact {
                verdict: verdicts[client],
                callers: callers.into_iter().cloned().collect(),
                witness: None,
            }
        });
        self.findings.push_mut(Finding {
            rule,
            place: place.to_owned(),
            summary,
            methods: methods.iter().map(|name| (*name).to_owned()).collect(),
            old_clients: impacts.old,
            new_clients: impacts.new,
            waived: false,
        })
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
        let mut verdicts = only_for(client_when(entry.sender, version), Breaks);
        if entry.sender == Side::Server {
            // The client still decodes everything, but may wait for what never comes.
            verdicts[version] = Warning;
        }
        self.add(
            rule,
            &entry.name,
            format!("this {kind} is {}", version.pick("gone", "new")),
            &[&entry.name],
            verdicts,
        );
    }

    fn method(&mut self, entries: Versions<&MethodEntry>, moved_codes: &BTreeSet<i64>) {
        let name = entries.new.name.as_str();
        if !is_comparable(entries.old, entries.new) {
            let Versions { old, new } = entries.map(|it| {
                format!(
                    "a {} of the {}",
                    if it.result.is_some() { "call" } else { "notification" },
                    it.sender
                )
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
        if entries.old.layer != entries.new.layer {
            let Versions { old, new } = entries.map(|it| &it.layer);
            let summary =
                format!("moved from the layer {old} to {new}, which may break source code");
            self.add("layer-changed", name, summary, &[name], for_both(Safe));
        }
        if let Some(version) = entries.map(|it| it.is_idempotent).only() {
            let (rule, now) =
                version.pick(("idempotence-removed", "no longer"), ("idempotence-added", "now"));
            let verdicts = only_for(client_when(entries.new.sender, version), Breaks);
            self.add(rule, name, format!("is {now} safe to retry"), &[name], verdicts);
        }
        for version in Version::BOTH {
            self.lone_catalogs(entries, version);
            let (ours, theirs) = (entries[version], entries[version.other()]);
            for code in ours
                .errors
                .iter()
                .filter(|code| !theirs.errors.contains(code) && !moved_codes.contains(code))
            {
                let (rule, now) = version
                    .pick(("method-error-removed", "no longer"), ("method-error-added", "now"));
                let verdicts = only_for(client_when(ours.sender.other(), version), Warning);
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
    fn lone_catalogs(&mut self, entries: Versions<&MethodEntry>, version: Version) {
        let name = entries.new.name.as_str();
        let is_same = |a, b| {
            self.renamed_catalogs.get(&a).unwrap_or(&a)
                == self.renamed_catalogs.get(&b).unwrap_or(&b)
        };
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

    /// Gives the codes that an error has moved from or to.
    fn errors(&mut self) -> BTreeSet<i64> {
        let bundles = self.bundles;
        let by_code = bundles
            .map(|it| BTreeMap::from_iter(it.errors().iter().map(|error| (error.code, error))));
        let by_name = bundles
            .map(|it| BTreeMap::from_iter(it.errors().iter().map(|error| (&error.name, error))));
        let mut listing: BTreeMap<i64, BTreeSet<&str>> = BTreeMap::new();
        for method in bundles.old.methods().chain(bundles.new.methods()) {
            for code in &method.errors {
                listing.entry(*code).or_default().insert(&method.name);
            }
        }
        let is_lone = |version: Version, error: &ErrorEntry| {
            !by_name[version.other()].contains_key(&error.name)
                && !by_code[version.other()].contains_key(&error.code)
        };
        let lone_by_message = Versions::from_fn(|version| {
            let lone = bundles[version].errors().iter().filter(|error| is_lone(version, error));
            BTreeMap::from_iter(lone.map(|error| (&error.message, error)))
        });
        let mut moved = BTreeSet::new();
        for version in Version::BOTH {
            for error @ ErrorEntry { name, code, message, .. } in bundles[version].errors() {
                let methods = Vec::from_iter(listing.get(code).into_iter().flatten().copied());
                // Names do not travel, so an error that keeps its message has merely been renamed.
                let renamed = || {
                    lone_by_message[version.other()]
                        .get(message)
                        .filter(|_| is_lone(version, error))
                };
                let namesake = by_name[version.other()].get(name).or_else(renamed);
                let (rule, summary, verdict) = match (namesake, by_code[version.other()].get(code))
                {
                    (Some(_), _) | (_, Some(_)) if version == Version::New => continue,
                    (Some(new), _) if new.code != *code => {
                        moved.extend([*code, new.code]);
                        (
                            "error-code-changed",
                            format!("the code was {code} and is {}", new.code),
                            Breaks,
                        )
                    }
                    (None, Some(new))
                        if new.message != *message || by_name.old.contains_key(&new.name) =>
                    {
                        (
                            "error-code-reused",
                            format!("the code {code} now stands for {}", new.name),
                            Breaks,
                        )
                    }
                    (_, Some(new)) => {
                        self.error_data(Versions { old: error, new }, &methods);
                        continue;
                    }
                    (_, None) => {
                        let (rule, state) =
                            version.pick(("error-removed", "gone"), ("error-added", "new"));
                        (rule, format!("the code {code} is {state}"), Safe)
                    }
                };
                self.add(rule, name, summary, &methods, for_both(verdict));
            }
        }
        moved
    }

    /// An error that declares no data may carry anything or nothing, which breaks a reader of it.
    fn error_data(&mut self, errors: Versions<&ErrorEntry>, methods: &[&str]) {
        let Some(with_data) = errors.map(|error| error.data.is_some()).only() else { return };
        let is_callback = |name: &&str| {
            self.bundles[with_data].method(name).is_some_and(|it| it.sender == Side::Server)
        };
        let verdicts = if methods.iter().any(is_callback) {
            for_both(Breaks)
        } else {
            only_for(with_data, Breaks)
        };
        let (rule, now) =
            with_data.pick(("error-data-removed", "no longer"), ("error-data-added", "now"));
        self.add(
            rule,
            &format!("{}:data", errors.new.name),
            format!("{now} declares its data"),
            methods,
            verdicts,
        );
    }
}
