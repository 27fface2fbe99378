//! Collects the findings that are about no value: those of methods, errors and settings.

use std::collections::BTreeSet;

use super::findings::{Finding, Impact, Verdict};
use super::versions::{Version, Versions};
use crate::rpc::Side;
use crate::schema::bundle::Bundle;

/// The verdicts by the client's version, where only clients of the version `client` are concerned.
pub(super) fn only_for(client: Version, verdict: Verdict) -> Versions<Verdict> {
    Versions::with(client, verdict, Verdict::Safe)
}

pub(super) const fn for_both(verdict: Verdict) -> Versions<Verdict> {
    Versions { old: verdict, new: verdict }
}

/// The verdicts where the pairings in which one of `sides` has `version` are concerned.
pub(super) fn where_any(
    sides: impl Iterator<Item = Side>,
    version: Version,
    verdict: Verdict,
) -> Versions<Verdict> {
    let mut verdicts = for_both(Verdict::Safe);
    for side in sides {
        verdicts[if side == Side::Client { version } else { version.other() }] = verdict;
    }
    verdicts
}

pub(super) struct Comparison<'a> {
    pub(super) bundles: Versions<&'a Bundle>,
    pub(super) findings: Vec<Finding>,
}

impl Comparison<'_> {
    pub(super) fn add(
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
}
