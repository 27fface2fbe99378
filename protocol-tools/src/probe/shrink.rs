//! Smaller versions of a value.

use moltzap_protocol::schema::graph::{Case, Graph, NodeId, Rules};
use moltzap_protocol::wire::{Json, JsonValue};

use crate::json::pointer_step;

type Values<'a> = Box<dyn Iterator<Item = JsonValue> + Send + 'a>;

/// Values that are each a little or a lot simpler than `value`, the simplest first.
pub(super) fn smaller(value: &JsonValue) -> Values<'_> {
    match value.view() {
        Json::Null | Json::Bool(false) => Box::new(std::iter::empty()),
        Json::Bool(true) => Box::new([false.into()].into_iter()),
        Json::Number(number) => match number.to_i128() {
            Some(whole) => Box::new(
                cuts(whole.unsigned_abs())
                    .map(move |cut| (whole - whole.signum() * cut as i128).into()),
            ),
            None => Box::new([0.into(), 1.into()].into_iter()),
        },
        Json::String(text) => {
            let characters = Vec::from_iter(text.chars());
            let plain = Some("a".repeat(characters.len())).filter(|plain| plain != text);
            let shorter =
                parts(characters.len()).map(move |kept| String::from_iter(&characters[kept]));
            Box::new(plain.into_iter().chain(shorter).map(JsonValue::from))
        }
        Json::Array(items) => {
            let shorter = parts(items.len()).map(|kept| items[kept].to_vec());
            let simpler = items.iter().enumerate().flat_map(move |(at, item)| {
                smaller(item).map(move |item| [&items[..at], &[item], &items[at + 1..]].concat())
            });
            Box::new(shorter.chain(simpler).filter_map(|items| JsonValue::array(items).ok()))
        }
        Json::Object(members) => {
            let fewer = (0..members.len()).map(|at| (at, None));
            let simpler = members
                .iter()
                .enumerate()
                .flat_map(|(at, it)| smaller(it.value()).map(move |it| (at, Some(it))));
            Box::new(fewer.chain(simpler).filter_map(|(at, member)| with_child(value, at, member)))
        }
    }
}

/// `size`, its half, its quarter and so on. Taking these off in turn finds a threshold by bisection.
fn cuts(size: u128) -> impl Iterator<Item = u128> {
    std::iter::successors(Some(size), |cut| Some(cut / 2)).take_while(|cut| *cut > 0)
}

/// What is left of a sequence when a piece is cut off either end.
fn parts(length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    cuts(length as u128).flat_map(move |cut| [0..length - cut as usize, cut as usize..length])
}

/// `value` with its item or its member at that index replaced, or removed.
fn with_child(value: &JsonValue, at: usize, mut child: Option<JsonValue>) -> Option<JsonValue> {
    let mut kept =
        |index, own: &JsonValue| if index == at { child.take() } else { Some(own.clone()) };
    match value.view() {
        Json::Array(items) => {
            JsonValue::array(items.iter().enumerate().filter_map(|(index, it)| kept(index, it)))
                .ok()
        }
        Json::Object(members) => {
            let members = members.iter().enumerate();
            JsonValue::object(
                members.filter_map(|(index, it)| Some((it.key(), kept(index, it.value())?))),
            )
            .ok()
        }
        _ => None,
    }
}

/// `value` without what is at the JSON Pointer `path`.
pub(super) fn without(value: &JsonValue, path: &str) -> Option<JsonValue> {
    let path = path.strip_prefix('/')?;
    let (step, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
    let (at, child) = match value.as_object() {
        Some(members) => members
            .iter()
            .enumerate()
            .find(|(_, it)| pointer_step(it.key()) == step)
            .map(|(at, it)| (at, it.value()))?,
        None => step.parse().ok().and_then(|at: usize| Some((at, value.as_array()?.get(at)?)))?,
    };
    with_child(value, at, if rest.is_empty() { None } else { Some(without(child, rest)?) })
}

/// About how many faults `value` has. The validator tells only the first, and shrinking must add none.
pub(super) fn count_faults(graph: &Graph, node: NodeId, value: &JsonValue) -> usize {
    if graph.takes(node, value) != Some(false) {
        return 0;
    }
    let within = |case: &Case| match (&case.rules, value.view()) {
        (Rules::Object(object), Json::Object(members)) => {
            let missing = object.required().filter(|it| value.get(&it.name).is_none()).count();
            let faults = members
                .iter()
                .map(|it| count_faults(graph, object.schema_of(it.key()), it.value()));
            Some(missing + faults.sum::<usize>())
        }
        (Rules::Array(array), Json::Array(items)) => {
            let faults =
                items.iter().enumerate().map(|(at, it)| count_faults(graph, array.item(at), it));
            Some(array.count.min.saturating_sub(items.len()) + faults.sum::<usize>())
        }
        _ => None,
    };
    graph.cases(node).filter_map(within).min().unwrap_or(1).max(1)
}
