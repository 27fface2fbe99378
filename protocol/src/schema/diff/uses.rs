//! From changes to findings: who writes and who reads each changed value, and a witness.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Map, Value};

use super::values::{Change, Loss, PairId, Part, Step, Walk};
use super::{Finding, Impact, NEW, OLD, Verdict, Witness};
use crate::rpc::Side;
use crate::schema::Bundle;
use crate::schema::draft07::{Kind, Schemas, additional, size_range};
use crate::wire::DEFAULT_DEPTH;
use crate::wire::invalid::pointer_segment;

/// How many uses of a changed value are tried for a witness.
const MOST_TRIES: usize = 8;

/// The params or result of a method, or the data of an error.
struct Use<'a> {
    role: String,
    pointers: [String; 2],
    writer: Side,
    methods: Vec<&'a str>,
}

pub(super) fn findings<'a>(bundles: [&'a Bundle; 2], schemas: [&Schemas<'a>; 2]) -> Vec<Finding> {
    let mut walk = Walk::new(schemas);
    let mut uses: HashMap<PairId, Vec<Use<'a>>> = HashMap::new();
    let mut add = |schemas: [&'a Value; 2], place: String, used: Use<'a>| {
        uses.entry(walk.pair(schemas, [place.clone(), place], Part::Whole)).or_default().push(used);
    };
    let mut answering: BTreeMap<(i64, Side), Vec<&str>> = BTreeMap::new();
    for (name, old) in &bundles[OLD].methods {
        let Some(new) =
            bundles[NEW].methods.get(name).filter(|new| super::methods::is_comparable(old, new))
        else {
            continue;
        };
        let section = if old.result.is_some() { "methods" } else { "notifications" };
        let results = old
            .result
            .as_ref()
            .zip(new.result.as_ref())
            .map(|pair| ("result", pair.into(), old.sender.other()));
        for (part, schemas, writer) in
            [("params", [&old.params, &new.params], old.sender)].into_iter().chain(results)
        {
            let pointer = format!("/{section}/{}/{part}", pointer_segment(name));
            let used = Use {
                role: format!("{part} of {name}"),
                pointers: [pointer.clone(), pointer],
                writer,
                methods: vec![name],
            };
            add(schemas, format!("{name}:{part}"), used);
        }
        for code in BTreeSet::from_iter(old.errors.iter().chain(&new.errors)) {
            answering.entry((*code, old.sender.other())).or_default().push(name);
        }
    }
    let new_errors: HashMap<_, _> =
        bundles[NEW].errors.iter().enumerate().map(|it| (it.1.code, it)).collect();
    for (old_index, old) in bundles[OLD].errors.iter().enumerate() {
        let Some(&(new_index, new)) = new_errors.get(&old.code) else { continue };
        let (Some(old_data), Some(new_data)) = (&old.data, &new.data) else { continue };
        for writer in [Side::Server, Side::Client] {
            // A server may send any of the protocol's errors, listed or not.
            let Some(methods) =
                answering.remove(&(old.code, writer)).or((writer == Side::Server).then(Vec::new))
            else {
                continue;
            };
            let pointers = [old_index, new_index].map(|index| format!("/errors/{index}/data"));
            let used = Use { role: format!("data of {}", new.name), pointers, writer, methods };
            add([old_data, new_data], format!("{}:data", new.name), used);
        }
    }
    walk.finish();
    let judge = Judge { walk: &walk, uses: &uses, bundles };
    walk.changes
        .iter()
        .map(|((place, rule, _), change)| judge.finding(rule, place, change))
        .collect()
}

struct Judge<'w, 'a> {
    walk: &'w Walk<'w, 'a>,
    uses: &'w HashMap<PairId, Vec<Use<'a>>>,
    bundles: [&'a Bundle; 2],
}

/// The pairs that hold some pair, nearest first. Each has the index of the one within it on the
/// way there, and the step to that.
type Holders<'w> = Vec<(PairId, Option<(usize, &'w Step)>)>;

impl<'w> Judge<'w, '_> {
    fn finding(&self, rule: &'static str, place: &str, change: &Change) -> Finding {
        let mut methods = BTreeSet::new();
        let mut impacts = [Impact::default(), Impact::default()];
        let mut callers = [BTreeSet::new(), BTreeSet::new()];
        for (pair, losses) in &change.sightings {
            let holders = self.holders(*pair);
            let mut tries = [0, 0];
            for (index, (holder, _)) in holders.iter().enumerate() {
                for used in self.uses.get(holder).into_iter().flatten() {
                    methods.extend(&used.methods);
                    for (client, impact) in impacts.iter_mut().enumerate() {
                        let version = if used.writer == Side::Client { client } else { 1 - client };
                        let candidates = match &losses[version] {
                            Loss::None => continue,
                            Loss::Meaning => {
                                impact.verdict = impact.verdict.max(Verdict::Warning);
                                continue;
                            }
                            Loss::Values(candidates) => candidates,
                        };
                        callers[client].extend(
                            used.methods
                                .iter()
                                .flat_map(|it| &self.bundles[client].methods[*it].catalogs),
                        );
                        if impact.witness.is_none() && tries[client] < MOST_TRIES {
                            tries[client] += 1;
                            impact.witness = self
                                .witness(candidates, version, &holders, index)
                                .map(|value| Witness {
                                    old_schema: used.pointers[OLD].clone(),
                                    new_schema: used.pointers[NEW].clone(),
                                    role: used.role.clone(),
                                    writer: used.writer,
                                    value,
                                });
                        }
                        impact.verdict = if impact.witness.is_some() {
                            Verdict::Breaks
                        } else {
                            Verdict::Unknown
                        };
                    }
                }
            }
        }
        for (impact, callers) in impacts.iter_mut().zip(callers) {
            impact.callers = callers.into_iter().cloned().collect();
        }
        let [old_clients, new_clients] = impacts;
        let methods = methods.into_iter().map(|name: &&str| (*name).to_owned()).collect();
        Finding {
            rule,
            place: place.to_owned(),
            summary: change.summary.clone(),
            methods,
            old_clients,
            new_clients,
            waived: false,
        }
    }

    fn holders(&self, pair: PairId) -> Holders<'w> {
        let (mut holders, mut seen) = (vec![(pair, None)], BTreeSet::from([pair]));
        let mut index = 0;
        while let Some(&(inner, _)) = holders.get(index) {
            let parents =
                self.walk.pairs[inner].parents.iter().filter(|(parent, _)| seen.insert(*parent));
            holders.extend(parents.map(|(parent, step)| (*parent, Some((index, step)))));
            index += 1;
        }
        holders
    }

    /// A whole value of the holder at `index`, built around one of `candidates`. Both the
    /// candidate and the whole must be taken by the `writer`'s version and refused by the other.
    fn witness(
        &self,
        candidates: &[Value],
        writer: usize,
        holders: &Holders<'_>,
        index: usize,
    ) -> Option<Value> {
        let proves = |pair: PairId, value: &Value| {
            let takes = |version: usize| {
                self.walk.schemas[version].takes(self.walk.pairs[pair].sites[version].schema, value)
            };
            takes(1 - writer) == Some(false) && takes(writer) == Some(true)
        };
        let inwards = std::iter::successors(Some(&holders[index]), |(_, inner)| {
            inner.map(|(next, _)| &holders[next])
        });
        let steps: Vec<_> =
            inwards.filter_map(|(pair, inner)| Some((*pair, inner.as_ref()?.1))).collect();
        if steps.iter().filter(|(_, step)| !matches!(step, Step::Same)).count() > DEFAULT_DEPTH {
            return None;
        }
        let whole = |candidate: &Value| {
            steps.iter().rev().try_fold(candidate.clone(), |inner, (pair, step)| {
                self.wrap(inner, *pair, step, writer)
            })
        };
        let local = candidates.iter().filter(|candidate| proves(holders[0].0, candidate));
        local.take(MOST_TRIES).filter_map(whole).find(|value| proves(holders[index].0, value))
    }

    /// A value of `pair` that has `inner` at `step`.
    fn wrap(&self, inner: Value, pair: PairId, step: &Step, version: usize) -> Option<Value> {
        let (schema, mut sampler) =
            (self.walk.pairs[pair].sites[version].schema, self.walk.sampler(version));
        let member = match step {
            Step::Same => return Some(inner),
            Step::Item(index) => {
                let length = size_range(schema, Kind::Array).0.max(index + 1);
                return sampler.array(schema, length, 0, Some((*index, &inner)));
            }
            Step::Member(name) => (name.clone(), inner),
            Step::FreeMember => (sampler.free_key(schema, 0)?, inner),
            Step::Key => (inner.as_str()?.to_owned(), sampler.value(additional(schema), 0)?),
        };
        sampler.object(schema, 0, 0, Map::from_iter([member]))
    }
}
