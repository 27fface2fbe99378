//! The value types that fields are made of.

mod any;
mod boolean;
mod bounded_map;
mod boxed;
mod bytes;
mod date_time;
mod float;
mod foreign;
mod int;
mod list;
mod map;
mod nullable;
mod number;
mod other_times;
mod raw;
mod string_traits;
mod text;
mod tuple;
mod unique_list;
mod uri;
mod uuid;

pub use any::{Json, JsonMember, JsonObject, JsonValue};
pub use bounded_map::BoundedMap;
pub use bytes::Base64;
pub use date_time::DateTime;
pub use float::Float;
pub use foreign::Serde;
pub use int::Int;
pub use list::List;
pub use nullable::Nullable;
pub use number::JsonNumber;
pub use raw::RawJson;
pub use text::Text;
pub use unique_list::UniqueList;
pub use uri::Uri;
