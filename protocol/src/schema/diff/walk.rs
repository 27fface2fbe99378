//! Goes through two versions of the schemas in pairs, each pair once, and notes what differs.
//!
//! A schema takes all that another does if each of the other's cases has a partner that does. So
//! where no pair has a loss, no value is lost, in recursive types too.

use std::collections::HashMap;

use super::equal::Equality;
use super::versions::{Version, Versions};
use crate::schema::generate::Generator;
use crate::schema::graph::{Case, CaseId, Graph, NodeId, Root, Rules};
use crate::wire::JsonValue;

/// An index into [`Walk::pairs`].
pub(super) type PairId = usize;

/// Something old, and what stands in its place in the new version.
pub(super) struct Pair<'a> {
    pub(super) subject: Subject,
    /// The new node by whose place it is known. There is none where the two sides were written in
    /// different definitions, as when a field has changed its type. It then takes its parents' places.
    pub(super) anchor: Option<NodeId>,
    /// The pairs that hold this one.
    pub(super) parents: Vec<(PairId, Step<'a>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Schemas(Versions<NodeId>),
    /// The schemas of a map's keys, of which only strings count.
    Keys(Versions<NodeId>),
    Cases(Versions<CaseId>),
}

/// Where a pair's value stands in its parent's.
#[derive(Clone)]
pub(super) enum Step<'a> {
    /// It is the same value, seen as one case of a union. The text is what a place calls that.
    Case(Option<String>),
    Member(&'a str),
    PatternedMember,
    OtherMember,
    Key,
    /// An item of a tuple.
    Item(usize),
    /// Any item from this index on.
    Items(usize),
}

impl Step<'_> {
    pub(super) fn suffix(&self) -> String {
        match self {
            Self::Case(label) => {
                label.as_ref().map(|label| format!("({label})")).unwrap_or_default()
            }
            Self::Member(name) => format!(".{name}"),
            Self::PatternedMember | Self::OtherMember => "{}".to_owned(),
            Self::Key => "{key}".to_owned(),
            Self::Item(index) => format!("[{index}]"),
            Self::Items(_) => "[]".to_owned(),
        }
    }
}

/// Makes values of the writer's version. It runs only if a witness is wanted.
pub(super) type Candidates<'a> = Box<dyn Fn(&mut Generator<'_>) -> Vec<JsonValue> + 'a>;

/// What a reader of one version makes of the values of a writer of the other.
#[derive(Default)]
pub(super) enum Loss<'a> {
    #[default]
    None,
    /// It takes them, but ignores or misreads something.
    Meaning,
    /// It takes them for something else, as when an invoice's id stands where a payment's did.
    Identity,
    /// It may refuse some, such as these.
    Values(Candidates<'a>),
}

impl<'a> Loss<'a> {
    pub(super) fn of(candidates: impl Fn(&mut Generator<'_>) -> Vec<JsonValue> + 'a) -> Self {
        Self::Values(Box::new(candidates))
    }

    /// The losses where only the values of `writer` may be refused.
    pub(super) fn only_for(self, writer: Version) -> Versions<Self> {
        Versions::with(writer, self, Self::None)
    }
}

pub(super) struct Change<'a> {
    pub(super) rule: &'static str,
    pub(super) summary: String,
    pub(super) location: Location,
    /// By the writer's version.
    pub(super) losses: Versions<Loss<'a>>,
}

pub(super) enum Location {
    /// The place of the pair, with this after it.
    Suffix(String),
    Place(String),
}

impl<'a> Change<'a> {
    pub(super) fn new(
        rule: &'static str,
        summary: impl Into<String>,
        losses: Versions<Loss<'a>>,
    ) -> Self {
        Self { rule, summary: summary.into(), location: Location::Suffix(String::new()), losses }
    }

    pub(super) fn at(self, location: Location) -> Self {
        Self { location, ..self }
    }
}

pub(super) struct Walk<'a> {
    pub(super) graphs: Versions<&'a Graph>,
    pub(super) pairs: Vec<Pair<'a>>,
    known: HashMap<(Subject, Option<NodeId>), PairId>,
    pub(super) changes: Vec<(PairId, Change<'a>)>,
    /// The schemas of each field, item or named union as they were written, with a pair that reaches them.
    pub(super) places: Vec<(PairId, Versions<NodeId>)>,
    pub(super) equality: Equality<'a>,
    /// For two lists of values, the indices of those that only one has.
    pub(super) list_differences: HashMap<Versions<CaseId>, Versions<Vec<usize>>>,
    /// The pair that is being compared.
    current: PairId,
}

impl<'a> Walk<'a> {
    pub(super) fn new(graphs: Versions<&'a Graph>) -> Self {
        Self {
            graphs,
            pairs: Vec::new(),
            known: HashMap::new(),
            changes: Vec::new(),
            places: Vec::new(),
            equality: Equality::new(graphs),
            list_differences: HashMap::new(),
            current: 0,
        }
    }

    /// Adds the schemas of a method's params or result, or of an error's data.
    pub(super) fn add_root(&mut self, nodes: Versions<NodeId>) -> PairId {
        let root =
            self.add(Subject::Schemas(self.resolve(nodes)), self.anchor(nodes).or(Some(nodes.new)));
        self.places.push((root, nodes));
        root
    }

    /// Adds the schemas of something within the current pair's values.
    pub(super) fn descend(&mut self, nodes: Versions<NodeId>, step: Step<'a>) {
        self.places.push((self.current, nodes));
        let resolved = self.resolve(nodes);
        // Most schemas have no others within them and are unchanged, and those need no pair.
        if self.equality.are_equal_leaves(resolved) {
            return;
        }
        let subject = if matches!(step, Step::Key) {
            Subject::Keys(resolved)
        } else {
            Subject::Schemas(resolved)
        };
        let child = self.add(subject, self.anchor(nodes));
        self.pairs[child].parents.push((self.current, step));
    }

    /// Adds two cases of the current pair's schemas.
    pub(super) fn descend_to_cases(
        &mut self,
        cases: Versions<CaseId>,
        label: impl FnOnce() -> Option<String>,
    ) {
        let anchor = self.anchor(self.cases(cases).map(|case| case.origin));
        let child = self.add(Subject::Cases(cases), anchor);
        self.pairs[child]
            .parents
            .push((self.current, Step::Case(anchor.map_or_else(label, |_| None))));
    }

    fn add(&mut self, subject: Subject, anchor: Option<NodeId>) -> PairId {
        *self.known.entry((subject, anchor)).or_insert_with(|| {
            self.pairs.push(Pair { subject, anchor, parents: Vec::new() });
            self.pairs.len() - 1
        })
    }

    fn resolve(&self, nodes: Versions<NodeId>) -> Versions<NodeId> {
        Versions::from_fn(|version| self.graphs[version].resolve(nodes[version]))
    }

    pub(super) fn cases(&self, ids: Versions<CaseId>) -> Versions<&'a Case> {
        Versions::from_fn(|version| self.graphs[version].case(ids[version]))
    }

    /// The last node of the new chain of references that was written where one of the old chain was.
    pub(super) fn anchor(&self, nodes: Versions<NodeId>) -> Option<NodeId> {
        let Versions { old, new } = self.graphs;
        let has_counterpart = |ours: &NodeId| {
            old.chain(nodes.old).any(|theirs| {
                old.node(theirs).name().is_some() == new.node(*ours).name().is_some()
                    && old
                        .root_of(theirs)
                        .zip(new.root_of(*ours))
                        .is_some_and(|roots| self.are_one_root(roots))
            })
        };
        new.chain(nodes.new).filter(has_counterpart).last()
    }

    /// A definition that is gone, beside one that is new, has been renamed.
    fn are_one_root(&self, (old, new): (&Root, &Root)) -> bool {
        old == new
            || matches!((old, new), (Root::Definition(old), Root::Definition(new))
                if self.graphs.new.definition(old).is_none() && self.graphs.old.definition(new).is_none())
    }

    pub(super) fn note(&mut self, change: Change<'a>) {
        self.changes.push((self.current, change));
    }

    /// Compares every pair, and those that it leads to.
    pub(super) fn finish(&mut self) {
        while let Some(pair) = self.pairs.get(self.current) {
            match pair.subject {
                Subject::Schemas(nodes) => {
                    let node = self.graphs.new.node(nodes.new);
                    let is_named_union = node.name().is_some() && node.arms().is_some();
                    self.places.extend(is_named_union.then_some((self.current, nodes)));
                    self.compare_unions(nodes, false);
                }
                Subject::Keys(nodes) => self.compare_unions(nodes, true),
                Subject::Cases(cases) => self.compare_cases(self.cases(cases)),
            }
            self.current += 1;
        }
    }

    fn compare_cases(&mut self, cases: Versions<&'a Case>) {
        self.compare_residues(cases);
        if let (Rules::Array(old), Rules::Array(new)) = (&cases.old.rules, &cases.new.rules) {
            self.compare_arrays(cases, Versions { old, new });
        } else if let (Rules::Object(old), Rules::Object(new)) =
            (&cases.old.rules, &cases.new.rules)
        {
            self.compare_objects(cases, Versions { old, new });
        } else {
            self.scalar_changes(cases).into_iter().for_each(|change| self.note(change));
        }
    }
}
