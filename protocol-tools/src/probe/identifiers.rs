//! The ids that results have shown. A call that uses one gets past "not found".

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;
use heck::ToSnakeCase;
use moltzap_protocol::schema::graph::{Graph, NodeId};
use moltzap_protocol::wire::JsonValue;

use crate::values::{Leaf, last_word, with_leaves};

/// A name that ends in one of these words, or a result that has no name, may identify something.
const IDENTIFYING: [&str; 13] = [
    "",
    "id",
    "uuid",
    "key",
    "name",
    "uri",
    "hash",
    "address",
    "handle",
    "cursor",
    "token",
    "slug",
    "subscription",
];

/// A shorter one would be found in texts that have nothing to do with it.
const SHORTEST_SECRET: usize = 6;
const MOST_SECRETS: usize = 100_000;

const MOST_KEPT: usize = 512;
const MOST_OF_ONE_RESULT: usize = 32;

/// What is known about a place that holds an id.
#[derive(PartialEq)]
struct Names {
    of_type: Option<String>,
    of_member: String,
    last_word: String,
    /// The start of the method's name, such as `notes` in `notes/get`.
    topic: String,
}

impl Names {
    fn of(graph: &Graph, method: &str, leaf: &Leaf<'_>) -> Option<Self> {
        let of_type = graph.name_of(leaf.node);
        let is_identifying = |name| IDENTIFYING.contains(&last_word(name).as_str());
        let is_scalar = leaf.value.as_str().is_some() || leaf.value.as_number().is_some();
        (is_scalar && (is_identifying(leaf.key) || of_type.is_some_and(is_identifying))).then(
            || Self {
                of_type: of_type.map(str::to_owned),
                of_member: leaf.key.to_snake_case().trim_end_matches('s').to_owned(),
                last_word: last_word(leaf.key),
                topic: method
                    .to_snake_case()
                    .split('_')
                    .next()
                    .unwrap_or_default()
                    .trim_end_matches('s')
                    .to_owned(),
            },
        )
    }

    /// How likely an id that was seen `there` is what this place wants. It is 0 if it is not.
    fn likeness(&self, there: &Self) -> u8 {
        let words = [self, there].map(|it| it.last_word.as_str());
        let is_same_type = self.of_type.is_some() && self.of_type == there.of_type;
        if !is_same_type && words[0] != words[1] && !words.contains(&"") {
            return 0;
        }
        let is_same_topic = self.topic == there.topic || self.of_member.starts_with(&there.topic);
        1 + 4 * u8::from(is_same_type)
            + 2 * u8::from(is_same_topic)
            + u8::from(self.of_member == there.of_member)
    }
}

#[derive(Default)]
pub(super) struct Identifiers {
    /// The newest comes first.
    seen: VecDeque<(Names, JsonValue)>,
    /// The values of secret brands that have been seen. They may be sent, but never shown.
    secrets: BTreeSet<String>,
}

impl Identifiers {
    pub(super) fn learn(&mut self, graph: &Graph, method: &str, node: NodeId, result: &JsonValue) {
        let (mut room, has_secrets) = (MOST_OF_ONE_RESULT, graph.reaches_secret(node));
        with_leaves(graph, node, result, &mut |leaf| {
            let is_secret = has_secrets && graph.reaches_secret(leaf.node);
            let secret = leaf.value.as_str().filter(|it| {
                is_secret && it.len() >= SHORTEST_SECRET && self.secrets.len() < MOST_SECRETS
            });
            self.secrets.extend(secret.map(str::to_owned));
            let seen = Names::of(graph, method, leaf).map(|names| (names, leaf.value.clone()));
            if let Some(seen) = seen.filter(|it| room > 0 && !self.seen.contains(it)) {
                room -= 1;
                self.seen.push_front(seen);
            }
            Vec::new()
        });
        self.seen.truncate(MOST_KEPT);
    }

    /// Takes every secret out of `text`, and says whether it had any.
    pub(super) fn conceal(&self, text: &mut String) -> bool {
        let spellings = |secret: &String| {
            [secret.clone(), JsonValue::from(secret).to_string().trim_matches('"').to_owned()]
        };
        let shown =
            Vec::from_iter(self.secrets.iter().flat_map(spellings).filter(|it| text.contains(it)));
        shown.iter().for_each(|secret| *text = text.replace(secret, "masked"));
        !shown.is_empty()
    }

    /// An id that may stand at `leaf`. It is mostly one of the likeliest, and not always the newest, since
    /// another call may have deleted what one names.
    pub(super) fn suggest(
        &self,
        graph: &Graph,
        method: &str,
        leaf: &Leaf<'_>,
        random: &mut Rng,
    ) -> Option<JsonValue> {
        let wanted = Names::of(graph, method, leaf)?;
        let ranked =
            self.seen.iter().map(|(names, id)| (wanted.likeness(names), id)).filter(|it| it.0 > 0);
        let mut ranked = Vec::from_iter(ranked);
        ranked.sort_by_key(|(likeness, _)| std::cmp::Reverse(*likeness));
        let fitting = ranked.into_iter().filter(|(_, id)| graph.takes(leaf.node, id) == Some(true));
        let ranked = Vec::from_iter(fitting.take(16));
        let best = ranked.iter().take(8).take_while(|it| it.0 == ranked[0].0).count();
        let among = if random.u8(..4) == 0 { ranked.len() } else { best };
        random.choice(&ranked[..among]).map(|(_, id)| (*id).clone())
    }
}
