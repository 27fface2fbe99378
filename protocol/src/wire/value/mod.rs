//! The value types that fields are made of.

mod any;
mod boolean;
mod boxed;
mod date_time;
mod float;
mod int;
mod list;
mod map;
mod nullable;
mod number;
mod other_times;
mod raw;
mod string_traits;
mod text;
mod uri;
mod uuid;

pub use any::{Json, JsonMember, JsonObject, JsonValue};
pub use date_time::DateTime;
pub use float::Float;
pub use int::Int;
pub use list::List;
pub use nullable::Nullable;
pub use number::JsonNumber;
pub use raw::RawJson;
pub use text::Text;
pub use uri::Uri;
