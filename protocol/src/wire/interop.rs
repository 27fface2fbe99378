//! `Serialize`, `Deserialize` and `JsonSchema` for any wire type, each by way of `Wire`.

use super::{
    Base64, BoundedMap, DateTime, Float, Int, JsonValue, List, MapKey, Nullable, RawJson, Text,
    UniqueList, Uri, Wire,
};

/// What the impls need. `__interop!` is given the name of a module that has all of it.
pub mod support {
    pub use std::borrow::Cow;
    pub use std::primitive::{bool, str};
    pub use std::result::Result;

    pub use schemars::{JsonSchema, Schema, SchemaGenerator};
    pub use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub use crate::wire::bridge::{deserialize, serialize};
    pub use crate::wire::json_schema::interop::{json_schema, schema_id, schema_name};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __interop {
    ($support:ident [$($generics:tt)*] $type:ty { $($schema_items:tt)* }) => {
        impl<$($generics)*> $support::Serialize for $type {
            #[doc(hidden)]
            fn serialize<__S: $support::Serializer>(&self, __serializer: __S) -> $support::Result<__S::Ok, __S::Error> {
                $support::serialize(self, __serializer)
            }
        }

        impl<'de, $($generics)*> $support::Deserialize<'de> for $type {
            #[doc(hidden)]
            fn deserialize<__D: $support::Deserializer<'de>>(__deserializer: __D) -> $support::Result<Self, __D::Error> {
                $support::deserialize(__deserializer)
            }
        }

        impl<$($generics)*> $support::JsonSchema for $type {
            $($schema_items)*

            #[inline]
            fn schema_name() -> $support::Cow<'static, $support::str> {
                $support::schema_name::<Self>()
            }

            #[inline]
            fn schema_id() -> $support::Cow<'static, $support::str> {
                $support::schema_id::<Self>()
            }

            #[inline]
            #[doc(hidden)]
            fn json_schema(__generator: &mut $support::SchemaGenerator) -> $support::Schema {
                $support::json_schema::<Self>(__generator)
            }
        }
    };
}

/// Only declared types become definitions. These are written out wherever they are used.
macro_rules! value_types {
    ($($generics:tt $type:ty,)*) => {$(
        __interop! { support $generics $type { fn inline_schema() -> bool { true } } }
    )*};
}

value_types! {
    [] Base64,
    [] DateTime,
    [] Float,
    [] JsonValue,
    [] RawJson,
    [] Uri,
    [const MIN: i64, const MAX: i64] Int<MIN, MAX>,
    [const MIN: usize, const MAX: usize] Text<MIN, MAX>,
    [T: Wire] Nullable<T>,
    [T: Wire, const MIN: usize, const MAX: usize] List<T, MIN, MAX>,
    [T: Wire, const MIN: usize, const MAX: usize] UniqueList<T, MIN, MAX>,
    [K: MapKey, V: Wire, const MIN: usize, const MAX: usize] BoundedMap<K, V, MIN, MAX>,
}
