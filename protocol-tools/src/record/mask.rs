//! Takes the values of secret brands out of frames. A frame that breaks its schema can hold one too, so a
//! value is masked wherever any reading of the schema would make it a secret.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};

use moltzap_protocol::rpc::Side;
use moltzap_protocol::schema::Bundle;
use moltzap_protocol::schema::generate::{Generator, Style};
use moltzap_protocol::schema::graph::{Graph, NodeId, Rules};
use moltzap_protocol::wire::{Json, JsonValue};

const MASK: &str = "masked";
const MOST_UNANSWERED: usize = 100_000;

/// So many secrets are remembered, to be masked wherever else they show, as in an error's message.
const MOST_REMEMBERED: usize = 256;

/// A shorter one would be found in texts that have nothing to do with it.
const SHORTEST_REMEMBERED: usize = 6;

pub(super) struct Masker {
    bundle: Bundle,
    /// The schema of the result of each call, by its caller and its id.
    unanswered: HashMap<(Side, JsonValue), NodeId>,
    remembered: VecDeque<String>,
}

impl Masker {
    /// There is none for a protocol that has no secrets.
    pub(super) fn new(bundle: &Bundle) -> Option<Self> {
        let masker = || Self {
            bundle: bundle.clone(),
            unanswered: HashMap::new(),
            remembered: VecDeque::new(),
        };
        bundle.graph().has_secrets().then(masker)
    }

    pub(super) fn masked<'t>(&mut self, sender: Side, text: &'t str) -> Cow<'t, str> {
        let Ok(json) = text.parse::<JsonValue>() else {
            let text = self.without_remembered(text);
            return if text.contains(['{', '[']) {
                without_strings(&text).into()
            } else {
                text.into()
            };
        };
        let masked = match json.as_array() {
            Some(batch) => {
                JsonValue::array(Vec::from_iter(batch.iter().map(|it| self.frame(sender, it))))
                    .unwrap_or_default()
            }
            None => self.frame(sender, &json),
        };
        if masked == json { text.into() } else { masked.to_string().into() }
    }

    fn frame(&mut self, sender: Side, frame: &JsonValue) -> JsonValue {
        let bundle = self.bundle.clone();
        let Some(members) = frame.as_object() else { return self.value(&[], frame) };
        let (name, id) =
            (frame.get("method").and_then(JsonValue::as_str), frame.get("id").cloned());
        let mut methods =
            Vec::from_iter(bundle.methods().filter(|it| Some(it.name.as_str()) == name));
        let mut results = Vec::new();
        match (name, id) {
            (Some(_), Some(id)) if self.unanswered.len() < MOST_UNANSWERED => {
                self.unanswered.extend(
                    methods.iter().find_map(|it| it.result).map(|result| ((sender, id), result)),
                );
            }
            (None, Some(id)) => results.extend(self.unanswered.remove(&(sender.other(), id))),
            _ => {}
        }
        // If the method is not known, the frame may be any method's.
        if methods.is_empty() {
            methods.extend(bundle.methods());
        }
        if results.is_empty() {
            results.extend(methods.iter().filter_map(|it| it.result));
        }
        let params = Vec::from_iter(methods.iter().map(|it| it.params));
        let data = Vec::from_iter(bundle.errors().iter().filter_map(|it| it.data));
        let members = members.iter().map(|member| match member.pair() {
            (key @ ("jsonrpc" | "id" | "method"), value) => (key, value.clone()),
            (key @ "result", value) => (key, self.value(&results, value)),
            (key @ "error", error) if let Some(parts) = error.as_object() => {
                let parts = parts.iter().map(|it| {
                    (it.key(), self.value(if it.key() == "data" { &data } else { &[] }, it.value()))
                });
                (key, JsonValue::object(Vec::from_iter(parts)).unwrap_or_default())
            }
            (key, value) => (key, self.value(&params, value)),
        });
        JsonValue::object(Vec::from_iter(members)).unwrap_or_default()
    }

    /// `value`, which is meant to fit one of the schemas `nodes`.
    fn value(&mut self, nodes: &[NodeId], value: &JsonValue) -> JsonValue {
        let bundle = self.bundle.clone();
        let graph = bundle.graph();
        let rules = || nodes.iter().flat_map(|node| graph.cases(*node)).map(|case| &case.rules);
        let objects = || rules().filter_map(Rules::as_object);
        let arrays = || {
            rules().filter_map(|it| if let Rules::Array(array) = it { Some(array) } else { None })
        };
        let secret = secret_among(graph, nodes);
        match value.view() {
            Json::String(_) | Json::Number(_) if let Some(secret) = secret => {
                self.stand_in(secret, value, 0)
            }
            Json::String(text) => self.without_remembered(text).into(),
            Json::Array(items) => {
                let items = items.iter().enumerate().map(|(index, item)| {
                    // Params that should have come by name may have come by position.
                    let by_name = objects()
                        .flat_map(|it| it.members())
                        .map(|it| it.schema)
                        .filter(|_| arrays().next().is_none());
                    self.value(
                        &distinct(arrays().map(|it| it.item(index)).chain(by_name).chain(secret)),
                        item,
                    )
                });
                JsonValue::array(Vec::from_iter(items)).unwrap_or_default()
            }
            Json::Object(members) => {
                let secret_key = secret_among(graph, &distinct(objects().map(|it| it.keys)));
                let members = members.iter().enumerate().map(|(index, member)| {
                    let (key, value) = member.pair();
                    let by_position = arrays()
                        .flat_map(|it| &it.prefix)
                        .filter(|it| graph.node(**it).about().title.as_deref() == Some(key));
                    let nodes = distinct(
                        objects()
                            .map(|it| it.schema_of(key))
                            .chain(by_position.copied())
                            .chain(secret),
                    );
                    let hidden =
                        secret_key.filter(|_| objects().all(|it| it.member(key).is_none()));
                    let hidden = hidden.map(|node| self.stand_in(node, &key.into(), index));
                    (
                        hidden.as_ref().and_then(JsonValue::as_str).unwrap_or(key).to_owned(),
                        self.value(&nodes, value),
                    )
                });
                JsonValue::object(Vec::from_iter(members)).unwrap_or_else(|_| MASK.into())
            }
            _ => value.clone(),
        }
    }

    /// A value to write in place of a secret. If that was valid, so is this, and `check` passes the frame.
    fn stand_in(&mut self, node: NodeId, secret: &JsonValue, number: usize) -> JsonValue {
        if let Some(text) = secret.as_str().filter(|it| {
            it.len() >= SHORTEST_REMEMBERED && !self.remembered.iter().any(|own| own == it)
        }) {
            self.remembered.truncate(MOST_REMEMBERED);
            self.remembered.push_front(text.to_owned());
        }
        let graph = self.bundle.graph();
        let plain =
            JsonValue::from(if number == 0 { MASK.to_owned() } else { format!("{MASK}{number}") });
        match (graph.takes(node, secret), graph.takes(node, &plain)) {
            (Some(true), Some(false)) => {
                Generator::new(graph, Style::Ordinary, &mut |_| number).value(node).unwrap_or(plain)
            }
            (Some(false), Some(true)) => false.into(),
            _ => plain,
        }
    }

    fn without_remembered(&self, text: &str) -> String {
        self.remembered.iter().fold(text.to_owned(), |text, it| {
            if text.contains(it) { text.replace(it, MASK) } else { text }
        })
    }
}

fn secret_among(graph: &Graph, nodes: &[NodeId]) -> Option<NodeId> {
    let with_its_arms =
        |node: &NodeId| std::iter::once(*node).chain(graph.cases(*node).map(|case| case.origin));
    nodes.iter().flat_map(with_its_arms).find(|node| graph.is_secret(*node))
}

fn distinct(nodes: impl Iterator<Item = NodeId>) -> Vec<NodeId> {
    Vec::from_iter(std::collections::BTreeSet::from_iter(nodes))
}

/// In broken JSON there is no telling which string is a secret, so only the keys and the version are kept.
fn without_strings(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, string)) = rest.split_once('"') {
        let mut is_escaped = false;
        let end = string.find(|it| {
            let is_end = it == '"' && !is_escaped;
            is_escaped = it == '\\' && !is_escaped;
            is_end
        });
        let (content, after) = end.map_or((string, ""), |end| (&string[..end], &string[end + 1..]));
        let is_kept = after.trim_start().starts_with(':') || content == "2.0";
        kept.extend([
            before,
            "\"",
            if is_kept { content } else { MASK },
            if end.is_some() { "\"" } else { "" },
        ]);
        rest = after;
    }
    kept + rest
}
