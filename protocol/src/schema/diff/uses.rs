//! The values that travel whole: each method's params and result, and each error's data.

use std::collections::{BTreeMap, BTreeSet};

use super::errors::ErrorIndex;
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
        let Some(new) = bundles.new.find(old.key()) else { continue };
        let name = old.name.as_str();
        let section = if old.result.is_some() { "methods" } else { "notifications" };
        for sender in old.senders().filter(|sender| new.is_sent_by(*sender)) {
            let params = ("params", Versions { old: old.params, new: new.params }, sender);
            let result = old
                .result
                .zip(new.result)
                .map(|(old, new)| ("result", Versions { old, new }, sender.other()));
            for (part, schemas, writer) in [params].into_iter().chain(result) {
                uses.push(Use {
                    pair: walk.add_root(schemas),
                    schemas,
                    role: format!("{part} of {name}"),
                    pointers: Versions::from_fn(|_| {
                        format!("/{section}/{}/{part}", pointer_segment(name))
                    }),
                    writer,
                    methods: vec![name],
                });
            }
            let errors = bundles.old.errors_of(old).chain(bundles.new.errors_of(new));
            for code in BTreeSet::from_iter(errors.map(|error| error.code)) {
                failing_with.entry((code, sender.other())).or_default().push(name);
            }
        }
    }
    let new_errors = ErrorIndex::of(bundles.new);
    for (old_index, old) in bundles.old.errors().iter().enumerate() {
        let Some((new_index, new)) = new_errors.reading(old) else { continue };
        let Some(schemas) = old.data.zip(new.data).map(|(old, new)| Versions { old, new }) else {
            continue;
        };
        for writer in [Side::Server, Side::Client] {
            // A server may send any of the protocol's errors, listed or not.
            let methods = failing_with.get(&(old.code, writer)).cloned();
            let Some(methods) = methods.or((writer == Side::Server).then(Vec::new)) else {
                continue;
            };
            uses.push(Use {
                pair: walk.add_root(schemas),
                schemas,
                role: format!("data of {}", new.name),
                pointers: Versions { old: old_index, new: new_index }
                    .map(|index| format!("/errors/{index}/data")),
                writer,
                methods,
            });
        }
    }
    uses
}
