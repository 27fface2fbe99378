//! Changes to the errors: their codes, and whether they carry data.

use std::collections::{BTreeMap, BTreeSet};

use super::comparison::{Comparison, for_both, only_for};
use super::findings::Verdict::{Breaks, Safe, Warning};
use super::versions::{Version, Versions};
use crate::rpc::Side;
use crate::schema::bundle::{Bundle, ErrorEntry};

/// A bundle's errors, each with its place, by code and then by name.
pub(super) struct ErrorIndex<'a>(BTreeMap<i64, BTreeMap<&'a str, (usize, &'a ErrorEntry)>>);

impl<'a> ErrorIndex<'a> {
    pub(super) fn of(bundle: &'a Bundle) -> Self {
        let mut index = Self(BTreeMap::new());
        for (place, error) in bundle.errors().iter().enumerate() {
            index.0.entry(error.code).or_default().insert(&error.name, (place, error));
        }
        index
    }

    /// The error that has both the name and the code of `other`, which is another version's.
    fn twin(&self, other: &ErrorEntry) -> Option<&'a ErrorEntry> {
        Some(self.0.get(&other.code)?.get(&*other.name)?.1)
    }

    /// The error as which this version reads `other`, which is another version's.
    pub(super) fn reading(&self, other: &ErrorEntry) -> Option<(usize, &'a ErrorEntry)> {
        let by_name = self.0.get(&other.code)?;
        let by_message = || by_name.values().find(|(_, it)| it.message == other.message);
        by_name.get(&*other.name).or_else(by_message).or(by_name.values().next()).copied()
    }
}

impl Comparison<'_> {
    /// Gives the codes that an error has moved from or to.
    pub(super) fn errors(&mut self) -> BTreeSet<i64> {
        let bundles = self.bundles;
        let by_code = bundles.map(ErrorIndex::of);
        let names =
            bundles.map(|it| BTreeSet::from_iter(it.errors().iter().map(|error| &error.name)));
        // Errors of several codes can have one name, and one that has a twin has not moved.
        let without_twin = Versions::from_fn(|version| {
            let errors = bundles[version].errors().iter();
            let unmatched = errors.filter(|error| by_code[version.other()].twin(error).is_none());
            BTreeMap::from_iter(unmatched.map(|error| (&error.name, error)))
        });
        let mut listing: BTreeMap<i64, BTreeSet<&str>> = BTreeMap::new();
        for bundle in [bundles.old, bundles.new] {
            for method in bundle.methods() {
                for error in bundle.errors_of(method) {
                    listing.entry(error.code).or_default().insert(&method.name);
                }
            }
        }
        let is_lone = |version: Version, error: &ErrorEntry| {
            !names[version.other()].contains(&error.name)
                && by_code[version.other()].reading(error).is_none()
        };
        let lone_by_message = Versions::from_fn(|version| {
            let lone = bundles[version].errors().iter().filter(|error| is_lone(version, error));
            BTreeMap::from_iter(lone.map(|error| (&error.message, error)))
        });
        // Whether `other`, as which the other version reads `error`, is there in both versions.
        let shares_its_code = |version: Version, error: &ErrorEntry, other: &ErrorEntry| {
            by_code[version].reading(other).is_some_and(|(_, it)| it.name != error.name)
        };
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
                let moved_here = without_twin[version.other()].get(name);
                let namesake =
                    by_code[version.other()].twin(error).or(moved_here.or_else(renamed).copied());
                let (rule, summary, verdict) =
                    match (namesake, by_code[version.other()].reading(error).map(|(_, it)| it)) {
                        (None, Some(other)) if shares_its_code(version, error, other) => {
                            let (rule, state) =
                                version.pick(("error-removed", "gone"), ("error-added", "new"));
                            (
                                rule,
                                format!(
                                    "it is {state}, and a peer without it reads it as {}",
                                    other.name
                                ),
                                Warning,
                            )
                        }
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
                            if new.message != *message || names.old.contains(&new.name) =>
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
        let (version, rule, summary) = match (
            errors.map(|it| it.data.is_some()).only(),
            errors.map(|it| it.requires_data).only(),
        ) {
            (Some(it @ Version::Old), _) => {
                (it, "error-data-removed", "no longer declares its data")
            }
            (Some(it @ Version::New), _) => (it, "error-data-added", "now declares its data"),
            (None, Some(it @ Version::Old)) => {
                (it, "error-data-now-optional", "its data is now optional")
            }
            (None, Some(it @ Version::New)) => {
                (it, "error-data-now-required", "its data is now required")
            }
            (None, None) => return,
        };
        let is_callback = |name: &&str| {
            self.bundles[version].method(name).is_some_and(|it| it.is_sent_by(Side::Server))
        };
        let verdicts = if methods.iter().any(is_callback) {
            for_both(Breaks)
        } else {
            only_for(version, Breaks)
        };
        self.add(rule, &format!("{}:data", errors.new.name), summary.to_owned(), methods, verdicts);
    }
}
