//! Makes types that hold themselves into ones that Rust takes.

use std::collections::HashMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::model::{Body, Contents, Declaration, DeclarationId, Field, Type, Value, Variant};

pub fn give_sizes(declarations: &mut [Declaration]) {
    // An alias cannot name itself, even within a `Vec`, but an enum can.
    let of_alias =
        |body: &Body| if let Body::Alias(ty) = body { ty.mentions() } else { Vec::new() };
    for id in cycles(declarations, of_alias).into_keys() {
        if let Body::Alias(ty) = declarations[id].body.clone() {
            let variants = vec![Variant::wrapping("Value", ty)];
            declarations[id].body = Body::Union { tag: None, variants };
        }
    }
    let cycles = cycles(declarations, |body| body.types().into_iter().flat_map(held).collect());
    for (id, cycle) in &cycles {
        let leads_back = |other| cycles.get(&other) == Some(cycle);
        match &mut declarations[*id].body {
            Body::Alias(ty) => add_boxes(ty, false, &leads_back),
            Body::Entity(fields) => box_members(fields, &leads_back),
            Body::Union { variants, .. } => {
                for variant in variants {
                    match &mut variant.contents {
                        Contents::Wrapped(ty) => add_boxes(ty, false, &leads_back),
                        Contents::Fields(fields) => box_members(fields, &leads_back),
                    }
                }
            }
            Body::Brand { .. } | Body::Enum { .. } => {}
        }
    }
}

/// For each declaration that `neighbours` lead back to, a number that all on its cycles share.
fn cycles(
    declarations: &[Declaration],
    neighbours: impl Fn(&Body) -> Vec<DeclarationId>,
) -> HashMap<DeclarationId, usize> {
    let edges = declarations.iter().enumerate().flat_map(|(from, declaration)| {
        neighbours(&declaration.body)
            .into_iter()
            .map(move |to| (NodeIndex::new(from), NodeIndex::new(to)))
    });
    let graph = DiGraph::<(), ()>::from_edges(edges);
    let is_cycle =
        |nodes: &Vec<NodeIndex>| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]);
    let numbered = kosaraju_scc(&graph).into_iter().filter(is_cycle).enumerate();
    numbered
        .flat_map(|(cycle, nodes)| nodes.into_iter().map(move |it| (it.index(), cycle)))
        .collect()
}

/// The declarations whose values lie within one of `ty` itself, and not on the heap.
fn held(ty: &Type) -> Vec<DeclarationId> {
    match ty {
        Type::Builtin { name, .. } if name != "Nullable" => Vec::new(),
        Type::Builtin { arguments: parts, .. } | Type::Tuple(parts) => {
            parts.iter().flat_map(held).collect()
        }
        Type::Declared(id) => vec![*id],
    }
}

fn box_members(fields: &mut [Field], leads_back: &dyn Fn(DeclarationId) -> bool) {
    for field in fields {
        if let Field::Member { value: Value::Required(ty) | Value::Optional(ty), .. } = field {
            add_boxes(ty, true, leads_back);
        }
    }
}

/// Every cycle passes through a member or an item, so only what `is_nested` in one needs a box.
fn add_boxes(ty: &mut Type, is_nested: bool, leads_back: &dyn Fn(DeclarationId) -> bool) {
    match ty {
        Type::Builtin { name, arguments } if name == "Nullable" => {
            arguments.iter_mut().for_each(|inner| add_boxes(inner, is_nested, leads_back));
        }
        Type::Tuple(items) => items.iter_mut().for_each(|item| add_boxes(item, true, leads_back)),
        Type::Declared(id) if is_nested && leads_back(*id) => {
            *ty = Type::generic("Box", [ty.clone()]);
        }
        Type::Builtin { .. } | Type::Declared(_) => {}
    }
}
