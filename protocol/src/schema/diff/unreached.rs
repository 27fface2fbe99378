//! Changes to types that no method or error declares. One may travel all the same, as a free value.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Finding, Impact, Verdict};
use crate::schema::Bundle;
use crate::schema::bundle::referent;
use crate::schema::draft07::{Schemas, equal};

pub(super) fn findings<'a>(bundles: [&'a Bundle; 2], schemas: [&Schemas<'a>; 2]) -> Vec<Finding> {
    let [old, new] = bundles.map(unreached);
    let is_changed = |(name, old): &(&str, &'a Value)| {
        // If its own text is the same, the change is in another type, and is reported there.
        new.get(name).is_some_and(|new| old != new && !equal(schemas, [old, new]))
    };
    let warning = Impact { verdict: Verdict::Warning, ..Impact::default() };
    let finding = |(name, _): (&str, _)| Finding {
        rule: "unreached-type-changed",
        place: name.to_owned(),
        summary: "this type has changed, but no method or error says who reads it".to_owned(),
        methods: Vec::new(),
        old_clients: warning.clone(),
        new_clients: warning.clone(),
        waived: false,
    };
    old.into_iter().filter(is_changed).map(finding).collect()
}

fn unreached(bundle: &Bundle) -> BTreeMap<&str, &Value> {
    let mut left = bundle.definitions();
    let of_methods = bundle.methods.values().flat_map(|it| it.result.iter().chain([&it.params]));
    let mut open = Vec::from_iter(of_methods.chain(bundle.errors.iter().flat_map(|it| &it.data)));
    while let Some(value) = open.pop() {
        open.extend(value["$ref"].as_str().and_then(referent).and_then(|it| left.remove(&*it)));
        open.extend(value.as_array().into_iter().flatten());
        open.extend(value.as_object().into_iter().flat_map(|members| members.values()));
    }
    left
}
