//! Impls that are the same for every declaration of a kind.

/// `Serialize`, `Deserialize` and `JsonSchema`, each by way of `Wire`.
#[doc(hidden)]
#[macro_export]
macro_rules! __citizen {
    ([$($generics:tt)*] $type:ty) => {
        impl<$($generics)*> $crate::__private::serde::Serialize for $type {
            fn serialize<__S: $crate::__private::serde::Serializer>(
                &self,
                __serializer: __S,
            ) -> $crate::__private::Result<__S::Ok, __S::Error> {
                $crate::__private::serialize(self, __serializer)
            }
        }

        impl<'de, $($generics)*> $crate::__private::serde::Deserialize<'de> for $type {
            fn deserialize<__D: $crate::__private::serde::Deserializer<'de>>(
                __deserializer: __D,
            ) -> $crate::__private::Result<Self, __D::Error> {
                $crate::__private::deserialize(__deserializer)
            }
        }

        impl<$($generics)*> $crate::__private::schemars::JsonSchema for $type {
            fn inline_schema() -> $crate::__private::bool {
                $crate::__private::is_inline::<Self>()
            }

            fn schema_name() -> $crate::__private::Cow<'static, $crate::__private::str> {
                $crate::__private::schema_name::<Self>()
            }

            fn schema_id() -> $crate::__private::Cow<'static, $crate::__private::str> {
                $crate::__private::schema_id::<Self>()
            }

            fn json_schema(
                __generator: &mut $crate::__private::schemars::SchemaGenerator,
            ) -> $crate::__private::schemars::Schema {
                $crate::__private::json_schema::<Self>(__generator)
            }
        }
    };
}

/// `FromStr` and `TryFrom<&str>`, given the function that parses.
#[doc(hidden)]
#[macro_export]
macro_rules! __parsable {
    ($type:ty, $parse:expr) => {
        impl ::core::str::FromStr for $type {
            type Err = $crate::__private::Invalid;

            fn from_str(
                __text: &$crate::__private::str,
            ) -> $crate::__private::Result<Self, $crate::__private::Invalid> {
                ($parse)(__text)
            }
        }

        impl ::core::convert::TryFrom<&$crate::__private::str> for $type {
            type Error = $crate::__private::Invalid;

            fn try_from(
                __text: &$crate::__private::str,
            ) -> $crate::__private::Result<Self, $crate::__private::Invalid> {
                __text.parse()
            }
        }
    };
}

/// What every `error!` type has, apart from its data.
#[doc(hidden)]
#[macro_export]
macro_rules! __declared_error {
    ($name:ident, $info:expr) => {
        const _: () = {
            use $crate::__private::parameter as message;
            impl $name {
                /// The error with its default message and no data.
                #[must_use]
                pub fn new() -> Self {
                    let __info = <Self as $crate::__private::DeclaredError>::INFO;
                    Self($crate::__private::RpcError::new(__info.code, __info.message))
                }

                /// Replaces the default message.
                #[must_use]
                pub fn with_message(
                    self,
                    message: impl ::core::convert::Into<$crate::__private::String>,
                ) -> Self {
                    Self(self.0.with_message(message))
                }
            }
        };

        #[diagnostic::do_not_recommend]
        impl $crate::__private::DeclaredError for $name {
            const INFO: &'static $crate::__private::ErrorInfo = &$info;

            fn as_wire(&self) -> &$crate::__private::RpcError {
                &self.0
            }

            fn into_wire(self) -> $crate::__private::RpcError {
                self.0
            }

            fn wrap(__error: $crate::__private::RpcError, _: $crate::__private::Seal) -> Self {
                Self(__error)
            }
        }

        impl ::core::default::Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }

        impl ::core::ops::Deref for $name {
            type Target = $crate::__private::RpcError;

            fn deref(&self) -> &$crate::__private::RpcError {
                &self.0
            }
        }

        impl ::core::convert::From<$name> for $crate::__private::RpcError {
            fn from(__error: $name) -> Self {
                __error.0
            }
        }

        $crate::__error_traits!($name, DeclaredError);
    };
}

/// `Display` and `Error` for a type that holds an `RpcError`.
#[doc(hidden)]
#[macro_export]
macro_rules! __error_traits {
    ($name:ident, $holder:ident) => {
        impl ::core::fmt::Display for $name {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt($crate::__private::$holder::as_wire(self), __f)
            }
        }

        impl ::core::error::Error for $name {}
    };
}

/// What every union of errors has, given its `Errors` impl. Unions are equal, and are shown, as
/// the errors that they hold.
#[doc(hidden)]
#[macro_export]
macro_rules! __error_union {
    ($name:ident) => {
        impl ::core::fmt::Debug for $name {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__private::debug_errors(self, __f)
            }
        }

        impl ::core::clone::Clone for $name {
            fn clone(&self) -> Self {
                $crate::__private::clone_errors(self)
            }
        }

        impl ::core::cmp::PartialEq for $name {
            fn eq(&self, __other: &Self) -> $crate::__private::bool {
                $crate::__private::Errors::as_wire(self)
                    == $crate::__private::Errors::as_wire(__other)
            }
        }

        impl ::core::convert::From<$name> for $crate::__private::RpcError {
            fn from(__error: $name) -> Self {
                $crate::__private::Errors::into_wire(__error)
            }
        }

        $crate::__error_traits!($name, Errors);
    };
}

use std::fmt;

use crate::rpc::Errors;

pub fn debug_errors<E: Errors>(errors: &E, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let error = errors.as_wire();
    match E::DECLARED.iter().find(|declared| error.is(declared.code)) {
        Some(declared) => f.debug_tuple(declared.name).field(error).finish(),
        None => fmt::Debug::fmt(error, f),
    }
}

pub fn clone_errors<E: Errors>(errors: &E) -> E {
    E::from_wire(errors.as_wire().clone())
}
