//! The generator as proptest strategies.

use moltzap_protocol::rpc::{Catalog, MethodInfo};
use moltzap_protocol::wire::{JsonValue, Shape, Wire};
use proptest::prelude::{Strategy, any};
use proptest::strategy::Union;
use serde_json::Value;

use super::source::{NearMiss, Source};

/// The choices that a value is built from. Shrinking shortens and lowers them, and 0 is always the
/// simplest choice, so whatever is built from them shrinks too.
fn choices() -> impl Strategy<Value = Vec<u16>> + Clone {
    proptest::collection::vec(any::<u16>(), 0..160)
}

fn values(shape: &'static Shape) -> impl Strategy<Value = JsonValue> + Clone {
    let source = Source::new(shape);
    choices()
        .prop_filter_map("no value of this shape was found", move |choices| source.valid(&choices))
}

/// JSON that fits `shape`, often at its bounds, in any spelling that the wire takes.
pub fn valid_json(shape: &'static Shape) -> impl Strategy<Value = Value> + Clone {
    values(shape).prop_map(Value::from)
}

/// Values of `T`.
pub fn valid<T: Wire>() -> impl Strategy<Value = T> + Clone {
    values(T::SHAPE).prop_filter_map("a hand-written type refused it", |json| {
        T::from_json(&json.to_string()).ok()
    })
}

/// JSON that would fit `shape` but for exactly one fault, at a known path.
pub fn near_miss(shape: &'static Shape) -> impl Strategy<Value = NearMiss> + Clone {
    let source = Source::new(shape);
    let spoil = move |(choices, fault): (Vec<u16>, [u16; 2])| source.near_miss(&choices, &fault);
    (choices(), any::<[u16; 2]>()).prop_filter_map("this shape has no near miss", spoil)
}

/// Any member of the catalog `K`, with valid params.
///
/// # Panics
///
/// If the catalog is empty.
pub fn calls<K: Catalog>() -> impl Strategy<Value = K> {
    Union::new(K::INFO.methods().into_iter().map(|method| {
        let decode = |params: JsonValue| K::from_json(method.name, &params.to_string())?.ok();
        values(method.params).prop_filter_map("a hand-written type refused it", decode)
    }))
}

/// Any method of the catalog `K`, with params that just miss.
///
/// # Panics
///
/// If the catalog is empty.
pub fn near_miss_calls<K: Catalog>() -> impl Strategy<Value = (&'static MethodInfo, NearMiss)> {
    Union::new(
        K::INFO
            .methods()
            .into_iter()
            .map(|method| near_miss(method.params).prop_map(move |miss| (method, miss))),
    )
}
