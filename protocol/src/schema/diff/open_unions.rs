//! Tagged unions that keep a variant whose tag they do not know.
//!
//! Such a union has one more arm, its fallback, whose tag is any string but the known ones. Writers
//! are taken to send only the tags that their own version knows.

use super::versions::{Version, Versions};
use super::walk::Walk;
use crate::schema::graph::{Case, CaseId, Constraint, Graph, NodeId};

/// The name of the tag, if `case` is the fallback of a union.
pub(super) fn fallback_tag<'g>(graph: &'g Graph, case: &'g Case) -> Option<&'g str> {
    let excepts_a_list = |constraint: &Constraint| match constraint {
        Constraint::Not(excepted) => graph.cases(*excepted).all(|it| it.rules.kind().is_none()),
        _ => false,
    };
    let is_open_tag =
        |schema: NodeId| graph.cases(schema).any(|it| it.residue.iter().any(excepts_a_list));
    graph.parent_of(case.origin)?;
    let mut members = case.rules.as_object()?.members().iter();
    members.find(|member| member.is_required && is_open_tag(member.schema)).map(|it| &*it.name)
}

impl Walk<'_> {
    /// Whether one of `theirs` is a fallback that takes every value of `variant`, which only `version` has.
    pub(super) fn falls_back(
        &mut self,
        version: Version,
        variant: &Case,
        theirs: &[CaseId],
    ) -> bool {
        let (graph, their_graph) = (self.graphs[version], self.graphs[version.other()]);
        let mut takes_it = |fallback: &Case| {
            let tag = fallback_tag(their_graph, fallback)?;
            let (ours, fallback) = (variant.rules.as_object()?, fallback.rules.as_object()?);
            let takes_any_member = fallback.others == NodeId::ANY && fallback.keys == NodeId::ANY;
            let has_its_members =
                fallback.members().iter().all(|wanted| match ours.member(&wanted.name) {
                    None => !wanted.is_required,
                    Some(own) if wanted.is_required && !own.is_required => false,
                    Some(own) if &*own.name == tag => {
                        graph
                            .only_value(own.schema)
                            .and_then(|it| their_graph.takes(wanted.schema, it))
                            == Some(true)
                    }
                    Some(own) => {
                        self.equality.of_nodes(Versions::with(version, own.schema, wanted.schema))
                    }
                });
            Some(takes_any_member && has_its_members)
        };
        theirs.iter().any(|id| takes_it(their_graph.case(*id)) == Some(true))
    }
}
