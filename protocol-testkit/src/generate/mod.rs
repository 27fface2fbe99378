//! proptest strategies that come from the declarations, with nothing written per method.
//!
//! ```
//! # #[cfg(feature = "moltzap")] {
//! use moltzap_protocol::{layers::task::MessagesSendParams as Params, wire::Wire};
//! use moltzap_protocol_testkit::generate::{near_miss, valid};
//!
//! proptest::proptest!(|(params in valid::<Params>(), miss in near_miss(Params::SHAPE))| {
//!     assert_eq!(Params::from_json(&params.to_json()?)?, params);
//!     assert_eq!(Params::from_json(&miss.json.to_string()).unwrap_err().path(), miss.path);
//! });
//! # }
//! ```

pub(crate) mod faults;
pub(crate) mod tape;
pub(crate) mod values;

use moltzap_protocol::rpc::{Catalog, MethodInfo};
use moltzap_protocol::wire::{Shape, Wire};
use proptest::prelude::{Just, Strategy, any};
use proptest::sample::select;
use serde_json::Value;

pub use faults::NearMiss;

use self::tape::Tape;

/// The choices that a value is built from. Shrinking shortens and lowers them, and 0 is always the
/// simplest choice, so whatever is built from them shrinks too.
fn choices() -> impl Strategy<Value = Vec<u16>> + Clone {
    proptest::collection::vec(any::<u16>(), 0..160)
}

/// JSON that fits `shape`, often at its bounds, in any spelling that the wire takes.
pub fn valid_json(shape: &'static Shape) -> impl Strategy<Value = Value> + Clone {
    let build =
        move |choices: Vec<u16>| values::build(shape, &mut Tape::new(&choices)).map(|it| it.json);
    choices().prop_filter_map("no value of this shape was found", build)
}

/// Values of `T`.
pub fn valid<T: Wire>() -> impl Strategy<Value = T> + Clone {
    valid_json(T::SHAPE).prop_filter_map("a hand-written type refused it", |json| {
        T::from_json(&json.to_string()).ok()
    })
}

/// JSON that would fit `shape` but for exactly one fault, at a known path.
pub fn near_miss(shape: &'static Shape) -> impl Strategy<Value = NearMiss> + Clone {
    (choices(), any::<[u16; 2]>()).prop_filter_map(
        "this shape has no near miss",
        move |(choices, fault)| {
            faults::spoil(values::build(shape, &mut Tape::new(&choices))?, &mut Tape::new(&fault))
        },
    )
}

/// Any member of the catalog `K`, with valid params.
///
/// # Panics
///
/// If the catalog is empty.
pub fn calls<K: Catalog>() -> impl Strategy<Value = K> {
    let with_params =
        select(K::INFO.methods()).prop_flat_map(|method| (Just(method), valid_json(method.params)));
    with_params.prop_filter_map("a hand-written type refused it", |(method, params)| {
        K::from_parts(method.name, &params.to_string().parse().ok()?)?.ok()
    })
}

/// Any method of the catalog `K`, with params that just miss.
///
/// # Panics
///
/// If the catalog is empty.
pub fn near_miss_calls<K: Catalog>() -> impl Strategy<Value = (&'static MethodInfo, NearMiss)> {
    select(K::INFO.methods()).prop_flat_map(|method| (Just(method), near_miss(method.params)))
}
