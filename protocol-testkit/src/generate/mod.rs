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

pub(crate) mod source;
mod strategies;
pub(crate) mod tape;

pub use source::NearMiss;
pub use strategies::{calls, near_miss, near_miss_calls, valid, valid_json};
