//! Changes to which cases a schema has: its types, its variants and its listed values.

use std::collections::{BTreeMap, BTreeSet};

use super::partners;
use super::versions::{Version, Versions};
use super::walk::{Change, Location, Loss, Walk};
use super::witness::{assortment, spread};
use crate::schema::graph::{Case, CaseId, Constraint, Kind, NodeId, Rules};
use crate::wire::JsonValue;
use crate::wire::invalid::shorten;

/// The cases of one schema.
#[derive(Default)]
struct Union {
    lists: Vec<CaseId>,
    /// The others, each of which has endlessly many values.
    endless: Vec<CaseId>,
}

/// The types that one version has and the other lacks, each with its name and its values.
type LostTypes<'a> = Vec<(String, &'a Case)>;

impl<'a> Walk<'a> {
    pub(super) fn compare_unions(&mut self, nodes: Versions<NodeId>, only_strings: bool) {
        let graphs = self.graphs;
        let unions = Versions::from_fn(|version| {
            let cases = graphs[version].case_ids(nodes[version]).iter().copied();
            let counts = |id: &CaseId| {
                !only_strings || graphs[version].case(*id).rules.has_kind(Kind::String)
            };
            let (lists, endless) = cases
                .filter(counts)
                .partition(|id| graphs[version].case(*id).rules.kind().is_none());
            Union { lists, endless }
        });
        let (pairs, alone) =
            partners::pair(graphs, unions.as_ref().map(|it| &it.endless[..]), &mut self.equality);
        let is_union = unions.new.endless.len() > 1;
        for cases in pairs {
            let label =
                || graphs.new.label(graphs.new.case(cases.new), nodes.new).filter(|_| is_union);
            self.descend_to_cases(cases, label);
        }

        let mut types = Versions::<LostTypes<'a>>::default();
        for version in Version::BOTH {
            for case in alone[version]
                .iter()
                .filter(|it| !self.is_covered(version, **it, &unions))
                .collect::<Vec<_>>()
            {
                types[version].extend(self.note_lone_case(
                    version,
                    graphs[version].case(*case),
                    nodes,
                    &unions,
                ));
            }
        }
        let values =
            Versions::from_fn(|version| self.lost_values(version, nodes, &unions, only_strings));
        let mut named_values = Versions::<BTreeMap<Option<String>, Vec<&'a JsonValue>>>::default();
        for version in Version::BOTH {
            for (value, case) in &values[version] {
                // Null and the booleans are thought of as types, not as the values of an enum.
                if matches!(Kind::of(value), Kind::Null | Kind::Boolean) {
                    types[version].push((value.to_string(), case));
                } else {
                    let place = self.place_of_list(version, case, &unions);
                    named_values[version].entry(place).or_default().push(value);
                }
            }
        }
        let is_constant = Version::BOTH
            .iter()
            .all(|version| graphs[*version].only_value(nodes[*version]).is_some());
        self.note_values(named_values, is_constant);
        self.note_types(types);
    }

    /// Notes a case that has no partner, unless it is a whole type. That it gives back.
    fn note_lone_case(
        &mut self,
        version: Version,
        case: &'a Case,
        nodes: Versions<NodeId>,
        unions: &Versions<Union>,
    ) -> Option<(String, &'a Case)> {
        let (graph, their_graph, theirs) =
            (self.graphs[version], self.graphs[version.other()], &unions[version.other()]);
        let kind = case.rules.kind()?;
        let has_kind =
            |ids: &[CaseId]| ids.iter().any(|id| their_graph.case(*id).rules.has_kind(kind));
        let losses = Loss::of(move |generator| spread(generator, case)).only_for(version);
        if kind == Kind::Object && has_kind(&theirs.endless) {
            let (rule, summary) = version.pick(
                ("variant-removed", "this variant is gone"),
                ("variant-added", "this variant is new"),
            );
            let (summary, losses) = match self.falls_back(version, case, &theirs.endless) {
                true if version == Version::Old => (
                    format!("{summary}, and is read as an unknown one"),
                    Loss::Meaning.only_for(version),
                ),
                true => (format!("{summary}, and the union is open"), Loss::None.only_for(version)),
                false => (summary.to_owned(), losses),
            };
            let label = graph.label(case, nodes[version]).map(|label| format!("({label})"));
            let place = self
                .place_of_union(version, case, unions)
                .map(|place| place + label.as_deref().unwrap_or_default());
            self.note(
                Change::new(rule, summary, losses)
                    .at(place.map_or(Location::Suffix(label.unwrap_or_default()), Location::Place)),
            );
        } else if has_kind(&theirs.lists) {
            let (rule, summary) = version.pick(
                ("enum-introduced", "now takes only listed values"),
                ("enum-dropped", "no longer takes only listed values"),
            );
            self.note(Change::new(rule, summary, losses));
        } else {
            let name = if let Rules::Number(number) = &case.rules {
                number.type_name()
            } else {
                kind.name()
            };
            return Some((format!("{name}s"), case));
        }
        None
    }

    /// The place of the union that an arm was written in, if the other version has arms of it here
    /// too. A change to a union is then one finding, however many `Nullable`s are around it.
    fn place_of_union(
        &self,
        version: Version,
        arm: &Case,
        unions: &Versions<Union>,
    ) -> Option<String> {
        let graph = self.graphs[version];
        let union = graph.parent_of(arm.origin)?;
        let their_graph = self.graphs[version.other()];
        let mut their_unions = unions[version.other()]
            .endless
            .iter()
            .filter_map(|id| their_graph.parent_of(their_graph.case(*id).origin));
        self.graphs.new.place_of(
            their_unions.find_map(|theirs| self.anchor(Versions::with(version, union, theirs)))?,
        )
    }

    /// The place of a list of values, if the other version has that list here too.
    fn place_of_list(
        &self,
        version: Version,
        list: &Case,
        unions: &Versions<Union>,
    ) -> Option<String> {
        let their_graph = self.graphs[version.other()];
        // A list that is merely one arm goes by the union's place, which the pair has.
        self.graphs[version].node(list.origin).name()?;
        let mut their_origins =
            unions[version.other()].lists.iter().map(|id| their_graph.case(*id).origin);
        self.graphs.new.place_of(
            their_origins
                .find_map(|theirs| self.anchor(Versions::with(version, list.origin, theirs)))?,
        )
    }

    /// The listed values of `version` that the other does not take, each with its list.
    fn lost_values(
        &mut self,
        version: Version,
        nodes: Versions<NodeId>,
        unions: &Versions<Union>,
        only_strings: bool,
    ) -> Vec<(&'a JsonValue, &'a Case)> {
        let (graphs, other) = (self.graphs, version.other());
        let mut lost = Vec::new();
        for (position, id) in unions[version].lists.iter().enumerate() {
            let list = graphs[version].case(*id);
            let values = list.rules.listed();
            // A large enum is mostly in the same position as before, and is then compared only once.
            let counterpart = unions[other]
                .lists
                .get(position)
                .filter(|it| values.len() > 16 && !graphs[other].case(**it).is_in_doubt);
            let suspects = match counterpart {
                Some(counterpart) => {
                    self.list_difference(Versions::with(version, *id, *counterpart))[version]
                        .clone()
                }
                None => (0..values.len()).collect(),
            };
            for value in suspects
                .into_iter()
                .map(|index| &values[index])
                .filter(|it| !only_strings || it.as_str().is_some())
            {
                if !graphs[other]
                    .takes(nodes[other], value)
                    .unwrap_or_else(|| self.equality.of_nodes(nodes))
                {
                    lost.push((value, list));
                }
            }
        }
        lost
    }

    fn list_difference(&mut self, lists: Versions<CaseId>) -> &Versions<Vec<usize>> {
        let (graphs, cases) = (self.graphs, self.cases(lists));
        self.list_differences.entry(lists).or_insert_with(|| {
            Versions::from_fn(|version| {
                let (values, other) = (cases[version].rules.listed(), version.other());
                let is_only_ours = |index: &usize| {
                    graphs[other].follows(&cases[other].rules, &values[*index]) != Some(true)
                };
                (0..values.len()).filter(is_only_ours).collect()
            })
        })
    }

    fn note_values(
        &mut self,
        mut by_place: Versions<BTreeMap<Option<String>, Vec<&'a JsonValue>>>,
        is_constant: bool,
    ) {
        let shown = |values: &[&JsonValue]| {
            let first = Vec::from_iter(values.iter().take(200).map(ToString::to_string));
            shorten(&first.join(", "), 200).into_owned()
        };
        let loss = |values: Vec<&'a JsonValue>| {
            Loss::of(move |_| values.iter().take(64).copied().cloned().collect())
        };
        let location =
            |place: Option<String>| place.map_or(Location::Suffix(String::new()), Location::Place);
        if is_constant
            && !by_place.old.is_empty()
            && let Some((place, new)) = by_place.new.pop_first()
            && let Some((_, old)) = by_place.old.pop_first()
        {
            let summary = format!("was {} and is {}", shown(&old), shown(&new));
            return self.note(
                Change::new("const-changed", summary, Versions { old, new }.map(loss))
                    .at(location(place)),
            );
        }
        for version in Version::BOTH {
            let (rule, now) =
                version.pick(("enum-value-removed", "no longer"), ("enum-value-added", "now"));
            for (place, values) in std::mem::take(&mut by_place[version]) {
                let summary = format!("{now} takes {}", shown(&values));
                self.note(
                    Change::new(rule, summary, loss(values).only_for(version)).at(location(place)),
                );
            }
        }
    }

    fn note_types(&mut self, types: Versions<LostTypes<'a>>) {
        let Versions { old: gone, new } = types
            .as_ref()
            .map(|types| Vec::from_iter(types.iter().map(|(name, _)| name.as_str())).join(", "));
        let (rule, summary) = match (gone.is_empty(), new.is_empty()) {
            (true, true) => return,
            (false, true) => ("type-narrowed", format!("no longer takes {gone}")),
            (true, false) => ("type-widened", format!("now takes {new}")),
            (false, false) => ("type-changed", format!("takes {new} in place of {gone}")),
        };
        let loss = |types: LostTypes<'a>| match types.is_empty() {
            true => Loss::None,
            false => Loss::of(move |generator| {
                types.iter().flat_map(|(_, case)| spread(generator, case)).collect()
            }),
        };
        self.note(Change::new(rule, summary, types.map(loss)));
    }

    /// Whether one of the other version's cases takes all the values of a case that has no partner.
    fn is_covered(&mut self, version: Version, case: CaseId, unions: &Versions<Union>) -> bool {
        let rules = &self.graphs[version].case(case).rules;
        unions[version.other()].endless.iter().take(partners::MOST_COMPARED_IN_PAIRS).any(|other| {
            let cases = self.cases(Versions::with(version, case, *other));
            let theirs = cases[version.other()];
            let is_scalar = matches!(rules.kind(), Some(Kind::String | Kind::Number));
            theirs.rules.kind() == rules.kind()
                && theirs.residue.is_empty()
                && if is_scalar {
                    self.scalar_changes(cases)
                        .iter()
                        .all(|change| matches!(change.losses[version], Loss::None))
                } else {
                    let Versions { old, new } =
                        cases.map(|case| Constraint::Rules(case.rules.clone()));
                    self.equality.of_constraints(&old, &new)
                }
        })
    }

    /// What the cases' rules do not say can be compared only for equality.
    pub(super) fn compare_residues(&mut self, cases: Versions<&'a Case>) {
        let added = Versions::from_fn(|version| {
            let mut is_shared = |ours: &Constraint| {
                cases[version.other()].residue.iter().any(|theirs| {
                    let Versions { old, new } = Versions::with(version, ours, theirs);
                    self.equality.of_constraints(old, new)
                })
            };
            BTreeSet::from_iter(
                cases[version].residue.iter().filter(|it| !is_shared(it)).map(Constraint::keyword),
            )
        });
        if added.old.is_empty() && added.new.is_empty() {
            return;
        }
        let names =
            Vec::from_iter(added.old.union(&added.new).map(|keyword| format!("`{keyword}`")));
        let summary = format!("a change to {} can be judged only by example", names.join(", "));
        let graphs = self.graphs;
        let losses = Versions::from_fn(|writer| match added[writer.other()].is_empty() {
            true => Loss::None,
            false => Loss::of(move |generator| assortment(generator, graphs, cases, writer)),
        });
        self.note(Change::new("keyword-changed", summary, losses));
    }
}
