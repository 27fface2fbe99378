//! Values that travel: the [`Wire`] trait, the constrained value types, and each type's [`Shape`].
//!
//! Constraints live in types, so a value that exists is a value that its schema accepts.
//!
//! ```
//! use moltzap_protocol::wire::{List, Text, Wire};
//!
//! type Tags = List<Text<1, 8>, 1, 3>;
//! assert_eq!(Tags::from_json(r#"["a", "b"]"#)?.len(), 2);
//!
//! let fault = Tags::from_json(r#"["a", ""]"#).unwrap_err();
//! assert_eq!(fault.to_string(), "/1: expected 1 to 8 characters, found 0");
//! # Ok::<(), moltzap_protocol::wire::Invalid>(())
//! ```

pub(crate) mod bridge;
pub(crate) mod invalid;
pub(crate) mod json;
pub(crate) mod json_schema;
pub(crate) mod kinds;
pub(crate) mod layer;
mod limits;
mod merged;
pub(crate) mod shape;
mod sharing;
mod slot;
pub(crate) mod traits;
mod value;

// What the macros' output is made of. Users reach none of it by name.
#[doc(hidden)]
pub(crate) mod brand;
#[doc(hidden)]
pub(crate) mod check;
#[cfg(feature = "sqlx")]
#[doc(hidden)]
pub mod database;
#[doc(hidden)]
pub(crate) mod enumeration;
#[doc(hidden)]
pub(crate) mod interop;
#[doc(hidden)]
pub(crate) mod named;
#[doc(hidden)]
pub(crate) mod record;

pub use enumeration::Unlisted;
pub use invalid::Invalid;
pub use json::{Reader, Writer};
pub use layer::{Layer, LayerInfo, Main, MayUse};
pub use limits::{DEFAULT_DEPTH, DEFAULT_MEMORY, MAX_DEPTH, MAX_SAFE_INTEGER};
pub use shape::{Arm, Bounds, Choice, Format, Member, Named, Notes, Shape};
pub use traits::{MapKey, Wire};
pub use uuid::Uuid;
pub use value::{
    Base64, BoundedMap, DateTime, Float, Int, Json, JsonMember, JsonNumber, JsonObject, JsonValue,
    List, Nullable, RawJson, Serde, Text, UniqueList, Uri,
};
