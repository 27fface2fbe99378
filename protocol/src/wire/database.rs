//! Values as columns of a database, through sqlx. Each is checked on its way out.

use sqlx::ValueRef;
pub use sqlx::encode::IsNull;
pub use sqlx::error::BoxDynError;
pub use sqlx::{Database, Decode, Encode, Type};
use time::OffsetDateTime;

use super::value::{DateTime, Float, Int, Text, Uri};

/// Stores `$type` as `$stored`. `$store` makes that from a reference, and `$check` goes back.
#[doc(hidden)]
#[macro_export]
macro_rules! __column {
    ($sqlx:path, [$($generics:tt)*] $type:ty as $stored:ty, $store:expr, $check:expr) => {
        const _: () = {
            use $sqlx as __sqlx;

            #[doc(hidden)]
            impl<__DB: __sqlx::Database, $($generics)*> __sqlx::Type<__DB> for $type where $stored: __sqlx::Type<__DB> {
                fn type_info() -> __DB::TypeInfo {
                    <$stored as __sqlx::Type<__DB>>::type_info()
                }

                fn compatible(__column: &__DB::TypeInfo) -> ::core::primitive::bool {
                    <$stored as __sqlx::Type<__DB>>::compatible(__column)
                }
            }

            #[doc(hidden)]
            impl<'q, __DB: __sqlx::Database, $($generics)*> __sqlx::Encode<'q, __DB> for $type where $stored: __sqlx::Encode<'q, __DB> {
                fn encode_by_ref(&self, __buffer: &mut __DB::ArgumentBuffer) -> ::core::result::Result<__sqlx::IsNull, __sqlx::BoxDynError> {
                    let __store: fn(&Self) -> ::core::result::Result<$stored, __sqlx::BoxDynError> = $store;
                    <$stored as __sqlx::Encode<'q, __DB>>::encode(__store(self)?, __buffer)
                }
            }

            #[doc(hidden)]
            impl<'r, __DB: __sqlx::Database, $($generics)*> __sqlx::Decode<'r, __DB> for $type where $stored: __sqlx::Decode<'r, __DB> {
                fn decode(__value: __DB::ValueRef<'r>) -> ::core::result::Result<Self, __sqlx::BoxDynError> {
                    ($check)(<$stored as __sqlx::Decode<'r, __DB>>::decode(__value)?).map_err(::core::convert::Into::into)
                }
            }
        };
    };
}

__column!(super::database, [const MIN: usize, const MAX: usize] Text<MIN, MAX> as String, |it| Ok(it.to_string()), Self::new);
__column!(super::database, [] Uri as String, |it| Ok(it.to_string()), Self::new);
__column!(super::database, [const MIN: i64, const MAX: i64] Int<MIN, MAX> as i64, |it| Ok(it.get()), Self::new);
__column!(super::database, [] Float as f64, |it| Ok(it.get()), Self::new);

/// SQLite has no type for a moment, so it keeps the very text. Other databases get a timestamp.
fn keeps_text<DB: Database>() -> bool {
    DB::NAME == "SQLite"
}

impl<DB: Database> Type<DB> for DateTime
where
    OffsetDateTime: Type<DB>,
    String: Type<DB>,
{
    fn type_info() -> DB::TypeInfo {
        OffsetDateTime::type_info()
    }

    fn compatible(column: &DB::TypeInfo) -> bool {
        OffsetDateTime::compatible(column) || String::compatible(column)
    }
}

impl<'q, DB: Database> Encode<'q, DB> for DateTime
where
    OffsetDateTime: Encode<'q, DB>,
    String: Encode<'q, DB>,
{
    fn encode_by_ref(&self, buffer: &mut DB::ArgumentBuffer) -> Result<IsNull, BoxDynError> {
        if keeps_text::<DB>() {
            self.to_string().encode(buffer)
        } else {
            OffsetDateTime::try_from(self)?.encode(buffer)
        }
    }
}

impl<'r, DB: Database> Decode<'r, DB> for DateTime
where
    OffsetDateTime: Decode<'r, DB>,
    String: Decode<'r, DB> + Type<DB>,
{
    fn decode(value: DB::ValueRef<'r>) -> Result<Self, BoxDynError> {
        if !String::compatible(&value.type_info()) {
            return Ok(OffsetDateTime::decode(value)?.try_into()?);
        }
        // SQLite's own `CURRENT_TIMESTAMP` is in UTC, and does not say so.
        let text = String::decode(value)?;
        let in_utc = || Self::new(format!("{text}Z")).ok().filter(|_| keeps_text::<DB>());
        Ok(Self::new(&text).or_else(|fault| in_utc().ok_or(fault))?)
    }
}
