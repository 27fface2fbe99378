//! The values that travel whole: each method's params and result, and each error's data.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::methods::is_comparable;
use super::versions::Versions;
use super::walk::{PairId, Walk};
use crate::rpc::Side;
use crate::schema::bundle::Bundle;
use crate::schema::graph::NodeId;
use crate::wire::invalid::pointer_segment;

pub(super) struct Use<'a> {
    pub(super) pair: PairId,
    pub(super) schemas: Versions<NodeId>,
    /// What the value is, such as `params of task/list`.
    pub(super) role: String,
    /// The JSON Pointers of its schemas in the bundles.
    pub(super) pointers: Versions<String>,
    pub(super) writer: Side,
    pub(super) methods: Vec<&'a str>,
}

/// The uses that both versions have. Their schemas are added to `walk`.
pub(super) fn gather<'a>(bundles: Versions<&'a Bundle>, walk: &mut Walk<'a>) -> Vec<Use<'a>> {
    let mut uses = Vec::new();
    let mut failing_with: BTreeMap<(i64, Side), Vec<&str>> = BTreeMap::new();
    for old in bundles.old.methods() {
        let name = old.name.as_str();
        let Some(new) = bundles.new.method(name).filter(|new| is_comparable(old, new)) else {
            continue;
        };
        let section = if old.result.is_some() { "methods" } else { "notifications" };
        let params = ("params", Versions { old: old.params, new: new.params }, old.sender);
        let result = old
            .result
            .zip(new.result)
            .map(|(was, is)| ("result", Versions { old: was, new: is }, old.sender.other()));
        for (part, schemas, writer) in [params].into_iter().chain(result) {
            let pointers =
                Versions::from_fn(|_| format!("/{section}/{}/{part}", pointer_segment(name)));
            let role = format!("{part} of {name}");
            uses.push(Use {
                pair: walk.add_root(schemas),
                schemas,
                role,
                pointers,
                writer,
                methods: vec![name],
            });
        }
        for code in BTreeSet::from_iter(old.errors.iter().chain(&new.errors)) {
            failing_with.entry((*code, old.sender.other())).or_default().push(name);
        }
    }
    let new_errors: HashMap<_, _> =
        bundles.new.errors().iter().enumerate().map(|(at, it)| (it.code, (at, it))).collect();
    for (old_index, old) in bundles.old.errors().iter().enumerate() {
        let Some(&(new_index, new)) = new_errors.get(&old.code) else { continue };
        let Some(schemas) = old.data.zip(new.data).map(|(old, new)| Versions { old, new }) else {
            continue;
        };
        for writer in [Side::Server, Side::Client] {
            // A server may send any of the protocol's errors, listed or not.
            let methods = failing_with
                .remove(&(old.code, writer))
                .or((writer == Side::Server).then(Vec::new));
            let Some(methods) = methods else { continue };
            let pointers = Versions { old: old_index, new: new_index }
                .map(|index| format!("/errors/{index}/data"));
            let role = format!("data of {}", new.name);
            uses.push(Use {
                pair: walk.add_root(schemas),
                schemas,
                role,
                pointers,
                writer,
                methods,
            });
        }
    }
    uses
}
