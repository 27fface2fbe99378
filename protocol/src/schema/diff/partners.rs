//! Which of a union's old cases stands for which of its new ones.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;

use super::equal::Equality;
use super::versions::{Version, Versions};
use crate::schema::graph::{CaseId, Constraint, Graph, Kind, Rules};
use crate::wire::JsonValue;

/// Of the cases that nothing plain pairs up, only so many are compared with each of the others.
pub(super) const MOST_COMPARED_IN_PAIRS: usize = 128;

/// A case, and what it is recognized by.
struct Arm<'a> {
    id: CaseId,
    rules: &'a Rules,
    name: Option<&'a str>,
    tags: BTreeMap<&'a str, &'a JsonValue>,
    keys: BTreeSet<&'a str>,
    required: BTreeSet<&'a str>,
}

/// The pairs, and the cases of each version that are left alone.
pub(super) fn pair(
    graphs: Versions<&Graph>,
    cases: Versions<&[CaseId]>,
    equality: &mut Equality<'_>,
) -> (Vec<Versions<CaseId>>, Versions<Vec<CaseId>>) {
    // Nearly every schema has one case, and nothing to choose from.
    if let ([old], [new]) = (cases.old, cases.new)
        && graphs.old.case(*old).rules.kind() == graphs.new.case(*new).rules.kind()
    {
        return (vec![Versions { old: *old, new: *new }], Versions::default());
    }
    let mut pairing = Pairing {
        alone: Versions::from_fn(|version| {
            cases[version].iter().map(|id| Arm::new(graphs[version], *id)).collect()
        }),
        pairs: Vec::new(),
    };
    // These settle nearly all, which spares comparing each arm with every other.
    pairing.join_by(|arm| Some(arm.rules.kind()), true);
    pairing.join_by(|arm| arm.name.map(|name| (arm.rules.kind(), name, arm.tags.clone())), true);
    pairing.join_by(
        |arm| {
            Some((
                arm.rules.kind(),
                arm.tags.clone(),
                arm.tags.is_empty().then(|| arm.keys.clone()),
            ))
        },
        true,
    );
    pairing.join_the_likest(equality);
    pairing.join_by(|arm| Some((arm.rules.kind(), arm.tags.clone(), arm.keys.clone())), false);
    (pairing.pairs, pairing.alone.map(|arms| arms.iter().map(|arm| arm.id).collect()))
}

impl<'a> Arm<'a> {
    fn new(graph: &'a Graph, id: CaseId) -> Self {
        let case = graph.case(id);
        let members = case.rules.as_object().map(|object| object.members()).unwrap_or_default();
        Self {
            id,
            rules: &case.rules,
            name: graph.name_of(case.origin),
            tags: case
                .rules
                .as_object()
                .into_iter()
                .flat_map(|object| graph.tags(object))
                .collect(),
            keys: members.iter().map(|member| &*member.name).collect(),
            required: members
                .iter()
                .filter(|member| member.is_required)
                .map(|member| &*member.name)
                .collect(),
        }
    }
}

struct Pairing<'a> {
    alone: Versions<Vec<Arm<'a>>>,
    pairs: Vec<Versions<CaseId>>,
}

impl<'a> Pairing<'a> {
    /// Pairs the arms that have the same `mark`, in their order. With `must_be_unique` it pairs only
    /// those that no other arm of their version shares it with.
    fn join_by<M: Eq + Hash>(
        &mut self,
        mark: impl Fn(&Arm<'a>) -> Option<M>,
        must_be_unique: bool,
    ) {
        let mut marked: HashMap<M, Versions<Vec<usize>>> = HashMap::new();
        for version in Version::BOTH {
            for (index, mark) in self.alone[version]
                .iter()
                .enumerate()
                .filter_map(|(at, arm)| Some((at, mark(arm)?)))
            {
                marked.entry(mark).or_default()[version].push(index);
            }
        }
        let groups = marked
            .into_values()
            .filter(|it| !must_be_unique || it.old.len() == 1 && it.new.len() == 1);
        let mut matches =
            Vec::from_iter(groups.flat_map(|group| group.old.into_iter().zip(group.new)));
        matches.sort_unstable();
        self.join(matches);
    }

    fn join_the_likest(&mut self, equality: &mut Equality<'_>) {
        let mut scored = Vec::new();
        for (old_index, old) in self.alone.old.iter().enumerate().take(MOST_COMPARED_IN_PAIRS) {
            for (new_index, new) in self.alone.new.iter().enumerate().take(MOST_COMPARED_IN_PAIRS) {
                scored.extend(
                    likeness(old, new, equality)
                        .map(|score| (Reverse(score), old_index, new_index)),
                );
            }
        }
        scored.sort_unstable();
        self.join(scored.into_iter().map(|(_, old, new)| (old, new)));
    }

    /// Takes each of `matches` whose arms are both still alone.
    fn join(&mut self, matches: impl IntoIterator<Item = (usize, usize)>) {
        let mut is_taken = self.alone.as_ref().map(|arms| vec![false; arms.len()]);
        for (old, new) in matches {
            if !is_taken.old[old] && !is_taken.new[new] {
                (is_taken.old[old], is_taken.new[new]) = (true, true);
                self.pairs
                    .push(Versions { old: self.alone.old[old].id, new: self.alone.new[new].id });
            }
        }
        for version in Version::BOTH {
            let mut is_taken = is_taken[version].iter();
            self.alone[version].retain(|_| is_taken.next() == Some(&false));
        }
    }
}

/// Higher is more alike. Arms with different tags are never partners.
fn likeness(old: &Arm<'_>, new: &Arm<'_>, equality: &mut Equality<'_>) -> Option<impl Ord + use<>> {
    let has_other_tag =
        old.tags.iter().any(|(key, tag)| new.tags.get(key).is_some_and(|other| other != tag));
    if old.rules.kind() != new.rules.kind() || has_other_tag {
        return None;
    }
    let has_same_tag = old.tags.values().any(|tag| new.tags.values().any(|other| other == tag));
    let shared = old.keys.intersection(&new.keys).count();
    let differing = old.keys.len() + new.keys.len() - 2 * shared;
    (shared > 0 || has_same_tag || differing == 0 || old.rules.kind() != Some(Kind::Object)).then(
        || {
            let is_equal = equality.of_constraints(
                &Constraint::Rules(old.rules.clone()),
                &Constraint::Rules(new.rules.clone()),
            );
            (is_equal, has_same_tag, old.required == new.required, Reverse(differing), shared)
        },
    )
}
