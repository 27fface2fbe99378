//! The requests that await a response, in bounded memory.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash, RandomState};

/// Past this many unanswered requests the oldest is forgotten, and its response goes unchecked.
pub const MOST_PENDING: usize = 100_000;

/// The same, for requests that share one id.
const MOST_PER_KEY: usize = 16;

/// A digest, because an id or a connection's name can be as long as a frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u64, u64);

#[derive(Default)]
pub struct Pending {
    digester: RandomState,
    by_key: HashMap<Key, Vec<(u64, String)>>,
    by_age: BTreeMap<u64, Key>,
    added: u64,
    pub forgotten: u64,
}

impl Pending {
    pub fn key(&self, parts: impl Hash) -> Key {
        Key(self.digester.hash_one((0_u8, &parts)), self.digester.hash_one((1_u8, &parts)))
    }

    pub fn add(&mut self, key: Key, method: String) {
        self.added += 1;
        self.by_age.insert(self.added, key);
        let sharing = self.by_key.entry(key).or_default();
        sharing.push((self.added, method));
        let crowded = match self.by_age.first_key_value() {
            _ if sharing.len() > MOST_PER_KEY => key,
            Some((_, &oldest)) if self.by_age.len() > MOST_PENDING => oldest,
            _ => return,
        };
        self.forgotten += 1;
        self.remove(crowded, 0);
    }

    /// Takes the request that a response with `key` answers. Only where several await that key,
    /// as in a capture of several connections, does `fits` choose; failing that, the latest is taken.
    pub fn answer(&mut self, key: Key, fits: impl Fn(&str) -> bool) -> Option<String> {
        let sharing = self.by_key.get(&key)?;
        let fitting =
            (sharing.len() > 1).then(|| sharing.iter().rposition(|(_, method)| fits(method)));
        self.remove(key, fitting.flatten().unwrap_or(sharing.len() - 1))
    }

    fn remove(&mut self, key: Key, index: usize) -> Option<String> {
        let sharing = self.by_key.get_mut(&key)?;
        let (age, method) = sharing.remove(index);
        if sharing.is_empty() {
            self.by_key.remove(&key);
        }
        self.by_age.remove(&age);
        Some(method)
    }
}
