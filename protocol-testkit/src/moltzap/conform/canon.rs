//! Compares the server's JSON with the model's, up to what the protocol leaves open.
//!
//! Ids, keys and times are mapped one to one, by first appearance, and times keep their order. A
//! cursor is only remembered.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};

use serde_json::{Map, Value};

/// The members whose order is left open, by method.
const SETS: [(&str, &str); 5] = [
    ("agents/lookup", "agents"),
    ("agents/lookupByName", "agents"),
    ("presence/subscribe", "statuses"),
    ("presence/subscribe", "agentIds"),
    ("task/conversation/list", "participants"),
];

/// The members whose value, or even presence, is left open.
const UNSPECIFIED: [&str; 1] = ["lastMessageTimestamp"];

#[derive(Clone, Default)]
pub(super) struct Canon {
    /// The ids that the model was given, and whose counterparts have not been seen yet.
    unseen: BTreeSet<String>,
    /// From the model's ids, secrets and cursors to the server's.
    theirs: BTreeMap<String, String>,
    /// The ids in which the model has taken to the server's.
    adopted: BTreeMap<String, String>,
    taken: BTreeSet<String>,
    /// What the server gave for each member, owner and time of the model's.
    times: BTreeMap<[String; 3], String>,
    /// The model's time for each of the server's.
    moments: BTreeMap<String, String>,
}

impl Canon {
    pub(super) fn expect_id(&mut self, ours: String) {
        self.unseen.insert(ours);
    }

    /// The server's id for one of the model's, which the model goes by from now on.
    pub(super) fn adopt(&mut self, ours: &str) -> Option<String> {
        self.theirs
            .remove(ours)
            .inspect(|theirs| drop(self.adopted.insert(ours.into(), theirs.clone())))
    }

    /// `value` with the server's ids, secrets and cursors in place of the model's.
    pub(super) fn for_server(&self, value: &Value) -> Value {
        renamed(value, &self.theirs)
    }

    /// `value` with the ids that have been adopted in place of those that the model was first given.
    pub(super) fn adopted(&self, value: &Value) -> Value {
        renamed(value, &self.adopted)
    }

    /// Whether `got` is `expected`, given what is mapped so far. Only if it is are the new
    /// counterparts kept.
    pub(super) fn matches(&mut self, method: &str, expected: &Value, got: &Value) -> bool {
        let mut trial = self.clone();
        let matches = trial.same(method, "", "", expected, got);
        if matches {
            *self = trial;
        }
        matches
    }

    fn same(
        &mut self,
        method: &str,
        key: &str,
        owner: &str,
        expected: &Value,
        got: &Value,
    ) -> bool {
        match (expected, got) {
            // These have a client's times, and no id that is new.
            _ if key == "pending" => self.for_server(expected) == *got,
            (Value::Object(expected), Value::Object(got)) => {
                self.same_members(method, expected, got)
            }
            (Value::Array(expected), Value::Array(got)) if SETS.contains(&(method, key)) => {
                let mut left = Vec::from_iter(got);
                let take = |item| {
                    left.iter()
                        .position(|it| self.matches(method, item, it))
                        .map(|at| left.remove(at))
                        .is_some()
                };
                expected.len() == got.len() && expected.iter().all(take)
            }
            (Value::Array(expected), Value::Array(got)) => {
                expected.len() == got.len()
                    && expected.iter().zip(got).all(|(a, b)| self.same(method, key, owner, a, b))
            }
            (Value::String(expected), Value::String(got)) => {
                self.same_text(key, owner, expected, got)
            }
            (Value::Number(expected), Value::Number(got)) => expected.as_f64() == got.as_f64(),
            _ => expected == got,
        }
    }

    fn same_members(
        &mut self,
        method: &str,
        expected: &Map<String, Value>,
        got: &Map<String, Value>,
    ) -> bool {
        let keys = |members: &Map<String, Value>| {
            BTreeSet::from_iter(
                members.keys().filter(|key| !UNSPECIFIED.contains(&key.as_str())).cloned(),
            )
        };
        let owner = ["leaseId", "id", "conversationId"]
            .iter()
            .find_map(|key| got.get(*key)?.as_str())
            .unwrap_or_default();
        keys(expected) == keys(got)
            && keys(expected)
                .iter()
                .all(|key| self.same(method, key, owner, &expected[key], &got[key]))
    }

    fn same_text(&mut self, key: &str, owner: &str, expected: &str, got: &str) -> bool {
        // What a client says of when it got a message is passed on as it is.
        let is_servers_time = key == "ts" || key.ends_with("At") && key != "receivedAt";
        match key {
            "moderatorConnectionId" | "claimUrl" | "error" => true,
            "nextCursor" => {
                self.theirs.insert(expected.into(), got.into());
                true
            }
            _ if is_servers_time => {
                let is_canonical =
                    got.len() == "2026-05-29T10:00:00.000Z".len() && got.ends_with('Z');
                let known = self
                    .times
                    .entry([key, owner, expected].map(String::from))
                    .or_insert_with(|| got.into());
                // Canonical times sort as text.
                let mut earlier = self.moments.range::<str, _>((Unbounded, Excluded(got)));
                let mut later = self.moments.range::<str, _>((Excluded(got), Unbounded));
                is_canonical
                    && earlier.next_back().is_none_or(|(_, ours)| **ours <= *expected)
                    && later.next().is_none_or(|(_, ours)| **ours >= *expected)
                    && known == got
                    && self.moments.entry(got.into()).or_insert_with(|| expected.into()) == expected
            }
            "apiKey" | "claimToken" => {
                self.theirs.insert(almost(expected), almost(got));
                self.pair(expected, got)
            }
            _ if self.unseen.remove(expected) => self.pair(expected, got),
            _ => self.theirs.get(expected).map_or(expected, String::as_str) == got,
        }
    }

    fn pair(&mut self, ours: &str, theirs: &str) -> bool {
        self.theirs.insert(ours.into(), theirs.into());
        self.taken.insert(theirs.into())
    }
}

/// A secret with another last digit.
pub(super) fn almost(secret: &str) -> String {
    let mut secret = secret.to_owned();
    let last = if secret.pop() == Some('0') { '1' } else { '0' };
    secret.push(last);
    secret
}

fn renamed(value: &Value, names: &BTreeMap<String, String>) -> Value {
    match value {
        Value::String(text) => names.get(text).unwrap_or(text).as_str().into(),
        Value::Array(items) => items.iter().map(|it| renamed(it, names)).collect(),
        Value::Object(members) => {
            // Sorted, whatever features serde_json has.
            BTreeMap::from_iter(members)
                .into_iter()
                .map(|(key, it)| (key, renamed(it, names)))
                .collect()
        }
        other => other.clone(),
    }
}
