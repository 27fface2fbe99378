//! The same frames with their keys in other orders.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// Reorders the members of one object.
pub type Order = fn(&mut IndexMap<String, Tree>, &mut fastrand::Rng);

pub const ORDERS: [(&str, Order); 3] = [
    ("sorted", |members, _| members.sort_keys()),
    ("reversed", |members, _| members.reverse()),
    ("shuffled", |members, random| members.sort_by_cached_key(|_, _| random.u32(..))),
];

/// JSON that keeps its order. serde_json's own feature for that would change a peer's speed.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Tree {
    Object(IndexMap<String, Tree>),
    Array(Vec<Tree>),
    Scalar(serde_json::Value),
}

pub fn reordered(text: &str, order: Order, random: &mut fastrand::Rng) -> anyhow::Result<String> {
    fn apply(tree: &mut Tree, order: Order, random: &mut fastrand::Rng) {
        match tree {
            Tree::Object(members) => {
                order(members, random);
                members.values_mut().for_each(|value| apply(value, order, random));
            }
            Tree::Array(items) => items.iter_mut().for_each(|item| apply(item, order, random)),
            Tree::Scalar(_) => {}
        }
    }
    let mut tree = serde_json::from_str(text)?;
    apply(&mut tree, order, random);
    Ok(serde_json::to_string(&tree)?)
}
