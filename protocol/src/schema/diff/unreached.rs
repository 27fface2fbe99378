//! Changes to types that no method or error declares. One may travel all the same, as a free value.

use std::collections::HashSet;

use super::equal::{Equality, are_alike, pair_children};
use super::findings::{Finding, Impact, Verdict};
use super::versions::Versions;
use crate::schema::bundle::Bundle;
use crate::schema::graph::{Graph, NodeId};

pub(super) fn findings(bundles: Versions<&Bundle>, equality: &mut Equality<'_>) -> Vec<Finding> {
    let (graphs, reached) = (bundles.map(Bundle::graph), bundles.map(reached));
    let mut is_changed = |(name, old): &(&str, NodeId)| {
        graphs.new.definition(name).map(|new| Versions { old: *old, new }).is_some_and(|nodes| {
            // If its own text is the same, the change is in another type, and is reported there.
            !reached.old.contains(&nodes.old)
                && !reached.new.contains(&nodes.new)
                && !has_same_text(graphs, nodes)
                && !equality.of_nodes(nodes)
        })
    };
    let warning = Impact { verdict: Verdict::Warning, ..Impact::default() };
    let finding = |(name, _): (&str, _)| Finding {
        rule: "unreached-type-changed",
        place: name.to_owned(),
        summary: "this type has changed, and no method or error names it".to_owned(),
        methods: Vec::new(),
        old_clients: warning.clone(),
        new_clients: warning.clone(),
        waived: false,
    };
    graphs.old.definitions().filter(|it| is_changed(it)).map(finding).collect()
}

fn reached(bundle: &Bundle) -> HashSet<NodeId> {
    let of_methods =
        bundle.methods().flat_map(|method| method.result.into_iter().chain([method.params]));
    bundle.graph().definitions_reached_from(
        of_methods.chain(bundle.errors().iter().filter_map(|error| error.data)),
    )
}

/// Compares two schemas as far as their references, and those only by name.
fn has_same_text(graphs: Versions<&Graph>, nodes: Versions<NodeId>) -> bool {
    let Versions { old, new } =
        Versions::from_fn(|version| graphs[version].node(nodes[version]).constraints());
    let is_same_child =
        |child: Versions<NodeId>| match Versions::from_fn(|it| graphs[it].node(child[it]).name()) {
            Versions { old: None, new: None } => has_same_text(graphs, child),
            names => names.old == names.new,
        };
    old.len() == new.len()
        && old
            .iter()
            .zip(new)
            .all(|(old, new)| are_alike(old, new) && pair_children(old, new).all(is_same_child))
}
