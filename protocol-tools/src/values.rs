//! Values, read side by side with their schemas.

use heck::ToSnakeCase;
use moltzap_protocol::schema::graph::{Graph, Kind, NodeId, Rules};
use moltzap_protocol::wire::JsonValue;

/// A value that is no array and no object.
pub struct Leaf<'a> {
    pub node: NodeId,
    /// The name of the member or the param that it is, or whose array it is in.
    pub key: &'a str,
    pub value: &'a JsonValue,
}

/// The last word of a name, in the singular: `id` for `noteIds`.
pub fn last_word(name: &str) -> String {
    let words = name.to_snake_case();
    let last = words.rsplit('_').next().unwrap_or_default();
    last.strip_suffix('s').filter(|_| !last.ends_with("ss")).unwrap_or(last).to_owned()
}

/// `value`, with each leaf replaced by the first of its proposals that its schema takes. If the whole
/// would then break the schema `node`, as when two items of a set become equal, nothing is replaced.
pub fn with_leaves(
    graph: &Graph,
    node: NodeId,
    value: &JsonValue,
    propose: &mut dyn FnMut(&Leaf<'_>) -> Vec<JsonValue>,
) -> JsonValue {
    let changed = rewritten(graph, &Leaf { node, key: "", value }, propose);
    changed.filter(|it| graph.takes(node, it) != Some(false)).unwrap_or_else(|| value.clone())
}

fn rewritten(
    graph: &Graph,
    place: &Leaf<'_>,
    propose: &mut dyn FnMut(&Leaf<'_>) -> Vec<JsonValue>,
) -> Option<JsonValue> {
    let Leaf { node, key, value } = *place;
    let rules = || {
        let mut of_kind =
            graph.cases(node).map(|it| &it.rules).filter(|it| it.has_kind(Kind::of(value)));
        let is_alone = of_kind.clone().count() == 1;
        of_kind.find(|rules| is_alone || graph.follows(rules, value) != Some(false))
    };
    if let Some(members) = value.as_object() {
        let object = rules().and_then(Rules::as_object);
        let members = members.iter().map(|member| {
            let (key, value) = member.pair();
            let node = object.map_or(NodeId::ANY, |it| it.schema_of(key));
            Some((key, rewritten(graph, &Leaf { node, key, value }, propose)?))
        });
        JsonValue::object(members.collect::<Option<Vec<_>>>()?).ok()
    } else if let Some(items) = value.as_array() {
        let rules = rules();
        let items = items.iter().enumerate().map(|(index, value)| {
            let node =
                if let Some(Rules::Array(array)) = rules { array.item(index) } else { NodeId::ANY };
            let key = graph.node(node).about().title.as_deref().unwrap_or(key);
            rewritten(graph, &Leaf { node, key, value }, propose)
        });
        JsonValue::array(items.collect::<Option<Vec<_>>>()?).ok()
    } else {
        let fitting = propose(place).into_iter().find(|it| graph.takes(node, it) == Some(true));
        Some(fitting.unwrap_or_else(|| value.clone()))
    }
}

/// Params in a form that is the same whether they were given by position or by name.
pub fn by_name(graph: &Graph, node: NodeId, params: &JsonValue) -> JsonValue {
    let as_object = || {
        let array = graph.cases(node).find_map(|case| match &case.rules {
            Rules::Array(array) => Some(array),
            _ => None,
        })?;
        let named = params.as_array()?.iter().enumerate().map(|(index, value)| {
            Some((graph.node(*array.prefix.get(index)?).about().title.as_deref()?, value.clone()))
        });
        JsonValue::object(named.collect::<Option<Vec<_>>>()?).ok()
    };
    let mut params = as_object().unwrap_or_else(|| params.clone());
    params.sort_keys();
    params
}
