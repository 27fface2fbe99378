//! Works out each node's cases, once, when the graph is read.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Case, CaseId, Constraint, Graph, Kind, NodeId, Rules, Types, Values};
use crate::wire::JsonValue;

/// An intersection of unions that would have more cases than this is left as a residue.
const LARGEST_PRODUCT: usize = 1024;

/// How many cases and members all merging together may make: this many, and some for each node.
const MERGING_BUDGET: usize = 200_000;
const MERGING_BUDGET_PER_NODE: usize = 8;

pub(super) struct CaseMaker<'g> {
    pub(super) graph: &'g mut Graph,
    is_done: Vec<bool>,
    /// The nodes that were made for intersections, by their sorted parts.
    pub(super) intersections: HashMap<Vec<NodeId>, NodeId>,
    pub(super) merging_budget: usize,
    /// The rules that take every value of a kind, which many cases share.
    unconstrained: [Rules; 6],
}

impl Graph {
    pub(super) fn work_out_cases(&mut self) {
        for id in (0..self.nodes.len() as u32).map(NodeId) {
            self.nodes[id.0 as usize].target = self.chain(id).last().unwrap_or(id);
        }
        let mut maker = CaseMaker {
            is_done: Vec::new(),
            intersections: HashMap::new(),
            merging_budget: MERGING_BUDGET + MERGING_BUDGET_PER_NODE * self.nodes.len(),
            unconstrained: Kind::ALL.map(unconstrained),
            graph: self,
        };
        // Merging adds nodes as it goes.
        let mut next = 0;
        while next < maker.graph.nodes.len() {
            maker.ensure_cases(NodeId(next as u32));
            next += 1;
        }
        self.measure_cases();
    }
}

fn unconstrained(kind: Kind) -> Rules {
    match kind {
        Kind::String => Rules::Text(Arc::default()),
        Kind::Number => Rules::Number(Arc::default()),
        Kind::Array => Rules::Array(Arc::default()),
        Kind::Object => Rules::Object(Arc::default()),
        Kind::Null => Rules::Values(Arc::new(Values::new(vec![JsonValue::NULL]))),
        Kind::Boolean => Rules::Values(Arc::new(Values::new(vec![false.into(), true.into()]))),
    }
}

impl CaseMaker<'_> {
    /// The recursion follows only combinators, whose chains are short.
    fn ensure_cases(&mut self, id: NodeId) {
        let id = self.graph.resolve(id);
        self.is_done.resize(self.graph.nodes.len(), false);
        if !std::mem::replace(&mut self.is_done[id.0 as usize], true) {
            self.graph.nodes[id.0 as usize].cases = self.make_cases(id).into();
        }
    }

    fn make_cases(&mut self, id: NodeId) -> Vec<CaseId> {
        let constraints = self.graph.node(id).constraints.to_vec();
        // `None` stands for every value, so that a plain union has its arms' very cases.
        let has_own =
            constraints.iter().any(|it| matches!(it, Constraint::Types(_) | Constraint::Rules(_)));
        let mut cases = has_own.then(|| self.own_cases(id));
        let mut residue = Vec::new();
        for constraint in &constraints {
            let is_taken_in = match constraint {
                Constraint::Types(_) | Constraint::Rules(_) => true,
                Constraint::Reference(part) => self.intersect(&mut cases, &[*part], |_| id),
                Constraint::AllOf(parts) => {
                    parts.iter().all(|part| self.intersect(&mut cases, &[*part], |_| id))
                }
                Constraint::AnyOf(arms) => self.intersect(&mut cases, arms, |arm| arm),
                Constraint::OneOf(arms) => {
                    self.intersect(&mut cases, arms, |arm| arm) && self.graph.are_disjoint(arms)
                }
                Constraint::Not(_)
                | Constraint::Conditional { .. }
                | Constraint::Contains(_)
                | Constraint::Dependency { .. }
                | Constraint::Unknown(_) => false,
            };
            residue.extend((!is_taken_in).then(|| constraint.clone()));
        }
        let cases = cases.unwrap_or_else(|| self.own_cases(id));
        if residue.is_empty()
            && matches!(constraints[..], [] | [Constraint::AnyOf(_) | Constraint::OneOf(_)])
        {
            return cases;
        }
        cases.into_iter().filter_map(|case| self.narrow(case, id, &residue)).collect()
    }

    /// The cases that a node's `type` and rules give, without its combinators.
    fn own_cases(&mut self, id: NodeId) -> Vec<CaseId> {
        let node = self.graph.node(id);
        let (types, written) =
            (node.types().unwrap_or(Types::ALL), Vec::from_iter(node.rules().cloned()));
        if let Some(listed) = written.iter().find(|rules| rules.kind().is_none()) {
            return vec![self.add_case(listed.clone(), id, Vec::new())];
        }
        let mut cases = Vec::new();
        for kind in Kind::ALL.into_iter().filter(|kind| types.has(*kind)) {
            let own = written.iter().find(|rules| rules.kind() == Some(kind));
            let rules = own.unwrap_or(&self.unconstrained[kind as usize]).clone();
            let (rules, residue) = self.simplify(rules, types);
            cases.push(self.add_case(rules, id, Vec::from_iter(residue)));
        }
        cases
    }

    /// Narrows `cases` to the values that also fit one of `arms`. It does nothing, and says so, if
    /// that would be too much work. `origin` gives the node that a merged case is attributed to.
    fn intersect(
        &mut self,
        cases: &mut Option<Vec<CaseId>>,
        arms: &[NodeId],
        origin: impl Fn(NodeId) -> NodeId,
    ) -> bool {
        let mut theirs = Vec::new();
        for arm in arms {
            self.ensure_cases(*arm);
            theirs.extend(self.graph.case_ids(*arm).iter().map(|case| (*case, origin(*arm))));
        }
        let mut product: Vec<CaseId> = match cases {
            None => theirs.into_iter().map(|(case, _)| case).collect(),
            Some(ours) => {
                let size = ours.len().saturating_mul(theirs.len());
                if self.merging_budget == 0 || ours.len() > 1 && size > LARGEST_PRODUCT {
                    return false;
                }
                let pairs =
                    ours.iter().flat_map(|ours| theirs.iter().map(move |theirs| (*ours, *theirs)));
                pairs
                    .filter_map(|(ours, (theirs, origin))| self.merge_cases(ours, theirs, origin))
                    .collect()
            }
        };
        let mut seen = HashSet::new();
        product.retain(|case| seen.insert(*case));
        *cases = Some(product);
        true
    }

    /// `case` with the `residue` of the node `id`. A list of values is checked against the whole
    /// node instead, which is exact.
    fn narrow(&mut self, case: CaseId, id: NodeId, residue: &[Constraint]) -> Option<CaseId> {
        let Case { rules, origin, residue: own, .. } = self.graph.case(case).clone();
        if rules.kind().is_some() {
            let is_unchanged = residue.is_empty();
            return Some(if is_unchanged {
                case
            } else {
                self.add_case(rules, origin, [&own, residue].concat())
            });
        }
        let verdicts =
            Vec::from_iter(rules.listed().iter().map(|value| (value, self.graph.takes(id, value))));
        if !verdicts.is_empty() && verdicts.iter().all(|(_, verdict)| *verdict == Some(true)) {
            return Some(case);
        }
        let kept = verdicts.iter().filter(|(_, verdict)| *verdict != Some(false));
        let kept = Vec::from_iter(kept.map(|(value, _)| (*value).clone()));
        let narrowed = (!kept.is_empty()).then(|| {
            self.add_case(Rules::Values(Arc::new(Values::new(kept))), origin, Vec::new())
        })?;
        self.graph.cases[narrowed.0 as usize].is_in_doubt =
            verdicts.iter().any(|(_, verdict)| verdict.is_none());
        Some(narrowed)
    }

    pub(super) fn add_case(
        &mut self,
        rules: Rules,
        origin: NodeId,
        residue: Vec<Constraint>,
    ) -> CaseId {
        self.graph.cases.push(Case { rules, origin, residue, is_in_doubt: false, least_size: 0 });
        CaseId(self.graph.cases.len() as u32 - 1)
    }
}
