//! Which of a union's old cases stands for which of its new ones.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::{NEW, OLD};
use crate::schema::draft07::{Case, Kind, Schemas, equal, properties, required};
use crate::schema::print::compact;

/// A case, and what it is recognized by.
struct Arm<'a> {
    case: Case<'a>,
    tags: Vec<(&'a str, &'a Value)>,
    keys: BTreeSet<&'a str>,
    required: BTreeSet<&'a str>,
}

/// The pairs, and the cases of each version that are left alone.
pub(super) fn pair<'a>(
    schemas: [&Schemas<'a>; 2],
    cases: [&[Case<'a>]; 2],
) -> (Vec<[Case<'a>; 2]>, [Vec<Case<'a>>; 2]) {
    let arms = [OLD, NEW].map(|version| {
        Vec::from_iter(cases[version].iter().map(|case| Arm {
            case: case.clone(),
            tags: schemas[version].tags(case.site.schema),
            keys: properties(case.site.schema).into_keys().collect(),
            required: required(case.site.schema).into_iter().collect(),
        }))
    });
    let mut alone = arms.each_ref().map(|arms| BTreeSet::from_iter(0..arms.len()));
    let mut partners = Vec::new();
    let mut join = |alone: &mut [BTreeSet<usize>; 2], [old, new]: [usize; 2]| {
        if alone[OLD].contains(&old) && alone[NEW].remove(&new) {
            alone[OLD].remove(&old);
            partners.push([arms[OLD][old].case.clone(), arms[NEW][new].case.clone()]);
        }
    };

    // These settle nearly all, which spares comparing each arm with every other.
    let plain = [unique(&arms, |arm| arm.case.kind), unique(&arms, signature)];
    plain.into_iter().flatten().for_each(|pair| join(&mut alone, pair));

    let mut scored = Vec::new();
    for (&old, &new) in
        alone[OLD].iter().flat_map(|old| alone[NEW].iter().map(move |new| (old, new)))
    {
        let score = likeness(schemas, [&arms[OLD][old], &arms[NEW][new]]);
        scored.extend(score.map(|score| (Reverse(score), [old, new])));
    }
    scored.sort_unstable();
    scored.into_iter().for_each(|(_, pair)| join(&mut alone, pair));
    let left =
        |version: usize| alone[version].iter().map(|at| cases[version][*at].clone()).collect();
    (partners, [OLD, NEW].map(left))
}

/// An arm's tags, or its keys if it has none.
fn signature<'a>(arm: &Arm<'a>) -> (Kind, BTreeSet<(&'a str, String)>) {
    let marks = match arm.tags.is_empty() {
        true => arm.keys.iter().map(|key| (*key, String::new())).collect(),
        false => arm.tags.iter().map(|(key, tag)| (*key, compact(tag))).collect(),
    };
    (arm.case.kind, marks)
}

/// The pairs of arms that are each the only one of their version with some `mark`.
fn unique<'a, K: Eq + std::hash::Hash>(
    arms: &[Vec<Arm<'a>>; 2],
    mark: impl Fn(&Arm<'a>) -> K,
) -> Vec<[usize; 2]> {
    let mut marked: HashMap<K, [Vec<usize>; 2]> = HashMap::new();
    for version in [OLD, NEW] {
        for (index, arm) in arms[version].iter().enumerate() {
            marked.entry(mark(arm)).or_default()[version].push(index);
        }
    }
    let only =
        |[old, new]: [Vec<usize>; 2]| (old.len() == 1 && new.len() == 1).then(|| [old[0], new[0]]);
    let mut pairs = Vec::from_iter(marked.into_values().filter_map(only));
    pairs.sort_unstable();
    pairs
}

/// Higher is more alike. Arms with different tags are never partners.
fn likeness<'a>(schemas: [&Schemas<'a>; 2], [old, new]: [&Arm<'a>; 2]) -> Option<impl Ord + use<>> {
    let tag_pairs = || old.tags.iter().flat_map(|old| new.tags.iter().map(move |new| (old, new)));
    if old.case.kind != new.case.kind || tag_pairs().any(|(a, b)| a.0 == b.0 && a.1 != b.1) {
        return None;
    }
    let same_tag = tag_pairs().any(|(a, b)| a.1 == b.1);
    let shared = old.keys.intersection(&new.keys).count();
    let differing = old.keys.len() + new.keys.len() - 2 * shared;
    (shared > 0 || same_tag || differing == 0).then(|| {
        let is_equal = equal(schemas, [old.case.site.schema, new.case.site.schema]);
        (is_equal, same_tag, old.required == new.required, Reverse(differing), shared)
    })
}
