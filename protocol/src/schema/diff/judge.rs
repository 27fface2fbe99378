//! From changes to findings: where each one is, and who writes and who reads its value.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::findings::{Finding, Impact, Verdict};
use super::uses::Use;
use super::versions::{Version, Versions};
use super::walk::{Change, Location, Loss, PairId, Step, Walk};
use super::witness::Prover;
use crate::rpc::Side;
use crate::schema::bundle::Bundle;

/// One way in which a change is reached.
struct Sighting<'w, 'a> {
    change: &'w Change<'a>,
    /// From the change's own pair up to the one that has a place, each with the step to the one before.
    trail: Vec<(PairId, Option<&'w Step<'a>>)>,
}

pub(super) fn findings<'a>(
    bundles: Versions<&'a Bundle>,
    walk: &Walk<'a>,
    uses: &[Use<'a>],
) -> Vec<Finding> {
    // By place, rule and summary, so that a shared type is reported once.
    let mut grouped: BTreeMap<(String, &str, &str), Vec<Sighting<'_, 'a>>> = BTreeMap::new();
    for (pair, change) in &walk.changes {
        for (place, sighting) in locate(walk, *pair, change) {
            grouped.entry((place, change.rule, &change.summary)).or_default().push(sighting);
        }
    }
    let tops = grouped.values().flatten().filter_map(|sighting| Some(sighting.trail.last()?.0));
    let reaching = uses_that_reach(walk, uses, &tops.collect());
    let mut prover = Prover::new(walk, uses);

    let mut findings = Vec::new();
    for ((place, _, _), sightings) in grouped {
        let mut methods = BTreeSet::new();
        let mut impacts = Versions::<Impact>::default();
        let mut callers = Versions::<BTreeSet<&String>>::default();
        for Sighting { change, trail } in &sightings {
            let reaching = trail
                .last()
                .and_then(|(top, _)| reaching.get(top))
                .map(Vec::as_slice)
                .unwrap_or_default();
            methods.extend(reaching.iter().flat_map(|used| &used.methods));
            for (client, side) in
                Version::BOTH.into_iter().flat_map(|it| [(it, Side::Client), (it, Side::Server)])
            {
                let mut written = reaching.iter().filter(|used| used.writer == side).peekable();
                let writer = if side == Side::Client { client } else { client.other() };
                let impact = &mut impacts[client];
                match &change.losses[writer] {
                    _ if written.peek().is_none() => {}
                    Loss::None => {}
                    Loss::Meaning => impact.verdict = impact.verdict.max(Verdict::Warning),
                    Loss::Identity => {
                        callers[client].extend(hurt_catalogs(bundles[client], written));
                        impact.verdict = Verdict::Breaks;
                    }
                    Loss::Values(candidates) => {
                        callers[client].extend(hurt_catalogs(bundles[client], written));
                        impact.witness = impact
                            .witness
                            .take()
                            .or_else(|| prover.prove(candidates, trail, side, writer));
                        impact.verdict = if impact.witness.is_some() {
                            Verdict::Breaks
                        } else {
                            Verdict::Unknown
                        };
                    }
                }
            }
        }
        for client in Version::BOTH {
            impacts[client].callers = callers[client].iter().copied().cloned().collect();
        }
        findings.push(Finding {
            rule: sightings[0].change.rule,
            place,
            summary: sightings[0].change.summary.clone(),
            methods: methods.into_iter().map(|name: &&str| (*name).to_owned()).collect(),
            old_clients: impacts.old,
            new_clients: impacts.new,
            waived: false,
        });
    }
    findings
}

fn hurt_catalogs<'a: 'u, 'u>(
    bundle: &'a Bundle,
    uses: impl Iterator<Item = &'u &'u Use<'a>>,
) -> impl Iterator<Item = &'a String> {
    let hurt = uses.flat_map(|used| &used.methods).filter_map(|name| bundle.method(name));
    hurt.flat_map(|method| &method.catalogs)
}

/// The places of a change. Most have one. A change that comes from a switch of types is at each
/// field that has made the switch, since neither type has changed.
fn locate<'w, 'a>(
    walk: &'w Walk<'a>,
    pair: PairId,
    change: &'w Change<'a>,
) -> Vec<(String, Sighting<'w, 'a>)> {
    let suffix = match &change.location {
        Location::Place(place) => {
            return vec![(place.clone(), Sighting { change, trail: vec![(pair, None)] })];
        }
        Location::Suffix(suffix) => suffix,
    };
    let mut found = Vec::new();
    // Each entry has the index of the one that it was reached from, and the step down to that.
    let mut reached: Vec<(PairId, Option<(usize, &Step<'_>)>)> = vec![(pair, None)];
    let mut seen = HashSet::from([pair]);
    let mut next = 0;
    while let Some(&(pair, _)) = reached.get(next) {
        if let Some(mut place) =
            walk.pairs[pair].anchor.and_then(|node| walk.graphs.new.place_of(node))
        {
            let downwards = std::iter::successors(Some(reached[next]), |(_, below)| {
                Some(reached[below.as_ref()?.0])
            });
            let mut trail =
                Vec::from_iter(downwards.map(|(pair, below)| (pair, below.map(|(_, step)| step))));
            place.extend(trail.iter().filter_map(|(_, step)| step.map(Step::suffix)));
            trail.reverse();
            found.push((place + suffix, Sighting { change, trail }));
        } else {
            for (parent, step) in &walk.pairs[pair].parents {
                if walk.pairs[*parent].anchor.is_some() || seen.insert(*parent) {
                    reached.push((*parent, Some((next, step))));
                }
            }
        }
        next += 1;
    }
    found
}

/// For each of `targets`, the uses whose values can hold its value. It searches from whichever are
/// fewer, the targets or the uses.
fn uses_that_reach<'u, 'a>(
    walk: &Walk<'a>,
    uses: &'u [Use<'a>],
    targets: &HashSet<PairId>,
) -> HashMap<PairId, Vec<&'u Use<'a>>> {
    let mut uses_at: BTreeMap<PairId, Vec<&Use<'_>>> = BTreeMap::new();
    uses.iter().for_each(|used| uses_at.entry(used.pair).or_default().push(used));
    let parents =
        |pair: PairId| Vec::from_iter(walk.pairs[pair].parents.iter().map(|(parent, _)| *parent));
    let mut reaching: HashMap<PairId, Vec<&Use<'_>>> = HashMap::new();
    if targets.len() <= uses_at.len() {
        for target in targets {
            let holders = search([*target], parents);
            reaching.insert(
                *target,
                holders.iter().filter_map(|it| uses_at.get(it)).flatten().copied().collect(),
            );
        }
        return reaching;
    }
    let mut children: HashMap<PairId, Vec<PairId>> = HashMap::new();
    for child in search(targets.iter().copied(), parents) {
        parents(child)
            .into_iter()
            .for_each(|parent| children.entry(parent).or_default().push(child));
    }
    for (root, uses) in &uses_at {
        let held = search([*root], |pair| children.get(&pair).cloned().unwrap_or_default());
        held.into_iter()
            .filter(|it| targets.contains(it))
            .for_each(|it| reaching.entry(it).or_default().extend(uses));
    }
    reaching
}

/// `starts`, and every pair that `neighbours` leads to from them.
fn search(
    starts: impl IntoIterator<Item = PairId>,
    neighbours: impl Fn(PairId) -> Vec<PairId>,
) -> HashSet<PairId> {
    let mut open = Vec::from_iter(starts);
    let mut seen = HashSet::from_iter(open.iter().copied());
    while let Some(pair) = open.pop() {
        open.extend(neighbours(pair).into_iter().filter(|next| seen.insert(*next)));
    }
    seen
}
